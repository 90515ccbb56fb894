import pickle

import pytest

from minimaze.pacman import Ending, Game, IllegalMoveError, Maze, PacmanState, ghosts
from minimaze.pacman.courses import BERKELEY, WYOMING


def corridor(row, ghosts=9):
    wall = "%" * (len(row) + 2)
    return PacmanState(Maze(f"{wall}\n%{row}%\n{wall}"), ghosts)


def test_a_successor_leaves_its_parent_alone():
    start = corridor("P.o. G")
    after = start.successor(0, "East")
    assert (start.score, start.dots) == (0, ((2, 1), (4, 1)))
    assert (after.score, after.dots, after.pacman) == (9, ((4, 1),), ((2, 1), "East", 0))
    with pytest.raises(AttributeError):
        start.score = 5


def test_equal_states_hash_alike_across_copies_of_a_maze():
    one, other = corridor("P. .G"), corridor("P. .G")
    assert len({one, other, pickle.loads(pickle.dumps(one))}) == 1
    assert one != one.successor(0, "Stop")


def test_a_scared_ghost_moves_by_halves_and_ends_on_a_cell():
    state = corridor(".Po" + " " * 30 + "G").successor(0, "East")
    positions = []
    for _ in range(40):
        state = state.successor(1, "West")
        positions.append(state.ghosts[0].position[0])
    assert positions[:2] == [33.5, 33]
    assert state.ghosts[0] == ((14, 1), "West", 0)


def test_two_ghosts_on_his_cell_cost_500_each():
    state = corridor(".P G G").successor(2, "West").successor(2, "West").successor(0, "East")
    state = state.successor(0, "East")
    assert (state.score, state.is_loss(), state.legal_actions()) == (-1002, True, [])


@pytest.mark.parametrize(
    ("agent", "action", "message"),
    [
        (0, "North", "'North' is not legal for agent 0 here. Legal: Stop, East"),
        (1, "Stop", "Legal: West"),
        (0, ["East"], "is not legal"),
        (2, "West", "there is no agent 2"),
        (-1, "West", "there is no agent -1"),
    ],
)
def test_an_illegal_move_says_what_is_legal(agent, action, message):
    with pytest.raises(IllegalMoveError, match=message):
        corridor("P. G").successor(agent, action)


def test_a_finished_game_has_no_successor():
    with pytest.raises(IllegalMoveError, match="game is over"):
        corridor("P. G").successor(0, "East").successor(1, "West")


def test_the_move_limit_ends_a_game():
    game = Game(corridor("P ."), max_moves=3)
    while not game.ending:
        game.push("Stop")
    assert (game.ending, game.pacman_moves) == (Ending.MOVE_LIMIT, 3)
    assert [state.score for state in game.states()] == [0, -1, -2, -3]


def test_ghosts_distributions_and_the_courses_draws():
    state = corridor("P. G ")
    assert ghosts.random_ghost(state, 1) == {"West": 0.5, "East": 0.5}
    assert ghosts.directional_ghost(state, 1) == pytest.approx({"West": 0.9, "East": 0.1})
    assert ghosts.deterministic_ghost(state, 1) == {"West": 1}
    even = ghosts.random_ghost(state, 1)
    assert (ghosts.pick(even, WYOMING, 0.5), ghosts.pick(even, BERKELEY, 0.5)) == ("West", "East")
