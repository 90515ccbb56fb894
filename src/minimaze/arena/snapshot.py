"""A copy of the user's files that travels with the work.

Games are played in the copy on this machine too, so editing a file does not disturb a run.
"""

import os
import re
import sys
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from minimaze.play.lineup import Lineup
from minimaze.usercode.loader import clean_slate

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
        with working_in(self._copy_of(self.folder)), ExitStack() as cleanup:
            if self.files:  # if not, only our own agents play, and cleaning up slows short games
                cleanup.enter_context(clean_slate())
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
def working_in(folder: str) -> Iterator[None]:
    home = Path.cwd()
    os.chdir(folder)
    try:
        yield
    finally:
        os.chdir(home)
