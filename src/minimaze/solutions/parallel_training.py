"""Training both networks at once, each in a process of its own."""

import pickle
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from minimaze.errors import MinimazeError
from minimaze.pacman import Maze
from minimaze.solutions.evaluation import note_own_rules
from minimaze.solutions.kernels.geometry import geometry_of
from minimaze.solutions.kernels.value import Network
from minimaze.solutions.learning import random_network, with_risk
from minimaze.solutions.network import load_network
from minimaze.solutions.training import ROLES, Lesson, Stage, train
from minimaze.usercode.supervised import Owner
from minimaze.usercode.supervisor import Child

# The matrices are small: more threads would only fight over the cores.
_ONE_THREAD = {"MKL_NUM_THREADS": "1", "VECLIB_MAXIMUM_THREADS": "1"}


def stages(role: str, length: float, from_scratch: bool) -> list[Stage]:
    """Return a role's stages, with `length` times their usual number of lessons."""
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
        geometry_of(maze)  # refuses one that is too large
        note_own_rules(maze.rules)
        if not (maze.dots and maze.ghost_starts):
            raise MinimazeError(f"{maze.name} needs a dot and a ghost to be worth training on.")
        if cut_off := set(maze.dots) - {cell for cell, _ in maze.walk(maze.pacman_start)}:
            where = f"{maze.name}: Pacman cannot reach the dot at {min(cut_off)}"
            raise MinimazeError(f"{where}, so no game can be won. Open a way to it.")
    firsts = {role: start and load_network(role, start) for role in ROLES}

    networks: dict[str, Network] = {}
    with ExitStack() as running:
        workers = {}
        for role in ROLES:
            workers[role] = worker = Child(f"{__name__}:_train_role", environment=_ONE_THREAD)
            running.callback(worker.stop)
            worker.send(pickle.dumps((role, mazes[role], seed, length, firsts[role])))
        while unfinished := [role for role in ROLES if role not in networks]:
            for role in unfinished:
                report = _next_report(workers[role])
                if isinstance(report, Lesson):
                    on_lesson(role, report)
                elif report:
                    networks[role] = report
    return {role: networks[role] for role in ROLES}


def _next_report(worker: Child) -> Lesson | Network | None:
    try:
        message = worker.receive()
    except EOFError:
        raise MinimazeError("a training process died. Is memory short?") from None
    return pickle.loads(message) if message else None


def _train_role() -> None:
    owner = Owner()
    role, mazes, seed, length, first = pickle.loads(owner.receive())
    rng = np.random.default_rng(seed)
    network = first or random_network(rng)
    if ROLES[role].caution:
        network = with_risk(network)
    *basics, polish = stages(role, length, from_scratch=first is None)
    for stage in (*basics, polish):
        for lesson in train(network, ROLES[role], stage, mazes if stage is polish else (), rng):
            owner.send(pickle.dumps(lesson))
    owner.send(pickle.dumps(network))
    owner.receive()  # until it is stopped
