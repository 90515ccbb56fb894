"""Who plays on which maze, and building those agents."""

import inspect
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from minimaze.common.options import Options, check_options, decimal, number_option, option_names
from minimaze.course.game import Agent
from minimaze.errors import MinimazeError, unknown_name
from minimaze.pacman import Maze
from minimaze.pacman.courses import WYOMING, Course
from minimaze.pacman.game import DEFAULT_MAX_MOVES
from minimaze.pacman.state import DEFAULT_GHOSTS
from minimaze.play.loader import find
from minimaze.play.match import Match
from minimaze.usercode.loader import import_file, read_constants
from minimaze.usercode.randomness import course_generator
from minimaze.usercode.tracebacks import users_code


@dataclass(frozen=True)
class Lineup:
    """A maze and its players. `pacman` and `ghost` are classes, class names or `file.py:Class`."""

    maze: Maze
    pacman: Any
    options: Options = field(default_factory=dict)
    ghost: Any = "RandomGhost"
    max_ghosts: int = DEFAULT_GHOSTS
    course: Course = WYOMING
    max_moves: int = DEFAULT_MAX_MOVES

    @property
    def label(self) -> str:
        """Pacman's name and options, as a report shows them."""
        # Not `format_options`, which would shorten depth=1 to depth.
        options = ",".join(f"{key}={name_of(value)}" for key, value in self.options.items())
        return f"{name_of(self.pacman)} {options}".strip()

    def match(
        self,
        timeout: float | None = None,
        catch_errors: bool = False,
        seed: int | str | None = None,
    ) -> Match:
        """Build new agents, ready to play. The seed is set before they are built."""
        generator = course_generator(seed)
        pacman = build_pacman(self.pacman, self.options)
        ghost_class = agent_class(self.ghost, "ghost")
        count = min(self.max_ghosts, len(self.maze.ghost_starts))
        with users_code():
            ghosts = [ghost_class(index + 1) for index in range(count)]
        return Match(
            self.maze, pacman, ghosts, self.course, self.max_moves, timeout, catch_errors, generator
        )


def build_pacman(name: str | type, options: Options) -> Agent:
    """Build Pacman's agent. An option may also name a constant at the top of the user's file."""
    pacman_class, options = agent_class(name, "agent"), dict(options)
    path, constants = find_constants(pacman_class, name, options)
    if path and constants:
        import_file(
            path, {key: _number(key, options.pop(key), constants[key]) for key in constants}
        )
        pacman_class = agent_class(name, "agent")
    check_options(pacman_class, options)
    if _is_ours(pacman_class) and isinstance(options.get("evalFn"), str):
        function = find(options["evalFn"], "evaluation function").value
        if inspect.isclass(function) or not callable(function):
            raise MinimazeError(f"{options['evalFn']} is not an evaluation function of a state.")
        options["evalFn"] = function
    with users_code():
        agent: Agent = pacman_class(**options)
    return agent


def find_constants(
    pacman_class: type, name: str | type, options: Options
) -> tuple[Path | None, dict[str, float]]:
    """Return the user's file, and the constants in it that `options` name.

    An option that a constructor takes is not a constant.
    The file is that of their agent, or of their evaluation function if the agent is ours.
    """
    constructors = (vars(each).get("__init__") for each in pacman_class.__mro__)
    signatures = [inspect.signature(each) for each in constructors if inspect.isfunction(each)]
    unknown = set(options).difference(*(signature.parameters for signature in signatures))
    source = options.get("evalFn") if _is_ours(pacman_class) else name
    if not unknown or not isinstance(source, str) or not (path := find(source).path):
        return None, {}
    constants, known = read_constants(path), option_names(pacman_class)
    if constants and known is not None and (neither := sorted(unknown - constants.keys())):
        kind = f"{pacman_class.__name__} option or constant"
        raise unknown_name(kind, neither[0], [*known, *constants])
    return path, {key: number for key, number in constants.items() if key in unknown}


def _number(name: str, value: object, default: float) -> float:
    number = number_option(name, value, decimal(-(10**12), 10**12))
    return int(number) if isinstance(default, int) and number.is_integer() else number


def _is_ours(agent: type) -> bool:
    return agent.__module__.startswith("minimaze.")


def agent_class(name: str | type, kind: str) -> Any:
    """Return the class that `name` means, checking that it is of this kind: "agent" or "ghost"."""
    found = find(name, kind).value if isinstance(name, str) else name
    name = name_of(name)
    if not (inspect.isclass(found) and hasattr(found, "getAction")):
        raise MinimazeError(f"{name} is not an agent: that is a class with a getAction method.")
    is_ghost = hasattr(found, "getDistribution")
    if is_ghost and kind != "ghost":
        raise MinimazeError(f"{name} is a ghost. Pass it with -g, and Pacman's class with -p.")
    if kind == "ghost" and not is_ghost and _is_ours(found):
        raise MinimazeError(f"{name} plays Pacman. Pass it with -p, and a ghost's class with -g.")
    return found


def name_of(part: object) -> str:
    """Return a class's or a function's name, or any other value as text."""
    return str(getattr(part, "__name__", part))
