"""Train both networks on practice games by temporal differences, each in its own process."""

import pickle
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

import numpy as np

from minimaze.errors import MinimazeError
from minimaze.pacman import Maze, PacmanState, generate_maze
from minimaze.pacman.state import WON
from minimaze.pacman.tables import HEADING_SHIFT, SPOT_SHIFT
from minimaze.solutions.evaluation import note_own_rules
from minimaze.solutions.kernels.features import BASIC_FEATURES, FEATURES
from minimaze.solutions.kernels.geometry import WAYS, geometry_of
from minimaze.solutions.kernels.ghost_rules import AIMLESS, DIRECT
from minimaze.solutions.kernels.jit import Array
from minimaze.solutions.kernels.planner import Focus, Planner, new_planner
from minimaze.solutions.kernels.rules import (
    DOT,
    DOTS_LEFT,
    EMPTY,
    ITEMS_KEY,
    OUTCOME,
    POSES,
    SCORE,
    STAY,
    lay_out,
    set_up,
)
from minimaze.solutions.kernels.selfplay import DIED, practise
from minimaze.solutions.kernels.value import CAUTION, CHASE, FLEE, Network
from minimaze.solutions.network import Learner, grown, load_network, random_network
from minimaze.usercode.supervised import ParentConnection
from minimaze.usercode.supervisor import Child

LESSON = 16_384  # positions played between two rounds of fitting
BATCH = 512
LAST_RATE = 2e-5
EXPLORING = 0.02  # the share of moves made at random
SHARE_MIDGAME = 0.25  # the share of games that start from a random mid-game position
# The matrices are small: more threads would only fight over the cores.
_ONE_THREAD = {"MKL_NUM_THREADS": "1", "VECLIB_MAXIMUM_THREADS": "1"}


class Stage(NamedTuple):
    lessons: int
    effort: float  # of the search for each move; 1 looks one round ahead
    batches: int  # fitted after each lesson
    first_rate: float  # of learning; it falls to LAST_RATE


class Role(NamedTuple):
    """How one network is trained. The stage `basics` is quick, and uses only generated mazes."""

    sizes: tuple[int, int, int, int]  # features, units in each hidden layer, and outputs
    memory: int  # the lessons that a round of fitting draws on
    generated: int  # how many mazes to generate
    keenness: tuple[float, ...]  # how often ghosts chase; each game picks one of these
    varied: float  # the share of generated mazes that are of the varied style
    given: float  # the share of games on the mazes that are named, if any are
    focus: Focus
    caution: float  # a further cost of dying
    basics: Stage
    polish: Stage


ROLES = {
    "better": Role(
        sizes=(BASIC_FEATURES, 128, 32, 1),
        memory=16,
        generated=300,
        keenness=(0,),
        varied=0,
        given=0.7,
        focus=Focus(0.02, 1),
        caution=0,
        basics=Stage(200, 1, 64, 2e-3),
        polish=Stage(900, 1, 64, 1.5e-3),
    ),
    "ultimate": Role(
        sizes=(len(FEATURES), 256, 64, 2),
        memory=32,
        generated=600,
        keenness=(0, 0.4, 0.97, *[0.8] * 12),
        varied=0.8,
        given=0.55,
        focus=Focus(0.03, 1.2),
        caution=700,
        basics=Stage(300, 1, 128, 2e-3),
        polish=Stage(1000, 3, 128, 8e-4),
    ),
}


class Lesson(NamedTuple):
    """The results of one lesson's practice games, apart from those that began in mid-game."""

    games: int
    wins: int
    total_score: int


class _Practice(NamedTuple):
    start: PacmanState
    planner: Planner


def train(
    network: Network, role: Role, stage: Stage, mazes: Sequence[Maze], rng: np.random.Generator
) -> Iterator[Lesson]:
    """Improve `network` in place, on generated mazes and the given ones."""
    count = min(role.generated, 10 * stage.lessons)  # a short run would not get to them all
    generated = [_practice(practice_maze(role, rng), network, role) for _ in range(count)]
    given = [_practice(maze, network, role) for maze in mazes]
    features = np.zeros((role.memory, LESSON, network.inputs), np.float32)
    targets = np.zeros((role.memory, LESSON, 2), np.float32)
    learner = Learner(network)
    for number in range(stage.lessons):
        played = games = wins = total_score = 0
        while played < LESSON:
            practice = _choose(given if given and rng.random() < role.given else generated, rng)
            midgame = rng.random() < SHARE_MIDGAME
            _set_up_game(practice, role, midgame, rng)
            place = number % role.memory, slice(played, None)
            rounds, died = _play(
                practice.planner, stage.effort, features[place], targets[place], rng
            )
            played += rounds
            end = practice.planner.evaluator.board.stack[0]
            if not midgame and played < LESSON:
                games, wins = games + 1, wins + int(end[OUTCOME] == WON and not died)
                total_score += int(end[SCORE])

        rate = LAST_RATE + (stage.first_rate - LAST_RATE) * (1 - number / stage.lessons) ** 2
        batches = rng.integers(min(number + 1, role.memory) * LESSON, size=(stage.batches, BATCH))
        learner.fit(features.reshape(-1, network.inputs), targets.reshape(-1, 2), batches, rate)
        yield Lesson(games, wins, total_score)


def _choose(practices: list[_Practice], rng: np.random.Generator) -> _Practice:
    """Choose a maze. Small ones come more often, so that each gives about as many positions."""
    odds = np.array([1 / len(practice.planner.evaluator.geometry.spots) for practice in practices])
    return practices[rng.choice(len(practices), p=odds / odds.sum())]


