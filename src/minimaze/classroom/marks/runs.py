"""Grading every hand-in of a class, each in a folder and processes of its own."""

import json
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import MISSING, asdict, dataclass, field, fields, is_dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from minimaze.classroom.handins.parcels import Parcel, pack, unpack
from minimaze.classroom.handins.submissions import HandIn
from minimaze.classroom.marks.late import Lateness, LatePolicy, after_penalty, late_note
from minimaze.classroom.stages import Stages
from minimaze.common.progress import progress
from minimaze.diagnosis.state_trees import StateTree
from minimaze.errors import MinimazeError
from minimaze.grading.cases.suite import VISIBILITIES, VISIBLE, Ghost, Suite
from minimaze.grading.grader import blank_report
from minimaze.grading.pages import report_page
from minimaze.grading.process import NOT_LOADED, GraderError
from minimaze.grading.results import Report
from minimaze.pacman.edition import Edition
from minimaze.usercode.journal import fingerprint, open_journal
from minimaze.usercode.limits import Limits
from minimaze.usercode.pool import Lost, open_pool

TRIES = 2  # for a hand-in whose grading fails through no fault of its own
# The first release's journals have digests of these fields. Later ones count only when set.
_FIRST_FIELDS = {
    *("name", "max_points", "cases", "all_or_nothing", "depends", "agent", "source", "tree"),
    *("depth", "actions", "generated", "maze", "ghosts", "seed", "moves", "answers", "one_way"),
    *("seconds", "options", "games", "score", "wins", "in_time", "note", "table"),
}


@dataclass
class Graded:
    """`report` is what `--json` prints for one student, and `feedback` their page in a line.

    Unless it `is_marked`, the 0 points are not the student's, and `problem` says why.
    """

    student: str
    problem: str
    report: dict[str, Any]
    is_marked: bool = True
    feedback: str = ""
    graded: str = ""
    passed_over: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    days_late: int = 0
    late_percent: float = 0
    id: str = ""  # the platform's

    @property
    def total(self) -> float | None:
        return after_penalty(self.report["points"], self.late_percent) if self.is_marked else None


class Where(NamedTuple):
    """The flags of a long run."""

    workers: int | None = None
    scheduler: str | None = None
    journal: Path | None = None
    resume: bool = False


class GradingTask(NamedTuple):
    parcel: Parcel
    lateness: Lateness


def grade_class(
    hand_ins: list[HandIn], suite: Suite, limits: Limits, policy: LatePolicy | None, where: Where
) -> Iterator[tuple[Graded, str]]:
    """Each result with its feedback page, as they come. Our own failures are not saved as done."""

    def task(hand_in: HandIn) -> GradingTask:
        parcel = pack(hand_in, suite.edition.student_files)
        return GradingTask(parcel, policy.lateness(hand_in, parcel.time) if policy else Lateness())

    settings = _settings(suite, limits)
    settings |= {f"the hand-in of {each.student}": _task_digest(task(each)) for each in hand_ins}
    waiting = {each.student: each for each in hand_ins}
    with (
        open_journal("class", settings, where.journal, where.resume) as journal,
        open_pool(where.workers, where.scheduler) as pool,
        progress("Hand-ins", len(hand_ins), 0) as advance,
    ):
        for student, saved in journal.saved():
            if waiting.pop(student, None):
                page = saved.pop("page")
                yield Graded(**saved), page
                advance()
        for tries in range(1, TRIES + 1):
            tasks = map(task, list(waiting.values()))
            for done, outcome in pool.map(partial(grade_task, suite, limits), tasks):
                if not isinstance(outcome, Lost | str):
                    journal.save(done.parcel.student, asdict(outcome[0]) | {"page": outcome[1]})
                elif tries < TRIES:
                    continue
                else:
                    failure = f"{outcome.reason}." if isinstance(outcome, Lost) else outcome
                    reason = f"our failure, and no mark: {failure} --resume tries again."
                    outcome = _not_graded(done, suite, reason, is_marked=False)
                del waiting[done.parcel.student]
                yield outcome
                advance()


def grade_task(suite: Suite, limits: Limits, task: GradingTask) -> tuple[Graded, str] | str:
    """The result and its page, or else how we failed."""
    if task.parcel.problem:
        return _not_graded(task, suite, task.parcel.problem, task.parcel.is_sure)
    stages = Stages(suite, (VISIBLE, VISIBILITIES[-1]))
    try:
        with unpacked(task.parcel, limits.user) as path:
            report = stages.grade(path, suite, limits)
        is_marked = not any(question.problem for question in report.questions)
        problem = _problem(report, task.parcel)
        return _graded(task, report, stages.students_report(path.name), problem, is_marked)
    except Exception as error:  # whatever one hand-in brings about, the others are still graded
        return str(error) if isinstance(error, MinimazeError) else f"grading failed: {error!r}."


