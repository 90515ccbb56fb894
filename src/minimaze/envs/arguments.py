"""The arguments and actions that all the environments take, checked."""

from numbers import Integral
from pathlib import Path
from typing import Any

from minimaze.errors import MinimazeError, unknown_name
from minimaze.pacman import Maze, PacmanState, load_maze
from minimaze.pacman.directions import ACTIONS, STOP
from minimaze.play.lineup import agent_class

MAZE, GHOSTS, MAX_MOVES = "smallClassic", "RandomGhost", 2000
METADATA: dict[str, Any] = {"render_modes": ["ansi", "rgb_array"], "render_fps": 10}


def start_of(
    maze: Maze | str | Path, max_ghosts: int, max_moves: int, render_mode: str | None
) -> PacmanState:
    check_count("max_ghosts", max_ghosts, 0)
    check_count("max_moves", max_moves, 1)
    if render_mode is not None and render_mode not in METADATA["render_modes"]:
        raise unknown_name("render mode", str(render_mode), METADATA["render_modes"])
    return PacmanState(maze if isinstance(maze, Maze) else load_maze(maze), max_ghosts)


def check_count(name: str, value: object, least: int) -> None:
    if not isinstance(value, Integral) or int(value) < least:
        raise MinimazeError(f"{name} must be a whole number from {least} up, not {value!r}.")


def ghost_class(ghosts: str | type) -> Any:
    if isinstance(ghosts, type) and hasattr(ghosts, "getAction"):
        return ghosts
    if not isinstance(ghosts, str):
        raise MinimazeError(
            f'ghosts is their kind, such as "DirectionalGhost", and not {ghosts!r}. '
            "Give their number as max_ghosts."
        )
    return agent_class(ghosts, "ghost")


def not_an_action(number: object) -> MinimazeError:
    numbered = ", ".join(f"{index} ({action})" for index, action in enumerate(ACTIONS))
    return MinimazeError(f"{number!r} is not an action. The actions are {numbered}.")


def legal_action(state: PacmanState, agent: int, number: Any) -> str:
    """Return the action of that number. If it is illegal, return Stop or the first legal one."""
    number = number.item() if getattr(number, "shape", None) == () else number
    if not (isinstance(number, int) and 0 <= number < len(ACTIONS)):
        raise not_an_action(number)
    legal = state.legal_actions(agent)
    return next(action for action in (ACTIONS[number], STOP, *legal) if action in legal)
