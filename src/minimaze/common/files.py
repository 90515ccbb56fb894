"""Reading and writing users' files, with errors that name the file and the mend."""

import os
from collections.abc import Iterable
from pathlib import Path

from minimaze.errors import LimitError, MinimazeError


def read_text(path: Path, max_bytes: int) -> str:
    """A UTF-8 file's text, with plain line ends and no byte-order mark."""
    try:
        if path.stat().st_size > max_bytes:
            raise LimitError(f"{path} is over the limit of {max_bytes:,} bytes for such a file.")
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object[: error.start].count(b"\n") + 1
        raise MinimazeError(f"{path}, line {line}: not UTF-8 text. Save it as UTF-8.") from None
    except OSError as error:
        raise MinimazeError(f"cannot read {path}: {error.strerror}.") from None


def write_file(path: Path, content: str | bytes) -> None:
    """Create or replace a file in one step, so that a failed write leaves no half of it."""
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
    """Create the first of these files that does not exist yet, even against another run."""
    for path in names:
        try:
            path.touch(exist_ok=False)
            return path
        except FileExistsError:
            continue
        except OSError as error:
            raise MinimazeError(f"cannot write {path}: {error.strerror}.") from None
    raise MinimazeError(f"{path} exists. Name a new file.")
