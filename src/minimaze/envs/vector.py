"""Many games at once, on the compiled rules."""

from pathlib import Path
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from minimaze.course.ghostAgents import DeterministicGhost, DirectionalGhost, RandomGhost
from minimaze.envs import arguments, batch
from minimaze.envs.observations import planes_space, render
from minimaze.errors import MinimazeError
from minimaze.pacman import Maze
from minimaze.pacman.directions import ACTIONS
from minimaze.pacman.state import DEFAULT_GHOSTS, PLAYING, WON
from minimaze.solutions.kernels.ghost_rules import AIMLESS, DIRECT, FIRST_DIRECT
from minimaze.solutions.kernels.rules import OUTCOME, SCORE

# Each ghost's rule, and the share of its moves that follow it. The rest are aimless.
_GHOSTS = {
    RandomGhost: (AIMLESS, 1.0),
    DirectionalGhost: (DIRECT, 0.8),
    DeterministicGhost: (FIRST_DIRECT, 1.0),
}


class PacmanVectorEnv(VectorEnv[Any, Any, Any]):
    """The step after a game's last one starts it again, and ignores its action."""

    metadata = arguments.METADATA | {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(
        self,
        num_envs: int = 1,
        maze: Maze | str | Path = arguments.MAZE,
        ghosts: str | type = arguments.GHOSTS,
        max_ghosts: int = DEFAULT_GHOSTS,
        max_moves: int = arguments.MAX_MOVES,
        render_mode: str | None = None,
    ) -> None:
        arguments.check_count("num_envs", num_envs, 1)
        self._start = arguments.start_of(maze, max_ghosts, max_moves, render_mode)
        if (kind := arguments.ghost_class(ghosts)) not in _GHOSTS:
            raise MinimazeError(
                f"{kind.__name__} is not compiled. Use one of our ghosts, or give make_vec "
                'vectorization_mode="sync".'
            )
        if not (rules := self._start.maze.rules).are_compiled:
            raise MinimazeError(
                f"this edition's rules ({'; '.join(rules.differences())}) are not compiled. "
                'Give make_vec vectorization_mode="sync".'
            )
        self.num_envs, self.render_mode = num_envs, render_mode
        self.single_observation_space = planes_space(self._start.maze)
        self.single_action_space = spaces.Discrete(len(ACTIONS))
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self._games = batch.new_batch(self._start, num_envs, max_moves, *_GHOSTS[kind])
        self._states = [self._start] * num_envs  # followed only if they are to be drawn
        self._is_reset = False

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        if options:
            raise MinimazeError(f"reset takes no options here, but got {', '.join(options)}.")
        super().reset(seed=seed)
        self._games.ended[:] = self._is_reset = True
        planes, *_, info = self.step(np.zeros(self.num_envs, np.int64))
        return planes, info

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, dict[str, Any]]:
        games, actions = self._games, self._checked(actions)
        rewards = np.zeros(self.num_envs)
        moves = np.full((self.num_envs, self._start.num_agents), -1, np.int8)
        masks = np.empty((self.num_envs, len(ACTIONS)), np.int8)
        batch.step(games, actions, self.np_random.random(moves.shape), rewards, moves, masks)
        if self.render_mode:
            self._follow(moves)

        scores, outcomes = games.stacks[:, 0, SCORE].astype(float), games.stacks[:, 0, OUTCOME]
        info = {"action_mask": masks, "score": scores, "won": outcomes == WON, "moves": moves}
        info |= {f"_{key}": np.ones(self.num_envs, bool) for key in info}  # every game has each
        terminated = outcomes != PLAYING
        return games.planes.copy(), rewards, terminated, games.ended & ~terminated, info

    def render(self) -> Any:
        if self.render_mode is None:
            return None
        return tuple(render(state, self.render_mode) for state in self._states)

    def _checked(self, actions: Any) -> Any:
        if not self._is_reset:
            raise MinimazeError("call reset() before the first step.")
        actions = np.asarray(actions)
        if actions.shape != (self.num_envs,) or actions.dtype.kind not in "iu":
            raise MinimazeError(
                f"a step takes {self.num_envs} whole numbers, one for each game, "
                f"not {actions.dtype} of shape {actions.shape}."
            )
        if (outside := (actions < 0) | (actions >= len(ACTIONS))).any():
            raise arguments.not_an_action(int(actions[outside][0]))
        return actions.astype(np.int64)

    def _follow(self, moves: Any) -> None:
        for game, made in enumerate(moves):
            state = self._states[game] if made[0] >= 0 else self._start
            for agent, action in enumerate(made[made >= 0]):
                state = state.successor(agent, ACTIONS[action])
            self._states[game] = state
