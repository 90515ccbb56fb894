"""Seeded mazes of the classic kind: mirrored, with narrow looping corridors and a ghosts' pen."""

import random
from collections import defaultdict
from itertools import pairwise

from minimaze.errors import MinimazeError
from minimaze.pacman.directions import Cell, manhattan
from minimaze.pacman.maze import MAX_SIDE, Maze

MIN_WIDTH, MIN_HEIGHT = 9, 7
EXTRA_LOOPS = 0.3  # the chance that a corridor is dug though the maze is connected without it

Corridor = tuple[Cell, Cell]


def generate_maze(
    seed: int,
    width: int = 20,
    height: int = 11,
    ghosts: int = 2,
    capsules: int = 2,
    dead_ends: float = 0.1,
) -> Maze:
    """`dead_ends` is the share of blind corridors, from 0 to 1, that are left blind."""
    if not (MIN_WIDTH <= width <= MAX_SIDE and MIN_HEIGHT <= height <= MAX_SIDE):
        raise MinimazeError(
            f"cannot generate a maze of {width} by {height}. Ask for one from "
            f"{MIN_WIDTH} by {MIN_HEIGHT} to {MAX_SIDE} by {MAX_SIDE}."
        )
    rng = random.Random(seed)

    def mirrored(cells: list[Cell]) -> list[Cell]:
        return list(dict.fromkeys((side, y) for x, y in cells for side in (x, width - 1 - x)))

    # The left half is a lattice of junctions. Its last column lies on the centre line.
    centre = (width - 1) // 2
    inner = max(3, centre - rng.choice((1, 1, 2)))
    xs, ys = [*_lines(rng, inner), centre], _lines(rng, height - 2)
    row = rng.randrange(1, len(ys) - 1)
    door: Corridor = (centre, ys[row]), (centre, ys[row + 1])
    pen = mirrored(_cells(((inner, ys[row]), door[0])) + _cells(door)[1:-1])
    crossings = [((inner, y), (centre, y)) for y in (1, ys[row + 1])]
    lattice = [((a, y), (b, y)) for y in ys for a, b in pairwise(xs)]
    lattice += [((x, a), (x, b)) for x in xs[:-1] for a, b in pairwise(ys)]
    lattice = [ends for ends in lattice if not set(ends) & set(pen) and ends not in crossings]
    rng.shuffle(lattice)
    corridors = _dig(rng, crossings, lattice, centre, dead_ends)

    pacman = centre, 1
    floor = mirrored([cell for corridor in corridors for cell in _cells(corridor)])
    floor.remove(pacman)
    if ghosts + capsules >= len(floor):
        raise MinimazeError(f"{ghosts} ghosts and {capsules} capsules need a larger maze.")
    symbols = dict.fromkeys(floor, ".") | dict.fromkeys(pen, " ") | {pacman: "P"}
    by_distance = sorted(floor, key=lambda cell: manhattan(cell, door[1]))
    symbols.update(dict.fromkeys((pen + by_distance)[:ghosts], "G"))
    rng.shuffle(floor)
    floor.sort(key=lambda cell: manhattan(cell, pacman) < 3)  # no capsule at the first step
    free = [cell for cell in mirrored(floor) if symbols[cell] == "."]
    symbols.update(dict.fromkeys(free[:capsules], "o"))
    rows = ("".join(symbols.get((x, y), "%") for x in range(width)) for y in range(height))
    return Maze("\n".join(reversed(list(rows))), f"generated-{seed}")


def _lines(rng: random.Random, last: int) -> list[int]:
    """Coordinates from 1 to `last`, with one or two walls between neighbours."""
    lines = [1]
    while (left := last - lines[-1]) > 0:
        lines.append(lines[-1] + (left if left <= 3 else 2 if left == 4 else rng.choice((2, 2, 3))))
    return lines


def _dig(
    rng: random.Random, fixed: list[Corridor], spare: list[Corridor], centre: int, dead_ends: float
) -> list[Corridor]:
    """A spanning tree of the junctions, then corridors that open blind ends and close loops."""
    groups: dict[Cell, Cell] = {}

    def group(junction: Cell) -> Cell:
        while (parent := groups.setdefault(junction, junction)) != junction:
            groups[junction] = junction = groups[parent]
        return junction

    dug: list[Corridor] = []
    unused: list[Corridor] = []
    ways: dict[Cell, int] = defaultdict(int)

    def dig(corridor: Corridor) -> None:
        dug.append(corridor)
        groups[group(corridor[0])] = group(corridor[1])
        for end in corridor:
            ways[end] += 2 if end[0] == centre else 1  # it goes on in the mirror

    for corridor in fixed + spare:
        if corridor in fixed or (corridor[1][0] != centre and len({*map(group, corridor)}) == 2):
            dig(corridor)
        else:
            unused.append(corridor)
    blind = {end for end, count in ways.items() if count == 1 and rng.random() < dead_ends}
    for corridor in unused:
        needed = any(ways[end] == 1 and end not in blind for end in corridor)
        if needed or (not blind.intersection(corridor) and rng.random() < EXTRA_LOOPS):
            dig(corridor)
    return dug


def _cells(corridor: Corridor) -> list[Cell]:
    (x1, y1), (x2, y2) = corridor
    return [(x, y) for x in range(x1, x2 + 1) for y in range(y1, y2 + 1)]
