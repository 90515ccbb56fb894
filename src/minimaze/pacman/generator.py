"""Generate random mazes. A seed must give the same maze in every release, so keep each rng call.

The classic style is mirrored, with narrow looping corridors and a ghosts' pen. The varied style is
more like what people draw: rooms, lopsided halves, ghosts that start apart, boxed-in capsules.
"""

import random
from collections import defaultdict
from itertools import pairwise, product

from minimaze.errors import MinimazeError, unknown_name
from minimaze.pacman.directions import Cell, manhattan, neighbours
from minimaze.pacman.maze import MAX_SIDE, Maze

STYLES = ("classic", "varied")
MIN_WIDTH, MIN_HEIGHT = 9, 7
EXTRA_LOOPS = 0.3  # the chance that a corridor is dug though the maze is connected without it
MAX_HALL_WALLS = 100  # each costs a walk over the whole maze

Corridor = tuple[Cell, Cell]


def generate_maze(
    seed: int,
    width: int = 20,
    height: int = 11,
    ghosts: int = 2,
    capsules: int = 2,
    dead_ends: float = 0.1,
    style: str = "classic",
) -> Maze:
    """Return a random maze. `dead_ends`, from 0 to 1, is the share of dead ends that are kept.

    >>> maze = generate_maze(7, 15, 9, ghosts=3, style="varied")
    >>> maze.width, maze.height, len(maze.ghost_starts), len(maze.capsules)
    (15, 9, 3, 2)
    """
    if style not in STYLES:
        raise unknown_name("style", style, STYLES)
    if not (MIN_WIDTH <= width <= MAX_SIDE and MIN_HEIGHT <= height <= MAX_SIDE):
        raise MinimazeError(
            f"cannot generate a maze of {width} by {height}. Ask for one from "
            f"{MIN_WIDTH} by {MIN_HEIGHT} to {MAX_SIDE} by {MAX_SIDE}."
        )
    draw = _classic if style == "classic" else _varied
    symbols = draw(random.Random(seed), width, height, ghosts, capsules, dead_ends)
    rows = ("".join(symbols.get((x, y), "%") for x in range(width)) for y in range(height))
    return Maze("\n".join(reversed(list(rows))), f"generated-{seed}")


def _classic(
    rng: random.Random, width: int, height: int, ghosts: int, capsules: int, dead_ends: float
) -> dict[Cell, str]:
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
    corridors = _dig(rng, crossings, lattice, centre, dead_ends, EXTRA_LOOPS)

    pacman = centre, 1
    floor = mirrored([cell for corridor in corridors for cell in _cells(corridor)])
    floor.remove(pacman)
    _check_room(floor, ghosts, capsules)
    symbols = dict.fromkeys(floor, ".") | dict.fromkeys(pen, " ") | {pacman: "P"}
    by_distance = sorted(floor, key=lambda cell: manhattan(cell, door[1]))
    symbols.update(dict.fromkeys((pen + by_distance)[:ghosts], "G"))
    rng.shuffle(floor)
    floor.sort(key=lambda cell: manhattan(cell, pacman) < 3)  # no capsule at the first step
    free = [cell for cell in mirrored(floor) if symbols[cell] == "."]
    return symbols | dict.fromkeys(free[:capsules], "o")


def _varied(
    rng: random.Random, width: int, height: int, ghosts: int, capsules: int, dead_ends: float
) -> dict[Cell, str]:
    mirrored = rng.random() < 0.6
    if rng.random() < 0.15:
        floor = _hall(rng, width, height, mirrored)
    else:
        floor = _corridors_and_rooms(rng, width, height, mirrored, dead_ends)
    pacman = rng.choice(sorted(floor))
    steps = _steps_from(pacman, floor)
    free = [cell for cell in sorted(steps) if cell != pacman]
    _check_room(free, ghosts, capsules)
    symbols = dict.fromkeys(free, ".") | {pacman: "P"}

    # The ghosts start in the corners, together, or anywhere, but not on top of Pacman.
    corners = list(product((0, width), (0, height)))
    rng.shuffle(corners)
    homes = rng.choice((corners, [rng.choice(free)], rng.sample(free, min(8, len(free)))))
    for ghost in range(ghosts):
        home = homes[ghost % len(homes)]
        start = min(free, key=lambda cell: (steps[cell] < 6, manhattan(cell, home)))
        symbols[start] = "G"
        free.remove(start)

    rng.shuffle(free)
    if rng.random() < 0.5:  # boxed in, where there is a dead end
        free.sort(key=lambda cell: len(floor.intersection(neighbours(cell))) > 1)
    symbols.update(dict.fromkeys(free[:capsules], "o"))
    dots = free[capsules:]
    for _ in range(rng.choice((0, 0, 1, 2, 4))):  # stretches with no dots
        middle, radius = rng.choice(dots), rng.randint(2, 6)
        symbols.update({cell: " " for cell in dots[1:] if manhattan(cell, middle) <= radius})
    return symbols


