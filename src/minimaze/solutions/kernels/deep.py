"""The exact minimax value of the game's score, as deep as time allows.

Iterative deepening over alpha-beta, with a transposition table, move ordering, a ceiling on what
Pacman can still gain, and no branching for ghosts too far off to matter. None changes a value.
"""

from dataclasses import replace
from math import inf

import numpy as np

from minimaze.pacman import PacmanState, clock
from minimaze.pacman.directions import ACTIONS
from minimaze.pacman.state import DOT_POINTS, GHOST_POINTS, MOVE_COST, WIN_POINTS
from minimaze.pacman.tables import SPOT_SHIFT, TIMER_MASK
from minimaze.pacman.turns import Analysis
from minimaze.solutions.kernels.jit import (
    NODES,
    STOP,
    Array,
    inlined,
    kernel,
    new_meter,
    run_stoppably,
)
from minimaze.solutions.kernels.rules import (
    CAPSULE,
    COUNT,
    DOTS_LEFT,
    FIRST,
    ITEMS_KEY,
    OUTCOME,
    POSES,
    ROOT,
    SCORE,
    STAY,
    Board,
    half_steps_from_pacman,
    legal_actions,
    move,
    new_board,
    scramble,
    take_back,
)

_HUGE = 1 << 28
_NO_LIMIT = 1 << 62
_TABLE_ENTRIES = 1 << 21  # 50 MB, of which a small search touches little
# `low` and `high` bound what Pacman gains from here on, so one entry serves every score.
_ENTRY = np.dtype(
    [("key", np.int64), ("low", np.int32), ("high", np.int32), ("action", np.int64)], align=True
)


def deepen(
    state: PacmanState, rounds: int, seconds: float | None = None, max_nodes: int | None = None
) -> Analysis:
    """Return the deepest search that ends in time, from one round up to `rounds`."""
    board, meter = new_board(state, rounds * state.num_agents), new_meter()
    table = np.zeros(_TABLE_ENTRIES, _ENTRY)
    capsules = board.item_spots[len(state.maze.dots) :].copy()
    values, line = np.zeros(len(ACTIONS), np.int64), np.zeros(len(board.stack), np.int64)

    def search(depth: int, node_limit: int) -> Analysis:
        plies = depth * state.num_agents
        moves = _search_root(board, table, capsules, meter, node_limit, plies, values, line)
        by_action = {a: float(values[ACTIONS.index(a)]) for a in state.legal_actions()}
        actions = tuple(ACTIONS[action] for action in line[:moves])
        return Analysis(max(by_action.values()), actions, 0, depth=depth, values=by_action)

    def deepest(found: Analysis) -> Analysis:
        for depth in range(2, rounds + 1):
            deeper = search(depth, max_nodes or _NO_LIMIT)
            if meter[STOP]:
                break
            found = deeper
        return found

    started = clock.now()
    first = search(1, _NO_LIMIT)
    left = (inf if seconds is None else seconds) - (clock.now() - started)
    found: Analysis = run_stoppably(lambda: deepest(first), meter, left)
    return replace(found, nodes=int(meter[NODES]), seconds=clock.now() - started)


@kernel
def _search_root(
    board: Board,
    table: Array,
    capsules: Array,
    meter: Array,
    node_limit: int,
    plies: int,
    values: Array,
    line: Array,
) -> int:
    """Fill in each action's exact value and the best line, and return the line's length."""
    ply, goal = ROOT, -_HUGE
    while ply < plies and not board.stack[ply, OUTCOME] and not meter[STOP]:
        agent = ply % len(board.homes)
        untried = legal_actions(board, ply, agent)
        while untried:
            action = FIRST[untried]
            untried &= untried - 1
            move(board, ply, agent, action)
            meter[NODES] += 1
            # Below the root, it is enough to find the first action that keeps the root's value.
            alpha, beta = (goal - 1, goal + 1) if ply else (-_HUGE, _HUGE)
            value = _value(board, table, capsules, meter, node_limit, plies, ply + 1, alpha, beta)
            take_back(board, ply)
            if ply == 0:
                values[action] = value
                if value > goal:
                    goal, line[0] = value, action
            elif value == goal or not untried:
                line[ply] = action
                break
        move(board, ply, agent, line[ply])
        ply += 1
    for made in range(ply - 1, -1, -1):
        take_back(board, made)
    return ply


