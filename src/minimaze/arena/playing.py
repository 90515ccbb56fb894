"""One game in a worker, exactly as `minimaze play -s SEED` plays it.

It is played in a copy of the user's files, so editing one does not disturb a run.
"""

import os
import pickle
import random
import re
import sys
import tempfile
import uuid
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, redirect_stderr, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from minimaze.arena.results import Outcome, outcome_of
from minimaze.common.folders import working_in
from minimaze.errors import MinimazeError
from minimaze.pacman import Ending, Game, PacmanState
from minimaze.pacman.game import Watcher
from minimaze.play.lineup import Lineup, name_of
from minimaze.usercode.loader import clean_slate, install_modules
from minimaze.usercode.tracebacks import describe, users_code
from minimaze.usercode.watchdog import Watchdog
from minimaze.usercode.worker import end_me_after, retire

_roots: dict[str, Path] = {}  # where this process has unpacked each snapshot


@dataclass(frozen=True)
class Snapshot:
    """A copy of the user's files, for the workers. Paths are absolute, on the user's machine."""

    folder: str  # the current one
    files: dict[str, bytes]
    named: dict[str, str]  # paths as typed in the lineups, and what they mean
    output_folders: list[str]
    search_path: list[str]
    python_path: list[str]
    runs_users_code: bool
    our_agents: set[str]  # the names of those that play
    identity: str = field(default_factory=lambda: uuid.uuid4().hex)

    @contextmanager
    def entered(self) -> Iterator[None]:
        """Work in the copy as if it were the user's disk, with none of their modules loaded."""
        if self.identity not in _roots:
            self._unpack()
        os.environ["PYTHONPATH"] = os.pathsep.join(map(self._copy_of, self.python_path))
        with working_in(self._copy_of(self.folder)), ExitStack() as cleanup:
            if self.runs_users_code:  # cleaning up slows short games
                cleanup.enter_context(clean_slate())
                sys.path[:0] = map(self._copy_of, self.search_path)
            yield

    def relocate(self, lineup: Lineup) -> Lineup:
        """Return the lineup with its paths leading into the copy."""
        options = {key: self._relocate(value) for key, value in lineup.options.items()}
        pacman, ghost = self._relocate(lineup.pacman), self._relocate(lineup.ghost)
        return replace(lineup, pacman=pacman, ghost=ghost, options=options)

    def restore_paths(self, message: str) -> str:
        """Return a traceback with the user's own paths in place of the copy's."""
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


@dataclass(frozen=True)
class _Pickled(Lineup):
    """A lineup that holds objects, such as a notebook's class, on its way to a worker."""

    pickled: bytes = b""


def pack(lineup: Lineup) -> Lineup:
    """Return the lineup in a form that can be sent to a worker."""
    parts = lineup.pacman, lineup.ghost, *lineup.options.values()
    if all(isinstance(part, (str, int, float, Path, type(None))) for part in parts):
        return lineup
    import cloudpickle  # unlike pickle, it sends the code of what a notebook defines

    try:
        return _Pickled(lineup.maze, name_of(lineup.pacman), pickled=cloudpickle.dumps(lineup))
    except (TypeError, pickle.PicklingError) as error:
        raise MinimazeError(
            f"{lineup.label} cannot be sent to a worker, because of something that it uses: "
            f"{error}. Create that inside the class or the function."
        ) from None


def unpack(lineup: Lineup) -> Lineup:
    if isinstance(lineup, _Pickled):
        install_modules()
        with users_code():
            lineup = pickle.loads(lineup.pickled)
    return lineup


class _GameHolder(Watcher):
    """Holds the game, so that we still have it if an agent calls `sys.exit()`."""

    def __init__(self, lineup: Lineup) -> None:
        self.game = Game(PacmanState(lineup.maze))

    def start(self, game: Game) -> None:
        self.game = game


def play_game(
    snapshot: Snapshot, lineups: Sequence[Lineup], timeout: float | None, task: tuple[int, int]
) -> Outcome:
    """Play one game. `task` is a lineup's index and a seed."""
    lineup, seed = lineups[task[0]], task[1]
    holder, watchdog = _GameHolder(lineup), Watchdog(timeout, end_me_after)
    rng_state, modules = None, len(sys.modules)
    with redirect_stderr(sys.stdout), snapshot.entered():  # a worker's stdout goes nowhere
        try:
            match = snapshot.relocate(unpack(lineup)).match(timeout, catch_errors=True, seed=seed)
            match.on_tick = watchdog.tick
            rng_state = random.getstate()
            match.play(holder, watchdog)
        except BaseException as error:
            holder.game.error = str(error) if isinstance(error, MinimazeError) else describe(error)
    if holder.game.ending is Ending.TIMED_OUT:
        retire()  # which ends any thread or process that the agent has left running
    elif rng_state and len(sys.modules) > modules:
        # A library may draw from `random` when it is imported, which happens once in a process.
        # If building the agents again draws other numbers, the next game needs a new process.
        with redirect_stderr(sys.stdout), snapshot.entered(), suppress(BaseException):
            snapshot.relocate(unpack(lineup)).match(seed=seed)
        if random.getstate() != rng_state:
            retire()
    holder.game.error = holder.game.error and snapshot.restore_paths(holder.game.error)
    return outcome_of(holder.game)
