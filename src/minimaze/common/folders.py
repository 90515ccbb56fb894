"""Create folders and replace their contents, without losing any of the user's files."""

import json
import os
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from minimaze.errors import MinimazeError

_DRAFT = ".minimaze-draft"  # new contents that are still being written
_READY = ".minimaze-ready"  # new contents that are complete, and must be put in place


def cache_folder() -> Path:
    """Return the folder for files that minimaze can get again, such as downloads."""
    home = os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA")
    return Path(home or Path.home() / ".cache").absolute() / "minimaze"


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise MinimazeError(f"cannot make the folder {folder}: {error.strerror}.") from None


def write_files(files: Mapping[str, bytes], folder: Path) -> None:
    """Write files below `folder`. Each is named by its path, with forward slashes."""
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


@contextmanager
def working_in(folder: str | Path) -> Iterator[None]:
    """Make `folder` the current one until the block ends, as Python 3.11's `chdir` does."""
    before = Path.cwd()
    os.chdir(folder)
    try:
        yield
    finally:
        os.chdir(before)


def unused_name(path: Path) -> Path:
    """Return `path` if nothing is there, or else `path_2`, `path_3` and so on."""
    numbered = (Path(f"{path}_{number}") if number > 1 else path for number in count(1))
    return next(each for each in numbered if not each.exists())


@contextmanager
def replacing(folder: Path, remove: Iterable[str] = (), backup: str = "") -> Iterator[Path]:
    """Yield an empty draft folder. When the block ends, move its entries into `folder`.

    They replace the entries with the same names, and the entries in `remove` are removed. If
    `backup` is given, the old entries are kept in `folder / backup`.

    If the block fails or the process is killed during it, nothing changes. If it is killed while
    the entries are moved, `finish_replacing` completes the move. So call that before you read.
    """
    make_folder(folder)
    finish_replacing(folder)
    draft = folder / _DRAFT
    try:
        shutil.rmtree(draft, ignore_errors=True)
        (draft / "new").mkdir(parents=True)
        yield draft / "new"
        names = sorted(path.name for path in (draft / "new").iterdir())
        plan = {"new": names, "remove": sorted({*remove} - {*names}), "backup": backup}
        (draft / "plan.json").write_text(json.dumps(plan), encoding="utf-8")
        draft.rename(folder / _READY)
    except OSError as error:
        raise MinimazeError(f"cannot write into {folder}: {error.strerror}.") from None
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    finish_replacing(folder)


def finish_replacing(folder: Path) -> None:
    """Move a finished draft into `folder`, if there is one. It is safe to call again."""
    ready = folder / _READY
    if not ready.is_dir():
        return
    plan = json.loads((ready / "plan.json").read_text(encoding="utf-8"))
    old = folder / plan["backup"] if plan["backup"] else ready / "old"
    waiting = [name for name in plan["new"] if (ready / "new" / name).exists()]
    for name in [*plan["remove"], *waiting]:
        try:
            if os.path.lexists(folder / name):
                old.mkdir(parents=True, exist_ok=True)
                (folder / name).rename(unused_name(old / name))
            if name in waiting:
                (ready / "new" / name).rename(folder / name)
        except OSError as error:
            raise MinimazeError(
                f"cannot replace {folder / name}: {error.strerror}. "
                "Close it, if it is open, and run the command again."
            ) from None
    shutil.rmtree(folder / _DRAFT, ignore_errors=True)
    ready.rename(folder / _DRAFT)  # so that a kill never leaves half of the plan
    shutil.rmtree(folder / _DRAFT, ignore_errors=True)
