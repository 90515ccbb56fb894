"""minimaze's own tests of a search. Their answers come from the reference search."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import product
from typing import Any

from minimaze.diagnosis.state_trees import StateTree, random_shape, sketch
from minimaze.grading.cases import reference
from minimaze.grading.cases.casefiles import SEARCH_AGENTS
from minimaze.grading.cases.fields import format_fields
from minimaze.grading.cases.suite import (
    Case,
    GameCase,
    TreeCase,
    TurnAnswer,
)
from minimaze.pacman import Maze, PacmanState
from minimaze.pacman.courses import Course
from minimaze.pacman.directions import STOP
from minimaze.pacman.rules import Rules
from minimaze.search.algorithms import TIES, Algorithm, Ties

GAME_SECONDS = 20

# Each tree's name, ghosts, depth and shape.
TREES: list[tuple[str, int, int, Any]] = [
    ("one-round", 1, 1, [[5, 9], [4, 20], [7, 6]]),
    ("all-losing", 1, 1, [[-8, -2], [-5, -6], [-7, -1]]),
    ("uneven-choices", 1, 1, [[4, 5, 3], [7], [0, 15]]),
    ("close-averages", 1, 1, [[3, 3], [3, 4], [2, 4]]),
    ("two-rounds", 1, 2, [[[[3], [5]], [[8], [1]]], [[[2, 9], [4]], [[7], [6]]], [[[6], [7, 9]]]]),
    ("two-ghosts", 2, 1, [[[6, 8], [9, 4]], [[7, 5], [6, 8]], [[9, 2], [12, 11]]]),
    ("equal-best-moves", 1, 1, [[2, 1], [6, 4], [6, 4]]),
    ("tie-at-a-ghost", 1, 1, [[5, 6], [5, 1], [3, 9]]),
    ("tie-at-pacman", 1, 2, [[[[4]], [[4], [9]]], [[[1]]]]),
    ("cut-far-below", 1, 2, [[[[6]]], [[[2, 9], [8]], [[7]]]]),
    ("win-after-pacman", 2, 2, [[[[[[3]]]]], "win 8", "lose -4"]),
    ("loss-in-mid-round", 2, 1, [[[6], "lose -9"], [[2, 3]], ["lose 1"]]),
    ("win-in-mid-round", 3, 1, [[["win 1", [4]]], ["win 3", [[5]]], [[[2]]]]),
    ("end-of-a-round", 1, 2, [["win 2", [[9]]], ["lose 5", [[6]]], ["lose -3"]]),
]
# Here `getScore` is the opposite of the evaluation function that the agent is given.
EVALUATION_TREES: list[tuple[str, int, int, Any]] = [
    ("evaluation-at-the-depth-limit", 1, 1, [[1, 2], [8, 7], [4, 3]]),
    ("evaluation-of-a-win", 1, 2, ["win 1", "win 7"]),
    ("evaluation-of-a-loss", 1, 2, [["lose -6"], ["lose -2"]]),
]
# Ghosts, depth, and how many actions a state may have.
RANDOM_TREES = [
    (1, 2, (2, 3)),
    (1, 3, (1, 2, 3)),
    (2, 2, (1, 2, 3)),
    (3, 2, (1, 2)),
    (4, 2, (1, 1, 2)),
]

MAZE = """
%%%%%%%%%%%%%
%1..%.o.%..2%
%.%...%...%.%
%...%.P.%...%
%.%o..%...%.%
%3..%...%..4%
%%%%%%%%%%%%%
"""
# Ghosts, depth, and the most moves that Pacman makes.
GAMES = [(1, 3, 12), (2, 2, 20), (3, 2, 10), (4, 1, 20)]


def advice_cases(algorithm: Algorithm) -> tuple[Case, ...]:
    """Return the trees on which every right search agrees, whatever its tie rule."""
    pairs = (
        [_tree_case(title, tree, depth, algorithm, ties) for ties in TIES]
        for title, tree, depth in _trees()
        if not tree.supplied
    )
    return tuple(one for one, other in pairs if one == other)


@cache  # every level of an assignment has the same ones
def search_cases(
    question: str, algorithm: Algorithm, course: Course, rules: Rules
) -> Sequence[Case]:
    """Return the trees and the short games that test one search."""
    trees = [
        _tree_case(f"{question}/{title}", tree, depth, algorithm, course.ties)
        for title, tree, depth in _trees()
    ]
    return (*trees, *(_game_case(question, *game, algorithm, course, rules) for game in GAMES))


def _trees() -> Iterator[tuple[str, StateTree, int]]:
    """Yield each tree's name, the tree, and the depth to search."""
    for title, ghosts, depth, shape in TREES:
        yield title, sketch(ghosts + 1, shape), depth
    for title, ghosts, depth, shape in EVALUATION_TREES:
        tree = sketch(ghosts + 1, shape)
        opposite = {name: -score for name, score in tree.scores.items()}
        yield title, replace(tree, scores=opposite, supplied=tree.scores), depth
    rng = random.Random(0)
    for (ghosts, depth, widths), (letter, endings) in product(RANDOM_TREES, [("a", 0), ("b", 0.1)]):
        shape = random_shape(rng, (ghosts + 1) * depth, widths, range(-9, 10), endings)
        yield f"ghosts-{ghosts}-depth-{depth}{letter}", sketch(ghosts + 1, shape), depth


