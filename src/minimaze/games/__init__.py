"""Small games for the search: Seven, Nim, tic-tac-toe, typed-in trees and the duel."""
