"""The course's `Grid`: a mutable board of values, read as `grid[x][y]`."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

from minimaze.pacman.directions import Cell

BITS_PER_INT = 30
_new = object.__new__  # it is quicker than calling a class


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


class Pattern:
    """The sorted cells at which a grid is True. Many grids share one, so nothing may change it."""

    def __init__(self, width: int, height: int, cells: tuple[Cell, ...]) -> None:
        self.width = width
        self.height = height
        self.cells = cells

    @cached_property
    def whole(self) -> Grid:
        grid = Grid(self.width, self.height)
        for x, y in self.cells:
            grid.data[x][y] = True
        return grid

    @cached_property
    def other_cells(self) -> list[Cell]:
        return self.whole.asList(False)

    def __deepcopy__(self, memo: object) -> "Pattern":
        return self

    def grid(self) -> Grid:
        """Return a grid with this pattern, which the caller may change."""
        grid = _new(CellGrid)
        grid.width = self.width
        grid.height = self.height
        grid._pattern = self
        grid._data = None
        return grid


class CellGrid(Grid):
    """A grid that copies its pattern's columns only when they are touched.

    Most evaluation functions only call `asList` or `count`, at every leaf of the search.
    """

    _pattern: Pattern
    _data: list[list[Any]] | None

    @property
    def data(self) -> list[list[Any]]:
        if self._data is None:
            self._data = [*map(list.copy, self._pattern.whole.data)]
        return self._data

    @data.setter
    def data(self, columns: list[list[Any]]) -> None:
        self._data = columns

    def __getitem__(self, x: int) -> list[Any]:
        return (self._data or self.data)[x]

    def asList(self, key: Any = True) -> list[Cell]:
        if key is True and self._data is None:
            return [*self._pattern.cells]
        if key is False and self._data is None:
            return self._pattern.other_cells.copy()
        return super().asList(key)

    def count(self, item: Any = True) -> int:
        if item is True and self._data is None:
            return len(self._pattern.cells)
        return super().count(item)
