"""Who plays on which maze, as plain data that can be stored or sent to another process."""

import inspect
from dataclasses import dataclass, field
from typing import Any

from minimaze.common.options import Options, check_options
from minimaze.course.game import Agent
from minimaze.errors import MinimazeError
from minimaze.pacman import Maze
from minimaze.pacman.courses import WYOMING, Course
from minimaze.pacman.game import DEFAULT_MAX_MOVES
from minimaze.pacman.state import DEFAULT_GHOSTS
from minimaze.play.loader import find
from minimaze.play.match import Match
from minimaze.usercode.randomness import course_generator
from minimaze.usercode.tracebacks import users_code


@dataclass(frozen=True)
class Lineup:
    """`pacman` and `ghost` are class names, or `file.py:Class`."""

    maze: Maze
    pacman: str
    options: Options = field(default_factory=dict)
    ghost: str = "RandomGhost"
    max_ghosts: int = DEFAULT_GHOSTS
    course: Course = WYOMING
    max_moves: int = DEFAULT_MAX_MOVES

    def match(
        self,
        timeout: float | None = None,
        catch_errors: bool = False,
        seed: int | str | None = None,
    ) -> Match:
        """Build new agents, ready to play. What they draw while being built is seeded too."""
        generator = course_generator(seed)
        pacman = build_pacman(self.pacman, self.options)
        ghost_class = agent_class(self.ghost, "ghost")
        count = min(self.max_ghosts, len(self.maze.ghost_starts))
        with users_code():
            ghosts = [ghost_class(index + 1) for index in range(count)]
        return Match(
            self.maze, pacman, ghosts, self.course, self.max_moves, timeout, catch_errors, generator
        )


def build_pacman(name: str, options: Options) -> Agent:
    pacman_class = agent_class(name, "agent")
    check_options(pacman_class, options)
    if pacman_class.__module__.startswith("minimaze.") and "evalFn" in options:
        function = find(str(options["evalFn"]), "evaluation function").value
        if inspect.isclass(function) or not callable(function):
            raise MinimazeError(f"{options['evalFn']} is not an evaluation function of a state.")
        options = options | {"evalFn": function}
    with users_code():
        agent: Agent = pacman_class(**options)
    return agent


def agent_class(name: str, kind: str) -> Any:
    found = find(name, kind).value
    if not (inspect.isclass(found) and hasattr(found, "getAction")):
        raise MinimazeError(f"{name} is not an agent: that is a class with a getAction method.")
    is_ghost = hasattr(found, "getDistribution")
    if is_ghost and kind != "ghost":
        raise MinimazeError(f"{name} is a ghost. Pass it with -g, and Pacman's class with -p.")
    if kind == "ghost" and not is_ghost and found.__module__.startswith("minimaze."):
        raise MinimazeError(f"{name} plays Pacman. Pass it with -p, and a ghost's class with -g.")
    return found
