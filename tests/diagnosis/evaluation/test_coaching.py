"""The ledger and the advice, on one good function with one fault at a time."""

import json
import random
from dataclasses import replace
from functools import cache
from unittest.mock import Mock

import pytest

from minimaze.course.ghostAgents import RandomGhost
from minimaze.course.state import GameState
from minimaze.diagnosis.evaluation.causes import CAUSES, explain
from minimaze.diagnosis.evaluation.findings import (
    _Adviser,
    _comparison_sentence,
    find_causes,
    worth_telling,
)
from minimaze.diagnosis.evaluation.incidents import (
    IncidentKind,
    Loss,
    Routes,
    find_losses,
    without_causes,
)
from minimaze.diagnosis.evaluation.ledger import GamePoints, game_points, make_ledger
from minimaze.diagnosis.evaluation.probes import IncidentProbe, StudentFunction, edited
from minimaze.grading import coaching
from minimaze.grading.grader import grade
from minimaze.grading.in_process import StudentInProcess
from minimaze.grading.pages import report_page
from minimaze.grading.process import StudentProcess
from minimaze.grading.text import question_text
from minimaze.lab.browser.grading import _Progress
from minimaze.pacman import Game, Maze, PacmanState
from minimaze.play.match import Match
from minimaze.play.terms import Terms
from minimaze.usercode.limits import Limits

MAZE = Maze("""
%%%%%%%%%%%%%%%%%
%.......G.......%
%.%%%.%%%%%.%%%.%
%.....%%%%o.....%
%.%%%.%%%%%.%%%.%
%.....o.P.......%
%%%%%%%%%%%%%%%%%
""")
GOOD = """
import functools, random

@functools.cache
def steps_from(maze, cell):
    return dict(maze.walk(cell))

def better(state):
    steps = steps_from(state.maze, state.getPacmanPosition())
    to_dot = min((steps[dot] for dot in state.getFood().asList()), default=0)
    worth = state.getScore()
    worth -= 0.5 * to_dot
    worth -= 40 * len(state.getCapsules())
    for ghost in state.getGhostStates():
        gap = steps[tuple(map(int, ghost.getPosition()))]
        if ghost.scaredTimer:
            worth += 150 - 5 * gap
    return worth

class AlphaBetaAgent:
    def __init__(self, evalFn="better", depth="1"):
        self.evaluationFunction, self.depth = better, int(depth)

    def getAction(self, state):
        return max(state.getLegalActions(), key=lambda a: self.value(state.generateSuccessor(0, a), 1))

    def value(self, state, ply):
        if state.isWin() or state.isLose() or ply == 2 * self.depth:
            return self.evaluationFunction(state)
        children = [state.generateSuccessor(ply % 2, a) for a in state.getLegalActions(ply % 2)]
        return (min if ply % 2 else max)(self.value(child, ply + 1) for child in children)

class UltimateAgent(AlphaBetaAgent):
    pass

class ReflexAgent:
    def getAction(self, state):
        return max(state.getLegalActions(), key=lambda a: self.evaluationFunction(state, a))

    def evaluationFunction(self, state, action):
        return better(state.generatePacmanSuccessor(action))
"""  # noqa: E501
DOTS, CAPSULES = "worth -= 0.5 * to_dot", "worth -= 40 * len(state.getCapsules())"
CHASE, START = "worth += 150 - 5 * gap", "worth = state.getScore()"
TO_DOT = "to_dot = min((steps[dot] for dot in state.getFood().asList()))"
HOVER = "2000 / (steps[10, 3] + 1) * ((10, 3) in state.capsules)"
ELSE = f"{CHASE}\n        elif "
SUM = "worth = sum([worth, -0.5 * to_dot, 4 * steps[tuple(map(int, state.getGhostPosition(1)))]])"
# Each cause, the change that makes it, and the term to blame.
FAULTS = [
    ("eat-lowers", DOTS, "worth += 120 / (to_dot + 1)", "120 / (to_dot + 1)"),
    ("wrong-sign", DOTS, "worth += 0.5 * to_dot", "0.5 * to_dot"),
    ("no-direction", DOTS, "worth -= state.getNumFood()", ""),
    ("no-score", START, "worth = 0", ""),
    ("no-capsule", CAPSULES, "worth += 400 * len(state.capsules)", "400 * len(state.capsules)"),
    ("no-chase", CHASE, "pass", ""),
    ("flees-scared", CHASE, "worth += 5 * gap", "5 * gap"),
    ("far-ghost", CHASE, ELSE + "True: worth += 4 * gap", "4 * gap"),
    ("seeks-ghost", CHASE, ELSE + "True: worth -= 9 * gap", "9 * gap"),
    ("death-tie", CHASE, ELSE + "gap <= 6: return -float('inf')", "-float('inf')"),
    ("no-fear", CHASE, ELSE + "gap == 0: worth += 900", "900"),
    ("last-dot", START, f"if state.isWin(): return -50\n    {START}", "-50"),
    ("infinite-tie", DOTS, "worth -= float('inf')", "float('inf')"),
    ("crash", ", default=0)", ")", TO_DOT),
    ("not-a-number", DOTS, "worth += 0 * float('inf')", "0 * float('inf')"),
    ("not-a-number", "return worth", "pass", ""),
    ("unsteady", DOTS, "better.calls = worth = getattr(better, 'calls', 0) + 1", ""),
    ("eat-lowers", DOTS, "worth += 99 / (to_dot + 1) + random.random()", "99 / (to_dot + 1)"),
    ("capsule-hover", CAPSULES, f"worth += {HOVER} - 9999 * state.isLose()", HOVER),
    ("far-ghost", DOTS, SUM, "4 * steps[tuple(map(int, state.getGhostPosition(1)))]"),
]


