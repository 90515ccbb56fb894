"""A position in Pacman, and the rules that lead from one to the next."""

from functools import lru_cache
from itertools import compress
from typing import Any, NamedTuple, TypeVar

from minimaze.common.forwarding import picture
from minimaze.errors import MinimazeError
from minimaze.pacman.directions import NORTH, SOUTH, WEST, Cell, Point
from minimaze.pacman.maze import Maze
from minimaze.pacman.tables import NOTHING, SPOT_SHIFT, TIMER_MASK, Tables

MOVE_COST, DOT_POINTS, GHOST_POINTS, WIN_POINTS, DEATH_COST = 1, 10, 200, 500, 500
SCARED_TIME = 40
DEFAULT_GHOSTS = 4
PLAYING, WON, LOST = 0, 1, -1

Self = TypeVar("Self", bound="PacmanState")
_new = object.__new__


class IllegalMoveError(MinimazeError):
    """The action is not among the agent's legal ones."""


class Piece(NamedTuple):
    """Pacman or a ghost, as it stands."""

    position: Point
    heading: str
    scared_timer: int


class PacmanState:
    """An immutable, hashable position. Agent 0 is Pacman; the ghosts count from 1.

    `PacmanState(maze)` is the start of a game with at most `ghosts` of the maze's ghosts.
    """

    # The dots and capsules left are bit masks over the maze's own lists of them.
    __slots__ = ("_capsules", "_dots", "_eaten", "_outcome", "_poses", "_score", "_tables")

    def __init__(self, maze: Maze, ghosts: int = DEFAULT_GHOSTS) -> None:
        self._tables = maze.tables
        self._poses = maze.tables.homes[: 1 + ghosts]
        self._dots = (1 << len(maze.dots)) - 1
        self._capsules = (1 << len(maze.capsules)) - 1
        self._score = 0.0
        self._eaten = 0
        self._outcome = PLAYING

    # The course's state aliases these two methods, so `agentIndex` is spelt as students pass it.
    def legal_actions(self, agentIndex: int = 0) -> list[str]:
        """A new list, in the order West, Stop, East, North, South; empty once the game is over."""
        if self._outcome:
            return []
        try:
            pose = self._poses[agentIndex]
        except IndexError:
            raise self._no_such_agent(agentIndex) from None
        return [*(self._tables.ghost_moves if agentIndex else self._tables.pacman_moves)[pose]]

    def successor(self: Self, agentIndex: int, action: str) -> Self:
        """The state after one agent's move."""
        # Every search spends its time here, so the common cases make no further call.
        if self._outcome:
            raise self._illegal(agentIndex, action)
        child = _new(self.__class__)
        child._tables = tables = self._tables
        child._poses = poses = self._poses.copy()
        child._dots = self._dots
        child._capsules = self._capsules
        child._score = self._score
        child._eaten = self._eaten
        child._outcome = PLAYING
        try:
            if agentIndex > 0:
                poses[agentIndex] = pose = tables.ghost_moves[poses[agentIndex]][action]
                if (pose >> SPOT_SHIFT) - (poses[0] >> SPOT_SHIFT) in tables.touching:
                    child._collide(agentIndex)
                return child
            if agentIndex < 0:
                raise IndexError(agentIndex)
            poses[0], dot, capsule = tables.pacman_moves[poses[0]][action]
        except (LookupError, TypeError):
            raise self._illegal(agentIndex, action) from None

        child._score -= MOVE_COST
        if dot != NOTHING and self._dots >> dot & 1:
            child._dots ^= 1 << dot
            child._score += DOT_POINTS
            if not child._dots:
                child._score += WIN_POINTS
                child._outcome = WON
        elif capsule != NOTHING and self._capsules >> capsule & 1:
            child._capsules ^= 1 << capsule
            poses[1:] = [pose & ~TIMER_MASK | SCARED_TIME for pose in poses[1:]]
        spot = poses[0] >> SPOT_SHIFT
        for pose in poses[1:]:
            agentIndex += 1
            if (pose >> SPOT_SHIFT) - spot in tables.touching:
                child._collide(agentIndex)
        return child

    def _collide(self, ghost: int) -> None:
        if self._poses[ghost] & TIMER_MASK:
            self._score += GHOST_POINTS
            self._eaten += 1
            self._poses[ghost] = self._tables.homes[ghost]
        elif self._outcome != WON:
            self._score -= DEATH_COST
            self._outcome = LOST

    def _illegal(self, agent: int, action: object) -> IllegalMoveError:
        if self._outcome:
            return IllegalMoveError("the game is over in this state, so it has no successor.")
        if not isinstance(agent, int) or agent not in range(len(self._poses)):
            return self._no_such_agent(agent)
        legal = ", ".join(PacmanState.legal_actions(self, agent))
        return IllegalMoveError(f"{action!r} is not legal for agent {agent} here. Legal: {legal}.")

    def _no_such_agent(self, agent: object) -> IllegalMoveError:
        last = len(self._poses) - 1
        return IllegalMoveError(f"there is no agent {agent!r}: the agents are 0 to {last}.")

    def is_win(self) -> bool:
        return self._outcome == WON

    def is_loss(self) -> bool:
        return self._outcome == LOST

    def is_over(self) -> bool:
        return self._outcome != PLAYING

    @property
    def maze(self) -> Maze:
        return self._tables.maze

    @property
    def score(self) -> float:
        return self._score

    @property
    def num_agents(self) -> int:
        return len(self._poses)

    @property
    def ghosts_eaten(self) -> int:
        return self._eaten

    @property
    def pacman(self) -> Piece:
        return Piece(*self._tables.unpacked[self._poses[0]])

    @property
    def ghosts(self) -> tuple[Piece, ...]:
        return tuple(Piece(*self._tables.unpacked[pose]) for pose in self._poses[1:])

    @property
    def dots(self) -> tuple[Cell, ...]:
        return dots_left(self._tables, self._dots)

    @property
    def capsules(self) -> tuple[Cell, ...]:
        return capsules_left(self._tables, self._capsules)

    def packed(self) -> tuple[list[int], int, int, float, int, int]:
        """Poses, dots, capsules, score, ghosts eaten and outcome, as the kernels take them."""
        return [*self._poses], self._dots, self._capsules, self._score, self._eaten, self._outcome

    def copy_as(self, kind: type[Self]) -> Self:
        """The same position, as an object of the given class."""
        twin = _new(kind)
        twin.__setstate__((self._tables.maze, *PacmanState.packed(self)))
        return twin

    def __getstate__(self) -> tuple[Any, ...]:
        return self._tables.maze, *PacmanState.packed(self)

    def __setstate__(self, fields: tuple[Any, ...]) -> None:
        maze, self._poses, self._dots, self._capsules, *totals = fields
        self._score, self._eaten, self._outcome = totals
        self._tables = maze.tables

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, PacmanState)
            and self._poses == other._poses
            and self._score == other._score
            and self._dots == other._dots
            and self._capsules == other._capsules
            and (self._tables is other._tables or self._tables.maze == other._tables.maze)
        )

    def __hash__(self) -> int:
        return hash((self._dots, self._capsules, self._score, *self._poses))

    def __str__(self) -> str:
        """The board as the course draws it in text, with Pacman as an open mouth."""
        state = self.copy_as(PacmanState)
        symbols: dict[Point, str] = dict.fromkeys(state.maze.walls, "%")
        symbols.update(dict.fromkeys(state.dots, "."))
        symbols.update(dict.fromkeys(state.capsules, "o"))
        mouths = {NORTH: "v", SOUTH: "^", WEST: ">"}
        symbols[state.pacman.position] = mouths.get(state.pacman.heading, "<")
        symbols.update({nearest_cell(ghost.position): "G" for ghost in state.ghosts})
        rows = [
            "".join(symbols.get((x, y), " ") for x in range(state.maze.width))
            for y in reversed(range(state.maze.height))
        ]
        return "\n".join([*rows, f"Score: {state.score:.0f}\n"])

    def _repr_svg_(self) -> str:
        return picture("board.svg", "state_svg", self.copy_as(PacmanState))


def nearest_cell(position: Point) -> Cell:
    return int(position[0] + 0.5), int(position[1] + 0.5)


# The leaves of one search share a few masks between them, so a small cache serves most calls.
@lru_cache(maxsize=64)
def dots_left(tables: Tables, mask: int) -> tuple[Cell, ...]:
    return _select(tables.maze.dots, mask)


@lru_cache(maxsize=64)
def capsules_left(tables: Tables, mask: int) -> tuple[Cell, ...]:
    return _select(tables.maze.capsules, mask)


def _select(cells: tuple[Cell, ...], mask: int) -> tuple[Cell, ...]:
    return tuple(compress(cells, map("1".__eq__, reversed(f"{mask:b}"))))
