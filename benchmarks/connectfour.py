"""Alpha-beta on Connect Four to a fixed depth, beside easyAI's and OpenSpiel's Python searches.

All three value an unfinished board at 0, and use no table. The peers try columns from the left,
and ours from the middle, so ours is also timed from the left: that is the same search as theirs.
"""

import pyspiel
from easyAI import Negamax
from easyAI.games import ConnectFour as EasyConnectFour
from open_spiel.python.algorithms.minimax import alpha_beta_search
from turns import processor_times

from minimaze.games import ConnectFour
from minimaze.search import alphabeta

DEPTHS, ROUNDS, TARGET = (7, 8, 9, 10), 7, 2.0
EASYAI_DEPTH = 7  # it takes seconds there, and minutes beyond


def from_the_left(state, columns):
    return sorted(columns)


def easyai(depth):
    search = Negamax(depth)
    search(EasyConnectFour(players=None))
    return search.alpha


def compare(depth):
    game = pyspiel.load_game("connect_four")
    searches = {
        "minimaze": lambda: alphabeta(ConnectFour(), depth=depth).value,
        "from the left": lambda: alphabeta(ConnectFour(), depth=depth, order=from_the_left).value,
        "OpenSpiel": lambda: alpha_beta_search(game, None, lambda state: 0, depth)[0],
    }
    times = processor_times(searches, ROUNDS, expected=0)
    if depth == EASYAI_DEPTH:
        times |= processor_times({"easyAI": lambda: easyai(depth)}, 1, expected=0)
    best = {name: min(seconds) for name, seconds in times.items()}

    ours, left = (
        alphabeta(ConnectFour(), depth=depth, order=way) for way in ("ltr", from_the_left)
    )
    print(f"depth {depth}: {ours.nodes:,} nodes, or {left.nodes:,} from the left")
    for name, seconds in best.items():
        print(f"  {name:<14} {seconds * 1000:8.1f} ms")
    peer = min(best.get(name, float("inf")) for name in ("OpenSpiel", "easyAI"))
    print(
        f"  {peer / best['minimaze']:.2f} times as fast as the faster peer (target: {TARGET}); "
        f"{peer / best['from the left']:.2f} from the left"
    )


if __name__ == "__main__":
    print(f"processor time, best of {ROUNDS}")
    for each in DEPTHS:
        compare(each)
