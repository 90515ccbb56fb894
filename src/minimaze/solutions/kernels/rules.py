"""The compiled version of `PacmanState`: the same rules, on arrays.

A search keeps one row of `Board.stack` for each ply. `move` fills in the next row, and takes what
Pacman eats out of `Board.items`; `take_back` puts it back. Actions are indexes into ACTIONS, and
a set of actions is a bit mask.
"""

from functools import lru_cache
from typing import NamedTuple, cast

import numpy as np

from minimaze.pacman import Maze, PacmanState
from minimaze.pacman.directions import ACTIONS, REVERSE, STOP, VECTORS
from minimaze.pacman.state import (
    DEATH_COST,
    DOT_POINTS,
    GHOST_POINTS,
    LOST,
    MOVE_COST,
    SCARED_TIME,
    WIN_POINTS,
    WON,
)
from minimaze.pacman.tables import HEADING_MASK, HEADING_SHIFT, SPOT_SHIFT, TIMER_MASK
from minimaze.solutions.kernels.jit import Array, inlined, kernel

# The columns of a row. MEAL is what the last move ate, and ITEMS_KEY hashes what is left to eat.
SCORE, OUTCOME, DOTS_LEFT, MEAL, ITEMS_KEY, POSES = range(6)
EMPTY, DOT, CAPSULE = range(3)
ROOT = cast(int, np.int64(0))  # the first row; Numba would compile extra code for a literal 0
STAY = ACTIONS.index(STOP)
BACK = np.array([ACTIONS.index(REVERSE[action]) for action in ACTIONS])
FIRST = np.array([(mask & -mask).bit_length() - 1 for mask in range(1 << len(ACTIONS))])
COUNT = np.array([mask.bit_count() for mask in range(1 << len(ACTIONS))])


class Board(NamedTuple):
    exits: Array  # by spot: the actions that meet no wall; Stop is among them only on a cell
    points: Array  # by spot: x and y, in half steps
    steps: Array  # by action: how a half step changes the spot
    homes: Array  # by agent: the starting pose
    item_spots: Array  # of the maze's dots, then of its capsules
    items: Array  # by spot: EMPTY, DOT or CAPSULE
    stack: Array


def new_board(state: PacmanState, plies: int) -> Board:
    """Return a board with `state` in row 0, and room to look `plies` moves ahead."""
    exits, points, steps, item_spots = _maze_arrays(state.maze)
    homes = np.array(state.maze.tables.homes[: state.num_agents], np.int64)
    stack = np.zeros((plies + 1, POSES + len(homes)), np.int64)
    board = Board(exits, points, steps, homes, item_spots, np.zeros_like(exits), stack)
    set_up(board, state)
    return board


