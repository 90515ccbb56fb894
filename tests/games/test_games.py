from functools import reduce
from importlib.util import find_spec
from operator import xor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from minimaze.errors import LimitError, MinimazeError
from minimaze.games import Duel, Nim, Seven, TicTacToe, parse_tree
from minimaze.games.nim import Take
from minimaze.search import MAX, MIN, Player, alphabeta, minimax, solve


def duel(*rows):
    def cells(letters):
        return [(r, c) for r, row in enumerate(rows) for c, x in enumerate(row) if x in letters]

    [pacman] = cells("P")
    pieces = {"ghosts": cells("Gg"), "dots": cells(".g"), "walls": cells("%")}
    return Duel.start(len(rows), len(rows[0]), pacman=pacman, **pieces)


GAMES = {
    "seven": Seven(),
    "seven with gaps": Seven(13, (2, 3)),
    "nim": Nim((1, 2, 3)),
    "misere nim": Nim((2, 2, 1), misere=True),
    "tictactoe": TicTacToe(),
    "duel": duel("P .", " % ", ". G"),
    "tree": parse_tree("[[3, [1, 9]], 4, [[2], [7, -1]]]"),
    "chance tree": parse_tree("max\n chance\n  1/4: 8\n  3/4: min\n   2\n   5\n 3"),
}


@pytest.mark.parametrize("name", GAMES)
@given(choices=st.lists(st.integers(0, 255), max_size=12))
def test_every_game_keeps_the_protocol(name, choices):
    state = GAMES[name]
    for choice in choices:
        if state.is_terminal():
            break
        before, actions = str(state), list(state.actions())
        assert isinstance(state.to_move(), Player)
        assert len(set(actions)) == len(actions) > 0
        action = actions[choice % len(actions)]
        child, twin = state.result(action), state.result(action)
        assert child == twin != state and hash(child) == hash(twin)
        assert (str(state), list(state.actions())) == (before, actions)
        state = child
    assert abs(state.utility()) < 100
    assert alphabeta(state, depth=3).value == minimax(state, depth=3).value


def test_tictactoe_has_255168_games_and_is_a_draw():
    solution = solve(TicTacToe())
    assert (solution.games, solution.value, len(list(solution.positions()))) == (255_168, 0, 5_478)
    assert alphabeta(TicTacToe()).value == 0


@given(st.lists(st.integers(0, 4), min_size=1, max_size=3))
def test_nim_agrees_with_the_xor_rule(heaps):
    for state, value in solve(Nim(tuple(heaps))).positions():
        mover_wins = (value > 0) == (state.to_move() is MAX)
        assert mover_wins == bool(reduce(xor, state.heaps))


@given(st.integers(1, 40), st.integers(1, 5))
def test_seven_is_lost_one_below_the_limit_and_at_even_strides_from_there(limit, longest):
    solution = solve(Seven(limit, tuple(range(1, longest + 1))))
    assert (solution.value < 0) == (limit > 1 and (limit - 2) % (longest + 1) == 0)


def test_in_seven_a_player_with_no_step_that_fits_loses():
    assert solve(Seven(4, (2,))).value == 1


@pytest.fixture
def open_spiel(need):
    need(find_spec("pyspiel"), "OpenSpiel")
    import pyspiel
    from open_spiel.python.algorithms.minimax import alpha_beta_search

    def value(name, options, moves=()):
        game = pyspiel.load_game(name, options)
        state = game.new_initial_state()
        for move in moves:
            state.apply_action(move)
        return alpha_beta_search(game, state, maximizing_player_id=0)[0]

    return value


@given(st.permutations(range(9)), st.integers(1, 9))
def test_tictactoe_agrees_with_open_spiel(open_spiel, squares, length):
    state, played = TicTacToe(), []
    for square in squares[:length]:
        if not state.is_terminal():
            state, played = state.result(square + 1), [*played, square]
    assert solve(state).value == alphabeta(state).value == open_spiel("tic_tac_toe", {}, played)


@given(st.lists(st.integers(1, 3), min_size=1, max_size=3), st.booleans())
def test_nim_agrees_with_open_spiel(open_spiel, heaps, misere):
    options = {"pile_sizes": ";".join(map(str, heaps)), "is_misere": misere}
    assert solve(Nim(tuple(heaps), misere)).value == open_spiel("nim", options)


def test_a_nim_move_names_its_amount_and_heap():
    assert Nim((3, 4)).result(Take(2, 1)).heaps == (1, 4)


def test_the_duel_has_at_most_4_and_256_actions():
    state = duel(".      ", " G   G ", "   P   ", " G   G ", "       ")
    assert len(state.actions()) == 4
    assert len(state.result(("left",)).actions()) == 256
    assert duel("P%", ".G").actions() == [("down",)]


def test_the_duel_prefers_a_quicker_win_and_a_quicker_capture():
    assert solve(duel("P.%G")).value > solve(duel("P  .%G")).value > 1
    assert solve(duel("PG .")).value < solve(duel("P    G .")).value < -1


def test_the_last_dot_under_a_ghost_is_worth_0():
    end = duel("Pg").result(("right",))
    assert (end.is_terminal(), end.utility()) == (True, 0)
    assert (solve(duel("Pg")).value, solve(duel("Pg")).ends) == (0, True)


def test_the_duel_can_be_endless():
    solution = solve(duel("P  %.", " % %%", "  G%%"))
    assert (solution.value, solution.ends, solution.games) == (0, False, None)


@given(st.permutations("PG..%    "))
def test_a_solved_duel_agrees_with_a_plain_search(cells):
    state = duel(*("".join(cells[start : start + 3]) for start in (0, 3, 6)))
    solution = solve(state)
    if solution.value:
        assert alphabeta(state, depth=len(solution.line)).value == solution.value
    else:
        assert -1 < alphabeta(state, depth=9).value < 1


def test_the_ghosts_move_together_and_then_it_is_pacmans_turn():
    state = duel("P. .", "G  G").result(("right",))
    assert state.to_move() is MIN
    after = state.result(("up", "left"))
    assert (after.ghosts, after.to_move(), after.moves) == (((0, 0), (1, 2)), MAX, 2)


def test_a_duel_that_cannot_be_played_is_refused():
    with pytest.raises(LimitError, match="at most 4 ghosts, not 5"):
        duel("P.GGGGG")
    with pytest.raises(MinimazeError, match="needs a dot"):
        duel("P G")
