"""Practice games, and what each of their positions turned out to be worth."""

import numpy as np

from minimaze.pacman.state import DEATH_COST, LOST, PLAYING
from minimaze.solutions.kernels.ghost_rules import fill_chances, pick
from minimaze.solutions.kernels.jit import Array, inlined, kernel
from minimaze.solutions.kernels.planner import (
    MOVE_PENALTY,
    Planner,
    steps_away,
    weigh_actions,
)
from minimaze.solutions.kernels.rules import OUTCOME, POSES, ROOT, SCORE, Board, move, take_back
from minimaze.solutions.kernels.value import HURRY, NETWORK_POINTS, Evaluator, idle_hurry, value

MAX_REGRET = 250  # a random move that looks so much worse than the best is not made
TRACE_DECAY = 0.94  # the lambda of TD(lambda)
RISK_DISCOUNT = 0.94  # for each move between a position and a death
# The shallow search of practice loses almost every game on a hard maze, so all plans would look
# equally bad. If the network has an output for the risk, this share of deaths does not end the
# game, and only sends the ghosts home.
FORGIVEN = 0.7
# A target averages over the moves of a ghost this near, on a line this likely. Else it draws one.
_NEAR, _LIKELY = 8, 0.1
# The columns of `errors`.
VALUE, RISK, DECAY, DIED = range(4)


@kernel
def practise(
    planner: Planner,
    effort: float,
    exploring: float,
    draws: Array,
    features: Array,
    targets: Array,
    errors: Array,
) -> int:
    """Play on from row 0, with a row of `draws` for each round, and return the rounds played.

    Each round's position goes in `features`, and the value and risk that the network should have
    given in `targets`. A round's errors compare them with those *expected* one round on, so most
    of the luck of the ghosts' draws cancels out.
    """
    evaluator, board = planner.evaluator, planner.evaluator.board
    values, rounds, idle_moves = planner.shares[-1], 0, 0
    while rounds < len(draws) and not board.stack[0, OUTCOME]:
        if evaluator.conditions[HURRY] != idle_hurry(idle_moves):
            evaluator.conditions[HURRY] = idle_hurry(idle_moves)
            planner.salt[0] += 1
        score = board.stack[0, SCORE]
        worth, risk = _outputs(evaluator, ROOT)
        for index in range(features.shape[1]):
            features[rounds, index] = evaluator.units[index]
        targets[rounds, VALUE] = evaluator.units[-evaluator.network.last.shape[1]]
        targets[rounds, RISK] = risk

        weigh_actions(planner, effort, values)
        action = best = values.argmax()
        next_worth, next_risk = _expect(planner, ROOT, best, np.float64(1), draws[rounds])
        errors[rounds, VALUE] = (next_worth - MOVE_PENALTY - worth) / NETWORK_POINTS
        errors[rounds, RISK] = RISK_DISCOUNT * next_risk - risk

        if draws[rounds, 0] < exploring:
            other = int(draws[rounds, 0] / exploring * len(values))
            if values[other] > values[best] - MAX_REGRET:
                action = other
        # What follows a random move says nothing of the best one.
        errors[rounds, DECAY] = TRACE_DECAY if action == best else 0
        _play_round(planner, action, draws[rounds])
        errors[rounds, DIED] = _may_revive(evaluator, ROOT)
        if errors[rounds, DIED] and 1 - draws[rounds, 0] < FORGIVEN:
            _revive(board, ROOT)
        # Only UltimateAgent counts his idle moves, and only his network learns the risk.
        is_idle = evaluator.network.last.shape[1] > 1 and board.stack[0, SCORE] <= score
        rounds, idle_moves = rounds + 1, idle_moves + 1 if is_idle else 0

    of_value = of_risk = 0.0
    for earlier in range(rounds - 1, -1, -1):
        of_value = errors[earlier, VALUE] + errors[earlier, DECAY] * of_value
        of_risk *= errors[earlier, DECAY] * RISK_DISCOUNT * (1 - errors[earlier, DIED])
        of_risk += errors[earlier, RISK]
        targets[earlier, VALUE] += of_value
        targets[earlier, RISK] += of_risk
    return rounds


@kernel
def _expect(
    planner: Planner, ply: int, action: int, chance: float, draws: Array
) -> tuple[float, float]:
    """Return the expected value and risk at the end of the round, after an action in row `ply`."""
    board, row = planner.evaluator.board, ply + 1
    move(board, ply, ply, action)
    worth = risk = 0.0
    if row == len(board.homes) or board.stack[row, OUTCOME]:
        worth, risk = _outputs(planner.evaluator, row)
    else:
        chances = planner.shares[row]
        fill_chances(board, planner.evaluator.geometry, planner.rule_shares, row, row, chances)
        if chance < _LIKELY or steps_away(planner, row, row) > _NEAR:
            drawn = pick(chances, draws[row])
            chances[:] = 0
            chances[drawn] = 1
        for reply in range(len(chances)):
            if chances[reply] > 0:
                outcome = _expect(planner, row, reply, chance * chances[reply], draws)
                worth += chances[reply] * outcome[0]
                risk += chances[reply] * outcome[1]
    take_back(board, ply)
    return worth, risk


@inlined
def _outputs(evaluator: Evaluator, ply: int) -> tuple[float, float]:
    """Return what the network learns: the value before any cost for risk, and the risk."""
    if not _may_revive(evaluator, ply):
        return _calm_value(evaluator, ply), evaluator.risk[0]
    dead = _calm_value(evaluator, ply)
    _revive(evaluator.board, ply)
    return FORGIVEN * _calm_value(evaluator, ply) + (1 - FORGIVEN) * dead, 1.0


@inlined
def _calm_value(evaluator: Evaluator, ply: int) -> float:
    """Return the value without its terms for hurry and for risk."""
    return float(value(evaluator, ply) - evaluator.terms[4] - evaluator.terms[7])


@inlined
def _may_revive(evaluator: Evaluator, ply: int) -> bool:
    return bool(evaluator.board.stack[ply, OUTCOME] == LOST and evaluator.network.last.shape[1] > 1)


@inlined
def _revive(board: Board, ply: int) -> None:
    board.stack[ply, OUTCOME] = PLAYING
    board.stack[ply, SCORE] += DEATH_COST
    for ghost in range(1, len(board.homes)):
        board.stack[ply, POSES + ghost] = board.homes[ghost]


@inlined
def _play_round(planner: Planner, action: int, draws: Array) -> None:
    board, chances = planner.evaluator.board, planner.shares[0]
    for agent in range(len(board.homes)):
        if agent:
            fill_chances(board, planner.evaluator.geometry, planner.rule_shares, 0, agent, chances)
            action = pick(chances, draws[agent])
        move(board, 0, agent, action)
        for column in range(board.stack.shape[1]):
            board.stack[0, column] = board.stack[1, column]
        if board.stack[0, OUTCOME]:
            return
