"""The environments, against their libraries' own checks and against the engine."""

import random
from collections import Counter

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from hypothesis import given, settings
from hypothesis import strategies as st
from pettingzoo.test import api_test, seed_test
from positions import random_line, starts

from minimaze.course.ghostAgents import GhostAgent
from minimaze.envs import ACTIONS, PLANES, AsImage, observe, pacman_v0
from minimaze.errors import MinimazeError
from minimaze.pacman import Maze, PacmanState
from minimaze.pacman.ghosts import deterministic_ghost, directional_ghost, random_ghost

NAME = "minimaze/Pacman-v0"
GHOSTS = {
    "RandomGhost": random_ghost,
    "DirectionalGhost": directional_ghost,
    "DeterministicGhost": deterministic_ghost,
}
UNWINNABLE = Maze("%%%%%%%%\n%P %.G %\n%%%%%%%%")


def assert_shows(state, planes, mask, agent=0):
    expected = observe(state, agent)
    assert np.array_equal(planes, expected[0])
    assert np.array_equal(mask, expected[1])


def follow(state, moves, ghosts):
    """The engine's state after a round, which the ghosts must have been able to play."""
    for agent, action in enumerate(moves):
        assert agent == 0 or GHOSTS[ghosts](state, agent).get(action)
        state = state.successor(agent, action)
    assert len(moves) == state.num_agents or state.is_over()
    return state


def meant(state, number):
    return ACTIONS[number] if ACTIONS[number] in state.legal_actions() else "Stop"


def test_the_planes_show_a_position():
    state = PacmanState(Maze("%%%%%%%\n%.%%%%%\n%Po. G%\n%%%%%%%"))
    scared = state.successor(0, "East").successor(1, "West")
    seen = [
        {PLANES[p]: (y, x, planes[p, y, x]) for p, y, x in np.argwhere(planes)[::-1] if p}
        for planes in (observe(state)[0], observe(scared)[0])
    ]
    assert seen == [
        {"dots": (1, 1, 1), "capsules": (2, 2, 1), "pacman": (2, 1, 1), "hunting": (2, 5, 1)},
        {"dots": (1, 1, 1), "pacman": (2, 2, 1), "scared": (2, 5, 39), "West": (2, 5, 1)},
    ]
    assert observe(state)[0][0, 1].tolist() == [1, 0, 1, 1, 1, 1, 1]


@pytest.mark.filterwarnings("error")
def test_gymnasium_accepts_it():
    check_env(gymnasium.make(NAME, ghosts="DirectionalGhost").unwrapped)


@pytest.mark.filterwarnings("ignore:Observation")  # it warns of any observation with a mask
def test_pettingzoo_accepts_it():
    api_test(pacman_v0.env(), num_cycles=200)
    api_test(pacman_v0.env(max_moves=3, render_mode="ansi"), num_cycles=10)
    seed_test(pacman_v0.env, num_cycles=100)


@settings(max_examples=25)
@given(starts(), st.sampled_from(list(GHOSTS)), st.integers(0, 999))
def test_one_game_follows_the_engine(start, ghosts, seed):
    env = gymnasium.make(NAME, maze=start.maze, ghosts=ghosts, max_ghosts=5, max_moves=60)
    state, dice, (planes, info) = start, random.Random(seed), env.reset(seed=seed)
    for move in range(60):
        assert_shows(state, planes, info["action_mask"])
        planes, reward, terminated, truncated, info = env.step(number := dice.randrange(5))
        replies = env.unwrapped.game.moves[move * start.num_agents + 1 :]
        before, state = state, follow(state, [meant(state, number), *replies], ghosts)
        assert (reward, terminated) == (state.score - before.score, state.is_over())
        assert truncated == (move == 59 and not terminated)
        if terminated:
            break


