"""The assignment as students get it, in a kit or a lab: with no answer and no hidden test."""

import os
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

from minimaze.classroom.publish import answers, starter
from minimaze.classroom.publish.bundle import Files
from minimaze.common.files import read_text
from minimaze.common.words import counted
from minimaze.errors import MinimazeError
from minimaze.grading.cases.hidden import hidden_files, visible_files
from minimaze.grading.cases.suite import Suite
from minimaze.grading.grader import grade
from minimaze.grading.options import GradeOptions
from minimaze.pacman.catalogue import mazes_in
from minimaze.pacman.courses import COURSES, Course
from minimaze.pacman.edition import EDITION_FILE, Edition
from minimaze.usercode.limits import Limits

MAX_STARTER_BYTES = 500_000
_OURS = "To hand out minimaze's own tests, add --built-in-tests."


@dataclass(frozen=True)
class Assignment:
    """`course_files` are the instructor's, and `starters` the files that a student fills in.

    `question` lists the questions as `grade -q` does, if they are not all of them.
    """

    course: Course
    level: int
    question: str | None
    suite: Suite
    course_files: Files
    starters: dict[str, str]
    own_ghosts: list[str]
    left_out: list[str]
    tree_tools: bool


def prepare(choice: GradeOptions, own_starter: Path | None, tree_tools: bool) -> Assignment:
    """Mazes, ghosts and settings come from beside the tests, or else from the current folder."""
    tests = choice.tests_folder()
    home = tests.resolve().parent if tests else Path()
    whole = choice.suite()  # a broken test is named here, by the instructor's own path
    course = _course(whole, choice.course)
    foreign = [question.name for question in whole.questions if question.course_grader]
    if len(foreign) == len(whole.questions):
        raise MinimazeError(f"every question here needs the course's own grader. {_OURS}")

    # Each file is chosen for what it is, so that no solution comes along.
    files = _test_files(tests, foreign) if tests else {}
    for path in [*mazes_in(home).values(), *mazes_in(home / "layouts").values()]:
        files[f"layouts/{path.name}"] = path.read_bytes()
    ghost_files = answers.ghost_files(home, whole.edition)
    if whole.edition.old_engine:
        ghost_files += answers.ghost_files(home / whole.edition.old_engine, whole.edition)
    files |= {path.name: path.read_bytes() for path in reversed(ghost_files)}
    main_file = whole.edition.student_files[0]
    edition = replace(whole.edition, student_files=(main_file,), course_grader={}, old_engine="")
    if edition != Edition():
        files[EDITION_FILE] = edition.as_text().encode()

    listed = [each.name for each in whole.questions if each.name not in foreign]
    question = ",".join(listed) if choice.question else None
    with tempfile.TemporaryDirectory() as name:
        as_students_grade = GradeOptions(question, course=course, level=choice.level)
        suite = _suite_from(files, Path(name), as_students_grade)
        stubs = starter.kit(course, edition, questions=suite.questions)[main_file]
        if own_starter:
            stubs = _unsolved(own_starter, suite, Path(name, main_file))
    hidden = [path for path in (hidden_files(tests) if tests else []) if path.suffix == ".test"]
    left_out = [counted(len(hidden), "hidden test")] if hidden else []
    left_out += [f"{name}, which needs the course's own grader" for name in foreign]
    ghosts = [name for path in ghost_files for name in answers.ghost_classes(path)]
    return Assignment(
        course,
        choice.level,
        question,
        suite,
        files,
        {main_file: stubs},
        ghosts,
        left_out,
        tree_tools,
    )


def _course(suite: Suite, named: Course | None) -> Course:
    """The starter states a tie rule, so the tests' own outranks the course that was named."""
    by_ties = (each for each in COURSES.values() if each.ties == suite.ties)
    return next(by_ties, named or suite.ghost_order)


def _test_files(tests: Path, without: list[str]) -> Files:
    files = visible_files(tests, without)
    if not any(name.lower().endswith(".test") for name in files):
        raise MinimazeError(f"every test in {tests} is hidden. {_OURS}")
    ghosts = [path.name for path in answers.ghost_files(tests, Edition())]
    return {
        f"test_cases/{name}": content
        for name, content in files.items()
        if name in ghosts or not name.lower().endswith(".py")
    }


def _suite_from(files: Files, folder: Path, choice: GradeOptions) -> Suite:
    """The tests as students will read them, so that what would fail there fails here."""
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    before = Path.cwd()
    os.chdir(folder)
    try:
        return choice.suite()
    finally:
        os.chdir(before)


def _unsolved(path: Path, suite: Suite, copy: Path) -> str:
    """The text of the instructor's starter, if it neither reads as an answer nor earns a point."""
    text = read_text(path, MAX_STARTER_BYTES)
    mend = "Name the file of stubs, or leave --starter out for ours."
    try:
        written = answers.first_written(text)
    except SyntaxError as error:
        raise MinimazeError(f"{path}, line {error.lineno}, is not Python 3: {error.msg}.") from None
    if written:
        raise MinimazeError(f"{written} in {path} is more than a stub. {mend}")
    copy.write_text(text, encoding="utf-8")
    if earning := [each.name for each in grade(copy, suite, Limits()).questions if each.points]:
        raise MinimazeError(f"{path} earns points in {earning[0]}. {mend}")
    return text
