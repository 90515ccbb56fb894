from collections import namedtuple
from fractions import Fraction
from importlib.util import find_spec

import pytest

from minimaze.errors import MinimazeError
from minimaze.games import adapt
from minimaze.games.adapters import frozen, load_openspiel
from minimaze.search import alphabeta, minimax, solve
from minimaze.search.algorithms import maxn

Row = namedtuple("Row", "to_move coins taken")


class Coins:
    """In aima's shape, with states that cannot be hashed: take a coin from either end."""

    initial = Row("A", [3, 9, 1, 2], {"A": 0, "B": 0})

    def to_move(self, state):
        return state.to_move

    def actions(self, state):
        return [0, -1] if state.coins else []

    def result(self, state, end):
        coins, taken = list(state.coins), dict(state.taken)
        taken[state.to_move] += coins.pop(end)
        return Row("B" if state.to_move == "A" else "A", coins, taken)

    def utility(self, state, player):
        assert not state.coins
        return 2 * state.taken[player] - sum(state.taken.values())

    def display(self, state):
        print(*state.coins)


def test_aimas_shape_merges_equal_states_and_guesses_0_where_utility_knows_only_the_ends():
    solution = solve(adapt(Coins))
    assert (solution.value, solution.action, str(solution.state)) == (7, -1, "3 9 1 2")
    assert len(list(solution.positions())) < 31 and solution.games == 16
    assert alphabeta(adapt(Coins()), depth=1).value == 0


def test_the_fourth_editions_boards_that_differ_only_in_an_attribute_stay_apart():
    class Board(dict):
        def __init__(self, left, to_move):
            self.left, self.to_move = left, to_move

        def __hash__(self):
            return 0

    class Countdown:
        initial = Board(6, "X")

        def actions(self, board):
            return {take for take in (1, 2) if take <= board.left}

        def result(self, board, take):
            return Board(board.left - take, "O" if board.to_move == "X" else "X")

        def is_terminal(self, board):
            return board.left == 0

        def utility(self, board, player):
            return -1 if board.to_move == player else 1

    assert solve(adapt(Countdown)).value == -1


def test_a_stochastic_game_rolls_before_each_move():
    class Bet:
        initial = (None, None)

        def to_move(self, state):
            return "me"

        def chances(self, state):
            return [1, 9]

        def probability(self, chance):
            return Fraction(3, 4) if chance == 1 else Fraction(1, 4)

        def outcome(self, state, chance):
            return chance, None

        def actions(self, state):
            return ["keep", "swap"]

        def result(self, state, move):
            return state[0], state[0] if move == "keep" else 5

        def terminal_test(self, state):
            return state[1] is not None

        def utility(self, state, player):
            return state[1]

    assert solve(adapt(Bet)).value == minimax(adapt(Bet)).value == 6


def _in_place(self, state, end):
    state.coins.pop(end)
    return state


def _in_threes(self, state, end):
    return state._replace(to_move=state.to_move + "'", coins=state.coins[1:])


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"result": lambda self, state, end: None}, r"Mine.result\(\) gave None"),
        ({"result": _in_place, "initial": Row("A", [1, 2], {})}, "changed the state"),
        ({"result": _in_threes}, "must have two"),
        ({"utility": lambda self, state, player: (1, 2)}, "maxn"),
        ({"utility": None}, "Mine needs these methods: utility"),
    ],
)
def test_mistakes_in_aimas_shape_are_named(changes, message):
    with pytest.raises(MinimazeError, match=message):
        solve(adapt(type("Mine", (Coins,), changes)))


def test_what_a_state_holds_is_compared_however_it_is_held():
    class Piece:
        def __init__(self, at):
            self.at, self.board = at, [self]

    class Slotted:
        __slots__ = ("at",)

    assert frozen({1: [Piece(2)], 3: {4}}) == frozen({3: {4}, 1: [Piece(2)]})
    assert frozen([Piece(2)]) != frozen([Piece(3)])
    assert frozen(Slotted()) != frozen(Slotted())


@pytest.mark.parametrize(
    ("module", "name", "arguments", "moves", "depth"),
    [
        ("GameOfBones", "GameOfBones", {}, ["3", "3", "1"], None),
        ("Nim", "Nim", {"piles": (1, 2, 4)}, [], None),
        ("TicTacToe", "TicTacToe", {}, [1, 2, 5], None),
        ("Hexapawn", "Hexapawn", {"size": (3, 3)}, [], None),
        ("Knights", "Knights", {"board_size": (4, 3)}, [], None),
        ("Cram", "Cram", {"board_size": (3, 3)}, [], None),
        ("Reversi", "Reversi", {}, [], 2),
    ],
)
def test_easyais_games_agree_with_its_negamax(need, module, name, arguments, moves, depth):
    need(find_spec("easyAI"), "easyAI")
    from importlib import import_module

    from easyAI import Human_Player, Negamax

    kind = getattr(import_module(f"easyAI.games.{module}"), name)
    game = kind([Human_Player(), Human_Player()], **arguments)
    for move in moves:
        game.play_move(move)
    ours = alphabeta(adapt(game), depth=depth) if depth else solve(adapt(game))
    theirs = Negamax(depth or 20, None if hasattr(game, "scoring") else lambda now: -now.lose())
    theirs(game)
    assert ours.value == pytest.approx(theirs.alpha, rel=0.021)  # it adds 0.1% a move to spare
    assert adapt(kind).actions()


@pytest.fixture
def spiel(need):
    need(find_spec("pyspiel"), "OpenSpiel")
    from open_spiel.python.algorithms import minimax

    return minimax


@pytest.mark.parametrize(
    "name",
    [
        "nim(pile_sizes=1;2;4)",
        "hex(board_size=2)",
        "clobber(rows=2,columns=4)",
        "dots_and_boxes(num_rows=1,num_cols=2)",
    ],
)
def test_openspiels_games_agree_with_its_alpha_beta(spiel, name):
    game = load_openspiel(name)
    assert solve(adapt(game)).value == spiel.alpha_beta_search(game, maximizing_player_id=0)[0]


def test_openspiels_dice_agree_with_its_expectiminimax(spiel):
    game = load_openspiel("pig(winscore=4,horizon=5,diceoutcomes=3)")
    theirs, _ = spiel.expectiminimax(game.new_initial_state(), 99, None, 0)
    assert solve(adapt(game)).value == pytest.approx(theirs) and theirs > 0


def test_openspiels_games_that_minimax_would_get_wrong_are_refused(spiel):
    for name, why in ("kuhn_poker", "hidden"), ("matrix_rps", "at once"), ("hexx", "hex"):
        with pytest.raises(MinimazeError, match=why):
            adapt(load_openspiel(name))
    three = adapt(load_openspiel("pig(winscore=2,horizon=4,diceoutcomes=2,players=3)"))
    with pytest.raises(MinimazeError, match="maxn"):
        solve(three)
    assert len(maxn(three).value) == 3
