"""Practice games, and what each of their positions turned out to be worth."""

import numpy as np

from minimaze.solutions.kernels.ghost_rules import fill_chances, pick
from minimaze.solutions.kernels.jit import Array, inlined, kernel
from minimaze.solutions.kernels.planner import (
    GROWTH,
    MOVE_PENALTY,
    Planner,
    look_up,
    steps_away,
    weigh_actions,
)
from minimaze.solutions.kernels.rules import OUTCOME, ROOT, SCORE, move, take_back
from minimaze.solutions.kernels.value import CAUTION, NETWORK_POINTS, value

MAX_REGRET = 250  # a random move that looks so much worse than the best is not made
TRACE_DECAY = 0.94  # the lambda of TD(lambda)
RISK_DISCOUNT = 0.94  # for each move between a position and a death
# A target averages over the moves of a ghost this near, on a line this likely. Else it draws one.
_NEAR, _LIKELY = 8, 0.1
# The columns of `errors`.
VALUE, RISK, DECAY = range(3)


@kernel
def practise(
    planner: Planner,
    passes: int,
    exploring: float,
    dice: Array,
    features: Array,
    targets: Array,
    errors: Array,
) -> int:
    """Play on from row 0, with a row of `dice` for each round, and return the rounds played.

    Each round's position goes in `features`, and the value and risk that the network should have
    given in `targets`. A round's errors compare them with those *expected* one round on, so most
    of the luck of the ghosts' draws cancels out.
    """
    evaluator, board = planner.evaluator, planner.evaluator.board
    shares, values, rounds = planner.shares[-1], planner.values[-1], 0
    while rounds < len(dice) and not board.stack[0, OUTCOME]:
        worth, risk = value(evaluator, ROOT), evaluator.risk[0]
        for index in range(features.shape[1]):
            features[rounds, index] = evaluator.units[index]
        targets[rounds, VALUE] = evaluator.units[-evaluator.network.last.shape[1]]
        targets[rounds, RISK] = risk

        shares[:] = planner.best_share
        for number in range(passes):
            weigh_actions(planner, float(GROWTH**number), shares, values)
        action = best = values.argmax()
        next_worth, next_risk = _expect(planner, ROOT, best, np.float64(1), dice[rounds])
        gain = next_worth - MOVE_PENALTY - worth
        gain += evaluator.conditions[CAUTION] * (next_risk - risk)  # the value is learned without
        errors[rounds, VALUE] = gain / NETWORK_POINTS
        errors[rounds, RISK] = RISK_DISCOUNT * next_risk - risk

        if dice[rounds, 0] < exploring:
            other = int(dice[rounds, 0] / exploring * len(values))
            if values[other] > values[best] - MAX_REGRET:
                action = other
        # What follows a random move says nothing of the best one.
        errors[rounds, DECAY] = TRACE_DECAY if action == best else 0
        _play_round(planner, action, dice[rounds])
        rounds += 1

    of_value = of_risk = 0.0
    for earlier in range(rounds - 1, -1, -1):
        of_value = errors[earlier, VALUE] + errors[earlier, DECAY] * of_value
        of_risk = errors[earlier, RISK] + errors[earlier, DECAY] * RISK_DISCOUNT * of_risk
        targets[earlier, VALUE] += of_value
        targets[earlier, RISK] += of_risk
    return rounds


@kernel
def _expect(
    planner: Planner, ply: int, action: int, chance: float, dice: Array
) -> tuple[float, float]:
    """The value and the risk at the end of the round, after an action in row `ply`."""
    board, row = planner.evaluator.board, ply + 1
    move(board, ply, ply, action)
    worth = risk = 0.0
    if row == len(board.homes) or board.stack[row, OUTCOME]:
        entry = look_up(planner, row)
        worth, risk = board.stack[row, SCORE] + entry["static"], entry["risk"]
    else:
        chances = planner.shares[row]
        fill_chances(board, planner.evaluator.geometry, planner.rule_shares, row, row, chances)
        if chance < _LIKELY or steps_away(planner, row, row) > _NEAR:
            drawn = pick(chances, dice[row])
            chances[:] = 0
            chances[drawn] = 1
        for reply in range(len(chances)):
            if chances[reply] > 0:
                outcome = _expect(planner, row, reply, chance * chances[reply], dice)
                worth += chances[reply] * outcome[0]
                risk += chances[reply] * outcome[1]
    take_back(board, ply)
    return worth, risk


@inlined
def _play_round(planner: Planner, action: int, dice: Array) -> None:
    board, chances = planner.evaluator.board, planner.shares[0]
    for agent in range(len(board.homes)):
        if agent:
            fill_chances(board, planner.evaluator.geometry, planner.rule_shares, 0, agent, chances)
            action = pick(chances, dice[agent])
        move(board, 0, agent, action)
        for column in range(board.stack.shape[1]):
            board.stack[0, column] = board.stack[1, column]
        if board.stack[0, OUTCOME]:
            return
