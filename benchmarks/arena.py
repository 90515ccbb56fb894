"""The arena's speed on two workers against one, and its memory at ten times the games.

python benchmarks/arena.py [--seconds 30] [--games 1000]
"""

import argparse
import json
import math
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from typing import NamedTuple

import psutil

SEARCHING = ["-p", "ExpectimaxAgent", "-a", "depth=2", "-l", "smallClassic", "--max-moves", "300"]
QUICK = ["-p", "GreedyAgent", "-l", "smallClassic"]
MEGABYTE = 1e6


class Run(NamedTuple):
    seconds: float
    megabytes: float
    scores: list[float]


def arena(lineup, games, workers):
    """The whole command's time, and the peak memory of it and its workers together."""
    flags = [*lineup, "-n", str(games), "--workers", str(workers), "--seed", "1", "--json"]
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as output:
        started = time.perf_counter()
        command = [sys.executable, "-m", "minimaze", "arena", *flags]
        process = psutil.Popen(command, cwd=folder, stdout=output)
        peak = 0
        while process.poll() is None:
            with suppress(psutil.Error):
                family = [process, *process.children()]
                peak = max(peak, sum(each.memory_info().rss for each in family))
            time.sleep(0.1)
        seconds = time.perf_counter() - started
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, command)
        output.seek(0)
        return Run(seconds, peak / MEGABYTE, json.load(output)["scores"])


def speed(seconds):
    arena(SEARCHING, 2, 1)  # warms the caches
    games = 20
    while (one := arena(SEARCHING, games, 1)).seconds < seconds:
        games = math.ceil(games * min(8, 1.25 * seconds / one.seconds))
    two = arena(SEARCHING, games, 2)
    print(f"{games:,} games of {' '.join(SEARCHING)}")
    print(f"  one worker   {one.seconds:.1f} s (target: 30 s or more)")
    print(f"  two workers  {two.seconds:.1f} s, the same scores: {one.scores == two.scores}")
    print(f"  speed-up     {one.seconds / two.seconds:.2f} (target: 1.7 or more)")


def memory(games):
    few, many = arena(QUICK, games, 2), arena(QUICK, 10 * games, 2)
    print(f"Peak memory of {' '.join(QUICK)}, with two workers")
    for run in (few, many):
        print(f"  {len(run.scores):>6,} games {run.megabytes:6.1f} MB in {run.seconds:.1f} s")
    print(f"  growth       {many.megabytes / few.megabytes - 1:+.1%} (target: flat)")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=30, help="at least this for one worker")
    parser.add_argument("--games", type=int, default=1000, help="the smaller memory run")
    options = parser.parse_args()
    speed(options.seconds)
    memory(options.games)
