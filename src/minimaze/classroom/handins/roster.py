"""The sheet that a learning platform exports: its students, and the columns that take marks."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from minimaze.classroom.handins.submissions import Platform
from minimaze.classroom.handins.tables import Row, Table, read_table, title_key
from minimaze.errors import MinimazeError

ID_TITLES = (
    *("Username", "SIS Login ID", "SIS User ID", "Integration ID", "OrgDefinedId", "Login"),
    *("Student ID", "ID number", "Student number", "SID", "Email", "Email address"),
)
NAME_TITLES = ("Student", "Full name", "Name", "Student name")
_OTHER_TITLES = (
    "Section",
    "Root Account",
    "Notes",
    "Last Access",
    "Availability",
    "Child Course ID",
)
_CANVAS_ITEM = re.compile(r"(?s)(?P<title>.*?) *\((?P<id>\d+)\)")
_BLACKBOARD_ITEM = re.compile(r"(?s)(?P<title>.*?) *(?:\[(?P<facts>[^][]*)\])? *\|(?P<id>\d+)")
_BRIGHTSPACE_ITEM = re.compile(r"(?is)(?P<title>.*?) *Points Grade *(?:<(?P<facts>.*)>)?")
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")


@dataclass(frozen=True)
class RosterRow:
    """`id` is the one that the sheet's platform goes by, and `ids` those that hold beyond it."""

    id: str
    name: str
    ids: tuple[str, ...]
    row: Row = field(repr=False)

    def __str__(self) -> str:
        return f"{self.name} ({self.id})" if self.name and self.name != self.id else self.id


@dataclass
class Roster:
    """`columns` could be filled with marks. `maxima` is Canvas's row of points possible."""

    table: Table
    platform: Platform
    students: list[RosterRow]
    columns: list[int]
    maxima: Row | None = None

    @property
    def known_ids(self) -> set[str]:
        return {id_key(id) for each in self.students for id in (each.id, *each.ids)}


def read_roster(path: Path) -> Roster:
    """A sheet from Canvas, Moodle, Blackboard or Brightspace, or any with a column of students."""
    table = read_table(
        path,
        lambda rows: _platform(rows) is not None,
        "a header as a learning platform exports it, or a column named ID, Username or Name",
    )
    platform = _platform([table.header, *table.rows[:2]])
    assert platform is not None
    roster = Roster(table, platform, [], [])
    keys, others, names = _identity(table, platform)
    end = table.column("End-of-Line Indicator")
    seen: dict[str, Row] = {}
    for row in table.rows:
        id = next(filter(None, (_id(row[column]) for column in keys)), "")
        if platform == Platform.CANVAS and not id and _is_about_columns(row, roster):
            continue
        if platform == Platform.MOODLE:
            id = re.sub(r"^\D*", "", id)
        if not id or (platform in (Platform.CANVAS, Platform.MOODLE) and not id.isdecimal()):
            title, who = table.header[keys[0]], next(filter(None, row.cells))[:40]
            what = f"{id[:40]!r} as its {title}, which is no id" if id else f"no {title}"
            raise table.error(row, f"the row of {who} has {what}. Mend or delete the row.")
        if end is not None and row[end] != "#":
            raise table.error(row, f"the row of {id[:40]} needs # as its {table.header[end]}.")
        if (first := seen.setdefault(id_key(id), row)) is not row:
            raise table.error(row, f"{id[:40]} is on line {first.line} too. Delete one of the two.")
        ids = tuple(_id(row[column]) for column in others if row[column])
        name = " ".join(filter(None, (row[column] for column in names)))
        roster.students.append(RosterRow(id, name, ids, row))
    if not roster.students:
        raise MinimazeError(f"{path} lists no students. Export it with the class in it.")
    roster.columns = _mark_columns(roster, {*keys, *others, *names})
    return roster


def id_key(id: str) -> str:
    """A spreadsheet drops the zeros before a number."""
    return id.lstrip("0") or id if id.isdecimal() else id.casefold()


def item(title: str) -> re.Match[str] | None:
    """A header that names a graded item: its `title`, and some of `id` and `facts`."""
    if match := _BLACKBOARD_ITEM.fullmatch(title) or _BRIGHTSPACE_ITEM.fullmatch(title):
        return match
    return _CANVAS_ITEM.fullmatch(title)


def _id(cell: str) -> str:
    """Brightspace writes #123, and a data frame 123.0."""
    return re.sub(r"^(\d+)[.,]0$", r"\1", cell.removeprefix("#"))


