"""A position in Pacman, and the rules that lead from one to the next."""

from collections.abc import Callable
from functools import lru_cache
from operator import attrgetter
from typing import Any, NamedTuple, TypeVar, cast

from minimaze.common.forwarding import picture
from minimaze.errors import MinimazeError
from minimaze.pacman.directions import NORTH, SOUTH, WEST, Cell, Point
from minimaze.pacman.maze import Maze
from minimaze.pacman.tables import Pose, Tables

# The standard rules' figures, which the kernels are compiled with. A state reads its maze's.
MOVE_COST, DOT_POINTS, GHOST_POINTS, WIN_POINTS, DEATH_COST = 1, 10, 200, 500, 500
SCARED_TIME = 40
DEFAULT_GHOSTS = 4
PLAYING, WON, LOST = 0, 1, -1

# Each is called with the parent and the child of every move. `GameState` uses this to count states
# and copy `customData`. Overriding `successor` would slow down the searches that need neither.
move_observers: list[Callable[[Any, Any], None]] = []

Self = TypeVar("Self", bound="PacmanState")
_new = object.__new__  # a successor is filled in field by field, not by `__init__`
_number = attrgetter("number")


class IllegalMoveError(MinimazeError):
    """The action is not among the agent's legal ones."""


class Piece(NamedTuple):
    """The position, heading and scared timer of Pacman or a ghost."""

    position: Point
    heading: str
    scared_timer: int


