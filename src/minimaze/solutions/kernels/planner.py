"""Expectimax over the ghosts' likely moves, which looks farthest down the likeliest lines.

A line starts with some `effort`. Each round scales it by FADE, each ghost's move by its chance,
and the line is valued where it falls below 1.
"""

from typing import NamedTuple

import numpy as np

from minimaze.pacman import PacmanState
from minimaze.pacman.directions import ACTIONS
from minimaze.pacman.tables import SPOT_SHIFT
from minimaze.solutions.kernels.habits import AIMLESS, RULES, fill_chances
from minimaze.solutions.kernels.jit import NODES, STOP, Array, inlined, kernel, new_meter
from minimaze.solutions.kernels.rules import (
    COUNT,
    FIRST,
    OUTCOME,
    POSES,
    ROOT,
    SCORE,
    half_steps_from_pacman,
    legal_actions,
    move,
    position_key,
    take_back,
)
from minimaze.solutions.kernels.value import Judge, Network, new_judge, value

FADE = 0.7
HASTE = 1  # a second point for each move, so that small errors do not make waiting look free
MAX_ROUNDS = 40
# On a line with less effort than this, a ghost that cannot strike makes its likeliest move.
_NEGLIGIBLE = 0.02
# Values are stored less the score, so that one entry serves every way of reaching a position.
_ENTRY = np.dtype(
    [("key", np.int64), ("action", np.int64)]
    + [(name, np.float64) for name in ("static", "searched", "effort")]
)


class Planner(NamedTuple):
    judge: Judge
    habits: Array  # by ghost, scared or not, and rule
    shares: Array  # by ply and action: how much of the effort goes to each reply
    table: Array
    salt: Array  # one number in every key: changing it empties the table
    meter: Array


def new_planner(state: PacmanState, network: Network, table_bits: int) -> Planner:
    plies = MAX_ROUNDS * state.num_agents + 1
    habits = np.zeros((state.num_agents, 2, RULES))
    habits[:, :, AIMLESS] = 1
    chances, table = np.zeros((plies, len(ACTIONS))), np.zeros(1 << table_bits, _ENTRY)
    judge = new_judge(state, plies, network)
    return Planner(judge, habits, chances, table, np.ones(1, np.int64), new_meter())


@kernel
def weigh_actions(planner: Planner, effort: float, values: Array) -> None:
    """Fill in the value of each of Pacman's actions in row 0. An illegal one gets -inf."""
    for action in range(len(values)):
        values[action] = -np.inf
        if legal_actions(planner.judge.board, 0, 0) >> action & 1:
            values[action] = after(planner, ROOT, action, effort * FADE)


@kernel
def after(planner: Planner, ply: int, action: int, effort: float) -> float:
    """The value of making an action in row `ply`."""
    board = planner.judge.board
    move(board, ply, ply % len(board.homes), action)
    planner.meter[NODES] += 1
    row, agent = ply + 1, (ply + 1) % len(board.homes)
    score, untried = board.stack[row, SCORE], legal_actions(board, row, agent)
    entry, shares, worth = planner.table[0], planner.shares[row], 0.0

    if agent == 0 or board.stack[row, OUTCOME]:
        entry = look_up(planner, row)
        if effort < 1 or board.stack[row, OUTCOME] or row + 1 == len(planner.shares):
            worth, untried = score + entry["static"], 0
        elif entry["effort"] >= effort or planner.meter[STOP]:
            worth, untried = score + entry["searched"], 0
        else:
            worth, shares[:] = -np.inf, FADE
    elif COUNT[untried] == 1:
        shares[FIRST[untried]] = 1
    else:
        fill_chances(board, planner.judge.atlas, planner.habits, row, agent, shares)
        gap = half_steps_from_pacman(board, row, board.stack[row, POSES + agent] >> SPOT_SHIFT)
        if effort < _NEGLIGIBLE and gap > 2:
            untried = 1 << shares.argmax()
            shares[FIRST[untried]] = 1

    key, static, best = entry["key"], entry["static"], -1
    while untried:
        reply, untried = FIRST[untried], untried & (untried - 1)
        outcome = after(planner, row, reply, effort * shares[reply])
        if agent:
            worth += shares[reply] * outcome
        elif outcome > worth:
            worth, best = outcome, reply
    if best >= 0:
        entry["key"], entry["static"], entry["action"] = key, static, best
        entry["searched"], entry["effort"] = worth - score, effort
    take_back(board, ply)
    return float(worth if ply % len(board.homes) else worth - HASTE)


@inlined
def look_up(planner: Planner, ply: int) -> np.void:
    """The table's entry for a position, with its static value filled in."""
    board, size = planner.judge.board, len(planner.table)
    key = position_key(board, ply) + board.stack[ply, OUTCOME] + planner.salt[0] * size
    entry: np.void = planner.table[key & (size - 1)]
    if entry["key"] != key:
        entry["key"], entry["effort"] = key, 0
        entry["static"] = value(planner.judge, ply) - board.stack[ply, SCORE]
        entry["searched"] = entry["static"]
    return entry


@kernel
def likeliest_line(planner: Planner, line: Array) -> int:
    """Go on from the action in `line[0]` as far as the search did, and return the length."""
    board, ply = planner.judge.board, ROOT
    while True:
        move(board, ply, ply % len(board.homes), line[ply])
        ply += 1
        agent = ply % len(board.homes)
        if board.stack[ply, OUTCOME] or ply + 1 == len(planner.shares):
            break
        if agent:
            fill_chances(
                board, planner.judge.atlas, planner.habits, ply, agent, planner.shares[ply]
            )
            line[ply] = planner.shares[ply].argmax()
        elif look_up(planner, ply)["effort"] > 0:
            line[ply] = look_up(planner, ply)["action"]
        else:
            break
    for made in range(ply - 1, -1, -1):
        take_back(board, made)
    return ply
