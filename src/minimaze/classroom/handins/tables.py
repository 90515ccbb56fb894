"""A CSV file that goes back byte for byte, but for the cells that were set.

The `csv` module forgets how each cell was quoted, so the cells are cut out here.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from minimaze.common.files import Decoded, decode, read_bytes
from minimaze.common.words import listed, printable
from minimaze.errors import MinimazeError

MAX_TABLE_BYTES = 20_000_000
MAX_TITLE_ROWS = 10  # above the header
DELIMITERS = ",;\t"


@dataclass(eq=False)
class Row:
    """`written` has each cell as the file does, quotes and all. `end` is the line's end."""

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
    """`rows` are those below the header that hold something. `lines` are all of the file's."""

    path: Path
    saved: Decoded
    delimiter: str
    lines: list[Row]
    header: Row
    rows: list[Row] = field(default_factory=list)

    def column(self, *titles: str) -> int | None:
        """The column with the first of these titles that is there, however it is spaced."""
        keys = [title_key(cell) for cell in self.header.cells]
        return next((keys.index(key) for key in map(title_key, titles) if key in keys), None)

    def set(self, row: Row, column: int, text: str) -> None:
        row.written += [""] * (column + 1 - len(row.written))
        was_quoted = row.written[column].startswith('"')
        if was_quoted or re.search(f'["\r\n{self.delimiter}]', text):
            text = '"' + text.replace('"', '""') + '"'
        row.written[column] = text.encode(self.saved.encoding, "replace").decode(
            self.saved.encoding
        )

    def as_bytes(self) -> bytes:
        lines = (self.delimiter.join(row.written) + row.end for row in self.lines)
        return self.saved.encode("".join(lines))

    def error(self, row: Row, problem: str) -> MinimazeError:
        return MinimazeError(printable(f"{self.path}, line {row.line}: {problem}"))


def title_key(title: str) -> str:
    return re.sub(r"[\W_]", "", title.casefold())


def read_table(path: Path, is_header: Callable[[Sequence[Row]], bool], expected: str) -> Table:
    """`is_header` is asked of a row, with the two after it. `expected` says what it looks for."""
    data = read_bytes(path, MAX_TABLE_BYTES)
    if data.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
        raise MinimazeError(f"{path} is a workbook or a zip. Save the sheet as CSV.")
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
    """Some programs leave out every row's empty cells at the end. A lone short row is damage."""
    width = max(column for column, title in enumerate(table.header.cells) if title) + 1
    is_trimmed = all(row.cells[-1] for row in table.rows)
    for row in table.rows:
        for cell in map(str.strip, row.written):
            if cell.startswith('"') and (cell.count('"') % 2 or not cell.endswith('"')):
                raise table.error(row, f"the quotes in {cell[:40]} do not pair up. Mend them.")
        is_long = any(row.cells[len(table.header.written) :])
        if is_long or (len(row.written) < width and not is_trimmed):
            raise table.error(
                row,
                f"the row of {row[0][:40] or 'no name'} has {len(row.written)} cells, and the "
                f"header {len(table.header.written)}. Mend it, or export the sheet again.",
            )
