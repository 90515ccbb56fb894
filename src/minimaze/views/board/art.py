"""The game's art, as three kinds of shape that every picture is drawn from.

Lengths are in cells, and y runs down. A sprite's shapes lie around (0, 0).
"""

from collections.abc import Sequence
from itertools import groupby
from math import atan2, cos, pi, sin
from typing import NamedTuple

from minimaze.pacman import Maze
from minimaze.pacman.directions import EAST, STOP, VECTORS, Point, neighbours

BACKGROUND, PANEL, TEXT, FAINT = "#0b1020", "#161d36", "#f2f4fb", "#a3adcc"
WALL_EDGE, WALL, DOT, YELLOW, WHITE = "#4f7dff", "#16235a", "#ffe2bd", "#ffd83b", "#ffffff"
SCARED, PUPIL, ALARM = "#3b55f0", "#101a4d", "#ff5d5d"
GHOST_COLOURS = (ALARM, "#3fd8e8", "#ff9ad5", "#ffa94d", "#7be07b", "#b795ff")
MOUTH_STEPS = 4
RADIUS = 0.47


class Disc(NamedTuple):
    centre: Point
    radius: float
    colour: str


class Polygon(NamedTuple):
    points: Sequence[Point]
    colour: str


class Strokes(NamedTuple):
    """Lines with round ends and corners."""

    lines: Sequence[Sequence[Point]]
    width: float
    colour: str


Shape = Disc | Polygon | Strokes


class Look(NamedTuple):
    """A sprite. `kind` is dot, capsule, pacman, dead, ghost, scared or flashing.

    `variant` is how far Pacman's mouth is open, or a ghost's number.
    """

    kind: str
    heading: str = STOP
    variant: int = 0


def agent_colour(agent: int) -> str:
    return GHOST_COLOURS[(agent - 1) % len(GHOST_COLOURS)] if agent else YELLOW


def place(maze: Maze, position: Point) -> Point:
    """Return where the middle of a maze's cell lies in a picture."""
    return position[0] + 0.5, maze.height - position[1] - 0.5


def corner(centre: Point, cell: int) -> tuple[int, int]:
    """Return the pixel at the top left of a sprite."""
    return round((centre[0] - 0.5) * cell), round((centre[1] - 0.5) * cell)


def walls(maze: Maze) -> list[Shape]:
    """Return the walls: a wide bright line, under a narrow dark one that leaves an outline."""
    lines = []
    across = [[(x, y) for x in range(maze.width)] for y in range(maze.height)]
    for cells in (*across, *zip(*across, strict=True)):
        runs = [list(run) for is_wall, run in groupby(cells, maze.walls.__contains__) if is_wall]
        runs = [run for run in runs if len(run) > 1 or maze.walls.isdisjoint(neighbours(run[0]))]
        lines += [[place(maze, run[0]), place(maze, run[-1])] for run in runs]
    shapes: list[Shape] = [Strokes(lines, 0.6, WALL_EDGE), Strokes(lines, 0.44, WALL)]
    for x, y in sorted(maze.walls):
        block = [(x, y), (x + 1, y), (x + 1, y + 1), (x, y + 1)]
        if maze.walls.issuperset(block):
            shapes.append(Polygon([place(maze, each) for each in block], WALL))
    return shapes


def trails(paths: Sequence[Sequence[Sequence[Point]]]) -> list[Shape]:
    """Return each agent's expected path as lines, with a disc where it ends."""
    shapes: list[Shape] = []
    for agent, stretches in enumerate(paths):
        colour, width = agent_colour(agent), 0.07 if agent else 0.11
        shapes += [Strokes(stretches, width, colour), Disc(stretches[-1][-1], width + 0.06, colour)]
    return shapes


def sprite(look: Look) -> list[Shape]:
    if look.kind in ("dot", "capsule"):
        return [Disc((0, 0), 0.1 if look.kind == "dot" else 0.26, DOT)]
    if look.kind == "pacman":
        return _pacman(look.heading, 0.08 + 0.75 * look.variant / MOUTH_STEPS)
    if look.kind == "dead":
        cross = [[(-0.17, -0.17), (0.17, 0.17)], [(-0.17, 0.17), (0.17, -0.17)]]
        return [Disc((0, 0), 0.36, YELLOW), Strokes(cross, 0.11, BACKGROUND)]
    return _ghost(look)


def _pacman(heading: str, mouth_angle: float) -> list[Shape]:
    dx, dy = VECTORS[EAST if heading == STOP else heading]
    facing = atan2(-dy, dx)
    rim = _arc(facing + mouth_angle, facing + 2 * pi - mouth_angle, RADIUS)
    return [Polygon([(-0.1 * dx, 0.1 * dy), *rim], YELLOW)]


def _ghost(look: Look) -> list[Shape]:
    half = RADIUS - 0.04
    hem = [(half * (1 - n / 12), 0.4 + 0.07 * cos(n * pi / 4)) for n in range(25)]
    body = {"ghost": agent_colour(look.variant), "scared": SCARED, "flashing": WHITE}[look.kind]
    shapes: list[Shape] = [Polygon([*_arc(pi, 2 * pi, half), *hem], body)]
    dx, dy = VECTORS[look.heading]
    white, pupil = (ALARM, WHITE) if look.kind == "flashing" else (WHITE, PUPIL)
    size = 0.145 if look.kind == "ghost" else 0.11
    for side in (-0.17, 0.17):
        x, y = side + 0.04 * dx, -0.08 - 0.04 * dy
        shapes.append(Disc((x, y), size, white))
        shapes.append(Disc((x + size / 2 * dx, y - size / 2 * dy), size * 0.55, pupil))
    if look.kind != "ghost":
        shapes.append(Strokes([[(n / 12, 0.22 - n % 2 / 14) for n in range(-3, 4)]], 0.045, white))
    return shapes


def _arc(first: float, last: float, radius: float) -> list[Point]:
    angles = (first + (last - first) * n / 32 for n in range(33))
    return [(radius * cos(angle), radius * sin(angle)) for angle in angles]
