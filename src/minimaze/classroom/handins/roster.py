"""The sheet that a learning platform exports: its students, and the columns that take marks."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from minimaze.classroom.handins.platforms import Platform
from minimaze.classroom.handins.tables import Row, Table, read_table, title_key
from minimaze.errors import MinimazeError

ID_TITLES = (
    *("Username", "SIS Login ID", "SIS User ID", "Integration ID", "OrgDefinedId", "Login"),
    *("Student ID", "ID number", "Student number", "Registration number", "SID", "UID", "NetID"),
    *("User ID", "Login ID", "Email", "Email address", "GitHub", "GitHub username"),
)
NAME_TITLES = ("Student", "Full name", "Name", "Student name")
_FIRST_NAME, _LAST_NAME = ("First name", "Given name"), ("Last name", "Surname", "Family name")
_OTHER_TITLES = (
    *("Section", "Group", "Root Account", "Notes", "Last Access", "Availability", "Feedback"),
    "Child Course ID",
)
_MOODLE_ITEM = re.compile(r"(?s)[^:]+: (?P<title>.*) \((?!Feedback|Letter|Percentage)\D+\)")
_CANVAS_ITEM = re.compile(r"(?s)(?P<title>.*?) *\((?P<id>\d+)\)")
_BLACKBOARD_ITEM = re.compile(r"(?s)(?P<title>.*?) *(?:\[(?P<facts>[^][]*)\])? *\|(?P<id>\d+)")
_BRIGHTSPACE_ITEM = re.compile(r"(?is)(?P<title>.*?) *Points Grade *(?:<(?P<facts>.*)>)?")
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")


@dataclass(frozen=True)
class RosterRow:
    """One student. `id` is the platform's id, and `ids` are others, such as a login."""

    id: str
    name: str
    ids: tuple[str, ...]
    row: Row = field(repr=False)
    section: str = ""
    groups: tuple[str, ...] = ()  # the cells of Moodle's sheet that may name the student's group

    def __str__(self) -> str:
        return f"{self.name} ({self.id})" if self.name and self.name != self.id else self.id


@dataclass
class Roster:
    """A class list. `columns` are those that could take marks.

    `maxima` is Canvas's row "Points Possible". If `has_own_ids` is true, each row has the same id
    as in its platform's downloads.
    """

    table: Table
    platform: Platform
    students: list[RosterRow]
    columns: list[int]
    maxima: Row | None = None
    has_own_ids: bool = True


def read_roster(path: Path, id_column: str | None = None) -> Roster:
    """Read a platform's sheet, or any sheet with a column of students' ids or names."""
    expected = "a learning platform's header, or a column named ID, Username or Name"
    table = read_table(
        path,
        lambda rows: _platform(rows, id_column) is not None,
        f"a column named {id_column}"
        if id_column
        else f"{expected} (`grade` takes another by --id-column)",
    )
    platform = _platform([table.header, *table.rows[:2]], id_column) or Platform.NONE
    roster = Roster(table, platform, [], [])
    keys, others, names = _id_and_name_columns(table, platform, id_column)
    roster.columns = _mark_columns(roster, {*keys, *others, *names})
    end = table.column("End-of-Line Indicator")
    section = table.column("Section", "Sections", "Group")
    groups = [group] if (group := table.column("Group")) else []
    if platform == Platform.MOODLE and not table.column("Grade"):  # in another language
        groups = list(range(2, min(roster.columns, default=0)))
    seen: dict[str, Row] = {}
    for row in table.rows:
        name = " ".join(filter(None, (row[column] for column in names)))
        id = name if keys == names else next(filter(None, (_id(row[n]) for n in keys)), "")
        if platform == Platform.CANVAS and not id and _is_extra_header(row, roster):
            continue
        if platform == Platform.MOODLE:
            id = re.sub(r"^\D*", "", id)
        is_own = table.header[keys[0]].upper() == "ID" and bool(row[keys[0]])
        is_numbered = platform == Platform.MOODLE or (platform == Platform.CANVAS and is_own)
        if not id or (is_numbered and not id.isdecimal()):
            title, who = table.header[keys[0]], next(filter(None, row.cells))[:40]
            what = f"{id[:40]!r} as its {title}, which is no id" if id else f"no {title}"
            raise table.error(row, f"the row of {who} has {what}. Fix or delete the row.")
        if end is not None and row[end] != "#":
            raise table.error(row, f"the row of {id[:40]} needs # as its {table.header[end]}.")
        if (first := seen.setdefault(id_key(id), row)) is not row:
            raise table.error(row, f"{id[:40]} is on line {first.line} too. Delete one of the two.")
        roster.has_own_ids &= is_numbered or platform != Platform.CANVAS
        ids = tuple(_id(row[column]) for column in others if row[column])
        in_section, in_groups = row[section] if section else "", tuple(row[n] for n in groups)
        roster.students.append(RosterRow(id, name, ids, row, in_section, in_groups))
    if not roster.students:
        raise MinimazeError(f"{path} lists no students. Export it with the class in it.")
    return roster


def id_key(id: str) -> str:
    """Return an id for comparing: without case, or the leading zeros that a spreadsheet drops."""
    return id.lstrip("0") or id if id.isdecimal() else id.casefold()


