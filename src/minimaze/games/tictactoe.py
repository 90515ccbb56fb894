"""Tic-tac-toe. X is MAX and starts. An action is a square, numbered 1 to 9 in reading order."""

from minimaze.search import MAX, MIN, Player

SQUARES = range(1, 10)
LINES = ["123", "456", "789", "147", "258", "369", "159", "357"]

# A set of squares is a bit mask, so that a look-up answers each question.
_MASKS = range(2 << 9)
_LINE_MASKS = [sum(1 << int(square) for square in line) for line in LINES]
_HAS_LINE = [any(mask & line == line for line in _LINE_MASKS) for mask in _MASKS]
_FREE = [tuple(square for square in SQUARES if not mask >> square & 1) for mask in _MASKS]
_bare = object.__new__  # an instance whose __init__ has not run


class TicTacToe:
    """`TicTacToe()` is the empty board."""

    __slots__ = ("_free", "_mine", "_player", "_theirs")

    def __init__(self) -> None:
        self._mine = self._theirs = 0  # the squares of the player to move, and of the other
        self._free = _FREE[0]
        self._player = MAX

    def to_move(self) -> Player:
        return self._player

    def actions(self) -> tuple[int, ...]:
        return self._free

    def result(self, square: int) -> "TicTacToe":
        child = _bare(TicTacToe)
        child._mine = mine = self._theirs
        child._theirs = theirs = self._mine | 1 << square
        child._free = () if _HAS_LINE[theirs] else _FREE[mine | theirs]
        child._player = MIN if self._player is MAX else MAX
        return child

    def is_terminal(self) -> bool:
        return not self._free

    def utility(self) -> float:
        if not _HAS_LINE[self._theirs]:
            return 0
        return -1 if self._player is MAX else 1

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, TicTacToe):
            return NotImplemented
        return (self._mine, self._theirs) == (other._mine, other._theirs)

    def __hash__(self) -> int:
        return hash((self._mine, self._theirs))

    def __str__(self) -> str:
        mine, theirs = "XO" if self._player is MAX else "OX"
        marks = "".join(
            mine if self._mine >> square & 1 else theirs if self._theirs >> square & 1 else "."
            for square in SQUARES
        )
        return f"{marks[:3]}\n{marks[3:6]}\n{marks[6:]}"

    def __repr__(self) -> str:
        return f"<TicTacToe {'/'.join(str(self).split())}>"
