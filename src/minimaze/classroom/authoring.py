"""The work of `minimaze assignment init` and `minimaze assignment check`."""

import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from minimaze.classroom.publish.contents import prepare
from minimaze.classroom.publish.handout import handout
from minimaze.errors import MinimazeError
from minimaze.grading.assignment import ASSIGNMENT_FILE, EVERY_LEVEL, Assignment, QuestionSpec
from minimaze.grading.assignment_file import BUILT_IN, as_toml, built_in_assignment, read_assignment
from minimaze.grading.cases.casefiles import why_broken
from minimaze.grading.cases.suite import VISIBLE, PlayCase, Question, Suite
from minimaze.grading.grader import grade
from minimaze.grading.options import GradeOptions
from minimaze.grading.results import Report
from minimaze.pacman.courses import COURSES, WYOMING


@dataclass(frozen=True)
class CheckFinding:
    text: str
    is_problem: bool = False


def initial_files(options: GradeOptions) -> dict[str, bytes]:
    """Return an assignment.toml for this folder's tests or for ours, with the handout's files."""
    found, suite = options.assignment().select(options.question), options.suite()
    if not all(each.own or each.tests for each in found.questions):
        raise MinimazeError(f"{ASSIGNMENT_FILE} cannot name the parts of a course's grader.py.")
    example = BUILT_IN / f"{(found.course or WYOMING).name}.toml"
    text, ours = example.read_text(encoding="utf-8"), read_assignment(example)
    questions = tuple(map(_with_our_text, found.questions, suite.questions))
    texts = [each.text for each in questions if each.text]
    introduction = ours.text if texts else None
    if (questions, list(found.levels)) != (ours.questions, list(ours.levels)):
        levels = {level: ours.levels[level] for level in found.levels}
        new = replace(found, home=Path(), questions=questions, levels=levels, text=introduction)
        hints = text[text.index("# solution") : text.index("\n\n[")]  # the optional keys
        text = as_toml(new).replace("\n\n", f"\n{hints}\n\n", 1)
    files = {ASSIGNMENT_FILE: text.encode()}
    for each in filter(None, [introduction, *texts]):
        for path in sorted(each.parent.glob(f"{each.stem}.*")):  # a text, and its picture
            content = suite.edition.reword(path.read_text(encoding="utf-8"))
            files[path.relative_to(BUILT_IN).as_posix()] = content.encode()
    return files


def _with_our_text(spec: QuestionSpec, question: Question) -> QuestionSpec:
    """Give a question our title and text, if one of our questions tests the same code."""
    tested = {
        (case.agent, bool(case.options)) if isinstance(case, PlayCase) else case.algorithm
        for case in question.cases
        if case.visibility == VISIBLE
    }
    for ours in (q for course in COURSES.values() for q in built_in_assignment(course).questions):
        if tested == {ours.algorithm or (ours.agent, bool(ours.options))}:
            return replace(spec, title=ours.title, text=ours.text)
    return spec


def check(options: GradeOptions) -> Iterator[CheckFinding]:
    """Yield what is wrong with the assignment, the marks of its solution, and what goes out."""
    assignment = options.assignment().select(options.question)
    if missing := list(_missing_files(assignment)):
        yield from (CheckFinding(text, is_problem=True) for text in missing)
        return
    suites = [options.suite_of(assignment, level) for level in assignment.levels or [EVERY_LEVEL]]
    for suite in suites:
        points = (f"{q.name} {q.points_at(suite.level):g}" for q in assignment.questions)
        total = assignment.max_points(suite.level)
        yield CheckFinding(f"Points{_at_level(suite)}: {', '.join(points)}; {total:g} in all.")
    yield from (CheckFinding(text, is_problem=True) for text in _broken_tests(suites[-1]))
    try:
        handout(assignment, suites[-1])
        yield from _students_files(options) if suites[-1].questions else ()
    except MinimazeError as error:
        yield CheckFinding(str(error), is_problem=True)
    if assignment.solution:
        for suite in suites:
            yield from _grade_solution(assignment.solution, suite, options)
    elif suites[-1].questions:
        yield CheckFinding('No solution was graded. To name yours, add solution = "staff/FILE.py".')


def _grade_solution(path: Path, suite: Suite, options: GradeOptions) -> Iterator[CheckFinding]:
    report = grade(path, suite, options.limits)
    yield CheckFinding(f"The solution{_at_level(suite)}: {_marks(report)}.")
    level = f" --level {suite.level}" if suite.level else ""
    for question in report.questions:
        if question.points < question.max_points:
            command = f"minimaze grade -q {question.name}{level} --student-code {path}"
            yield CheckFinding(
                f"the solution does not earn full points. To see why: {command}", True
            )


def _missing_files(assignment: Assignment) -> Iterator[str]:
    named = [(key, getattr(assignment, key)) for key in ("text", "solution", "starter")]
    named += [(f"question {each.name}: text", each.text) for each in assignment.questions]
    yield from (
        f"{key}: there is no file {path}." for key, path in named if path and not path.is_file()
    )
    for pattern in assignment.hand_out:
        try:
            if not replace(assignment, hand_out=(pattern,)).handed_out():
                yield f"hand_out: {pattern} matches nothing that may go out. List code by its name."
        except MinimazeError as error:
            yield str(error)


def _broken_tests(suite: Suite) -> Iterator[str]:
    """Yield a message for each test that nobody can pass, or that nobody can fail."""
    for question in suite.questions:
        if question.course_grader:
            continue
        # The courses' graders give these full points, so we do too.
        if question.all_or_nothing and not question.cases:
            yield f"{question.name} has no tests, so everybody gets full points. Add a test."
        if question.all_or_nothing and any(isinstance(case, PlayCase) for case in question.cases):
            yield (
                f"{question.name} ignores its games' minimums and thresholds, so a losing agent "
                'gets full points. In its CONFIG, write class: "PartialCreditQuestion".'
            )
        for case in question.cases:
            if reason := why_broken(case, question, suite.ties):
                yield reason
            if isinstance(case, PlayCase):
                needed = (case.wins.minimum, case.in_time.minimum, *case.wins.thresholds)
                if (most := max(each or 0 for each in needed)) > case.games:
                    yield f"{case.name}: nobody can reach {most:g} in {case.games} games."


def _students_files(options: GradeOptions) -> Iterator[CheckFinding]:
    """Yield the files that students receive, and the starter's marks."""
    contents = prepare(options)
    name, text = next(iter(contents.starters.items()))
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, name).write_text(text, encoding="utf-8")
        report = grade(Path(folder, name), contents.suite, options.limits)
    yield CheckFinding("Students receive minimaze's engine and autograder, and:")
    names = sorted([name, *contents.course_files])
    yield from (CheckFinding(f"  {each}") for each in names if not each.startswith("test_cases/"))
    for question in contents.suite.questions:
        if question.folder:
            tests = ", ".join(Path(case.name).stem for case in question.cases)
            yield CheckFinding(f"  test_cases/{question.folder}, with solutions: {tests}")
    yield from (CheckFinding(f"Left out: {what}.") for what in contents.left_out)
    yield CheckFinding(f"The starter: {_marks(report)}.")


def _at_level(suite: Suite) -> str:
    return f" at level {suite.level}" if suite.level else ""


def _marks(report: Report) -> str:
    return ", ".join(f"{q.name} {q.points:g}/{q.max_points:g}" for q in report.questions)
