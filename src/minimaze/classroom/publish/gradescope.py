"""Gradescope's `results.json`, and the autograder zip that writes it."""

import fnmatch
import glob
import json
import shlex
import tempfile
import time
import zipfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from minimaze.classroom.handins.work import Submission, Work, work_in_folder
from minimaze.classroom.publish.contents import ghost_files, maze_files, own_ghosts
from minimaze.classroom.publish.wheel import WHEEL_NAME, build_wheel, zip_of
from minimaze.classroom.stages import Stages
from minimaze.common.files import write_file
from minimaze.common.templating import render
from minimaze.common.words import listed
from minimaze.grading import text
from minimaze.grading.assignment import ASSIGNMENT_FILE, Assignment, Due
from minimaze.grading.assignment_file import as_toml
from minimaze.grading.cases.suite import VISIBLE, Suite
from minimaze.grading.grader import USABLE
from minimaze.grading.process import GraderError
from minimaze.grading.results import QuestionResult, Report
from minimaze.grading.student_file import Expected
from minimaze.pacman.edition import EDITION_FILE, Edition
from minimaze.usercode.limits import Limits

MEGABYTES = 550  # for the student's code, of the 768 that the default box has
USER = "nobody"  # who runs the student's code
NO_MARK = "This 0 is not your mark. If it stays when you submit again, tell your instructor."

Result = TypeVar("Result")


class ResultsFile:
    """Writes results.json after each question, so that a crash keeps the finished ones."""

    def __init__(self, path: Path, suite: Suite) -> None:
        self.path = path
        self.stages = Stages(suite, on_result=self.write)

    def write(self, reason: str = "", is_ours: bool = False, doubt: str = "") -> None:
        """Write the results so far.

        `reason` says why the remaining questions will not be graded, and `is_ours` that this is
        our fault. `doubt` says why the graded file may be the wrong one; then nothing has a mark.
        """
        report = self.stages.report("")
        for number, question in enumerate(report.questions):
            is_finished = self.stages.marked_at(question.name) in self.stages.results[question.name]
            if reason and not is_finished:
                question = replace(question, notes=[f"Not graded: {reason}"])
            if doubt or (is_ours and not is_finished):
                question = replace(question, problem=doubt or reason)
            if question.problem:
                question = replace(question, points=0, notes=[*question.notes, NO_MARK])
            report.questions[number] = question
        unmarked = [question.name for question in report.questions if question.problem]
        shown = [q for q in report.questions if self.stages.marked_at(q.name) == VISIBLE]
        closing = list(text.closing_lines(report))
        if shown != report.questions:
            closing = [*map(text.points_line, shown), "The other points rest on hidden tests."]
        if unmarked:
            closing.append(f"There is no mark for {', '.join(unmarked)}. {NO_MARK}")
        results = {
            "score": report.points,
            "output": "\n".join(filter(None, [*report.notes, reason, doubt, *closing])),
            "output_format": "text",
            "test_output_format": "text",
            "tests": [
                entry
                for number, question in enumerate(report.questions, start=1)
                for entry in self._entries(number, question)
            ],
            "leaderboard": [
                {"name": f"{name} average score", "value": results[VISIBLE].average_score}
                for name, results in self.stages.results.items()
                if VISIBLE in results and results[VISIBLE].average_score is not None
            ],
            "extra_data": {"not_marked": unmarked},
        }
        write_file(self.path, json.dumps(results, indent=1))

    def _entries(self, number: int, whole: QuestionResult) -> Iterator[dict[str, Any]]:
        """Yield a question's entries: one with no score for each earlier stage, then its mark."""
        last = self.stages.marked_at(whole.name)
        earlier = [each for each in self.stages.results[whole.name].items() if each[0] != last]
        for part, (visibility, result) in enumerate(earlier, start=1):
            name = f"Question {whole.name}: the tests shown so far"
            yield {"name": name, "number": f"{number}.{part}"} | _entry(result, visibility)
        yield {
            "name": f"Question {whole.name}",
            "number": str(number),
            "score": whole.points,
            "max_score": whole.max_points,
        } | _entry(whole, last)


def _entry(result: QuestionResult, visibility: str) -> dict[str, Any]:
    passed = all(test.passed for test in result.tests)
    if not result.tests:  # the course's own grader gives only points
        passed = result.points >= result.max_points > 0
    return {
        "status": "passed" if passed else "failed",
        "output": text.question_text(result),
        "visibility": visibility,
    }