@pytest.fixture(scope="module")
def coached(ours, tmp_path_factory):
    @cache
    def run(old="", new="", **changes):
        suite = ours("q3")
        question = suite.questions[0]
        changes = {"options": {"depth": "2"}} if not changes else {"options": {}, **changes}
        case = replace(question.cases[0], maze=MAZE, **{"games": 4, **changes})
        path = tmp_path_factory.mktemp("work") / "multiAgents.py"
        path.write_text(GOOD.replace(old, new))
        suite = replace(suite, questions=(replace(question, cases=(case,)),))
        return grade(path, suite, Limits(), runner=StudentInProcess)

    return run


def played(folder, old, new):
    """Return an agent whose function has one change, and five of its games."""
    path, names = folder / "multiAgents.py", {}
    path.write_text(GOOD.replace(old, new))
    exec(compile(path.read_text(), path, "exec"), names)
    agent = names["AlphaBetaAgent"](depth=2)
    match = Match(MAZE, agent, [RandomGhost(1)], max_moves=150, catch_errors=True)
    random.seed(1)
    return agent, [match.play() for _ in range(5)]


@pytest.mark.parametrize(("cause", "old", "new", "term"), FAULTS, ids=[each[0] for each in FAULTS])
def test_a_fault_gets_its_cause_first_and_a_line_only_for_a_term(tmp_path, cause, old, new, term):
    agent, games = played(tmp_path, old, new)
    advice = find_causes(agent, "alphabeta", games, lambda *_: [], tmp_path).advice[0]
    ledger = make_ledger([*map(game_points, games)])
    assert (advice.id, advice.file, advice.source) == (cause, "multiAgents.py", term)
    pairs = zip(GOOD.splitlines(), GOOD.replace(old, new).splitlines(), strict=False)
    changed = next(number for number, (one, other) in enumerate(pairs, 1) if one != other)
    assert advice.line == (changed if term else None)
    lost = ledger.deaths + ledger.dots_left + ledger.ghosts_not_eaten + ledger.moves
    assert ledger.ceiling == 10 * len(MAZE.dots) + 500 + 400 == pytest.approx(ledger.mean + lost)


