import json
import re
from pathlib import Path

import pytest
from arena.players import write
from hypothesis import given
from hypothesis import strategies as st

from minimaze.arena.tuning import Parameter, parse_parameters
from minimaze.cli import main
from minimaze.errors import MinimazeError

# Each move of dawdling costs a point, so the best options are known: x=7, y=-20, steps=3.
DAWDLER = """\
from game import Agent

class Dawdler(Agent):
    def __init__(self, x=1, y=-10.0, steps="3", name="Pat", free=None, fragile=0):
        self.rest = 4 * abs(float(x) - 7) + abs(float(y) + 20) + 9 * abs(int(steps) - 3)
        if fragile and float(x) > 5:
            raise ValueError("too much")

    def getAction(self, state):
        self.rest -= 1
        return "Stop" if self.rest > 0 else "East"

class Forgetful(Agent):
    def __init__(self, x=1):
        self.x = x

    def getAction(self, state):
        return "East" if self.x > 0 else "Stop"
"""
SMALL = "-l line -n 1 --test-games 6 -s 1 --json"


@pytest.fixture
def tune(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    write({"myAgents.py": DAWDLER, "line.lay": "%%%%\n%P.%\n%%%%"})

    def run(flags, status=0):
        found = main(["tune", *flags.split()])
        out, err = capfd.readouterr()
        assert found == status, err
        return json.loads(out) if out and "--json" in flags else out + err

    return run


def test_it_finds_the_best_options_and_tests_them_on_other_seeds(tune):
    data = tune(f"-p Dawdler -a steps=1 --fit x=0:10,y steps=0:6:int --generations 30 {SMALL}")
    assert (data["format"], data["version"]) == ("minimaze-tune", 1)
    fitted = {name: float(value) for name, value in data["options"].items()}
    assert fitted == {"x": pytest.approx(7, abs=0.5), "y": pytest.approx(-20, abs=2), "steps": 3}
    before, after = data["test"]["results"]
    assert before["agent"] == "Dawdler steps=1,x=1,y=-10"
    assert before["mean"] < 460 and after["mean"] > 505
    assert data["test"]["comparisons"][0]["verdict"] == "better"
    tuned_on = range(data["tuning_seeds"]["first"], data["tuning_seeds"]["last"] + 1)
    assert len(tuned_on) == 30 and not set(tuned_on) & set(data["test"]["seeds"])
    assert {path.name for path in Path().iterdir()} - {"__pycache__"} == {
        ".minimaze",
        "line.lay",
        "myAgents.py",
    }


def test_the_fit_is_the_same_on_any_workers_and_when_resumed(tune):
    flags = f"-p Dawdler --fit x --generations 5 {SMALL}"
    options = tune(f"{flags} --workers 1")["options"]
    assert tune(f"{flags} --workers 2 --journal run.jsonl")["options"] == options
    whole = Path("run.jsonl").read_text().splitlines(keepends=True)
    Path("run.jsonl").write_text("".join(whole[:16]) + whole[16][:9])
    assert "--generations was 5 and is now 6" in tune(f"{flags} --generations 6 --resume", 2)
    assert tune(f"{flags} --journal run.jsonl --resume")["options"] == options
    assert Path("run.jsonl").read_text().count("\n") == len(whole)


CONSTANTS = """\
LEFT, STEPS = -1, 3
X: float = 1.0
REST = 4 * abs(X - 7)  # worked out as the file is imported

def value(state):
    return state.getScore()

class Idler:
    def __init__(self, **options):
        self.rest = REST + sum(range(STEPS))

    def getAction(self, state):
        self.rest -= 1
        return "Stop" if self.rest > 0 else "East"
"""


def test_it_fits_a_constant_at_the_top_of_the_file_and_writes_nothing(tune, minimaze):
    write({"multiAgents.py": CONSTANTS})
    text = tune("-p Idler -a STEPS=1 --fit X=0:10 -l line -n 1 --test-games 6 -s 1")
    fitted = re.search(r"multiAgents.py is unchanged. .*\n  X = (.*)\n", text)[1]
    assert float(fitted) == pytest.approx(7, abs=0.5)
    assert Path("multiAgents.py").read_text() == CONSTANTS
    assert "Did you mean STEPS?" in tune("-p GreedyAgent -a evalFn=value --fit STESP -l line", 2)
    for flags in (("Idler", "-a", "X=7,STEPS=1"), ("GreedyAgent", "-a", "evalFn=value,LEFT=2")):
        assert "Score: 509\n" in minimaze("play", "-q", "-l", "line", "-p", *flags).stdout


def test_options_that_crash_rank_last(tune):
    text = tune("-p Dawdler -a fragile --fit x=0:10 -l line -n 1 --test-games 6 -s 1")
    assert "went wrong in tuning" in text and "ValueError: too much" in text
    assert 3 < float(re.search(r"Tuned options: -a .?fragile,x=([\d.]+)", text)[1]) <= 5


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("-p Dawdler --fit stesp", "Did you mean steps?"),
        ("-p Dawdler --fit name", "'Pat' is not a number"),
        ("-p Dawdler --fit free", "add -a free=1"),
        ("-p Dawdler --fit x x=0:1", "names x twice"),
        ("-p Dawdler --fit x=3", "A starting value goes in -a"),
        ("-p Dawdler --fit x=5:1", "LOW below HIGH"),
        ("-p Dawdler --fit x=0:inf", "cannot read --fit"),
        ("-p Dawdler --fit x --generations 999999", "1,000,000 games"),
        ("-p Forgetful --fit x", "read each one with float()"),
    ],
)
def test_bad_input(tune, flags, message):
    assert message in tune(f"{flags} {SMALL}", status=2)


def test_ranges_as_people_type_them():
    parameters = parse_parameters([" a = -1 : 1e2 , b,", "c=1:4:INT"])
    assert parameters == [Parameter("a", -1, 100), Parameter("b"), Parameter("c", 1, 4, True)]


@given(st.lists(st.sampled_from([*"ab=:,-. 19e", "int", "nan", "9" * 400])).map("".join))
def test_any_text_gives_ranges_or_a_message(text):
    try:
        parameters = parse_parameters([text, "z=0:" + text + ":int"][: 1 + len(text) % 2])
    except MinimazeError as error:
        assert "--fit" in str(error)
    else:
        assert all(parameter.low < parameter.high for parameter in parameters)
