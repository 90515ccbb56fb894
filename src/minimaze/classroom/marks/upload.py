"""Fill one column of a roster with marks, so that the platform takes the sheet back."""

import html
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from minimaze.classroom.handins.platforms import Platform
from minimaze.classroom.handins.roster import Roster, RosterRow, feedback_column, item
from minimaze.classroom.handins.students import named
from minimaze.classroom.handins.tables import Row, title_key
from minimaze.common.words import listed, printable
from minimaze.errors import MinimazeError

SIGNATURE = "Autograder: "  # what an instructor wrote before it in a feedback cell is kept
_MARK = re.compile(r"(?i)|-|ex|n/a|\d{1,3}([.,]\d+)?")
_CANVAS_IGNORES = re.compile(r"(Current|Final) (Score|Points|Grade)|Override (Score|Grade)")
_CANVAS_HEADER = re.compile(
    r"(Student[^,]*|LastName,FirstName),ID,"
    r"(SIS Login ID,|SIS User ID,SIS Login ID,(Integration ID,)?(Root Account,)?)?Section,"
)


class Mark(NamedTuple):
    points: float
    feedback: str = ""


class FilledSheet(NamedTuple):
    """The filled sheet as CSV, and what the instructor should know about it."""

    data: bytes
    remarks: list[str]


@dataclass
class MarkColumn:
    """The roster's column for marks. `maximum` is None if the sheet does not state one."""

    roster: Roster
    index: int
    maximum: float | None = None
    has_decimal_comma: bool = False
    warnings: list[str] = field(default_factory=list)

    @property
    def title(self) -> str:
        return self.roster.table.header[self.index]

    def upload(self, marks: Mapping[str, Mark]) -> FilledSheet:
        """Return the sheet with these marks, by roster id. Marks go in as they are, unscaled."""
        platform, feedback = self.roster.platform, feedback_column(self.roster)
        changes: dict[tuple[Row, int], str] = {}
        excused: list[RosterRow] = []
        unassigned: list[RosterRow] = []
        replaced, above = [], []
        for student in (each for each in self.roster.students if each.id in marks):
            mark, before = marks[student.id], student.row[self.index]
            if before.upper() == "EX" or (before == "N/A" and platform == Platform.CANVAS):
                (unassigned if before == "N/A" else excused).append(student)
                continue
            value = round(mark.points, 2)
            if self.maximum and value > self.maximum:
                above.append(student)
                value = self.maximum if platform == Platform.MOODLE else value
            is_number = re.fullmatch(r"\d+([.,]\d+)?", before)
            if not is_number or float(before.replace(",", ".")) != value:
                replaced += [student] if is_number else []
                text = f"{value:.2f}".rstrip("0").removesuffix(".")
                point = "," if self.has_decimal_comma else "."
                changes[student.row, self.index] = text.replace(".", point)
            if feedback is not None and feedback != self.index and mark.feedback:
                # Moodle and Blackboard show the cell as HTML.
                is_html = platform != Platform.NONE
                text = html.escape(mark.feedback, quote=False) if is_html else mark.feedback
                kept = student.row[feedback].partition(SIGNATURE)[0].rstrip()
                changes[student.row, feedback] = f"{kept} {SIGNATURE}{text}".lstrip()
        above_label = {
            Platform.MOODLE: "Given the maximum, as Moodle skips a grade above it",
            Platform.BRIGHTSPACE: "Above the maximum, so tick Can Exceed in Brightspace",
        }
        remarks = [
            *named("Left as excused", excused),
            *named("Left as N/A (not assigned, or anonymous): Canvas drops such marks", unassigned),
            *named("An earlier mark was replaced", replaced),
            *named(above_label.get(platform, "Above the maximum"), above),
        ]
        return FilledSheet(self.roster.table.as_bytes(changes), remarks)


def mark_column(roster: Roster, name: str | None = None) -> MarkColumn:
    """Return the column with that title or id, or else the only one that takes marks."""
    column = MarkColumn(roster, _find_column(roster, name))
    row, text = _stated_maximum(roster, column.index)
    delimiter = roster.table.delimiter
    examples = [text, *(each.row[column.index] for each in roster.students)]
    examples += roster.maxima.cells if roster.maxima else []
    points = [found[1] for each in examples if (found := re.fullmatch(r"\d+([.,])\d\d?", each))]
    column.has_decimal_comma = points[0] == "," if points else delimiter == ";"
    if why := _why_ignored(roster, column.title, text):
        column.warnings.append(f"{roster.platform.value} will ignore {column.title}: {why}.")
    if text and "read only" not in text.lower():
        column.maximum = _read_maximum(roster, row, text) or None
    if why := _why_refused(roster):
        column.warnings.append(f"{roster.platform.value} will refuse this sheet: {why}.")
    if roster.platform == Platform.MOODLE_GRADEBOOK:
        column.warnings.append(
            "This is Moodle's gradebook export, which has no maximum and no times. For the "
            "worksheet, tick Offline grading worksheet in the assignment's Feedback types."
        )
    elif not column.maximum and roster.platform != Platform.NONE:
        column.warnings.append(f"{column.title} states no maximum. Check it on the platform.")
    if shown := re.search(r"\[Total Pts: [\d.,]+ (?!Score)([^]]+)\] *\|\d+$", column.title):
        column.warnings.append(
            f"{column.title} shows as {shown[1]}, and the marks are points. "
            "Set its primary display to Score, and export again."
        )
    if (locked := roster.table.column("Grade can be changed")) is not None:
        students = [each for each in roster.students if each.row[locked].lower() == "no"]
        column.warnings += named("Moodle will ignore the locked grades", students)
    return column


