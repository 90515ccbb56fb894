"""What can be measured in a position: the dots left, and the ground that Pacman can still use."""

from typing import NamedTuple

import numpy as np

from minimaze.pacman.tables import HEADING_MASK, HEADING_SHIFT, TIMER_MASK
from minimaze.solutions.kernels.geometry import (
    CORRIDOR,
    DEAD_END_DEPTH,
    FAR,
    HEADINGS,
    TO_JUNCTION,
    Geometry,
    cell_ahead,
)
from minimaze.solutions.kernels.jit import Array, inlined
from minimaze.solutions.kernels.rules import CAPSULE, COUNT, DOT, ITEMS_KEY, POSES, Board

HORIZON = 16  # how many steps away safe ground is still counted
_DOTS = np.dtype(
    [(name, np.int64) for name in ("key", "count", "tour", "patches", "blind", "deepest", "risky")]
    + [("capsules", np.int64), ("slot", np.int64)]
)


class Scratch(NamedTuple):
    """Working space, since kernels do not allocate."""

    dots: Array  # recent summaries of the dots, by the hash of the items left
    cells: Array  # for each of those summaries: the dots' cells, then the capsules'
    work: Array  # four rows, by cell
    danger: Array  # by cell: in how many moves a ghost could be there, and deadly


def new_scratch(geometry: Geometry, remembered: int) -> Scratch:
    cells = len(geometry.spots)
    dots = np.zeros(remembered, _DOTS)
    dots["key"], dots["slot"] = -1, range(remembered)
    lists = np.zeros((remembered, cells), np.int16)
    return Scratch(dots, lists, np.zeros((4, cells), np.int64), np.zeros(cells, np.int16))


@inlined
def summarize_dots(board: Board, geometry: Geometry, scratch: Scratch, ply: int) -> np.void:
    """Return a summary of the dots left. It is cached, as it changes only when Pacman eats."""
    key = board.stack[ply, ITEMS_KEY]
    dots: np.void = scratch.dots[key & (len(scratch.dots) - 1)]
    if dots["key"] == key:
        return dots
    cells = scratch.cells[dots["slot"]]
    count = blind = deepest = risky = 0
    for cell, spot in enumerate(geometry.spots):
        if board.items[spot] == DOT:
            cells[count], count = cell, count + 1
            blind += geometry.shape[cell, DEAD_END_DEPTH]
            deepest = max(deepest, geometry.shape[cell, DEAD_END_DEPTH])
            risky += min(geometry.shape[cell, CORRIDOR], 15)
    capsules = 0
    for cell, spot in enumerate(geometry.spots):
        if board.items[spot] == CAPSULE:
            cells[count + capsules], capsules = cell, capsules + 1
    dots["key"], dots["count"], dots["capsules"] = key, count, capsules
    dots["blind"], dots["deepest"], dots["risky"] = blind, deepest, risky
    dots["tour"], dots["patches"] = _spanning_tree(geometry, scratch, cells[:count])
    return dots


@inlined
def _spanning_tree(geometry: Geometry, scratch: Scratch, dots: Array) -> tuple[int, int]:
    """Return the length of the shortest tree that joins the dots, and their number of patches.

    Waves spread from all patches at once, so two waves meet in the order of Kruskal's algorithm.
    """
    work = scratch.work
    queue, steps, source, parent = work[0], work[1], work[2], work[3]
    steps[:] = -1
    for cell in dots:
        steps[cell], source[cell] = 0, -1
    patches = head = tail = 0
    for first in dots:  # flood each patch with the number of its first cell
        if source[first] < 0:
            queue[tail], source[first], parent[first] = first, first, first
            patches, tail = patches + 1, tail + 1
        while head < tail:
            cell, head = queue[head], head + 1
            for action in range(HEADINGS):
                other = geometry.beside[cell, action]
                if other >= 0 and steps[other] == 0 and source[other] < 0:
                    queue[tail], source[other], tail = other, first, tail + 1

    length, joins, head = len(dots) - patches, 0, 0
    while head < tail and joins < patches - 1:
        front = tail
        # First the waves that touch, which no two patches do, then those one cell apart.
        for spreading in range(0 if head else 1, 2):
            for cell in queue[head:front]:
                for action in range(HEADINGS):
                    other = geometry.beside[cell, action]
                    if other >= 0 and steps[other] >= 0:
                        if source[cell] == source[other]:
                            continue
                        a, b = _root(parent, source[cell]), _root(parent, source[other])
                        if a != b:
                            parent[a], joins = b, joins + 1
                            length += steps[cell] + steps[other] + 1
                    elif other >= 0 and spreading:
                        queue[tail], tail = other, tail + 1
                        steps[other], source[other] = steps[cell] + 1, source[cell]
        head = front
    return length, patches


