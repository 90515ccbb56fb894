"""Pacman as a PettingZoo game, in which the ghosts learn too. A step is one agent's move."""

from pathlib import Path
from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv  # type: ignore[import-untyped]
from pettingzoo.utils.wrappers import OrderEnforcingWrapper  # type: ignore[import-untyped]

from minimaze.envs import arguments
from minimaze.envs.observations import observe, planes_space, render
from minimaze.pacman import Ending, Game, Maze
from minimaze.pacman.directions import ACTIONS
from minimaze.pacman.state import DEFAULT_GHOSTS, nearest_cell

__all__ = ["env", "raw_env"]


def env(
    maze: Maze | str | Path = arguments.MAZE,
    max_ghosts: int = DEFAULT_GHOSTS,
    max_moves: int = arguments.MAX_MOVES,
    render_mode: str | None = None,
) -> Any:
    """Return the game, wrapped so that calls in the wrong order are refused.

    >>> env("smallClassic").possible_agents
    ['pacman_0', 'ghost_1', 'ghost_2']
    """
    return OrderEnforcingWrapper(raw_env(maze, max_ghosts, max_moves, render_mode))


class TurnsEnv(AECEnv):  # type: ignore[misc]
    """The game, one agent at a time. `game` has the state and moves since the last reset."""

    metadata = arguments.METADATA | {"name": "pacman_v0", "is_parallelizable": False}

    def __init__(
        self,
        maze: Maze | str | Path = arguments.MAZE,
        max_ghosts: int = DEFAULT_GHOSTS,
        max_moves: int = arguments.MAX_MOVES,
        render_mode: str | None = None,
    ) -> None:
        super().__init__()
        start = arguments.start_of(maze, max_ghosts, max_moves, render_mode)
        self.game, self.render_mode = Game(start, max_moves), render_mode
        self.possible_agents = ["pacman_0", *(f"ghost_{n}" for n in range(1, start.num_agents))]
        self.action_spaces = {name: spaces.Discrete(len(ACTIONS)) for name in self.possible_agents}
        self.observation_spaces = {
            name: spaces.Dict(
                observation=planes_space(start.maze, extra_planes=1),
                action_mask=spaces.Box(0, 1, (len(ACTIONS),), np.int8),
            )
            for name in self.possible_agents
        }

    def observation_space(self, agent: str) -> spaces.Dict:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Any:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Start a game. Nothing in it is random, so the seed is not used."""
        self.game = Game(self.game.start, self.game.max_moves)
        self.agents = self.possible_agents.copy()
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self._report(gain=0.0)

    def observe(self, agent: str) -> dict[str, Any]:
        """Return the usual planes, and one more that marks the agent itself."""
        state, index = self.game.state, self.possible_agents.index(agent)
        planes, mask = observe(state, index)
        x, y = nearest_cell((state.pacman, *state.ghosts)[index].position)
        own = np.zeros_like(planes[:1])
        own[0, -1 - y, x] = 1
        return {"observation": np.concatenate([planes, own]), "action_mask": mask}

    def step(self, action: Any) -> None:
        game, before = self.game, self.game.state.score
        if game.ending:
            self._was_dead_step(action)
            return
        game.push(arguments.legal_action(game.state, game.turn, action))
        self._cumulative_rewards[self.agent_selection] = 0.0
        self._report(game.state.score - before)
        self._accumulate_rewards()

    def render(self) -> Any:
        return render(self.game.state, self.render_mode)

    def close(self) -> None:
        """Do nothing, as the game holds no resources."""

    def _report(self, gain: float) -> None:
        state = self.game.state
        self.agent_selection = self.agents[self.game.turn]
        self.rewards = dict.fromkeys(self.agents, 0.0 - gain) | {self.agents[0]: gain}
        self.terminations = dict.fromkeys(self.agents, state.is_over())
        self.truncations = dict.fromkeys(self.agents, self.game.ending is Ending.MOVE_LIMIT)
        self.infos = {name: {"score": state.score, "won": state.is_win()} for name in self.agents}


raw_env = TurnsEnv  # PettingZoo's name for the game without its wrapper