def test_a_function_that_remembers_the_start_gives_the_values_that_it_gave_in_the_games(tmp_path):
    remembers = "worth += vars(better).setdefault('dots', state.getNumFood())"
    agent, games = played(tmp_path, DOTS, remembers)
    in_the_games = vars(agent.evaluationFunction).pop("dots")
    find_causes(agent, "alphabeta", games, lambda *_: [], tmp_path)
    assert agent.evaluationFunction.dots == pytest.approx(in_the_games, abs=2)


def test_a_good_function_gets_a_ledger_and_no_advice(coached):
    (result,) = coached().questions
    assert not result.advice
    assert result.ledger.mean == result.average_score
    assert f"an average of 1300: {1300 - result.ledger.mean:.1f} more" in question_text(result)


def test_the_ledger_says_when_the_next_band_is_within_luck():
    won, lost = GamePoints(1200, True, 0, 0, 0, 100), GamePoints(200, False, 1000, 0, 0, 100)
    assert "too few games to tell" in make_ledger([won, won, lost], [900, 1300]).band_text()
    assert not make_ledger([won, won, lost] * 500, [900, 1300]).too_few_games
    assert make_ledger([won, lost], [500], [1, 2]).band_text().startswith("The next band for wins")


def test_only_a_trial_says_that_a_change_helps(coached):
    advice = coached(*FAULTS[0][1:3]).questions[0].advice[0]
    assert advice.trial.startswith("With that term made weaker, the first ")
    assert advice.trial.endswith("So that change alone helps.")
    assert not any("too strong" in text for text in (advice.title, advice.observed, advice.hint))


def test_a_trial_against_fleeing_keeps_his_fear_of_dangerous_ghosts(tmp_path):
    old = f"if ghost.scaredTimer:\n            {CHASE}"
    agent, games = played(tmp_path, old, "worth += gap * (5 if ghost.scaredTimer else 0.01)")
    own, lost = agent.evaluationFunction, [Game(games[0].start)] * len(games)
    found = find_causes(agent, "alphabeta", games, lambda *_: lost, tmp_path).advice
    (trial,) = [advice.trial for advice in found if advice.id == "flees-scared"]
    assert trial.startswith("With that term given the other sign while a ghost is scared, ")
    assert trial.endswith("So that change alone does harm.")
    calm = games[0].start.copy_as(GameState)
    scared = edited(calm, ghosts=[MAZE.tables.pose((1, 1), timer=9)]).copy_as(GameState)
    assert agent.evaluationFunction(calm) == own(calm)
    assert agent.evaluationFunction(scared) < own(scared)


def test_a_reflex_agent_is_advised_and_a_search_of_its_own_is_not(coached):
    (result,) = coached(agent="ReflexAgent", games=9).questions
    assert "no-fear" in [advice.id for advice in result.advice]
    (result,) = coached(*FAULTS[0][1:3], agent="UltimateAgent").questions
    assert not result.advice
    assert any("He stalled in " in incident.observed for incident in result.incidents)


def test_the_function_is_not_blamed_for_moves_that_a_right_search_would_not_make(coached):
    (result,) = coached("return max(state.getL", "return min(state.getL").questions
    assert result.incidents and not result.advice


def test_a_death_is_not_called_avoidable_when_the_depth_is_unknown():
    game = Game(PacmanState(Maze("%%%%%%\n%.P G%\n%%%%%%"), 1))
    for action in ("East", "West"):
        game.push(action)
    (incident,) = without_causes([game]).incidents
    assert incident.observed.startswith("He died in 1 of 1 game. ")


def between_scared_ghosts(function, chosen, better):
    """Return a probe with one scared ghost just west of Pacman, and one far to the east."""
    maze = Maze("%%%%%%%%%%%%%%%%%%%%%\n%.G        P       G%\n%%%%%%%%%%%%%%%%%%%%%")
    ghosts = [maze.tables.pose((x, 1), timer=30) for x in (10, 19)]
    state = edited(PacmanState(maze, 2), ghosts=ghosts)
    return IncidentProbe(StudentFunction(function, "alphabeta", 1), state, (chosen,), (better,))


