"""Steps a second of the environments, beside the course's own engine, and the manual's learner.

python benchmarks/environments.py [FOLDER]      with a copy of a course's project, its engine too

A step is Pacman's move, picked at random, and the replies of random ghosts. Times are the
processor's, and each rate is the best of three runs, taken in turns.
"""

import argparse
import importlib
import random
import re
import runpy
import sys
import tempfile
import time
from contextlib import chdir
from pathlib import Path

import gymnasium
import numpy as np

import minimaze.envs  # noqa: F401
from minimaze.pacman.catalogue import find_maze

HERE = Path(__file__).resolve().parent
NAME, GAMES = "minimaze/Pacman-v0", 256


def course_engine(folder, maze):
    """With no observation to build, and none of the copies that its game loop makes."""
    sys.path.insert(0, str(folder))
    sys.dont_write_bytecode = True
    pacman, layout, ghosts = map(importlib.import_module, ("pacman", "layout", "ghostAgents"))
    assert Path(pacman.__file__).parent == folder
    start = pacman.GameState()
    start.initialize(layout.Layout(maze.read_text().split("\n")[:-1]), 4)
    replies = [ghosts.RandomGhost(index) for index in range(1, start.getNumAgents())]

    def run(steps=1500):
        state = start
        for _ in range(steps):
            state = state.generateSuccessor(0, random.choice(state.getLegalActions()))
            for ghost in replies:
                if not (state.isWin() or state.isLose()):
                    state = state.generateSuccessor(ghost.index, ghost.getAction(state))
            if state.isWin() or state.isLose():
                state = start
                pacman.GameState.getAndResetExplored()
        return steps

    return run


def single(maze):
    env = gymnasium.make(NAME, maze=maze)
    env.reset(seed=0)

    def run(steps=3000):
        for _ in range(steps):
            if any(env.step(random.randrange(5))[2:4]):
                env.reset()
        return steps

    return run


def vector(maze):
    envs, rng = gymnasium.make_vec(NAME, GAMES, maze=maze), np.random.default_rng(0)
    envs.reset(seed=0)

    def run(steps=2000):
        """Starting a game again is timed, but not counted as a step."""
        played = 0
        for _ in range(steps):
            played += (envs.step(rng.integers(5, size=GAMES))[-1]["moves"][:, 0] >= 0).sum()
        return played

    return run


def speeds(course):
    maze = find_maze("mediumClassic", course or Path())
    runs = {"the course's engine": course_engine(course.resolve(), maze)} if course else {}
    runs |= {"one game": single(maze), f"{GAMES} games at once": vector(maze)}
    rates = dict.fromkeys(runs, 0)
    for _ in range(3):
        for label, run in runs.items():
            started = time.process_time()
            rates[label] = max(rates[label], run() / (time.process_time() - started))
    for label, rate in rates.items():
        print(
            f"{label:<22}{rate:>12,.0f} steps a second {rate / rates[next(iter(runs))]:>7.1f} times"
        )


def learner(folder):
    page = (HERE.parent / "docs/researcher/environments.md").read_text("utf-8")
    (folder / "learner.py").write_text(re.search(r"# learner\.py\n(.*?)```", page, re.S)[1])
    started = time.process_time()
    with chdir(folder):
        agent = runpy.run_path("learner.py", run_name="__main__")["Learner"]()
    print(f"the learner trains in {time.process_time() - started:.1f} s")
    env = gymnasium.make(NAME)
    env.action_space.seed(0)
    players = {"random": lambda _, mask: env.action_space.sample(mask), "learner": agent.choose}
    for label, choose in players.items():
        ends = []
        for seed in range(1, 101):
            (planes, info), done = env.reset(seed=seed), False
            while not done:
                planes, _, terminated, truncated, info = env.step(
                    choose(planes, info["action_mask"])
                )
                done = terminated or truncated
            ends.append((info["score"], info["won"]))
        score, won = np.mean(ends, axis=0)
        print(f"{label:<22}mean {score:.0f}, won {won:.0%} of {len(ends)} games")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("course", type=Path, nargs="?")
    with tempfile.TemporaryDirectory() as scratch:
        speeds(parser.parse_args().course)
        learner(Path(scratch))