def practice_maze(role: Role, rng: np.random.Generator) -> Maze:
    """Generate a maze: mostly of the size that people play on, and sometimes a large one."""
    large, varied = rng.random() < 0.2, rng.random() < role.varied
    return generate_maze(
        seed=int(rng.integers(1 << 32, 1 << 62)),  # never a seed that a person would type
        width=int(rng.integers(24, 31) if large else rng.integers(15, 26)),
        height=int(rng.integers(15, 30) if large else rng.choice((7, 9, 9, 11, 11, 13, 13, 15))),
        ghosts=int(rng.choice((2, 3, 3, 4, 4, 4) if varied else (1, 2, 2, 2, 3, 3, 4))),
        capsules=int(rng.choice((0, 1, 2, 2, 2, 3, 4, 4, 6))),
        dead_ends=float(rng.choice((0, 0, 0.2, 0.5))),
        style="varied" if varied else "classic",
    )


def _practice(maze: Maze, network: Network, role: Role) -> _Practice:
    start = PacmanState(maze)
    return _Practice(start, new_planner(start, network, role.focus, table_bits=10))


def _set_up_game(practice: _Practice, role: Role, midgame: bool, rng: np.random.Generator) -> None:
    planner, evaluator = practice.planner, practice.planner.evaluator
    set_up(evaluator.board, practice.start)
    planner.salt[0] += 1
    keenness = rng.choice(role.keenness)
    planner.rule_shares[:, :, AIMLESS], planner.rule_shares[:, :, DIRECT] = 1 - keenness, keenness
    evaluator.conditions[[CHASE, FLEE, CAUTION]] = keenness, keenness, role.caution
    if midgame:
        _scatter(practice, rng)


def _scatter(practice: _Practice, rng: np.random.Generator) -> None:
    """Make a mid-game position: keep some capsules and dots, and move all agents at random."""
    board, geometry = practice.planner.evaluator.board, practice.planner.evaluator.geometry
    cells, is_dot = geometry.cell_at[board.item_spots], board.items[board.item_spots] == DOT
    gaps = geometry.distance[rng.choice(cells[is_dot], 2)].min(axis=0)[cells]
    kept = np.where(is_dot, gaps <= rng.integers(12), rng.random(len(cells)) < rng.random())
    bits = np.packbits(kept, bitorder="little")
    board.stack[0, ITEMS_KEY] = lay_out(board.items, board.item_spots, bits, int(is_dot.sum()))
    board.stack[0, DOTS_LEFT] = (kept & is_dot).sum()
    empty = geometry.spots[board.items[geometry.spots] == EMPTY]
    empty = empty[geometry.shape[geometry.cell_at[empty], WAYS] > 0]
    spots = rng.choice(empty, len(board.homes), replace=len(empty) < len(board.homes))
    board.stack[0, POSES:] = spots << SPOT_SHIFT | STAY << HEADING_SHIFT


def _play(
    planner: Planner, effort: float, features: Array, targets: Array, rng: np.random.Generator
) -> tuple[int, bool]:
    """Play one game. Return the number of rounds, and whether Pacman died and was revived."""
    rounds = min(len(targets), 100 + 4 * len(planner.evaluator.geometry.spots))
    draws = rng.random((rounds, len(planner.evaluator.board.homes)))
    errors = np.zeros((rounds, DIED + 1))
    played = practise(planner, float(effort), EXPLORING, draws, features, targets, errors)
    return played, bool(errors[:, DIED].any())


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
    """Train the roles that `mazes` names, from the weights in `start` or else from nothing."""
    for maze in (maze for named in mazes.values() for maze in named):
        geometry_of(maze)  # refuses one that is too large
        note_own_rules(maze.rules)
        if not (maze.dots and maze.ghost_starts):
            raise MinimazeError(f"{maze.name} needs a dot and a ghost to be worth training on.")
        if cut_off := set(maze.dots) - {cell for cell, _ in maze.walk(maze.pacman_start)}:
            where = f"{maze.name}: Pacman cannot reach the dot at {min(cut_off)}"
            raise MinimazeError(f"{where}, so no game can be won. Open a way to it.")
    start_networks = {role: start and load_network(role, start) for role in mazes}

    networks: dict[str, Network] = {}
    with ExitStack() as running:
        workers = {}
        for role in mazes:
            workers[role] = worker = Child(f"{__name__}:_train_role", environment=_ONE_THREAD)
            running.callback(worker.stop)
            worker.send(pickle.dumps((role, mazes[role], seed, length, start_networks[role])))
        while unfinished := [role for role in mazes if role not in networks]:
            for role in unfinished:
                report = _next_report(workers[role])
                if isinstance(report, Lesson):
                    on_lesson(role, report)
                elif report:
                    networks[role] = report
    return {role: networks[role] for role in mazes}


def _next_report(worker: Child) -> Lesson | Network | None:
    try:
        message = worker.receive()
    except EOFError:
        raise MinimazeError("a training process died. Is memory short?") from None
    return pickle.loads(message) if message else None


def _train_role() -> None:
    owner = ParentConnection()
    role, mazes, seed, length, first = pickle.loads(owner.receive())
    rng = np.random.default_rng(seed)
    sizes = ROLES[role].sizes
    network = grown(first, sizes, rng) if first else random_network(sizes, rng)
    *basics, polish = stages(role, length, from_scratch=first is None)
    for stage in (*basics, polish):
        for lesson in train(network, ROLES[role], stage, mazes if stage is polish else (), rng):
            owner.send(pickle.dumps(lesson))
    owner.send(pickle.dumps(network))
    owner.receive()  # until it is stopped
