"""Reading a zip that somebody else made."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

from minimaze.errors import LimitError, MinimazeError

MAX_ENTRIES = 100_000
_UTF8_NAMES = 0x800


def read_archive(path: Path, max_bytes: int) -> Iterator[tuple[PurePosixPath, bytes]]:
    """Each file's path and contents. A bad path or size is refused before anything is read."""
    try:
        with zipfile.ZipFile(path) as archive:
            entries = archive.infolist()
            if len(entries) > MAX_ENTRIES:
                raise LimitError(f"{path.name} has more than the limit of {MAX_ENTRIES:,} files.")
            # zipfile never reads past the size that an entry declares.
            if sum(entry.file_size for entry in entries) > max_bytes:
                raise LimitError(f"{path.name} unpacks past the limit of {max_bytes // 10**6} MB.")
            names = [_name(path, entry) for entry in entries]
            for name, entry in zip(names, entries, strict=True):
                if name.name and not entry.filename.endswith(("/", "\\")):
                    yield name, archive.read(entry)
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError) as error:
        raise MinimazeError(
            f"cannot read {path.name} as a zip ({error}). Get it again, with no password."
        ) from None


def _name(path: Path, entry: zipfile.ZipInfo) -> PurePosixPath:
    text = entry.filename
    if not entry.flag_bits & _UTF8_NAMES:  # macOS and `zip` write UTF-8 without saying so
        with suppress(UnicodeError):
            text = text.encode("cp437").decode()
    name = PurePosixPath(text.replace("\\", "/"))
    if name.is_absolute() or any(re.match(r"\.\.$|[A-Za-z]:", part) for part in name.parts):
        raise MinimazeError(f"{path.name} is refused: its entry {text!r} leaves the folder.")
    return name
