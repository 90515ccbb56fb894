import random
from functools import cache, reduce
from importlib.util import find_spec
from operator import xor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from minimaze.errors import LimitError, MinimazeError
from minimaze.games import ConnectFour, DiceRace, Duel, Nim, Seven, TicTacToe, parse_tree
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
    "connect four": ConnectFour(),
    "dice": DiceRace(),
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


@pytest.mark.parametrize("square", [5, 0, 10, -1, "5"])
def test_tictactoe_refuses_a_square_that_is_taken_or_off_the_board(square):
    with pytest.raises(MinimazeError, match=r"is not free. Free: 1, 2, 3, 4, 6, 7, 8, 9"):
        TicTacToe().result(5).result(square)


def test_no_move_is_taken_after_the_end_or_into_a_full_column():
    with pytest.raises(MinimazeError, match="the game is over"):
        TicTacToe("XXXOO....").result(9)
    with pytest.raises(MinimazeError, match=r"column 1 is not open. Open: \[2\]"):
        ConnectFour(2, 1).result(1).result(1)


@given(st.integers(1, 8), st.integers(1, 8), st.integers(1, 8), st.integers(0, 999))
def test_connect_four_of_any_size_ends_when_its_drawing_shows_a_line(columns, rows, connect, seed):
    def has_line(rows, mark):
        cells = {(r, c) for r, row in enumerate(rows) for c, x in enumerate(row) if x == mark}
        ways = (0, 1), (1, 0), (1, 1), (1, -1)
        return any(
            all((r + n * down, c + n * on) in cells for n in range(connect))
            for r, c in cells
            for down, on in ways
        )

    state, rng = ConnectFour(columns, rows, connect), random.Random(seed)
    while not state.is_terminal():
        state = state.result(rng.choice(state.actions()))
        drawing = str(state).split()
        assert state.utility() == has_line(drawing, "X") - has_line(drawing, "O")
        assert state.is_terminal() == (state.utility() != 0 or "." not in drawing[0])
    twin = state.position_from(str(state))
    assert (twin, twin.utility(), twin.to_move()) == (state, state.utility(), state.to_move())


def test_the_dice_race_agrees_with_its_rules_as_a_formula():
    @cache
    def wins(mine, theirs, at_stake):
        if mine + at_stake >= 8 or theirs >= 8:
            return float(theirs < 8)
        rolls = [1 - wins(theirs, mine + 1, 0)]
        rolls += [wins(mine, theirs, at_stake + face) for face in range(2, 7)]
        return max(sum(rolls) / 6, 1 - wins(theirs, mine + at_stake, 0) if at_stake else 0)

    assert solve(DiceRace(8)).value == pytest.approx(2 * wins(0, 0, 0) - 1)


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


@pytest.mark.parametrize("seed", range(8))
def test_connect_four_agrees_with_open_spiel(open_spiel, seed):
    state, played, rng = ConnectFour(5, 4), [], random.Random(seed)
    while len(played) < 10 and not state.is_terminal():
        played.append(rng.choice(state.actions()) - 1)
        state = state.result(played[-1] + 1)
    assert solve(state).value == open_spiel("connect_four", {"columns": 5, "rows": 4}, played)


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