@contextmanager
def unpacked(parcel: Parcel, user: str | None) -> Iterator[Path]:
    """The file to grade, in a scratch folder that belongs to the `user` who will run it."""
    try:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            path = unpack(parcel, Path(folder))
            if user:
                if scratch := os.environ.get("MINIMAZE_SCRATCH"):  # a worker's, which is around it
                    Path(scratch).chmod(0o711)
                for each in [*Path(folder).rglob("*"), Path(folder)]:
                    shutil.chown(each, user)
            yield path
    except OSError as error:
        raise GraderError(f"the machine failed: {error.strerror or error}.") from None


def _problem(report: Report, parcel: Parcel) -> str:
    """Why points may be missing that the code's logic did not lose."""
    if stated := [f"{each.name}: {each.problem}" for each in report.questions if each.problem]:
        return " ".join(stated)
    if parcel.left_out and report.points < report.max_points:
        return parcel.left_out[0]
    tests = [test for question in report.questions for test in question.tests]
    for test in tests:
        if test.fault == "budget" or (test.fault and test.messages[0].endswith(NOT_LOADED)):
            return " ".join(test.messages[:1] + test.messages[1:][-1:])
    return tests[0].messages[0] if {test.fault for test in tests} == {"missing"} else ""


def _not_graded(
    task: GradingTask, suite: Suite, reason: str, is_marked: bool
) -> tuple[Graded, str]:
    report = blank_report(task.parcel.main, suite, f"Not graded: {reason}")
    graded, page = _graded(task, report, report, reason, is_marked)
    graded.feedback = f"Not graded: {reason}"
    return graded, page


def _graded(
    task: GradingTask, report: Report, shown: Report, problem: str, is_marked: bool
) -> tuple[Graded, str]:
    """`shown` is as much of the report as the student may read."""
    parcel, lateness = task
    notes = parcel.notes + ([late_note(lateness, report.points)] if lateness.days else [])
    if not is_marked:
        notes.append("These points are not your mark: your instructor has yet to look at this.")
    summary = report.as_json()
    for question in summary["questions"]:
        question["failed"] = [test["name"] for test in question.pop("tests") if not test["passed"]]
        question.pop("output", None)  # like the tests, it is on the page
    shown.notes = notes + shown.notes
    graded = Graded(parcel.student, problem, summary, is_marked, _feedback(shown, notes))
    graded.graded, graded.passed_over, graded.remarks = (
        parcel.graded,
        parcel.passed_over,
        [note for note in parcel.notes if note != problem],
    )
    graded.days_late, graded.late_percent = lateness
    return graded, report_page(shown, parcel.student)


def _feedback(shown: Report, notes: list[str]) -> str:
    parts = []
    for question in shown.questions:
        parts.append(f"{question.name}: {question.points:g}/{question.max_points:g}.")
        for each in question.diagnoses[:1]:
            parts += [each.mistake, f"See {each.place}: {each.source.strip()}" if each.line else ""]
    return " ".join(" ".join(parts + notes).split())


def _settings(suite: Suite, limits: Limits) -> dict[str, Any]:
    settings = {
        "--timeout": limits.seconds,
        "--memory": limits.megabytes,
        "--minutes": limits.minutes,
        "--level": suite.level,
        "the tie rule": suite.ties,
        "the ghost order": suite.ghost_order.name,
        **{f"question {each.name}": _digest(each) for each in suite.questions},
    }
    if suite.edition.rules != Edition().rules:
        settings["the edition's rules"] = _digest(suite.edition.rules)
    if any(question.course_grader for question in suite.questions):
        settings |= {name: fingerprint(content) for name, content in suite.course_files.items()}
    return settings


def _task_digest(task: GradingTask) -> str:
    contents = {key: getattr(task.parcel, key) for key in ("student", "main", "files", "problem")}
    return _digest(contents | ({"late": task.lateness} if task.lateness.days else {}))


def _digest(value: object) -> str:
    return fingerprint(json.dumps(_plain(value), default=str).encode())


def _plain(value: Any) -> Any:
    if isinstance(value, frozenset):
        return sorted(value)
    if isinstance(value, Ghost) and not value.source:
        return [value.kind, value.arguments]
    if isinstance(value, tuple | list):
        return [_plain(each) for each in value]
    if not is_dataclass(value):
        return value
    is_first = isinstance(value, StateTree)
    return {
        each.name: _plain(getattr(value, each.name))
        for each in fields(value)
        if is_first
        or each.name in _FIRST_FIELDS
        or getattr(value, each.name)
        != (each.default if each.default_factory is MISSING else each.default_factory())
    }
