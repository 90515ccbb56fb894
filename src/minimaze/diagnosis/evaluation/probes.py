"""Calling the student's function on the moves that Pacman chose, and on better ones."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

from minimaze.course.state import GameState
from minimaze.diagnosis.evaluation.incidents import GameMoment, Routes
from minimaze.pacman import Game, PacmanState, Turn, search_rounds
from minimaze.pacman.directions import STOP, Cell
from minimaze.pacman.explanation import is_same_value
from minimaze.play.escape import Survival
from minimaze.play.terms import Points, Terms
from minimaze.search.algorithms import Algorithm

Line = tuple[str, ...]  # every agent's actions in turn, from Pacman's
Choices = Callable[[PacmanState], Sequence[str]]


class NotANumberError(Exception):
    """The function returned `args[0]` for the arguments `args[1]`."""


class OtherScore(GameState):
    """A state that reports another score, to show whether the function uses it."""

    def getScore(self) -> float:  # noqa: N802
        return 2 * super().getScore() + 100


class StudentFunction:
    """The student's function, and the search that uses it.

    Without an `algorithm` it is a reflex agent's function, which takes a state and an action.
    """

    def __init__(self, function: Any, algorithm: Algorithm | None, depth: int) -> None:
        self.function, self.algorithm, self.depth = function, algorithm, depth
        self.terms = Terms(function)
        self.is_random = False  # if so, each call is given the same random numbers

    def arguments(self, state: PacmanState, action: str = STOP) -> tuple[Any, ...]:
        if self.is_random:
            random.seed(0)
        shown = state.copy_as(OtherScore if isinstance(state, OtherScore) else GameState)
        return (shown,) if self.algorithm else (shown, action)

    def value(self, state: PacmanState, action: str = STOP) -> float:
        value = self.function(*self.arguments(state, action))
        if not isinstance(value, Real) or value != value:
            raise NotANumberError(value, self.arguments(state, action))
        return float(value)

    def best_line(
        self, state: PacmanState, choices: Choices, algorithm: Algorithm | None = None
    ) -> tuple[Line, float]:
        """Return the line that the search expects, and its value, if Pacman keeps to `choices`.

        Another `algorithm` may be named: with "alphabeta", the ghosts do their worst.
        """
        if not self.algorithm:
            value, action = max((self.value(state, a), a) for a in choices(state))
            return (action,), value

        def order(turn: Any, actions: Sequence[str]) -> Sequence[str]:
            return actions if turn.agent else choices(turn.state)

        algorithm = algorithm or self.algorithm
        root = state.copy_as(PacmanState)
        found = search_rounds(root, algorithm, self.depth, self.value, order=order)
        return found.line, found.value

    def line_after(self, state: PacmanState, action: str, stops: bool = True) -> tuple[Line, float]:
        """Return the line that the search expects after `action`, and its value."""
        return self.best_line(state, lambda s: [action] if s == state else _actions(s, stops))

    def would_play(self, state: PacmanState, played: str, stops: bool) -> bool:
        """Return whether no move is worth more than `played`. Some searches never try Stop."""
        best = self.best_line(
            state, lambda s: _actions(s, stops and (s != state or played == STOP))
        )
        return is_same_value(self.line_after(state, played, stops)[1], best[1])


def _actions(state: PacmanState, stops: bool) -> list[str]:
    return [action for action in state.legal_actions() if stops or action != STOP] or [STOP]


@dataclass(frozen=True)
class IncidentProbe:
    """Two lines from one state: the one that he chose, and a better one. The ghosts reply alike.

    `ghosts` has a cell for each line, to which the ghosts are moved before the function sees them.
    Only the scared ones are moved, if there are any, unless `moves_all` is true.
    """

    evaluator: StudentFunction
    state: PacmanState
    chosen: Line
    better: Line
    ghosts: tuple[Cell, Cell] | None = None
    moves_all: bool = False

    def values(self) -> tuple[float, float]:
        return self.evaluator.value(*self._input(0)), self.evaluator.value(*self._input(1))

    def better_value(self) -> float:
        return self.evaluator.value(*self._input(1))

    def points(self) -> tuple[Points, Points]:
        """Return the same two values, term by term."""
        split, arguments = self.evaluator.terms.split, self.evaluator.arguments
        return split(*arguments(*self._input(0))), split(*arguments(*self._input(1)))

    def _input(self, side: int) -> tuple[PacmanState, str]:
        line = (self.chosen, self.better)[side]
        state = follow(self.state, line) if self.evaluator.algorithm else self.state
        if self.ghosts:
            timers = [ghost.scared_timer for ghost in state.ghosts]
            poses = [
                state.maze.tables.pose(self.ghosts[side], timer=timer)
                if timer or self.moves_all or not any(timers)
                else pose
                for pose, timer in zip(state.packed()[0][1:], timers, strict=True)
            ]
            state = edited(state, ghosts=poses)
        return state, line[0] if line else STOP

    def ends(self) -> tuple[PacmanState, PacmanState]:
        return follow(self.state, self.chosen), follow(self.state, self.better)

    def gain(self) -> float:
        """Return how much more the function gives for the better line."""
        chosen, better = self.values()
        return 0 if is_same_value(chosen, better) else better - chosen

    def with_other_score(self) -> "IncidentProbe":
        return replace(self, state=self.state.copy_as(OtherScore))

    def with_state(self, **changes: Any) -> "IncidentProbe":
        """Return this probe with its first state changed by `edited`."""
        return replace(self, state=edited(self.state, **changes))


def probe_towards(
    evaluator: StudentFunction, moment: GameMoment, routes: Routes, stops: bool
) -> IncidentProbe:
    """Return a probe of his line against a walk to the goal, and then to the nearest dot."""
    start = moment.state
    goal = moment.goal or routes.nearest_dot(start)

    def walk(state: PacmanState) -> list[str]:
        is_eaten = goal in {*start.dots, *start.capsules} - {*state.dots, *state.capsules}
        return [routes.towards(state, routes.nearest_dot(state) if is_eaten else goal)]

    better = evaluator.best_line(start, walk, "alphabeta")[0]
    own = evaluator.line_after(start, moment.played, stops)[0]
    chosen = [
        better[turn] if turn % start.num_agents and turn < len(better) else action
        for turn, action in enumerate(own)
    ]
    return IncidentProbe(evaluator, start, tuple(chosen), better)


def probe_death(evaluator: StudentFunction, moment: GameMoment, game: Game) -> IncidentProbe:
    """Return a probe of the line on which he died against one on which he lives."""
    start, survival = moment.state, Survival(moment.state.maze)

    def stay_alive(state: PacmanState) -> list[str]:
        actions, rounds = state.legal_actions(), evaluator.depth if state == start else 1
        return [action for action in actions if survival.after(state, action, rounds)] or actions

    better = evaluator.best_line(start, stay_alive, "alphabeta")[0]
    chosen = game.moves[(moment.move - 1) * start.num_agents :]
    return IncidentProbe(
        evaluator, start, tuple(chosen if evaluator.algorithm else chosen[:1]), better
    )


def follow(state: PacmanState, line: Line) -> PacmanState:
    """Return the state after a line. In a changed state, a ghost may need another action."""
    turn = Turn(state)
    for action in line:
        if legal := turn.actions():
            turn = turn.result(action if action in legal else legal[0])
    return turn.state


def edited(
    state: PacmanState,
    ghosts: Sequence[int] | None = None,
    dots: int | None = None,
    capsules: int | None = None,
) -> PacmanState:
    """Return the state with other ghosts, dots or capsules, given as in `state.packed()`."""
    poses, own_dots, own_capsules, *rest = state.packed()
    copy = PacmanState.__new__(PacmanState)
    poses = poses if ghosts is None else [poses[0], *ghosts]
    food = own_dots if dots is None else dots, own_capsules if capsules is None else capsules
    copy.__setstate__((state.maze, poses, *food, *rest))
    return copy
