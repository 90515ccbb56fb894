"""Recording with -r, and `explain`. Users' files are imported, so these run as real commands."""

import json
from pathlib import Path

import pytest

MAZE = "%%%%%%%%%\n% P.   .%\n%%%%%%%%%\n"
FILE = "recorded-game-1.json"
AGENTS = """
from pathlib import Path
from game import Agent
from minimaze.course.multiAgents import AlphaBetaAgent, MultiAgentSearchAgent

Path("ran").touch()

WEIGHT = 1000
def better(state):
    return WEIGHT * state.getPacmanPosition()[0]

class MinimaxAgent(MultiAgentSearchAgent):
    def getAction(self, state):
        return state.getLegalActions()[0]

class ReflexAgent(Agent):
    def evaluationFunction(self, state, action):
        return len(action) + 0.5

    def getAction(self, state):
        return "Stop"

class UltimateAgent(MultiAgentSearchAgent):
    def getAction(self, state):
        return AlphaBetaAgent(depth=1).getAction(state)

class Fails(Agent):
    def __init__(self, error="ValueError"):
        self.error = {"ValueError": ValueError, "KeyboardInterrupt": KeyboardInterrupt}[error]

    def getAction(self, state):
        if state.getScore():
            raise self.error
        return "East"
"""


@pytest.fixture
def record(minimaze, tmp_path):
    def play(*flags):
        (tmp_path / "lane.lay").write_text(MAZE)
        (tmp_path / "multiAgents.py").write_text(AGENTS)
        done = minimaze("play", "-l", "lane", "-q", "-r", "-s", 1, "--max-moves", 3, *flags)
        assert f"Recorded in {FILE}" in done.stdout, done.stderr
        (tmp_path / "ran").unlink(missing_ok=True)
        return json.loads((tmp_path / FILE).read_text())

    return play


def test_our_agent_is_explained_without_running_a_file_beside_it(record, minimaze, tmp_path):
    saved = record("-p", "AlphaBetaAgent")
    assert (saved["pacman"]["by"], saved["seed"]) == ("minimaze", 1)
    (tmp_path / "multiAgents.py").write_text(AGENTS.replace("MinimaxAgent", "AlphaBetaAgent"))
    done = minimaze("explain", FILE, "--move", 1, env={"PYTHONIOENCODING": "cp1252"})
    assert "He waits beside a dot" in done.stdout
    assert (
        "Alpha-beta, depth 2: 11 nodes searched.\n  West  -2\n  Stop  8   best, played"
        in done.stdout
    )
    assert "\\u" not in done.stdout
    assert not (tmp_path / "ran").exists()
    assert "has moves 1 to 3" in minimaze("explain", FILE, "--move", 4).stderr
    assert "not by MinimaxAgent" in minimaze("explain", FILE, "-p", "MinimaxAgent").stderr


def test_a_students_agent_runs_only_when_passed(record, minimaze, tmp_path):
    saved = record("-p", "MinimaxAgent", "-a", "depth=1,evalFn=better")
    assert (saved["pacman"]["by"], saved["pacman"]["file"]) == ("user", "multiAgents.py")

    refused = minimaze("explain", FILE)
    assert refused.returncode == 2
    assert "Add -p multiAgents.py" in refused.stderr
    assert "Add -p multiAgents.py" in minimaze("replay", FILE, "-o", "game.html").stderr
    assert "nodes searched" not in (tmp_path / "game.html").read_text(encoding="utf-8")
    assert minimaze("play", "--replay", FILE, "-q").returncode == 0
    assert not (tmp_path / "ran").exists()

    (tmp_path / "multiAgents.py").write_bytes(AGENTS.replace("\n", "\r\n").encode("utf-8-sig"))
    done = minimaze("explain", FILE, "--move", 1, "-p", "multiAgents.py")
    assert "A correct search would not choose West" in done.stdout
    assert "East  3000  best" in done.stdout
    assert not done.stderr

    (tmp_path / "multiAgents.py").write_text(AGENTS + "# later\n")
    done = minimaze("explain", FILE, "--move", 1, "-p", "MinimaxAgent")
    assert "multiAgents.py has changed" in done.stderr
    assert "multiAgents.py has changed" in done.stdout and "getAction" not in done.stdout
    minimaze("replay", FILE, "-p", "MinimaxAgent", "-o", "game.html")
    html = (tmp_path / "game.html").read_text(encoding="utf-8")
    assert "multiAgents.py has changed" in html and "getAction" not in html
    assert 'class="suspect"' not in html

    (tmp_path / "multiAgents.py").unlink()
    gone = minimaze("explain", FILE, "-p", "MinimaxAgent")
    assert (gone.returncode, gone.stdout) == (2, "")
    assert "cannot stand in" in gone.stderr


