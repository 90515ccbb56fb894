import random
import re
import subprocess
import sys
from pathlib import Path

import pytest
from arena.players import MAZE, TROUBLE, write, write_wanderer

import minimaze.arena
from minimaze.arena import Lineup, compare, play_arena, survey
from minimaze.arena.runs import Setup, open_arena
from minimaze.course.multiAgents import ReflexAgent
from minimaze.errors import LimitError, MinimazeError
from minimaze.pacman import Ending, Maze

RING = Maze(MAZE, "ring.lay")


def score_in_play(minimaze, seed, *flags, **how):
    played = minimaze("play", "-q", "-l", "ring.lay", "-s", seed, *flags, **how)
    assert played.returncode == 0, played.stderr
    return float(played.stdout.split("Average Score:")[1].split()[0])


def test_the_public_names():
    names = ["Comparison", "Interval", "Lineup", "Results", "compare", "play_arena"]
    assert minimaze.arena.__all__ == names


def test_a_researcher_compares_agents():
    lineups = [Lineup(RING, name) for name in ("LeftTurnAgent", "ReflexAgent", "ReflexAgent")]
    state = random.getstate()
    left, reflex, again = play_arena(lineups, 40, seed=3, workers=2)
    assert compare(reflex, left).verdict == "better"
    assert compare(left, reflex).verdict == "worse"
    assert compare(reflex, again).verdict == "same"
    assert reflex.mean.value == pytest.approx(sum(reflex.scores) / 40)
    assert left.deaths.total() == left.endings.count(Ending.DIED) == 40 - sum(left.wins)
    assert min(reflex.moves) > 0
    assert random.getstate() == state
    assert not list(Path().iterdir())

    (other,) = play_arena(lineups[:1], 40, seed=4, workers=1)
    assert not set(other.seeds) & set(left.seeds)
    with pytest.raises(MinimazeError, match="same seed"):
        compare(other, left)


@pytest.mark.parametrize(
    ("lineup", "fix"),
    [
        (Lineup("ring", "ReflexAgent"), "load_maze('ring')"),
        (Lineup(RING, "MinimaxAgent", "depth=3"), "as a dict"),
        (Lineup(RING, ReflexAgent()), "Write ReflexAgent, not ReflexAgent()."),
        (Lineup(RING, write), '{"evalFn": write}'),
        (Lineup(RING, "MinimaxAgent", {"evalFn": (n for n in ())}), "cannot be sent to a worker"),
    ],
)
def test_a_lineup_of_the_wrong_things_is_told_what_to_write(lineup, fix):
    with pytest.raises(MinimazeError, match=re.escape(fix)):
        play_arena([lineup], 1)


def test_a_notebooks_classes_and_functions_play_as_those_of_a_file():
    cell = """
import random
from minimaze.course import ghostAgents, util
from numbers_of_mine import EAST

seen = []
def east(state): return EAST * state.getPacmanPosition()[0] + random.random()
class Keen(ghostAgents.DirectionalGhost): pass
class Learner:
    def __init__(self, evalFn="east"): self.value = util.lookup(evalFn, globals())
    def getAction(self, state):
        seen.append(1)  # no game may find another's
        moves = state.getLegalActions()
        best = max(moves, key=lambda move: self.value(state.generatePacmanSuccessor(move)))
        return best if len(seen) % 3 else random.choice(moves)
"""
    study = f"""
from minimaze.arena import Lineup, play_arena
from minimaze.pacman import Maze
maze = Maze({MAZE!r})
def lineups(agent, function, ghost):
    return [Lineup(maze, each, {{"evalFn": function}}, ghost, max_moves=40) for each in agent]
typed = lineups([Learner, "GreedyAgent"], east, Keen)
saved = lineups(["Learner", "GreedyAgent"], "east", "Keen")
for results in play_arena(typed + saved, 6, workers=1):
    print(results.lineup.label, results.errors, results.scores)
"""
    write({"myAgents.py": cell, "numbers_of_mine.py": "EAST = 2"})
    lines = subprocess.check_output([sys.executable, "-c", cell + study], text=True).splitlines()
    assert lines[:2] == lines[2:]
    assert lines[0].startswith("Learner evalFn=east {} [")


def test_a_script_that_holds_its_own_ghost_needs_a_main_guard():
    script = f"""
from minimaze.arena import Lineup, play_arena
from minimaze.course.ghostAgents import DirectionalGhost
from minimaze.pacman import Maze
class Keen(DirectionalGhost): pass
if __name__ == "__main__":
    print(play_arena([Lineup(Maze({MAZE!r}), "GreedyAgent", ghost="study.py:Keen")], 2, workers=1))
"""
    write({"study.py": script})
    assert b"Results of 2 games" in subprocess.check_output([sys.executable, "study.py"])
    write({"study.py": script.replace('__name__ == "__main__"', "True")})
    done = subprocess.run([sys.executable, "study.py"], capture_output=True, timeout=60)
    assert b"Call it under `if __name__" in done.stderr


