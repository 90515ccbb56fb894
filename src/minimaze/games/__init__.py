"""Small games for the search: Seven, Nim, tic-tac-toe, typed-in trees and the duel."""

from minimaze.games.duel import Duel
from minimaze.games.nim import Nim
from minimaze.games.parse import parse_tree
from minimaze.games.seven import Seven
from minimaze.games.tictactoe import TicTacToe

__all__ = ["Duel", "Nim", "Seven", "TicTacToe", "parse_tree"]
