"""The vector environment's kernel: a round of each game, and the twin of `observe`."""

import sys
from typing import NamedTuple

import numpy as np

from minimaze.envs.observations import CAPSULES, DOTS, HUNTING, PACMAN, PLANES, SCARED, observe
from minimaze.pacman import PacmanState
from minimaze.pacman.directions import ACTIONS
from minimaze.pacman.tables import HEADING_MASK, HEADING_SHIFT, SPOT_SHIFT, TIMER_MASK
from minimaze.solutions.kernels.geometry import Geometry, geometry_of
from minimaze.solutions.kernels.ghost_rules import AIMLESS, RULES, fill_chances, pick
from minimaze.solutions.kernels.jit import Array, inlined, kernel
from minimaze.solutions.kernels.rules import (
    OUTCOME,
    POSES,
    SCORE,
    STAY,
    Board,
    legal_actions,
    move,
    new_board,
)

WAIT = -1  # in place of an action: the game stays as it is
HEADING_PLANES = np.array([PLANES.index(a) if a in PLANES else -1 for a in ACTIONS])


class Batch(NamedTuple):
    start: Board
    start_planes: Array
    geometry: Geometry
    rule_shares: Array
    max_moves: int
    chances: Array  # working space, by action
    # The rest are by game.
    items: Array
    stacks: Array
    planes: Array
    rounds: Array
    ended: Array


def new_batch(state: PacmanState, games: int, max_moves: int, rule: int, keenness: float) -> Batch:
    start, (planes, _) = new_board(state, 1), observe(state)
    rule_shares = np.zeros((state.num_agents, 2, RULES))
    rule_shares[:, :, AIMLESS] = 1 - keenness
    rule_shares[:, :, rule] += keenness
    return Batch(
        start,
        planes,
        geometry_of(state.maze),
        rule_shares,
        min(int(max_moves), sys.maxsize),
        chances=np.zeros(len(ACTIONS)),
        items=np.stack([start.items] * games),
        stacks=np.stack([start.stack] * games),
        planes=np.stack([planes] * games),
        rounds=np.zeros(games, np.int64),
        ended=np.zeros(games, bool),
    )


@kernel
def step(
    batch: Batch, actions: Array, draws: Array, rewards: Array, moves: Array, masks: Array
) -> None:
    """Play a round of each game, or start it again if it had ended. Fill in the last three."""
    start = batch.start
    for game in range(len(actions)):
        board = Board(*start[:-2], batch.items[game], batch.stacks[game])
        planes, before = batch.planes[game], board.stack[0, SCORE]
        if batch.ended[game]:
            _copy(start.items, board.items)
            _copy(start.stack[0], board.stack[0])
            for plane in range(len(planes)):
                for row in range(planes.shape[1]):
                    _copy(batch.start_planes[plane, row], planes[plane, row])
            batch.rounds[game] = 0
        elif actions[game] != WAIT:
            _draw_agents(board, planes, 0)
            _play_round(batch, board, actions[game], draws[game], moves[game])
            _draw_agents(board, planes, 1)
            batch.rounds[game] += 1
            rewards[game] = board.stack[0, SCORE] - before
        over = board.stack[0, OUTCOME] != 0
        batch.ended[game] = over or batch.rounds[game] == batch.max_moves
        legal = 0 if over else legal_actions(board, 0, 0)
        for action in range(masks.shape[1]):
            masks[game, action] = legal >> action & 1


@inlined
def _play_round(batch: Batch, board: Board, action: int, draws: Array, moves: Array) -> None:
    if not legal_actions(board, 0, 0) >> action & 1:
        action = STAY
    for agent in range(len(board.homes)):
        if agent:
            fill_chances(board, batch.geometry, batch.rule_shares, 0, agent, batch.chances)
            action = pick(batch.chances, draws[agent])
        moves[agent] = action
        move(board, 0, agent, action)
        _copy(board.stack[1], board.stack[0])
        if board.stack[0, OUTCOME]:
            return


@inlined
def _draw_agents(board: Board, planes: Array, ink: int) -> None:
    """Draw the agents on the planes, or erase them if `ink` is 0. Pacman's cell loses its food."""
    for agent in range(len(board.homes)):
        pose = board.stack[0, POSES + agent]
        point, timer = board.points[pose >> SPOT_SHIFT], pose & TIMER_MASK
        row, column = planes.shape[1] - 1 - ((point[1] + 1) >> 1), (point[0] + 1) >> 1
        cell, heading = planes[:, row, column], pose >> HEADING_SHIFT & HEADING_MASK
        if agent == 0:
            cell[PACMAN], cell[DOTS], cell[CAPSULES] = ink, 0, 0
        elif timer:
            cell[SCARED] = ink * max(cell[SCARED], timer)
        else:
            cell[HUNTING] = ink
        if agent and heading != STAY:
            cell[HEADING_PLANES[heading]] = ink


@inlined
def _copy(source: Array, target: Array) -> None:
    for index in range(len(source)):  # a slice's assignment could allocate, which kernels cannot
        target[index] = source[index]
