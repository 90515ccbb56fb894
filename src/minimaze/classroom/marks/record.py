"""The record of a class's marks. The gradebook, upload, index and feedback are all made from it."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from minimaze import __version__
from minimaze.classroom.handins.questions import OpenQuestion
from minimaze.classroom.handins.students import Student
from minimaze.classroom.handins.work import Doubts
from minimaze.classroom.marks.late import after_penalty
from minimaze.common.files import read_bytes, write_file
from minimaze.common.stored import Format, FormatError, load, reading

FORMAT = Format("record", 1)
CLASS_FORMAT = Format("class", 1)
RECORD_FILE = "record.json"
MAX_BYTES = 500_000_000
TOTAL = "total"  # the key of the total, beside the questions' names
_RESTORE = f"Copy {RECORD_FILE} and gradebook.csv back from the newest earlier folder."

Marks = dict[str, float | None]  # by column; None where there is no mark


@dataclass
class Column:
    """One question of the class, with its maximum at each level."""

    name: str
    maxima: dict[str, float]
    by_hand: bool = False
    is_ours: bool = False  # graded by minimaze's own tests


@dataclass
class StoredResult:
    """What one question's tests gave for one piece of work.

    `work` is the digest of the files, `rubric` that of the tests, and `environment` that of what
    was installed for them. `summary` and `problem` are for the instructor. The student reads
    `line`, and the file `details` in the store.
    """

    work: str
    rubric: str
    points: float | None
    problem: str = ""
    summary: dict[str, Any] = field(default_factory=dict)
    details: str = ""
    line: str = ""
    confinement: str = ""
    is_unwritten: bool = False  # the problem is only that the file lacks this question's class
    environment: str = ""


class Details(NamedTuple):
    """What a student may read of one question's run."""

    html: str = ""
    text: str = ""


@dataclass
class Candidate:
    """A file that could be a student's work. The store has it and its helpers as `digest`.

    `imports` are the modules that they name. `environment` is the digest of what is installed.
    """

    name: str
    main: str
    digest: str
    left_out: tuple[str, ...] = ()
    imports: tuple[str, ...] = ()
    environment: str = ""
    results: dict[str, StoredResult] = field(default_factory=dict)

    def is_graded(self, question: str, rubric: str) -> bool:
        """Return whether the question's result is from these very files, environment and rubric."""
        result, now = self.results.get(question), (self.digest, self.environment, rubric)
        return result is not None and (result.work, result.environment, result.rubric) == now

    def points(self, question: str) -> float | None:
        return self.results[question].points if question in self.results else None


@dataclass
class Correction:
    """A number that the instructor typed, and what it replaced.

    `beneath` is the mark that it replaced, and `work` is the digest of the hand-in at that time.
    """

    points: float
    beneath: float | None
    work: str
    maximum: float


@dataclass
class StoredHandIn:
    """What a student handed in. The first candidate is marked. If there is none, see `problem`.

    `time` counts for lateness, and is "" if unknown. `download` is the zip or folder it came in.
    """

    candidates: list[Candidate]
    doubts: Doubts | None = None
    problem: str = ""
    notes: list[str] = field(default_factory=list)
    questions: list[OpenQuestion] = field(default_factory=list)
    time: str = ""
    download: str = ""


@dataclass(eq=False)
class Entry:
    """One student's marks. `own_cells` are from columns that were added to the gradebook."""

    student: Student
    page: str = ""
    level: str | None = None
    hand_in: StoredHandIn | None = None
    is_kept: bool = False  # the hand-in was missing from the last whole download
    replaced: list[str] = field(default_factory=list)  # digests of the earlier hand-ins
    questions: list[OpenQuestion] = field(default_factory=list)
    days_late: int = 0
    late_percent: float = 0
    work_by_time: dict[str, list[str]] = field(default_factory=dict)  # by the time in the roster
    corrections: dict[str, Correction] = field(default_factory=dict)
    reason: str = ""
    own_cells: dict[str, str] = field(default_factory=dict)

    @property
    def candidates(self) -> list[Candidate]:
        return self.hand_in.candidates if self.hand_in else []

    @property
    def results(self) -> dict[str, StoredResult]:
        return self.candidates[0].results if self.candidates else {}

    @property
    def digest(self) -> str:
        return self.candidates[0].digest if self.candidates else ""

    @property
    def is_withheld(self) -> bool:
        return any(question.withholds_mark for question in self.questions)

    def tested(self, columns: list[Column]) -> Marks:
        """Return each question's points by the tests alone. A hand-in with no code earns 0."""
        marks: Marks = dict.fromkeys(column.name for column in columns)
        if self.hand_in and not self.is_withheld:
            for name in (column.name for column in columns if not column.by_hand):
                marks[name] = self.candidates[0].points(name) if self.candidates else 0
        return marks

    def beneath(self, columns: list[Column]) -> Marks:
        """Return the mark that each column would have without its own correction."""
        marks = self.tested(columns)
        return marks | {TOTAL: total_of(self._corrected(marks), self.late_percent)}

    def marks(self, columns: list[Column]) -> Marks:
        """Return the marks that count, with the total."""
        return self._corrected(self.beneath(columns))

    def _corrected(self, marks: Marks) -> Marks:
        return marks | {key: each.points for key, each in self.corrections.items() if key in marks}


