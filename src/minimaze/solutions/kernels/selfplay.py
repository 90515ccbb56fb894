"""Practice games, and what each of their positions turned out to be worth."""

import numpy as np

from minimaze.solutions.kernels.habits import fill_chances
from minimaze.solutions.kernels.jit import Array, inlined, kernel
from minimaze.solutions.kernels.planner import FADE, Planner, after, weigh_actions
from minimaze.solutions.kernels.rules import OUTCOME, ROOT, legal_actions, move
from minimaze.solutions.kernels.value import NETWORK_POINTS, value

RASH = 250  # a whim that looks so much worse than the best move is not followed
TRACE_DECAY = 0.94  # the lambda of TD(lambda)


@kernel
def practise(
    planner: Planner,
    effort: float,
    exploring: float,
    dice: Array,
    features: Array,
    targets: Array,
    surprises: Array,
) -> int:
    """Play on from row 0, with a row of `dice` for each round, and return the rounds played.

    Each round's position goes in `features`, and what the network should have said in `targets`.
    A round's surprise compares its value with the *expected* value one round on, so the luck of
    the ghosts' draws cancels out of the targets.
    """
    judge, board = planner.judge, planner.judge.board
    values, rounds = planner.shares[-1], 0
    while rounds < len(dice) and not board.stack[0, OUTCOME]:
        before = value(judge, ROOT)
        for index in range(features.shape[1]):
            features[rounds, index] = judge.units[index]
        targets[rounds] = judge.units[-1]

        weigh_actions(planner, effort, values)
        action = best = values.argmax()
        surprises[rounds, 0] = after(planner, ROOT, best, FADE) - before
        if dice[rounds, 0] < exploring:
            whim = int(dice[rounds, 0] / exploring * len(values))
            if legal_actions(board, 0, 0) >> whim & 1 and values[whim] > values[best] - RASH:
                action = whim
        # What follows a whim says nothing of the best move.
        surprises[rounds, 1] = TRACE_DECAY if action == best else 0
        _play_round(planner, action, dice[rounds])
        rounds += 1

    error = 0.0
    for earlier in range(rounds - 1, -1, -1):
        error = surprises[earlier, 0] + surprises[earlier, 1] * error
        targets[earlier] += np.float32(error / NETWORK_POINTS)
    return rounds


@inlined
def _play_round(planner: Planner, action: int, dice: Array) -> None:
    board, chances = planner.judge.board, planner.shares[0]
    for agent in range(len(board.homes)):
        if agent:
            fill_chances(board, planner.judge.atlas, planner.habits, 0, agent, chances)
            draw = dice[agent]
            for candidate in range(len(chances)):
                if chances[candidate] > 0 and draw >= 0:
                    action, draw = candidate, draw - chances[candidate]
        move(board, 0, agent, action)
        for column in range(board.stack.shape[1]):
            board.stack[0, column] = board.stack[1, column]
        if board.stack[0, OUTCOME]:
            return