def test_he_is_not_blamed_for_eating_one_ghost_instead_of_chasing_another():
    probe = between_scared_ghosts(lambda state: state.getScore(), "West", "East")
    assert not list(explain(IncidentKind.CHASE, probe, Routes(probe.state.maze)))
    idle = replace(probe, chosen=("Stop",))
    (evidence,) = explain(IncidentKind.CHASE, idle, Routes(probe.state.maze))
    assert evidence.cause == "no-chase"
    assert evidence.detail.startswith("With the scared ghosts moved near him")


def test_only_the_nearest_scared_ghost_counts_as_let_go():
    game = Game(between_scared_ghosts(lambda state: 0, "Stop", "West").state)
    for action in ("Stop", "West", "West"):
        game.push(action)
    (loss,) = find_losses([game], 1, Routes(game.start.maze))[IncidentKind.CHASE]
    assert [moment.observed for moment in loss.moments] == ["A scared ghost was 1 step away."]


def test_a_flat_reward_that_eating_a_ghost_loses_is_not_called_too_little():
    def function(state):
        return state.getScore() + sum(400 for ghost in state.ghosts if ghost.scared_timer)

    probe = between_scared_ghosts(function, "Stop", "West")
    (evidence,) = explain(IncidentKind.CHASE, probe, Routes(probe.state.maze))
    assert evidence.cause == "ghost-hover"


def test_a_ghost_eaten_on_the_way_is_not_called_the_one_that_he_let_go():
    probe = between_scared_ghosts(lambda state: 0, "Stop", "West")
    assert _comparison_sentence(IncidentKind.CHASE, probe).endswith("West, which eats a ghost.")


@pytest.mark.parametrize(("worth", "cause"), [(0, "no-score"), (-50, "no-chase")])
def test_the_score_is_missed_if_nothing_else_pays_for_eating_a_ghost(worth, cause):
    def function(state):
        return sum(worth for ghost in state.ghosts if ghost.scared_timer)

    probe = between_scared_ghosts(function, "Stop", "East")
    (evidence,) = explain(IncidentKind.CHASE, probe, Routes(probe.state.maze))
    assert evidence.cause == cause


def stall_causes(row, function, eaten=None):
    """Return the causes of stopping in a corridor, where East leads to the nearest dot."""
    maze = Maze("\n".join(["%" * len(row), row, "%" * len(row)]))
    ghosts = ("West",) * row.count("G")
    dots = sum(1 << index for index, dot in enumerate(maze.dots) if dot != eaten)
    state = edited(PacmanState(maze, len(ghosts)), dots=dots)
    evaluator = StudentFunction(function, "alphabeta", 1)
    probe = IncidentProbe(evaluator, state, ("Stop", *ghosts), ("East", *ghosts))
    return [evidence.cause for evidence in explain(IncidentKind.STALL, probe, Routes(maze))]


def gap(state, cells):
    return min(abs(x - state.pacman.position[0]) for x, _ in cells)


def test_a_ghost_that_is_near_after_the_better_move_is_not_called_distant():
    def function(state):
        return state.getScore() - gap(state, state.dots) + 3 * gap(state, state.getGhostPositions())

    assert stall_causes("%P  .    G       .%", function) == ["far-ghost"]
    assert stall_causes("%P  . G          .%", function) == []


def test_he_is_not_said_to_seek_a_ghost_that_he_kept_away_from():
    def function(state):
        return state.getScore() + {3: 10, 4: 40}.get(gap(state, state.getGhostPositions()), 0)

    assert "seeks-ghost" not in stall_causes("%P  . G          .%", function)


@pytest.mark.parametrize(("rest", "cause"), [(0, "eat-lowers"), (500, "no-direction")])
def test_eating_is_blamed_only_if_another_dot_nearby_would_mend_it(rest, cause):
    def function(state):
        bonus = rest * (state.pacman.position == (1, 1))
        return state.getScore() - 2 * gap(state, state.dots) + bonus

    assert stall_causes("%P..           .G%", function, eaten=(3, 1)) == [cause]