def _find_column(roster: Roster, name: str | None) -> int:
    """Return the index of the column for marks. Raise an error unless exactly one fits."""
    titles = roster.table.header.cells
    fitting = roster.columns
    if name is not None:
        key = title_key(name)
        taken = {"", "id", "identifier", "username", "orgdefinedid", "endoflineindicator"}
        first = min(roster.columns, default=0)
        others = [n for n in range(first, len(titles)) if title_key(titles[n]) not in taken]
        parts = {n: found.groupdict() for n in fitting if (found := item(titles[n]))}
        tries = (
            [n for n in others if titles[n] == name.strip()],
            [n for n in parts if name.strip() in (parts[n]["title"], parts[n].get("id"))],
            [n for n in parts if key and key == title_key(parts[n]["title"])],
            [n for n in others if key and key == title_key(titles[n])],
            [n for n in fitting if re.search(rf"(?i)(?<!\w){re.escape(name)}(?!\w)", titles[n])],
        )
        fitting = next(filter(None, tries), [])
        if roster.platform == Platform.MOODLE and roster.columns:
            fitting = [n for n in fitting if n in roster.columns]
    elif roster.platform == Platform.BLACKBOARD:  # its totals are columns like any other
        fitting = [n for n in fitting if not _why_ignored(roster, titles[n], "")] or fitting
    elif roster.platform == Platform.NONE:  # never write over unknown ids or other text
        cells = {n: [each.row[n] for each in roster.students] for n in fitting}
        fitting = [n for n in fitting if all(map(_MARK.fullmatch, cells[n]))]
    if len(fitting) == 1:
        return fitting[0]
    what = f" that fit {name!r}" if name is not None else " for marks"
    problem = f"has {len(fitting)} columns{what}" if fitting else f"has no columns{what}"
    shown = listed([f'"{titles[n]}"' for n in fitting or range(len(titles)) if titles[n]], "and")
    has = f": {shown}." if fitting else f". It has {shown}."
    raise MinimazeError(printable(f"{roster.table.path} {problem}{has} Name one with --column."))


def _stated_maximum(roster: Roster, index: int) -> tuple[Row, str]:
    table = roster.table
    if roster.platform == Platform.CANVAS and roster.maxima:
        return roster.maxima, roster.maxima[index]
    if roster.platform == Platform.MOODLE:
        column = table.column("Maximum grade", "Scale") or index + 1
        first = roster.students[0].row
        for student in roster.students:
            if student.row[column] != first[column]:
                problem = f"its maximum is {student.row[column][:40]!r}, but line {first.line}'s is"
                raise table.error(student.row, f"{problem} {first[column][:40]!r}. Fix one.")
        return first, first[column]
    found = item(table.header[index])
    facts = (found and found.groupdict().get("facts")) or ""
    stated = re.search(r"(?i)MaxPoints: *([\d.,]+)", facts) or re.search(r": *([\d.,]+)", facts)
    return table.header, stated[1] if stated else ""


def _why_refused(roster: Roster) -> str:
    """Return what Canvas's or Moodle's import would reject in the header, or ""."""
    table, titles = roster.table, roster.table.header.cells
    if roster.platform in (Platform.CANVAS, Platform.MOODLE) and table.header.line > 1:
        return "its header must be the first line"
    if roster.platform == Platform.CANVAS:
        if table.delimiter == "\t" or table.saved.encoding.startswith("utf-16"):
            return "it must be saved as CSV in UTF-8, with no tabs"
        if not _CANVAS_HEADER.match(",".join(titles) + ","):
            return "it must start with Student, ID, any SIS ids and Section, spelt exactly so"
    if roster.platform == Platform.MOODLE and table.column("Identifier", "Grade") is not None:
        needed = ("Identifier", "Grade", "Last modified (grade)")
        if missing := [title for title in needed if title not in titles]:
            return f"it needs {listed(missing, 'and')} among its columns, spelt exactly so"
    return ""


def _why_ignored(roster: Roster, title: str, maximum: str) -> str:
    """Return why the platform would ignore marks in this column, or ""."""
    if roster.platform == Platform.CANVAS:
        if "read only" in maximum.lower():
            return "it is read only"
        if words := _CANVAS_IGNORES.search(title):
            return f"its title holds {words[0]!r}. Rename the assignment, and export again"
    elif roster.platform in (Platform.BLACKBOARD, Platform.BRIGHTSPACE):
        if not item(title):
            return "it is not a graded item"
        if re.search(r"(?i)\[[^][]*: up to ", title):
            return "it is calculated from other columns"
    return ""


def _read_maximum(roster: Roster, row: Row, text: str) -> float:
    """Read 1,000.00 or 1.000,00, but refuse 1,000, which could be a thousand or one."""
    if match := re.fullmatch(r"(\d{1,3}(?:[,. \xa0\u202f]\d{3})+)[.,](\d{1,2})", text):
        return float(re.sub(r"\D", "", match[1]) + "." + match[2])
    if re.fullmatch(r"\d{1,9}([.,](\d{1,2}|\d{4,12}))?", text):
        return float(text.replace(",", "."))
    raise roster.table.error(
        row, f"cannot read the maximum {text[:40]!r}. Write it as 1000 or 12.5."
    )
