"""Expectimax over the ghosts' likely moves, which looks farthest down the likeliest lines.

A line starts with some `effort`. Each ghost's move scales it by its chance, and each of Pacman's by
PACMAN_SHARE. The line is valued where its effort falls below 1.
"""

from typing import NamedTuple

import numpy as np

from minimaze.pacman import PacmanState
from minimaze.pacman.directions import ACTIONS
from minimaze.pacman.tables import SPOT_SHIFT
from minimaze.solutions.kernels.geometry import cell_ahead
from minimaze.solutions.kernels.ghost_rules import AIMLESS, RULES, fill_chances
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
from minimaze.solutions.kernels.value import Evaluator, Network, new_evaluator, value

PACMAN_SHARE = 0.7
MOVE_PENALTY = 1  # a second point for each move, so that small errors do not make waiting look free
MAX_ROUNDS = 40
# Values are stored less the score, so that one entry serves every way of reaching a position.
_ENTRY = np.dtype(
    [("key", np.int64), ("action", np.int64)]
    + [(name, np.float64) for name in ("static", "searched", "effort")]
)


class Focus(NamedTuple):
    """Says when the search tries only a distant ghost's likeliest move.

    It does so when a line's effort is below `least_effort`, multiplied by `per_step` for each step
    between the ghost and Pacman.
    """

    least_effort: float
    per_step: float


class Planner(NamedTuple):
    evaluator: Evaluator
    least_efforts: Array  # by a ghost's distance
    rule_shares: Array  # by ghost, scared or not, and rule
    shares: Array  # by ply and action: how much of the effort goes to each reply
    table: Array
    salt: Array  # one number in every key: changing it empties the table
    meter: Array


def new_planner(state: PacmanState, network: Network, focus: Focus, table_bits: int) -> Planner:
    plies, entries = MAX_ROUNDS * state.num_agents + 1, 1 << table_bits
    rule_shares = np.zeros((state.num_agents, 2, RULES))
    rule_shares[:, :, AIMLESS] = 1
    return Planner(
        new_evaluator(state, plies, network, remembered=min(entries >> 4, 2048)),
        np.cumprod([focus.least_effort] + [focus.per_step] * MAX_ROUNDS, dtype=float),
        rule_shares,
        shares=np.zeros((plies, len(ACTIONS))),
        table=np.zeros(entries, _ENTRY),
        salt=np.ones(1, np.int64),
        meter=new_meter(),
    )


@kernel
def weigh_actions(planner: Planner, effort: float, values: Array) -> None:
    """Fill in the value of each of Pacman's actions in row 0. An illegal one gets -inf."""
    for action in range(len(values)):
        values[action] = -np.inf
        if legal_actions(planner.evaluator.board, 0, 0) >> action & 1:
            values[action] = after(planner, ROOT, action, effort * PACMAN_SHARE)


@kernel
def after(planner: Planner, ply: int, action: int, effort: float) -> float:
    """Return the value of taking an action in row `ply`."""
    board, geometry = planner.evaluator.board, planner.evaluator.geometry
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
            worth, shares[:] = -np.inf, PACMAN_SHARE
    elif COUNT[untried] == 1:
        shares[FIRST[untried]] = 1
    else:
        fill_chances(board, geometry, planner.rule_shares, row, agent, shares)
        least_effort = planner.least_efforts[min(steps_away(planner, row, agent), MAX_ROUNDS)]
        gap = half_steps_from_pacman(board, row, board.stack[row, POSES + agent] >> SPOT_SHIFT)
        if effort < least_effort and gap > 2:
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
    if best >= 0:  # the replies may have taken the entry for themselves, so all of it is written
        entry["key"], entry["static"], entry["action"] = key, static, best
        entry["searched"], entry["effort"] = worth - score, effort
    take_back(board, ply)
    return float(worth if ply % len(board.homes) else worth - MOVE_PENALTY)


@inlined
def steps_away(planner: Planner, ply: int, ghost: int) -> int:
    """Return the steps from a ghost to Pacman, through the maze."""
    board, geometry = planner.evaluator.board, planner.evaluator.geometry
    pacman = geometry.cell_at[board.stack[ply, POSES] >> SPOT_SHIFT]
    cell = cell_ahead(board, geometry, board.stack[ply, POSES + ghost])
    return int(geometry.distance[pacman, cell])


@inlined
def look_up(planner: Planner, ply: int) -> np.void:
    """Return the table's entry for a position, with its static value filled in."""
    board, size = planner.evaluator.board, len(planner.table)
    key = position_key(board, ply) + board.stack[ply, OUTCOME] + planner.salt[0] * size
    entry: np.void = planner.table[key & (size - 1)]
    if entry["key"] != key:
        entry["key"], entry["effort"] = key, 0
        entry["static"] = value(planner.evaluator, ply) - board.stack[ply, SCORE]
        entry["searched"] = entry["static"]
    return entry


@kernel
def likeliest_line(planner: Planner, line: Array) -> int:
    """Go on from the action in `line[0]` as far as the search did, and return the length."""
    board, ply = planner.evaluator.board, ROOT
    while True:
        move(board, ply, ply % len(board.homes), line[ply])
        ply += 1
        agent = ply % len(board.homes)
        if board.stack[ply, OUTCOME] or ply + 1 == len(planner.shares):
            break
        if agent:
            fill_chances(
                board,
                planner.evaluator.geometry,
                planner.rule_shares,
                ply,
                agent,
                planner.shares[ply],
            )
            line[ply] = planner.shares[ply].argmax()
        elif look_up(planner, ply)["effort"] > 0:
            line[ply] = look_up(planner, ply)["action"]
        else:
            break
    for made in range(ply - 1, -1, -1):
        take_back(board, made)
    return ply
