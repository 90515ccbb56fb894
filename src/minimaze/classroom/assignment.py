"""The assignment as students get it, in a kit or a lab: with no answer and no hidden test."""

import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

from minimaze.classroom import answers, starter
from minimaze.classroom.bundle import Files
from minimaze.common.files import read_text
from minimaze.common.words import counted
from minimaze.errors import MinimazeError
from minimaze.grading.cases.folder import Folder
from minimaze.grading.cases.hidden import hidden_files, visible_files
from minimaze.grading.cases.suite import Suite
from minimaze.grading.grader import grade
from minimaze.grading.options import GradeOptions
from minimaze.pacman.catalogue import mazes_in
from minimaze.pacman.courses import COURSES, WYOMING, Course
from minimaze.pacman.edition import EDITION_FILE, read_edition
from minimaze.processes.limits import Limits

MAX_STARTER_BYTES = 500_000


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
    choice.suite()  # a broken test is named here, by the instructor's own path
    course = _course(choice.course or COURSES.get(read_edition(home).course), tests)
    ghost_files = answers.ghost_files(home)
    # Each file is chosen for what it is, so that no solution comes along.
    files = {f"test_cases/{n}": text for n, text in (visible_files(tests) if tests else {}).items()}
    if tests and not any(name.lower().endswith(".test") for name in files):
        raise MinimazeError(
            f"every test in {tests} is hidden. To hand out ours, add --built-in-tests."
        )
    for path in [*mazes_in(home).values(), *mazes_in(home / "layouts").values()]:
        files[f"layouts/{path.name}"] = path.read_bytes()
    for path in [*home.glob(EDITION_FILE), *ghost_files]:
        files[path.name] = path.read_bytes()

    with tempfile.TemporaryDirectory() as name:
        suite = _visible_suite(replace(choice, course=course), files, Path(name))
        texts = starter.kit(course, suite.edition)
        starters = {each: texts.get(each, "") for each in suite.edition.student_files}
        if own_starter:
            main_file = suite.edition.student_files[0]
            starters[main_file] = _unsolved(own_starter, suite, Path(name, main_file))
    hidden = [path for path in (hidden_files(tests) if tests else []) if path.suffix == ".test"]
    return Assignment(
        course,
        choice.level,
        choice.question,
        suite,
        files,
        starters,
        [name for path in ghost_files for name in answers.ghost_classes(path)],
        [counted(len(hidden), "hidden test")] if hidden else [],
        tree_tools,
    )


def _course(named: Course | None, tests: Path | None) -> Course:
    """The starter states a tie rule, so the tests' own outranks the course that was named."""
    if not tests:
        return named or WYOMING
    folder = Folder(tests)
    by_ties = (each for each in COURSES.values() if each.ties == folder.ties)
    return next(by_ties, named or folder.ghost_order or WYOMING)


def _visible_suite(choice: GradeOptions, files: Files, folder: Path) -> Suite:
    """The tests as students will read them, so that what would fail there fails here."""
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    has_tests = (folder / "test_cases").is_dir()
    return replace(choice, test_directory=folder / "test_cases" if has_tests else None).suite()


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
