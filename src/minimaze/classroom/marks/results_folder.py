"""The folder of a class's results. They are drafted inside it, and nothing earlier is lost."""

import json
import os
import shutil
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from minimaze.classroom.handins.downloads import RESULTS
from minimaze.classroom.handins.tables import Row, Table, read_table
from minimaze.classroom.marks.gradebook import Gradebook, Place
from minimaze.classroom.marks.returns import recipient
from minimaze.classroom.marks.runs import Graded
from minimaze.common.files import read_text, write_file
from minimaze.common.folders import make_folder, move_aside
from minimaze.common.progress import notice
from minimaze.common.spreadsheet import csv_text, safe_cell
from minimaze.errors import MinimazeError

MAX_RESULTS_BYTES = 500_000_000


@dataclass
class ResultsFolder:
    """Files are written into `draft`, and `publish` moves them into `path`."""

    path: Path
    draft: Path

    def write(self, name: str, content: str | bytes) -> None:
        write_file(self.draft / name, content)

    def write_overview(self, book: Gradebook, flags: dict[str, Any]) -> None:
        """`flags` are those that grading one student again must repeat."""
        self.write("leaderboard.csv", csv_text([Place._fields, *book.leaderboard]))
        self.write("index.html", book.page())
        with (self.draft / "results.json").open("w", encoding="utf-8") as file:
            json.dump(book.as_json() | {"flags": flags}, file, indent=1)

    def write_feedback_zip(self, pages: dict[str, str], keep_others: bool) -> None:
        """`pages` maps names in the zip to pages in the draft."""
        earlier = self.path / "feedback.zip"
        keep_others = keep_others and zipfile.is_zipfile(earlier)
        if not pages and not keep_others:
            return
        with zipfile.ZipFile(self.draft / "feedback.zip", "w", zipfile.ZIP_DEFLATED) as archive:
            for name, page in pages.items():
                archive.writestr(name, (self.draft / page).read_bytes())
            if keep_others:
                replaced = set(map(recipient, pages))
                with zipfile.ZipFile(earlier) as others:
                    for name in others.namelist():
                        if recipient(name) not in replaced:
                            archive.writestr(name, others.read(name))

    def publish(self, replace_all: bool) -> list[str]:
        """Returns the names written. What they replace is kept: it may hold corrections."""
        names = [name for name in RESULTS if (self.draft / name).exists()]
        new = [self.draft / name for name in names]
        if not replace_all:
            new.remove(self.draft / "feedback")
            new += (self.draft / "feedback").iterdir()
            make_folder(self.path / "feedback")
        places = [self.path / each.relative_to(self.draft) for each in new]
        old = [self.path / name for name in RESULTS] if replace_all else places
        if earlier := list(filter(os.path.lexists, old)):
            notice(f"The earlier results are now in {move_aside(earlier, self.path / 'earlier')}")
        for each, place in zip(new, places, strict=True):
            each.rename(place)
        return [f"{name}/" if name == "feedback" else name for name in names]


@contextmanager
def open_results(folder: Path) -> Iterator[ResultsFolder]:
    """What would stop the results from being written shows now, and not after the run."""
    make_folder(folder)
    for path in filter(Path.is_file, (folder / name for name in RESULTS)):
        try:
            path.open("r+b").close()  # Excel keeps others from writing a file that it has open
        except OSError as error:
            raise MinimazeError(
                f"cannot replace {path}: {error.strerror}. Close it, if it is open, or give -o."
            ) from None
    draft = None
    try:
        draft = Path(tempfile.mkdtemp(prefix=".draft-", dir=folder))
        (draft / "feedback").mkdir()
        write_file(draft / "feedback" / "index.html", " ")  # a full disk may still make folders
        (draft / "feedback" / "index.html").unlink()
        yield ResultsFolder(folder, draft)
    except OSError as error:
        raise MinimazeError(f"cannot write the results into {folder}: {error.strerror}.") from None
    finally:
        if draft:
            shutil.rmtree(draft, ignore_errors=True)


def earlier_results(folder: Path) -> Any:
    path = folder / "results.json"
    if not path.is_file():
        raise MinimazeError(f"there is no {path}. Grade the whole class first, or give its -o.")
    try:
        return json.loads(read_text(path, MAX_RESULTS_BYTES))
    except (ValueError, RecursionError):
        raise MinimazeError(f"{path} is damaged. Grade the whole class again.") from None


def earlier_gradebook(folder: Path) -> Table:
    return read_table(
        folder / "gradebook.csv",
        lambda rows: {"student", "total"} <= set(rows[0].cells),
        "the columns student and total",
    )


def set_row(table: Table, book: Gradebook, graded: Graded) -> None:
    """Put one student's result into a gradebook whose other rows may have been edited."""
    names = {graded.student, str(safe_cell(graded.student))}
    key = table.header.cells.index("student")
    if not (row := next((row for row in table.rows if row[key] in names), None)):
        row = Row(0, [""] * len(table.header.written), table.header.end)
        table.lines[-1].end = table.lines[-1].end or table.header.end
        table.lines.append(row)
    cells: dict[str, object] = dict.fromkeys(("days_late", "late_penalty", "remarks"))
    cells |= zip(book.columns, book.row(graded), strict=True)
    for title, value in cells.items():
        if title in book.columns and title not in table.header.cells:
            width = len(table.header.written)
            for each in [*table.rows, row]:
                table.set(each, width, "")
            table.set(table.header, width, title)
        if title in table.header.cells:
            text = "" if value is None else str(safe_cell(value))
            if isinstance(value, float) and table.delimiter == ";":
                text = text.replace(".", ",")
            table.set(row, table.header.cells.index(title), text)
