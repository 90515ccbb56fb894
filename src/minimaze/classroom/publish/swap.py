"""Swapping some of a folder's files for new ones, and back, so that a kill loses nothing.

A list of the whole swap is written first. Every later step is one rename, and each can be told
from the disk to have been made or not, so `undo` works from any point of a swap or of an undo.
"""

import hashlib
import json
from collections.abc import Iterable
from contextlib import suppress
from itertools import count
from pathlib import Path

from minimaze.common.files import read_text, write_file
from minimaze.common.folders import make_folder
from minimaze.common.stored import Format, FormatError, read_field, reading
from minimaze.errors import MinimazeError
from minimaze.grading.editions.folder import BACKUP, SWAP_FILE, is_ours, is_unfinished
from minimaze.pacman.edition import EDITION_FILE

__all__ = ["is_free", "is_unfinished", "swap", "undo"]

FORMAT = Format("adoption", 1, "Move the old files back by hand.")
MAX_FILE_BYTES = 1_000_000


def is_free(backup: Path) -> bool:
    """Return whether a backup folder is unused. A kill may have left a draft of the list in it."""
    if not backup.is_dir():
        return not backup.exists()
    return all(path.match(_draft_of(SWAP_FILE)) for path in backup.iterdir())


def swap(folder: Path, backup: str, old: list[str], new: dict[str, str]) -> None:
    """Move `old` into the backup, and write `new` in order. Its last file marks the end."""
    make_folder(folder / backup)
    _drop_drafts(folder / backup, [SWAP_FILE])
    written = {name: _digest(text.encode()) for name, text in new.items()}
    listing = {**FORMAT.header, "moved": old, "written": written}
    try:
        write_file(folder / backup / SWAP_FILE, json.dumps(listing, indent=1))
        for name in old:
            _move(folder / name, folder / backup / name)
        for name, text in new.items():
            write_file(folder / name, text)
    except MinimazeError:
        undo(folder)
        raise


def undo(folder: Path) -> list[str]:
    """Put the old files back, and say what was kept of the user's."""
    backups = sorted(folder.glob(f"{BACKUP}*/"), key=lambda path: (len(path.name), path.name))
    listed = [path for path in backups if (path / SWAP_FILE).is_file()]
    if listed:
        backup, (moved, written) = listed[-1], _read(listed[-1] / SWAP_FILE)
    elif backups and (is_ours(folder / "pacman.py") or is_free(backups[-1])):
        backup, written = backups[-1], {}  # version 1.0 kept no list
        moved = sorted(path.name for path in backup.glob("[!.]*") if path.is_file())
    else:
        raise MinimazeError(
            f"{folder.resolve()} has not been adopted, so there is nothing to undo."
        )

    lines = []
    # The edition's file goes first, so that from then on the folder shows as unfinished.
    for name in dict.fromkeys([*reversed(written), *moved]):
        path, returns = folder / name, name in moved and (backup / name).exists()
        is_unedited = path.is_file() and _digest(path.read_bytes()) == written.get(name)
        if is_unedited:
            path.unlink()
        elif path.exists() and (returns or name == EDITION_FILE):
            kept = _free_name(path)
            _move(path, kept)
            lines.append(f"{name} may have your edits in it, so it is kept as {kept.name}.")
        elif path.exists() and name not in moved:
            lines.append(f"Kept {name}, which you have edited.")
        if returns:
            _move(backup / name, path)
        elif name in moved and not path.exists():
            lines.append(f"{name} could not be put back, as it is no longer in {backup}.")
    _drop_drafts(folder, written)
    _drop_drafts(backup, [SWAP_FILE])
    (backup / SWAP_FILE).unlink(missing_ok=True)
    with suppress(OSError):
        backup.rmdir()
    if backup.exists():
        lines.append(f"Kept {backup}, which has other files in it.")
    return [f"Put back: {', '.join(moved) or 'nothing had been moved'}", *lines]


def _read(path: Path) -> tuple[list[str], dict[str, str]]:
    with reading(path):
        try:
            listing = json.loads(read_text(path, MAX_FILE_BYTES))
        except (ValueError, RecursionError):
            listing = None
        FORMAT.check(listing)
        moved, written = read_field(listing, "moved", list), read_field(listing, "written", dict)
        for name in (*moved, *written):
            if not isinstance(name, str) or Path(name).name != name or name in ("", ".."):
                raise FormatError(f"{name!r} is not the name of a file here. {FORMAT.mend}")
    return moved, written


def _draft_of(name: str) -> str:
    return f".{name}.*.part"


def _drop_drafts(folder: Path, names: Iterable[str]) -> None:
    """Delete the drafts that a kill during `write_file` left behind."""
    for name in names:
        for draft in folder.glob(_draft_of(name)):
            draft.unlink()


def _move(path: Path, place: Path) -> None:
    try:
        path.rename(place)
    except OSError as error:
        raise MinimazeError(
            f"cannot move {path} to {place}: {error.strerror}. Close it, if it is open."
        ) from None


def _free_name(path: Path) -> Path:
    names = (f"{path.name}.kept{number if number > 1 else ''}" for number in count(1))
    return next(path.with_name(name) for name in names if not path.with_name(name).exists())


def _digest(content: bytes) -> str:
    """Return a hash that ignores line ends, which Git may change."""
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()