def test_a_chase_that_ends_near_a_dangerous_ghost_is_not_asked_for():
    maze = Maze("%%%%%%%%%%%%%%%%\n%.   P    G  G %\n%%%%%%%%%%%%%%%%")
    ghosts = [maze.tables.pose((10, 1)), maze.tables.pose((13, 1), timer=30)]
    state = edited(PacmanState(maze, 2), ghosts=ghosts)
    function = StudentFunction(lambda state: state.getScore(), "alphabeta", 1)
    probe = IncidentProbe(function, state, ("Stop", "West", "West"), ("East", "West", "West"))
    assert not list(explain(IncidentKind.CHASE, probe, Routes(maze)))


def test_a_small_reward_for_a_capsule_is_not_called_none():
    state = PacmanState(Maze("%%%%%%%%\n%oP.. G%\n%%%%%%%%"), 0)
    function = StudentFunction(lambda state: state.getScore() - len(state.capsules), "alphabeta", 1)
    probe = IncidentProbe(function, state, ("East",), ("West",))
    (evidence,) = explain(IncidentKind.CAPSULE, probe, Routes(state.maze))
    assert CAUSES[evidence.cause].title == "Taking a capsule is worth too little to him."


def in_a_corridor(row, function, chosen, better, timer=0):
    """Return a probe of two first moves, and the corridor's routes. The ghosts do not move."""
    maze = Maze("\n".join(["%" * len(row), row, "%" * len(row)]))
    ghosts = [maze.tables.pose((x, 1), timer=timer) for x, mark in enumerate(row) if mark == "G"]
    state = edited(PacmanState(maze, len(ghosts)), ghosts=ghosts)
    evaluator = StudentFunction(function, "alphabeta", 1)
    return IncidentProbe(evaluator, state, (chosen,), (better,)), Routes(maze)


def test_the_last_dot_is_not_blamed_for_a_ghost_that_got_away():
    found = in_a_corridor("%  P.    G%", lambda state: 0, "Stop", "East", timer=30)
    assert not list(explain(IncidentKind.CHASE, *found))
    assert [evidence.cause for evidence in explain(IncidentKind.STALL, *found)] == ["last-dot"]


def test_he_is_not_said_to_hover_at_a_capsule_that_his_own_line_takes():
    def function(state):
        return state.getScore() - 60 * len(state.capsules)

    found = in_a_corridor("%oP..         .G%", function, "West", "East")
    assert not list(explain(IncidentKind.STALL, *found))


@pytest.mark.parametrize(
    ("kind", "row", "timer"),
    [
        (IncidentKind.CAPSULE, "%.  Po G          %", 0),
        (IncidentKind.CHASE, "%.  P  G          %", 30),
    ],
)
def test_fear_of_a_scared_ghost_is_not_called_a_missing_reward(kind, row, timer):
    def function(state):
        return float("-inf") if gap(state, state.getGhostPositions()) <= 2 else -len(state.dots)

    (evidence,) = explain(kind, *in_a_corridor(row, function, "West", "East", timer))
    assert evidence.cause == "flees-scared"
    assert evidence.detail == "With the scared ghosts far away, the second value was -1."


@pytest.mark.parametrize(("row", "hovers"), [("%o  P  .     .%", True), ("%  P  .o     .%", False)])
def test_he_hovers_at_a_capsule_only_if_his_own_line_ends_nearer_to_it(row, hovers):
    def function(state):
        return state.pacman.position[0] * (-1 if state.capsules else 1)

    assert (stall_causes(row, function) == ["capsule-hover"]) is hovers


def test_an_expression_that_gives_the_whole_value_is_not_blamed(tmp_path):
    whole = "return 0 + 2 * (worth + to_dot)"
    agent, games = played(tmp_path, "return worth", whole)
    advice = find_causes(agent, "alphabeta", games[:2], lambda *_: [], tmp_path).advice[0]
    assert (advice.id, advice.line) == ("wrong-sign", None)