@kernel
def _value(
    board: Board,
    table: Array,
    capsules: Array,
    meter: Array,
    node_limit: int,
    plies: int,
    ply: int,
    alpha: int,
    beta: int,
) -> int:
    score: int = board.stack[ply, SCORE]
    if meter[NODES] > node_limit:
        meter[STOP] = True
    if ply == plies or board.stack[ply, OUTCOME] or meter[STOP]:
        return score
    agents = len(board.homes)
    agent = ply % agents
    moves = (plies - ply) // agents  # that Pacman has left
    low, high = -_HUGE, score + _ceiling(board, capsules, ply, moves)
    if high <= alpha:
        return high
    untried = legal_actions(board, ply, agent)
    if agent and not _in_reach(board, ply, agent, moves):
        untried &= -untried  # any one of its moves will do
    action = _most_promising(board, ply, agent, untried)

    remembered = COUNT[untried] > 1
    key, entry = 0, table[0]
    if remembered:
        key = _key(board, ply, moves) + scramble(plies - ply)
        earlier_key = _key(board, ply, moves - 1) + scramble(plies - ply - agents)
        entry, earlier = table[key & (len(table) - 1)], table[earlier_key & (len(table) - 1)]
        if entry.key == key:
            low, high, action = score + entry.low, score + entry.high, entry.action
            if low >= beta or low == high:
                return int(low)
            if high <= alpha:
                return int(high)
        elif earlier.key == earlier_key and untried >> earlier.action & 1:
            action = earlier.action

    alpha, beta = max(alpha, low), min(beta, high)
    best, best_action = _HUGE if agent else -_HUGE, action
    while untried and (best > alpha if agent else best < beta):
        untried &= ~(1 << action)
        move(board, ply, agent, action)
        meter[NODES] += 1
        floor, roof = (alpha, min(beta, best)) if agent else (max(alpha, best), beta)
        value = _value(board, table, capsules, meter, node_limit, plies, ply + 1, floor, roof)
        take_back(board, ply)
        if value < best if agent else value > best:
            best, best_action = value, action
        action = _most_promising(board, ply, agent, untried)

    if remembered:
        entry.key, entry.action = key, best_action
        entry.low = (best if best > alpha else low) - score
        entry.high = (best if best < beta else high) - score
    return best


@inlined
def _most_promising(board: Board, ply: int, agent: int, actions: int) -> int:
    """Return the action to try next: food first for Pacman, a step nearer for a ghost."""
    spot = board.stack[ply, POSES + agent] >> SPOT_SHIFT
    best, best_action = -_HUGE, FIRST[actions]
    while actions:
        action = FIRST[actions]
        actions &= actions - 1
        ahead = spot + 2 * board.steps[action]
        if agent:
            promise = -half_steps_from_pacman(board, ply, ahead)
        else:
            promise = board.items[ahead] - (action == STAY)
        if promise > best:
            best, best_action = promise, action
    return int(best_action)


@inlined
def _in_reach(board: Board, ply: int, ghost: int, moves: int) -> bool:
    """Return whether a ghost could meet Pacman within his `moves`, if there were no walls."""
    spot = board.stack[ply, POSES + ghost] >> SPOT_SHIFT
    return half_steps_from_pacman(board, ply, spot) <= 2 * (2 * moves + 1) + 1


@inlined
def _key(board: Board, ply: int, moves: int) -> int:
    """Return a hash of everything that can still change the score."""
    key = board.stack[ply, ITEMS_KEY] + (board.stack[ply, POSES] >> SPOT_SHIFT)
    for ghost in range(1, len(board.homes)):
        key = scramble(key) + board.stack[ply, POSES + ghost] * _in_reach(board, ply, ghost, moves)
    return scramble(key)


@inlined
def _ceiling(board: Board, capsules: Array, ply: int, moves: int) -> int:
    """Return the most that Pacman could gain in so many moves, if there were no walls."""
    dots, ghosts = board.stack[ply, DOTS_LEFT], len(board.homes) - 1
    gain: int = (DOT_POINTS - MOVE_COST) * moves + (WIN_POINTS if 0 < dots <= moves else 0)
    for ghost in range(1, ghosts + 1):
        if board.stack[ply, POSES + ghost] & TIMER_MASK and _in_reach(board, ply, ghost, moves):
            gain += GHOST_POINTS
    for spot in capsules:
        if board.items[spot] == CAPSULE and half_steps_from_pacman(board, ply, spot) <= 2 * moves:
            gain += GHOST_POINTS * ghosts
    return gain