class PacmanState:
    """An immutable, hashable position. Agent 0 is Pacman; the ghosts count from 1.

    `PacmanState(maze)` is the start of a game with at most `ghosts` of the maze's ghosts.

    >>> start = PacmanState(Maze("%%%%%\\n%P..%\\n%%%%%"))
    >>> start.legal_actions(), start.successor(0, "East").score
    (['Stop', 'East'], 9.0)
    """

    # The dots and capsules left are bit masks over the maze's own lists of them.
    __slots__ = ("_capsules", "_dots", "_eaten", "_outcome", "_poses", "_score")

    def __init__(self, maze: Maze, ghosts: int = DEFAULT_GHOSTS) -> None:
        self._poses = maze.tables.poses(maze.tables.homes[: 1 + ghosts])
        self._dots = (1 << len(maze.dots)) - 1
        self._capsules = (1 << len(maze.capsules)) - 1
        self._score = 0.0
        self._eaten = 0
        self._outcome = PLAYING

    # The course's state aliases these two methods, so `agentIndex` is spelt as students pass it.
    def legal_actions(self, agentIndex: int = 0) -> list[str]:
        """Return a list of the actions that an agent may take. It is empty when the game is over.

        Pacman is agent 0, and the ghosts count from 1.
        """
        if self._outcome:
            return []
        try:
            return self._poses[agentIndex].actions.copy()
        except IndexError:
            raise self._no_such_agent(agentIndex) from None

    def successor(self: Self, agentIndex: int, action: str) -> Self:
        """Return the state after one agent takes `action`. This state does not change."""
        # Every search spends its time here, so the common cases make no further call.
        if self._outcome:
            raise self._illegal(agentIndex, action)
        child = _new(type(self))
        child._poses = poses = self._poses.copy()
        child._dots = self._dots
        child._capsules = self._capsules
        child._score = self._score
        child._eaten = self._eaten
        child._outcome = PLAYING
        try:
            poses[agentIndex] = pose = poses[agentIndex].after[action]
        except (LookupError, TypeError):
            poses[agentIndex] = pose = self._first_move(agentIndex, action)

        if agentIndex > 0:
            if poses[0].spot in pose.touching:
                child._collide(agentIndex)
        elif agentIndex == 0:
            child._score -= pose.tables.move_cost
            if self._dots & pose.dot:
                child._dots -= pose.dot
                child._score += pose.tables.dot_points
                if not child._dots:
                    child._win()
            elif pose.capsule and self._capsules & pose.capsule:
                child._eat_capsule(pose)
            for other in poses:
                if other is not pose and other.spot in pose.touching:
                    child._meet_ghosts()
                    break
        else:
            raise self._no_such_agent(agentIndex)
        if move_observers:
            for observe in move_observers:
                observe(self, child)
        return child

    def _first_move(self, agent: int, action: str) -> Pose:
        """Return the next pose, for a move that is not in the tables yet, or raise if illegal."""
        try:
            return self._poses[agent].follow(action)
        except (LookupError, TypeError):
            raise self._illegal(agent, action) from None

    def _win(self) -> None:
        self._score += self._poses[0].tables.rules.win_points
        self._outcome = WON

    def _meet_ghosts(self) -> None:
        for ghost in range(1, len(self._poses)):
            if self._poses[ghost].spot in self._poses[0].touching:
                self._collide(ghost)

    def _eat_capsule(self, pacman: Pose) -> None:
        tables, rules = pacman.tables, pacman.tables.rules
        self._capsules -= pacman.capsule
        self._score += rules.capsule_points
        self._poses[1:] = [tables.with_timer(ghost, rules.scared_time) for ghost in self._poses[1:]]

    def _collide(self, ghost: int) -> None:
        tables = self._poses[0].tables
        if self._poses[ghost].timer:
            self._score += tables.rules.ghost_points
            self._eaten += 1
            self._poses[ghost] = tables.ghost_poses[tables.homes[ghost]]
        elif self._outcome != WON:
            self._score -= tables.rules.death_cost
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
        """Return whether Pacman has eaten the last dot."""
        return self._outcome == WON

    def is_loss(self) -> bool:
        """Return whether a ghost has caught Pacman."""
        return self._outcome == LOST

    def is_over(self) -> bool:
        return self._outcome != PLAYING

    @property
    def maze(self) -> Maze:
        return cast(Maze, self._poses[0].tables.maze)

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
        return _piece(self._poses[0])

    @property
    def ghosts(self) -> tuple[Piece, ...]:
        return tuple(map(_piece, self._poses[1:]))

    @property
    def dots(self) -> tuple[Cell, ...]:
        return dots_left(self._poses[0].tables, self._dots)

    @property
    def capsules(self) -> tuple[Cell, ...]:
        return capsules_left(self._poses[0].tables, self._capsules)

    def packed(self) -> tuple[list[int], int, int, float, int, int]:
        """Return the poses, dots, capsules, score, ghosts eaten and outcome, for the kernels."""
        poses = [pose.number for pose in self._poses]
        return poses, self._dots, self._capsules, self._score, self._eaten, self._outcome

    def copy_as(self, kind: type[Self]) -> Self:
        """Return the same position as an object of the given class."""
        twin = _new(kind)
        twin._poses, twin._dots, twin._capsules = self._poses, self._dots, self._capsules
        twin._score, twin._eaten, twin._outcome = self._score, self._eaten, self._outcome
        return twin

    def __getstate__(self) -> tuple[Any, ...]:
        return self._poses[0].tables.maze, *PacmanState.packed(self)

    def __setstate__(self, fields: tuple[Any, ...]) -> None:
        maze, poses, self._dots, self._capsules, self._score, self._eaten, self._outcome = fields
        self._poses = maze.tables.poses(poses)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, PacmanState):
            return False
        if self._poses[0].tables is not other._poses[0].tables:  # the maze was read twice
            return self.__getstate__()[:5] == other.__getstate__()[:5]
        return (
            self._poses == other._poses
            and self._score == other._score
            and self._dots == other._dots
            and self._capsules == other._capsules
        )

    def __hash__(self) -> int:
        return hash((self._dots, self._capsules, self._score, *map(_number, self._poses)))

    def __str__(self) -> str:
        """Draw the board in text as the course does, with Pacman as an open mouth."""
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


def _piece(pose: Pose) -> Piece:
    return Piece(pose.position, pose.heading, pose.timer)


def nearest_cell(position: Point) -> Cell:
    """Return the cell nearest to a point. Halves round upward.

    >>> nearest_cell((2.5, 1))
    (3, 1)
    """
    return int(position[0] + 0.5), int(position[1] + 0.5)


# The leaves of one search share a few masks between them, so a small cache serves most calls.
@lru_cache(maxsize=64)
def dots_left(tables: Tables, mask: int) -> tuple[Cell, ...]:
    return _select(tables.maze.dots, mask)


@lru_cache(maxsize=64)
def capsules_left(tables: Tables, mask: int) -> tuple[Cell, ...]:
    return _select(tables.maze.capsules, mask)


def _select(cells: tuple[Cell, ...], mask: int) -> tuple[Cell, ...]:
    bits = reversed(f"{mask:b}")
    return tuple([cell for cell, bit in zip(cells, bits, strict=False) if bit == "1"])
