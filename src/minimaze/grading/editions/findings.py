"""Find how a course's folder differs from minimaze, by running it in a child process."""

import hashlib
import json
import os
import sys
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from minimaze import __version__
from minimaze.common.files import write_file
from minimaze.common.folders import cache_folder, make_folder
from minimaze.errors import MinimazeError
from minimaze.grading.cases.fields import plain
from minimaze.grading.editions.course_grader import OLD_PYTHON, copy_of, last_error
from minimaze.grading.editions.folder import PARTS_GRADER, TESTS, CourseFolder, Findings
from minimaze.grading.process import GraderError
from minimaze.pacman.edition import Edition, edition_from_json
from minimaze.usercode.limits import Limits
from minimaze.usercode.supervisor import run_python

SECONDS = 40
_FINDINGS = "minimaze-findings.json"


class Part(NamedTuple):
    """A part of a grader.py. One for extra credit is out of 0 points."""

    points: float
    description: str
    is_hidden: bool


def examine(
    course: CourseFolder, remember: bool = False, questions: Collection[str] | None = None
) -> Findings:
    """Compare a folder with minimaze: all of it, or what these `questions` depend on.

    With `remember`, cache the result until the folder changes, or any module that was used to
    examine it. Its engine may take a rule from a package outside it.
    """
    request = _request(course, questions)
    whole_file, cache_file = _cache_files(course, _request(course, None), request)
    for file in (whole_file, cache_file) if remember else ():
        with suppress(OSError, RuntimeError, ValueError, LookupError, TypeError, MinimazeError):
            found = json.loads((cache_folder() / file).read_bytes())
            stamps = found.pop("modules")
            if stamps == _stamps(stamps):
                return Findings(edition_from_json(found.pop("edition")), **found)

    with copy_of(course.files) as folder:
        arguments = ["-m", "minimaze.grading.editions.examiner", request, _FINDINGS]
        run = run_python(arguments, folder, SECONDS, Limits())
        if not (folder / _FINDINGS).exists():
            how = f", as {run.overrun}" if run.overrun else last_error(run.output)
            edition = Edition(student_files=course.student_files)
            return Findings(edition, difference=f"its engine had to be stopped{how}")
        found = json.loads((folder / _FINDINGS).read_bytes())
    if module := found.get("missing_module"):
        raise GraderError(
            f"the engine in {course.home.resolve()} imports {module}, which is missing, so its "
            "rules cannot be checked. Install that package, or put that file back."
        )
    modules = found.pop("modules")
    # What stopped a comparison may be mended outside the folder.
    if remember and not (run.status or found.keys() & {"not_run", "not_compared"}):
        with suppress(OSError, RuntimeError, MinimazeError):  # there may be no home to write in
            make_folder(cache_folder() / cache_file.parent)
            kept = found | {"modules": _stamps(modules)}
            write_file(cache_folder() / cache_file, json.dumps(kept))
    return Findings(edition_from_json(found.pop("edition")), **found)


def _request(course: CourseFolder, questions: Collection[str] | None) -> str:
    """Return what the examiner is asked to compare, as JSON."""
    commands, only_searches = course.commands, False
    if questions and commands.keys() >= {*questions}:
        commands = {name: commands[name] for name in sorted(questions)}
        only_searches = all(_only_searches(course, name) for name in questions)
    return json.dumps(
        {
            "student_files": course.student_files,
            "student_paths": course.student_paths,
            "commands": commands,
            "only_searches": only_searches,
        }
    )


def _only_searches(course: CourseFolder, question: str) -> bool:
    """Return whether a question has trees to search, and scores no games."""
    folder = f"{TESTS}/{question}/"
    tests = b"".join(text for name, text in course.files.items() if name.startswith(folder))
    tests = tests.lower().replace(b"\0", b"")  # a file may be UTF-16
    return b"graphgametreetest" in tests and b"evalagenttest" not in tests


def _cache_files(course: CourseFolder, *requests: str) -> list[Path]:
    """Return where the findings for each request are kept, within the cache."""
    python = (sys.executable, sys.version, os.environ.get("PYTHONPATH"))
    facts = hashlib.sha256(repr((__version__, python, course.files)).encode()).digest()
    digests = (hashlib.sha256(facts + each.encode()).hexdigest() for each in requests)
    return [Path("editions", f"{digest}.json") for digest in digests]


def _stamps(files: Iterable[str]) -> dict[str, list[int]]:
    """Return each file's size and the time of its last change."""
    stats = {file: Path(file).stat() for file in files}
    return {file: [each.st_size, each.st_mtime_ns] for file, each in stats.items()}


def listed_parts(course: CourseFolder) -> dict[str, Part]:
    """Return each part that a grader.py can mark by itself, by its name."""
    blank = dict.fromkeys(course.student_paths, b"")
    with copy_of(course.files | blank) as folder:
        arguments = ["-m", OLD_PYTHON, "{}", PARTS_GRADER, "--summary", "--json"]
        run = run_python(arguments, folder, SECONDS, Limits())
        try:
            parts = json.loads(next(folder.glob("grader-*.json")).read_bytes())["tests"]
            # Hidden parts earn nothing without the staff's solution to compare with.
            counted = [part for part in parts if part["basic"] or "solution.py" in course.files]
            return {part["number"]: _read_part(part) for part in counted}
        except (StopIteration, ValueError, LookupError, TypeError):
            raise GraderError(
                f"{course.home / PARTS_GRADER} did not list its parts{last_error(run.output)}\n"
                "For minimaze's own questions, add --built-in-tests."
            ) from None


def _read_part(listed: dict[str, Any]) -> Part:
    facts = {plain(key): value for key, value in listed.items()}  # maxPoints, or max_points
    points = 0 if facts.get("extracredit") else facts.get("maxpoints", 0)
    return Part(points, facts["name"], is_hidden=not facts["basic"])
