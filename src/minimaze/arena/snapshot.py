"""A copy of the user's files that travels with the work.

Games are played in the copy on this machine too, so editing a file does not disturb a run.
"""

import os
import re
import sys
import sysconfig
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from minimaze.play.lineup import Lineup
from minimaze.usercode.clean_slate import engine_restored

_LIBRARIES = (
    *(Path(sysconfig.get_path(name)).resolve() for name in ("stdlib", "purelib", "platlib")),
    Path(sys.base_prefix, "DLLs"),
    Path(__file__).resolve().parents[1],
)
_roots: dict[str, Path] = {}  # where this process has unpacked each snapshot


@dataclass(frozen=True)
class Snapshot:
    """Every path is an absolute one on the user's machine."""

    folder: str  # the current one
    files: dict[str, bytes]
    named: dict[str, str]  # paths as typed in the lineups, and what they mean
    output_folders: list[str]
    search_path: list[str]
    python_path: list[str]
    identity: str = field(default_factory=lambda: uuid.uuid4().hex)

    @contextmanager
    def entered(self) -> Iterator[None]:
        """Work in the copy as if it were the user's disk, with none of their modules loaded."""
        if self.identity not in _roots:
            self._unpack()
        os.environ["PYTHONPATH"] = os.pathsep.join(map(self._copy_of, self.python_path))
        has_code = any(path.lower().endswith(".py") for path in self.files)
        engine = engine_restored() if has_code else nullcontext()  # it slows short games
        with fresh_start(self._copy_of(self.folder)), engine:
            sys.path[:0] = map(self._copy_of, self.search_path)
            yield

    def relocate(self, lineup: Lineup) -> Lineup:
        """The lineup, with the paths in it leading into the copy."""
        options = {key: self._relocate(value) for key, value in lineup.options.items()}
        pacman, ghost = self._relocate(lineup.pacman), self._relocate(lineup.ghost)
        return replace(lineup, pacman=pacman, ghost=ghost, options=options)

    def restore_paths(self, message: str) -> str:
        """A traceback that names the user's own files."""
        for path in (*self.files, self.folder):
            message = message.replace(self._copy_of(path), path)
        return message

    def _relocate(self, value: Any) -> Any:
        if not isinstance(value, (str, Path)):
            return value
        if str(value) in self.named:
            return type(value)(self._copy_of(self.named[str(value)]))
        file, _, member = str(value).rpartition(":")
        return f"{self._copy_of(self.named[file])}:{member}" if file in self.named else value

    def _copy_of(self, path: str) -> str:
        return str(_roots[self.identity].joinpath(*re.split(r"[\\/:]", path)))

    def _unpack(self) -> None:
        _roots[self.identity] = Path(tempfile.mkdtemp()).resolve()
        for folder in (self.folder, *self.output_folders):
            Path(self._copy_of(folder)).mkdir(parents=True, exist_ok=True)
        for path, content in self.files.items():
            copy = Path(self._copy_of(path))
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(content)


@contextmanager
def fresh_start(folder: str) -> Iterator[None]:
    """Work in `folder`, then forget the user's modules, so that the next game runs them anew."""
    known, search_path, home = set(sys.modules), sys.path[:], Path.cwd()
    recursion_limit = sys.getrecursionlimit()
    os.chdir(folder)
    try:
        yield
    finally:
        theirs = [name for name in sys.modules.keys() - known if users_paths(sys.modules[name])]
        for name in (*theirs, "multiAgents"):  # that name may stand for ours
            sys.modules.pop(name, None)
        sys.path[:] = search_path
        sys.setrecursionlimit(recursion_limit)
        os.chdir(home)


def users_paths(module: object) -> list[Path]:
    """A module's file, or a bare package's folders; nothing if it is an installed library's."""
    names = getattr(module, "__dict__", {})  # not getattr, which wakes lazy modules
    places = [names["__file__"]] if names.get("__file__") else names.get("__path__", [])
    paths = [Path(place).absolute() for place in places]
    return [path for path in paths if not is_library(path) and path.exists()]


def is_library(path: Path) -> bool:
    if {"site-packages", "dist-packages"}.intersection(path.parts):
        return True
    return any(map(path.resolve().is_relative_to, _LIBRARIES))
