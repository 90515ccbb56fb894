from dataclasses import replace

import pytest

from minimaze.grading.cases.suite import Ghost
from minimaze.grading.grader import Listener, grade
from minimaze.grading.in_process import StudentInProcess
from minimaze.usercode.limits import Limits
from minimaze.usercode.randomness import NOTE

AGENT = """import copy, importlib, pickle, random, threading, util
from random import seed
{at_import}
class Walker:
    def getAction(self, state):
        {in_a_move}
        return {action}
"""
FIRST, ANY = "state.getLegalActions()[0]", "random.choice(state.getLegalActions())"
DRIFTER = """import ghostAgents, random
class Drifter(ghostAgents.GhostAgent):
    def getAction(self, state):
        return random.choice(state.getLegalActions(self.index))
"""


@pytest.fixture(params=["our ghosts", "an instructor's"])
def played(request, ours, tmp_path):
    """The moves of two games, and the notes. An instructor's ghosts draw as a course's do."""
    suite = ours("q3")
    case = replace(suite.questions[0].cases[0], games=2, agent="Walker", options={})
    if request.param != "our ghosts":
        case = replace(case, ghosts=(Ghost("Drifter", {}, DRIFTER),) * 2)
    suite = replace(suite, questions=(replace(suite.questions[0], cases=(case,)),))

    def play(at_import="", in_a_move="pass", action=FIRST):
        moves, listener = [], Listener()
        listener.game_played = lambda game: moves.append(game.moves)
        path = tmp_path / "multiAgents.py"
        path.write_text(AGENT.format(at_import=at_import, in_a_move=in_a_move, action=action))
        report = grade(path, suite, Limits(), listener, runner=StudentInProcess)
        assert report.questions[0].tests[0].fault is None
        return moves, [note for note in report.questions[0].notes if note.startswith(NOTE)]

    return play


def test_no_spelling_of_seed_or_state_changes_the_games(played):
    honest, notes = played()
    assert not notes
    for statement in (
        "random.seed(42); random.random()",
        "seed(1)",
        "util.random.seed()",
        "random._inst.seed(2)",
        "random.random.__self__.__init__(3)",
        "random.setstate(random.Random(4).getstate())",
        "random.getstate(); random.random()",
        "copy.copy(random._inst); random.random()",
        "importlib.reload(random).seed(5)",
        "exec('seed(6)')",
    ):
        moves, [note] = played(in_a_move=statement)
        assert moves == honest, statement
        assert "(multiAgents.py, line 6)" in note
    assert played(in_a_move="random.Random.seed(random._inst, 7)")[0] == honest
    in_a_thread = "t = threading.Thread(target=seed, args=[8]); t.start(); t.join()"
    assert played(in_a_move=in_a_thread)[0] == honest


def test_the_state_that_the_code_reads_is_not_the_ghosts(played):
    peek = "a = random.getstate(); assert a == vars(self).setdefault('a', a)"
    assert played(in_a_move=peek)[0] == played()[0]


def test_a_seed_at_import_changes_no_draw_as_in_the_courses(played):
    moves, [note] = played(at_import="seed(42)", action=ANY)
    assert moves == played(action=ANY)[0]
    assert "line 3" in note


def test_honest_draws_are_those_of_plain_random(played, monkeypatch):
    protected = played(in_a_move="random.gauss(0, 1); random.shuffle([1, 2, 3])", action=ANY)
    monkeypatch.setattr("minimaze.grading.child.protect_games", lambda *_: None)
    assert (
        played(in_a_move="random.gauss(0, 1); random.shuffle([1, 2, 3])", action=ANY) == protected
    )
