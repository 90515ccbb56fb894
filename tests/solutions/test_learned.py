"""betterEvaluationFunction and UltimateAgent. Their strength is measured in benchmarks/."""

import random

import numpy as np
import pytest
from hypothesis import given
from positions import midgames

from minimaze.course.ghostAgents import DeterministicGhost, DirectionalGhost, RandomGhost
from minimaze.course.multiAgents import AlphaBetaAgent, UltimateAgent, better
from minimaze.errors import LimitError
from minimaze.pacman import Ending, Maze, PacmanState, generate_maze
from minimaze.play.match import Match
from minimaze.solutions.evaluation import Evaluation
from minimaze.solutions.kernels.features import FEATURES
from minimaze.solutions.kernels.ghost_rules import AIMLESS, DIRECT, FIRST_DIRECT
from minimaze.solutions.kernels.value import DEATH_PENALTY, NETWORK_POINTS
from minimaze.solutions.network import forward

PLAYERS = {"better": lambda: AlphaBetaAgent(better), "ultimate": lambda: UltimateAgent(nodes=300)}


def play(pacman, maze, ghost=RandomGhost, seed=0, **limits):
    random.seed(seed)
    ghosts = [ghost(number) for number, _ in enumerate(maze.ghost_starts, 1)]
    return Match(maze, pacman, ghosts, **limits).play()


def spanning_tree(maze, dots):
    """Prim's algorithm, where the kernel uses Kruskal's."""
    gaps, length = dict.fromkeys(dots, float("inf")) | {dots[0]: 0}, 0
    while gaps:
        length += gaps.pop(nearest := min(gaps, key=gaps.get))
        steps = dict(maze.walk(nearest))
        gaps = {dot: min(gap, steps[dot]) for dot, gap in gaps.items()}
    return length


@given(midgames())
def test_the_parts_add_up_to_the_value(state):
    terms = {term.name: term.points for term in better.explain(state)}
    assert sum(terms.values()) == pytest.approx(better(state), abs=0.1)
    assert terms["points left"] == 10 * len(state.dots) + 500
    walk = next(
        steps for cell, steps in state.maze.walk(state.pacman.position) if cell in state.dots
    )
    assert terms["walking"] == -walk - spanning_tree(state.maze, state.dots)


@given(midgames().filter(lambda state: state.ghosts))
def test_the_compiled_network_is_the_one_that_training_fits(state):
    terms = better.explain(state)
    measured = {term.name: term.value for term in terms}
    features = np.array([measured.get(name, 0) for name in FEATURES], np.float32)
    learned = sum(term.points for term in terms if term.name in (*FEATURES, "baseline"))
    network = Evaluation().network
    expected = NETWORK_POINTS * forward(network, features[: network.inputs])[-1][0]
    assert learned == pytest.approx(expected, abs=0.1)


def test_a_finished_game_is_worth_its_score_and_a_death_less():
    start = PacmanState(Maze("%%%%%\n%.PG%\n%%%%%"))
    assert better(start.successor(0, "West")) == 509
    terms = {term.name: term.points for term in better.explain(start.successor(0, "East"))}
    assert terms == pytest.approx({"score": -501, "death": -DEATH_PENALTY, "hurry": -2.7})
    assert better(start.successor(0, "East")) == pytest.approx(-501 - DEATH_PENALTY - 2.7)


@pytest.mark.parametrize("player", PLAYERS)
@pytest.mark.parametrize("lack", ["ghosts", "capsules"])
def test_no_game_stalls(player, lack):
    for seed in range(3):
        maze = generate_maze(seed, 17, 9, dead_ends=0.5, **{lack: 0})
        ending = play(PLAYERS[player](), maze, max_moves=2000).ending
        assert ending is Ending.WON or (ending, lack) == (Ending.DIED, "capsules")


@pytest.mark.parametrize("player", PLAYERS)
def test_a_dot_that_is_always_guarded_is_tried_in_the_end(player):
    maze = Maze("%%%%%%%%%%\n%P      G%\n%%%%%%%%.%\n%%%%%%%%%%")
    assert play(PLAYERS[player](), maze, max_moves=2000).ending is not Ending.MOVE_LIMIT


@pytest.mark.parametrize("player", PLAYERS)
def test_they_win_and_hunt_on_mazes_that_they_never_saw(player):
    games = [play(PLAYERS[player](), generate_maze(seed, 19, 9), seed=seed) for seed in range(6)]
    assert sum(game.state.is_win() for game in games) >= 4
    assert sum(game.state.ghosts_eaten for game in games) >= 12  # of 24


@pytest.mark.parametrize("player", PLAYERS)
def test_they_leave_the_ghosts_generator_alone(player):
    game = play(PLAYERS[player](), generate_maze(1), max_moves=20)
    dice = random.Random(0)
    draws = [dice.random() for _ in range(len(game.moves) - game.pacman_moves + 1)]
    assert random.random() == draws[-1]


def test_one_seed_gives_one_game_whatever_was_played_before():
    agent, maze = UltimateAgent(nodes=300), generate_maze(2, 17, 7)
    first = play(agent, maze, DirectionalGhost)
    play(agent, maze, RandomGhost, seed=5)
    assert play(agent, maze, DirectionalGhost).moves == first.moves


@pytest.mark.parametrize(
    ("ghost", "rules", "low", "high"),
    [
        (RandomGhost, [AIMLESS], 0.85, 1),
        (DirectionalGhost, [DIRECT, FIRST_DIRECT], 0.6, 0.95),
        (DeterministicGhost, [FIRST_DIRECT], 0.85, 1),
    ],
)
def test_the_ghosts_ways_are_worked_out_from_their_moves(ghost, rules, low, high):
    agent = UltimateAgent(nodes=300)
    play(agent, generate_maze(3, 26, 15, ghosts=3, capsules=4), ghost, max_moves=250)
    hunting = agent._player._planner.rule_shares[1:, 0]
    assert low <= hunting[:, rules].sum(axis=1).mean() <= high


def test_effort_follows_the_budget():
    state = PacmanState(generate_maze(1))
    few, many = (UltimateAgent(nodes=nodes).think(state) for nodes in (100, 20_000))
    assert few.nodes < 1000 < 10_000 <= many.nodes
    assert many.depth > few.depth
    assert many.values[many.action] == many.value == max(many.values.values())
    assert UltimateAgent(seconds=0).think(state).action in state.legal_actions()


def test_he_searches_harder_in_danger_unless_the_move_is_plain():
    def nodes(*rows):
        return UltimateAgent(nodes=2000).think(PacmanState(Maze("\n".join(rows)))).nodes

    wall, floor = "%%%%%%%%%%%", "%.........%"
    ringed = nodes(wall, "%G.......G%", floor, "%....P....%", floor, "%G.......G%", wall)
    chased = nodes(wall, "%GP.......%", "%.%%%%%%%.%", floor, wall)
    assert chased < 5000 < ringed


def test_a_trap_costs_points_before_it_closes():
    def risk(row):
        state = PacmanState(
            Maze("\n".join(["%" * 11, row, "%.%%%%%%%.%", "%.........%", "%" * 11]))
        )
        player = UltimateAgent().evaluationFunction
        terms = {term.name: term.points for term in player.explain(state)}
        assert sum(terms.values()) == pytest.approx(player(state), abs=0.1)
        return terms["risk"]

    assert risk("%G...P...G%") < 2 * risk("%GG......P%") < 0


def test_a_maze_too_large_for_the_tables_is_refused():
    with pytest.raises(LimitError, match=r"open cells.*hold 3,000"):
        better(PacmanState(generate_maze(1, 120, 120)))
