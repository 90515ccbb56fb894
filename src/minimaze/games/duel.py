"""The duel: Pacman (MAX) against one player (MIN) who moves all the ghosts at once."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import product
from math import comb
from typing import Any

from minimaze.errors import LimitError, MinimazeError
from minimaze.games.registry import BuiltInGame, GameSetting, SettingKind
from minimaze.search import MAX, MIN, Player

Cell = tuple[int, int]  # row, column
Action = tuple[str, ...]  # a direction for Pacman, or one for each ghost

DIRECTIONS = {"left": (0, -1), "right": (0, 1), "up": (-1, 0), "down": (1, 0)}
MAX_GHOSTS = 4


@dataclass(frozen=True, slots=True)
class Duel:
    """A position of the duel. Everyone must move, unless walled in. The ghosts are kept sorted.

    `moves` counts both players' moves, and is no part of a position's identity.
    """

    pacman: Cell
    ghosts: tuple[Cell, ...]
    dots: frozenset[Cell]
    player: Player
    moves: int = field(compare=False)
    exits: Mapping[Cell, Mapping[str, Cell]] = field(compare=False, repr=False)

    @classmethod
    def start(
        cls,
        rows: int,
        columns: int,
        *,
        pacman: Cell,
        ghosts: Iterable[Cell],
        dots: Iterable[Cell],
        walls: Iterable[Cell] = (),
    ) -> "Duel":
        """Return the first position on a grid of (row, column) cells, with (0, 0) at top left.

        >>> Duel.start(2, 3, pacman=(0, 0), ghosts=[(1, 2)], dots=[(0, 2)]).actions()
        [('right',), ('down',)]
        """
        floor = set(product(range(rows), range(columns))) - set(walls)
        ghosts, dots = tuple(sorted(ghosts)), frozenset(dots) - {pacman}
        if len(ghosts) > MAX_GHOSTS:
            raise LimitError(f"the duel has at most {MAX_GHOSTS} ghosts, not {len(ghosts)}.")
        if outside := {pacman, *ghosts, *dots} - floor:
            raise MinimazeError(f"the cell {min(outside)} is a wall or off the grid.")
        if not dots or pacman in ghosts:
            raise MinimazeError("the duel needs a dot to eat, and no ghost on Pacman's cell.")
        exits = {}
        for row, column in floor:
            near = {name: (row + down, column + on) for name, (down, on) in DIRECTIONS.items()}
            ways = {name: cell for name, cell in near.items() if cell in floor}
            exits[row, column] = ways or {"stay": (row, column)}
        return cls(pacman, ghosts, dots, MAX, 0, exits)

    def to_move(self) -> Player:
        return self.player

    def actions(self) -> list[Action]:
        """Return the moves: at most 4 for Pacman, and 4 × 4 × 4 × 4 = 256 for the ghosts."""
        movers = (self.pacman,) if self.player is MAX else self.ghosts
        return list(product(*(self.exits[cell] for cell in movers)))

    def result(self, action: Action) -> "Duel":
        exits, moves = self.exits, self.moves + 1
        if self.player is MAX:
            cell = exits[self.pacman][action[0]]
            dots = self.dots - {cell} if cell in self.dots else self.dots
            return Duel(cell, self.ghosts, dots, MIN, moves, exits)
        ghosts = sorted([exits[cell][way] for cell, way in zip(self.ghosts, action, strict=True)])
        return Duel(self.pacman, tuple(ghosts), self.dots, MAX, moves, exits)

    def is_terminal(self) -> bool:
        return not self.dots or self.pacman in self.ghosts

    def outcome(self) -> int:
        """Return 1 if the dots are gone, -1 if Pacman is caught, and 0 if both or neither."""
        if self.pacman in self.ghosts:
            return -1 if self.dots else 0
        return 0 if self.dots else 1

    def utility(self) -> float:
        """Return a value that is further from 0 for a quicker end, or else a guess in (0, 1)."""
        if self.is_terminal():
            return self.outcome() * (1 + 1 / self.moves)
        return _guess(self.pacman, self.dots)

    def most_actions(self) -> tuple[int, int]:
        """Return the most actions that MAX and MIN can have, wherever everyone stands."""
        exits = max(map(len, self.exits.values()))
        return exits, exits ** len(self.ghosts)

    def most_positions(self) -> int:
        """Return an upper bound on the number of positions from here."""
        cells, ghosts = len(self.exits), len(self.ghosts)
        return 2 * cells * comb(cells + ghosts - 1, ghosts) * int(2 ** len(self.dots))

    def move_name(self, action: Action) -> str:
        return " ".join(action) or "wait"

    def __str__(self) -> str:
        def cells(some: Iterable[Cell]) -> str:
            return " ".join(f"{row},{column}" for row, column in sorted(some)) or "none"

        return f"P {cells([self.pacman])}\nG {cells(self.ghosts)}\ndots {cells(self.dots)}"


@lru_cache(maxsize=1024)  # it is the same after each of the ghosts' many moves
def _guess(pacman: Cell, dots: frozenset[Cell]) -> float:
    nearest = min(abs(pacman[0] - row) + abs(pacman[1] - column) for row, column in dots)
    return 1 / (len(dots) + nearest / (nearest + 1))


def _in_maze(layout: Any = None) -> Duel:
    """Start in a `minimaze.pacman.Maze`, whose cells are (x, y) from the bottom left.

    With no maze, start on a small open grid with four ghosts, as in the homework.
    """
    if layout is None:
        return Duel.start(3, 3, pacman=(0, 0), ghosts=[(2, 2)] * MAX_GHOSTS, dots=[(0, 2)])

    def cell(xy: tuple[int, int]) -> Cell:
        return layout.height - 1 - xy[1], xy[0]

    return Duel.start(
        layout.height,
        layout.width,
        pacman=cell(layout.pacman_start),
        ghosts=map(cell, layout.ghost_starts),
        dots=map(cell, layout.dots),
        walls=map(cell, layout.walls),
    )


GAME = BuiltInGame(
    "duel",
    _in_maze,
    settings=(
        GameSetting("layout", "a maze's name or file (a small open grid)", SettingKind.MAZE),
    ),
)
