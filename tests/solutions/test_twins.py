"""The compiled rules and searches against the Python ones."""

import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from positions import midgames, random_line, starts

from minimaze.pacman import Maze, PacmanState, generate_maze, search_rounds
from minimaze.pacman.directions import ACTIONS
from minimaze.solutions.kernels import deep, fixed_depth, rules
from minimaze.solutions.kernels.jit import kernel


@kernel
def compiled_move(board, ply, agent, action):
    legal = rules.legal_actions(board, ply, agent)
    rules.move(board, ply, agent, action)
    return legal


def follow(start, dice, plies=500):
    """Check each state of a random line, and return them."""
    board, before, seen = rules.new_board(start, plies), start, []
    for ply, (agent, action, state) in enumerate(random_line(start, dice, plies)):
        legal = compiled_move(board, ply, agent, ACTIONS.index(action))
        assert [a for n, a in enumerate(ACTIONS) if legal >> n & 1] == before.legal_actions(agent)
        expected = rules.new_board(state, 0)
        expected.stack[0, rules.MEAL] = board.stack[ply + 1, rules.MEAL]
        assert list(board.stack[ply + 1]) == list(expected.stack[0])
        assert np.array_equal(board.items, expected.items)
        seen.append(before := state)
    return seen


@given(starts(), st.integers())
def test_the_rules_agree_state_for_state(start, seed):
    assert follow(start, random.Random(seed), 200)


def test_the_rules_agree_through_frights_meals_and_endings():
    small, large = generate_maze(1, 9, 7, 2, 14), generate_maze(1, 30, 15, 4, 30)
    assert len(large.dots) > 64
    seen = [
        s
        for n in range(30)
        for m in (small, large)
        for s in follow(PacmanState(m), random.Random(n))
    ]
    assert any(state.ghosts_eaten for state in seen)
    assert any(ghost.scared_timer == 1 for state in seen for ghost in state.ghosts)
    assert any(state.is_loss() for state in seen)
    assert follow(PacmanState(Maze("%%%%\n%P.%\n%%%%")), random.Random(0), 1)
    won = PacmanState(Maze("%%%%%\n%P.G%\n%%%%%"))
    assert (
        fixed_depth.search(won, "minimax", 1).value == search_rounds(won, "minimax", 1).value == 509
    )


@pytest.mark.parametrize("algorithm", ["minimax", "alphabeta", "expectimax"])
@given(state=midgames(), ties=st.sampled_from(["cut", "keep"]), rounds=st.integers(1, 3))
def test_textbook_searches_agree_in_value_line_and_nodes(algorithm, state, ties, rounds):
    rounds = min(rounds, 1 + 6 // state.num_agents)
    expected = search_rounds(state, algorithm, rounds, ties=ties)
    found = fixed_depth.search(state, algorithm, rounds, ties)
    assert (found.value, found.line, found.nodes) == (expected.value, expected.line, expected.nodes)


@given(midgames(), st.integers(1, 7))
def test_the_deep_search_is_exact(state, rounds):
    rounds = min(rounds, 1 + 14 // state.num_agents)
    expected, found = fixed_depth.search(state, "minimax", rounds), deep.deepen(state, rounds)
    assert (found.values, found.line, found.depth) == (expected.values, expected.line, rounds)


def test_a_limit_leaves_the_last_whole_search():
    state = PacmanState(generate_maze(1))
    for found in (deep.deepen(state, 100, max_nodes=5000), deep.deepen(state, 100, seconds=0)):
        assert 1 <= found.depth < 100
        assert found.values == deep.deepen(state, found.depth).values
    assert fixed_depth.search(state, "minimax", 50, seconds=0.01) is None
