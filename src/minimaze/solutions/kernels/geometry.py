"""A maze's distances and shapes, worked out once. Open cells are numbered from 0."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from minimaze.errors import LimitError
from minimaze.pacman import Maze
from minimaze.pacman.directions import ACTIONS
from minimaze.pacman.tables import HEADING_MASK, HEADING_SHIFT, SPOT_SHIFT
from minimaze.solutions.kernels.jit import Array, inlined, kernel
from minimaze.solutions.kernels.rules import BACK, STAY, Board

MAX_CELLS = 3000  # the tables take 17 bytes for each pair of cells: 153 MB at the limit
FAR = 9999  # the distance between cells with no way between them
HEADINGS = len(ACTIONS)
# The columns of `Geometry.shape`.
WAYS, DEAD_END_DEPTH, CORRIDOR, TO_JUNCTION, TO_PEN, WITHIN_3, WITHIN_8 = range(7)
MAX_PURSUIT = 32
UNLIKELY_TURN = 6  # the steps that `pursuit` adds for each turn that is not towards the target


class Geometry(NamedTuple):
    spots: Array  # by cell
    cell_at: Array  # by spot
    beside: Array  # by cell and action: the cell that it leads to, or -1; Stop leads nowhere
    distance: Array  # by cell and cell
    arrival: Array  # by cell, heading and cell: a ghost's distance, given that it cannot turn back
    pursuit: Array  # the same, for a ghost that mostly steers by Manhattan distance
    shape: Array
    span: int  # the longest distance
    junction_share: float  # of the cells


@lru_cache(maxsize=2)
def geometry_of(maze: Maze) -> Geometry:
    tables = maze.tables
    cells = sorted(cell for cell, _ in maze.walk(*tables.starts))
    if len(cells) > MAX_CELLS:
        raise LimitError(
            f"{maze.name} has {len(cells):,} open cells, and the tables of UltimateAgent and "
            f"betterEvaluationFunction hold {MAX_CELLS:,}. Use a smaller maze or another agent."
        )
    number = {cell: index for index, cell in enumerate(cells)}
    spots = np.array([tables.spot(cell) for cell in cells], np.int64)
    cell_at = np.zeros(2 * maze.width * tables.column, np.int16)
    cell_at[spots] = range(len(cells))
    beside = np.full((len(cells), HEADINGS), -1, np.int16)
    for cell in cells:
        for action, ahead in tables.exits(cell).items():
            beside[number[cell], ACTIONS.index(action)] = number[ahead]
    beside[:, STAY] = -1

    arrival = np.full((len(cells), HEADINGS, len(cells)), FAR, np.int16)
    _fill_arrivals(beside, arrival, *np.zeros((2, len(cells) * HEADINGS), np.int64))
    distance = np.ascontiguousarray(arrival[:, STAY])  # a ghost at rest can take any shortest way
    shape = _shapes(beside, distance, [number[start] for start in maze.ghost_starts])
    span = int(distance[distance < FAR].max())
    pursuit = _pursuits(np.array(cells, np.int16), beside)
    junctions = float((shape[:, TO_JUNCTION] == 0).mean())
    return Geometry(spots, cell_at, beside, distance, arrival, pursuit, shape, span, junctions)


@kernel
def _fill_arrivals(beside: Array, arrival: Array, queue: Array, steps: Array) -> None:
    """Fill in a ghost's steps to each cell, by breadth-first search over (cell, heading)."""
    for start in range(len(queue)):
        times = arrival[start // HEADINGS, start % HEADINGS]
        steps[:] = -1
        queue[0], steps[start], head, tail = start, 0, 0, 1
        while head < tail:
            here, head = queue[head], head + 1
            cell, back = here // HEADINGS, BACK[here % HEADINGS]
            times[cell] = min(times[cell], steps[here])
            ways = 0
            for action in range(HEADINGS):
                ways += beside[cell, action] >= 0
            for action in range(HEADINGS):
                ahead = beside[cell, action] * HEADINGS + action
                if beside[cell, action] >= 0 and (action != back or ways == 1) and steps[ahead] < 0:
                    queue[tail], steps[ahead], tail = ahead, steps[here] + 1, tail + 1


def _pursuits(points: Array, beside: Array) -> Array:
    """Return a chasing ghost's steps to every target, by Bellman and Ford's method."""
    cells = np.arange(len(points))
    manhattan = abs(points[:, :1] - points[:, 0]) + abs(points[:, 1:] - points[:, 1])
    pursuit = np.full((len(cells), HEADINGS, len(cells)), MAX_PURSUIT, np.uint8)
    pursuit[cells, :, cells] = 0
    steps = []  # a heading, an action, the cells where that is legal, and its cost by target
    for heading in range(HEADINGS):
        legal = beside >= 0
        legal[:, BACK[heading]] &= legal.sum(axis=1) == 1
        gaps = np.where(legal[:, :, None], manhattan[beside], np.int16(FAR))
        unlikely = gaps > gaps.min(axis=1, keepdims=True)
        for action in range(HEADINGS):
            starts = cells[legal[:, action]]
            cost = unlikely[starts, action] * np.uint8(UNLIKELY_TURN) + np.uint8(1)
            steps.append((heading, action, starts, cost))
    for _ in range(MAX_PURSUIT):
        for heading, action, starts, cost in steps:
            onward = pursuit[beside[starts, action], action] + cost
            pursuit[starts, heading] = np.minimum(pursuit[starts, heading], onward)
    return pursuit


def _shapes(beside: Array, distance: Array, pens: list[int]) -> Array:
    def distance_to(targets: Array | list[int]) -> Array:
        nearest: Array = distance[:, targets].min(axis=1, initial=FAR)
        return nearest

    def ways_within(region: Array) -> Array:
        ways: Array = ((beside >= 0) & region[beside]).sum(axis=1)
        return ways

    # Peel the dead ends away. What is left lies on a loop, or between two.
    looped = np.ones(len(beside), bool)
    while (blind := looped & (ways_within(looped) <= 1)).any():
        looped &= ~blind
    junction = looped & (ways_within(looped) >= 3)

    # A corridor is a stretch between junctions, with the dead ends that open on it.
    corridor = np.arange(len(beside))
    joined = (beside >= 0) & ~junction[beside] & ~junction[:, None]
    while True:
        lowest = np.where(joined, corridor[beside], corridor[:, None]).min(axis=1)
        if (np.minimum(lowest, corridor) == corridor).all():
            break
        corridor = np.minimum(lowest, corridor)
    length = np.where(junction, 0, np.bincount(corridor)[corridor])

    ways = (beside >= 0).sum(axis=1)
    columns = ways, distance_to(looped), length, distance_to(junction), distance_to(pens)
    around = (distance <= 3).sum(axis=1), (distance <= 8).sum(axis=1)
    return np.column_stack([np.minimum(np.column_stack(columns), 50), *around]).astype(np.int16)


@inlined
def cell_ahead(board: Board, geometry: Geometry, pose: int) -> int:
    """Return the cell that an agent is on or, if it is between two, is heading for."""
    spot = pose >> SPOT_SHIFT
    if not board.exits[spot] >> STAY & 1:
        spot += board.steps[pose >> HEADING_SHIFT & HEADING_MASK]
    return int(geometry.cell_at[spot])
