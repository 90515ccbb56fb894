from dataclasses import replace

import pytest
from grading import folders, students

from minimaze.grading.cases.suite import Scale
from minimaze.pacman import Maze


@pytest.mark.parametrize("style", students.STYLES)
@pytest.mark.parametrize(
    ("course", "question", "points"),
    [("wyoming", "q1", 8), ("wyoming", "q2", 6), ("berkeley", "q3", 5)],
)
def test_right_agents_earn_full_marks(graded, ours, style, course, question, points):
    report = graded(students.right(style, course), ours(question, course))
    assert (report.points, report.max_points, report.diagnoses) == (points, points, [])


def test_expectimax_earns_full_marks(graded, ours):
    assert graded(students.right(), ours("q4", "berkeley")).points == 5


@pytest.mark.parametrize(
    "changes",
    [
        [("v > top", "v > top or (v == top and random.random() < 0.5)")],
        [("gameState.getLegalActions(0)", "set(gameState.getLegalActions()) - {'Stop'}")],
        [("state.getLegalActions(0)", "[a for a in state.getLegalActions()[::-1] if a != 'Stop']")],
        [("v = INF",
          "v = INF; state.x = 1; print(state); import copy; state = copy.deepcopy(state)")],
    ],
)  # fmt: skip
def test_any_best_action_passes_whatever_the_habits(graded, ours, changes):
    code = students.wrong("separate", *changes, name="MinimaxAgent")
    assert graded(code, ours("q1")).points == 8


def in_the_hall(suite, **changes):
    """The question on a maze where the score is 527 for a player who walks east."""
    [question] = suite.questions
    case = replace(question.cases[0], maze=Maze(folders.HALL), **changes)
    return replace(suite, questions=(replace(question, cases=(case,)),))


WALKER = """
class AlphaBetaAgent:
    def __init__(self, **options): pass
    def getAction(self, state): return "East"
UltimateAgent = AlphaBetaAgent
"""


@pytest.mark.parametrize(
    ("question", "level", "most", "points"),
    [
        ("q3", 4550, 6, {899: 3, 900: 6, 1099: 6, 1100: 6.5, 1300: 6.5, 1585: 6.5, 1586: 7}),
        ("q3", 5550, 6, {899: 3, 900: 5, 1099: 5, 1100: 6, 1299: 6, 1300: 7, 1586: 7}),
        ("q4", 4550, 0, {999: 0, 1000: 0.5, 1700: 0.5, 2488: 0.5}),
        ("q4", 5550, 6, {999: 3, 1000: 5, 1199: 5, 1200: 6, 1699: 6, 1700: 7, 2488: 7}),
    ],
)
def test_the_handouts_tables(graded, ours, question, level, most, points):
    suite = ours(question, level=level)
    table = suite.questions[0].cases[0].table
    assert {score: [p for low, p in table if score >= low][-1] for score in points} == points
    report = graded(WALKER, in_the_hall(suite))
    assert (report.points, report.max_points) == (min(points.values()), most)
    assert report.questions[0].average_score == 527


def test_q3_needs_more_than_half_of_the_games(graded, ours):
    [case] = ours("q3").questions[0].cases
    assert (case.games, case.wins, case.options["depth"]) == (50, Scale(26), "2")
    assert graded(WALKER, in_the_hall(ours("q3"), games=25)).points == 0


def test_q4_gives_nothing_for_a_crash_or_a_game_that_never_ends(graded, ours):
    suite = in_the_hall(ours("q4"))
    crash = graded(WALKER.replace('"East"', "1 / 0"), suite)
    assert (crash.points, crash.diagnoses) == (0, ["crash"])
    idle = graded(WALKER.replace("East", "Stop"), suite)
    assert idle.points == 0
    assert "counts as timed out" in idle.questions[0].tests[0].messages[0]


def test_one_endless_move_ends_the_set(graded, ours):
    report = graded(
        WALKER.replace('return "East"', "any(iter(int, 1))"),
        in_the_hall(ours("q4"), move_seconds=1),
    )
    assert report.questions[0].tests[0].messages == ["Game 1: One move took over 1 seconds."]


def test_q4_plays_the_games_of_the_handouts_command(graded, ours, minimaze):
    report = graded(students.HEAD + students.PLAYERS, ours("q4"))
    played = minimaze("play", *ours("q4").questions[0].cases[0].source.split()[2:])
    assert report.questions[0].tests[0].messages[1] in played.stdout.splitlines()
    assert "minimaze's drawing" in report.questions[0].notes[0]
