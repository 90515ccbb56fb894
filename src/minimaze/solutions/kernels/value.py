"""The worth of a position: a plain count of what is left, corrected by a small network."""

from typing import NamedTuple

import numpy as np

from minimaze.pacman import PacmanState
from minimaze.pacman.state import DEATH_COST, DOT_POINTS, GHOST_POINTS, LOST, WIN_POINTS, WON
from minimaze.pacman.tables import TIMER_MASK
from minimaze.solutions.kernels.features import measure
from minimaze.solutions.kernels.geometry import Geometry, cell_ahead, geometry_of
from minimaze.solutions.kernels.jit import Array, inlined, kernel
from minimaze.solutions.kernels.measures import Scratch, new_scratch, summarize_dots
from minimaze.solutions.kernels.rules import DOTS_LEFT, OUTCOME, POSES, SCORE, Board, new_board

NETWORK_POINTS = 500  # what an output of 1 is worth
DEATH_PENALTY = 300  # added to the cost of dying, since people count wins as well as points
CAPSULE_PROMISE = 150.0  # for each ghost
CHASE_COST = 4  # for each step to a scared ghost
DEATH_IN_DOTS = 5  # in a hurry, what a death weighs against a dot not eaten
# The risk is that of a practice game's shallow search. A deep one escapes most slight risks, and
# few grave ones, so only this share of a slight risk is counted.
SLIGHT_RISK_SHARE = 0.25
# The entries of `Evaluator.conditions`. CHASE and FLEE are how keen the ghosts are, from 0 to 1.
# CAUTION is added to DEATH_PENALTY.
CHASE, FLEE, HURRY, CAUTION = range(4)
IDLE_MOVES = 30  # Pacman may lure ghosts for this many moves without eating, and then hurries
PATIENCE = 50  # the moves over which hurry grows by 1
# The entries of `Evaluator.terms`, which add up to the value.
TERMS = {
    "score": "the points so far",
    "points left": "10 for each dot, and 500 for the win",
    "walking": "a point a step, to the nearest dot and along a spanning tree over all of them",
    "ghosts to eat": "a share of 200 for each ghost, on each capsule left and on this fright",
    "hurry": "a cost for each dot left, which grows when a game drags on",
    "death": "dying costs more than the 500 points that the game takes",
    "baseline": "what the network adds before any feature is counted",
    "risk": "the chance of dying in the next moves, times all that a death would cost",
}


class Network(NamedTuple):
    """Three layers. In each, row 0 holds the biases and each other row an input's weights.

    The first output corrects the count. A second, if there is one, is the log odds of dying soon.
    """

    first: Array
    second: Array
    last: Array

    @property
    def inputs(self) -> int:
        return len(self.first) - 1

    @property
    def sizes(self) -> list[int]:
        """The numbers of features, of units in each hidden layer, and of outputs."""
        return [self.inputs, *(layer.shape[1] for layer in self)]

    @property
    def knows_risk(self) -> bool:
        return bool(self.last.shape[1] > 1)


class Evaluator(NamedTuple):
    """The board, tables, network and working space that `value` needs."""

    board: Board
    geometry: Geometry
    scratch: Scratch
    network: Network
    conditions: Array
    terms: Array
    units: Array  # the features, then each layer's outputs
    active: Array  # working space: which of a layer's inputs are not 0
    risk: Array  # one number: the chance of dying soon, in the position last valued


def new_evaluator(
    state: PacmanState, plies: int, network: Network, remembered: int = 256
) -> Evaluator:
    """Return an evaluator that caches `remembered` summaries of the dots, a power of 2."""
    geometry = geometry_of(state.maze)
    units = np.zeros(sum(network.sizes), np.float32)
    return Evaluator(
        new_board(state, plies),
        geometry,
        new_scratch(geometry, remembered),
        network,
        conditions=np.zeros(4),
        terms=np.zeros(len(TERMS)),
        units=units,
        active=np.zeros(len(units), np.uint32),
        risk=np.zeros(1),
    )