@settings(max_examples=25)
@given(starts(), st.sampled_from(list(GHOSTS)), st.integers(0, 999))
def test_the_vector_follows_the_engine(start, ghosts, seed):
    envs = gymnasium.make_vec(NAME, 3, maze=start.maze, ghosts=ghosts, max_ghosts=5, max_moves=60)
    envs.reset(seed=seed)
    dice, games = np.random.default_rng(seed), [(start, 0)] * 3
    for _ in range(90):
        planes, rewards, terminated, truncated, info = envs.step(
            numbers := dice.integers(5, size=3)
        )
        for game, (before, played) in enumerate(games):
            moves = [ACTIONS[number] for number in info["moves"][game] if number >= 0]
            if before.is_over() or played == 60:
                assert (moves, rewards[game]) == ([], 0)
                state, played = start, 0
            else:
                state, played = follow(before, moves, ghosts), played + 1
                assert moves[0] == meant(before, numbers[game])
                assert rewards[game] == state.score - before.score
            games[game] = state, played
            assert_shows(state, planes[game], info["action_mask"][game])
            assert (info["score"][game], info["won"][game]) == (state.score, state.is_win())
            assert terminated[game] == state.is_over()
            assert truncated[game] == (played == 60 and not state.is_over())
    assert planes in envs.observation_space


@settings(max_examples=25)
@given(starts(), st.integers(0, 999))
def test_the_game_of_turns_follows_the_engine(start, seed):
    env, before = pacman_v0.env(start.maze, max_ghosts=5), start
    env.reset()
    scores = [0] * start.num_agents  # when each last moved
    for agent, action, state in random_line(start, random.Random(seed), 150):
        seen, reward, terminated, *_ = env.last()
        assert (env.agent_selection, terminated) == (env.possible_agents[agent], False)
        assert reward == (before.score - scores[agent]) * (-1 if agent else 1)
        assert_shows(before, seen["observation"][:-1], seen["action_mask"], agent)
        ((row, column),) = np.argwhere(seen["observation"][-1])
        x, y = (before.pacman, *before.ghosts)[agent].position
        assert abs(column - x) + abs(start.maze.height - 1 - row - y) <= 0.5
        env.step(ACTIONS.index(action))
        scores[agent], before = before.score, state
    assert set(env.terminations.values()) == {before.is_over()}


@pytest.mark.parametrize("ghosts", GHOSTS)
def test_compiled_ghosts_move_with_the_engines_chances(ghosts):
    maze = Maze("%%%%%%\n%P   %\n%  G %\n%.   %\n%%%%%%")
    envs = gymnasium.make_vec(NAME, 20_000, maze=maze, ghosts=ghosts)
    envs.reset(seed=0)
    counts = Counter(envs.step(np.ones(20_000, int))[-1]["moves"][:, 1])
    shares = {ACTIONS[number]: count / 20_000 for number, count in counts.items()}
    assert shares == pytest.approx(GHOSTS[ghosts](PacmanState(maze), 1), abs=0.01)


@pytest.mark.parametrize("mode", ["sync", "vector_entry_point"])
def test_a_seed_repeats_the_games_and_the_random_module_is_left_alone(mode):
    envs, untouched = gymnasium.make_vec(NAME, 2, mode, max_moves=10**30), random.getstate()

    def play(seed):
        envs.reset(seed=seed)
        return np.array([envs.step([1, 1])[0] for _ in range(20)]).tobytes()

    assert play(1) == play(1) != play(2)
    assert random.getstate() == untouched


def test_a_ghost_of_ones_own_plays_but_is_not_compiled():
    class Homebody(GhostAgent):
        def getDistribution(self, state):
            return {state.getLegalActions(self.index)[0]: 1}

    env = gymnasium.make(NAME, maze=UNWINNABLE, ghosts=Homebody)
    env.reset()
    env.step(1)
    assert env.unwrapped.game.moves == ["Stop", "West"]
    with pytest.raises(MinimazeError, match=r"Homebody is not compiled.*sync"):
        gymnasium.make_vec(NAME, 2, ghosts=Homebody)


