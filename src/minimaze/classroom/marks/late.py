"""Late penalties: a percentage of the points for each started day, after any extension."""

import difflib
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta, timezone, tzinfo
from functools import cache
from pathlib import Path
from typing import NamedTuple
from zoneinfo import ZoneInfo, available_timezones

from minimaze.classroom.handins.platforms import Platform
from minimaze.classroom.handins.questions import OpenQuestion, Topic
from minimaze.classroom.handins.roster import ID_TITLES, NAME_TITLES, Roster, handed_in_column
from minimaze.classroom.handins.students import Student, find_students, named
from minimaze.classroom.handins.tables import Row, Table, read_table, title_key
from minimaze.classroom.handins.times import TIME_FORM, read_time
from minimaze.common.words import counted, printable
from minimaze.errors import MinimazeError

_WHO = ("ID", *ID_TITLES, *NAME_TITLES)
_DUE, _DAYS, _HANDED_IN = ("due", "due date", "until"), ("days", "extra days"), ("handed in",)
_GIVE_TIMES = "Give the times in a `handed in` column of --extensions"
_LATE_BY_CANVAS = (
    "Late by Canvas, which does not say how late: taken as one day, or none with an extension. "
    f"{_GIVE_TIMES}. Turn off Canvas's own late policy, or it takes points off again"
)
_MINUTE = timedelta(minutes=1)


class Lateness(NamedTuple):
    days: int = 0
    percent: float = 0
    question: OpenQuestion | None = None


class Extension(NamedTuple):
    """One student's row of the extensions, or of Moodle's sheet. `doubt` says what is unclear."""

    due: datetime | None = None
    days: float = 0
    handed_in: datetime | None = None
    doubt: str = ""


@dataclass
class LatePolicy:
    """The penalty for late work, with each student's extensions by their key.

    If `percents` has one number, it is taken off for each day. If it has several, they are the
    total penalty after one day, two days, and so on. `questions` are not about one student.
    """

    percents: Sequence[float]
    due: datetime | None
    extensions: dict[str, Extension] = field(default_factory=dict)
    in_roster: dict[str, Extension] = field(default_factory=dict)
    questions: list[OpenQuestion] = field(default_factory=list)

    def lateness(self, student: Student, time: datetime | None) -> Lateness:
        """Return the penalty for code handed in at `time`. An uncertain day costs nothing."""
        extension = self.extensions.get(student.key, Extension())
        in_roster = self.in_roster.get(student.key, Extension())
        time, due = self._time(student, time), extension.due or self.due
        doubt = extension.doubt or ("" if extension.due else in_roster.doubt)
        if time and due:
            counts = [self._days(time, due, extension.days)]
            counts += [self._days(time, in_roster.due)] if in_roster.due else []
            least, most = min(map(min, counts)), min(map(max, counts))
        else:  # Canvas does not say how late, so this is the least that it can be
            least = most = int(student.is_late and not (extension.due or extension.days))
        text = ""
        if extension.doubt or (doubt and (most or not time)):
            least, text = 0, f"{student.name} has no late penalty for now: {doubt}"
        elif least < most:
            text = (
                f"{student.name} is {least} or {counted(most, 'day')} late, as the clocks may have "
                "changed. Give the due time with your zone's name, such as America/Los_Angeles."
            )
        shares = self.percents
        percent = shares[min(least, len(shares)) - 1] if shares[1:] and least else least * shares[0]
        question = OpenQuestion(Topic.TIME, student.key, printable(text)) if text else None
        return Lateness(least, min(100, percent), question)

    def check(self, times: Mapping[Student, datetime | None]) -> list[str]:
        """Refuse a policy that cannot be applied to these hand-ins, and return notices."""
        flagged, extended, unknown = [], [], []
        for student, time in times.items():
            in_roster = self.in_roster.get(student.key, Extension())
            if self.lateness(student, time).question:
                continue
            if not self._time(student, time):
                flagged += [student.name] if student.is_late else []
                unknown += [student.name] if student.platform != Platform.CANVAS else []
            elif not self.due:
                raise MinimazeError(f"--late needs --due. {TIME_FORM}.")
            elif in_roster.due and min(self._days(in_roster.due, self.due + _MINUTE)):
                extended.append(student.name)
        return [
            *named(_LATE_BY_CANVAS, flagged),
            *named("Given until the later date that Moodle's sheet has", extended),
            *named(f"No time is known, so taken as on time. {_GIVE_TIMES}", unknown),
        ]

    def _time(self, student: Student, time: datetime | None) -> datetime | None:
        given = self.extensions.get(student.key, Extension()).handed_in
        return given or time or self.in_roster.get(student.key, Extension()).handed_in

    def _days(self, time: datetime, due: datetime, extra_days: float = 0) -> set[int]:
        """Count the started days after `due`, in each time zone that could be the course's.

        A time with no zone is in the course's zone. This machine's zone is never used.
        """
        anchor = self.due if self.due and self.due.tzinfo else due
        if time.tzinfo and not anchor.tzinfo:
            raise MinimazeError(
                "the hand-ins' times have a zone, so end --due with yours: America/Los_Angeles."
            )
        zones = _possible_zones(anchor, anchor.tzinfo)
        if time.tzinfo:  # its own offset may show that the clocks have changed
            zones = [
                z for z in zones if time.astimezone(z).utcoffset() == time.utcoffset()
            ] or zones
        late = (_local_time(time, z) - _local_time(due, z) - timedelta(extra_days) for z in zones)
        return {max(0, math.ceil(each / timedelta(days=1))) for each in late}


