"""The engine's speed beside pacai's, and its memory, on the course's mediumClassic.

python benchmarks/engine.py [--shared ../shared]
"""

import argparse
import json
import random
import re
import subprocess
import sys
import time
from pathlib import Path

from measure import MINIMAZE, measure
from pacai.core.agentinfo import AgentInfo
from pacai.core.board import load_path
from pacai.pacman.gamestate import GameState

REPEATS = 5  # the best is kept, since other work on a machine only ever slows a run
STUDENT = f"{Path(__file__).with_name('players.py')}:StudentAgent"


def pacai_rate():
    """Successors a second over five full rounds, as CountAgent walks them."""
    board, rng = load_path("classic-medium"), random.Random(1)
    agents = dict.fromkeys(board.agent_indexes(), AgentInfo(name="pacai.agents.dummy.DummyAgent"))
    start = GameState(board=board, agent_infos=agents, seed=1)
    start.game_start()

    def count(state, plies):
        if plies == 0 or state.game_over:
            return 0
        children = (state.generate_successor(action, rng) for action in state.get_legal_actions())
        return sum(1 + count(child, plies - 1) for child in children)

    started = time.process_time()
    return count(start, 5 * len(agents)) / (time.process_time() - started)


def course_rate(maze, probes):
    flags = ["-q", "-l", maze, "-p", f"{probes}:CountAgent", "-a", "depth=5,distinct=0"]
    printed = measure("play", *flags, "-s", 1).output
    calls, seconds = re.search(r"calls=(\d+).*seconds=(\S+)", printed, re.DOTALL).groups()
    return int(calls) / float(seconds)


def analysis(maze, *flags):
    command = [*MINIMAZE, "analyze", "--json", "-l", maze, *flags]
    return json.loads(subprocess.check_output(command))


def compiled_rate(maze):
    found = analysis(maze, "--algorithm", "minimax", "--depth", "7")
    return found["nodes"] / found["seconds"]


def help_seconds():
    started = time.perf_counter()
    subprocess.run([Path(sys.executable).with_name("minimaze"), "--help"], capture_output=True)
    return time.perf_counter() - started


def main(shared):
    maze = shared / "course/wyoming/layouts/mediumClassic.lay"
    probes = shared / "conformance/probeAgents.py"
    runs = [(pacai_rate(), course_rate(maze, probes), compiled_rate(maze)) for _ in range(REPEATS)]
    pacai, course, compiled = map(max, zip(*runs, strict=True))
    print("successors a second")
    print(f"  pacai             {pacai:>12,.0f}")
    print(f"  the course API    {course:>12,.0f}  {course / pacai:,.1f} times (target: 20)")
    print(f"  compiled minimax  {compiled:>12,.0f}  {compiled / pacai:,.0f} times (target: 500)")

    sixteen, timed = analysis(maze, "--depth", "16"), analysis(maze, "--seconds", "1")
    print(f"analyze --seconds 1: {timed['depth']} rounds (target: 16)")
    print(f"analyze --depth 16: value {sixteen['value']:g}, {sixteen['nodes']:,} nodes")
    for games in (5, 50):
        run = measure("play", "-q", "-s", 1, "-l", maze, "-p", STUDENT, "-n", games)
        print(f"{games} games by a student's agent: {run} (target: under 80 MB, and flat)")
    print(f"--help: {min(help_seconds() for _ in range(REPEATS)):.3f} s (target: under 0.15)")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shared", type=Path, default=Path(__file__).parents[2] / "shared")
    main(parser.parse_args().shared.resolve())
