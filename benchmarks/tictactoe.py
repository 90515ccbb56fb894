"""Alpha-beta on the whole of tic-tac-toe, with no table, beside OpenSpiel's Python search."""

import time

import pyspiel
from open_spiel.python.algorithms.minimax import alpha_beta_search

from minimaze.games import TicTacToe
from minimaze.search import alphabeta

ROUNDS, TARGET = 15, 2.0


def main():
    game = pyspiel.load_game("tic_tac_toe")
    searches = {
        "minimaze": lambda: alphabeta(TicTacToe()).value,
        "OpenSpiel": lambda: alpha_beta_search(game)[0],
    }
    best = dict.fromkeys(searches, float("inf"))
    for _ in range(ROUNDS):  # in turns, so that a busy moment slows both
        for name, search in searches.items():
            start = time.process_time()
            value = search()
            best[name] = min(best[name], time.process_time() - start)
            assert value == 0, f"{name} did not find the draw"

    print(f"{alphabeta(TicTacToe()).nodes:,} nodes; processor time, best of {ROUNDS}")
    for name, seconds in best.items():
        print(f"{name:<10} {seconds * 1000:6.1f} ms")
    print(f"{best['OpenSpiel'] / best['minimaze']:.2f} times as fast (target: {TARGET})")


if __name__ == "__main__":
    main()
