"""Small games for the search, and adapters for other libraries' games."""

from minimaze.common.forwarding import forward
from minimaze.games.adapters import adapt
from minimaze.games.connectfour import ConnectFour
from minimaze.games.dice import DiceRace
from minimaze.games.duel import Duel
from minimaze.games.nim import Nim
from minimaze.games.seven import Seven
from minimaze.games.tictactoe import TicTacToe

__all__ = ["ConnectFour", "DiceRace", "Duel", "Nim", "Seven", "TicTacToe", "adapt", "parse_tree"]
__getattr__ = forward(["parse_tree"], "minimaze.trees.notations")
