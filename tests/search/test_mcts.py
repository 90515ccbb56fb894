import random
from math import log, sqrt

import pytest

from minimaze.errors import LimitError, MinimazeError
from minimaze.games import Seven, TicTacToe, parse_tree
from minimaze.search import MAX, solve
from minimaze.search.mcts import mcts, random_action


def test_the_first_rounds_are_as_worked_on_paper():
    first, second, third, fourth = mcts(parse_tree("[1, 0]"), 4, exploration=3, record=True).rounds
    assert [each.expanded.action for each in (first, second)] == [0, 1]
    assert [score for _, score in third.selections[0].scores] == pytest.approx(
        [1 + 3 * sqrt(log(2)), 3 * sqrt(log(2))]
    )
    assert third.expanded is None
    assert [counts for _, *counts in third.backed_up] == [[3, 2], [2, 2]]
    assert [score for _, score in fourth.selections[0].scores] == pytest.approx(
        [1 + 3 * sqrt(log(3) / 2), 3 * sqrt(log(3))]
    )


def test_each_round_of_the_record_replays_to_its_utility():
    result = mcts(TicTacToe(), 200, seed=3, record=True)
    for told in result.rounds:
        state = TicTacToe()
        for action in (*(node.action for node, _, _ in told.backed_up[1:]), *told.playout):
            state = state.result(action)
        assert state.is_terminal() and state.utility() == told.utility
    assert result.root.total == sum(told.utility for told in result.rounds)
    assert result.root.visits == sum(child.visits for child in result.root.children) == 200


def test_a_seed_repeats_the_search_and_the_global_generator_is_left_alone():
    def visits(seed):
        return [child.visits for child in mcts(TicTacToe(), 100, seed=seed).root.children]

    before = random.getstate()
    assert visits(1) == visits(random.Random(1)) != visits(2)
    assert random.getstate() == before


@pytest.mark.parametrize("scale", [0.001, 1, 1000])
def test_it_finds_the_minimax_move_at_any_scale(scale):
    leaves = [[9 * scale, 8 * scale, -2 * scale], [3 * scale, 4 * scale, 3 * scale]]
    result = mcts(parse_tree(str(leaves)), 2000)
    assert result.action == 1 and result.value == pytest.approx(3 * scale, rel=0.15)


def test_chance_is_rolled_by_its_probabilities():
    result = mcts(parse_tree("max\n 5\n chance\n  0.9: 10\n  0.1: -10"), 2000)
    assert result.action == 1 and result.value == pytest.approx(8, abs=0.5)


def test_as_a_player_it_never_loses_to_random_moves():
    rng = random.Random(0)
    for _ in range(5):
        state = TicTacToe()
        while not state.is_terminal():
            is_ours = state.to_move() is not MAX
            move = mcts(state, 1000, seed=rng).action if is_ours else random_action(state, rng)
            state = state.result(move)
        assert state.utility() <= 0
    assert mcts(Seven(), 500).action == solve(Seven()).action


def test_a_finished_game_an_endless_one_and_the_limits():
    assert (mcts(Seven(1)).action, mcts(Seven(1)).value) == (None, 1)
    assert len(mcts(Seven(9999), 1, record=True).rounds[0].playout) == 200
    with pytest.raises(LimitError, match="1 to 100,000 rounds"):
        mcts(Seven(), 100_001)
    with pytest.raises(MinimazeError, match="large number for infinity"):
        mcts(parse_tree("[1, inf]"))
