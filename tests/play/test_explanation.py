import random
from collections import namedtuple

import pytest
from hypothesis import given
from hypothesis import strategies as st

from minimaze.course import multiAgents
from minimaze.pacman import Game, Maze, PacmanState, Turn, generate_maze, load_maze, search_rounds
from minimaze.pacman.recording import rounds
from minimaze.play.escape import Survival, last_escape
from minimaze.play.explaining import Searcher, check_search
from minimaze.play.lineup import Lineup
from minimaze.play.reasons import Reasons
from minimaze.search import Bound, search
from minimaze.views.board.card import card, card_text

FAR_DOT = "%%%%%%%%%\n%  P   .%\n%%%%%%%%%"
NEAR_DOT = "%%%%%%%%%\n% P.   .%\n%%%%%%%%%"
PINCERS = "%%%%%%%%%%\n%G P   G.%\n%%%%%%%%%%"
# West leads to a dot in a blind alley, and North onto a ring where one ghost never catches him.
ALLEY = """
%%%%%%%%
%%%%  .%
%%%% % %
%.  P  %
%%%%%%G%
%%%%%%%%
"""


def score(state):
    return state.score


def start(text):
    return PacmanState(Maze(text))


def notes(found):
    return " ".join(found.notes)


@pytest.mark.parametrize(
    ("choose", "is_blamed"),
    [
        (lambda: "West", True),
        (lambda: "East", False),
        (lambda: random.choice(["East", "East"]), True),
        (lambda: 1 / 0, True),
    ],
)
def test_get_action_is_not_blamed_for_a_move_that_it_would_not_make_today(choose, is_blamed):
    class MinimaxAgent:
        depth, evaluationFunction = 1, staticmethod(score)

        def getAction(self, state):
            return choose()

    game = Game(start(NEAR_DOT))
    game.push("West")
    found = Reasons(MinimaxAgent).explain(game, 1)
    assert found.is_suspect == ("fault in getAction" in notes(found)) == is_blamed
    assert ("has changed since this game" in notes(found)) != is_blamed


def wander(seed, moves=12):
    dice, state = random.Random(seed), PacmanState(generate_maze(seed, 11, 7))
    for _ in range(dice.randrange(moves)):
        turn = Turn(state)
        for _ in range(state.num_agents):
            turn = turn.result(dice.choice(turn.actions()))
            if turn.is_terminal():
                return state
        state = turn.state
    return state


@given(
    st.integers(0, 10**6),
    st.sampled_from(["minimax", "alphabeta", "expectimax"]),
    st.integers(1, 2),
    st.sampled_from(["cut", "keep"]),
)
def test_values_bounds_line_and_nodes_are_those_of_the_search(seed, algorithm, depth, ties):
    state = wander(seed)
    result = search_rounds(state, algorithm, depth, ties=ties)
    found = Searcher(algorithm, depth, score, ties).explain(state, result.action)

    plain = "minimax" if algorithm == "alphabeta" else algorithm
    moves = depth * state.num_agents - 1
    truth = {
        a: search(Turn(state).result(a), plain, depth=moves).value for a in Turn(state).actions()
    }
    for action, value, bound in found.choices:
        assert truth[action] == value if bound is Bound.EXACT else truth[action] <= value
    assert found.best == [a for a, value in truth.items() if value == pytest.approx(result.value)]
    assert (found.line, found.nodes) == (result.line, result.nodes)
    assert algorithm == "expectimax" or found.evaluation == result.value


@given(st.integers(0, 10**6), st.booleans())
def test_a_search_without_stop_is_never_called_wrong(seed, at_every_level):
    state = wander(seed)

    def no_stop(turn, actions):
        return [a for a in actions if a != "Stop" or not (at_every_level or turn.state is state)]

    played = search_rounds(state, "minimax", 2, order=no_stop).action
    assert not check_search([Searcher("alphabeta", 2, score)], state, played).is_suspect


def test_the_handouts_deepest_minimax_is_explained():
    state = PacmanState(load_maze("minimaxClassic"))
    right = search_rounds(state, "alphabeta", 4)
    found = Searcher("minimax", 4, score).explain(state, right.action)
    assert (found.value(right.action), found.line) == (-492, right.line)
    assert found.method == "Minimax, depth 4, worked out again by alpha-beta"


def test_a_wrong_move_is_named():
    found = check_search([Searcher("alphabeta", 1, score)], start(NEAR_DOT), "West")
    assert found.is_suspect
    assert "would not choose West" in notes(found)
    assert "worth -1, and East is worth 9" in notes(found)


@pytest.mark.parametrize("played", ["West", "Stop", "East"])
def test_when_all_moves_tie_he_wanders_and_any_is_correct(played):
    found = check_search([Searcher("alphabeta", 2, score)], start(FAR_DOT), played)
    assert notes(found).startswith("All moves tie, so he wanders")
    assert found.line[0] == played


def test_he_waits_beside_a_dot():
    found = Searcher("minimax", 2, score).explain(start(NEAR_DOT), "Stop")
    assert found.best == ["Stop", "East"]
    assert "waits beside a dot: going East" in notes(found)
    assert not Searcher("minimax", 1, score).explain(start(NEAR_DOT), "East").notes


