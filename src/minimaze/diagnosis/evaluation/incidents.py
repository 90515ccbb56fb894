"""Finding the moves at which Pacman lost points. Only the games are read, and no code is run."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum
from functools import reduce
from itertools import groupby
from math import inf
from operator import or_
from typing import NamedTuple

from minimaze.common.words import counted, listed
from minimaze.diagnosis.evaluation.advice import (
    MAX_FINDINGS,
    MOVES_AROUND,
    AdviceFindings,
    Incident,
    IncidentReplay,
)
from minimaze.diagnosis.evaluation.ledger import game_points
from minimaze.errors import LimitError
from minimaze.pacman import Ending, Game, Maze, PacmanState
from minimaze.pacman.directions import STOP, Cell, Point
from minimaze.pacman.explanation import MoveComparison
from minimaze.pacman.recording import rounds
from minimaze.pacman.state import nearest_cell
from minimaze.pacman.tables import TIMER_MASK
from minimaze.play.escape import Survival, last_escape

STALL_MOVES = 8  # wasted moves in a row that make a stall
NEAR = 4  # steps within which a ghost is a good reason to turn back
CATCH = 0.4  # a scared ghost is within reach at this many steps for each move on its timer
SHARE_OF_GHOSTS = 0.6  # about how many of the ghosts that he lets go a strong agent would eat


class IncidentKind(Enum):
    """The ways to lose points. Each value completes "He ... in 3 of 10 games"."""

    STALL = "stalled"
    CAPSULE = "missed a capsule"
    CHASE = "let a scared ghost escape"
    DEATH = "died though he had a safe move"
    TRAP = "was caught in a trap"


class GameMoment(NamedTuple):
    """A move that lost points. `goal` is a capsule or a ghost that it missed."""

    game: int  # counted from 1, as the move is
    move: int
    state: PacmanState
    played: str
    observed: str
    goal: Point | None = None

    def __str__(self) -> str:
        return f"Game {self.game}, move {self.move}: {self.observed}"


@dataclass
class Loss:
    """One incident: the points that it cost, and the moves in it that went wrong."""

    kind: IncidentKind
    points: float
    moments: list[GameMoment]


class Routes:
    """Shortest paths through a maze, cached."""

    def __init__(self, maze: Maze) -> None:
        self._maze = maze
        self.floor = [cell for cell, _ in maze.walk(maze.pacman_start)]
        self._steps: dict[Point, dict[Point, int]] = {}

    def steps(self, start: Point, end: Point) -> float:
        if start not in self._steps:
            self._steps[start] = dict(self._maze.walk(nearest_cell(start)))
        steps = self._steps[start]
        return steps[end] if end in steps else steps.get(nearest_cell(end), inf)

    def nearest_dot(self, state: PacmanState) -> Cell:
        here = state.pacman.position
        return min(state.dots, key=lambda dot: self.steps(here, dot))

    def towards(self, state: PacmanState, goal: Point) -> str:
        """Return Pacman's first action on the way to `goal`."""
        exits = self._maze.tables.exits(state.pacman.position)
        return min(state.legal_actions(), key=lambda a: (self.steps(goal, exits[a]), a == STOP))

    def danger(self, state: PacmanState) -> float:
        """Return the steps from Pacman to the nearest ghost that is not scared."""
        here, ghosts = state.pacman.position, state.ghosts
        return min(
            (self.steps(here, g.position) for g in ghosts if not g.scared_timer), default=inf
        )


