"""Learning a network from practice games, by temporal differences."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from minimaze.pacman import Maze, PacmanState, generate_maze
from minimaze.pacman.state import WON
from minimaze.pacman.tables import HEADING_SHIFT, SPOT_SHIFT
from minimaze.solutions.kernels.atlas import WAYS
from minimaze.solutions.kernels.features import FEATURES
from minimaze.solutions.kernels.habits import AIMLESS, DIRECT
from minimaze.solutions.kernels.jit import Array
from minimaze.solutions.kernels.planner import FADE, Planner, new_planner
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
from minimaze.solutions.kernels.selfplay import practise
from minimaze.solutions.kernels.value import CHASE, FLEE, Network
from minimaze.solutions.learning import Learner

LESSON = 16_384  # positions played between two rounds of fitting
MEMORY = 16  # lessons that a round of fitting draws on
BATCH = 512
LAST_RATE = 2e-5
EXPLORING = 0.02  # the share of moves made on a whim
GENERATED_MAZES = 300
SHARE_GIVEN = 0.7  # of the games, when mazes are given
SHARE_MIDGAME = 0.25  # of the games start from a scattered position


class Stage(NamedTuple):
    lessons: int
    rounds: int  # of expectimax for each move
    batches: int  # fitted after each lesson
    first_rate: float  # of learning; it falls to LAST_RATE


class Role(NamedTuple):
    """How one network practises. The first stage is cheap, and uses generated mazes alone."""

    keenness: tuple[float, ...]  # of the ghosts in a game, drawn evenly from these
    basics: Stage
    polish: Stage


ROLES = {
    "better": Role((0,), Stage(200, 1, 64, 2e-3), Stage(900, 1, 64, 1.5e-3)),
    "ultimate": Role(
        (0, 0.4, 0.97, *[0.8] * 9), Stage(300, 1, 64, 2e-3), Stage(660, 4, 160, 1.5e-3)
    ),
}


class Lesson(NamedTuple):
    """How the practice games that began at the start went, whims and all."""

    games: int
    wins: int
    total_score: int


class _Field(NamedTuple):
    start: PacmanState
    planner: Planner


def train(
    network: Network, role: Role, stage: Stage, mazes: Sequence[Maze], rng: np.random.Generator
) -> Iterator[Lesson]:
    """Improve `network` in place, on generated mazes and the given ones."""
    generated = [_field(practice_maze(rng), network) for _ in range(GENERATED_MAZES)]
    given = [_field(maze, network) for maze in mazes]
    features = np.zeros((MEMORY, LESSON, len(FEATURES)), np.float32)
    targets = np.zeros((MEMORY, LESSON), np.float32)
    learner = Learner(network)
    for number in range(stage.lessons):
        played = games = wins = total_score = 0
        while played < LESSON:
            field = _choose(given if given and rng.random() < SHARE_GIVEN else generated, rng)
            midgame = rng.random() < SHARE_MIDGAME
            _set_up_game(field, role, midgame, rng)
            place = number % MEMORY, slice(played, None)
            played += _play(field.planner, stage.rounds, features[place], targets[place], rng)
            end = field.planner.judge.board.stack[0]
            if not midgame and played < LESSON:
                games, wins = games + 1, wins + int(end[OUTCOME] == WON)
                total_score += int(end[SCORE])

        rate = LAST_RATE + (stage.first_rate - LAST_RATE) * (1 - number / stage.lessons) ** 2
        batches = rng.integers(min(number + 1, MEMORY) * LESSON, size=(stage.batches, BATCH))
        learner.fit(features.reshape(-1, len(FEATURES)), targets.ravel(), batches, rate)
        yield Lesson(games, wins, total_score)


def _choose(fields: list[_Field], rng: np.random.Generator) -> _Field:
    """Small mazes are played more often, so that each gives about as many positions."""
    odds = np.array([1 / len(field.planner.judge.atlas.spots) for field in fields])
    return fields[rng.choice(len(fields), p=odds / odds.sum())]


def practice_maze(rng: np.random.Generator) -> Maze:
    """Mostly of the size that people play on, and now and then a large one."""
    large = rng.random() < 0.15
    return generate_maze(
        seed=int(rng.integers(1 << 32, 1 << 62)),  # never a seed that a person would type
        width=int(rng.integers(24, 31) if large else rng.integers(15, 25)),
        height=int(rng.integers(15, 28) if large else rng.choice((7, 7, 9, 9, 11, 11, 13))),
        ghosts=int(rng.choice((1, 2, 2, 2, 3, 3, 4))),
        capsules=int(rng.choice((0, 2, 2, 2, 3, 4, 4, 6))),
        dead_ends=float(rng.choice((0, 0, 0.2, 0.5))),
    )


def _field(maze: Maze, network: Network) -> _Field:
    start = PacmanState(maze)
    return _Field(start, new_planner(start, network, table_bits=10))


def _set_up_game(field: _Field, role: Role, midgame: bool, rng: np.random.Generator) -> None:
    planner, judge = field.planner, field.planner.judge
    set_up(judge.board, field.start)
    planner.salt[0] += 1
    keenness = rng.choice(role.keenness)
    planner.habits[:, :, AIMLESS], planner.habits[:, :, DIRECT] = 1 - keenness, keenness
    judge.mood[[CHASE, FLEE]] = keenness
    if midgame:
        _scatter(field, rng)


def _scatter(field: _Field, rng: np.random.Generator) -> None:
    """Keep some capsules and two patches of dots, and put everyone somewhere else."""
    board, atlas = field.planner.judge.board, field.planner.judge.atlas
    cells, is_dot = atlas.cell_at[board.item_spots], board.items[board.item_spots] == DOT
    gaps = atlas.distance[rng.choice(cells[is_dot], 2)].min(axis=0)[cells]
    kept = np.where(is_dot, gaps <= rng.integers(12), rng.random(len(cells)) < rng.random())
    bits = np.packbits(kept, bitorder="little")
    board.stack[0, ITEMS_KEY] = lay_out(board.items, board.item_spots, bits, int(is_dot.sum()))
    board.stack[0, DOTS_LEFT] = (kept & is_dot).sum()
    empty = atlas.spots[board.items[atlas.spots] == EMPTY]
    empty = empty[atlas.shape[atlas.cell_at[empty], WAYS] > 0]
    spots = rng.choice(empty, len(board.homes), replace=len(empty) < len(board.homes))
    board.stack[0, POSES:] = spots << SPOT_SHIFT | STAY << HEADING_SHIFT


def _play(
    planner: Planner, depth: int, features: Array, targets: Array, rng: np.random.Generator
) -> int:
    rounds = min(len(targets), 100 + 4 * len(planner.judge.atlas.spots))
    dice = rng.random((rounds, len(planner.judge.board.homes)))
    effort = 1.01 / FADE ** (depth - 1)
    surprises = np.empty((rounds, 2))
    return practise(planner, effort, EXPLORING, dice, features, targets, surprises)
