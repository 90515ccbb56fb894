"""What can be measured in a position: the dots left, and the ground that Pacman can still use."""

from typing import NamedTuple

import numpy as np

from minimaze.pacman.tables import HEADING_MASK, HEADING_SHIFT, TIMER_MASK
from minimaze.solutions.kernels.atlas import (
    BLIND_DEPTH,
    CORRIDOR,
    FAR,
    HEADINGS,
    TO_JUNCTION,
    Atlas,
    cell_ahead,
)
from minimaze.solutions.kernels.jit import Array, inlined
from minimaze.solutions.kernels.rules import CAPSULE, COUNT, DOT, ITEMS_KEY, POSES, Board

HORIZON = 16  # how many steps away safe ground is still counted
_REMEMBERED = 256
_DOTS = np.dtype(
    [(name, np.int64) for name in ("key", "count", "tour", "patches", "blind", "deepest", "risky")]
    + [("capsules", np.int64), ("slot", np.int64)]
)


class Scratch(NamedTuple):
    """Working space, since kernels do not allocate."""

    dots: Array  # recent surveys of the dots, by the hash of the items left
    cells: Array  # for each of those surveys: the dots' cells, then the capsules'
    work: Array  # four rows, by cell
    danger: Array  # by cell: in how many moves a ghost could be there, and deadly


def new_scratch(atlas: Atlas) -> Scratch:
    cells = len(atlas.spots)
    dots = np.zeros(_REMEMBERED, _DOTS)
    dots["key"], dots["slot"] = -1, range(_REMEMBERED)
    lists = np.zeros((_REMEMBERED, cells), np.int16)
    return Scratch(dots, lists, np.zeros((4, cells), np.int64), np.zeros(cells, np.int16))


@inlined
def survey_dots(board: Board, atlas: Atlas, scratch: Scratch, ply: int) -> np.void:
    """A record of the dots left. It changes only when Pacman eats, so it is remembered."""
    key = board.stack[ply, ITEMS_KEY]
    dots: np.void = scratch.dots[key & (_REMEMBERED - 1)]
    if dots["key"] == key:
        return dots
    cells = scratch.cells[dots["slot"]]
    count = blind = deepest = risky = 0
    for cell, spot in enumerate(atlas.spots):
        if board.items[spot] == DOT:
            cells[count], count = cell, count + 1
            blind += atlas.shape[cell, BLIND_DEPTH]
            deepest = max(deepest, atlas.shape[cell, BLIND_DEPTH])
            risky += min(atlas.shape[cell, CORRIDOR], 15)
    capsules = 0
    for cell, spot in enumerate(atlas.spots):
        if board.items[spot] == CAPSULE:
            cells[count + capsules], capsules = cell, capsules + 1
    dots["key"], dots["count"], dots["capsules"] = key, count, capsules
    dots["blind"], dots["deepest"], dots["risky"] = blind, deepest, risky
    dots["tour"], dots["patches"] = _spanning_tree(atlas, scratch, cells[:count])
    return dots


@inlined
def _spanning_tree(atlas: Atlas, scratch: Scratch, dots: Array) -> tuple[int, int]:
    """The length of the shortest tree that joins the dots, and how many patches they lie in.

    Waves spread from all dots at once, so two waves meet in the order of Kruskal's algorithm.
    """
    work = scratch.work
    queue, steps, source, parent = work[0], work[1], work[2], work[3]
    steps[:] = -1
    for index, cell in enumerate(dots):
        queue[index], steps[cell], source[cell], parent[cell] = cell, 0, cell, cell
    length, patches, joins, head, tail = 0, len(dots), 0, 0, len(dots)
    while head < tail and joins < len(dots) - 1:
        front = tail
        for spreading in range(2):  # first the waves that touch, then those one cell apart
            for cell in queue[head:front]:
                for action in range(HEADINGS):
                    other = atlas.beside[cell, action]
                    if other >= 0 and steps[other] >= 0:
                        a, b = _root(parent, source[cell]), _root(parent, source[other])
                        if a != b:
                            parent[a], joins = b, joins + 1
                            length += steps[cell] + steps[other] + 1
                            patches -= steps[cell] + steps[other] == 0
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


@inlined
def survey_ground(board: Board, atlas: Atlas, scratch: Scratch, ply: int, pacman: int) -> Ground:
    danger, queue, steps, first = scratch.danger, scratch.work[0], scratch.work[1], scratch.work[2]
    danger[:] = FAR
    for ghost in range(1, len(board.homes)):
        pose = board.stack[ply, POSES + ghost]
        timer = np.int16(pose & TIMER_MASK)
        times = atlas.arrival[cell_ahead(board, atlas, pose), pose >> HEADING_SHIFT & HEADING_MASK]
        for cell in range(len(danger)):  # a scared ghost is slow, and harmless for a while
            danger[cell] = min(danger[cell], max(timer, np.int16(times[cell] + (timer >> 1))))

    steps[:] = -1
    queue[0], steps[pacman], first[pacman], head, tail = pacman, 0, 0, 0, 1
    junctions = starts = escapes = margin = dots = capsules = 0
    to_dot = to_capsule = FAR
    while head < tail and steps[queue[head]] < HORIZON:
        cell, head = queue[head], head + 1
        step = steps[cell] + 1
        for action in range(HEADINGS):
            other = atlas.beside[cell, action]
            if other < 0 or steps[other] >= 0:
                continue
            item = board.items[atlas.spots[other]]
            if step >= danger[other] + (item == CAPSULE):  # on a capsule, a dead heat is his
                continue
            queue[tail], steps[other], tail = other, step, tail + 1
            first[other] = first[cell] if first[cell] else 1 << action
            starts |= first[other]
            if atlas.shape[other, TO_JUNCTION] == 0:
                junctions, escapes = junctions + 1, escapes | first[other]
                margin = max(margin, danger[other] - step)
            if item == DOT:
                dots, to_dot = dots + 1, min(to_dot, step)
            elif item == CAPSULE:
                capsules, to_capsule = capsules + 1, min(to_capsule, step)
    reach = steps[queue[tail - 1]]
    exits = COUNT[starts], COUNT[escapes]
    return Ground(tail, reach, junctions, *exits, margin, dots, to_dot, capsules, to_capsule)