class GameReview:
    """The losses in one game, for an agent that looks `depth` rounds ahead."""

    def __init__(self, game: Game, number: int, depth: int, routes: Routes) -> None:
        self._game, self._number, self._depth, self._routes = game, number, depth, routes
        self._states, self._played = rounds(game), game.moves[:: game.start.num_agents]
        self._rules = game.start.maze.rules
        self._places = [state.pacman.position for state in self._states]
        packed = [state.packed() for state in self._states]
        self._dots = [each[1] for each in packed]
        self._scared = [bool(reduce(or_, each[0]) & TIMER_MASK) for each in packed]

    def losses(self) -> list[Loss]:
        lost, stalls, death = game_points(self._game), list(self._stalls()), self._death()
        lost_by_ending = lost.deaths + lost.dots_left
        losses = [stall for stall, _ in stalls]
        if stalls and self._game.ending in (Ending.TIMED_OUT, Ending.MOVE_LIMIT):
            max(losses, key=lambda stall: stall.points).points += lost_by_ending
        elif (
            death
            and death.kind is IncidentKind.TRAP
            and stalls
            and stalls[-1][1] == len(self._played)
        ):
            losses[-1].points += lost_by_ending  # he waited until the ghosts came
        elif death:
            losses.append(Loss(death.kind, lost_by_ending, death.moments))
        return [*losses, *self._capsules(), *self._chases()]

    def _moment(self, index: int, observed: str, goal: Point | None = None) -> GameMoment:
        state, played = self._states[index], self._played[index]
        return GameMoment(self._number, index + 1, state, played, observed, goal)

    def _nears(self, index: int, goal: Point) -> bool:
        before, after = self._places[index : index + 2]
        return self._routes.steps(goal, after) < self._routes.steps(goal, before)

    def _stalls(self) -> Iterator[tuple[Loss, int]]:
        """Yield each stretch in which he ate nothing for too long, with its last move."""
        places = self._places
        stretches = groupby(range(len(self._played)), lambda i: (self._dots[i], self._scared[i]))
        for (_, is_scared), group in stretches:
            indexes = list(group)
            if is_scared or len(indexes) <= STALL_MOVES:
                continue
            start = self._states[indexes[0]]
            to_dot: dict[Point, int] = dict(start.maze.walk(*start.dots))
            wasted = len(indexes) - to_dot.get(places[indexes[0]], inf)
            if wasted >= STALL_MOVES:
                observed = f"He went {counted(len(indexes) - 1, 'move')} without eating a dot."
                off_path = [i for i in indexes if to_dot[places[i + 1]] >= to_dot[places[i]]]
                moments = [self._moment(index, observed) for index in off_path]
                yield (
                    Loss(IncidentKind.STALL, wasted * self._rules.move_cost, moments),
                    indexes[-1] + 1,
                )

    def _capsules(self) -> Iterator[Loss]:
        """Yield each capsule that he had in sight and never took."""
        ghosts = self._game.start.num_agents - 1
        worth = SHARE_OF_GHOSTS * ghosts * self._rules.ghost_points + self._rules.capsule_points
        for capsule in self._game.state.capsules:
            observed = "He was near a capsule, and he never took it."
            moments = [
                self._moment(index, observed, capsule)
                for index, place in enumerate(self._places[:-1])
                if self._routes.steps(capsule, place) <= self._depth
                and not (self._scared[index] or self._nears(index, capsule))
            ]
            if moments:
                yield Loss(IncidentKind.CAPSULE, worth, moments)

    def _chases(self) -> Iterator[Loss]:
        """Yield a loss for each time that he let the nearest scared ghost go, though in reach."""
        states, worth = self._states, SHARE_OF_GHOSTS * self._rules.ghost_points
        for ghost in range(self._game.start.num_agents - 1):
            moments = []
            for index in (i for i in range(len(self._played)) if self._scared[i]):
                state, after = states[index : index + 2]
                place, _, timer = state.ghosts[ghost]
                here, scared = state.pacman.position, (g for g in state.ghosts if g.scared_timer)
                steps = self._routes.steps(here, place)
                is_nearest = all(steps <= self._routes.steps(here, g.position) for g in scared)
                if is_nearest and steps <= CATCH * timer and not self._nears(index, place):
                    observed = f"A scared ghost was {counted(int(steps), 'step')} away."
                    moments.append(self._moment(index, observed, place))
                if timer > 1 and not after.ghosts[ghost].scared_timer:  # he ate it
                    moments = []
                elif moments and (timer == 1 or index == len(self._played) - 1):
                    yield Loss(IncidentKind.CHASE, worth, moments)
                    moments = []

    def _death(self) -> Loss | None:
        """Return the loss for his death. It is a trap if his search could see no safe move."""
        if not self._game.state.is_loss():
            return None
        survival, last = Survival(self._game.start.maze), len(self._played) - 1
        with suppress(LimitError):
            for index in range(max(0, last + 1 - self._depth), last + 1):
                state = self._states[index]
                safe = [a for a in state.legal_actions() if survival.after(state, a, self._depth)]
                if safe and self._played[index] not in safe:
                    observed = (
                        f"{self._played[index]} led to his death, but after {listed(safe, 'or')} "
                        f"no ghost could have caught him for {counted(self._depth, 'move')}."
                    )
                    return Loss(IncidentKind.DEATH, 0, [self._moment(index, observed)])
            observed = "A ghost caught him, and no move was sure to save him."
            return Loss(IncidentKind.TRAP, 0, [self._moment(last, observed)])
        return None


