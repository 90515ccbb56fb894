"""Making room for the files that we write, without losing any of the user's."""

import os
from itertools import count
from pathlib import Path

from minimaze.errors import MinimazeError


def cache_folder() -> Path:
    home = os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA")
    return Path(home or Path.home() / ".cache").absolute() / "minimaze"


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise MinimazeError(f"cannot make the folder {folder}: {error.strerror}.") from None


def move_aside(paths: list[Path], folder: Path) -> Path:
    """Move them into a new folder, which is returned: `folder`, or else `folder_2` and so on."""
    numbered = (Path(f"{folder}_{number}") if number > 1 else folder for number in count(1))
    backup = next(each for each in numbered if not each.exists())
    make_folder(backup)
    for path in paths:
        try:
            path.rename(backup / path.name)
        except OSError as error:
            raise MinimazeError(
                f"cannot move {path} to {backup}: {error.strerror}. Close it, if it is open."
            ) from None
    return backup
