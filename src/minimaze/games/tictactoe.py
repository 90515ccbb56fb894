"""Tic-tac-toe. X is MAX and starts. An action is a square, numbered 1 to 9 in reading order."""

from functools import cache

from minimaze.errors import MinimazeError
from minimaze.games.registry import BuiltInGame
from minimaze.search import MAX, MIN, Player


class TicTacToe:
    """`board` has an X, an O or a dot for each square.

    >>> print(TicTacToe().result(5).result(1))
    O..
    .X.
    ...
    """

    def __init__(self, board: str = ".........") -> None:
        rows = [board[0:3], board[3:6], board[6:9]]
        columns = [board[0::3], board[1::3], board[2::3]]
        diagonals = [board[0::4], board[2:7:2]]
        lines = rows + columns + diagonals
        free = tuple(square for square, mark in enumerate(board, start=1) if mark == ".")

        self.board = board
        self._player = MAX if board.count("X") == board.count("O") else MIN
        self._utility = 1 if "XXX" in lines else -1 if "OOO" in lines else 0
        self._actions = free if self._utility == 0 else ()
        self._results: dict[int, TicTacToe] = {}  # for speed: a search makes each move many times

    def to_move(self) -> Player:
        return self._player

    def actions(self) -> tuple[int, ...]:
        return self._actions

    def result(self, square: int) -> "TicTacToe":
        try:
            return self._results[square]
        except KeyError:
            if square not in self._actions:
                free = ", ".join(map(str, self._actions)) or "none, as the game is over"
                raise MinimazeError(f"square {square!r} is not free. Free: {free}.") from None
        mark = "X" if self._player is MAX else "O"
        self._results[square] = _position(self.board[: square - 1] + mark + self.board[square:])
        return self._results[square]

    def is_terminal(self) -> bool:
        return not self._actions

    def utility(self) -> float:
        return self._utility

    def __eq__(self, other: object) -> bool:
        return isinstance(other, TicTacToe) and self.board == other.board

    def __hash__(self) -> int:
        return hash(self.board)

    def __str__(self) -> str:
        return f"{self.board[0:3]}\n{self.board[3:6]}\n{self.board[6:9]}"

    def __repr__(self) -> str:
        return f"TicTacToe({self.board!r})"


_position = cache(TicTacToe)  # one object for each board, whatever the moves that led to it

GAME = BuiltInGame("tictactoe", TicTacToe)