@dataclass
class WrittenRow:
    """A row of the gradebook as it was written, to compare with the row that is read back.

    `last_read` has the text of each cell at the last reading. `taken` has the last typing that
    counted, so that an old copy of the sheet cannot make it count twice.
    """

    key: str
    name: str
    marks: Marks
    tested: Marks
    maxima: dict[str, float]
    late_percent: float
    work: str
    is_kept: bool
    reason: str
    own_cells: dict[str, str]
    read_only: dict[str, str]
    last_read: dict[str, str] = field(default_factory=dict, compare=False)
    taken: dict[str, str] = field(default_factory=dict, compare=False)


@dataclass
class Record:
    """A class's marks. `rows` only grows, so that an older copy of the gradebook can be read.

    The gradebook that the last run replaced is in the folder `backup`. It had the digest
    `gradebook_read` when that run read it.
    """

    columns: list[Column] = field(default_factory=list)
    entries: dict[str, Entry] = field(default_factory=dict)  # by each student's key
    rows: list[WrittenRow] = field(default_factory=list)
    flags: dict[str, str] = field(default_factory=dict)  # those that --regrade must repeat
    backup: str = ""
    gradebook_read: str = ""
    release: str = __version__

    def maxima(self, level: str | None) -> dict[str, float]:
        """Return each column's maximum. An unknown level gets the highest."""
        maxima = {c.name: c.maxima.get(level or "", max(c.maxima.values())) for c in self.columns}
        return maxima | {TOTAL: round(sum(maxima.values()), 4)}

    def add_rows(self, read_only: Mapping[str, dict[str, str]]) -> None:
        """Add each student's row, if it differs from their last one."""
        last = {row.key: row for row in self.rows}
        for key, entry in self.entries.items():
            row = WrittenRow(
                key=key,
                name=entry.student.name,
                marks=entry.marks(self.columns),
                tested=entry.tested(self.columns),
                maxima=self.maxima(entry.level),
                late_percent=entry.late_percent,
                work=entry.digest,
                is_kept=entry.is_kept,
                reason=entry.reason,
                own_cells=dict(entry.own_cells),
                read_only=read_only.get(key, {}),
            )
            if row != last.get(key):
                self.rows.append(row)

    def as_text(self) -> str:
        return json.dumps(FORMAT.header | asdict(self), default=lambda member: member.value)


class Store:
    """A folder of students' work and of results, in which each file is named by a digest."""

    def __init__(self, results_folder: Path) -> None:
        self.folder = results_folder / ".graded"

    def has(self, name: str) -> bool:
        return (self.folder / name).is_file()

    def read(self, name: str) -> bytes:
        return read_bytes(self.folder / name, MAX_BYTES)

    def write(self, content: bytes, name: str = "") -> str:
        """Save `content` under `name`, or else under its digest. Return the name."""
        if name or not self.has(name := digest(content)):
            write_file(self.folder / name, content)
        return name


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]


def total_of(points: Marks, late_percent: float) -> float | None:
    """Return the sum less the late penalty, or None if a question has no mark."""
    known = [each for each in points.values() if each is not None]
    return after_penalty(round(sum(known), 4), late_percent) if len(known) == len(points) else None


def read_record(folder: Path) -> Record:
    """Read a results folder's record. A new folder has an empty one."""
    for name, kind in (RECORD_FILE, FORMAT), ("results.json", CLASS_FORMAT):
        if (folder / name).is_file():
            with reading(folder / name):
                try:
                    kind.check(stored := json.loads(read_bytes(folder / name, MAX_BYTES)))
                    return load(Record, stored) if kind is FORMAT else _from_results(stored)
                except (ValueError, LookupError, TypeError, RecursionError):
                    raise FormatError(f"it is damaged. {_RESTORE}") from None
    return Record()


def _from_results(stored: Any) -> Record:
    """Make a record of a folder that has only results.json. Its work must be graded again."""
    if "moved" in stored:  # only releases that write a record have this key
        raise FormatError(f"the {RECORD_FILE} beside it is missing. {_RESTORE}")
    record = Record(flags=stored.get("flags", {}), release="")
    for each in stored["students"]:
        questions, name, id = each["questions"], each["student"], each.get("id", "")
        record.columns = [Column(q["name"], {"": q["max_points"]}) for q in questions]
        was_run = each.get("is_marked", True) or any(q.get("problem") for q in questions)
        marked = [q for q in questions if was_run and not q.get("problem")]
        work = Candidate(each["file"], each["file"], digest="")
        work.results = {q["name"]: StoredResult("", "", q["points"]) for q in marked}
        ids = tuple(filter(None, [name.removesuffix(f" ({id})"), id]))
        student = Student(key=f"earlier {name}", name=name, ids=ids)
        entry = Entry(student, hand_in=StoredHandIn([work]))
        entry.late_percent = each.get("late_percent", 0)
        record.entries[student.key] = entry
    record.add_rows({})
    return record
