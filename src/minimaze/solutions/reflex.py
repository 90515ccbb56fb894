"""How our ReflexAgent values a step."""

from minimaze.pacman import PacmanState
from minimaze.pacman.directions import manhattan
from minimaze.pacman.state import DEATH_COST


def step_value(state: PacmanState) -> float:
    """Return the score, less a little for the nearest dot's distance and much for a near ghost.

    >>> from minimaze.pacman import Maze
    >>> step_value(PacmanState(Maze("%%%%%%\\n%P  .%\\n%%%%%%")))
    -0.75
    """
    if state.is_over():
        return state.score
    x, y = pacman = state.pacman.position
    dots = set(state.dots)
    walk = next((steps for cell, steps in state.maze.walk((int(x), int(y))) if cell in dots), 0)
    in_reach = any(g.scared_timer < 2 and manhattan(g.position, pacman) < 2 for g in state.ghosts)
    return state.score - walk / (1 + walk) - DEATH_COST / 2 * in_reach
