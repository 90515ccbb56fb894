"""The names that students' files rely on."""

import copy
import random

import pytest

from minimaze.course import util
from minimaze.course.game import Actions, Configuration, Directions, Grid
from minimaze.course.ghostAgents import DirectionalGhost
from minimaze.course.layout import Layout, getLayout
from minimaze.course.pacman import GameState, readCommand, runGames
from minimaze.errors import UnknownNameError

ROWS = ["%%%%%%%", "%P.o G%", "%.%%%.%", "%%%%%%%"]


@pytest.fixture
def state():
    start = GameState()
    start.initialize(Layout(ROWS), 4)
    return start


def test_reading_a_state(state):
    assert state.getLegalActions() == state.getLegalPacmanActions() == ["Stop", "East", "South"]
    assert state.getLegalActions(agentIndex=1) == ["West", "South"]
    assert (state.getPacmanPosition(), state.getGhostPositions()) == ((1, 2), [(5, 2)])
    assert state.getFood().asList() == [(1, 1), (2, 2), (5, 1)]
    assert (state.getNumFood(), state.getFood().count(), state.getCapsules()) == (3, 3, [(3, 2)])
    assert (state.hasFood(2, 2), state.hasFood(3, 2), state.hasWall(0, 0)) == (True, False, True)
    assert state.getWalls()[2][1] is True
    assert state.getWalls() == state.data.layout.walls
    assert type(state.getScore()) is float
    assert str(state) == "%%%%%%%\n%<.o G%\n%.%%%.%\n%%%%%%%\nScore: 0\n"
    with pytest.raises(IndexError, match="not a ghost"):
        state.getGhostState(0)


def test_agent_states_follow_a_hunt(state):
    scared = state.generatePacmanSuccessor("East").getNextState(0, "East").generateChild(1, "West")
    ghost = scared.getGhostState(1)
    assert (ghost.getPosition(), ghost.getDirection(), ghost.scaredTimer) == ((4.5, 2), "West", 39)
    assert (ghost.start.pos, ghost.isPacman) == ((5, 2), False)
    assert scared.data.agentStates[1] == ghost
    assert scared.getPacmanNextState("East").getNumGhostEaten() == 1


@pytest.mark.parametrize(("row", "ends"), [("%P.%", (True, False)), ("%PG.%", (False, True))])
def test_data_says_how_the_game_ended(row, ends):
    start = GameState()
    start.initialize(Layout(["%" * len(row), row, "%" * len(row)]))
    end = start.generateSuccessor(0, "East").data
    assert (end._win, end._lose) == ends


def test_changing_what_a_state_hands_out_never_alters_it(state):
    before = str(state)
    state.getLegalActions().clear()
    state.getCapsules().clear()
    state.getFood().asList().clear()
    state.getGhostStates()[0].scaredTimer = 9
    food, walls = state.getFood(), state.getWalls()
    food[2][2] = walls[0][0] = False
    assert (food.asList(), food.count()) == ([(1, 1), (5, 1)], 2)
    assert (str(state), state.getFood()[2][2], state.getWalls()[0][0]) == (before, True, True)
    assert (state.getGhostState(1).scaredTimer, len(state.getLegalActions())) == (0, 3)


def test_students_own_attributes_work_whatever_their_names(state):
    state.depth, state.score, state.ghosts = 3, 77, "mine"
    assert (state.depth, state.score, state.getScore()) == (3, 77, 0)
    assert state.generateSuccessor(0, "East").getScore() == 9
    assert copy.deepcopy(state).depth == 3
    assert copy.copy(state) == state.deepCopy() == state
    with pytest.raises(AttributeError, match="a state never changes"):
        state.data.score = 5


def test_each_successor_gets_a_deep_copy_of_custom_data(state):
    state.customData["path"] = [1]
    child = state.generateSuccessor(0, "East")
    child.customData["path"].append(2)
    assert (state.customData, child.customData) == ({"path": [1]}, {"path": [1, 2]})


def test_explored_states_are_distinct_parents_and_children(state, monkeypatch):
    monkeypatch.setattr("minimaze.course.state._observer.explored", None)
    state.generateSuccessor(0, "East")
    assert GameState.getAndResetExplored() == set()
    children = [state.generateSuccessor(0, "East"), state.generatePacmanSuccessor("East")]
    assert state.getAndResetExplored() == {state, children[0]}


def test_a_students_wrapper_round_generate_successor_is_kept(state, monkeypatch):
    calls, original = [], GameState.generateSuccessor

    def counting(self, agentIndex, action):
        calls.append(action)
        return original(self, agentIndex, action)

    monkeypatch.setattr(GameState, "generateSuccessor", counting)
    GameState.getAndResetExplored()
    state.customData["note"] = 1
    child = state.generatePacmanSuccessor("East")
    assert (calls, child.customData) == (["East"], {"note": 1})
    assert GameState.getAndResetExplored() == {state, child}


