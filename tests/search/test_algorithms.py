from math import inf

import pytest
from hypothesis import given
from hypothesis import strategies as st

from minimaze.errors import LimitError, MinimazeError, UnknownNameError
from minimaze.search import CHANCE, MAX, MIN, Bound, alphabeta, expectimax, minimax, search, solve


class Nested:
    """A tree of nested lists, whose levels belong to `turns` in rotation."""

    def __init__(self, tree, turns=(MAX, MIN)):
        self.tree, self.turns = tree, turns

    def to_move(self):
        return self.turns[0]

    def actions(self):
        return range(len(self.tree))

    def result(self, action):
        return Nested(self.tree[action], (*self.turns[1:], self.turns[0]))

    def is_terminal(self):
        return not isinstance(self.tree, list)

    def utility(self):
        return self.tree


def true_value(state):
    if state.is_terminal():
        return state.utility()
    values = [true_value(state.result(action)) for action in state.actions()]
    return {MAX: max(values), MIN: min(values), CHANCE: sum(values) / len(values)}[state.to_move()]


BOOK = Nested([[3, 12, 8], [2, 4, 6], [14, 5, 2]])
trees = st.recursive(st.integers(-3, 3), lambda t: st.lists(t, min_size=1, max_size=3))
turns = st.sampled_from([(MAX, MIN), (MIN, MAX), (MAX, MIN, MIN), (MAX, MIN, MIN, MIN)])
orders = st.sampled_from(["ltr", "rtl", lambda state, actions: [*actions[1:], actions[0]]])
ties = st.sampled_from(["cut", "keep"])


def test_the_two_ply_tree():
    assert (minimax(BOOK).value, minimax(BOOK).line, minimax(BOOK).nodes) == (3, (0, 0), 12)
    assert (alphabeta(BOOK).value, alphabeta(BOOK).action, alphabeta(BOOK).nodes) == (3, 0, 10)
    assert (expectimax(BOOK).value, expectimax(BOOK).action) == (23 / 3, 0)


def test_the_trace_tells_bounds_from_exact_values():
    children = alphabeta(BOOK, trace=True).trace.children
    assert [(c.bound, c.value, c.pruned) for c in children] == [
        (Bound.EXACT, 3, ()),
        (Bound.AT_MOST, 2, (1, 2)),
        (Bound.EXACT, 2, ()),
    ]
    assert children[2].updates == [(14, 3, 14), (5, 3, 5), (2, 3, 2)]


def test_the_tie_rule_decides_whether_an_equal_value_cuts():
    tree = Nested([[5, 7], [5, 9]])
    assert (alphabeta(tree, ties="cut").nodes, alphabeta(tree, ties="keep").nodes) == (5, 6)


@given(trees, turns, orders, ties)
def test_alphabeta_equals_minimax(tree, turns, order, ties):
    state = Nested(tree, turns)
    full, pruned = minimax(state, order=order), alphabeta(state, order=order, ties=ties)
    assert full.value == pruned.value == true_value(state)
    assert full.line == pruned.line
    assert pruned.nodes <= full.nodes


@given(trees, turns | st.just((MAX, CHANCE, MIN)), ties)
def test_every_traced_bound_holds(tree, turns, ties):
    result = alphabeta(Nested(tree, turns), ties=ties, trace=True)
    assert result.trace.bound is Bound.EXACT
    assert len(list(result.trace.walk())) == result.nodes + 1
    for node in result.trace.walk():
        assert node.low - 1e-9 <= true_value(node.state) <= node.high + 1e-9
        assert node.value in (node.low, node.high)


def test_a_hopeless_position_still_has_an_action():
    assert alphabeta(Nested([[-inf], [-inf]])).action == 0


def test_depth_counts_moves_and_leaves_go_to_the_evaluation():
    result = minimax(BOOK, depth=1, evaluate=lambda state: state.tree[0])
    assert (result.value, result.line, result.nodes) == (14, (2,), 3)


def test_limits_and_misspelt_options_are_errors():
    with pytest.raises(LimitError, match="passed 5 nodes"):
        minimax(BOOK, max_nodes=5)
    with pytest.raises(UnknownNameError, match="Did you mean alphabeta"):
        search(BOOK, "alpha-beta")


class Careless(Nested):
    def result(self, action):
        self.tree = 0
        return self


@pytest.mark.parametrize("method", [alphabeta, solve])
@pytest.mark.parametrize(
    ("game", "complaint"),
    [
        (lambda: Careless([1, 2]), "must return a new state"),
        (lambda: Nested([1, 2], ["MAX"]), "must give MAX, MIN or CHANCE"),
        (lambda: Nested, "not its class"),
    ],
)
def test_a_game_that_breaks_the_protocol_gets_no_answer(method, game, complaint):
    with pytest.raises(MinimazeError, match=complaint):
        method(game())


@pytest.mark.parametrize("method", [minimax, alphabeta, expectimax])
@pytest.mark.parametrize("turns", [(MAX, MIN), (MIN, MAX), (CHANCE, MAX)])
@pytest.mark.parametrize("tree", [[(1, 9), (2, 0)], [[(1, 9)]], [3, (1, 9)]])
def test_payoffs_are_never_compared_as_numbers(method, turns, tree):
    with pytest.raises(MinimazeError, match=r"worth \(1, 9\).*maxn"):
        method(Nested(tree, turns))