def test_a_students_evaluation_in_our_agent_is_theirs_too(record, minimaze):
    saved = record("-p", "AlphaBetaAgent", "-a", "depth=1,evalFn=better")
    assert (saved["pacman"]["by"], saved["evaluation"]["file"]) == ("minimaze", "multiAgents.py")
    assert "The reasons need better from multiAgents.py" in minimaze("explain", FILE).stderr
    done = minimaze("explain", FILE, "--move", 1, "-p", "multiAgents.py")
    assert "East  3000  best, played" in done.stdout
    assert "10    WEIGHT * state.getPacmanPosition()[0]  3000  2000" in done.stdout


def test_a_constant_that_was_set_by_an_option_is_set_again(record, minimaze):
    record("-p", "AlphaBetaAgent", "-a", "depth=1,evalFn=better,WEIGHT=2")
    assert "East  6  best" in minimaze("explain", FILE, "--move", 1, "-p", "multiAgents.py").stdout


def test_an_evaluation_that_the_agent_never_calls_gets_no_verdict(record, minimaze):
    record("-p", "UltimateAgent")
    done = minimaze("explain", FILE, "--move", 1, "-p", "multiAgents.py")
    assert "without calling self.evaluationFunction" in done.stdout
    assert "needs an evaluation" not in done.stdout


def test_our_agent_of_an_old_release_is_not_passed_off_as_todays(minimaze):
    old = Path(__file__).parents[1] / "releases" / "1.0" / "ultimate-recording.json"
    done = minimaze("explain", old, "--move", 1)
    assert "minimaze's UltimateAgent has changed since this game" in done.stdout


@pytest.mark.parametrize("command", [["explain"], ["replay", "-o", "game.html"]])
def test_every_repeat_of_the_options_is_read(record, minimaze, command):
    record("-p", "AlphaBetaAgent", "-a", "depth=1,evalFn=scoreEvaluationFunction")
    done = minimaze(*command, FILE, "-a", "depth=3", "-a", "evalFn=scoreEvaluationFunction")
    assert "not played with depth=3" in done.stderr


def test_a_students_reflex_agent(record, minimaze):
    record("-p", "ReflexAgent")
    shown = minimaze("explain", FILE, "-p", "ReflexAgent").stdout
    assert "Stop  4.5  best, played" in shown
    assert "len(action)" in shown


@pytest.mark.parametrize(
    ("change", "flags"),
    [
        ({"by": "minimaze", "options": {"evalFn": "other.rate"}}, []),
        ({"by": "minimaze", "options": {"evalFn": "other.py:rate"}}, []),
        ({"by": "minimaze", "name": "other.py:Bot"}, []),
        ({"options": {"evalFn": "other.rate"}}, ["-p", "multiAgents.py"]),
        ({"options": {"evalFn": "my-other.rate"}}, ["-p", "multiAgents.py"]),
    ],
)
def test_other_code_that_a_recording_names_is_not_run(record, minimaze, tmp_path, change, flags):
    saved = record("-p", "MinimaxAgent")
    saved["pacman"] |= change
    (tmp_path / FILE).write_text(json.dumps(saved))
    for name in ("other.py", "my-other.py"):
        (tmp_path / name).write_text("open('other ran', 'w').close()")
    done = minimaze("explain", FILE, *flags)
    assert done.returncode == 2
    assert "Traceback" not in done.stderr
    assert not (tmp_path / "other ran").exists()


@pytest.mark.parametrize(
    ("error", "ending"), [("ValueError", "crashed"), ("KeyboardInterrupt", "interrupted")]
)
def test_a_game_is_saved_up_to_a_crash_or_ctrl_c(record, error, ending):
    saved = record("-p", "Fails", "-a", f"error={error}")
    assert saved["ending"] == ending
    assert [move["actions"] for move in saved["moves"]] == ["East"]