def find_losses(
    games: Sequence[Game], depth: int, routes: Routes
) -> dict[IncidentKind, list[Loss]]:
    """Return the incidents of all the games, by their kind."""
    losses: dict[IncidentKind, list[Loss]] = {kind: [] for kind in IncidentKind}
    for number, game in enumerate(games, start=1):
        for loss in GameReview(game, number, depth, routes).losses():
            losses[loss.kind].append(loss)
    return losses


def incident(
    games: Sequence[Game], moment: GameMoment, terms: MoveComparison | None = None
) -> Incident:
    """Return the incident for a moment, with the moves that its replay needs."""
    game = games[moment.game - 1]
    maze, agents = game.start.maze, game.start.num_agents
    moves = game.moves[: (moment.move + MOVES_AROUND) * agents]
    replay = IncidentReplay(str(maze), maze.rules, agents - 1, moves)
    return Incident(moment.game, moment.move, moment.observed, terms, replay)


def without_causes(games: Sequence[Game]) -> AdviceFindings:
    """Return examples of lost points, using only the games and no code of the agent."""
    losses = find_losses(games, 1, Routes(games[0].start.maze))
    return AdviceFindings(incidents=example_incidents(losses, games))


def example_incidents(
    losses: dict[IncidentKind, list[Loss]], games: Sequence[Game]
) -> list[Incident]:
    """Return one example of each of the two costliest kinds of loss.

    Deaths are one kind here, because the depth of his search may be unknown.
    """
    died = sum(game.state.is_loss() for game in games)
    summary = f"He died in {died} of {counted(len(games), 'game')}."
    groups = {summary: losses[IncidentKind.DEATH] + losses[IncidentKind.TRAP]}
    for kind in filter(losses.get, (IncidentKind.STALL, IncidentKind.CAPSULE, IncidentKind.CHASE)):
        groups[how_often(losses[kind], games)] = losses[kind]
    ranked = sorted(filter(groups.get, groups), key=lambda each: -total_points(groups[each]))
    return [costliest(groups[each], games, each) for each in ranked[:MAX_FINDINGS]]


def costliest(losses: list[Loss], games: Sequence[Game], summary: str) -> Incident:
    """Return the costliest loss as an example of `summary`. A death is shown at his last chance."""
    loss = max(losses, key=lambda loss: loss.points)
    moment = loss.moments[0]
    if loss.kind in (IncidentKind.DEATH, IncidentKind.TRAP):
        game, nodes = games[moment.game - 1], sum(len(game.moves) for game in games)
        if escape := last_escape(rounds(game), game.moves[:: game.start.num_agents], nodes):
            moment = moment._replace(move=escape.move, observed=str(escape))
    return incident(games, moment._replace(observed=f"{summary} {moment}"))


def how_often(losses: list[Loss], games: Sequence[Game]) -> str:
    count = len({loss.moments[0].game for loss in losses})
    return f"He {losses[0].kind.value} in {count} of {counted(len(games), 'game')}."


def total_points(losses: list[Loss]) -> float:
    return sum(loss.points for loss in losses)