def test_files_and_helpers_of_the_same_name_stay_apart(minimaze):
    write_wanderer("old é", rest=0)
    write_wanderer("new", rest=5)
    names = ["old é/multiAgents.py:Wanderer", "new/multiAgents.py:Wanderer"]
    lineups = [Lineup(RING, name) for name in names]
    one, two = (play_arena(lineups, 12, workers=workers) for workers in (1, 2))
    assert [results.scores for results in one] == [results.scores for results in two]
    assert one[0].scores != one[1].scores
    for name, results in zip(names, one, strict=True):
        assert not results.errors
        for game in (5, 11):
            assert results.scores[game] == score_in_play(minimaze, results.seeds[game], "-p", name)
    assert "search" not in sys.modules


def test_a_library_that_draws_when_imported(minimaze, monkeypatch, tmp_path):
    write_wanderer()
    write(
        {
            "search.py": "import dicey\nREST = 0",
            "site-packages/dicey.py": "import random\nrandom.random()",
        }
    )
    monkeypatch.syspath_prepend(tmp_path / "site-packages")
    (results,) = play_arena([Lineup(RING, "Wanderer")], 3, workers=1)
    env = {"PYTHONPATH": "site-packages"}
    expected = [score_in_play(minimaze, seed, "-p", "Wanderer", env=env) for seed in results.seeds]
    assert results.scores == expected


def test_a_users_ghost_and_evaluation_function_by_pythonpath(minimaze, monkeypatch):
    source = (
        "from ghostAgents import DirectionalGhost\n"
        "class Keen(DirectionalGhost): pass\n"
        "def east(state): return state.getPacmanPosition()[0]\n"
    )
    write({"lib/extraAgents.py": source, "ring.lay": MAZE})
    monkeypatch.setenv("PYTHONPATH", "lib")
    lineup = Lineup(RING, "GreedyAgent", {"evalFn": "east"}, "Keen")
    (results,) = play_arena([lineup], 2, workers=1)
    flags = "-p", "GreedyAgent", "-a", "evalFn=east", "-g", "Keen"
    assert results.scores[1] == score_in_play(minimaze, results.seeds[1], *flags)


def test_the_files_are_copied_so_an_edit_does_not_disturb_the_run():
    write_wanderer()
    write({"unrelated.py": "", "notes.txt": ""})
    lineups = [Lineup(RING, "Wanderer", {"weights": str(Path("weights.json").resolve())})]
    files = survey.take_snapshot(lineups, None).files
    used = {"multiAgents.py", "search.py", "late.py", "rest.txt", "weights.json"}
    assert {Path(path).name for path in files} == used
    (expected,) = play_arena(lineups, 5, workers=1)
    with open_arena(None, lineups, {}, 5, Setup(seed=0, workers=1)) as arena:
        for path in files:
            Path(path).write_text("half-typed (")
        assert arena.play(lineups, arena.seeds(5))[0].scores == expected.scores


@pytest.mark.parametrize(
    ("how", "ending", "message"),
    [
        ("raise", Ending.CRASHED, '{folder}trouble.py", line 11'),
        ("exit", Ending.CRASHED, "SystemExit: bye"),
        ("illegal", Ending.CRASHED, "illegal action 'Up'"),
        ("die", Ending.CRASHED, "exited with status 9"),
        ("hang", Ending.TIMED_OUT, "used up its 0.3 seconds"),
    ],
)
def test_a_game_that_goes_wrong_is_reported_and_spares_the_rest(how, ending, message, capsys):
    write({"trouble.py": TROUBLE})
    lineups = [Lineup(RING, "trouble.py:Trouble", {"how": each}) for each in (how, "none")]
    troubled, calm = play_arena(lineups, 5, workers=2, timeout=0.3 if how == "hang" else None)
    doomed = [game for game, seed in enumerate(calm.seeds) if random.Random(seed).random() < 0.5]
    assert 0 < len(doomed) < 5
    assert sorted(troubled.errors) == doomed
    for game in range(5):
        if game in doomed:
            assert troubled.endings[game] is ending
            folder = '"' + str(Path("x").resolve())[:-1]
            assert message.format(folder=folder) in troubled.errors[game]
        else:
            assert troubled.scores[game] == calm.scores[game]
    assert (
        f"{len(doomed)} of the games with trouble.py:Trouble how={how} " in capsys.readouterr().err
    )


def test_limits(monkeypatch):
    with pytest.raises(LimitError, match="1,000,000 games"):
        play_arena([Lineup(RING, "ReflexAgent")] * 2, 500_001)
    write_wanderer()
    monkeypatch.setattr(survey, "MAX_BYTES", 100)
    with pytest.raises(LimitError, match=r"largest is .*multiAgents\.py"):
        play_arena([Lineup(RING, "Wanderer")], 1)
