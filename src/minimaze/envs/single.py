"""One game as a Gymnasium environment, and an agent that plays a policy trained in it."""

from pathlib import Path
from typing import Any

import gymnasium

from minimaze.course.game import Agent
from minimaze.course.state import GameState
from minimaze.envs import arguments
from minimaze.envs.observations import observe, planes_space, render
from minimaze.errors import MinimazeError
from minimaze.pacman import Ending, Game, Maze, PacmanState
from minimaze.pacman.directions import ACTIONS
from minimaze.pacman.state import DEFAULT_GHOSTS


class PacmanEnv(gymnasium.Env[Any, Any]):
    """One game. A step is Pacman's move and the ghosts' replies. `game` holds its moves."""

    metadata = arguments.METADATA.copy()

    def __init__(
        self,
        maze: Maze | str | Path = arguments.MAZE,
        ghosts: str | type = arguments.GHOSTS,
        max_ghosts: int = DEFAULT_GHOSTS,
        max_moves: int = arguments.MAX_MOVES,
        render_mode: str | None = None,
    ) -> None:
        start = arguments.start_of(maze, max_ghosts, max_moves, render_mode)
        self.game, self.render_mode = Game(start, max_moves), render_mode
        self.observation_space = planes_space(start.maze)
        self.action_space = gymnasium.spaces.Discrete(len(ACTIONS))
        self._ghost_class = arguments.ghost_class(ghosts)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        super().reset(seed=seed)
        self.game = Game(self.game.start, self.game.max_moves)
        self._ghosts = [self._ghost_class(n) for n in range(1, self.game.start.num_agents)]
        for ghost in self._ghosts:
            ghost._generator = self.np_random
            if hasattr(ghost, "registerInitialState"):
                ghost.registerInitialState(self.game.start.copy_as(GameState))
        return self._observe()

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        game, before = self.game, self.game.state.score
        if game.ending:
            raise MinimazeError("this game is over. Call reset() before the next step.")
        game.push(arguments.legal_action(game.state, 0, action))
        for ghost in self._ghosts:
            if not game.ending:
                game.push(ghost.getAction(game.state.copy_as(GameState)))
        planes, info = self._observe()
        truncated = game.ending is Ending.MOVE_LIMIT
        return planes, game.state.score - before, game.state.is_over(), truncated, info

    def action_masks(self) -> Any:
        """Return which actions are legal, under the name that MaskablePPO asks for."""
        return observe(self.game.state)[1].astype(bool)

    def render(self) -> Any:
        return render(self.game.state, self.render_mode)

    def _observe(self) -> tuple[Any, dict[str, Any]]:
        state = self.game.state
        planes, mask = observe(state)
        return planes, {"action_mask": mask, "score": state.score, "won": state.is_win()}


class PolicyAgent(Agent):
    """Subclasses define `choose`, which sees and acts just as in `minimaze/Pacman-v0`.

    >>> from minimaze.pacman import Maze
    >>> class Eastward(PolicyAgent):
    ...     def choose(self, planes, mask):
    ...         return 2
    >>> Eastward().getAction(PacmanState(Maze("%%%%\\n%P.%\\n%%%%")))
    'East'
    """

    def choose(self, planes: Any, mask: Any) -> int:
        """Return the number of the action to take."""
        raise NotImplementedError(f"{type(self).__name__} has no choose(self, planes, mask).")

    def getAction(self, state: GameState) -> str:  # noqa: N802
        number = self.choose(*observe(state, self.index))
        return arguments.legal_action(state.copy_as(PacmanState), self.index, number)
