"""Saving in a recording which code played, and loading that same code again."""

import hashlib
import importlib
import re
import sys
from dataclasses import dataclass
from importlib.util import decode_source
from pathlib import Path
from typing import Any

from minimaze.common.options import Options, option_names
from minimaze.common.packages import left_out
from minimaze.common.progress import notice
from minimaze.course import multiAgents
from minimaze.course.game import Agent
from minimaze.errors import MinimazeError, unknown_name
from minimaze.pacman import Game
from minimaze.pacman.game import Watcher
from minimaze.pacman.recording import AgentSource, Recording, save_recording
from minimaze.play import loader
from minimaze.play.lineup import build_pacman
from minimaze.play.match import Match
from minimaze.play.releases import plays_as_in

# Text that may be module.name or file:name, unlike a number such as 0.5.
_NAMES_CODE = re.compile(r"[.:][^\W\d]")


class CodeNotGivenError(MinimazeError):
    """The game was played by the user's code, which was not passed with -p or -a."""


class GameRecorder(Watcher):
    """Saves each game of a run as a new file in the current folder, however it ends."""

    def __init__(
        self, match: Match, options: Options | None, seed: int | str | None, number: int
    ) -> None:
        options = _visible_options(match.pacman) if options is None else options
        pacman = source_of(type(match.pacman), options)
        ghosts = tuple(source_of(type(ghost)) for ghost in match.ghosts)
        evaluation = None
        if pacman.file is None and "evalFn" in options and "weights" not in options:
            function = getattr(match.pacman, "evaluationFunction", None)
            name = re.split("[:.]", str(options["evalFn"]))[-1]
            evaluation = None if _is_built_in(function) else source_of(function, name=name)
        self._players = pacman, ghosts[: len(match.maze.ghost_starts)], evaluation
        self._course, self._seed, self._number = match.course, seed, number

    def finish(self, game: Game) -> None:
        recording = Recording(game, *self._players, self._course, self._seed, self._number)
        self._number += 1
        print(f"Recorded in {save_recording(recording)}", flush=True)


def _visible_options(agent: Any) -> Options:
    """Return the options that can be read from an agent that a script built."""
    function = getattr(agent, "evaluationFunction", None)
    names = [name for name, each in _built_in().items() if each is function]
    seen = {
        "depth": getattr(agent, "depth", None),
        "evalFn": names[0] if names else getattr(function, "__name__", None),
    }
    takes = option_names(type(agent)) or []
    return {key: str(value) for key, value in seen.items() if value and key in takes}


def source_of(code: Any, options: Options | None = None, name: str = "") -> AgentSource:
    """Return the name of a class or function, and the user's file that holds it."""
    name = name or code.__name__
    if _is_built_in(code):
        return AgentSource(name, options=options or {})
    home = sys.modules.get(code.__module__)
    if code.__module__.startswith("minimaze."):  # an object that they built from our parts
        modules = [m for key, m in sys.modules.items() if not key.startswith("minimaze")]
        home = next((m for m in modules if getattr(m, "__dict__", {}).get(name) is code), None)
    path = Path(getattr(home, "__file__", None) or "")
    if not path.is_file():  # typed into a notebook, say
        return AgentSource(name, "", "", options or {})
    lines = decode_source(path.read_bytes()).rstrip()
    return AgentSource(name, path.name, hashlib.sha256(lines.encode()).hexdigest(), options or {})


@dataclass(frozen=True)
class RecordedAgent:
    """A function that builds the agent. `changed` names any code changed since the game."""

    agent: str | type
    options: Options
    changed: str | None

    def __call__(self) -> Agent:
        return build_pacman(self.agent, self.options)


def recorded_agent(
    recording: Recording, passed: str | None = None, given: Options | None = None
) -> RecordedAgent:
    """Return a function that builds the agent that played.

    `passed` and `given` are the user's -p and -a.
    The user's code runs only if they pass it, and ours is never used in its place.
    """
    pacman, evaluation = recording.pacman, recording.evaluation
    options = dict(pacman.options)
    for key, value in (given or {}).items():
        if options.get(key) != value:
            raise MinimazeError(f"this game was not played with {key}={value}. Leave it out of -a.")
    file, _, name = (passed or "").rpartition(":")
    if passed and passed.lower().endswith(".py"):
        file, name = passed, pacman.name
    if passed is None and (users_code := pacman if pacman.file is not None else evaluation):
        raise CodeNotGivenError(
            f"The reasons need {users_code.name} from {users_code.file or 'your own code'}, and a "
            f"recording never runs code by itself. Add -p {users_code.file or 'FILE.py'} to run it."
        )

    changed = None
    if pacman.file is None:
        agent = agent_class = _load_built_in(pacman.name, "agent")
        if not isinstance(agent_class, type) or hasattr(agent_class, "getDistribution"):
            raise MinimazeError(f"the recording's Pacman, {pacman.name}, is not an agent.")
        if name and _built_in().get(name) is not agent_class:
            raise MinimazeError(f"this game was played by {pacman.name}, not by {name}.")
        if not plays_as_in(pacman.name, recording.release):
            changed = f"minimaze's {pacman.name}"
        if evaluation:
            options["evalFn"] = f"{file}:{evaluation.name}".removeprefix(":")
            function = _load_users_code(evaluation, options["evalFn"], "evaluation function")
            changed = _changed_file(evaluation, function) or changed
        elif "evalFn" in options:
            options["evalFn"] = _load_built_in(str(options["evalFn"]), "evaluation function")
    else:
        agent = f"{file}:{name}".removeprefix(":")
        agent_class = _load_users_code(pacman, agent, "agent")
        if getattr(agent_class, "__name__", name) != pacman.name:
            raise MinimazeError(f"this game was played by {pacman.name}, not by {name}.")
        changed = _changed_file(pacman, agent_class)
        for key, value in pacman.options.items():
            if key not in (given or {}) and _NAMES_CODE.search(str(value)):
                raise CodeNotGivenError(
                    f"The recording's option {key} may name more code to run. "
                    f"If you trust it, add -a {key}={value}"
                )
    make = RecordedAgent(agent, options, changed)
    make()  # so that a bad option is reported once, and at once
    return make


def _load_users_code(source: AgentSource, name: str, kind: str) -> Any:
    found = loader.find(name, kind)
    if found.path is None or _is_built_in(found.value):
        raise CodeNotGivenError(
            f"The reasons need your own {source.name}, from {source.file}, and minimaze's cannot "
            "stand in for it. Give -p the path of that file."
        )
    return found.value


def _changed_file(recorded: AgentSource, code: Any) -> str | None:
    now = source_of(code, name=recorded.name)
    if now.sha256 == recorded.sha256:
        return None
    notice(f"warning: {now.file} has changed since this game, so its reasons may differ.")
    return now.file


def _load_built_in(name: str, kind: str) -> Any:
    known = _built_in()
    if name not in known and name in multiAgents.SOLVED:
        raise CodeNotGivenError(left_out(f"The built-in {name}, which played this game,"))
    if name not in known:
        raise unknown_name(f"built-in {kind}", name, known)
    return known[name]


def _is_built_in(code: Any) -> bool:
    return any(code is each for each in _built_in().values())


def _built_in() -> dict[str, Any]:
    modules = [importlib.import_module(f"minimaze.course.{name}") for name in loader.AGENT_MODULES]
    return {name: getattr(module, name) for module in modules for name in module.__all__}
