"""Grading every hand-in of a class, each in a folder and processes of its own."""

import json
import tempfile
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Any

from minimaze.classroom.handins import HandIn, Parcel, unpack
from minimaze.common.progress import progress
from minimaze.errors import MinimazeError
from minimaze.grading.cases.suite import Suite
from minimaze.grading.grader import blank_report, grade
from minimaze.grading.pages import report_page
from minimaze.grading.process import NOT_LOADED, Limits
from minimaze.grading.results import Report
from minimaze.processes.journal import fingerprint, open_journal
from minimaze.processes.pool import Lost, open_pool


@dataclass(frozen=True)
class Graded:
    """`report` is what `--json` prints for one student, and `page` their feedback."""

    student: str
    problem: str
    report: dict[str, Any]
    page: str


def grade_class(
    hand_ins: list[HandIn],
    suite: Suite,
    limits: Limits,
    workers: int | None = None,
    scheduler: str | None = None,
    journal_path: Path | None = None,
    resume: bool = False,
) -> list[Graded]:
    """The results, in the order of the hand-ins."""
    with (
        open_journal("class", _settings(hand_ins, suite, limits), journal_path, resume) as journal,
        open_pool(workers, scheduler) as pool,
    ):
        done = {student: Graded(**saved) for student, saved in journal.saved()}
        parcels = (each.pack() for each in hand_ins if each.student not in done)
        with progress("Hand-ins", len(hand_ins), len(done)) as advance:
            for parcel, graded in pool.map(partial(grade_parcel, suite, limits), parcels):
                if isinstance(graded, Lost):
                    graded = _ungraded(parcel, suite, f"{graded.reason}.")
                done[parcel.student] = graded
                journal.save(parcel.student, asdict(graded))
                advance()
    return [done[each.student] for each in hand_ins]


def grade_parcel(suite: Suite, limits: Limits, parcel: Parcel) -> Graded:
    if parcel.problem:
        return _ungraded(parcel, suite, parcel.problem)
    try:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            unpack(parcel.files.items(), Path(folder))
            report = grade(Path(folder, parcel.main), suite, limits)
    except Exception as error:  # whatever one hand-in brings about, the others are still graded
        reason = str(error) if isinstance(error, MinimazeError) else f"grading failed: {error!r}"
        return _ungraded(parcel, suite, reason)
    return _graded(parcel, report, _problem(report))


def _problem(report: Report) -> str:
    """Why points may be missing that the code's logic did not lose."""
    tests = [test for question in report.questions for test in question.tests]
    for test in tests:
        if test.fault == "budget" or (test.fault and test.messages[0].endswith(NOT_LOADED)):
            return " ".join(test.messages[:1] + test.messages[1:][-1:])
    return tests[0].messages[0] if {test.fault for test in tests} == {"missing"} else ""


def _ungraded(parcel: Parcel, suite: Suite, reason: str) -> Graded:
    return _graded(parcel, blank_report(parcel.main, suite, f"Not graded: {reason}"), reason)


def _graded(parcel: Parcel, report: Report, problem: str) -> Graded:
    summary = report.as_json()
    for question in summary["questions"]:
        del question["tests"]  # they are on the page
    return Graded(parcel.student, problem, summary, report_page(report, parcel.student))


def _settings(hand_ins: list[HandIn], suite: Suite, limits: Limits) -> dict[str, Any]:
    def digest(value: object) -> str:
        def plain(part: object) -> object:
            return sorted(part) if isinstance(part, frozenset) else str(part)

        return fingerprint(json.dumps(value, default=plain).encode())

    return {
        "--timeout": limits.seconds,
        "--memory": limits.megabytes,
        "--minutes": limits.minutes,
        "--level": suite.level,
        "the tie rule": suite.ties,
        "the ghost order": suite.ghost_order.name,
        **{f"question {each.name}": digest(asdict(each)) for each in suite.questions},
        **{f"the hand-in of {each.student}": digest(vars(each.pack())) for each in hand_ins},
    }
