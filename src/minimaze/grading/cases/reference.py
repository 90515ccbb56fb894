"""The right answers to the tests, worked out by minimaze's own search."""

import random
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from minimaze.diagnosis.state_trees import Position, StateTree
from minimaze.grading.cases.suite import GameCase, TurnAnswer
from minimaze.pacman import Game, PacmanState, Turn, ghosts
from minimaze.pacman.courses import Course
from minimaze.pacman.directions import STOP
from minimaze.search import Node, search
from minimaze.search.algorithms import Algorithm, Ties

MAX_NODES = 500_000


def search_tree(tree: StateTree, depth: int, algorithm: Algorithm, ties: Ties) -> Node:
    """Return the trace of the right search. Raise KeyError if the tree lacks a value for it."""
    return _trace(Position(tree, tree.start), algorithm, depth * tree.agents, ties=ties)


def generated(trace: Node) -> frozenset[str]:
    return frozenset(str(node.state) for node in trace.walk())


def tied_actions(trace: Node) -> list[str]:
    """Return the actions whose value equals the root's. After a cut, it may be only a bound."""
    return [child.action for child in trace.children if child.value == trace.value]


def best_actions(tree: StateTree, depth: int, algorithm: Algorithm) -> list[str]:
    """Return the best actions, as a search without cuts finds them."""
    return tied_actions(search_tree(tree, depth, uncut(algorithm), "cut"))


def uncut(algorithm: Algorithm) -> Algorithm:
    return "minimax" if algorithm == "alphabeta" else algorithm


def search_position(
    state: PacmanState,
    plies: int,
    algorithm: Algorithm,
    ties: Ties,
    stop_at_root: bool = True,
    stop_below: bool = True,
) -> Node:
    root = Turn(state)

    def allowed(turn: Any, actions: Sequence[str]) -> Sequence[str]:
        if stop_at_root if turn is root else stop_below:
            return actions
        return [action for action in actions if action != STOP] or actions

    return _trace(root, algorithm, plies, ties=ties, order=allowed)


def distinct_states(trace: Node) -> int:
    return len({node.state.state for node in trace.walk()})  # type: ignore[attr-defined]


def course_answers(
    state: PacmanState, plies: int, algorithm: Algorithm, ties: Ties
) -> tuple[TurnAnswer, ...]:
    """Return a line of a course's `optimalActions`: the answer with `Stop`, and without."""
    traces = (search_position(state, plies, algorithm, ties, stop, stop) for stop in (True, False))
    return tuple(TurnAnswer(tied_actions(trace), distinct_states(trace)) for trace in traces)


def play_out(
    case: GameCase, order: Course, choose: Callable[[PacmanState], str | None], max_moves: int = 0
) -> Game:
    """Play a test's game against directional ghosts. Stop early if `choose` returns None."""
    game = Game(PacmanState(case.maze, case.ghosts), max_moves)
    while not game.ending and (action := choose(game.state)):
        rng = random.Random(case.seed + game.pacman_moves + 1)
        game.push(action)
        while game.turn and not game.ending:
            chances = ghosts.directional_ghost(game.state, game.turn)
            game.push(ghosts.pick(chances, order, rng.random(), case.maze.rules))
    return game


def pacman_turns(case: GameCase) -> Iterator[PacmanState]:
    """Yield the states in which the agent is asked for its action."""
    state = PacmanState(case.maze, case.ghosts)
    for number, action in enumerate(case.moves):
        if not (agent := number % state.num_agents):
            yield state
        state = state.successor(agent, action)


def _trace(state: Any, algorithm: Algorithm, plies: int, **options: Any) -> Node:
    trace = search(state, algorithm, depth=plies, trace=True, max_nodes=MAX_NODES, **options).trace
    assert trace
    return trace
