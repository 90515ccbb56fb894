"""Games between the course's agent objects: their turns, hooks, time and mistakes."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from minimaze.course.game import Agent
from minimaze.course.ghostAgents import GhostAgent
from minimaze.course.state import GameState
from minimaze.pacman import Ending, Game, Maze, PacmanState
from minimaze.pacman.clock import Clock, OutOfTime, now
from minimaze.pacman.courses import WYOMING, Course
from minimaze.pacman.game import DEFAULT_MAX_MOVES, Watcher
from minimaze.pacman.ghosts import Generator
from minimaze.usercode.tracebacks import UserCodeError, users_code


@dataclass
class Match:
    """One set of agents on one maze. The ghosts draw from `generator`.

    `timeout` is each agent's seconds for a game, by `timer`; `on_tick` is the clock's. With
    `catch_errors`, a crash ends that game alone, and is described in its `error`; otherwise
    UserCodeError is raised.
    """

    maze: Maze
    pacman: Agent
    ghosts: Sequence[Agent]
    course: Course = WYOMING
    max_moves: int = DEFAULT_MAX_MOVES
    timeout: float | None = None
    catch_errors: bool = False
    generator: Generator = field(default_factory=lambda: random)
    timer: Callable[[], float] = now
    on_tick: Callable[[float], None] | None = None

    def new_game(self) -> Game:
        """Return a game at its start, with the ghosts ready to draw by this match's rules."""
        game = Game(PacmanState(self.maze, len(self.ghosts)), self.max_moves)
        for agent in (self.pacman, *self.ghosts):
            if hasattr(agent, "_course"):
                agent._course = self.course
            if isinstance(agent, GhostAgent):
                agent._generator = self.generator
        return game

    def take_turn(self, game: Game) -> None:
        """Play the next agent's move, untimed, for a caller that cannot wait for a whole game."""
        agent = [self.pacman, *self.ghosts][game.turn]
        action = _call(agent, "getAction", game.state)
        _check_action(agent, action, game)
        game.push(action)

    def play(self, *watchers: Watcher) -> Game:
        game = self.new_game()
        agents = [self.pacman, *self.ghosts][: game.start.num_agents]
        try:
            for watcher in watchers:
                watcher.start(game)
            self._take_turns(game, agents, watchers)
        except UserCodeError as error:
            self._crash(game, error)
        finally:
            game.ending = game.ending or Ending.INTERRUPTED
            for watcher in watchers:
                watcher.finish(game)
        try:
            if not game.error:
                for agent in agents:
                    _call(agent, "final", game.state)
        except UserCodeError as error:
            self._crash(game, error)
        return game

    def _take_turns(self, game: Game, agents: list[Agent], watchers: Sequence[Watcher]) -> None:
        index = 0
        with Clock(len(agents), self.timeout, self.timer, self.on_tick) as clock:
            try:
                for index, agent in enumerate(agents):
                    with clock.running(index):
                        _call(agent, "registerInitialState", game.state)
                while not game.ending:
                    index = game.turn
                    with clock.running(index):
                        action = _call(agents[index], "getAction", game.state)
                    _check_action(agents[index], action, game)
                    game.push(action)
                    for watcher in watchers:
                        watcher.update(game)
            except OutOfTime:
                game.ending = Ending.TIMED_OUT
                game.error = f"{type(agents[index]).__name__} used up its {self.timeout:g} seconds."
            finally:
                game.seconds = clock.used[0]

    def _crash(self, game: Game, error: UserCodeError) -> None:
        game.ending, game.error = game.ending or Ending.CRASHED, str(error)
        if not self.catch_errors:
            raise error


def _call(agent: Agent, method: str, state: PacmanState) -> Any:
    """Call an agent's method with a copy of the state, so that it cannot change the game."""
    try:
        return getattr(agent, method)(state.copy_as(GameState)) if hasattr(agent, method) else None
    except Exception:
        with users_code():  # entering it at every move would slow the game
            raise


def _check_action(agent: Agent, action: object, game: Game) -> None:
    legal = game.state.legal_actions(game.turn)
    if not (isinstance(action, str) and action in legal):
        move = len(game.moves) // game.start.num_agents + 1
        what = "no action (None)" if action is None else f"the illegal action {action!r}"
        raise UserCodeError(
            f"{type(agent).__name__} (agent {game.turn}) returned {what} at move {move}. "
            f"getAction must return one of the legal actions: {', '.join(legal)}."
        )
