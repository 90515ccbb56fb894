"""Read a sheet, and write it again with only some cells changed.

The `csv` module forgets how each cell was quoted, so a CSV file is split into cells here.
"""

import csv
import io
import re
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from minimaze.common.files import Decoded, decode, read_bytes
from minimaze.common.words import listed, printable
from minimaze.errors import LimitError, MinimazeError

MAX_TABLE_BYTES = 20_000_000
MAX_CELLS = 2_000_000  # of a workbook
MAX_TITLE_ROWS = 10  # above the header
DELIMITERS = ",;\t"


@dataclass(eq=False)
class Row:
    """One row. `written` has the cells as in the file, with quotes. `end` is the line ending."""

    line: int
    written: list[str]
    end: str

    def __getitem__(self, column: int) -> str:
        text = self.written[column].strip() if column < len(self.written) else ""
        if len(text) > 1 and text[0] == text[-1] == '"':
            text = text[1:-1].replace('""', '"')
        return text.strip()

    @property
    def cells(self) -> list[str]:
        return [self[column] for column in range(len(self.written))]


@dataclass
class Table:
    """A sheet. `lines` are all its rows, and `rows` are the non-empty ones below the header."""

    path: Path
    saved: Decoded
    delimiter: str
    lines: list[Row]
    header: Row
    rows: list[Row] = field(default_factory=list)

    def column(self, *titles: str) -> int | None:
        """Return the column with the first of these titles that is there, in any spelling."""
        keys = [title_key(cell) for cell in self.header.cells]
        return next((keys.index(key) for key in map(title_key, titles) if key in keys), None)

    def as_bytes(self, changes: Mapping[tuple[Row, int], str] | None = None) -> bytes:
        """Return the file as CSV, with new text in the cells at these rows and columns."""
        lines = {row: list(row.written) for row in self.lines}
        for (row, column), text in (changes or {}).items():
            cells = lines[row]
            cells += [""] * (column + 1 - len(cells))
            if cells[column].startswith('"') or re.search(f'["\r\n{self.delimiter}]', text):
                text = '"' + text.replace('"', '""') + '"'
            cells[column] = text.encode(self.saved.encoding, "replace").decode(self.saved.encoding)
        return self.saved.encode("".join(self.delimiter.join(lines[r]) + r.end for r in lines))

    def error(self, row: Row, problem: str) -> MinimazeError:
        return MinimazeError(printable(f"{self.path}, line {row.line}: {problem}"))


def title_key(title: str) -> str:
    return re.sub(r"[\W_]", "", title.casefold())


def read_table(path: Path, is_header: Callable[[Sequence[Row]], bool], expected: str) -> Table:
    """Read a CSV or .xlsx file.

    `is_header` gets three rows, and says whether the first is the header. `expected` describes that
    header for the error message.
    """
    data = read_bytes(path, MAX_TABLE_BYTES)
    if data.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
        data = _workbook_as_csv(data, path)
    saved = decode(data, str(path))
    found = []
    for delimiter in DELIMITERS:
        top = list(islice(_rows(saved.text, delimiter), 3 * MAX_TITLE_ROWS))
        top = [row for row in top if any(row.cells)]
        starts = (n for n in range(min(len(top), MAX_TITLE_ROWS)) if is_header(top[n : n + 3]))
        if (start := next(starts, None)) is not None:
            found.append((len(top[start].written), top[start].line, delimiter))
    if not found:
        first = next((line for line in saved.text.splitlines() if line.strip()), "")
        columns = [printable(cell.strip('" '))[:60] for cell in re.split("[,;\t]", first)[:40]]
        has = f"Its columns are {listed(columns, 'and')}." if first else "It is empty."
        raise MinimazeError(f"{path} needs {expected}. {has}")
    _, line, delimiter = max(found)
    lines = list(_rows(saved.text, delimiter))
    header = next(row for row in lines if row.line == line)
    table = Table(path, saved, delimiter, lines, header)
    table.rows = [row for row in lines if row.line > line and any(row.cells)]
    _check_rows(table)
    return table


def _workbook_as_csv(data: bytes, path: Path) -> bytes:
    """Return a workbook's active sheet as CSV."""
    import openpyxl

    text, cells = io.StringIO(), 0
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about styles
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            sheet = book[book.active.title if book.active else book.sheetnames[0]]
            for row in sheet.iter_rows(values_only=True):
                if (cells := cells + max(1, len(row))) > MAX_CELLS:
                    break
                values = ("" if each is None else str(each) for each in row)
                csv.writer(text).writerow(each.removesuffix(" 00:00:00") for each in values)
    except Exception:  # openpyxl raises many kinds
        raise MinimazeError(f"cannot read {path} as .xlsx. Save the sheet as CSV.") from None
    if cells > MAX_CELLS:
        raise LimitError(f"{path} has over {MAX_CELLS:,} cells. Save the sheet as CSV.")
    return text.getvalue().encode()


def _rows(text: str, delimiter: str) -> Iterator[Row]:
    quoted = r' *"[^"]*(?:""[^"]*)*" *'
    cell = re.compile(rf"({quoted}|[^{delimiter}\r\n]*)({delimiter}|\r\n?|\n|\Z)")
    position, line = 0, 1
    written: list[str] = []
    while position < len(text) or written:
        match = cell.match(text, position)
        assert match
        written.append(match[1])
        position = match.end()
        if match[2] != delimiter:
            yield Row(line, written, match[2])
            line += 1 + sum(len(re.findall(r"\r\n?|\n", each)) for each in written)
            written = []


def _check_rows(table: Table) -> None:
    """Refuse a damaged row. Short rows are fine if every row leaves out its last empty cells."""
    width = max(column for column, title in enumerate(table.header.cells) if title) + 1
    is_trimmed = all(row.cells[-1] for row in table.rows)
    for row in table.rows:
        for cell in map(str.strip, row.written):
            if cell.startswith('"') and (cell.count('"') % 2 or not cell.endswith('"')):
                raise table.error(row, f"the quotes in {cell[:40]} do not pair up. Fix them.")
        is_long = any(row.cells[len(table.header.written) :])
        if is_long or (len(row.written) < width and not is_trimmed):
            raise table.error(
                row,
                f"the row of {row[0][:40] or 'no name'} has {len(row.written)} cells, and the "
                f"header {len(table.header.written)}. Fix it, or export the sheet again.",
            )