def set_up(board: Board, state: PacmanState) -> None:
    """Put another state of the same game in row 0."""
    poses, dots, capsules, score, _, outcome = state.packed()
    dots_at_start = len(state.maze.dots)
    left = (capsules << dots_at_start | dots).to_bytes(len(board.item_spots) // 8 + 1, "little")
    key = lay_out(board.items, board.item_spots, np.frombuffer(left, np.uint8), dots_at_start)
    board.stack[0] = int(score), outcome, dots.bit_count(), EMPTY, key, *poses


@lru_cache(maxsize=8)
def _maze_arrays(maze: Maze) -> tuple[Array, Array, Array, Array]:
    tables = maze.tables
    steps = [dx * tables.column + dy for dx, dy in (VECTORS[action] for action in ACTIONS)]
    exits = np.zeros(2 * maze.width * tables.column, np.int8)
    for cell, _ in maze.walk(*tables.starts):
        spot = tables.spot(cell)
        for action in map(ACTIONS.index, tables.exits(cell)):
            exits[spot] |= 1 << action
            exits[spot + steps[action]] |= 1 << action
    item_spots = [tables.spot(cell) for cell in (*maze.dots, *maze.capsules)]
    points = np.column_stack(np.divmod(np.arange(len(exits), dtype=np.int32), tables.column))
    return exits, points, np.array(steps, np.int64), np.array(item_spots, np.int64)


@inlined
def scramble(number: int) -> int:
    """Spread a number's bits over all 64, for hashing."""
    number = (number ^ (number >> 31 & 0x1FFFFFFFF)) * 0x3C79AC492BA7B653
    number = (number ^ (number >> 29 & 0x7FFFFFFFF)) * 0x1C69B3F74AC4AE35
    return number ^ (number >> 32 & 0xFFFFFFFF)


@kernel
def lay_out(items: Array, item_spots: Array, bits: Array, dots: int) -> int:
    """Place the items whose bit is set, and return their key."""
    key = 0
    for number, spot in enumerate(item_spots):
        items[spot] = EMPTY
        if bits[number >> 3] >> (number & 7) & 1:
            items[spot] = DOT if number < dots else CAPSULE
            key ^= scramble(spot)
    return key


@inlined
def position_key(board: Board, ply: int) -> int:
    """Return a hash of a position, without the score and Pacman's heading."""
    key = board.stack[ply, ITEMS_KEY] + (board.stack[ply, POSES] >> SPOT_SHIFT)
    for ghost in range(1, len(board.homes)):
        key = scramble(key) + board.stack[ply, POSES + ghost]
    return scramble(key)


@inlined
def half_steps_from_pacman(board: Board, ply: int, spot: int) -> int:
    """Return twice the Manhattan distance from Pacman."""
    points, pacman = board.points, board.stack[ply, POSES] >> SPOT_SHIFT
    return int(abs(points[spot, 0] - points[pacman, 0]) + abs(points[spot, 1] - points[pacman, 1]))


@inlined
def legal_actions(board: Board, ply: int, agent: int) -> int:
    pose = board.stack[ply, POSES + agent]
    exits: int = board.exits[pose >> SPOT_SHIFT]
    if agent == 0:
        return exits
    ways = exits & ~(1 << STAY)
    onward: int = ways & ~(1 << BACK[pose >> HEADING_SHIFT & HEADING_MASK])
    return onward if onward else ways


@inlined
def move(board: Board, ply: int, agent: int, action: int) -> None:
    """Write the successor of row `ply` in the row after it."""
    stack, row = board.stack, ply + 1
    for column in range(stack.shape[1]):
        stack[row, column] = stack[ply, column]
    stack[row, MEAL] = EMPTY
    pose, step = stack[ply, POSES + agent], board.steps[action]
    spot, timer = pose >> SPOT_SHIFT, pose & TIMER_MASK

    if agent > 0:
        spot += step if timer else 2 * step
        if timer == 1 and not board.exits[spot] >> STAY & 1:
            spot += abs(step)
        stack[row, POSES + agent] = spot << SPOT_SHIFT | action << HEADING_SHIFT | max(timer - 1, 0)
        _check_collision(board, row, agent)
        return

    spot += 2 * step
    if action != STAY:
        stack[row, POSES] = spot << SPOT_SHIFT | action << HEADING_SHIFT
    stack[row, SCORE] -= MOVE_COST
    meal = board.items[spot]
    if meal != EMPTY:
        board.items[spot] = EMPTY
        stack[row, MEAL] = meal
        stack[row, ITEMS_KEY] ^= scramble(spot)
    if meal == DOT:
        stack[row, SCORE] += DOT_POINTS
        stack[row, DOTS_LEFT] -= 1
        if stack[row, DOTS_LEFT] == 0:
            stack[row, SCORE] += WIN_POINTS
            stack[row, OUTCOME] = WON
    for ghost in range(1, len(board.homes)):
        if meal == CAPSULE:
            stack[row, POSES + ghost] = stack[row, POSES + ghost] & ~TIMER_MASK | SCARED_TIME
        _check_collision(board, row, ghost)


@inlined
def take_back(board: Board, ply: int) -> None:
    """Undo the move made from row `ply`."""
    if board.stack[ply + 1, MEAL] != EMPTY:
        board.items[board.stack[ply + 1, POSES] >> SPOT_SHIFT] = board.stack[ply + 1, MEAL]


@inlined
def _check_collision(board: Board, row: int, ghost: int) -> None:
    stack = board.stack
    gap = abs((stack[row, POSES + ghost] >> SPOT_SHIFT) - (stack[row, POSES] >> SPOT_SHIFT))
    if gap > 1 and gap != abs(board.steps[0]):
        return
    if stack[row, POSES + ghost] & TIMER_MASK:
        stack[row, SCORE] += GHOST_POINTS
        stack[row, POSES + ghost] = board.homes[ghost]
    elif stack[row, OUTCOME] != WON:
        stack[row, SCORE] -= DEATH_COST
        stack[row, OUTCOME] = LOST