def read_submission(folder: Path, suite: Suite) -> Work:
    """Return the files that could be the work. Gradescope has unpacked any zip into `folder`."""
    names = ""
    with suppress(OSError, ValueError, LookupError, TypeError):  # only Gradescope has this file
        metadata = json.loads((folder / ".." / "submission_metadata.json").read_bytes())
        names = " ".join(str(user["name"]) for user in metadata["users"])
    expected = Expected.of(suite.edition.student_files)
    return work_in_folder(folder, replace(expected, given=frozenset(suite.given_files)), names)


def grade_work(
    work: Work, results: ResultsFile, limits: Limits, grade_usual: Callable[[Path], object]
) -> None:
    """Grade the usual file, and withhold its mark if another file of the upload earns more."""
    started, suite = time.monotonic(), results.stages.suite

    def grade_other(path: Path) -> Report:
        spent = (time.monotonic() - started) / 60 / USABLE
        return Stages(suite).grade(path, suite, replace(limits, minutes=limits.minutes - spent))

    points = []
    if work.candidates:
        _with_files(work.candidates[0], grade_usual)
        points = [results.stages.report("").points]
    out_of = sum(question.max_points for question in suite.questions)
    if points != [out_of] or work.doubts.tied > 1:
        points += [_with_files(each, grade_other).points for each in work.candidates[1:]]
    if question := work.doubts.question(points, out_of):
        # The question itself gives each file's points, which may rest on hidden tests.
        names = listed([each.name for each in work.candidates], "or")
        doubt = f"Your work could be {names}. Submit just one." if len({*points}) > 1 else ""
        results.write(work.problem, doubt=doubt or question.text)
    elif work.problem:
        results.write(work.problem)


def _with_files(submission: Submission, grade: Callable[[Path], Result]) -> Result:
    try:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            return grade(submission.unpack(Path(folder)))
    except OSError as error:
        raise GraderError(f"the machine failed: {error.strerror or error}.") from None


def is_our_zip(path: Path) -> bool:
    with suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
        return bool(fnmatch.filter(archive.namelist(), "minimaze-*.whl"))
    return False


def autograder_zip(assignment: Assignment, suite: Suite, flags: list[str]) -> bytes:
    """Return the zip, with only the files that these tests use. `flags` are for `grade`."""
    cases = [case for question in suite.questions for case in question.cases]
    files = {**suite.given_files, **suite.course_files, **maze_files(cases, assignment.home)}
    files |= ghost_files(own_ghosts(cases), assignment.home, files, for_students=False)
    if suite.edition != Edition():  # so that the course's engine is not examined for each student
        files[EDITION_FILE] = suite.edition.as_text().encode()
    if tests := assignment.tests:
        for path in filter(Path.is_file, sorted([*tests.glob("*"), *tests.glob("*/*")])):
            if path.name.lower().endswith(("config", ".test", ".solution")):
                files[f"test_cases/{path.relative_to(tests).as_posix()}"] = path.read_bytes()
    if assignment.path:
        files[ASSIGNMENT_FILE] = as_toml(_for_grading(assignment, suite)).encode()
        which = []
    elif tests:
        which = ["--test-directory", "test_cases"]
    else:
        which = ["--built-in-tests"] if suite.built_in else []
    facts = {
        "wheel": WHEEL_NAME,
        "user": USER,
        "options": shlex.join([*which, *flags, "--memory", str(MEGABYTES)]),
        "private": shlex.join(sorted({WHEEL_NAME, *(name.split("/")[0] for name in files)})),
    }
    for name in ("setup.sh", "run_autograder"):
        files[name] = render(__package__, f"gradescope/{name}.jinja", **facts).encode()
    return zip_of(files | {WHEEL_NAME: build_wheel()})


def _for_grading(assignment: Assignment, suite: Suite) -> Assignment:
    """Return the assignment as the zip holds it, without the files that grading does not need."""
    questions = tuple(
        replace(each, tests=each.tests and Path("test_cases", each.tests.name))
        for each in assignment.questions
    )
    bare = replace(assignment, home=Path(), solution=None, starter=None, due=Due())
    return replace(bare, questions=questions, hand_out=tuple(map(glob.escape, suite.given_files)))
