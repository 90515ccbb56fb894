"""The arena's speed on two workers against one.

python benchmarks/arena.py
"""

import json
import math

from measure import measure

LINEUP = ["-p", "ExpectimaxAgent", "-a", "depth=2", "-l", "smallClassic", "--max-moves", "300"]
SECONDS = 30  # that one worker must take, at least


def arena(games, workers):
    return measure("arena", *LINEUP, "-n", games, "--workers", workers, "--seed", 1, "--json")


def main():
    arena(2, 1)  # warms the caches
    games = 20
    while (one := arena(games, 1)).seconds < SECONDS:
        games = math.ceil(games * min(8, 1.25 * SECONDS / one.seconds))
    two = arena(games, 2)
    same = json.loads(one.output)["scores"] == json.loads(two.output)["scores"]
    print(f"{games:,} games of {' '.join(LINEUP)}")
    print(f"  one worker   {one.seconds:.1f} s")
    print(f"  two workers  {two.seconds:.1f} s, the same scores: {same}")
    print(f"  speed-up     {one.seconds / two.seconds:.2f} (target: 1.7 or more)")


if __name__ == "__main__":
    main()