@kernel
def value(evaluator: Evaluator, ply: int) -> float:
    """Return the final score to expect from a row in which Pacman moves, or the game is over."""
    board, terms = evaluator.board, evaluator.terms
    dots, outcome = board.stack[ply, DOTS_LEFT], board.stack[ply, OUTCOME]
    # A dot eaten must outweigh the longest walk to the next, or he would never take it.
    hurry, dot_walk = evaluator.conditions[HURRY], evaluator.geometry.span + 1
    terms[:] = 0
    terms[0] = board.stack[ply, SCORE]
    death, evaluator.risk[0] = DEATH_PENALTY + evaluator.conditions[CAUTION], 0
    if outcome == LOST:
        terms[4], terms[5] = -hurry * dot_walk * (dots + DEATH_IN_DOTS), -death
    elif outcome != WON:
        network, units = evaluator.network, evaluator.units
        features, outputs = units[: len(network.first) - 1], units[-network.last.shape[1] :]
        tour, walk = measure(
            board, evaluator.geometry, evaluator.scratch, evaluator.conditions, ply, features
        )
        terms[1], terms[2] = DOT_POINTS * dots + WIN_POINTS, -tour - walk
        terms[3] = _ghosts_to_eat(evaluator, ply)
        terms[4] = -hurry * (dot_walk * dots + walk)
        if len(board.homes) > 1:
            _run(network, units, evaluator.active)
            terms[6] = NETWORK_POINTS * float(outputs[0])
            if len(outputs) > 1:
                evaluator.risk[0] = risk = _chance(outputs[1])
                stake = max(0.0, terms[1] + terms[2] + terms[3] + terms[6] + DEATH_COST + death)
                terms[7] = -risk * (SLIGHT_RISK_SHARE + (1 - SLIGHT_RISK_SHARE) * risk) * stake
    return float(terms.sum())


@inlined
def idle_hurry(idle_moves: int) -> float:
    """Return how much Pacman hurries after so many moves without eating."""
    return max(0, idle_moves - IDLE_MOVES) / PATIENCE


@inlined
def _chance(log_odds: float) -> float:
    """Return the logistic function. It avoids `exp`, whose last bits differ between machines."""
    odds = 1 + max(-30.0, min(float(log_odds), 30.0)) / 1024
    for _ in range(10):
        odds *= odds
    return odds / (1 + odds)


@inlined
def _ghosts_to_eat(evaluator: Evaluator, ply: int) -> float:
    board, geometry, ghosts = evaluator.board, evaluator.geometry, len(evaluator.board.homes) - 1
    pacman = cell_ahead(board, geometry, board.stack[ply, POSES])
    points = (
        CAPSULE_PROMISE
        * ghosts
        * summarize_dots(board, geometry, evaluator.scratch, ply)["capsules"]
    )
    for ghost in range(1, ghosts + 1):
        pose = board.stack[ply, POSES + ghost]
        if pose & TIMER_MASK:
            steps = geometry.distance[pacman, cell_ahead(board, geometry, pose)]
            chance = max(0, min(1, ((pose & TIMER_MASK) - 1.5 * steps + 4) / 16))
            points += chance * (GHOST_POINTS - 10 - CHASE_COST * steps)
    return float(points)


@inlined
def _run(network: Network, units: Array, active: Array) -> None:
    at = 0
    for layer in network:
        inputs, count = units[at : at + len(layer) - 1], 0
        for index in range(len(inputs)):  # with no branch, which would be mispredicted
            active[count] = index
            count += (inputs[index] > 0) | ((inputs[index] < 0) & (at == 0))
        at += len(inputs)
        _apply(layer, inputs, active[:count], units[at : at + layer.shape[1]])


@inlined
def _apply(layer: Array, inputs: Array, active: Array, outputs: Array) -> None:
    """Apply one layer. The sums run in a fixed order, so every machine plays the same game."""
    weights, in_fours = layer[1:], len(active) - len(active) % 4
    for output in range(len(outputs)):
        outputs[output] = layer[0, output]
    for at in range(0, in_fours, 4):  # four inputs in one pass are twice as fast
        i, j, k, m = active[at], active[at + 1], active[at + 2], active[at + 3]
        a, b, c, d = inputs[i], inputs[j], inputs[k], inputs[m]
        for output in range(len(outputs)):
            total = outputs[output] + a * weights[i, output] + b * weights[j, output]
            outputs[output] = total + c * weights[k, output] + d * weights[m, output]
    for i in active[in_fours:]:
        a = inputs[i]
        for output in range(len(outputs)):
            outputs[output] += a * weights[i, output]
