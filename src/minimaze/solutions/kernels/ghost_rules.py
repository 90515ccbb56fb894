"""The rules by which a ghost might steer, and the chances that a mix of them gives its moves."""

from minimaze.pacman.tables import SPOT_SHIFT, TIMER_MASK
from minimaze.solutions.kernels.geometry import Geometry
from minimaze.solutions.kernels.jit import Array, inlined, kernel
from minimaze.solutions.kernels.rules import (
    COUNT,
    FIRST,
    POSES,
    Board,
    half_steps_from_pacman,
    legal_actions,
)

# AIMLESS is RandomGhost's rule, DIRECT DirectionalGhost's and FIRST_DIRECT DeterministicGhost's.
# BY_MAZE follows the corridors, and CONTRARY flees when it should chase, and the reverse.
RULES = 5
AIMLESS, DIRECT, FIRST_DIRECT, BY_MAZE, CONTRARY = range(RULES)


@inlined
def preferred_actions(board: Board, geometry: Geometry, ply: int, ghost: int, rule: int) -> int:
    """Return the legal actions that a ghost which follows the rule chooses among."""
    untried = legal_actions(board, ply, ghost)
    if rule == AIMLESS or COUNT[untried] == 1:
        return untried
    pose = board.stack[ply, POSES + ghost]
    spot, scared = pose >> SPOT_SHIFT, pose & TIMER_MASK > 0
    pacman = geometry.cell_at[board.stack[ply, POSES] >> SPOT_SHIFT]
    best, chosen = 0, 0
    while untried:
        action = FIRST[untried]
        untried &= untried - 1
        step = board.steps[action]
        if rule == BY_MAZE:
            gap = geometry.distance[pacman, geometry.cell_at[spot + 2 * step]]
        else:
            gap = half_steps_from_pacman(board, ply, spot + (step if scared else 2 * step))
        merit = gap if scared != (rule == CONTRARY) else -gap
        if not chosen or merit > best:
            best, chosen = merit, 1 << action
        elif merit == best and rule != FIRST_DIRECT:
            chosen |= 1 << action
    return chosen


@inlined
def fill_chances(
    board: Board, geometry: Geometry, rule_shares: Array, ply: int, ghost: int, chances: Array
) -> None:
    """Fill in each action's chance. `rule_shares[ghost, scared, rule]` weighs the rules."""
    shares = rule_shares[ghost, int(board.stack[ply, POSES + ghost] & TIMER_MASK > 0)]
    chances[:] = 0
    for rule in range(RULES):
        if shares[rule] > 0:
            chosen = preferred_actions(board, geometry, ply, ghost, rule)
            for action in range(len(chances)):
                chances[action] += (chosen >> action & 1) * shares[rule] / COUNT[chosen]


@kernel
def chances_by_rule(board: Board, geometry: Geometry, ghost: int, chances: Array) -> None:
    """Fill in, for row 0, the chance that each rule gives each action."""
    for rule in range(RULES):
        chosen = preferred_actions(board, geometry, 0, ghost, rule)
        for action in range(chances.shape[1]):
            chances[rule, action] = (chosen >> action & 1) / COUNT[chosen]


@inlined
def pick(chances: Array, draw: float) -> int:
    """Return the action that a draw from 0 to 1 picks."""
    action = 0
    for candidate in range(len(chances)):
        if chances[candidate] > 0 and draw >= 0:
            action, draw = candidate, draw - chances[candidate]
    return action
