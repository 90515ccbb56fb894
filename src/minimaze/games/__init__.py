"""Small games for the search, typed-in trees, and adapters for other libraries' games."""

from minimaze.games.adapters import adapt
from minimaze.games.connectfour import ConnectFour
from minimaze.games.dice import DiceRace
from minimaze.games.duel import Duel
from minimaze.games.nim import Nim
from minimaze.games.parse import parse_tree
from minimaze.games.seven import Seven
from minimaze.games.tictactoe import TicTacToe

__all__ = ["ConnectFour", "DiceRace", "Duel", "Nim", "Seven", "TicTacToe", "adapt", "parse_tree"]