def _tree_case(
    name: str, tree: StateTree, depth: int, algorithm: Algorithm, ties: Ties
) -> TreeCase:
    actions = tuple(reference.best_actions(tree, depth, algorithm))
    generated = reference.generated(reference.search_tree(tree, depth, algorithm, ties))
    source = {
        "alg": SEARCH_AGENTS[algorithm],
        "depth": depth,
        "num_agents": tree.agents,
        "start_state": tree.start,
        "win_states": " ".join(tree.wins),
        "lose_states": " ".join(tree.losses),
        "successors": [
            f"{parent} {action} {child}"
            for parent, moves in sorted(tree.branches.items())
            for action, child in moves.items()
        ],
        "evaluation": [f"{state} {tree.value(state):g}" for state in tree.scores],
    }
    return TreeCase(
        name=name,
        agent=SEARCH_AGENTS[algorithm],
        source=format_fields(source),
        tree=tree,
        depth=depth,
        actions=actions,
        generated=generated,
    )


def _game_case(
    question: str,
    ghosts: int,
    depth: int,
    moves: int,
    algorithm: Algorithm,
    course: Course,
    rules: Rules,
) -> GameCase:
    rows = MAZE.strip().splitlines()
    source = {"alg": SEARCH_AGENTS[algorithm], "depth": depth, "ghosts": ghosts, "layout": rows}
    case = GameCase(
        name=f"{question}/game-ghosts-{ghosts}",
        agent=SEARCH_AGENTS[algorithm],
        source=format_fields(source),
        maze=Maze(MAZE, "the test's maze", rules=rules),
        ghosts=ghosts,
        depth=depth,
        seed=ghosts,
        one_way=False,
        seconds=GAME_SECONDS,
    )
    answers = []

    def choose(state: PacmanState) -> str:
        answers.append(tuple(_right_answers(state, depth, algorithm, course.ties)))
        return answers[-1][-1].actions[0]

    game = reference.play_out(case, course, choose, moves)
    return replace(case, moves=tuple(game.moves), answers=tuple(answers))


def _right_answers(
    state: PacmanState, depth: int, algorithm: Algorithm, ties: Ties
) -> Iterator[TurnAnswer]:
    """Yield the best actions with `Stop` and without it, at the root and below it."""
    plies = depth * state.num_agents
    for below, at_root in product((True, False), repeat=2):
        trace = reference.search_position(state, plies, algorithm, ties, at_root, below)
        states = reference.distinct_states(trace)
        if algorithm == "alphabeta":
            trace = reference.search_position(state, plies, "minimax", ties, at_root, below)
        # Two equal averages can differ in the last digits, by the order of adding.
        best = [child.action for child in trace.children if trace.value - child.value < 1e-9]
        yield TurnAnswer(sorted(best, key=STOP.__eq__), states)
