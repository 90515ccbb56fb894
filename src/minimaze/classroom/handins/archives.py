"""Read a folder or a zip in the same way, without unpacking it.

A name in a zip may not be valid on this disk, so pass it through `disk_name` before writing it.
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
TOP = PurePosixPath()
_IN_MEMORY_BYTES = 20_000_000
_UTF8_NAMES = 0x800
_CLUTTER = {"__macosx", "__pycache__", "thumbs.db", "desktop.ini", "site-packages", "node_modules"}
_DEVICES = re.compile(r"(?i)(aux|con|nul|prn|com\d|lpt\d)(\..*)?")  # on Windows
_DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, struct.error, EOFError, RuntimeError)


@dataclass(frozen=True)
class _Entry:
    path: PurePosixPath  # from the top of the download, through any zips

    @property
    def name(self) -> str:
        return self.path.name


@dataclass(frozen=True)
class File(_Entry):
    size: int
    open: Callable[[], IO[bytes]]

    @property
    def is_zip(self) -> bool:
        return self.name.lower().endswith(".zip")

    def read(self) -> bytes:
        with _reading(self.path), self.open() as stream:
            return stream.read()


@dataclass(frozen=True)
class DownloadFolder(_Entry):
    """A folder on disk or in a zip. `entries` skips .git, virtual environments and the like."""

    entries: Callable[[], list["File | DownloadFolder"]]

    def walk(self) -> Iterator[tuple[PurePosixPath, File]]:
        for entry in self.entries():
            if isinstance(entry, File):
                yield PurePosixPath(entry.name), entry
            else:
                yield from ((entry.name / path, file) for path, file in entry.walk())


Entry = File | DownloadFolder


def on_disk(path: Path, skip: tuple[Path, ...] = (), place: PurePosixPath = TOP) -> Entry:
    """Return a file or folder, without the resolved paths in `skip` or links back to a parent."""
    size = 0
    with suppress(OSError):  # reported when the file is read
        if path.is_dir():
            return DownloadFolder(place, partial(_list, path, (*skip, path.resolve()), place))
        size = path.stat().st_size
    return File(
        place if place.name else PurePosixPath(_normalized(path.name)),
        size,
        lambda: path.open("rb"),
    )


def open_zip(file: File, stack: ExitStack, place: PurePosixPath | None = None) -> DownloadFolder:
    """Open a zip as a folder, until `stack` closes. Refuse one with a bad path or size."""
    place = place or file.path
    if file.size > MAX_ZIP_BYTES:
        raise _too_large(file)
    with _reading(file.path):
        archive = stack.enter_context(zipfile.ZipFile(_open_seekable(file, stack)))
    tree: dict[str, Any] = {}
    for entry in archive.infolist():
        parts = _parts(file, entry)
        is_file = bool(parts) and not entry.filename.endswith(("/", "\\"))
        branch = tree
        for part in parts[:-1] if is_file else parts:
            branch = branch.setdefault(f"{part}/", {})
        if is_file:
            opener = partial(archive.open, entry)
            branch[parts[-1]] = File(place.joinpath(*parts), entry.file_size, opener)
    folder = _from_tree(place, tree)
    sizes = [inner.size for _, inner in folder.walk()]
    if len(sizes) > MAX_ENTRIES:
        raise LimitError(f"{file.name} has more than the limit of {MAX_ENTRIES:,} files.")
    if sum(sizes) > MAX_ZIP_BYTES:  # zipfile never reads past the size that an entry declares
        raise _too_large(file)
    return folder


def disk_name(name: str) -> str:
    """Return a file name that is valid on every system. A long name is cut at its start.

    >>> disk_name("notes: why?.txt")
    'notes_ why_.txt'
    """
    name = re.sub(r'[\x00-\x1f<>:"/\\|?*]|[. ]$', "_", name)
    name = name.encode()[-MAX_NAME_BYTES:].decode(errors="ignore")
    return f"_{name}" if _DEVICES.fullmatch(name) else name


def _list(folder: Path, skip: tuple[Path, ...], place: PurePosixPath) -> list[Entry]:
    with _reading(folder.name):
        paths = sorted(folder.iterdir())
    return [
        on_disk(path, skip, place / _normalized(path.name))
        for path in paths
        if not _is_clutter(path.name, partial(_holds, path))
        and Path(os.path.realpath(path)) not in skip
        and not path.is_fifo()
    ]


def _holds(folder: Path, name: str) -> bool:
    return os.path.lexists(folder / name)


def _from_tree(place: PurePosixPath, tree: dict[str, Any]) -> DownloadFolder:
    entries: list[Entry] = []
    for key, inner in tree.items():
        if isinstance(inner, File):
            if not _is_clutter(key, lambda _: False):
                entries.append(inner)
        elif not _is_clutter(key[:-1], inner.__contains__):
            entries.append(_from_tree(place / key[:-1], inner))
    return DownloadFolder(place, entries.copy)


def _is_clutter(name: str, holds: Callable[[str], bool]) -> bool:
    # ". Ada" is not hidden: universities write "." as the other name of a student with one name.
    """Return whether a tool made this entry. `holds` says whether it has a file of some name."""
    if re.match(r"\.(?! )|~\$", name) or name.lower() in _CLUTTER:
        return True
    return name == "venv" or holds("pyvenv.cfg") or (name == "minimaze" and holds("__init__.py"))


def _open_seekable(file: File, stack: ExitStack) -> IO[bytes]:
    """Open a file. A zip inside a zip is copied first, since seeking in it is very slow."""
    stream = stack.enter_context(file.open())
    if not isinstance(stream, zipfile.ZipExtFile):
        return stream
    if file.size <= _IN_MEMORY_BYTES:
        return io.BytesIO(stream.read())
    copy = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115 - the stack closes it
    shutil.copyfileobj(stream, copy)
    return copy


def _parts(file: File, entry: zipfile.ZipInfo) -> tuple[str, ...]:
    """Split a zip entry's path into its names. Refuse a path that leads outside the zip."""
    text = entry.filename
    if not entry.flag_bits & _UTF8_NAMES:  # macOS and `zip` write UTF-8 without saying so
        with suppress(UnicodeError):
            text = text.encode("cp437").decode()
    path = PurePosixPath(_normalized(text).replace("\\", "/"))
    is_root = not path.name  # some tools list the top folder as "/"
    if (path.is_absolute() and not is_root) or ".." in path.parts or re.match(r"\w:/", str(path)):
        raise MinimazeError(f"{file.name} is refused: its entry {text!r} leaves the folder.")
    if is_root:
        return ()
    return path.parts if len(path.parts) <= MAX_DEPTH else (*path.parts[:MAX_DEPTH], path.name)


def _normalized(name: str) -> str:
    """Return valid Unicode, with accents joined to their letters (macOS keeps them apart)."""
    return unicodedata.normalize("NFC", name.encode(errors="replace").decode())


def _too_large(file: File) -> LimitError:
    return LimitError(
        f"{file.name} unpacks past the limit of {MAX_ZIP_BYTES // 10**6:,} MB. "
        "Unpack it yourself, into a folder."
    )


@contextmanager
def _reading(name: object) -> Iterator[None]:
    try:
        yield
    except (*_DAMAGE, ValueError) as error:
        raise MinimazeError(
            f"cannot read {name} as a zip ({error}). Get it again, with no password."
        ) from None
    except OSError as error:
        raise MinimazeError(f"cannot read {name}: {error.strerror or error}.") from None
