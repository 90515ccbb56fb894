"""The vector environment: many games at once, on the compiled rules."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from minimaze.course.ghostAgents import DeterministicGhost, DirectionalGhost, RandomGhost
from minimaze.envs import arguments
from minimaze.envs.observations import (
    CAPSULES,
    DOTS,
    HUNTING,
    PACMAN,
    PLANES,
    SCARED,
    observe,
    planes_space,
    render,
)
from minimaze.errors import MinimazeError
from minimaze.pacman import Maze, PacmanState
from minimaze.pacman.directions import ACTIONS
from minimaze.pacman.state import DEFAULT_GHOSTS, PLAYING, WON
from minimaze.pacman.tables import HEADING_MASK, HEADING_SHIFT, SPOT_SHIFT, TIMER_MASK
from minimaze.solutions.kernels.geometry import Geometry, geometry_of
from minimaze.solutions.kernels.ghost_rules import (
    AIMLESS,
    DIRECT,
    FIRST_DIRECT,
    RULES,
    fill_chances,
    pick,
)
from minimaze.solutions.kernels.jit import Array, inlined, kernel
from minimaze.solutions.kernels.rules import (
    OUTCOME,
    POSES,
    SCORE,
    STAY,
    Board,
    legal_actions,
    move,
    new_board,
)

# Each ghost's rule, and the share of its moves that follow it. The rest are aimless.
_GHOSTS = {
    RandomGhost: (AIMLESS, 1.0),
    DirectionalGhost: (DIRECT, 0.8),
    DeterministicGhost: (FIRST_DIRECT, 1.0),
}
_AUTORESET_MODES: dict[object, AutoresetMode] = {
    name: mode
    for mode in (AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP)
    for name in (mode, mode.value)
}
WAIT = -1  # in place of an action: the game stays as it is
HEADING_PLANES = np.array([PLANES.index(a) if a in PLANES else -1 for a in ACTIONS])


class PacmanVectorEnv(VectorEnv[Any, Any, Any]):
    """By default, the step after a game's last one starts it again, and ignores its action."""

    metadata = arguments.METADATA | {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(
        self,
        num_envs: int = 1,
        maze: Maze | str | Path = arguments.MAZE,
        ghosts: str | type = arguments.GHOSTS,
        max_ghosts: int = DEFAULT_GHOSTS,
        max_moves: int = arguments.MAX_MOVES,
        render_mode: str | None = None,
        max_episode_steps: int | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
    ) -> None:
        if max_episode_steps is not None:
            arguments.check_count("max_episode_steps", max_episode_steps, 1)
            max_moves = min(max_moves, max_episode_steps)
        if (mode := _AUTORESET_MODES.get(autoreset_mode)) is None:
            raise MinimazeError(
                f"autoreset_mode {autoreset_mode} is not compiled. Use NextStep or SameStep, or "
                'give make_vec vectorization_mode="sync".'
            )
        self.metadata = {**self.metadata, "autoreset_mode": mode}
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
        self._games = new_batch(self._start, num_envs, max_moves, *_GHOSTS[kind])
        self._states = [self._start] * num_envs  # followed only if they are to be drawn
        self._is_reset = False
        self._rngs: list[np.random.Generator] = []  # one for each game, after a list of seeds

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Any, dict[str, Any]]:
        """Start every game. With a list of seeds, each game depends on its own seed alone."""
        if options:
            raise MinimazeError(f"reset takes no options here, but got {', '.join(options)}.")
        if isinstance(seed, (Sequence, np.ndarray)):
            if len(seed) != self.num_envs:
                raise MinimazeError(f"give one seed, or {self.num_envs}, and not {len(seed)}.")
            self._rngs = [np.random.default_rng(each) for each in seed]
        elif seed is not None:
            super().reset(seed=seed)
            self._rngs = []
        self._games.ended[:] = self._is_reset = True
        planes, *_, info = self._play(np.zeros(self.num_envs, np.int64))
        return planes, info

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, dict[str, Any]]:
        planes, rewards, terminated, truncated, info = self._play(self._checked(actions))
        ended = terminated | truncated
        if self.metadata["autoreset_mode"] is AutoresetMode.SAME_STEP and ended.any():
            last_planes, last_info = np.full(self.num_envs, None), info
            for game in np.flatnonzero(ended):
                last_planes[game] = planes[game]
            planes, *_, info = self._play(np.full(self.num_envs, WAIT))
            info["moves"] = last_info["moves"]
            last_info |= {key: ended for key in last_info if key.startswith("_")}
            info |= {"final_obs": last_planes, "final_info": last_info}
            info |= {"_final_obs": ended, "_final_info": ended}
        return planes, rewards, terminated, truncated, info

    def action_masks(self) -> Any:
        """Return which actions are legal in each game."""
        return self._masks.astype(bool)

    def _play(self, actions: Any) -> tuple[Any, Any, Any, Any, dict[str, Any]]:
        """Start each game that had ended, and play a round of the others."""
        games, rewards = self._games, np.zeros(self.num_envs)
        moves = np.full((self.num_envs, self._start.num_agents), -1, np.int8)
        masks = self._masks = np.empty((self.num_envs, len(ACTIONS)), np.int8)
        restarted = games.ended.copy()
        _step_games(games, actions, self._draws(actions, moves.shape), rewards, moves, masks)
        if self.render_mode:
            self._follow(moves, restarted)

        scores, outcomes = games.stacks[:, 0, SCORE].astype(float), games.stacks[:, 0, OUTCOME]
        info = {"action_mask": masks, "score": scores, "won": outcomes == WON, "moves": moves}
        info |= {f"_{key}": np.ones(self.num_envs, bool) for key in info}  # every game has each
        terminated = outcomes != PLAYING
        return games.planes.copy(), rewards, terminated, games.ended & ~terminated, info

    def _draws(self, actions: Any, shape: tuple[int, ...]) -> Any:
        """Return a random number for each agent of each game."""
        if not self._rngs:
            return self.np_random.random(shape)
        if actions[0] == WAIT:  # one game's end must not use up another's numbers
            return np.zeros(shape)
        return np.array([rng.random(shape[1]) for rng in self._rngs])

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

    def _follow(self, moves: Any, restarted: Any) -> None:
        for game, made in enumerate(moves):
            state = self._start if restarted[game] else self._states[game]
            for agent, action in enumerate(made[made >= 0]):
                state = state.successor(agent, ACTIONS[action])
            self._states[game] = state


