"""The rules by which a ghost might steer, and the chances that a mix of them gives its moves."""

from minimaze.pacman.tables import SPOT_SHIFT, TIMER_MASK
from minimaze.solutions.kernels.atlas import Atlas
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
AIMLESS, DIRECT, FIRST_DIRECT, BY_MAZE, CONTRARY = range(RULES := 5)


@inlined
def favourites(board: Board, atlas: Atlas, ply: int, ghost: int, rule: int) -> int:
    """The legal actions that a ghost following the rule chooses among."""
    untried = legal_actions(board, ply, ghost)
    if rule == AIMLESS or COUNT[untried] == 1:
        return untried
    pose = board.stack[ply, POSES + ghost]
    spot, scared = pose >> SPOT_SHIFT, pose & TIMER_MASK > 0
    pacman = atlas.cell_at[board.stack[ply, POSES] >> SPOT_SHIFT]
    best, chosen = 0, 0
    while untried:
        action = FIRST[untried]
        untried &= untried - 1
        step = board.steps[action]
        if rule == BY_MAZE:
            gap = atlas.distance[pacman, atlas.cell_at[spot + 2 * step]]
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
    board: Board, atlas: Atlas, habits: Array, ply: int, ghost: int, chances: Array
) -> None:
    """`habits[ghost, scared, rule]` is the share of its moves that a ghost makes by each rule."""
    shares = habits[ghost, int(board.stack[ply, POSES + ghost] & TIMER_MASK > 0)]
    chances[:] = 0
    for rule in range(RULES):
        if shares[rule] > 0:
            chosen = favourites(board, atlas, ply, ghost, rule)
            for action in range(len(chances)):
                chances[action] += (chosen >> action & 1) * shares[rule] / COUNT[chosen]


@kernel
def chances_by_rule(board: Board, atlas: Atlas, ghost: int, chances: Array) -> None:
    """Fill in, for row 0, the chance that each rule gives each action."""
    for rule in range(RULES):
        chosen = favourites(board, atlas, 0, ghost, rule)
        for action in range(chances.shape[1]):
            chances[rule, action] = (chosen >> action & 1) / COUNT[chosen]