@inlined
def _root(parent: Array, cell: int) -> int:
    while parent[cell] != cell:
        parent[cell] = parent[parent[cell]]
        cell = parent[cell]
    return cell


class Ground(NamedTuple):
    """The cells that Pacman can reach before any ghost, and what lies on them."""

    cells: int
    reach: int
    junctions: int
    steps: int  # of his first steps, how many are safe
    escapes: int  # and how many lead on to a safe junction
    margin: int  # by how many moves he beats the ghosts to the best junction
    dots: int
    to_dot: int
    capsules: int
    to_capsule: int
    borders: int  # the steps from this ground to a cell that a ghost reaches first
    refuge: int  # the most moves that a ghost needs to reach any cell of it


@inlined
def safe_ground(
    board: Board, geometry: Geometry, scratch: Scratch, ply: int, pacman: int, ghost_times: Array
) -> Ground:
    """Measure the ground that Pacman reaches before any ghost, and fill `scratch.danger`.

    `ghost_times` is the geometry's `arrival` or its `pursuit`.
    """
    danger, queue, steps, first = scratch.danger, scratch.work[0], scratch.work[1], scratch.work[2]
    danger[:] = FAR
    for ghost in range(1, len(board.homes)):
        pose = board.stack[ply, POSES + ghost]
        timer = np.int16(pose & TIMER_MASK)
        times = ghost_times[cell_ahead(board, geometry, pose), pose >> HEADING_SHIFT & HEADING_MASK]
        for cell in range(len(danger)):  # a scared ghost is slow, and harmless for a while
            danger[cell] = min(danger[cell], max(timer, np.int16(times[cell] + (timer >> 1))))

    steps[:] = -1
    queue[0], steps[pacman], first[pacman], head, tail = pacman, 0, 0, 0, 1
    junctions = starts = escapes = margin = dots = capsules = borders = refuge = 0
    to_dot = to_capsule = FAR
    while head < tail and steps[queue[head]] < HORIZON:
        cell, head = queue[head], head + 1
        step = steps[cell] + 1
        for action in range(HEADINGS):
            other = geometry.beside[cell, action]
            if other < 0 or steps[other] >= 0:
                continue
            item = board.items[geometry.spots[other]]
            if step >= danger[other] + (item == CAPSULE):  # Pacman wins a tie for a capsule
                borders += 1
                continue
            queue[tail], steps[other], tail = other, step, tail + 1
            first[other] = first[cell] if first[cell] else 1 << action
            starts, refuge = starts | first[other], max(refuge, danger[other])
            if geometry.shape[other, TO_JUNCTION] == 0:
                junctions, escapes = junctions + 1, escapes | first[other]
                margin = max(margin, danger[other] - step)
            if item == DOT:
                dots, to_dot = dots + 1, min(to_dot, step)
            elif item == CAPSULE:
                capsules, to_capsule = capsules + 1, min(to_capsule, step)
    reach = steps[queue[tail - 1]]
    exits = COUNT[starts], COUNT[escapes]
    food = dots, to_dot, capsules, to_capsule
    return Ground(tail, reach, junctions, *exits, margin, *food, borders, refuge)
