"""What a learner sees of a state: planes of the maze, a mask of legal actions, and pictures."""

from functools import lru_cache
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from minimaze.pacman import Maze, PacmanState
from minimaze.pacman.directions import ACTIONS, STOP
from minimaze.pacman.state import nearest_cell

PLANES = (
    "walls",
    "dots",
    "capsules",
    "pacman",
    "hunting",
    "scared",
    "West",
    "East",
    "North",
    "South",
)
WALLS, DOTS, CAPSULES, PACMAN, HUNTING, SCARED = range(6)
CELL_PIXELS = 16
LEAST_IMAGE_SIDE = 36  # that Stable-Baselines3's usual network takes


def observe(state: PacmanState, agent: int = 0) -> tuple[NDArray[np.uint8], NDArray[np.int8]]:
    """Return the planes (indexed by plane, row from the top, column) and an agent's action mask.

    >>> planes, mask = observe(PacmanState(Maze("%%%%%\\n%P.G%\\n%%%%%")))
    >>> planes[PLANES.index("dots"), 1].tolist(), mask.tolist()
    ([0, 0, 1, 0, 0], [0, 1, 1, 0, 0])
    """
    state = state.copy_as(PacmanState)
    planes = _walls(state.maze).copy()
    at = planes[:, ::-1].transpose(0, 2, 1)  # the same memory, by plane, x and y
    for x, y in state.dots:
        at[DOTS, x, y] = 1
    for x, y in state.capsules:
        at[CAPSULES, x, y] = 1
    at[PACMAN][nearest_cell(state.pacman.position)] = 1
    for position, heading, timer in state.ghosts:
        x, y = nearest_cell(position)
        if timer:
            at[SCARED, x, y] = max(at[SCARED, x, y], timer)
        else:
            at[HUNTING, x, y] = 1
        if heading != STOP:
            at[PLANES.index(heading), x, y] = 1
    legal = state.legal_actions(agent)
    return planes, np.array([action in legal for action in ACTIONS], np.int8)


@lru_cache(maxsize=8)
def _walls(maze: Maze) -> NDArray[np.uint8]:
    planes = np.zeros((len(PLANES), maze.height, maze.width), np.uint8)
    planes[WALLS] = [[symbol == "%" for symbol in row] for row in maze.rows]
    return planes


def planes_space(maze: Maze, extra_planes: int = 0) -> spaces.Box:
    high = np.ones((len(PLANES) + extra_planes, maze.height, maze.width), np.uint8)
    high[SCARED] = maze.rules.scared_time
    return spaces.Box(np.zeros_like(high), high, dtype=np.uint8)


class AsImage(gymnasium.ObservationWrapper[Any, Any, Any]):
    """Gives the planes as a larger picture with values up to 255, which a `CnnPolicy` needs."""

    def __init__(self, env: gymnasium.Env[Any, Any]) -> None:
        super().__init__(env)
        assert isinstance(env.observation_space, spaces.Box)
        high = env.observation_space.high
        self._ink = 255 // np.maximum(high, 1)
        self._zoom = -(-LEAST_IMAGE_SIDE // min(high.shape[1:]))
        self.observation_space = spaces.Box(0, 255, self.observation(high).shape, np.uint8)

    def observation(self, observation: Any) -> Any:
        return (observation * self._ink).repeat(self._zoom, 1).repeat(self._zoom, 2)


def render(state: PacmanState, mode: str | None) -> Any:
    """Return text for "ansi", an array of pixels for "rgb_array", and None for no mode."""
    if mode != "rgb_array":
        return str(state) if mode else None
    from minimaze.views.board import raster
    from minimaze.views.board.scene import food, scene

    image = _backdrop(state.maze).copy()
    raster.paste(image, [*food(state), *scene([state], 0).actors], CELL_PIXELS)
    return np.array(image)


@lru_cache(maxsize=8)
def _backdrop(maze: Maze) -> Any:
    from minimaze.views.board import raster

    return raster.backdrop(maze, CELL_PIXELS)
