"""Grading with hidden tests, in stages, so that nothing a student reads has met one.

The visible tests run first, alone. A question with more tests then runs again, with those that
show next. So no print, error or diagnosis of one stage can tell of a later stage's tests.
"""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath

from minimaze.grading.cases.suite import VISIBILITIES, VISIBLE, Question, Suite
from minimaze.grading.grader import USABLE, Listener, blank_report, grade
from minimaze.grading.results import QuestionResult, Report
from minimaze.usercode.limits import Limits


class Stages(Listener):
    """`results` has each question's result at each of the `visibilities` where it gained a test.

    `on_result` is called whenever one is added.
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
            own = [self._rounded(each) for each in _visibilities(question)]
            inherited = [self._marked_at.get(name, VISIBLE) for name in question.depends]
            self._marked_at[question.name.lower()] = max(own + inherited, key=VISIBILITIES.index)

    def marked_at(self, name: str) -> str:
        """When a question's points show: with its last test, and those of what it depends on."""
        return self._marked_at[name.lower()]

    def grade(self, path: Path, suite: Suite, limits: Limits, *listeners: Listener) -> Report:
        """As `grader.grade`. The report is the instructor's: it tells of every test."""
        self.suite, started = suite, time.monotonic()
        for visibility in self.visibilities:
            self._stage = visibility
            if (part := self._part()).questions:
                spent = (time.monotonic() - started) / 60 / USABLE
                grade(path, part, replace(limits, minutes=limits.minutes - spent), *listeners, self)
        return self.report(path.name)

    def question_finished(self, result: QuestionResult, report: Report) -> None:
        self.results[result.name][self._stage] = result
        self.on_result()

    def report(self, file: str) -> Report:
        """Questions that are not finished have 0 points, and say so."""
        report = blank_report(file, self.suite)
        report.questions = [
            self.results[blank.name].get(self.marked_at(blank.name), blank)
            for blank in report.questions
        ]
        return report

    def students_report(self, file: str) -> Report:
        """The whole mark, with only what the visible tests showed."""
        report = self.report(file)
        for number, whole in enumerate(report.questions):
            if self.marked_at(whole.name) != VISIBLE:
                shown = self.results[whole.name].get(VISIBLE) or QuestionResult(whole.name, 0)
                note = "These points also rest on hidden tests, which are not shown here."
                report.questions[number] = replace(
                    shown,
                    points=whole.points,
                    max_points=whole.max_points,
                    notes=[note, *shown.notes],
                )
        return report

    def _part(self) -> Suite:
        """The questions that gain a test, or get their points, at this stage."""
        done = self.report("").questions
        complete = {q.name.lower() for q in done if q.points >= q.max_points and self._is_past(q)}
        questions = []
        for question in self.suite.questions:
            is_last = self.marked_at(question.name) == self._stage
            if is_last or self._stage in map(self._rounded, _visibilities(question)):
                cases = tuple(case for case in question.cases if self._shows(case.visibility))
                depends = tuple(
                    name
                    for name in question.depends
                    if name not in complete and self._shows(self._marked_at.get(name, VISIBLE))
                )
                questions.append(replace(question, cases=cases, depends=depends))
        return replace(self.suite, questions=tuple(questions), course_files=self._course_files())

    def _course_files(self) -> dict[str, bytes]:
        """A course's own grader runs the student's code, which could read every test beside it."""
        unseen = set()  # each question's folder, with a test's name or "" for all of them
        for question in self.suite.questions:
            names = {
                PurePosixPath(c.name).name.removesuffix(".test")
                for c in question.cases
                if not self._shows(c.visibility)
            }
            unseen |= {(question.name, name) for name in names}
            if not question.cases and not self._shows(question.visibility):
                unseen.add((question.name, ""))
        return {
            name: content
            for name, content in self.suite.course_files.items()
            if (path := PurePosixPath(name)).name == "CONFIG"
            or not unseen & {(path.parent.name, path.stem), (path.parent.name, "")}
        }

    def _is_past(self, result: QuestionResult) -> bool:
        return self.marked_at(result.name) in self.results[result.name]

    def _shows(self, visibility: str) -> bool:
        return VISIBILITIES.index(visibility) <= VISIBILITIES.index(self._stage)

    def _rounded(self, visibility: str) -> str:
        """The first of our stages that shows it."""
        later = VISIBILITIES[VISIBILITIES.index(visibility) :]
        return next(each for each in self.visibilities if each in later)


def _visibilities(question: Question) -> set[str]:
    return {case.visibility for case in question.cases} or {question.visibility}