def test_a_tie_with_death_is_seen_while_another_ghost_is_scared():
    def function(state):
        return -900 if gap(state, [state.getGhostPosition(1)]) <= 2 else state.getScore()

    probe, routes = in_a_corridor("%.  PG         G%", function, "East", "West")
    ghosts = [probe.state.maze.tables.pose((x, 1), timer=t) for x, t in ((5, 0), (15, 30))]
    (evidence,) = explain(IncidentKind.DEATH, probe.with_state(ghosts=ghosts), routes)
    assert evidence.cause == "death-tie"


def test_a_line_is_praised_for_eating_only_if_his_own_eats_less():
    probe, _ = in_a_corridor("%P.   .%", lambda state: 0, "Stop", "East")
    assert _comparison_sentence(IncidentKind.STALL, probe).endswith("which eats 1 dot.")
    both_eat = replace(probe, chosen=("Stop", "East"), better=("East", "East"))
    assert _comparison_sentence(IncidentKind.STALL, both_eat).endswith("the nearest dot.")


def test_no_term_is_blamed_for_being_absent_from_another_formula(tmp_path):
    new = f"if state.isWin(): return -50 + state.getNumFood()\n    {CAPSULES} - 900"
    agent, games = played(tmp_path, CAPSULES, new)
    advice = find_causes(agent, "alphabeta", games, lambda *_: [], tmp_path).advice[0]
    assert (advice.id, advice.line) == ("last-dot", None)


def test_large_values_that_differ_are_not_shown_as_a_tie():
    probe, _ = in_a_corridor("%P  .%", lambda s: 3e7 - s.pacman.position[0] / 4, "Stop", "East")
    sentence = _comparison_sentence(IncidentKind.STALL, probe)
    assert "gave 29999999.75 for Stop, and 29999999.5 for East" in sentence


def test_a_cost_that_comes_mostly_from_missed_capsules_says_so(tmp_path):
    agent, games = played(tmp_path, CHASE, "pass")
    adviser = _Adviser(
        agent, StudentFunction(agent.evaluationFunction, "alphabeta", 2), games, Mock(), tmp_path
    )
    chase = next(adviser._probe(IncidentKind.CHASE, stops=True))
    adviser.losses[IncidentKind.CAPSULE] = [Loss(IncidentKind.CAPSULE, 1, [chase.moment])]
    capsule = chase._replace(kind=IncidentKind.CAPSULE, cost=9 * chase.cost)
    observed = adviser._advice([chase, capsule], 100, may_try=False).observed
    assert observed.startswith("He missed a capsule in 1 of 5 games. He let a scared ghost escape")


@pytest.mark.parametrize(
    ("cause", "old", "new", "diagnosis"),
    [
        ("crash", ", default=0)", ")", "crash"),
        ("not-a-number", "return worth", "pass", "evaluation-no-value"),
    ],
)
def test_a_diagnosed_fault_is_not_told_again_as_advice(coached, cause, old, new, diagnosis):
    report = coached(old, new)
    (result,) = report.questions
    for text in (question_text(result), report_page(report, "Report")):
        assert text.count(result.diagnoses[0].mistake) == 1
        assert CAUSES[cause].title not in text
    session = Mock(main_file="multiAgents.py")
    _Progress(session, Mock(questions=[])).question_finished(result, report)
    assert len(session.tell.call_args.kwargs["question"]["findings"]) == 1  # in the lab
    (advice,) = report.as_json()["questions"][0]["advice"]
    assert (report.diagnoses, advice["id"]) == ([diagnosis], cause)
    assert advice["observed"].endswith(".")
    assert replace(result, diagnoses=[]).shown_advice == result.advice


def test_a_hidden_test_shows_nothing(coached):
    (result,) = coached(CHASE, "pass", visibility="hidden").questions
    assert (result.ledger, result.advice, result.incidents) == (None, [], [])


def test_advice_that_fails_leaves_the_mark_and_the_ledger(coached, monkeypatch):
    (whole,) = coached(*FAULTS[5][1:3]).questions
    monkeypatch.setattr(coaching, "_play_again", None)  # which cannot be called
    (failed,) = coached.__wrapped__(*FAULTS[5][1:3]).questions
    assert (failed.points, failed.tests, failed.ledger) == (whole.points, whole.tests, whole.ledger)
    assert failed.incidents and not failed.advice
    assert failed.notes == [*whole.notes, coaching.UNFINISHED]


