"""Pacman's and the ghosts' actions, in the order in which the standard rules list them."""

WEST, STOP, EAST, NORTH, SOUTH = ACTIONS = ("West", "Stop", "East", "North", "South")

VECTORS = {WEST: (-1, 0), STOP: (0, 0), EAST: (1, 0), NORTH: (0, 1), SOUTH: (0, -1)}
LEFT = {NORTH: WEST, WEST: SOUTH, SOUTH: EAST, EAST: NORTH, STOP: STOP}
RIGHT = {turned: heading for heading, turned in LEFT.items()}
REVERSE = {heading: LEFT[LEFT[heading]] for heading in LEFT}

Cell = tuple[int, int]
Point = tuple[float, float]  # a scared ghost may stand between two cells


def neighbours(cell: Cell) -> list[Cell]:
    x, y = cell
    return [(x - 1, y), (x + 1, y), (x, y + 1), (x, y - 1)]


def direction_of(vector: Point) -> str:
    dx, dy = vector
    if dy:
        return NORTH if dy > 0 else SOUTH
    if dx:
        return EAST if dx > 0 else WEST
    return STOP


def manhattan(a: Point, b: Point) -> float:
    return abs(a[0] - b[0]) + abs(a[1] - b[1])
