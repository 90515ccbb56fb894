"""Lookup tables of a maze's moves, for both the Python state and the compiled kernels.

A *spot* numbers a point of the maze in half steps, since scared ghosts move half a cell.
A *pose* is an agent's spot, heading and scared timer. Its *number* packs them into one integer.
"""

from collections.abc import Callable
from typing import Protocol, TypeVar

from minimaze.pacman.directions import ACTIONS, REVERSE, STOP, VECTORS, Cell, Point
from minimaze.pacman.rules import Rules

SPOT_SHIFT, HEADING_SHIFT = 9, 6
HEADING_MASK, TIMER_MASK = 0b111, 0b111111
NOTHING = -1

Value = TypeVar("Value")


class Lookup(dict[int, Value]):
    """A dict that computes each entry on first use, so that a huge maze starts at once."""

    def __init__(self, compute: Callable[[int], Value]) -> None:
        self.compute = compute

    def __missing__(self, key: int) -> Value:
        value = self[key] = self.compute(key)
        return value


class Drawing(Protocol):
    """What the tables need of a maze."""

    width: int
    height: int
    walls: frozenset[Cell]
    dots: tuple[Cell, ...]
    capsules: tuple[Cell, ...]
    pacman_start: Cell
    ghost_starts: tuple[Cell, ...]
    rules: Rules


class Pose:
    """A pose with its legal actions and neighbours. It is computed once, and states share it.

    `moves` gives the next pose's number for each action, and `after` the pose, once it is followed.
    For Pacman, `dot` and `capsule` are the bits of what he can eat there, or 0.
    """

    __slots__ = (
        "actions",
        "after",
        "capsule",
        "dot",
        "heading",
        "is_pacman",
        "moves",
        "number",
        "position",
        "spot",
        "tables",
        "timer",
        "touching",
    )

    def __init__(self, tables: "Tables", number: int, is_pacman: bool) -> None:
        self.tables, self.number, self.is_pacman = tables, number, is_pacman
        self.position, self.heading, self.timer = tables.unpack(number)
        self.spot = number >> SPOT_SHIFT
        self.touching = tables.spots_touching[self.spot]
        self.dot = tables.bits[tables.dot_numbers.get(self.position, NOTHING)] if is_pacman else 0
        self.capsule = tables.bits[tables.capsule_numbers.get(self.position, NOTHING)]
        self.moves = (tables.pacman_moves if is_pacman else tables.ghost_moves)[number]
        self.actions = list(self.moves)
        self.after: dict[str, Pose] = {}

    def follow(self, action: str) -> "Pose":
        """Return the pose after an action, and put it in `after`. Raise KeyError if illegal."""
        poses = self.tables.pacman_poses if self.is_pacman else self.tables.ghost_poses
        pose = self.after[action] = poses[self.moves[action]]
        return pose


class Tables:
    """A maze's tables. `pacman_moves` and `ghost_moves` map a pose's number to its actions.

    Each action gives the number of the next pose.
    """

    def __init__(self, maze: Drawing) -> None:
        self.maze, self.rules = maze, maze.rules
        # Floats, as the score is one, and Python is slow to add an int to it.
        self.move_cost, self.dot_points = float(self.rules.move_cost), float(self.rules.dot_points)
        self.column = 2 * maze.height  # spots from one half step to the next eastwards
        self.touching = frozenset((0, 1, -1, self.column, -self.column))  # at most half a cell
        self.spots_touching = Lookup(lambda spot: frozenset(spot + gap for gap in self.touching))
        self.starts = (maze.pacman_start, *maze.ghost_starts)
        self.homes = [self.pose(cell) for cell in self.starts]
        self.dot_numbers: dict[Point, int] = {cell: n for n, cell in enumerate(maze.dots)}
        self.capsule_numbers: dict[Point, int] = {cell: n for n, cell in enumerate(maze.capsules)}
        self.bits = Lookup(lambda number: 0 if number == NOTHING else 1 << number)
        self.pacman_moves = Lookup(self.moves_of_pacman)
        self.ghost_moves = Lookup(self.moves_of_ghost)
        self.pacman_poses = Lookup(lambda number: Pose(self, number, is_pacman=True))
        self.ghost_poses = Lookup(lambda number: Pose(self, number, is_pacman=False))

    def poses(self, numbers: list[int]) -> list[Pose]:
        """Return the poses that have these numbers: Pacman's, and then each ghost's."""
        return [self.pacman_poses[numbers[0]], *(self.ghost_poses[n] for n in numbers[1:])]

    def with_timer(self, ghost: Pose, timer: int) -> Pose:
        return self.ghost_poses[ghost.number & ~TIMER_MASK | timer]

    def spot(self, position: Point) -> int:
        return int(2 * position[0]) * self.column + int(2 * position[1])

    def pose(self, position: Point, heading: str = STOP, timer: int = 0) -> int:
        return self.spot(position) << SPOT_SHIFT | ACTIONS.index(heading) << HEADING_SHIFT | timer

    def unpack(self, pose: int) -> tuple[Point, str, int]:
        """Return a pose's position, heading and timer. Whole coordinates are ints."""
        x, y = divmod(pose >> SPOT_SHIFT, self.column)
        position = x / 2 if x % 2 else x // 2, y / 2 if y % 2 else y // 2
        return position, ACTIONS[pose >> HEADING_SHIFT & HEADING_MASK], pose & TIMER_MASK

    def exits(self, position: Point) -> dict[str, Cell]:
        """Return the cell to which each action leads, unless it meets a wall. Stop is included."""
        x, y = map(int, position)
        ahead = {a: (x + VECTORS[a][0], y + VECTORS[a][1]) for a in self.rules.actions}
        return {action: cell for action, cell in ahead.items() if cell not in self.maze.walls}

    def moves_of_pacman(self, pose: int) -> dict[str, int]:
        position, heading, _ = self.unpack(pose)
        if heading != STOP:  # his heading matters only if he stops, and so keeps it
            moves = self.pacman_moves[self.pose(position)]
            return moves | {STOP: pose} if STOP in moves else moves
        return {
            action: self.pose(cell, action)
            for action, cell in self.exits(position).items()
            if action != STOP or self.rules.pacman_may_stop
        }

    def moves_of_ghost(self, pose: int) -> dict[str, int]:
        if (more := (pose & TIMER_MASK) - 2) > 0:  # it moves as it would with a timer of 2
            return {action: ahead + more for action, ahead in self.ghost_moves[pose - more].items()}
        (x, y), heading, timer = self.unpack(pose)
        if x % 1 or y % 1:
            actions = [heading]
        else:
            ways = [action for action in self.exits((x, y)) if action != STOP]
            actions = [action for action in ways if action != REVERSE[heading]] or ways
        speed = 0.5 if timer else 1
        moves = {}
        for action in actions:
            dx, dy = VECTORS[action]
            ahead = x + dx * speed, y + dy * speed
            if timer == 1:  # the fright ends on a cell, halves rounded upward
                ahead = int(ahead[0] + 0.5), int(ahead[1] + 0.5)
            moves[action] = self.pose(ahead, action, max(timer - 1, 0))
        return moves
