"""The last move at which Pacman could still have avoided his death."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import reduce
from operator import or_
from typing import NamedTuple

from minimaze.common.words import counted, listed
from minimaze.errors import LimitError
from minimaze.pacman import Maze, PacmanState
from minimaze.pacman.directions import Cell, manhattan
from minimaze.pacman.tables import SPOT_SHIFT

MAX_ROUNDS_BACK = 25
MAX_NODES = 100_000  # for each margin
# An escape must last some rounds past the real death, or it may only delay the death.
# The shorter margin is used when a longer one takes too many nodes.
MARGINS = (6, 3)


class Escape(NamedTuple):
    """At `move`, each of `actions` keeps him alive for `rounds`, whatever the ghosts do.

    A search of `depth` rounds is the shallowest to see that the move played does not.
    """

    move: int
    actions: list[str]
    rounds: int
    depth: int

    def __str__(self) -> str:
        return (
            f"Move {self.move} was his last chance: {listed(self.actions, 'or')} would have kept "
            f"him alive for at least {counted(self.rounds, 'move')}, whatever the ghosts did. "
            f"A search of depth {self.depth} would have seen the danger in the move that he made."
        )


def last_escape(
    states: Sequence[PacmanState], played: Sequence[str], max_nodes: int = MAX_NODES
) -> Escape | None:
    """Return the last escape in a lost game. In `states[i]`, Pacman played `played[i]`."""
    for margin in MARGINS:
        survives = Survival(states[0].maze, max_nodes).after
        with suppress(LimitError, RecursionError):
            for index in reversed(range(len(played))[-MAX_ROUNDS_BACK:]):
                state, rounds = states[index], len(played) - index + margin
                others = [action for action in state.legal_actions() if action != played[index]]
                if safe := [action for action in others if survives(state, action, rounds)]:
                    depths = range(1, rounds + 1)
                    depth = next(d for d in depths if not survives(state, played[index], d))
                    return Escape(index + 1, safe, rounds, depth)
            return None
    return None


class Survival:
    """A minimax search that asks only whether Pacman stays alive.

    Without a score, many lines lead to the same few positions, and each is searched only
    once. Sets of places are bit masks over the maze's spots.
    """

    def __init__(self, maze: Maze, max_nodes: int = MAX_NODES) -> None:
        self._tables = maze.tables
        self._floor = self._mask(cell for cell, _ in maze.walk(maze.pacman_start))
        self._cache: dict[tuple[int, ...], bool] = {}
        self._threats: dict[tuple[int, int], int] = {}
        self._nodes_left = max_nodes

    def after(self, state: PacmanState, action: str, rounds: int) -> bool:
        """Return whether he can stay alive for `rounds` after `action`, whatever the ghosts do."""
        return self._survives(state.successor(0, action), 1, rounds)

    def _survives(self, state: PacmanState, agent: int, rounds: int) -> bool:
        self._nodes_left -= 1
        if self._nodes_left < 0:
            raise LimitError("the search for an escape is too large.")
        if state.is_over():
            return state.is_win()
        if agent == state.num_agents:
            return self._has_safe_move(state, rounds - 1)
        replies = [state.successor(agent, action) for action in state.legal_actions(agent)]
        if len(replies) > 1:
            replies.sort(key=lambda reply: _ghost_distances(reply)[agent - 1])
        return all(self._survives(reply, agent + 1, rounds) for reply in replies)

    def _has_safe_move(self, state: PacmanState, rounds: int) -> bool:
        poses, dots, capsules, *_ = state.packed()
        could_win = dots.bit_count() <= rounds
        key = rounds, capsules, dots * could_win, poses[0] >> SPOT_SHIFT, *poses[1:]
        if key not in self._cache:
            self._cache[key] = self._has_clear_path(state, poses, rounds) or any(
                self._survives(step, 1, rounds) for step in _farthest_from_ghosts_first(state)
            )
        return self._cache[key]

    def _has_clear_path(self, state: PacmanState, poses: list[int], rounds: int) -> bool:
        """Return whether some walk stays where no ghost can be. It is quicker than a search."""
        floor = self._floor & ~self._mask(state.capsules)  # eating one changes how the ghosts move
        places, across = 1 << (poses[0] >> SPOT_SHIFT), 2 * self._tables.column
        for moves in range(rounds):
            places |= places << 2 | places >> 2 | places << across | places >> across
            places &= floor
            for ghost in poses[1:]:
                places &= ~(self._threat(ghost, moves) | self._threat(ghost, moves + 1))
            if not places:
                return False
        return True

    def _threat(self, ghost: int, moves: int) -> int:
        """Return the places that a ghost in this pose may touch after that many moves."""
        if (ghost, moves) not in self._threats:
            if moves:
                onward = self._tables.ghost_moves[ghost].values()
                threat = reduce(or_, (self._threat(pose, moves - 1) for pose in onward))
            else:
                threat = sum(1 << (ghost >> SPOT_SHIFT) + gap for gap in self._tables.touching)
            self._threats[ghost, moves] = threat
        return self._threats[ghost, moves]

    def _mask(self, cells: Iterable[Cell]) -> int:
        return sum(1 << self._tables.spot(cell) for cell in cells)


def _farthest_from_ghosts_first(state: PacmanState) -> list[PacmanState]:
    steps = [state.successor(0, action) for action in state.legal_actions()]
    return sorted(steps, key=lambda step: -min(_ghost_distances(step), default=0))


def _ghost_distances(state: PacmanState) -> list[float]:
    pacman = state.pacman.position
    return [manhattan(pacman, ghost.position) for ghost in state.ghosts]
