"""Connect Four on a board of any size. X is MAX and starts. An action is a column, from 1.

This game is written for speed (benchmarks/connectfour.py); tictactoe.py is the plain one. A
player's discs are one integer. Its low bits say which cells they fill. Above those is a small
counter for each line that could win, set to overflow into its top bit when the line is complete.
So a move is one addition, and one `&` tells whether it won.
"""

from functools import cache
from itertools import product
from math import prod

from minimaze.errors import LimitError, MinimazeError
from minimaze.games.registry import BuiltInGame, GameSetting
from minimaze.search import MAX, MIN, Player

MAX_SIDE = 20

Cell = tuple[int, int]  # column and row, from 0 at the bottom left


class _Board:
    """The empty board, and what a disc in each cell adds to its player's integer."""

    def __init__(self, columns: int, rows: int, connect: int) -> None:
        self.columns, self.rows, self.connect = columns, rows, connect
        cells = list(product(range(columns), range(rows)))
        self.bits = {cell: 1 << place for place, cell in enumerate(cells)}
        adds = dict(self.bits)
        self.no_discs = self.overflows = 0
        width = connect.bit_length()
        for place, line in enumerate(self._lines(cells)):
            one = 1 << (len(cells) + place * (width + 1))
            self.overflows += one << width
            self.no_discs += (one << width) - connect * one
            for cell in line:
                adds[cell] += one

        # For each column: its bits, and a table from its filled bits to what the next disc adds.
        self.drops: dict[int, tuple[int, dict[int, tuple[int, bool]]]] = {}
        for column in range(columns):
            filled, drops = 0, {}
            for row in range(rows):
                drops[filled] = adds[column, row], row == rows - 1
                filled += self.bits[column, row]
            self.drops[column + 1] = filled, drops

    def _lines(self, cells: list[Cell]) -> list[list[Cell]]:
        lines = [
            [(column + step * across, row + step * up) for step in range(self.connect)]
            for column, row in cells
            for across, up in ((1, 0), (0, 1), (1, 1), (1, -1))
        ]
        return [line for line in lines if line[-1] in self.bits]


_board = cache(_Board)
_without_init = object.__new__


class ConnectFour:
    """The empty board. Actions run from the middle outwards, as those tend to be the best.

    >>> print(ConnectFour(columns=4, rows=2, connect=3).result(2).result(2).result(3))
    .O..
    .XX.
    """

    __slots__ = ("_actions", "_board", "_mine", "_player", "_theirs", "_utility")

    def __init__(self, columns: int = 7, rows: int = 6, connect: int = 4) -> None:
        if not all(1 <= size <= MAX_SIDE for size in (columns, rows, connect)):
            raise LimitError(f"columns, rows and connect must each be from 1 to {MAX_SIDE}.")
        self._board = _board(columns, rows, connect)
        self._mine = self._theirs = self._board.no_discs  # of the player to move, and the other
        self._player = MAX
        self._utility = 0
        middle = (columns + 1) / 2
        self._actions = tuple(sorted(range(1, columns + 1), key=lambda each: abs(each - middle)))

    def to_move(self) -> Player:
        return self._player

    def actions(self) -> tuple[int, ...]:
        return self._actions

    def result(self, column: int) -> "ConnectFour":
        if column not in self._actions:
            raise MinimazeError(f"column {column!r} is not open. Open: {sorted(self._actions)}.")
        child = _without_init(ConnectFour)
        child._board = board = self._board
        child._mine = self._theirs
        child._player = MIN if self._player is MAX else MAX
        bits, drops = board.drops[column]
        added, fills_column = drops[(self._mine | self._theirs) & bits]
        child._theirs = discs = self._mine + added
        if discs & board.overflows:
            child._actions, child._utility = (), 1 if self._player is MAX else -1
        elif fills_column:
            child._actions = tuple(each for each in self._actions if each != column)
            child._utility = 0
        else:
            child._actions, child._utility = self._actions, 0
        return child

    def is_terminal(self) -> bool:
        return not self._actions

    def utility(self) -> float:
        return self._utility

    def most_positions(self) -> int:
        """Return an upper bound on the number of positions from here."""
        empty = ~(self._mine | self._theirs)
        gaps = [(bits & empty).bit_count() for bits, _ in self._board.drops.values()]
        return int(prod(2 ** (gap + 1) - 1 for gap in gaps))

    def position_from(self, text: str) -> "ConnectFour":
        """Read a position on a board of this size."""
        board = self._board
        marks = [mark for mark in text.upper() if mark not in "/|, \n"]
        if len(marks) != len(board.bits) or not set(marks) <= set("XO."):
            raise MinimazeError(f"write {board.rows} rows of {board.columns} marks: X, O or a dot.")
        if marks.count("X") - marks.count("O") not in (0, 1):
            raise MinimazeError("X starts, so it has as many discs as O, or one more.")
        discs = {"X": board.no_discs, "O": board.no_discs}
        for column, (bits, drops) in board.drops.items():
            stack = "".join(marks[column - 1 :: board.columns]).lstrip(".")
            if "." in stack:
                raise MinimazeError(f"column {column} has a gap under a disc.")
            for mark in reversed(stack):
                discs[mark] += drops[(discs["X"] | discs["O"]) & bits][0]

        state = ConnectFour(board.columns, board.rows, board.connect)
        mover, other = "XO" if marks.count("X") == marks.count("O") else "OX"
        state._player = MAX if mover == "X" else MIN
        state._mine, state._theirs = discs[mover], discs[other]
        state._actions = tuple(column for column in state._actions if marks[column - 1] == ".")
        if state._mine & board.overflows:
            raise MinimazeError(f"{mover} has won already, so {other} cannot have moved last.")
        if state._theirs & board.overflows:
            state._actions, state._utility = (), 1 if other == "X" else -1
        return state

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ConnectFour) and self._key() == other._key()

    def __hash__(self) -> int:
        return hash(self._key())

    def _key(self) -> tuple[int, ...]:
        return self._mine, self._theirs, self._board.columns, self._board.rows, self._board.connect

    def __str__(self) -> str:
        mine, theirs = "XO" if self._player is MAX else "OX"

        def mark(cell: Cell) -> str:
            bit = self._board.bits[cell]
            return mine if self._mine & bit else theirs if self._theirs & bit else "."

        return "\n".join(
            "".join(mark((column, row)) for column in range(self._board.columns))
            for row in reversed(range(self._board.rows))
        )


GAME = BuiltInGame(
    "connect4",
    ConnectFour,
    aliases=("connectfour",),
    settings=(
        GameSetting("columns", "the board's width (7)", high=MAX_SIDE),
        GameSetting("rows", "the board's height (6)", high=MAX_SIDE),
        GameSetting("connect", "how many in a line win (4)", high=MAX_SIDE),
    ),
)