def test_a_maze_that_cannot_be_won_ends_and_illegal_actions_are_replaced():
    env = pacman_v0.env(UNWINNABLE, max_moves=1)
    env.reset()
    for _ in env.agent_iter():
        env.step(None if env.last()[3] else ACTIONS.index("North"))
    assert env.unwrapped.game.moves == ["Stop", "West"]


@pytest.mark.parametrize("mode", ["ansi", "rgb_array"])
def test_all_three_draw_the_same_picture(mode):
    recipe = {"maze": UNWINNABLE, "render_mode": mode}
    env = gymnasium.make(NAME, ghosts="DeterministicGhost", **recipe)
    envs = gymnasium.make_vec(NAME, 2, ghosts="DeterministicGhost", **recipe)
    turns = pacman_v0.env(**recipe)
    for each in (env, envs, turns):
        each.reset()
    first = env.render()
    for each, action in ((env, 2), (envs, [1, 2]), (turns, 2), (turns, 0)):
        each.step(action)
    assert not np.array_equal(first, env.render())
    assert np.array_equal(env.render(), envs.render()[1])
    assert np.array_equal(env.render(), turns.render())


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ({"ghosts": 2}, "Give their number as max_ghosts"),
        ({"ghosts": int}, "ghosts is their kind"),
        ({"ghosts": "DirectionlGhost"}, "Did you mean DirectionalGhost"),
        ({"max_moves": 0}, "max_moves must be"),
        ({"maze": "smalClassic"}, "Did you mean smallClassic"),
    ],
)
def test_a_bad_argument_is_named(arguments, complaint):
    for make in (gymnasium.make, gymnasium.make_vec):
        with pytest.raises(MinimazeError, match=complaint):
            make(NAME, **arguments)


@pytest.mark.parametrize("action", [5, -1, 1.5, "West", None])
def test_what_is_no_action_is_refused(action):
    for env, given_action in (
        (gymnasium.make(NAME).unwrapped, action),
        (gymnasium.make_vec(NAME, 2), [0, action]),
    ):
        env.reset()
        with pytest.raises(MinimazeError, match=r"not an action|whole numbers"):
            env.step(given_action)


def test_each_seed_of_a_list_decides_its_own_game():
    def scores(seeds):
        envs = gymnasium.make_vec(NAME, len(seeds), autoreset_mode="SameStep")
        envs.reset(seed=seeds)
        steps = [envs.step(np.full(len(seeds), step % 5))[-1] for step in range(300)]
        return np.array([info["score"] for info in steps]).T.tolist()

    first, second = scores([3, 4])
    assert scores([4, 9, 3])[::2] == [second, first]
    assert first != second


def test_a_game_starts_again_in_the_same_step_as_gymnasiums_own_vector_has_it():
    same_step = {"autoreset_mode": gymnasium.vector.AutoresetMode.SAME_STEP}
    game = {"ghosts": "DeterministicGhost", "max_episode_steps": 7, "render_mode": "ansi"}
    ours = gymnasium.make_vec(NAME, 2, **game, **same_step)
    theirs = gymnasium.make_vec(NAME, 2, "sync", same_step, **game)
    ours.reset(seed=1), theirs.reset(seed=1)
    for step in range(1, 16):
        (*mine, info), (*others, their_info) = ours.step([0, 2]), theirs.step([0, 2])
        assert all(map(np.array_equal, mine, others))
        assert ours.render() == theirs.render()
        assert np.array_equal(ours.action_masks(), theirs.call("action_masks"))
        assert ("final_obs" in info) == (step % 7 == 0)
        if "final_obs" in info:
            assert np.array_equal(*(np.stack(each["final_obs"]) for each in (info, their_info)))
            assert np.array_equal(*(each["final_info"]["score"] for each in (info, their_info)))


def test_the_planes_as_an_image_fit_a_convolutional_network():
    env = AsImage(gymnasium.make(NAME))
    image, _ = env.reset(seed=1)
    assert image in env.observation_space
    assert (image.shape, image.max(), env.observation_space.high.min()) == ((10, 42, 120), 255, 255)
