"""The ghosts of a graded game, which play in the student's process and so must be checked.

Our ghosts report the numbers that they drew, and the grader works out their moves again. An
instructor's ghosts may draw in any way, so we check instead that their code is not replaced.
"""

import random
from collections.abc import Iterable, Sequence
from types import ModuleType
from typing import Any

from minimaze.course import ghostAgents, util
from minimaze.course.state import GameState
from minimaze.pacman import Game, ghosts
from minimaze.pacman.courses import Course

CHANGED = (
    "The ghosts did not move by their own rules. Remove the code that replaces a part of the "
    "ghosts or of the game."
)
Part = tuple[Any, str, object]  # a module or a class, a name in it, and that name's value
_draw = random.random  # taken before the student's code can replace it


class ChangedEngineError(Exception):
    def __init__(self) -> None:
        super().__init__(CHANGED)


def _parts(owners: Iterable[Any]) -> list[Part]:
    """Return each module's or class's functions and classes, as they are now."""
    return [
        (owner, name, part)
        for owner in owners
        for name, part in vars(owner).items()
        if callable(part)
    ]


def engine_parts() -> list[Part]:
    """Return the code that ghosts run on. Call it before the student's file is loaded."""
    classes = (vars(ghostAgents)[name] for name in ghostAgents.__all__)
    return _parts([ghostAgents, ghosts, random, util, *classes])


class GhostTeam:
    """The ghosts that a test lists, each as `suite.Ghost`, and their random number generator."""

    def __init__(self, listed: Sequence[Sequence[Any]], engine: Sequence[Part] = ()) -> None:
        self.agents = []
        self._draws: list[float] = []
        self._watched: list[Part] = []
        modules: dict[str, ModuleType] = {}
        for index, (kind, arguments, source) in enumerate(listed, start=1):
            if source and source not in modules:
                modules[source] = module = ModuleType("instructors_ghosts")
                exec(compile(source, "the instructor's ghosts", "exec"), vars(module))
                self._watched += [*engine, *_parts([module, *getattr(module, kind).__mro__])]
            self.agents.append(getattr(modules.get(source, ghostAgents), kind)(index, **arguments))

    def random(self) -> float:
        """Draw a number and record it. As in the courses, it comes from the global generator."""
        self._draws.append(_draw())
        return self._draws[-1]

    def take_draws(self) -> list[float]:
        draws, self._draws = self._draws, []
        return draws

    def check(self) -> None:
        if any(vars(owner).get(name) is not part for owner, name, part in self._watched):
            raise ChangedEngineError


class _Replayed:
    def __init__(self, draws: Iterable[float]) -> None:
        self._draws = iter(draws)

    def random(self) -> float:
        if (draw := next(self._draws, None)) is None:
            raise ChangedEngineError
        return draw


def play_again(
    game: Game,
    moves: Iterable[str],
    draws: Iterable[float],
    listed: Sequence[Sequence[Any]],
    course: Course,
) -> None:
    """Make the moves in `game`. Raise ChangedEngineError if our rules or ghosts disagree."""
    are_ours = not any(source for _, _, source in listed)
    agents = GhostTeam(listed).agents if are_ours else []
    generator = _Replayed(draws)
    for agent in agents:
        agent._course, agent._generator = course, generator
    for move in moves:
        turn = game.turn
        if game.ending or move not in game.state.legal_actions(turn):
            raise ChangedEngineError
        if turn and are_ours and agents[turn - 1].getAction(game.state.copy_as(GameState)) != move:
            raise ChangedEngineError
        game.push(move)
