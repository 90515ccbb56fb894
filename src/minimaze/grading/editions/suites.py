"""Build the suite for a course's own folder. Each question runs on our grader or on theirs."""

from collections import UserDict
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from minimaze.errors import MinimazeError
from minimaze.grading.cases.builtin import advice_cases
from minimaze.grading.cases.fields import plain
from minimaze.grading.cases.folder import Folder
from minimaze.grading.cases.suite import Question, Suite, chosen_questions
from minimaze.grading.editions.folder import PARTS_GRADER, TESTS, CourseFolder, Findings
from minimaze.pacman.courses import BERKELEY, Course
from minimaze.pacman.edition import Edition
from minimaze.search.algorithms import ALGORITHMS


class _LazyFiles(UserDict[str, bytes]):
    """A folder's files, read only on first use, because most runs do not need them."""

    def __init__(self, folder: CourseFolder) -> None:
        self._folder = folder

    @cached_property
    def data(self) -> dict[str, bytes]:  # type: ignore[override]
        return self._folder.files

    def __reduce__(self) -> tuple[type, tuple[dict[str, bytes]]]:
        return dict, (self.data,)  # a worker may be on another machine


def course_suite(
    folder: CourseFolder,
    course: Course | None,
    listing: str | None,
    test: Path | None = None,
    is_alone: bool = False,
) -> Suite:
    """Return the questions of a course's own tests, or the parts of its grader.py.

    If it `is_alone`, the folder is read and checked only as far as these questions depend on it.
    """
    questions = None
    if folder.tests and is_alone:
        tests = Folder(folder.tests, Edition(), has_grader=bool(folder.commands))
        questions = (
            [test.resolve().parent.name] if test else tests.with_dependencies(tests.names(listing))
        )
    found = findings_of(folder, questions)
    suite = (
        _tests_suite(folder, found, course, listing, test, is_alone)
        if folder.tests
        else _parts_suite(folder, found, listing)
    )
    return replace(suite, notes=(*suite.notes, *edition_notes(found)))


def _tests_suite(
    folder: CourseFolder,
    found: Findings,
    course: Course | None,
    listing: str | None,
    test: Path | None,
    is_alone: bool,
) -> Suite:
    assert folder.tests
    edition = found.edition
    commands = folder.commands
    if found.difference:
        if not commands:
            raise MinimazeError(
                f"the game in {folder.home.resolve()} is not minimaze's, and it has no "
                f"autograder.py to grade it instead: {found.difference}"
            )
        reasons = dict.fromkeys(commands, "its engine is not minimaze's")
        edition = replace(edition, course_grader=reasons)
    tests = Folder(folder.tests, edition, has_grader=bool(commands))
    if test:
        suite = tests.single(course, test)
        inside = test.resolve().relative_to(folder.tests.resolve()).with_suffix("").as_posix()
        if commands:
            command = folder.command("-t", f"{TESTS}/{inside}")
            commands = {suite.questions[0].name: command}
    else:
        suite = tests.suite(course, listing, is_alone)
    return _with_grader(suite, folder, commands) if commands else suite


def findings_of(folder: CourseFolder, questions: list[str] | None = None) -> Findings:
    if folder.is_adopted and not folder.test_code:
        return Findings(folder.edition)
    if (folder.has_engine or folder.grader) and not is_another_project(folder):
        from minimaze.grading.editions.findings import examine  # an adopted folder never needs it

        return examine(folder, remember=True, questions=questions)
    return Findings(Edition(student_files=folder.student_files))


def is_another_project(folder: CourseFolder) -> bool:
    """Return whether the folder is for another project: it has a grader, but no test we read."""
    if not (folder.tests and folder.grader):
        return False
    tests = Folder(folder.tests, Edition())
    for path in sorted(folder.tests.glob("*/*.[tT][eE][sS][tT]")):
        with suppress(MinimazeError):
            tests.read(path)
            return False
    return True


def _parts_suite(folder: CourseFolder, found: Findings, listing: str | None) -> Suite:
    from minimaze.grading.editions.findings import listed_parts

    parts = listed_parts(folder)
    names = chosen_questions(listing, parts) if listing else list(parts)
    reason = f"it is a part of {PARTS_GRADER}"
    questions, advised = [], set()
    for name in names:
        points, description, is_hidden = parts[name]
        if is_hidden:  # such a grader itself shows these parts only with the published marks
            hidden = Question(name, points, (), visibility="after_published", course_grader=reason)
            questions.append(hidden)
            continue
        # Such parts seldom check the search itself. Our trees do, but they only give advice.
        named = [each for each in ALGORITHMS if each in plain(description) and each not in advised]
        advised.update(named[:1])
        cases = advice_cases(named[0]) if named and not found.difference else ()
        questions.append(Question(name, points, cases, course_grader=reason))
    notes = (f"Tests: {folder.home / PARTS_GRADER}",)
    suite = Suite(tuple(questions), None, BERKELEY, notes, edition=found.edition)
    return _with_grader(suite, folder, {name: (PARTS_GRADER, name) for name in names})


def _with_grader(suite: Suite, folder: CourseFolder, commands: dict[str, tuple[str, ...]]) -> Suite:
    """Add the course's grader to a suite. Our own questions may fall back on it too."""
    theirs = [question.name for question in suite.questions if question.course_grader]
    ours = [question.name for question in suite.questions if not question.course_grader]
    places = (("minimaze's engine", ours), ("the course's own grader", theirs))
    notes = [f"On {place}: {' '.join(names)}." for place, names in places if names]
    return replace(
        suite,
        notes=(*suite.notes, *notes),
        course_files=_LazyFiles(folder),
        course_commands=commands,
        course_student_paths=folder.student_paths,
        course_withheld=folder.withheld,
    )


def edition_notes(found: Findings) -> list[str]:
    """Return the report's notes on how a folder differs from minimaze."""
    notes = []
    if differences := found.edition.rules.differences():
        notes.append(f"This edition's rules: {'; '.join(differences)}.")
    if found.difference:
        notes.append(f"This folder's engine is not minimaze's: {found.difference}")
    if found.not_run:
        notes.append(f"This folder's rules were not checked, as {found.not_run}")
    if found.not_compared:
        notes.append(f"This folder's marks were not compared with ours, as {found.not_compared}.")
    return notes
