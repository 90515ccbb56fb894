"""The course's `Grid`: a mutable board of values, read as `grid[x][y]`."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from minimaze.pacman.directions import Cell

BITS_PER_INT = 30


class Grid:
    """A value for each cell of the maze, read as `grid[x][y]`. It has a `width` and a `height`."""

    def __init__(self, width: int, height: int, initialValue: Any = False) -> None:
        self.width = width
        self.height = height
        self.data: list[list[Any]] = [[initialValue] * height for _ in range(width)]

    def __getitem__(self, x: int) -> list[Any]:
        return self.data[x]

    def __setitem__(self, x: int, column: list[Any]) -> None:
        self.data[x] = column

    def __iter__(self) -> Iterator[list[Any]]:
        return iter(self.data)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Grid) and self.data == other.data

    def __hash__(self) -> int:
        return hash(tuple(map(tuple, self.data)))

    def __str__(self) -> str:
        rows = reversed(list(zip(*self.data, strict=True)))
        return "\n".join("".join(str(value)[0] for value in row) for row in rows)

    def asList(self, key: Any = True) -> list[Cell]:
        """Return a list with the (x, y) of each cell that holds `key`, sorted."""
        columns = enumerate(self.data)
        return [(x, y) for x, column in columns for y, value in enumerate(column) if value == key]

    def count(self, item: Any = True) -> int:
        """Return how many cells hold `item`."""
        return sum(column.count(item) for column in self.data)

    def copy(self) -> "Grid":
        """Return a copy that you may change."""
        twin = self.shallowCopy()
        twin.data = [column.copy() for column in self.data]
        return twin

    deepCopy = copy

    def shallowCopy(self) -> "Grid":
        """Return a grid that shares its cells with this one."""
        twin = Grid(0, 0)
        twin.width, twin.height, twin.data = self.width, self.height, self.data
        return twin

    def packBits(self) -> tuple[int, ...]:
        """Return the width, the height and the cells as a few integers, to use as a key."""
        bits = "".join("1" if value else "0" for column in self.data for value in column)
        chunks = (bits[at : at + BITS_PER_INT] for at in range(0, len(bits) + 1, BITS_PER_INT))
        return self.width, self.height, *(int(c.ljust(BITS_PER_INT, "0"), 2) for c in chunks)


class CellGrid(Grid):
    """A grid that is True at `cells`, and builds its own columns only when they are touched.

    Most evaluation functions only call `asList` or `count`, at every leaf of the search.
    """

    def __init__(self, width: int, height: int, cells: tuple[Cell, ...]) -> None:
        self.width = width
        self.height = height
        self._cells = cells
        self._data: list[list[Any]] | None = None

    @property
    def data(self) -> list[list[Any]]:
        if self._data is None:
            self._data = list(map(list, _columns(self.width, self.height, self._cells)))
        return self._data

    @data.setter
    def data(self, columns: list[list[Any]]) -> None:
        self._data = columns

    def __getitem__(self, x: int) -> list[Any]:
        return (self._data or self.data)[x]

    def asList(self, key: Any = True) -> list[Cell]:
        return [*self._cells] if key is True and self._data is None else super().asList(key)

    def count(self, item: Any = True) -> int:
        return len(self._cells) if item is True and self._data is None else super().count(item)


@lru_cache(maxsize=16)
def _columns(width: int, height: int, cells: tuple[Cell, ...]) -> list[list[Any]]:
    columns = Grid(width, height).data
    for x, y in cells:
        columns[x][y] = True
    return columns