def test_a_ghosts_state_can_be_changed_and_copied_without_altering_the_game(state):
    ghost, start = state.getGhostState(1), state.getGhostPosition(1)
    assert copy.deepcopy(ghost) == ghost
    ghost.configuration.pos = (0, 0)
    assert (ghost.getPosition(), ghost.start.pos) == ((0, 0), start)
    assert copy.deepcopy(ghost).getPosition() == (0, 0)
    assert state.getGhostStates()[0].getPosition() == start


def test_grids():
    grid = Grid(2, 3)
    grid[1][0] = True
    twin = grid.copy()
    assert (str(grid), grid.count(False), len(list(grid))) == ("FF\nFF\nFT", 5, 2)
    assert (twin, hash(twin), grid.packBits()) == (grid, hash(grid), (2, 3, 1 << 26))
    twin[0][0] = True
    assert twin != grid


def test_a_changed_grid_lists_its_own_cells_and_changes_no_other(state):
    food, fresh = state.getFood(), state.getFood()
    dots, empty = food.asList(), food.asList(False)
    assert len(dots) + len(empty) == food.width * food.height
    food.asList(False).clear()
    food[0][0] = True
    assert (food.asList(), food.asList(False)) == ([(0, 0), *dots], empty[1:])
    assert (fresh.asList(), fresh.asList(False), fresh[0][0]) == (dots, empty, False)


def test_a_distance_reads_the_first_two_items_of_each_point():
    assert util.manhattanDistance((4, 1), [1.5, 3]) == 4.5
    assert util.manhattanDistance((4, 1, "North"), (1, 3)) == 5
    with pytest.raises(TypeError, match="not subscriptable"):
        util.manhattanDistance(4, (1, 3))


def test_directions_and_actions(state):
    walls = state.getWalls()
    assert (Directions.LEFT["North"], Directions.RIGHT["North"]) == ("West", "East")
    assert Directions.REVERSE["Stop"] == Actions.vectorToDirection((0, 0)) == "Stop"
    assert Actions.directionToVector("West", 0.5) == (-0.5, 0)
    assert Actions.getSuccessor((1, 1), "North") == (1, 2)
    assert Actions.getLegalNeighbors((1, 2), walls) == [(1, 2), (2, 2), (1, 1)]
    assert Actions.getPossibleActions(Configuration((1.5, 2), "West"), walls) == ["West"]
    assert DirectionalGhost(1).getDistribution(state).argMax() == "West"


def test_containers():
    stack, queue, by_length = util.Stack(), util.Queue(), util.PriorityQueueWithFunction(len)
    for container in (stack, queue, by_length):
        for word in ("bb", "a", "c", "ddd"):
            container.push(word)
    assert (stack.pop(), queue.pop(), by_length.pop(), by_length.pop()) == ("ddd", "bb", "a", "c")
    ranked = util.PriorityQueue()
    for item, priority in (("x", 5), ("y", 3), ("x", 1), ("y", 9)):
        ranked.update(item, priority)
    assert (ranked.pop(), ranked.pop(), ranked.isEmpty()) == ("x", "y", True)


def test_counters():
    one, other = util.Counter(a=1, b=3), util.Counter(b=2, c=4)
    assert (one + other, one - other) == ({"a": 1, "b": 5, "c": 4}, {"a": 1, "b": 1, "c": -4})
    assert (one * other, one.sortedKeys(), util.Counter().argMax()) == (6, ["b", "a"], None)
    assert (util.normalize(one), util.normalize([1, 1])) == ({"a": 0.25, "b": 0.75}, [0.5, 0.5])
    one.incrementAll("az", 1)
    assert (one["z"], one["absent"], one.totalCount()) == (1, 0, 6)


def test_small_helpers():
    assert util.sample(util.Counter(a=0, b=2)) == util.chooseFromDistribution([(0, "a"), (1, "b")])
    assert (util.nearestPoint((3.5, 2)), util.sign(0), util.flipCoin(0)) == ((4, 2), 1, False)
    assert util.lookup("random.random", {}) is util.lookup("random", {"m": random}) is random.random
    with pytest.raises(UnknownNameError, match="Did you mean sign"):
        util.lookup("sing", vars(util))
    with pytest.raises(NotImplementedError, match="test_small_helpers is still a stub"):
        util.raiseNotDefined()


def test_running_games_from_a_script(capsys):
    flags = ["-p", "GreedyAgent", "-l", "testClassic", "-q", "-n", "3", "-x", "1", "-s", "4"]
    games = runGames(**readCommand(flags))
    assert (
        f"Scores:        {', '.join(str(g.state.getScore()) for g in games)}\n"
        in capsys.readouterr().out
    )
    assert (len(games), [agent for agent, _ in games[0].moveHistory[:3]]) == (2, [0, 1, 0])
    assert (getLayout("smallClassic").getNumGhosts(), getLayout("nowhere")) == (2, None)