def _platform(rows: Sequence[Row]) -> Platform | None:
    """Whose header the first row is. Moodle's and Blackboard's may be in any language."""
    titles = rows[0].cells
    keys = set(map(title_key, titles))
    if "endoflineindicator" in keys and keys & {"orgdefinedid", "username"}:
        return Platform.BRIGHTSPACE
    is_canvas = bool(keys & {"student", "lastname"}) and "id" in keys
    if is_canvas and (keys & {"section", "sisuserid", "sisloginid"} or any(map(item, titles))):
        return Platform.CANVAS
    if len(titles) > 3 and any(map(_BLACKBOARD_ITEM.fullmatch, titles)):
        return Platform.BLACKBOARD
    has_participants = all(re.fullmatch(r"\D+\d+", row[0]) for row in rows[1:]) and rows[1:]
    if {"identifier", "grade"} <= keys or (has_participants and _moodle_dates(titles)):
        return Platform.MOODLE
    if keys & set(map(title_key, ("ID", "Last name", *ID_TITLES, *NAME_TITLES))):
        is_blackboard = "username" in keys and any(map(_BLACKBOARD_ITEM.fullmatch, titles))
        return Platform.BLACKBOARD if is_blackboard else Platform.NONE
    return None


def _moodle_dates(titles: list[str]) -> list[int]:
    """The columns `Last modified (submission)` and `Last modified (grade)`."""
    dated = re.compile(r".+[(（]\D+[)）]")
    return [column for column, title in enumerate(titles) if column > 2 and dated.fullmatch(title)]


def _identity(table: Table, platform: Platform) -> tuple[list[int], list[int], list[int]]:
    """The columns of the platform's own id, of other ids, and of the name."""

    def present(*titles: str) -> list[int]:
        return [column for title in titles if (column := table.column(title)) is not None]

    others = present(*ID_TITLES)
    names = present("First name", "Last name") or present(*NAME_TITLES)[:1]
    if platform == Platform.CANVAS:
        return present("ID"), others, names
    if platform == Platform.MOODLE:
        if keys := present("Identifier"):
            return keys, others, names
        seconds = [row[1] for row in table.rows]  # with blind marking, this is the status
        return [0], others, [1] if 2 * len(set(seconds)) > len(seconds) else []
    if platform == Platform.BLACKBOARD and not present("Username"):
        return [2], [2], [1, 0]
    if platform == Platform.BRIGHTSPACE:
        return present("OrgDefinedId", "Username"), others, names
    if platform == Platform.BLACKBOARD:
        return present("Username"), others, names
    others = present("ID") + others
    if not others and len(names) == 1:
        others = names
    return others[:1] or names[-1:], others, names


def _is_about_columns(row: Row, roster: Roster) -> bool:
    """Canvas puts `Points Possible`, `Manual Posting` and `Muted` above the students."""
    has_numbers = any(map(_NUMBER.fullmatch, row.cells))
    section = roster.table.column("Section")
    is_above = not roster.students and not (section and row[section])
    if title_key(row[0]) == "pointspossible" or (is_above and has_numbers and not roster.maxima):
        roster.maxima = row
        return True
    return is_above and (bool(section) or title_key(row[0]) in ("", "manualposting", "muted"))


def _mark_columns(roster: Roster, identity: set[int]) -> list[int]:
    table = roster.table
    titles = table.header.cells
    if roster.platform == Platform.MOODLE:
        grade = table.column("Grade")
        return _moodle_grade(table) if grade is None else [grade]
    if roster.platform != Platform.NONE:
        return [n for n, title in enumerate(titles) if n not in identity and item(title)]
    skipped = identity | {table.column(title) for title in (*_OTHER_TITLES, "Feedback")}
    return [n for n, title in enumerate(titles) if title and n not in skipped]


def _moodle_grade(table: Table) -> list[int]:
    """In any language, the grade stands before the maximum, which is the same in every row."""
    for column in reversed(range(2, min(_moodle_dates(table.header.cells), default=0))):
        values = {row[column] for row in table.rows}
        if len(values) == 1 and _NUMBER.fullmatch(values.pop()):
            return [column - 1]
    return []


def handed_in_column(roster: Roster) -> int | None:
    """Only Moodle's sheet says when the work came."""
    if roster.platform != Platform.MOODLE:
        return None
    dates = _moodle_dates(roster.table.header.cells)
    return roster.table.column("Last modified (submission)") or (dates[-2] if dates[1:] else None)


def feedback_column(roster: Roster) -> int | None:
    table = roster.table
    if roster.platform == Platform.MOODLE and table.column("Identifier") is None:
        after = max(_moodle_dates(table.header.cells)) + 1
        return after if table.header[after] else None
    if roster.platform in (Platform.CANVAS, Platform.BRIGHTSPACE):
        return None
    return table.column("Feedback comments", "Feedback to Learner", "Feedback")