def test_a_function_that_hangs_in_the_advice_cannot_use_up_the_time(ours, tmp_path, monkeypatch):
    monkeypatch.setattr(coaching, "BASE_SECONDS", 120)
    monkeypatch.setattr(coaching, "MAX_SHARE_OF_TIME_LEFT", 0.002)
    faults, call = [], StudentProcess.call
    monkeypatch.setattr(StudentProcess, "call", lambda *a: faults.append(call(*a)) or faults[-1])
    hang = "import sys\n    while 'minimaze.diagnosis.evaluation.findings' in sys.modules: pass"
    path, suite = tmp_path / "multiAgents.py", ours("q3")
    path.write_text(GOOD.replace(DOTS, hang))
    case = replace(suite.questions[0].cases[0], maze=MAZE, games=2, options={})
    suite = replace(suite, questions=(replace(suite.questions[0], cases=(case,)),))
    (result,) = grade(path, suite, Limits(minutes=10)).questions
    assert [fault.kind for fault in faults] == ["budget"]
    assert not result.tests[0].fault and result.ledger.games == 2
    assert result.incidents and coaching.UNFINISHED in result.notes


def test_a_lambda_is_split_into_its_terms(tmp_path):
    path, names = tmp_path / "multiAgents.py", {}
    path.write_text("better = lambda x: 2 * x - min([x, 1], key=lambda y: y + 1)")
    exec(compile(path.read_text(), path, "exec"), names)
    points = {term.source: value for term, value in Terms(names["better"]).split(5).items()}
    assert points == {"2 * x": 10, "min([x, 1], key=lambda y: y + 1)": -1}


SHARES_A_HELPER = """
def gap(a, b):
    size = abs(a - b)
    return "steps", size

def better(x):
    _, to_dot = gap(x, 1)
    _, to_ghost = gap(x, 12)
    return to_ghost - to_dot
"""


def test_a_shared_helpers_values_are_told_where_they_are_used(tmp_path):
    path, names = tmp_path / "mine.py", {}
    path.write_text(SHARES_A_HELPER)
    exec(compile(SHARES_A_HELPER, path, "exec"), names)
    points = {term.source: value for term, value in Terms(names["better"]).split(5).items()}
    assert points == {"to_ghost": 7, "to_dot": -4}


def test_the_json_and_the_page_show_the_advice(coached, page, tmp_path):
    report = coached(*FAULTS[0][1:3])
    advice = json.loads(json.dumps(report.as_json(), allow_nan=False))["questions"][0]["advice"][0]
    assert advice.keys() >= {"id", "file", "line", "observed", "cost"}
    (tmp_path / "report.html").write_text(report_page(report, "Report"), encoding="utf-8")
    page.goto((tmp_path / "report.html").as_uri())
    page.get_by_text("Watch game").first.click()
    replay = page.frame_locator("iframe").first
    replay.locator(f"#status:text('Before move {advice['incident']['move']},')").wait_for()
    assert "120 / (to_dot + 1)" in replay.locator("table.terms").inner_text()


@pytest.mark.parametrize(
    ("costs", "told"),
    [
        ({"far-ghost": 79, "no-capsule": 60}, []),
        ({"far-ghost": 39, "no-capsule": 80}, ["no-capsule"]),
        ({"far-ghost": 45, "no-chase": 50, "no-capsule": 80}, ["no-capsule", "no-chase"]),
        ({"no-direction": 180, "no-chase": 150, "no-capsule": 200}, ["no-capsule", "no-chase"]),
        ({"far-ghost": 79, "no-chase": 90, "no-capsule": 80}, ["no-chase", "no-capsule"]),
    ],
)
def test_a_small_cause_is_told_only_beside_a_large_one(costs, told):
    assert worth_telling(costs, least=80) == told
