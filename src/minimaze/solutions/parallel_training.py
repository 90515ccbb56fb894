"""Training both networks at once, each in a process of its own."""

import multiprocessing
import os
import queue
import signal
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from minimaze.errors import MinimazeError
from minimaze.pacman import Maze
from minimaze.solutions.kernels.atlas import atlas_of
from minimaze.solutions.kernels.value import Network
from minimaze.solutions.learning import random_network
from minimaze.solutions.network import load_network
from minimaze.solutions.training import ROLES, Lesson, Stage, train

_BLAS_THREADS = ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")


def stages(role: str, length: float, from_scratch: bool) -> list[Stage]:
    """A role's stages, at `length` times their usual number of lessons."""
    planned = [ROLES[role].basics, ROLES[role].polish][0 if from_scratch else 1 :]
    return [stage._replace(lessons=max(1, round(stage.lessons * length))) for stage in planned]


def train_networks(
    mazes: Mapping[str, Sequence[Maze]],
    seed: int,
    length: float,
    start: Path | None,
    on_lesson: Callable[[str, Lesson], None],
) -> dict[str, Network]:
    """Train each role on its `mazes`, from the weights in `start` or else from nothing."""
    for maze in (maze for role in ROLES for maze in mazes[role]):
        atlas_of(maze)  # refuses one that is too large
        if not (maze.dots and maze.ghost_starts):
            raise MinimazeError(f"{maze.name} needs a dot and a ghost to be worth training on.")
        if cut_off := set(maze.dots) - {cell for cell, _ in maze.walk(maze.pacman_start)}:
            where = f"{maze.name}: Pacman cannot reach the dot at {min(cut_off)}"
            raise MinimazeError(f"{where}, so no game can be won. Open a way to it.")
    firsts = {role: start and load_network(role, start) for role in ROLES}

    # The matrices are small: more threads would only fight over the cores.
    os.environ.update(dict.fromkeys(_BLAS_THREADS, "1"))
    context = multiprocessing.get_context("spawn")
    news = context.Queue()
    pupils = [
        context.Process(target=_study, args=(role, mazes[role], seed, length, firsts[role], news))
        for role in ROLES
    ]
    networks: dict[str, Network] = {}
    for pupil in pupils:
        pupil.start()
    try:
        while len(networks) < len(ROLES):
            try:
                role, item = news.get(timeout=1)
            except queue.Empty:
                if any(pupil.exitcode for pupil in pupils):
                    raise MinimazeError("a training process died. Is memory short?") from None
                continue
            if isinstance(item, Lesson):
                on_lesson(role, item)
            else:
                networks[role] = item
    finally:
        for pupil in pupils:
            pupil.terminate()
    return {role: networks[role] for role in ROLES}


def _study(
    role: str, mazes: Sequence[Maze], seed: int, length: float, first: Network | None, news: Any
) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent handles Ctrl-C
    rng = np.random.default_rng(seed)
    network = first or random_network(rng)
    *basics, polish = stages(role, length, from_scratch=first is None)
    for stage in (*basics, polish):
        for lesson in train(network, ROLES[role], stage, mazes if stage is polish else (), rng):
            news.put((role, lesson))
    news.put((role, network))
