"""Gradescope's `results.json`, and the autograder zip that writes it."""

import fnmatch
import json
import shlex
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from minimaze.classroom.handins.archives import on_disk
from minimaze.classroom.handins.parcels import Parcel, pack
from minimaze.classroom.handins.submissions import HandIn, Person, Upload
from minimaze.classroom.publish.wheel import WHEEL_NAME, build_wheel, zip_of
from minimaze.classroom.stages import Stages
from minimaze.common.files import read_text, write_file
from minimaze.common.templating import render
from minimaze.grading import text
from minimaze.grading.cases.fields import MAX_FILE_BYTES
from minimaze.grading.cases.suite import VISIBLE, PlayCase, Suite
from minimaze.grading.results import QuestionResult
from minimaze.pacman.edition import EDITION_FILE, Edition

MEGABYTES = 550  # for the student's code, of the 768 that the default box has
USER = "nobody"  # who runs the student's code
NO_MARK = "This 0 is not your mark. Submit again, and if it stays, tell your instructor."


class ResultsFile:
    """Written again after each question, so that a crash costs only the unfinished ones."""

    def __init__(self, path: Path, suite: Suite) -> None:
        self.path = path
        self.stages = Stages(suite, on_result=self.write)

    def write(self, reason: str = "", is_ours: bool = False) -> None:
        """`reason` is why the unfinished questions will stay so, perhaps by a failure of ours."""
        report = self.stages.report("")
        unmarked = []
        for number, question in enumerate(report.questions):
            is_finished = self.stages.marked_at(question.name) in self.stages.results[question.name]
            if reason and not is_finished:
                question = replace(question, notes=[f"Not graded: {reason}"])
            if question.problem or (is_ours and not is_finished):
                question = replace(question, notes=[*question.notes, NO_MARK])
                unmarked.append(question.name)
            report.questions[number] = question
        shown = [q for q in report.questions if self.stages.marked_at(q.name) == VISIBLE]
        closing = list(text.closing_lines(report))
        if shown != report.questions:
            closing = [*map(text.points_line, shown), "The other points rest on hidden tests."]
        if unmarked:
            closing.append(f"Grading failed for {', '.join(unmarked)}. {NO_MARK}")
        results = {
            "score": report.points,
            "output": "\n".join([*report.notes, *([reason] if reason else []), *closing]),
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
        """The tests that show before the points do have entries with no score."""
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


def submission(folder: Path, suite: Suite) -> Parcel:
    """Students upload a file, a folder, or a zip that Gradescope unpacks."""
    people = []
    with suppress(OSError, ValueError, LookupError, TypeError):  # only Gradescope has this file
        metadata = json.loads((folder / ".." / "submission_metadata.json").read_bytes())
        people = [Person(str(user["name"])) for user in metadata["users"]]
    hand_in = HandIn(folder.resolve().name, [Upload([("", on_disk(folder))])], people=people)
    return pack(hand_in, suite.edition.student_files)


def is_our_zip(path: Path) -> bool:
    with suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
        return bool(fnmatch.filter(archive.namelist(), "minimaze-*.whl"))
    return False


def autograder_zip(suite: Suite, tests: Path | None, home: Path, flags: list[str]) -> bytes:
    """`flags` are for `minimaze grade`. Mazes and the course's own files come from `home`."""
    files = dict(suite.course_files)
    if suite.edition != Edition():  # so that the course's engine is not examined for each student
        files[EDITION_FILE] = suite.edition.as_text().encode()
    for pattern in ("*.[lL][aA][yY]", "layouts/*.[lL][aA][yY]"):
        files |= {f"layouts/{path.name}": path.read_bytes() for path in sorted(home.glob(pattern))}
    if tests:
        for path in filter(Path.is_file, sorted([*tests.glob("*"), *tests.glob("*/*")])):
            if path.name.lower().endswith(("config", ".test", ".solution")):
                files[f"test_cases/{path.relative_to(tests).as_posix()}"] = path.read_bytes()
        files |= {
            f"test_cases/{path.name}": path.read_bytes() for path in _ghost_files(suite, tests)
        }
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


def _ghost_files(suite: Suite, tests: Path) -> Iterator[Path]:
    """The files of the instructor's own ghosts. One in the tests' folder comes last, and wins."""
    cases = (case for question in suite.questions for case in question.cases)
    sources = {g.source for case in cases if isinstance(case, PlayCase) for g in case.ghosts} - {""}
    folders = (tests / ".." / suite.edition.old_engine, tests / "..", tests) if sources else ()
    for path in (path for folder in folders for path in folder.glob("[!.]*gents.py")):
        if read_text(path, MAX_FILE_BYTES) in sources:
            yield path
