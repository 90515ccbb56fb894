"""A maze: its walls and where everything starts, read from the text of a `.lay` file."""

from collections import deque
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache

from minimaze.common.forwarding import picture
from minimaze.errors import LimitError, MinimazeError
from minimaze.pacman.directions import Cell, neighbours
from minimaze.pacman.rules import STANDARD_RULES, Rules
from minimaze.pacman.tables import Tables

MAX_SIDE = 256
GHOST_RANKS = {"G": 1, "1": 1, "2": 2, "3": 3, "4": 4}


class MazeError(MinimazeError):
    """The text is not a maze that can be played."""


class Maze:
    """Cells are `(x, y)` from the bottom left. Mazes with the same drawing and rules are equal.

    `dots` are sorted by x and then y, `capsules` by y and then x, and `ghost_starts` by number.
    `name` and `first_line` say where the text came from, for messages.

    >>> maze = Maze("%%%%%\\n%P.G%\\n%%%%%")
    >>> maze.pacman_start, maze.dots, maze.ghost_starts
    ((1, 1), ((2, 1),), ((3, 1),))
    """

    def __init__(
        self, text: str, name: str = "maze", first_line: int = 1, rules: Rules = STANDARD_RULES
    ) -> None:
        self.rules = rules
        self.name = name
        self._lines = text.rstrip().splitlines()
        self._first_line = first_line + next(
            (number for number, line in enumerate(self._lines) if line.strip()), 0
        )
        del self._lines[: self._first_line - first_line]
        self.rows = self._read_rows()
        self.width, self.height = len(self.rows[0]), len(self.rows)

        self.walls = frozenset(self._find("%"))
        self.dots = tuple(sorted(self._find(".")))
        self.capsules = tuple(sorted(self._find("o"), key=lambda cell: cell[::-1]))
        self.ghost_starts = tuple(
            sorted(self._find(GHOST_RANKS), key=lambda cell: (GHOST_RANKS[self._at(cell)], cell))
        )
        self.pacman_start = self._find_pacman()
        self._check_walls()

    @cached_property
    def tables(self) -> Tables:
        return Tables(self)

    def walk(self, *starts: Cell) -> Iterator[tuple[Cell, int]]:
        """Yield each reachable cell with its steps from the nearest start, nearest first."""
        seen = set(starts)
        frontier = deque((start, 0) for start in starts)
        while frontier:
            cell, steps = frontier.popleft()
            yield cell, steps
            for x, y in neighbours(cell):
                inside = 0 <= x < self.width and 0 <= y < self.height
                if inside and (x, y) not in seen and (x, y) not in self.walls:
                    seen.add((x, y))
                    frontier.append(((x, y), steps + 1))

    def __str__(self) -> str:
        return "\n".join(self.rows)

    def __repr__(self) -> str:
        return f"<Maze {self.name} {self.width}x{self.height}>"

    def _repr_svg_(self) -> str:
        return picture("board.svg", "maze_svg", self)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Maze) and (self.rows, self.rules) == (other.rows, other.rules)

    def __hash__(self) -> int:
        return hash(self.rows)

    def __reduce__(self) -> tuple[type["Maze"], tuple[str, str, int, Rules]]:
        return Maze, (str(self), self.name, 1, self.rules)

    def _read_rows(self) -> tuple[str, ...]:
        rows = [line.strip() for line in self._lines]
        if not rows:
            raise MazeError(
                f"{self.name}, line {self._first_line}, column 1: the maze is empty. "
                "Draw it with % for walls, . for dots, P for Pacman and G for ghosts."
            )
        width = len(rows[0])
        if max(width, len(rows)) > MAX_SIDE:
            raise LimitError(
                f"{self.name} is {width} by {len(rows)}, past the limit of "
                f"{MAX_SIDE} by {MAX_SIDE} cells. Use a smaller maze."
            )
        for number, row in enumerate(rows):
            size = f"this row has {len(row)} cells and the first has {width}"
            if not row:
                raise self._error(number, 0, "this row is blank. Delete the line.")
            if len(row) < width:
                raise self._error(number, len(row), f"{size}. Fill it out, ending in a wall (%).")
        return tuple(row[:width] for row in rows)  # the courses ignore what lies past the width

    def _find_pacman(self) -> Cell:
        found = self._find("P")
        if not found:
            raise self._error(0, 0, "the maze has no Pacman. Put a capital P on an open cell.")
        if len(found) > 1:
            raise self._error_at(found[1], "a second Pacman. Keep one P only.")
        return found[0]

    def _check_walls(self) -> None:
        for (x, y), _ in self.walk(self.pacman_start, *self.ghost_starts):
            if x in (0, self.width - 1) or y in (0, self.height - 1):
                fix = "Close it with %."
                if x == self.width - 1 and len(self._lines[self.height - 1 - y].strip()) > x + 1:
                    fix = "This row is cut to the first row's width: make them the same length."
                raise self._error_at((x, y), f"a way out through the outer wall. {fix}")
        for ghost in self.ghost_starts:
            if self.walls.issuperset(neighbours(ghost)):
                raise self._error_at(ghost, "this ghost is walled in. Open a cell beside it.")

    def _find(self, symbols: Iterable[str]) -> list[Cell]:
        wanted = set(symbols)
        return [
            (x, self.height - 1 - number)
            for number, row in enumerate(self.rows)
            for x, symbol in enumerate(row)
            if symbol in wanted
        ]

    def _at(self, cell: Cell) -> str:
        return self.rows[self.height - 1 - cell[1]][cell[0]]

    def _error_at(self, cell: Cell, problem: str) -> MazeError:
        return self._error(self.height - 1 - cell[1], cell[0], problem)

    def _error(self, row: int, x: int, problem: str) -> MazeError:
        line = self._lines[row]
        column = len(line) - len(line.lstrip()) + x + 1
        return MazeError(f"{self.name}, line {self._first_line + row}, column {column}: {problem}")


@lru_cache(maxsize=4)
def shared_maze(maze: Maze) -> Maze:
    """Return a recent maze that equals this one, so that they share one set of tables."""
    return maze
