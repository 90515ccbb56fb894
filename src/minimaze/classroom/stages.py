"""Grade in stages, so that nothing a student reads comes from a run with hidden tests.

The visible tests run first, alone. A question with hidden tests then runs again, once for each
visibility. So no print, error or diagnosis of one stage can reveal a later stage's tests.
"""

import re
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath

from minimaze.grading.cases.suite import VISIBILITIES, VISIBLE, Case, PlayCase, Question, Suite
from minimaze.grading.grader import USABLE, Listener, blank_report, grade
from minimaze.grading.results import QuestionResult, Report
from minimaze.usercode.limits import Limits

HIDDEN_COUNT = "Hidden tests count for these points too. Only the visible tests are shown here."
HIDDEN_FAILED = "Your code lost points in a hidden test. Only the visible tests are shown here."


class Stages(Listener):
    """Grades one file. `results` has each question's result at each stage that added a test.

    There is a stage for each of the `visibilities`. `on_result` is called after each result.
    """

    def __init__(
        self,
        suite: Suite,
        visibilities: Sequence[str] = VISIBILITIES,
        on_result: Callable[[], None] = lambda: None,
    ) -> None:
        self.suite, self.visibilities, self.on_result = suite, visibilities, on_result
        self.results: dict[str, dict[str, QuestionResult]] = {q.name: {} for q in suite.questions}
        self._stage = VISIBLE
        self._marked_at: dict[str, str] = {}
        for question in suite.questions:
            own = [self._first_stage(each) for each in _visibilities(question)]
            inherited = [self._marked_at.get(name, VISIBLE) for name in question.depends]
            self._marked_at[question.name.lower()] = max(own + inherited, key=VISIBILITIES.index)

    def marked_at(self, name: str) -> str:
        """Return the stage at which a question's tests, and those it depends on, are all shown."""
        return self._marked_at[name.lower()]

    def grade(self, path: Path, suite: Suite, limits: Limits, *listeners: Listener) -> Report:
        """Grade as `grader.grade` does. The report has the hidden tests too."""
        self.suite, started = suite, time.monotonic()
        for visibility in self.visibilities:
            self._stage = visibility
            if (part := self._suite_of_stage()).questions:
                spent = (time.monotonic() - started) / 60 / USABLE
                grade(path, part, replace(limits, minutes=limits.minutes - spent), *listeners, self)
        return self.report(path.name)

    def question_finished(self, result: QuestionResult, report: Report) -> None:
        self.results[result.name][self._stage] = result
        self.on_result()

    def report(self, file: str) -> Report:
        """Return the results so far. An unfinished question has 0 points, and says so."""
        report = blank_report(file, self.suite)
        report.questions = [
            self.results[blank.name].get(self.marked_at(blank.name), blank)
            for blank in report.questions
        ]
        unmarked: set[str] = set()
        for question, result in zip(self.suite.questions, report.questions, strict=True):
            if waiting := " and ".join(sorted(unmarked.intersection(question.depends))):
                result.problem = f"it depends on {waiting}, which has no mark."
            unmarked.update([question.name.lower()] if result.problem else [])
        return report

    def students_results(self) -> Iterator[QuestionResult]:
        """Yield each question's points, with only what its visible tests showed."""
        for whole in self.report("").questions:
            if self.marked_at(whole.name) == VISIBLE:
                yield whole
                continue
            shown = self.results[whole.name].get(VISIBLE) or QuestionResult(whole.name, 0)
            visible = {test.name for test in shown.tests}
            has_failed = any(not t.passed and t.name not in visible for t in whole.tests)
            note = HIDDEN_FAILED if has_failed or whole.points < shown.points else HIDDEN_COUNT
            yield replace(
                shown,
                points=whole.points,
                max_points=whole.max_points,
                problem=whole.problem and "your instructor has to look at this question.",
                notes=[note if whole.has_mark else HIDDEN_COUNT, *shown.notes],
            )

    def _suite_of_stage(self) -> Suite:
        """Return the questions that gain a test, or get their points, at this stage."""
        done = self.report("").questions
        complete = {q.name.lower() for q in done if self._has_full_points(q)}
        questions = []
        for question in self.suite.questions:
            is_last = self.marked_at(question.name) == self._stage
            if is_last or self._stage in map(self._first_stage, _visibilities(question)):
                cases = tuple(filter(self._runs, question.cases))
                depends = tuple(
                    name
                    for name in question.depends
                    if name not in complete and self._shows(self._marked_at.get(name, VISIBLE))
                )
                questions.append(replace(question, cases=cases, depends=depends))
        return replace(self.suite, questions=tuple(questions), course_files=self._course_files())

    def _course_files(self) -> dict[str, bytes]:
        """Return the course's files without later stages' tests, and the mazes that only they name.

        A course's own grader runs the student's code, which can read every file beside it.
        """
        unseen = set()  # each question's folder, with a test's name or "" for all of them
        for question in self.suite.questions:
            folder = question.folder or question.name
            names = {
                PurePosixPath(c.name).name.removesuffix(".test")
                for c in question.cases
                if not self._shows(c.visibility)
            }
            unseen |= {(folder, name) for name in names}
            if not question.cases and not self._shows(question.visibility):
                unseen.add((folder, ""))
        files = {PurePosixPath(name): content for name, content in self.suite.course_files.items()}
        later = {
            path
            for path in files
            if path.name != "CONFIG"
            and unseen & {(path.parent.name, path.stem), (path.parent.name, "")}
        }
        for maze in (path for path in files if path.suffix.lower() == ".lay" and later):
            word = re.compile(rb"\b%s\b" % re.escape(maze.stem.encode()))
            users = {path for path in files if path.suffix != ".lay" and word.search(files[path])}
            if users and users <= later:
                later.add(maze)
        return {str(path): content for path, content in files.items() if path not in later}

    def _runs(self, case: Case) -> bool:
        is_practice = isinstance(case, PlayCase) and case.practice
        return self._stage == VISIBLE if is_practice else self._shows(case.visibility)

    def _has_full_points(self, result: QuestionResult) -> bool:
        is_marked = self.marked_at(result.name) in self.results[result.name]
        return is_marked and result.points >= result.max_points

    def _shows(self, visibility: str) -> bool:
        return VISIBILITIES.index(visibility) <= VISIBILITIES.index(self._stage)

    def _first_stage(self, visibility: str) -> str:
        """Return the first of our stages that shows tests of this visibility."""
        later = VISIBILITIES[VISIBILITIES.index(visibility) :]
        return next(each for each in self.visibilities if each in later)


def _visibilities(question: Question) -> set[str]:
    return {case.visibility for case in question.cases} or {question.visibility}
