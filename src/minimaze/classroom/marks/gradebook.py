"""Write gradebook.csv from the record, and read the corrections that are typed into it."""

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
from minimaze.common.files import csv_text, read_bytes, safe_cell
from minimaze.common.words import printable
from minimaze.errors import MinimazeError

GRADEBOOK = "gradebook.csv"
MAX_BYTES = 20_000_000
_OPTIONAL = ("days_late", "late_penalty", "remarks")  # left out if no student needs them
_READ_ONLY = ("maximum", "diagnoses", "problem", "similar_to", "feedback", *_OPTIONAL)
_USE_INSTEAD = {
    "maximum": "Set the points in assignment.toml",
    **dict.fromkeys(("days_late", "late_penalty"), "Type the total, or give --extensions"),
}
_ROW_ID = "row_id"
TITLES = ("student", TOTAL, *_READ_ONLY, "reason", _ROW_ID)


def write_gradebook(record: Record, read_only: dict[str, dict[str, object]]) -> str:
    """Return the spreadsheet, and add its changed rows to the record.

    `read_only` has each student's cells that are only for reading, by title.
    """
    record.add_rows(
        {key: {t: _text(cells.get(t)) for t in _READ_ONLY} for key, cells in read_only.items()}
    )
    row_ids = {row.key: f"row{number}" for number, row in enumerate(record.rows)}
    rows = [
        {"student": entry.student.name, "reason": entry.reason, _ROW_ID: row_ids[key]}
        | {**entry.own_cells, **read_only[key], **entry.marks(record.columns)}
        for key, entry in record.entries.items()
    ]
    titles = ["student", *(column.name for column in record.columns), TOTAL]
    titles += [t for t in _READ_ONLY if t not in _OPTIONAL or any(t in row for row in rows)]
    titles.append("reason")
    own = dict.fromkeys(title for entry in record.entries.values() for title in entry.own_cells)
    titles += [*own, _ROW_ID]
    return csv_text([titles, *([_text(row.get(title)) for title in titles] for row in rows)])


def _text(value: object) -> str:
    """Return a cell's text. A whole number has no decimals."""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value)


def read_corrections(record: Record, folder: Path, again: bool = False) -> None:
    """Put what was typed into the record. A row that was deleted changes nothing.

    A gradebook that was saved after the last run had read it, as after a kill, went into that
    run's backup. It is read from there. In a file that is read `again`, typing may be undone.
    Any other file may be an older copy, which must not take marks away.
    """
    for path in sorted((folder / record.backup).glob(f"{GRADEBOOK}*")) if record.backup else ():
        if file_digest(path) != record.gradebook_read:
            _read_file(record, path, again=True)
    record.backup, record.gradebook_read = "", file_digest(folder / GRADEBOOK)
    if record.rows and record.gradebook_read:
        _read_file(record, folder / GRADEBOOK, again)


def use_own_columns_as_marks(record: Record) -> None:
    """Turn the instructor's own column into corrections, once a question has its name."""
    names = {column.name.lower(): column.name for column in record.columns}
    for entry in record.entries.values():
        for title in [each for each in entry.own_cells if each.lower() in names]:
            name = names[title.lower()]
            try:
                if (typed := _number(name, entry.own_cells.pop(title), None)) is not None:
                    maximum = record.maxima(entry.level)[name]
                    _add_correction(entry, name, Correction(typed, None, entry.digest, maximum))
            except MinimazeError as error:
                problem = f"{GRADEBOOK}: {entry.student.name}: {error}"
                raise MinimazeError(printable(problem)) from None


def file_digest(path: Path) -> str:
    return digest(read_bytes(path, MAX_BYTES)) if path.is_file() else ""


def _read_file(record: Record, path: Path, again: bool) -> None:
    """Take one gradebook's corrections."""
    table = read_table(
        path,
        lambda rows: {"student", TOTAL} <= {title.lower() for title in rows[0].cells},
        "the columns student and total",
    )
    titles = [title.removeprefix("'") for title in table.header.cells]
    lower = [title.lower() for title in titles]
    if twice := [title for title in lower if title and lower.count(title) > 1]:
        raise table.error(table.header, f"there are two columns {twice[0]}. Rename one.")
    by_name = {_as_shown(row.name): row for row in record.rows}
    lines: dict[str, int] = {}
    for row in table.rows:
        cells = {title: row[number] for number, title in enumerate(lower)}
        written = _find_row(record, by_name, cells, table, row)
        if lines.setdefault(written.key, row.line) != row.line:
            raise table.error(row, f"this student is on line {lines[written.key]} too. Keep one.")
        if entry := record.entries.get(written.key):
            try:
                _check_read_only(written, cells)
                _take_typed_cells(entry, written, cells, again)
            except MinimazeError as error:
                raise table.error(row, f"{entry.student.name}: {error}") from None
            ours = {"", *TITLES, *map(str.lower, written.marks)}
            _take_own_cells(
                entry, written, {t: cells[t.lower()] for t in titles if t.lower() not in ours}
            )