def item(title: str) -> re.Match[str] | None:
    """Split the header of a graded item into its `title`, and perhaps an `id` and `facts`."""
    patterns = _BLACKBOARD_ITEM, _BRIGHTSPACE_ITEM, _CANVAS_ITEM, _MOODLE_ITEM
    return next(filter(None, (pattern.fullmatch(title) for pattern in patterns)), None)


def _id(cell: str) -> str:
    """Return 123 for Brightspace's #123, or a data frame's 123.0."""
    return re.sub(r"^(\d+)[.,]0$", r"\1", cell.removeprefix("#"))


def _platform(rows: Sequence[Row], id_column: str | None) -> Platform | None:
    """Return the platform whose header is the first row, or None if it is not a header."""
    titles = rows[0].cells
    keys = set(map(title_key, titles))
    if id_column and title_key(id_column) not in keys:
        return None
    if "endoflineindicator" in keys and keys & {"orgdefinedid", "username"}:
        return Platform.BRIGHTSPACE
    is_canvas = keys & {"section", "sisuserid", "sisloginid"} or any(map(item, titles))
    is_canvas = is_canvas and keys & {"student", "lastname"} and "id" in keys
    has_maxima = any(title_key(row[0]) == "pointspossible" for row in rows[1:])
    if is_canvas or (has_maxima and keys & {"id", "sisuserid", "sisloginid"}):
        return Platform.CANVAS
    if any(map(_BLACKBOARD_ITEM.fullmatch, titles)) and (titles[3:] or "username" in keys):
        return Platform.BLACKBOARD
    has_participants = all(re.fullmatch(r"\D+\d+", row[0]) for row in rows[1:]) and rows[1:]
    if {"identifier", "grade"} <= keys or (has_participants and _moodle_dates(titles)):
        return Platform.MOODLE
    if id_column or keys & set(map(title_key, ("ID", *_LAST_NAME, *ID_TITLES, *NAME_TITLES))):
        is_moodle = "lastdownloadedfromthiscourse" in keys or "coursetotalreal" in keys
        is_moodle |= any(title.endswith("(Real)") for title in titles)
        return Platform.MOODLE_GRADEBOOK if is_moodle else Platform.NONE
    return None


def _moodle_dates(titles: list[str]) -> list[int]:
    """Return the columns `Last modified (submission)` and `Last modified (grade)`."""
    dated = re.compile(r".+[(（]\D+[)）]")
    return [column for column, title in enumerate(titles) if column > 2 and dated.fullmatch(title)]


def _id_and_name_columns(
    table: Table, platform: Platform, id_column: str | None
) -> tuple[list[int], list[int], list[int]]:
    """Return the columns for a row's id (the first with a value), its other ids, and its name."""

    def present(*titles: str) -> list[int]:
        return [column for title in titles if (column := table.column(title)) is not None]

    others = present(*filter(None, [id_column]), *ID_TITLES)
    names = present(*_FIRST_NAME)[:1] + present(*_LAST_NAME)[:1]
    if not names[1:] and present(*NAME_TITLES):  # beside Surname, Name is the first name
        names = [*present(*NAME_TITLES)[:1], *present(*_LAST_NAME)[:1]]
    if platform == Platform.CANVAS:
        return present("ID", "SIS User ID", "SIS Login ID"), others, names
    if platform == Platform.MOODLE:
        if keys := present("Identifier"):
            return keys, others, names
        seconds = [row[1] for row in table.rows]  # with blind marking, this is the status
        return [0], others, [1] if 2 * len(set(seconds)) > len(seconds) else []
    if platform == Platform.BLACKBOARD:
        return (present("Username"), others, names) if present("Username") else ([2], [2], [1, 0])
    if platform == Platform.BRIGHTSPACE:
        return present("OrgDefinedId", "Username"), others, names
    others = others + present("ID") if id_column else present("ID") + others
    filled = [column for column in others if all(row[column] for row in table.rows)]
    return filled[:1] or others or names, others, names


def _is_extra_header(row: Row, roster: Roster) -> bool:
    """Return whether this is one of Canvas's extra header rows. Store the row of maxima."""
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
    skipped = identity | {table.column(title) for title in _OTHER_TITLES}
    return [n for n, title in enumerate(titles) if title and n not in skipped]


def _moodle_grade(table: Table) -> list[int]:
    """Find the grade column in any language. It is before the maximum, which all rows share."""
    for column in reversed(range(2, min(_moodle_dates(table.header.cells), default=0))):
        values = {row[column] for row in table.rows}
        if len(values) == 1 and _NUMBER.fullmatch(values.pop()):
            return [column - 1]
    return []


def handed_in_column(roster: Roster) -> int | None:
    """Return the column with the time of each hand-in. Only Moodle's worksheet has one."""
    if roster.platform != Platform.MOODLE:
        return None
    dates = _moodle_dates(roster.table.header.cells)
    return roster.table.column("Last modified (submission)") or (dates[-2] if dates[1:] else None)


def feedback_column(roster: Roster) -> int | None:
    table = roster.table
    if roster.platform == Platform.MOODLE and table.column("Identifier") is None:
        after = max(_moodle_dates(table.header.cells)) + 1
        return after if table.header[after] else None
    if roster.platform in (Platform.CANVAS, Platform.BRIGHTSPACE, Platform.MOODLE_GRADEBOOK):
        return None
    return table.column("Feedback comments", "Feedback to Learner", "Feedback")
