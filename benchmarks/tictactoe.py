"""Alpha-beta on the whole of tic-tac-toe, beside OpenSpiel's Python search.

Neither keeps values in a table. Our game does remember the board that each move leads to, so its
first search in a process is slower than the rest, and is shown too.
"""

import pyspiel
from open_spiel.python.algorithms.minimax import alpha_beta_search
from turns import processor_times

from minimaze.games import TicTacToe
from minimaze.search import alphabeta

ROUNDS, TARGET = 15, 2.0


def main():
    game = pyspiel.load_game("tic_tac_toe")
    searches = {
        "minimaze": lambda: alphabeta(TicTacToe()).value,
        "OpenSpiel": lambda: alpha_beta_search(game)[0],
    }
    times = processor_times(searches, ROUNDS, expected=0)
    best = {name: min(seconds) for name, seconds in times.items()}

    print(f"{alphabeta(TicTacToe()).nodes:,} nodes; processor time, best of {ROUNDS}")
    for name, seconds in best.items():
        print(f"{name:<10} {seconds * 1000:6.1f} ms (the first: {times[name][0] * 1000:.1f} ms)")
    print(f"{best['OpenSpiel'] / best['minimaze']:.2f} times as fast (target: {TARGET})")


if __name__ == "__main__":
    main()
