"""The compiled version of `search_rounds` on the score: the same value, line and node count."""

import numpy as np

from minimaze.pacman import PacmanState, clock
from minimaze.pacman.directions import ACTIONS
from minimaze.pacman.turns import Analysis
from minimaze.search.algorithms import Algorithm, Ties
from minimaze.solutions.kernels.jit import NODES, STOP, Array, kernel, new_meter, run_stoppably
from minimaze.solutions.kernels.rules import (
    COUNT,
    FIRST,
    OUTCOME,
    SCORE,
    Board,
    legal_actions,
    move,
    new_board,
    take_back,
)

# What the Python search keeps in its local variables, for each ply.
_LOCALS = np.dtype(
    [(name, np.float64) for name in ("best", "alpha", "beta")]
    + [(name, np.int64) for name in ("agent", "legal", "untried", "action", "line_end")]
)


def search(
    state: PacmanState,
    algorithm: Algorithm,
    rounds: int,
    ties: Ties = "cut",
    seconds: float | None = None,
) -> Analysis | None:
    """Search a game that is not over. The answer is None if `seconds` run out first."""
    plies = rounds * state.num_agents
    board, meter = new_board(state, plies), new_meter()
    frames, lines = np.zeros(plies, _LOCALS), np.zeros((plies + 1, plies), np.int8)
    values = np.zeros(len(ACTIONS))
    rule = algorithm == "alphabeta", ties == "cut", algorithm == "expectimax"

    def run() -> float:
        started = clock.now()
        _search(board, frames, lines, values, meter, *rule)
        return clock.now() - started

    took = run_stoppably(run, meter, seconds)
    if frames[0]["untried"] or meter[STOP]:
        return None
    return Analysis(
        value=float(frames[0]["best"]),
        line=tuple(ACTIONS[action] for action in lines[0, : frames[0]["line_end"]]),
        nodes=int(meter[NODES]),
        depth=rounds,
        values={action: float(values[ACTIONS.index(action)]) for action in state.legal_actions()},
        seconds=took,
    )


@kernel
def _search(
    board: Board,
    frames: Array,
    lines: Array,
    values: Array,
    meter: Array,
    prunes: bool,
    cuts_ties: bool,
    averages: bool,
) -> None:
    """Search depth first. It is a loop, because recursive calls are slow in Numba."""
    ply, here = 0, frames[0]
    here.best, here.alpha, here.beta = -np.inf, -np.inf, np.inf
    here.legal = here.untried = legal_actions(board, 0, 0)
    while not meter[STOP]:
        if here.untried:  # go down to the next child
            here.action = FIRST[here.untried]
            here.untried &= here.untried - 1
            move(board, ply, here.agent, here.action)
            meter[NODES] += 1
            if ply + 1 < len(frames) and not board.stack[ply + 1, OUTCOME]:
                ply, parent, here = ply + 1, here, frames[ply + 1]
                here.agent = parent.agent + 1 if parent.agent + 1 < len(board.homes) else 0
                here.legal = here.untried = legal_actions(board, ply, here.agent)
                here.alpha, here.beta, here.line_end = parent.alpha, parent.beta, 0
                here.best = -np.inf if here.agent == 0 else 0.0 if averages else np.inf
                continue
            value, line_end = float(board.stack[ply + 1, SCORE]), ply + 1
        elif ply == 0:
            return
        else:  # pass this node's value up
            value = here.best / COUNT[here.legal] if averages and here.agent else here.best
            ply, line_end, here = ply - 1, here.line_end, frames[ply - 1]

        take_back(board, ply)
        if ply == 0:
            values[here.action] = value
        if averages and here.agent:
            here.best += value
            leads = here.line_end == 0
        else:
            leads = value < here.best if here.agent else value > here.best
            if leads:
                here.best = value
        if leads:
            lines[ply, ply], here.line_end = here.action, line_end
            for later in range(ply + 1, line_end):
                lines[ply, later] = lines[ply + 1, later]
        if prunes:
            if here.agent:
                here.beta = min(here.beta, value)
            else:
                here.alpha = max(here.alpha, value)
            if here.alpha > here.beta or (cuts_ties and here.alpha == here.beta):
                here.untried = 0
