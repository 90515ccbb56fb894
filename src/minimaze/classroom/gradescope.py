"""Gradescope's `results.json`, and the autograder zip that writes it."""

import fnmatch
import json
import shlex
import zipfile
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import Any

from minimaze.classroom.handins import main_file
from minimaze.classroom.pages import render
from minimaze.classroom.wheel import WHEEL_NAME, build_wheel, zip_of
from minimaze.common.files import write_file
from minimaze.grading import text
from minimaze.grading.grader import Listener
from minimaze.grading.results import QuestionResult, Report

MEGABYTES = 550  # for the student's code, of the 768 that the default box has


class ResultsFile(Listener):
    """Writes the file again after each question, so that a crash costs only the unfinished ones."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def question_finished(self, result: QuestionResult, report: Report) -> None:
        self.write(report)

    def write(self, report: Report) -> None:
        write_file(self.path, json.dumps(results(report), indent=1))


def results(report: Report) -> dict[str, Any]:
    return {
        "score": report.points,
        "output": "\n".join([*report.notes, *text.closing_lines(report)]),
        "output_format": "text",
        "test_output_format": "text",
        "tests": [
            {
                "name": f"Question {question.name}",
                "number": str(number),
                "score": question.points,
                "max_score": question.max_points,
                "status": "passed" if _passed(question) else "failed",
                "output": text.question_text(question),
                "visibility": "visible",
            }
            for number, question in enumerate(report.questions, start=1)
        ],
        "leaderboard": [
            {"name": f"{question.name} average score", "value": question.average_score}
            for question in report.questions
            if question.average_score is not None
        ],
    }


def _passed(question: QuestionResult) -> bool:
    return bool(question.tests) and all(test.passed for test in question.tests)


def submitted_file(folder: Path) -> Path:
    """Students upload a file, a folder, or a zip that Gradescope unpacks."""
    files = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return folder / main_file(PurePosixPath(path.as_posix()) for path in files)


def is_our_zip(path: Path) -> bool:
    with suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
        return bool(fnmatch.filter(archive.namelist(), "minimaze-*.whl"))
    return False


def autograder_zip(tests: Path | None, home: Path, flags: list[str]) -> bytes:
    """`flags` are for `minimaze grade`. Mazes come from `home` and its layouts/."""
    which = ["--test-directory", "test_cases"] if tests else ["--built-in-tests"]
    options = shlex.join([*which, *flags, "--memory", str(MEGABYTES)])
    files = {
        name: render(f"gradescope/{name}.jinja", wheel=WHEEL_NAME, options=options).encode()
        for name in ("setup.sh", "run_autograder")
    }
    files[WHEEL_NAME] = build_wheel()
    for pattern in ("*.[lL][aA][yY]", "layouts/*.[lL][aA][yY]"):
        files |= {f"layouts/{path.name}": path.read_bytes() for path in sorted(home.glob(pattern))}
    if tests:
        for path in filter(Path.is_file, sorted([*tests.glob("*"), *tests.glob("*/*")])):
            if path.name.lower().endswith(("config", ".test", ".solution")):
                files[f"test_cases/{path.relative_to(tests).as_posix()}"] = path.read_bytes()
    return zip_of(files)