def late_policy(
    percents: Sequence[float],
    due: datetime | None,
    students: Sequence[Student],
    roster: Roster | None = None,
    extensions: Path | None = None,
) -> LatePolicy:
    """Return the policy, with the extensions in Moodle's sheet and in the instructor's file."""
    policy = LatePolicy(percents, due)
    if roster and (column := handed_in_column(roster)):
        for each in roster.students:
            policy.in_roster[each.id] = _from_moodle(roster.table, each.row, column)
        for group in {each.group for each in students} - {""}:  # all get the latest of each date
            keys = [each.key for each in students if each.group == group]
            rows = [policy.in_roster.get(key, Extension()) for key in keys]
            best = max(rows, key=lambda row: (bool(row.doubt), row.due or datetime.min))
            handed_in = max((row.handed_in for row in rows if row.handed_in), default=None)
            policy.in_roster |= dict.fromkeys(keys, best._replace(handed_in=handed_in))
    if extensions:
        _read_extensions(policy, extensions, students)
    return policy


def after_penalty(points: float, percent: float) -> float:
    return round(points * (100 - percent) / 100, 4) if percent else points


@cache
def _possible_zones(time: datetime, zone: tzinfo | None) -> list[tzinfo | None]:
    """Return a named zone, or else all zones that had this offset at this time."""
    if not isinstance(zone, timezone) or zone == timezone.utc:
        return [zone]
    zones = map(ZoneInfo, available_timezones())
    return [zone, *(z for z in zones if time.astimezone(z).utcoffset() == time.utcoffset())]


def _local_time(time: datetime, zone: tzinfo | None) -> datetime:
    return time.astimezone(zone).replace(tzinfo=None) if time.tzinfo else time


def _from_moodle(table: Table, row: Row, handed_in: int) -> Extension:
    """Read a worksheet's row. In any language, a date after a colon is an extension."""
    dues, doubt = [], ""
    is_english = table.column("Identifier") is not None
    for column in range(handed_in + 1):
        if not re.search(r"\d\D+\d+\D.*\d[:.h]\d\d", row[column][:300]):
            continue
        words, _, text = row[column].rpartition(": ")
        is_deadline = bool(words) or column == table.column("Due date")
        time = read_time(text.strip(" -"))
        if time and is_deadline:
            dues.append(time)
        elif is_deadline or (not time if column == handed_in else not is_english):
            # In another language, a due date cannot be told from a cut-off date.
            doubt = f"the meaning of {row[column]!r} in Moodle's sheet is not certain. "
            doubt += "Give the `due` and `handed in` times in --extensions."
    return Extension(max(dues, default=None), 0, read_time(row[handed_in], 0), doubt)


def _read_extensions(policy: LatePolicy, path: Path, students: Sequence[Student]) -> None:
    table = read_table(
        path, _is_header, "a column `student`, and one of `due`, `days`, `handed in`"
    )
    who = [column for title in _WHO if (column := table.column(title)) is not None]
    lines: dict[str, int] = {}
    for row in table.rows:
        if not (names := [row[column] for column in who if row[column]]):
            raise table.error(row, "it names no student. Add one, or delete the row.")
        extension, fits = _extension(table, row), [find_students(n, students) for n in names]
        found = list(dict.fromkeys(student for each in fits for student in each))
        found = [s for s in found if all(s in each for each in fits if each)] or found
        groups = {each.group for each in found} - {""}
        found += [each for each in students if each.group in groups and each not in found]
        if not found:  # a typo may mean a student with a similar name
            problem = str(table.error(row, f"{names[0]} is no student of this class. Check it."))
            policy.questions.append(OpenQuestion(Topic.TIME, "", problem))
            extension, by_name = Extension(doubt=problem), {s.name: s for s in students}
            found = [by_name[name] for name in difflib.get_close_matches(names[0], by_name)]
        elif len({each.group or each.key for each in found}) > 1:
            problem = f"it fits {' and '.join(each.name for each in found)}. Give only the id."
            extension = Extension(doubt=str(table.error(row, problem)))
        for student in found:
            if policy.extensions.setdefault(student.key, extension) != extension:
                problem = f"{student.name} is on line {lines[student.key]} too. Keep one."
                policy.extensions[student.key] = Extension(doubt=str(table.error(row, problem)))
            lines[student.key] = row.line


def _is_header(rows: Sequence[Row]) -> bool:
    keys = set(map(title_key, rows[0].cells))
    return all(keys & set(map(title_key, titles)) for titles in (_WHO, _DUE + _DAYS + _HANDED_IN))


def _extension(table: Table, row: Row) -> Extension:
    due, days, handed_in = (
        "" if (column := table.column(*titles)) is None else row[column]
        for titles in (_DUE, _DAYS, _HANDED_IN)
    )
    if unread := [text for text in (due, handed_in) if text and not read_time(text)]:
        problem = f"{unread[0][:40]!r} is not a time with one meaning. {TIME_FORM}."
    elif days and not re.fullmatch(r"\+?\d{1,4}([.,]\d\d?)?", days):
        problem = f"{days[:40]!r} is not a number of days. Write it as 2 or 0.5."
    elif due and days:
        problem = "it has both a due date and days. Keep one."
    else:
        extra_days = float(days.replace(",", ".") or 0)
        return Extension(read_time(due), extra_days, read_time(handed_in, 0))
    return Extension(doubt=str(table.error(row, problem)))
