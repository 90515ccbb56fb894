"""gradebook.csv: writing it from the record, and reading the corrections that are typed into it."""

import re
from pathlib import Path

from minimaze.classroom.handins.tables import Row, Table, read_table
from minimaze.classroom.marks.record import (
    TOTAL,
    Correction,
    Entry,
    Marks,
    Record,
    WrittenRow,
    digest,
    total_of,
)
from minimaze.common.files import read_bytes
from minimaze.common.spreadsheet import csv_text, safe_cell
from minimaze.errors import MinimazeError

GRADEBOOK = "gradebook.csv"
MAX_BYTES = 20_000_000
_OPTIONAL = ("days_late", "late_penalty", "remarks")  # left out if no student needs them
_AFTER_MARKS = ("maximum", "diagnoses", "problem", "similar_to", "feedback", *_OPTIONAL, "reason")
_ROW_ID = "row_id"
TITLES = ("student", TOTAL, *_AFTER_MARKS, _ROW_ID)


def gradebook_text(record: Record, cells: dict[str, dict[str, object]]) -> str:
    """Return the spreadsheet. `cells` has each student's columns that only inform, by title."""
    row_ids = {row.key: f"row{number}" for number, row in enumerate(record.rows)}
    rows = [
        {"student": entry.student.name, "reason": entry.reason, _ROW_ID: row_ids[key]}
        | {**entry.own_cells, **cells[key], **entry.marks(record.columns)}
        for key, entry in record.entries.items()
    ]
    titles = ["student", *(column.name for column in record.columns), TOTAL]
    titles += [t for t in _AFTER_MARKS if t not in _OPTIONAL or any(t in row for row in rows)]
    own = dict.fromkeys(title for entry in record.entries.values() for title in entry.own_cells)
    titles += [title for title in own if title.lower() not in map(str.lower, titles)]
    titles.append(_ROW_ID)
    return csv_text([titles, *([_whole(row.get(title)) for title in titles] for row in rows)])


def _whole(value: object) -> object:
    return int(value) if isinstance(value, float) and value.is_integer() else value


def take_corrections(record: Record, folder: Path, again: bool = False) -> set[Entry]:
    """Put what was typed into the record. Return the entries whose rows were deleted.

    A gradebook that was saved after the last run had read it, as after a kill, went into that
    run's backup. It is read from there. In a file that is read `again`, typing may be undone.
    Any other may be an older copy, which must not take corrections away.
    """
    for path in sorted((folder / record.backup).glob(f"{GRADEBOOK}*")) if record.backup else ():
        if file_digest(path) != record.gradebook_read:
            _read(record, path, again=True)
    record.backup, record.gradebook_read = "", file_digest(folder / GRADEBOOK)
    if not (record.rows and record.gradebook_read):
        return set()
    listed = _read(record, folder / GRADEBOOK, again)
    return {entry for key, entry in record.entries.items() if key not in listed}


def file_digest(path: Path) -> str:
    return digest(read_bytes(path, MAX_BYTES)) if path.is_file() else ""


def _read(record: Record, path: Path, again: bool) -> set[str]:
    """Take one gradebook's corrections, and return the keys of the students that it lists."""
    table = read_table(
        path,
        lambda rows: {"student", TOTAL} <= {title.lower() for title in rows[0].cells},
        "the columns student and total",
    )
    titles = [title.removeprefix("'") for title in table.header.cells]
    ours = {title.lower() for title in TITLES}
    ours |= {name.lower() for row in record.rows for name in row.marks}
    if twice := [title for title in ours if [each.lower() for each in titles].count(title) > 1]:
        raise table.error(table.header, f"there are two columns {twice[0]}. Rename one.")
    by_name = {_shown(row.name): row for row in record.rows}
    lines: dict[str, int] = {}
    for row in table.rows:
        cells = {title.lower(): row[number] for number, title in enumerate(titles)}
        written = _find_row(record, by_name, cells, table, row)
        if lines.setdefault(written.key, row.line) != row.line:
            raise table.error(row, f"this student is on line {lines[written.key]} too. Keep one.")
        if entry := record.entries.get(written.key):
            written.last_read = written.last_read if again else {}
            try:
                _correct(record, entry, written, cells)
            except MinimazeError as error:
                raise table.error(row, f"{entry.student.name}: {error}") from None
            entry.own_cells = {
                t: row[n] for n, t in enumerate(titles) if t and t.lower() not in ours
            }
    return set(lines)


def _find_row(
    record: Record, by_name: dict[str, WrittenRow], cells: dict[str, str], table: Table, row: Row
) -> WrittenRow:
    """Return the row as we wrote it. Its id decides, since a spreadsheet may change a name."""
    name = cells["student"]
    named = by_name.get(_shown(name))
    if row_id := cells.get(_ROW_ID):
        found = re.fullmatch(r"(?i)row(\d{1,9})", row_id)
        if not found or int(found[1]) >= len(record.rows):
            raise table.error(row, f"this folder has no {_ROW_ID} {row_id[:20]!r}. Put it back.")
        written = record.rows[int(found[1])]
        if named and named.name != written.name:
            raise table.error(row, f"{name} has the {_ROW_ID} of {written.name}. Undo that change.")
        return written
    if not named:
        raise table.error(row, f"the class has no student {name[:60]!r}. Fix or delete the row.")
    return named


def _shown(text: str) -> str:
    """Return text as it reads in a cell, whether or not a spreadsheet kept the quote before it."""
    return " ".join(str(safe_cell(text)).removeprefix("'").split())


def _correct(record: Record, entry: Entry, written: WrittenRow, cells: dict[str, str]) -> None:
    """Turn each cell that was typed over into a correction, or take one away."""
    reason = cells.get("reason", written.reason)
    has_new_reason = _shown(reason) != _shown(written.reason)
    if has_new_reason:
        entry.reason = _shown(reason)
    maxima = record.maxima(entry.level)
    points: Marks = {}  # of the questions so far, as they stand in the row
    for name, shown in written.marks.items():  # the total comes last
        beneath = total_of(points, written.late_percent) if name == TOTAL else written.tested[name]
        typed = _number(name, cells[name.lower()], shown) if name.lower() in cells else shown
        if typed == written.last_read.get(name, shown):
            if has_new_reason and (kept := entry.corrections.get(name)):
                kept.beneath, kept.work = beneath, written.work  # the instructor has looked again
        elif typed is None or typed == beneath:
            entry.corrections.pop(name, None)
        elif typed > max(maxima.get(name, typed), beneath or 0) and not entry.reason:
            raise MinimazeError(
                f"{typed:g} is above the maximum of {maxima[name]:g} for {name}. "
                "Fix it, or give a reason in the column `reason`."
            )
        else:
            entry.corrections[name] = Correction(typed, beneath, written.work)
        points[name], written.last_read[name] = beneath if typed is None else typed, typed


def _number(title: str, text: str, shown: float | None) -> float | None:
    """Read a mark. A spreadsheet may save the one that we wrote rounded to two decimals."""
    if not text:
        return None
    if not re.fullmatch(r"(?i)'?\+?(\d{1,9}([.,]\d*)?|[.,]\d+)(e[+-]0\d)?", text):
        raise MinimazeError(f"{title} is {text[:40]!r}. Type a number of points, such as 4.5.")
    number = float(text.lstrip("'").replace(",", "."))
    return shown if shown is not None and abs(number - shown) < 0.00501 else number
