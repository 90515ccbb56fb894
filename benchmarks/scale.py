"""Time and memory at a usual size and at ten times that. classes.py does the same for a class.

python benchmarks/scale.py
"""

import random
import tempfile
from pathlib import Path

from measure import measure

from minimaze.pacman import generate_maze

MOVES = 200


def random_tree(levels, dice):
    return [random_tree(levels - 1, dice) for _ in range(10)] if levels else dice.randrange(100)


def mazes(folder):
    plain, learned = ["AlphaBetaAgent"], ["UltimateAgent", "-g", "DirectionalGhost"]
    for width, height, agents in (
        (20, 11, [plain, learned]),
        (64, 35, [plain, learned]),
        (200, 200, [plain]),  # past the limit of UltimateAgent's tables
    ):
        maze = folder / "maze.lay"
        maze.write_text(str(generate_maze(1, width, height)))
        for agent in agents:
            run = measure("play", "-qs", 1, "-l", maze, "--max-moves", MOVES, "-p", *agent)
            print(f"{agent[0]}, up to {MOVES} moves on {width} by {height}: {run}")


def trees(folder):
    for levels in (4, 5):
        tree = folder / "tree.txt"
        tree.write_text(str(random_tree(levels, random.Random(1))))
        print(f"tree of {10**levels:,} leaves: {measure('tree', tree, '--json')}")


def games():
    for count in (1_000, 10_000):
        flags = ["-p", "GreedyAgent", "-l", "smallClassic", "-s", 1, "--workers", 2]
        print(f"arena of {count:,} games: {measure('arena', *flags, '-n', count)}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        mazes(Path(scratch))
        trees(Path(scratch))
    games()
