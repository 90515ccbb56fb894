"""What a late hand-in costs: a share of its points for each day begun, after any extension."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from minimaze.classroom.handins.matching import Matching, find_hand_ins
from minimaze.classroom.handins.roster import ID_TITLES, NAME_TITLES, Roster, handed_in_column
from minimaze.classroom.handins.submissions import HandIn, Platform
from minimaze.classroom.handins.tables import Row, Table, read_table, title_key
from minimaze.classroom.handins.times import read_time
from minimaze.classroom.marks.upload import named
from minimaze.common.words import counted
from minimaze.errors import MinimazeError

TIME_FORM = "Write it as 2026-10-01 23:59"
_WHO = ("ID", *ID_TITLES, *NAME_TITLES)
_DUE, _DAYS, _HANDED_IN = ("due", "due date", "until"), ("days", "extra days"), ("handed in",)


class Lateness(NamedTuple):
    days: int = 0
    percent: float = 0


class Extension(NamedTuple):
    """One student's row of the extensions, or of Moodle's sheet."""

    due: datetime | None = None
    days: float = 0
    handed_in: datetime | None = None


@dataclass
class LatePolicy:
    """One of `percents` is taken off for each day. Several are the whole loss, day by day."""

    percents: Sequence[float]
    due: datetime | None
    extensions: dict[str, Extension] = field(default_factory=dict)
    in_roster: dict[str, Extension] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)

    def lateness(self, hand_in: HandIn, time: datetime | None) -> Lateness:
        """`time` is when the download says that the code came."""
        extension = self.extensions.get(hand_in.student, Extension())
        in_roster = self.in_roster.get(hand_in.student, Extension())
        time = extension.handed_in or time or in_roster.handed_in
        if due := extension.due or self.due:
            due += timedelta(days=extension.days)
        if time and due:
            after = min(self._after(time, each) for each in (due, in_roster.due or due))
            days = max(0, math.ceil(after / timedelta(days=1)))
        else:  # Canvas does not say how late, so this is the least that it can be
            days = int(hand_in.is_late and not (extension.due or extension.days))
        if not days or len(self.percents) == 1:
            return Lateness(days, min(100, days * self.percents[0]))
        return Lateness(days, self.percents[min(days, len(self.percents)) - 1])

    def check(self, hand_ins: list[HandIn]) -> list[str]:
        """Refuse what would fail in the middle of a run. Returns warnings."""
        untimed = []
        for each in hand_ins:
            self.lateness(each, each.uploads[-1].time)
            rows = (known.get(each.student) for known in (self.extensions, self.in_roster))
            if not (each.uploads[-1].time or any(row and row.handed_in for row in rows)):
                untimed.append(each)
            elif not self.due:
                raise MinimazeError(f"--late needs --due. {TIME_FORM}.")
        flagged = [each.student for each in untimed if each.is_late]
        unknown = [each.student for each in untimed if each.platform != Platform.CANVAS]
        mend = "Give the times in a `handed in` column of --extensions"
        warnings = self.warnings + list(
            named(f"Late by Canvas, which does not say how late: taken as one day, or as within "
                  f"an extension. {mend}", flagged)
        )  # fmt: skip
        later = [
            student
            for student, row in self.in_roster.items()
            if row.due and self.due and self._after(row.due, self.due) > timedelta(minutes=1)
        ]
        warnings += named("Given until the later date that Moodle's sheet has", later)
        if flagged:
            warnings.append("Turn off Canvas's own late policy, or it takes points off again.")
        if len(unknown) == len(hand_ins):
            raise MinimazeError(
                f"--late needs times, and the hand-ins have none. {mend}, or Moodle's --roster."
            )
        return [*warnings, *named(f"No time is known, so taken as on time. {mend}", unknown)]

    def _after(self, time: datetime, due: datetime) -> timedelta:
        """A time with no zone is on the course's clock. This machine's is never asked."""
        zone = due.tzinfo or (self.due or due).tzinfo
        if time.tzinfo and not zone:
            raise MinimazeError("the hand-ins' times have a zone, so end --due with yours: -07:00.")
        return time.replace(tzinfo=time.tzinfo or zone) - due.replace(tzinfo=zone)


def late_note(lateness: Lateness, points: float) -> str:
    return (
        f"{counted(lateness.days, 'day')} late: {lateness.percent:g}% of the {points:g} points is "
        f"taken off, which leaves {after_penalty(points, lateness.percent):g}."
    )


def after_penalty(points: float, percent: float) -> float:
    return round(points * (100 - percent) / 100, 4) if percent else points


def roster_extensions(roster: Roster, matching: Matching) -> dict[str, Extension]:
    """What Moodle's sheet says of each hand-in. A time in another language is left unknown."""
    if (handed_in := handed_in_column(roster)) is None:
        return {}
    status, due = roster.table.column("Status"), roster.table.column("Due date")

    def deadline(row: Row) -> datetime | None:
        granted = re.search("Extension granted until: (.*?)( -|$)", row[status]) if status else None
        return read_time(granted[1] if granted else row[due] if due else "")

    return {
        student: Extension(
            max(filter(None, (deadline(each.row) for each in rows)), default=None),
            handed_in=read_time(rows[0].row[handed_in], 0),
        )
        for student, rows in matching.rows.items()
        if rows
    }


def read_extensions(
    path: Path, hand_ins: list[HandIn], matching: Matching
) -> tuple[dict[str, Extension], list[str]]:
    """By each hand-in's `student`, and a warning of the rows that fit nobody."""
    table = read_table(
        path, _is_header, "a column `student`, and one of `due`, `days`, `handed in`"
    )
    find = find_hand_ins(hand_ins, matching)
    who = [column for title in _WHO if (column := table.column(title)) is not None]
    extensions: dict[str, Extension] = {}
    strangers = []
    lines: dict[str, int] = {}
    for row in table.rows:
        if not (given := next(filter(None, (row[column] for column in who)), "")):
            raise table.error(row, "it names no student. Add one, or delete the row.")
        extension = _extension(table, row)
        students = find(given)
        if len(students) > 1:
            raise table.error(row, f"{given} fits {' and '.join(students)}. Give the id.")
        if not students:
            strangers.append(f"{given} (line {row.line})")
        for student in students:
            if student in extensions and extensions[student] != extension:
                raise table.error(row, f"{student} is on line {lines[student]} too. Keep one.")
            extensions[student], lines[student] = extension, row.line
    return extensions, list(named(f"In {path}, but with no hand-in", strangers))


def _is_header(rows: Sequence[Row]) -> bool:
    keys = set(map(title_key, rows[0].cells))
    return all(keys & set(map(title_key, titles)) for titles in (_WHO, _DUE + _DAYS + _HANDED_IN))


def _extension(table: Table, row: Row) -> Extension:
    due, days, handed_in = (
        "" if (column := table.column(*titles)) is None else row[column]
        for titles in (_DUE, _DAYS, _HANDED_IN)
    )
    for text in filter(None, (due, handed_in)):
        if not read_time(text):
            raise table.error(row, f"{text[:40]!r} is not a time with one reading. {TIME_FORM}.")
    if days and not re.fullmatch(r"\+?\d{1,4}([.,]\d\d?)?", days):
        raise table.error(row, f"{days[:40]!r} is not a number of days. Write it as 2 or 0.5.")
    if due and days:
        raise table.error(row, "it has both a due date and days. Keep one.")
    return Extension(read_time(due), float(days.replace(",", ".") or 0), read_time(handed_in, 0))
