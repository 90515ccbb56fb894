"""The process that runs a student's code. It reports what the code did, and judges nothing.

Jobs arrive, and messages leave, as JSON. A job's last message has the key "done".
"""

import io
import json
import os
import random
import reprlib
import sys
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import asdict
from enum import Enum
from importlib.machinery import ExtensionFileLoader
from pathlib import Path
from typing import Any, BinaryIO, NoReturn, TextIO, cast

from minimaze.course import names
from minimaze.course.state import GameState
from minimaze.diagnosis import treestate
from minimaze.diagnosis.state_trees import StateTree
from minimaze.grading import borrowing
from minimaze.grading.faults import Fault, FaultKind, InputError, MissingAgentError, fault_of
from minimaze.grading.ghosts import GhostTeam, engine_parts
from minimaze.pacman import Game, Maze, PacmanState
from minimaze.pacman.courses import COURSES
from minimaze.pacman.edition import Edition, edition_from_json
from minimaze.pacman.game import Watcher
from minimaze.pacman.maze import shared_maze
from minimaze.play.loader import SAME_AGENT
from minimaze.play.match import Match
from minimaze.usercode import loader, tracebacks
from minimaze.usercode.randomness import protect_games

REPORT_SECONDS = 0.2
NOT_GIVEN = Edition()


class Keyboard(io.TextIOBase):
    def read(self, size: int | None = -1, /) -> NoReturn:
        raise InputError("input() has nobody to ask while the code is graded.")

    readline = read


class Channel(io.RawIOBase):
    """Sends messages to the grader, and what the student's code prints, up to a limit."""

    def __init__(self, deliver: Callable[[bytes], None]) -> None:
        self._deliver = deliver
        self.room = 0  # characters that the present job may still print

    def send(self, **message: Any) -> None:
        self._deliver(json.dumps(message, default=_plain).encode())

    def write(self, data: Any, /) -> int:
        if self.room >= 0 and (text := bytes(data).decode(errors="replace")):
            self.send(printed=text[: self.room], dropped=len(text) > self.room)
            self.room -= len(text)
        return len(data)

    def writable(self) -> bool:
        return True

    def close(self) -> None:
        """Stay open. Students wrap sys.stdout.buffer again, and the old wrapper would close it."""

    def as_text(self) -> TextIO:
        stream = cast(BinaryIO, self)
        return io.TextIOWrapper(
            stream, "utf-8", "backslashreplace", newline="\n", write_through=True
        )


class Reporter(Watcher):
    """Sends a game's moves as it goes, so that the parent has them even if it must end us."""

    def __init__(self, channel: Channel, ghosts: GhostTeam) -> None:
        self.channel, self.ghosts = channel, ghosts
        self.sent, self.last = 0, time.monotonic()

    def update(self, game: Game) -> None:
        self.ghosts.check()
        if time.monotonic() - self.last > REPORT_SECONDS:
            self.finish(game)

    def finish(self, game: Game) -> None:
        self.channel.send(moves=game.moves[self.sent :], draws=self.ghosts.take_draws())
        self.sent, self.last = len(game.moves), time.monotonic()


