"""The worth of a position: a plain count of what is left, corrected by a small network."""

from typing import NamedTuple

import numpy as np

from minimaze.pacman import PacmanState
from minimaze.pacman.state import DOT_POINTS, GHOST_POINTS, LOST, WIN_POINTS, WON
from minimaze.pacman.tables import TIMER_MASK
from minimaze.solutions.kernels.atlas import Atlas, atlas_of, cell_ahead
from minimaze.solutions.kernels.features import FEATURES, measure
from minimaze.solutions.kernels.jit import Array, inlined, kernel
from minimaze.solutions.kernels.rules import DOTS_LEFT, OUTCOME, POSES, SCORE, Board, new_board
from minimaze.solutions.kernels.survey import Scratch, new_scratch, survey_dots

NETWORK_POINTS = 500  # what an output of 1 is worth
DREAD = 300  # added to the cost of dying, since people count wins as well as points
CAPSULE_PROMISE = 150.0  # for each ghost
CHASE_COST = 4  # for each step to a scared ghost
DEATH_IN_DOTS = 5  # in a hurry, what a death weighs against a dot not eaten
# The entries of `Judge.mood`. CHASE and FLEE are how keen the ghosts are, from 0 to 1.
CHASE, FLEE, HURRY = range(3)
# The entries of `Judge.terms`, which add up to the value.
TERMS = {
    "score": "the points so far",
    "points left": "10 for each dot, and 500 for the win",
    "walking": "a point a step, to the nearest dot and along a spanning tree over all of them",
    "ghosts to eat": "a share of 200 for each ghost, on each capsule left and on this fright",
    "hurry": "a cost for each dot left, which grows when a game drags on",
    "death": "dying costs more than the 500 points that the game takes",
    "baseline": "what the network adds before any feature is counted",
}


class Network(NamedTuple):
    """Three layers. In each, row 0 holds the biases and each other row an input's weights."""

    first: Array
    second: Array
    last: Array


class Judge(NamedTuple):
    """All that valuing a position needs."""

    board: Board
    atlas: Atlas
    scratch: Scratch
    network: Network
    mood: Array
    terms: Array
    units: Array  # the features, then each layer's outputs


def new_judge(state: PacmanState, plies: int, network: Network) -> Judge:
    atlas = atlas_of(state.maze)
    units = np.zeros(len(FEATURES) + sum(layer.shape[1] for layer in network), np.float32)
    spare = np.zeros(3), np.zeros(len(TERMS)), units
    return Judge(new_board(state, plies), atlas, new_scratch(atlas), network, *spare)


@kernel
def value(judge: Judge, ply: int) -> float:
    """The final score to expect from a row in which Pacman is to move, or the game is over."""
    board, terms = judge.board, judge.terms
    dots, outcome = board.stack[ply, DOTS_LEFT], board.stack[ply, OUTCOME]
    # A dot eaten must outweigh the longest walk to the next, or he would never take it.
    hurry, dot_walk = judge.mood[HURRY], judge.atlas.span + 1
    terms[:] = 0
    terms[0] = board.stack[ply, SCORE]
    if outcome == LOST:
        terms[4], terms[5] = -hurry * dot_walk * (dots + DEATH_IN_DOTS), -DREAD
    elif outcome != WON:
        tour, walk = measure(board, judge.atlas, judge.scratch, judge.mood, ply, judge.units)
        terms[1], terms[2] = DOT_POINTS * dots + WIN_POINTS, -tour - walk
        terms[3] = _ghosts_to_eat(judge, ply)
        terms[4] = -hurry * (dot_walk * dots + walk)
        if len(board.homes) > 1:
            terms[6] = NETWORK_POINTS * _run(judge.network, judge.units)
    return float(terms.sum())


@inlined
def _ghosts_to_eat(judge: Judge, ply: int) -> float:
    board, atlas, ghosts = judge.board, judge.atlas, len(judge.board.homes) - 1
    pacman = cell_ahead(board, atlas, board.stack[ply, POSES])
    points = CAPSULE_PROMISE * ghosts * survey_dots(board, atlas, judge.scratch, ply)["capsules"]
    for ghost in range(1, ghosts + 1):
        pose = board.stack[ply, POSES + ghost]
        if pose & TIMER_MASK:
            steps = atlas.distance[pacman, cell_ahead(board, atlas, pose)]
            chance = max(0, min(1, ((pose & TIMER_MASK) - 1.5 * steps + 4) / 16))
            points += chance * (GHOST_POINTS - 10 - CHASE_COST * steps)
    return float(points)


@inlined
def _run(network: Network, units: Array) -> float:
    at = 0
    for layer in network:
        inputs, outputs = len(layer) - 1, layer.shape[1]
        _apply(layer, units[at : at + inputs], units[at + inputs : at + inputs + outputs], at > 0)
        at += inputs
    return float(units[-1])


@inlined
def _apply(layer: Array, inputs: Array, outputs: Array, rectified: bool) -> None:
    """Sums run in one fixed order, so every machine gets the same bits and the same game."""
    for output in range(len(outputs)):
        outputs[output] = layer[0, output]
    for index in range(len(inputs)):
        strength, weights = inputs[index], layer[index + 1]
        if strength > 0 or (strength < 0 and not rectified):
            for output in range(len(outputs)):
                outputs[output] += strength * weights[output]