class Batch(NamedTuple):
    start: Board
    start_planes: Array
    geometry: Geometry
    rule_shares: Array
    max_moves: int
    chances: Array  # working space, by action
    # The rest are by game.
    items: Array
    stacks: Array
    planes: Array
    rounds: Array
    ended: Array


def new_batch(state: PacmanState, games: int, max_moves: int, rule: int, keenness: float) -> Batch:
    start, (planes, _) = new_board(state, 1), observe(state)
    rule_shares = np.zeros((state.num_agents, 2, RULES))
    rule_shares[:, :, AIMLESS] = 1 - keenness
    rule_shares[:, :, rule] += keenness
    return Batch(
        start,
        planes,
        geometry_of(state.maze),
        rule_shares,
        min(int(max_moves), sys.maxsize),
        chances=np.zeros(len(ACTIONS)),
        items=np.stack([start.items] * games),
        stacks=np.stack([start.stack] * games),
        planes=np.stack([planes] * games),
        rounds=np.zeros(games, np.int64),
        ended=np.zeros(games, bool),
    )


@kernel
def _step_games(
    batch: Batch, actions: Array, draws: Array, rewards: Array, moves: Array, masks: Array
) -> None:
    """Play a round of each game, or restart it. Fill in `rewards`, `moves` and `masks`."""
    start = batch.start
    for game in range(len(actions)):
        board = Board(*start[:-2], batch.items[game], batch.stacks[game])
        planes, before = batch.planes[game], board.stack[0, SCORE]
        if batch.ended[game]:
            _copy(start.items, board.items)
            _copy(start.stack[0], board.stack[0])
            for plane in range(len(planes)):
                for row in range(planes.shape[1]):
                    _copy(batch.start_planes[plane, row], planes[plane, row])
            batch.rounds[game] = 0
        elif actions[game] != WAIT:
            _draw_agents(board, planes, 0)
            _play_round(batch, board, actions[game], draws[game], moves[game])
            _draw_agents(board, planes, 1)
            batch.rounds[game] += 1
            rewards[game] = board.stack[0, SCORE] - before
        over = board.stack[0, OUTCOME] != 0
        batch.ended[game] = over or batch.rounds[game] == batch.max_moves
        legal = 0 if over else legal_actions(board, 0, 0)
        for action in range(masks.shape[1]):
            masks[game, action] = legal >> action & 1


@inlined
def _play_round(batch: Batch, board: Board, action: int, draws: Array, moves: Array) -> None:
    if not legal_actions(board, 0, 0) >> action & 1:
        action = STAY
    for agent in range(len(board.homes)):
        if agent:
            fill_chances(board, batch.geometry, batch.rule_shares, 0, agent, batch.chances)
            action = pick(batch.chances, draws[agent])
        moves[agent] = action
        move(board, 0, agent, action)
        _copy(board.stack[1], board.stack[0])
        if board.stack[0, OUTCOME]:
            return


@inlined
def _draw_agents(board: Board, planes: Array, ink: int) -> None:
    """Draw the agents on the planes as `observe` does, or erase them if `ink` is 0."""
    for agent in range(len(board.homes)):
        pose = board.stack[0, POSES + agent]
        point, timer = board.points[pose >> SPOT_SHIFT], pose & TIMER_MASK
        row, column = planes.shape[1] - 1 - ((point[1] + 1) >> 1), (point[0] + 1) >> 1
        cell, heading = planes[:, row, column], pose >> HEADING_SHIFT & HEADING_MASK
        if agent == 0:
            cell[PACMAN], cell[DOTS], cell[CAPSULES] = ink, 0, 0
        elif timer:
            cell[SCARED] = ink * max(cell[SCARED], timer)
        else:
            cell[HUNTING] = ink
        if agent and heading != STAY:
            cell[HEADING_PLANES[heading]] = ink


@inlined
def _copy(source: Array, target: Array) -> None:
    for index in range(len(source)):  # a slice's assignment could allocate, which kernels cannot
        target[index] = source[index]