class Jobs:
    """Each public method is a job. What it puts in `result` is sent back, even after a fault."""

    def __init__(self, channel: Channel, has_own_process: bool = False) -> None:
        self.channel, self.has_own_process = channel, has_own_process
        self.result: dict[str, Any] = {}
        self.edition: Edition = NOT_GIVEN
        self.path = Path()
        self.loaded = ExitStack()
        self.threads = threading.active_count()

    def run(self, job: dict[str, Any]) -> dict[str, Any]:
        """Do a job, and return its last message."""
        self.result, self.channel.room, fault = {}, job.pop("room"), None
        try:
            getattr(self, job.pop("job"))(**job)
        except BaseException as error:
            with borrowing.lifted():
                fault = fault_of(error, self.path.resolve().parent)
        if name := borrowing.take_borrowed():
            message = f"Your code hands its work to minimaze's own {name}."
            fault = Fault(FaultKind.BORROWED_CODE, message)
        return {"done": self.result, "fault": fault}

    def greet(self) -> None:
        """Do nothing. The reply shows that our own code has started."""

    def load(self, path: str, edition: dict[str, Any] | None = None) -> None:
        """Import the student's file in the grader's edition. A hand-in cannot choose another."""
        if self.edition is NOT_GIVEN:
            self.edition = edition_from_json(edition) if edition else Edition()
            loader.use_edition(self.edition)
            names.respell(treestate.MultiagentTreeState)
            if self.has_own_process:
                loader.install_modules_in_workers()
        self.path = Path(path)
        self.loaded.enter_context(loader.clean_slate())
        folder = f"{self.path.resolve().parent}{os.sep}"
        self.seeding_notes: list[str] = []
        protect_games(
            lambda file: file.startswith(folder) and tracebacks.is_users_file(file),
            self.seeding_notes.append,
        )
        self.engine = engine_parts()
        self.module = loader.import_file(self.path)
        if sys.modules.get("multiAgents") is sys.modules.get("minimaze.course.multiAgents"):
            sys.modules["multiAgents"] = self.module  # for helpers of a name_multiAgents.py
        sys.modules.setdefault(Path(self.edition.student_files[0]).stem, self.module)

    def unload(self) -> None:
        """Unload the student's file. The process is not clean if threads or C modules remain."""
        compiled = {
            name
            for name, module in list(sys.modules.items())
            if isinstance(getattr(module, "__dict__", {}).get("__loader__"), ExtensionFileLoader)
        }
        self.loaded.close()
        sys.stdout = sys.stderr = self.channel.as_text()
        os.chdir(self.path.parent)
        self.result["is_clean"] = (
            threading.active_count() == self.threads and compiled <= sys.modules.keys()
        )

    def call(self, pickled: str) -> None:
        """Run the function that `Student.call` sent. It gives no mark, so it may use our search."""
        import pickle  # most runs never need it

        with borrowing.lifted():
            function, arguments, keywords = pickle.loads(bytes.fromhex(pickled))
            self.result = asdict(function(self.module, *arguments, **keywords))

    def tree(self, agent: str, depth: int, tree: dict[str, Any]) -> None:
        log = treestate.Log(StateTree(**tree))
        random.seed(0)
        try:
            searcher = self._searcher(agent, depth, supply=bool(log.tree.supplied))
            action = searcher.getAction(treestate.MultiagentTreeState(log, log.tree.start))
            self.result |= _returned(action)
        finally:
            self.result |= log.as_json()

    def turns(
        self,
        agent: str,
        depth: int,
        maze: str,
        ghosts: int,
        seed: int,
        moves: list[str],
        most_states: list[int],
    ) -> None:
        """Ask for Pacman's action at each turn of a fixed game. Stop after too many states."""
        steps = self.result["steps"] = []
        player = self._build(agent, depth=depth)
        state = PacmanState(shared_maze(Maze(maze, rules=self.edition.rules)), ghosts)
        random.seed(seed)
        if hasattr(player, "registerInitialState"):
            player.registerInitialState(state.copy_as(GameState))
        for number, move in enumerate(moves):
            if not (mover := number % state.num_agents):
                # Put the generator in the state that the course's has after the ghosts' draws.
                random.seed(seed + len(steps))
                for _ in range(state.num_agents - 1 if steps else 0):
                    random.random()
                GameState.getAndResetExplored()
                action = player.getAction(state.copy_as(GameState))
                steps.append(_returned(action) | {"states": len(GameState.getAndResetExplored())})
                if steps[-1]["states"] > most_states[len(steps) - 1]:
                    return
            state = state.successor(mover, move)

    def line_up(
        self,
        agent: str,
        options: dict[str, Any],
        maze: str,
        ghosts: list[Any],
        order: str,
        seconds: float,
        seed: int,
        seed_again: bool,
    ) -> None:
        """Build the agents. `pacman.py` seeds before that, and a course's test seeds after."""
        random.seed(seed)
        player = self._build(agent, **options)
        if seed_again:
            random.seed(seed)
        self.ghosts = GhostTeam(ghosts, self.engine)
        self.match = Match(
            shared_maze(Maze(maze, rules=self.edition.rules)),
            player,
            self.ghosts.agents,
            COURSES[order],
            timeout=seconds,
            generator=self.ghosts,
            timer=time.process_time,
        )

    def play(self) -> None:
        game = self.match.play(Reporter(self.channel, self.ghosts))
        self.result["timed_out"] = bool(game.error)
        if self.seeding_notes:
            self.channel.send(note=self.seeding_notes[-1])

    def _build(self, name: str, /, **options: Any) -> Any:
        for each in (name, SAME_AGENT.get(name, name)):
            if hasattr(self.module, each):
                return getattr(self.module, each)(**options)
        raise MissingAgentError(f"{self.path.name} has no class {name}.")

    def _searcher(self, name: str, depth: int, supply: bool) -> Any:
        if not supply:
            return self._build(name, depth=depth)
        return treestate.with_supplied_evaluation(
            self.module, lambda: self._build(name, depth=depth), self.edition.spell
        )


def _plain(value: Any) -> Any:
    """Return an enum or a set in a form that JSON can hold."""
    return value.value if isinstance(value, Enum) else list(value)


def _returned(action: object) -> dict[str, Any]:
    return {
        "action": action[:200] if isinstance(action, str) else None,
        "shown": reprlib.repr(action),
    }


def main() -> None:
    import faulthandler

    from minimaze.usercode.confined import POLICY_VARIABLE, AuditHook
    from minimaze.usercode.supervised import ParentConnection

    if POLICY_VARIABLE in os.environ:
        # A student may use our base class, but a confined process cannot read its file.
        getattr(loader.course_module("multiAgents"), "MultiAgentSearchAgent", None)
    owner, myself = ParentConnection(), os.getpid()
    faulthandler.enable(owner.errors, all_threads=False)  # if Python dies, it names the line
    channel = Channel(owner.send)
    AuditHook.tell = lambda text: channel.send(note=text)
    sys.stdin = Keyboard()
    sys.breakpointhook = lambda *_, **__: input()  # the debugger would ask, and then exit
    sys.stdout = sys.stderr = channel.as_text()
    sys.dont_write_bytecode = True
    sys.argv = ["autograder.py"]
    jobs = Jobs(channel, has_own_process=True)
    with borrowing.forbidden():
        while True:
            last_message = jobs.run(json.loads(owner.receive()))
            if os.getpid() != myself:
                os._exit(0)  # the student's code forked
            channel.send(**last_message)