def _find_row(
    record: Record, by_name: dict[str, WrittenRow], cells: dict[str, str], table: Table, row: Row
) -> WrittenRow:
    """Return the row as we wrote it. Its id decides, since a spreadsheet may change a name."""
    name = cells["student"]
    named = by_name.get(_as_shown(name))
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


def _as_shown(text: str) -> str:
    """Return text as it reads in a cell, whether or not a spreadsheet kept the quote before it."""
    return " ".join(str(safe_cell(text)).removeprefix("'").split())


def _check_read_only(written: WrittenRow, cells: dict[str, str]) -> None:
    """Refuse typing in a column that every run writes again, since it would be lost."""
    for title, ours in written.read_only.items():
        found = cells.get(title, ours)
        if title in _USE_INSTEAD:
            number = float(ours or 0)
            is_same = (_number(title, found, number) or 0) == number
        else:  # a spreadsheet may change text that is not plain ASCII, so that is not compared
            is_plain = ours.isascii() and ours.isprintable()
            is_same = not (found and is_plain) or _as_shown(found) == _as_shown(ours)
        if not is_same:
            advice = _USE_INSTEAD.get(title, "Write under `reason`, or in a column of your own")
            undo = f"put back {ours or 0}" if title in _USE_INSTEAD else "empty this cell"
            raise MinimazeError(f"what you type under {title} is not used. {advice}, and {undo}.")


def _take_typed_cells(
    entry: Entry, written: WrittenRow, cells: dict[str, str], again: bool
) -> None:
    """Turn each cell that was typed over into a correction, or take a correction away."""

    def is_new(title: str, typed: str, ours: str) -> bool:
        """Return whether this cell has typing that no run has taken yet."""
        before = written.last_read.get(title, ours) if again else ours
        written.last_read[title] = typed
        if typed in (before, written.taken.get(title)):
            return False
        written.taken[title] = typed
        return True

    reason = _as_shown(cells.get("reason", written.reason))
    if has_new_reason := is_new("reason", reason, _as_shown(written.reason)):
        entry.reason = reason
    points: Marks = {}  # of the questions so far, as they stand in the row
    for name, shown in written.marks.items():  # the total comes last
        beneath = total_of(points, written.late_percent) if name == TOTAL else written.tested[name]
        typed = _number(name, cells[name.lower()], shown) if name.lower() in cells else shown
        maximum = written.maxima[name]
        if not is_new(name, _text(typed), _text(shown)):
            if has_new_reason and (kept := entry.corrections.get(name)):  # this confirms it
                entry.corrections[name] = Correction(kept.points, beneath, written.work, maximum)
        elif typed is None or typed == beneath:
            entry.corrections.pop(name, None)
        else:
            _add_correction(entry, name, Correction(typed, beneath, written.work, maximum))
        points[name] = beneath if typed is None else typed


def _add_correction(entry: Entry, name: str, new: Correction) -> None:
    if new.points > max(new.maximum, new.beneath or 0) and not entry.reason:
        raise MinimazeError(
            f"{new.points:g} is above the maximum of {new.maximum:g} for {name}. "
            "Fix it, or give a reason in the column `reason`."
        )
    entry.corrections[name] = new


def _take_own_cells(entry: Entry, written: WrittenRow, found: dict[str, str]) -> None:
    """Take what has changed in the instructor's own columns, so that several copies add up."""
    for title in written.own_cells.keys() - found.keys():
        entry.own_cells.pop(title, None)
    for title, text in found.items():
        if text != written.own_cells.get(title, ""):
            entry.own_cells[title] = text
        entry.own_cells.setdefault(title, "")


def _number(title: str, text: str, shown: float | None) -> float | None:
    """Read a mark. A spreadsheet may save the one that we wrote rounded to two decimals."""
    if not text:
        return None
    if not re.fullmatch(r"(?i)'?\+?(\d{1,9}([.,]\d*)?|[.,]\d+)(e[+-]0\d)?", text):
        raise MinimazeError(f"{title} is {text[:40]!r}. Type a number of points, such as 4.5.")
    number = float(text.lstrip("'").replace(",", "."))
    return shown if shown is not None and abs(number - shown) < 0.00501 else number
