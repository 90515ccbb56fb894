"""Folders and zips that somebody else made, read in the same way and never unpacked whole.

Their names may be ones that this disk does not take, so they are only text until `disk_name`.
"""

import io
import lzma
import os
import re
import shutil
import struct
import tempfile
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any

from minimaze.errors import LimitError, MinimazeError

MAX_ENTRIES = 100_000
MAX_ZIP_BYTES = 1_000_000_000  # unpacked
MAX_DEPTH = 30  # folders inside folders
MAX_NAME_BYTES = 100
_IN_MEMORY_BYTES = 20_000_000
_UTF8_NAMES = 0x800
_CLUTTER = {"__macosx", "__pycache__", "thumbs.db", "desktop.ini", "site-packages", "node_modules"}
_DEVICES = re.compile(r"(?i)(aux|con|nul|prn|com\d|lpt\d)(\..*)?")  # on Windows
_DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, struct.error, EOFError, RuntimeError)


@dataclass(frozen=True)
class File:
    name: str
    size: int
    open: Callable[[], IO[bytes]]

    @property
    def is_zip(self) -> bool:
        return self.name.lower().endswith(".zip")

    def read(self) -> bytes:
        with _reading(self.name), self.open() as stream:
            return stream.read()


@dataclass(frozen=True)
class DownloadFolder:
    """`entries` leaves out what tools put there: .git, a virtual environment, a kit's engine."""

    name: str
    entries: Callable[[], list["File | DownloadFolder"]]

    def walk(self) -> Iterator[tuple[PurePosixPath, File]]:
        for entry in self.entries():
            if isinstance(entry, File):
                yield PurePosixPath(entry.name), entry
            else:
                yield from ((entry.name / path, file) for path, file in entry.walk())


Entry = File | DownloadFolder


def on_disk(path: Path, skip: tuple[Path, ...] = ()) -> Entry:
    """Nothing in `skip`, which are resolved paths, is listed. Neither is a link back up."""
    name = _composed(path.name)
    size = 0
    with suppress(OSError):  # it shows when the file is read
        if path.is_dir():
            return DownloadFolder(name, partial(_list, path, (*skip, path.resolve())))
        size = path.stat().st_size
    return File(name, size, lambda: path.open("rb"))


def open_zip(file: File, stack: ExitStack) -> DownloadFolder:
    """It can be read until `stack` closes. A bad path or size is refused before that."""
    if file.size > MAX_ZIP_BYTES:
        raise _too_large(file)
    with _reading(file.name):
        archive = stack.enter_context(zipfile.ZipFile(_quick_to_seek(file, stack)))
    tree: dict[str, Any] = {}
    for entry in archive.infolist():
        parts = _parts(file, entry)
        is_file = bool(parts) and not entry.filename.endswith(("/", "\\"))
        place = tree
        for part in parts[:-1] if is_file else parts:
            place = place.setdefault(f"{part}/", {})
        if is_file:
            place[parts[-1]] = File(parts[-1], entry.file_size, partial(archive.open, entry))
    folder = _from_tree(file.name, tree)
    sizes = [inner.size for _, inner in folder.walk()]
    if len(sizes) > MAX_ENTRIES:
        raise LimitError(f"{file.name} has more than the limit of {MAX_ENTRIES:,} files.")
    if sum(sizes) > MAX_ZIP_BYTES:  # zipfile never reads past the size that an entry declares
        raise _too_large(file)
    return folder


def disk_name(name: str) -> str:
    """A name that any file system takes. A long one keeps its end.

    >>> disk_name("notes: why?.txt")
    'notes_ why_.txt'
    """
    name = re.sub(r'[\x00-\x1f<>:"/\\|?*]|[. ]$', "_", name)
    name = name.encode()[-MAX_NAME_BYTES:].decode(errors="ignore")
    return f"_{name}" if _DEVICES.fullmatch(name) else name


def _list(folder: Path, skip: tuple[Path, ...]) -> list[Entry]:
    with _reading(folder.name):
        paths = sorted(folder.iterdir())
    return [
        on_disk(path, skip)
        for path in paths
        if not _is_clutter(path.name, partial(_holds, path))
        and Path(os.path.realpath(path)) not in skip
        and not path.is_fifo()
    ]


def _holds(folder: Path, name: str) -> bool:
    return os.path.lexists(folder / name)


def _from_tree(name: str, tree: dict[str, Any]) -> DownloadFolder:
    entries: list[Entry] = []
    for key, inner in tree.items():
        if isinstance(inner, File):
            if not _is_clutter(key, lambda _: False):
                entries.append(inner)
        elif not _is_clutter(key[:-1], inner.__contains__):
            entries.append(_from_tree(key[:-1], inner))
    return DownloadFolder(name, entries.copy)


def _is_clutter(name: str, holds: Callable[[str], bool]) -> bool:
    # Not ". Ada": registries give a full stop to a student who has only one name.
    if re.match(r"\.(?! )|~\$", name) or name.lower() in _CLUTTER:
        return True
    return name == "venv" or holds("pyvenv.cfg") or (name == "minimaze" and holds("__init__.py"))


def _quick_to_seek(file: File, stack: ExitStack) -> IO[bytes]:
    """A zip inside a zip would be unpacked again from its start at each step back."""
    stream = stack.enter_context(file.open())
    if not isinstance(stream, zipfile.ZipExtFile):
        return stream
    if file.size <= _IN_MEMORY_BYTES:
        return io.BytesIO(stream.read())
    copy = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115 - the stack closes it
    shutil.copyfileobj(stream, copy)
    return copy


def _parts(file: File, entry: zipfile.ZipInfo) -> tuple[str, ...]:
    text = entry.filename
    if not entry.flag_bits & _UTF8_NAMES:  # macOS and `zip` write UTF-8 without saying so
        with suppress(UnicodeError):
            text = text.encode("cp437").decode()
    path = PurePosixPath(_composed(text).replace("\\", "/"))
    is_root = not path.name  # some tools list the top folder as "/"
    if (path.is_absolute() and not is_root) or ".." in path.parts or re.match(r"\w:/", str(path)):
        raise MinimazeError(f"{file.name} is refused: its entry {text!r} leaves the folder.")
    if is_root:
        return ()
    return path.parts if len(path.parts) <= MAX_DEPTH else (*path.parts[:MAX_DEPTH], path.name)


def _composed(name: str) -> str:
    """macOS stores an accent apart from its letter, and a name on Linux may be any bytes."""
    return unicodedata.normalize("NFC", name.encode(errors="replace").decode())


def _too_large(file: File) -> LimitError:
    return LimitError(
        f"{file.name} unpacks past the limit of {MAX_ZIP_BYTES // 10**6:,} MB. "
        "Unpack it yourself, into a folder."
    )


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except (*_DAMAGE, ValueError) as error:
        raise MinimazeError(
            f"cannot read {name} as a zip ({error}). Get it again, with no password."
        ) from None
    except OSError as error:
        raise MinimazeError(f"cannot read {name}: {error.strerror or error}.") from None
