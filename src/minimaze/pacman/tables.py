"""A maze's moves as look-ups, which the Python state and the kernels both read.

A *spot* numbers a point of the maze in half steps, since scared ghosts move half a cell.
A *pose* packs an agent's spot, heading and scared timer into one small integer.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from minimaze.pacman.directions import ACTIONS, REVERSE, STOP, VECTORS, Cell, Point

if TYPE_CHECKING:
    from minimaze.pacman.maze import Maze

SPOT_SHIFT, HEADING_SHIFT = 9, 6
HEADING_MASK, TIMER_MASK = 0b111, 0b111111
NOTHING = -1

Value = TypeVar("Value")


class Lookup(dict[int, Value]):
    """A table that works out each entry when first asked, so a huge maze starts at once."""

    def __init__(self, work_out: Callable[[int], Value]) -> None:
        self.work_out = work_out

    def __missing__(self, key: int) -> Value:
        value = self[key] = self.work_out(key)
        return value


class Tables:
    """`pacman_moves` and `ghost_moves` map a pose to its legal actions, in order.

    A ghost's action gives its next pose. Pacman's gives his next pose and the numbers of the dot
    and the capsule that start there, or NOTHING.
    """

    def __init__(self, maze: "Maze") -> None:
        self.maze = maze
        self.column = 2 * maze.height  # spots from one half step to the next eastwards
        self.touching = frozenset((0, 1, -1, self.column, -self.column))  # at most half a cell
        self.starts = (maze.pacman_start, *maze.ghost_starts)
        self.homes = [self.pose(cell) for cell in self.starts]
        self.dot_numbers = {cell: number for number, cell in enumerate(maze.dots)}
        self.capsule_numbers = {cell: number for number, cell in enumerate(maze.capsules)}
        self.unpacked = Lookup(self.unpack)
        self.pacman_moves = Lookup(self.moves_of_pacman)
        self.ghost_moves = Lookup(self.moves_of_ghost)

    def spot(self, position: Point) -> int:
        return int(2 * position[0]) * self.column + int(2 * position[1])

    def pose(self, position: Point, heading: str = STOP, timer: int = 0) -> int:
        return self.spot(position) << SPOT_SHIFT | ACTIONS.index(heading) << HEADING_SHIFT | timer

    def unpack(self, pose: int) -> tuple[Point, str, int]:
        """Position, heading and timer. Coordinates are ints wherever they are whole."""
        x, y = (n / 2 if n % 2 else n // 2 for n in divmod(pose >> SPOT_SHIFT, self.column))
        return (x, y), ACTIONS[pose >> HEADING_SHIFT & HEADING_MASK], pose & TIMER_MASK

    def exits(self, position: Point) -> dict[str, Cell]:
        """Where each action that meets no wall leads from a cell, Stop included."""
        x, y = map(int, position)
        ahead = {action: (x + dx, y + dy) for action, (dx, dy) in VECTORS.items()}
        return {action: cell for action, cell in ahead.items() if cell not in self.maze.walls}

    def moves_of_pacman(self, pose: int) -> dict[str, tuple[int, int, int]]:
        position, heading, _ = self.unpack(pose)
        return {
            action: (
                self.pose(cell, heading if action == STOP else action),
                self.dot_numbers.get(cell, NOTHING),
                self.capsule_numbers.get(cell, NOTHING),
            )
            for action, cell in self.exits(position).items()
        }

    def moves_of_ghost(self, pose: int) -> dict[str, int]:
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
