"""Check a command's output files before it starts its work, and write them afterwards."""

import itertools
import os
from collections.abc import Collection, Iterable
from pathlib import Path

from minimaze.common.files import write_file
from minimaze.common.progress import notice
from minimaze.common.words import listed
from minimaze.errors import MinimazeError


def check_outputs(outputs: Iterable[Path], endings: Collection[str]) -> None:
    """Refuse a path that has none of these endings, or whose folder does not exist."""
    for path in outputs:
        if path.suffix.lower() not in endings:
            raise MinimazeError(f"cannot write {path}: end its name in {listed([*endings], 'or')}.")
        if not os.path.isdir(path.parent):  # noqa: PTH112 - Path.is_dir raises on a long name
            raise MinimazeError(f"cannot write {path}: there is no folder {path.parent}.")


def protect_inputs(outputs: Collection[Path], inputs: Iterable[Path]) -> None:
    """Refuse an output that would overwrite an input, also through a link."""
    for source, path in itertools.product(inputs, outputs):
        try:
            is_input = path.samefile(source)
        except OSError:  # one of them does not exist yet
            is_input = os.path.realpath(path) == os.path.realpath(source)
        if is_input:
            raise MinimazeError(f"-o {path} would overwrite an input. Choose another name.")


def save_output(path: Path, content: str | bytes) -> None:
    """Write a file that the user asked for, and say whether it replaced one."""
    verb = "Replaced" if os.path.lexists(path) else "Wrote"
    write_file(path, content)
    notice(f"{verb} {path}")