def _corridors_and_rooms(
    rng: random.Random, width: int, height: int, mirrored: bool, dead_ends: float
) -> set[Cell]:
    gaps = rng.choice(((2,), (2, 2, 3), (2, 2, 3), (2, 3, 4), (3, 3, 5)))
    centre, ys = (width - 1) // 2 if mirrored else width, _lines(rng, height - 2, gaps)
    xs = _lines(rng, centre if mirrored else width - 2, gaps)
    lattice = [((a, y), (b, y)) for y in ys for a, b in pairwise(xs)]
    crossings = (
        rng.sample([ends for ends in lattice if ends[1][0] == centre], 2) if mirrored else []
    )
    lattice += [((x, a), (x, b)) for x in xs if x != centre for a, b in pairwise(ys)]
    lattice = [ends for ends in lattice if ends not in crossings]
    rng.shuffle(lattice)
    corridors = _dig(rng, crossings, lattice, centre, dead_ends, rng.choice((0.1, 0.3, 0.3, 0.6)))
    floor = {cell for corridor in corridors for cell in _cells(corridor)}
    for _ in range(round(rng.choice((0, 0, 1, 2, 3, 5)) * xs[-1] * height / 200)):
        x, y = rng.choice(sorted(floor))
        right, top = min(x + rng.randint(1, 5), xs[-1]), min(y + rng.randint(1, 3), ys[-1])
        floor.update(_cells(((x, y), (right, top))))
    return floor | {(width - 1 - x, y) for x, y in floor if mirrored}


def _hall(rng: random.Random, width: int, height: int, mirrored: bool) -> set[Cell]:
    """Make one open room, and add walls that do not cut it in two."""
    floor = set(_cells(((1, 1), (width - 2, height - 2))))
    for _ in range(min(width * height // rng.choice((10, 20, 40)), MAX_HALL_WALLS)):
        x, y = rng.randint(1, width - 2), rng.randint(1, height - 2)
        across, up = rng.choice(((rng.randint(1, 5), 0), (0, rng.randint(1, 4)), (1, 1)))
        wall = set(_cells(((x, y), (x + across, y + up))))
        left = floor - wall - {(width - 1 - x, y) for x, y in wall if mirrored}
        is_mostly_open = 2 * len(left) > (width - 2) * (height - 2)
        if is_mostly_open and len(_steps_from(min(left), left)) == len(left):
            floor = left
    return floor


def _steps_from(start: Cell, floor: set[Cell]) -> dict[Cell, int]:
    steps, queue = {start: 0}, [start]
    for cell in queue:
        for other in neighbours(cell):
            if other in floor and other not in steps:
                steps[other] = steps[cell] + 1
                queue.append(other)
    return steps


def _check_room(floor: list[Cell], ghosts: int, capsules: int) -> None:
    if ghosts + capsules >= len(floor):
        raise MinimazeError(f"{ghosts} ghosts and {capsules} capsules need a larger maze.")


def _lines(rng: random.Random, last: int, gaps: tuple[int, ...] = (2, 2, 3)) -> list[int]:
    """Choose coordinates from 1 to `last`, most of them one of the `gaps` apart."""
    lines = [1]
    while (left := last - lines[-1]) > 0:
        gap = left if left <= 3 else 2 if left == 4 else min(rng.choice(gaps), left - 2)
        lines.append(lines[-1] + gap)
    return lines


def _dig(
    rng: random.Random,
    fixed: list[Corridor],
    spare: list[Corridor],
    centre: int,
    dead_ends: float,
    loops: float,
) -> list[Corridor]:
    """Dig corridors: a spanning tree of the junctions, and then more to remove dead ends."""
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
        if needed or (not blind.intersection(corridor) and rng.random() < loops):
            dig(corridor)
    return dug


def _cells(corridor: Corridor) -> list[Cell]:
    (x1, y1), (x2, y2) = corridor
    return [(x, y) for x in range(x1, x2 + 1) for y in range(y1, y2 + 1)]