def test_when_every_line_loses_he_takes_the_quickest_death():
    found = Searcher("alphabeta", 4, score).explain(start(PINCERS), "West")
    assert notes(found).startswith("Every line loses, so he takes the quickest death")
    assert (
        not Searcher("alphabeta", 1, score)
        .explain(start(PINCERS), "Stop")
        .line_states()[-1]
        .is_loss()
    )


def test_a_slower_death_is_not_called_the_quickest():
    found = Searcher("minimax", 4, lambda state: -state.score).explain(start(PINCERS), "East")
    assert "the death that the evaluation rates highest" in notes(found)


def test_an_evaluation_that_likes_death_is_named():
    found = Searcher("minimax", 1, lambda state: -state.score).explain(start(PINCERS), "West")
    assert "expects to die, though Stop keeps him alive" in notes(found)


def test_an_evaluation_with_terms_shows_the_largest_and_sums_the_rest():
    Term = namedtuple("Term", "name value points meaning")

    class Ten:
        def __call__(self, state):
            return sum(term.points for term in self.explain(state))

        def explain(self, state):
            return [Term(f"f{n}", n, n * (-1) ** n, f"feature {n}") for n in range(1, 11)]

    shown = card(Searcher("minimax", 1, Ten()).explain(start(FAR_DOT), "West"), 1)
    assert [row[0] for row in shown["terms"]] == ["f10", "f9", "f8", "f7", "f6", "f5", "4 more"]
    assert sum(float(row[2]) for row in shown["terms"]) == 5
    assert "% *<   .%" in card_text(shown, start(FAR_DOT))


@given(st.integers(0, 10**6), st.integers(1, 4))
def test_survival_agrees_with_plain_minimax(seed, depth):
    state = wander(seed, 25)
    for action in state.legal_actions():
        lives = search(
            Turn(state).result(action),
            depth=depth * state.num_agents - 1,
            evaluate=lambda turn: not turn.state.is_loss(),
        )
        assert Survival(state.maze).after(state, action, depth) == lives.value


def lost_game(text, moves):
    game = Game(start(text))
    for action in moves.split():
        game.push(action)
    assert game.state.is_loss()
    return rounds(game), game.moves[:: game.start.num_agents]


ALLEY_MOVES = "West North  West West  West West  Stop West  Stop West  Stop West"


def test_the_last_chance_is_the_last_move_with_a_way_out():
    found = last_escape(*lost_game(ALLEY, ALLEY_MOVES))
    assert found == (2, ["East"], 11, 5)
    assert "Move 2 was his last chance: East" in str(found)


def test_putting_death_off_is_no_escape():
    assert last_escape(*lost_game(PINCERS, "West East")) is None


def test_the_search_for_an_escape_gives_up_at_its_limit():
    assert last_escape(*lost_game(ALLEY, ALLEY_MOVES), max_nodes=1) is None


@pytest.mark.parametrize(
    ("pacman", "options"),
    [
        ("MinimaxAgent", {}),
        ("AlphaBetaAgent", {"evalFn": "better"}),
        ("ExpectimaxAgent", {"depth": "1"}),
        ("ReflexAgent", {}),
        ("GreedyAgent", {}),
        ("UltimateAgent", {"nodes": "500"}),
    ],
)
def test_every_move_of_our_agents_is_one_that_their_reasons_call_best(pacman, options):
    lineup = Lineup(generate_maze(3, 13, 9), pacman, options, "DirectionalGhost", max_moves=25)
    random.seed(1)
    game = lineup.match().play()
    reasons, dice = Reasons(lambda: lineup.match().pacman), random.getstate()
    for move in [*range(1, game.pacman_moves + 1), 2]:
        found = reasons.explain(game, move)
        assert found.played in found.best
        assert found.line[0] == found.played
        if found.terms:
            assert sum(term.points for term in found.terms) == pytest.approx(found.evaluation)
    assert random.getstate() == dice


def test_cards_made_in_threads_are_those_made_one_by_one():
    lineup = Lineup(generate_maze(3, 13, 9), "UltimateAgent", {"nodes": "500"}, max_moves=30)
    random.seed(1)
    game = lineup.match().play()
    moves = range(2, game.pacman_moves + 1)
    one_by_one, threaded = (Reasons(lambda: lineup.match().pacman) for _ in range(2))
    assert len(moves) > 8
    assert list(threaded.cards(game, moves)) == [one_by_one.card(game, move) for move in moves]


def test_a_random_evaluation_is_not_judged_and_leaves_the_ghosts_dice_alone(capsys):
    def noisy(state):
        print("debugging")
        return random.random()

    game = Game(start(FAR_DOT))
    game.push("West")
    dice = random.getstate()
    found = Reasons(lambda: multiAgents.MinimaxAgent(noisy)).explain(game, 1)
    assert "draws random numbers" in notes(found)
    assert not found.is_suspect
    assert random.getstate() == dice
    assert not capsys.readouterr().out
