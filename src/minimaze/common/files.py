"""Reading and writing users' files, with errors that name the file and the fix."""

import csv
import io
import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import webencodings

from minimaze.errors import LimitError, MinimazeError

BOM = "\N{ZERO WIDTH NO-BREAK SPACE}"
# For a file with no byte-order mark. We do not guess: guessing misreads short UTF-8 files.
UNMARKED_ENCODINGS = ("utf-8", "windows-1252")


@dataclass(frozen=True)
class Decoded:
    """A file's text with its own line ends, and how it was saved.

    >>> sheet = decode(b"Zo\\xeb,7\\r\\n", "marks.csv")
    >>> sheet.text, sheet.encode("Zoë,9")
    ('Zoë,7\\r\\n', b'Zo\\xeb,9')
    """

    text: str
    encoding: str
    has_bom: bool

    def encode(self, text: str) -> bytes:
        """Encode other text as this file was saved. Raises `UnicodeEncodeError` if it cannot."""
        return (BOM + text if self.has_bom else text).encode(self.encoding)


def decode(data: bytes, name: str) -> Decoded:
    """Decode text that was saved as UTF-8, UTF-16 or Windows-1252. `name` is for the message."""
    for unmarked in UNMARKED_ENCODINGS:
        with suppress(UnicodeDecodeError):
            text, found = webencodings.decode(data, unmarked, errors="strict")
            if "\0" not in text:
                encoding = found.codec_info.name
                return Decoded(text, encoding, has_bom=text.encode(encoding) != data)
    raise MinimazeError(
        f"{name} is not UTF-8, Windows-1252, or UTF-16 with a byte-order mark. Save it as UTF-8."
    )


def read_bytes(path: Path, max_bytes: int) -> bytes:
    try:
        if path.stat().st_size > max_bytes:
            raise LimitError(f"{path} is over the limit of {max_bytes:,} bytes for such a file.")
        return path.read_bytes()
    except OSError as error:
        raise MinimazeError(f"cannot read {path}: {error.strerror}.") from None


def read_text(path: Path, max_bytes: int) -> str:
    """Return a file's text, with plain line ends and no byte-order mark."""
    text = decode(read_bytes(path, max_bytes), str(path)).text
    return text.replace("\r\n", "\n").replace("\r", "\n")


def write_file(path: Path, content: str | bytes) -> None:
    """Create or replace a file in one step, so that it is never left half written."""
    draft = path.parent / f".{path.name}.{os.getpid()}.part"
    try:
        draft.write_bytes(content.encode() if isinstance(content, str) else content)
        draft.replace(path)
    except OSError as error:
        raise MinimazeError(f"cannot write {path}: {error.strerror}.") from None
    finally:
        if draft.exists():
            draft.unlink()


def claim_file(names: Iterable[Path]) -> Path:
    """Create and return the first of these files that does not exist. Safe for parallel runs."""
    for path in names:
        try:
            path.touch(exist_ok=False)
            return path
        except FileExistsError:
            continue
        except OSError as error:
            raise MinimazeError(f"cannot write {path}: {error.strerror}.") from None
    raise MinimazeError(f"{path} exists. Name a new file.")


_FORMULA_STARTS = ("=", "+", "-", "@")


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    """Return rows as CSV in which accents survive, and no text becomes a formula."""
    text = io.StringIO()
    csv.writer(text).writerows(map(safe_cell, row) for row in rows)
    return "\N{BYTE ORDER MARK}" + text.getvalue()


def safe_cell(value: object) -> object:
    """Put a quote before text that a spreadsheet would run as a formula."""
    if isinstance(value, str):
        value = value.encode(errors="replace").decode()  # a file's name may not be valid Unicode
        if value.lstrip().startswith(_FORMULA_STARTS) or value.startswith(("\t", "\r")):
            return f"'{value}"
    return value
