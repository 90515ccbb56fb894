from dataclasses import dataclass, field
from math import inf

import pytest
from hypothesis import given
from hypothesis import strategies as st

from minimaze.errors import LimitError, MinimazeError
from minimaze.games import Nim, Seven, TicTacToe, parse_tree
from minimaze.search import CHANCE, MAX, MIN, alphabeta, minimax, solve


@dataclass(frozen=True)
class Graph:
    """Each entry is an end's utility, or a player and the entries that they may move to."""

    entries: tuple
    at: int = 0

    def to_move(self):
        return MAX if self.is_terminal() else self.entries[self.at][0]

    def actions(self):
        return self.entries[self.at][1]

    def result(self, action):
        return Graph(self.entries, action)

    def is_terminal(self):
        return not isinstance(self.entries[self.at], tuple)

    def utility(self):
        return self.entries[self.at] if self.is_terminal() else 0


SIZE = 6
moves = st.lists(st.integers(0, SIZE - 1), min_size=1, max_size=3, unique=True).map(tuple)
inner = st.tuples(st.sampled_from([MAX, MIN]), moves)
graphs = st.tuples(inner, inner, *[inner | st.integers(-2, 2)] * (SIZE - 2)).map(Graph)


@given(graphs)
def test_games_with_loops_agree_with_a_search_deeper_than_any_forced_end(graph):
    solution = solve(graph)
    for state, value in solution.positions():
        assert value == alphabeta(state, depth=SIZE).value

    def if_unfinished(worth):
        def evaluate(state):
            return state.utility() if state.is_terminal() else worth

        return alphabeta(graph, depth=SIZE, evaluate=evaluate).value

    assert solution.ends == (if_unfinished(-inf) >= 0 or if_unfinished(inf) <= 0)
    end = solution
    for action in solution.line:
        end = end.result(action)
        assert end.value == solution.value
    assert end.is_terminal() or not solution.ends


def test_the_winner_hurries_and_the_loser_waits():
    assert solve(parse_tree("[[[1]], 1]")).line == (1,)
    assert solve(parse_tree("[-1, [[-1]]]")).line == (1, 0, 0)


def test_chance_is_averaged():
    tree = parse_tree("max\n 2\n chance\n  0.25: 12\n  0.75: 0")
    assert (solve(tree).value, solve(tree).line) == (3, (1, 1))
    assert solve(tree).trace().value == minimax(tree).value


def test_a_part_of_the_tree_has_the_true_values_at_its_edge():
    trace = solve(Seven()).trace(depth=1)
    assert [(child.action, child.value) for child in trace.children] == [(2, -1), (3, 1)]


def test_states_that_cannot_be_hashed_are_solved_as_a_tree():
    @dataclass
    class Pile:
        left: list = field(default_factory=lambda: [4, MAX])

        def to_move(self):
            return self.left[1]

        def actions(self):
            return [take for take in (1, 2) if take <= self.left[0]]

        def result(self, take):
            return Pile([self.left[0] - take, MIN if self.left[1] is MAX else MAX])

        def is_terminal(self):
            return not self.left[0]

        def utility(self):
            return -1 if self.left[1] is MAX else 1

    assert (solve(Pile()).value, solve(Pile()).action, solve(Pile()).games) == (1, 1, 5)


def test_the_solver_stops_at_its_limits():
    with pytest.raises(LimitError, match="limit of 50 nodes"):
        solve(Nim(), max_nodes=50)
    assert solve(Seven(201, (1,))).value == 1
    with pytest.raises(LimitError, match="limit of 200 moves"):
        solve(Seven(202, (1,)))
    with pytest.raises(LimitError, match="chance and repeated positions"):
        solve(Graph(((CHANCE, (0, 1)), 1)))


@pytest.mark.parametrize(
    ("entries", "message"),
    [
        ((("max", (1,)), 1), "must give MAX, MIN or CHANCE"),
        (((MAX, ()),), "gave no action"),
        (((MAX, (1,)), None), "must give a number"),
    ],
)
def test_a_game_that_breaks_the_protocol_is_told_how(entries, message):
    with pytest.raises(MinimazeError, match=message):
        solve(Graph(entries))


def test_results_show_as_pictures_in_a_notebook():
    assert "≤ 2" in alphabeta(parse_tree("[[3, 12], [2, 4]]"), trace=True)._repr_svg_()
    assert alphabeta(Seven())._repr_svg_() is None
    assert solve(Seven())._repr_svg_().count('class="label"') == 33
    for large in (solve(TicTacToe()), alphabeta(TicTacToe(), trace=True)):
        assert large._repr_svg_().count('class="branch"') == 9 + 9 * 8
