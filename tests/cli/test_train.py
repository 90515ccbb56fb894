import json
from pathlib import Path

import numpy as np
import pytest

from minimaze.errors import MinimazeError
from minimaze.solutions.kernels.features import BASIC_FEATURES, FEATURES
from minimaze.solutions.network import (
    SHIPPED,
    Learner,
    forward,
    grown,
    load_network,
    logistic,
    random_network,
)

SAMPLE = Path(__file__).parents[1] / "solutions" / "weights-v1.json"


def test_a_user_trains_on_their_maze_and_plays_with_the_result(minimaze, tmp_path):
    minimaze("mazes", "--generate", "-s", 1, "--size", "13x7", "-o", "mine.lay")
    for name, only in (("a.json", []), ("b.json", ["--only", "better"])):
        done = minimaze("train", "mine.lay", "--start", "--length", 0.001, *only, "-o", name)
        assert done.returncode == 0, done.stderr
    assert "learning curve" in done.stdout
    both, one, ours = (
        json.loads(path.read_text()) for path in (tmp_path / "a.json", tmp_path / "b.json", SHIPPED)
    )
    assert both["method"]["mazes"] == {"better": ["mine"], "ultimate": ["mine"]}
    assert both["better"] == one["better"] != ours["better"]  # one seed gives the same weights
    assert both["ultimate"] != one["ultimate"] == ours["ultimate"]
    for agent, options in (("UltimateAgent", "nodes=100"), ("AlphaBetaAgent", "evalFn=better")):
        done = minimaze("play", "-ql", "mine.lay", "-p", agent, "-a", f"{options},weights=a.json")
        assert "Average Score" in done.stdout
    assert "exists already" in minimaze("train", "-o", "a.json").stderr


@pytest.mark.parametrize(
    ("row", "complaint"), [("%P.  %", "needs a dot and a ghost"), ("%PG%.%", "cannot reach")]
)
def test_a_maze_that_teaches_nothing_is_refused(minimaze, tmp_path, row, complaint):
    (tmp_path / "mine.lay").write_text(f"%%%%%%\n{row}\n%%%%%%\n")
    done = minimaze("train", "mine.lay")
    assert (done.returncode, complaint in done.stderr) == (2, True)


def test_fitting_learns_a_function_that_is_not_linear():
    rng = np.random.default_rng(0)
    features = rng.random((8192, len(FEATURES)), np.float32)
    targets = np.column_stack([abs(features[:, 0] - features[:, 1]), features[:, -1] ** 2])
    network = random_network((len(FEATURES), 128, 32, 2), rng)
    Learner(network).fit(features, targets, rng.integers(8192, size=(1200, 128)), 5e-3)
    values, log_odds = forward(network, features)[-1].T
    errors = np.column_stack([values, logistic(log_odds)]) - targets
    assert (errors.std(axis=0) < targets.std(axis=0) / 2).all()


def test_weights_of_the_first_format_still_load():
    network = load_network("ultimate", SAMPLE)
    features = np.array([name == "capsules" for name in FEATURES], np.float32)
    assert forward(network, features[:BASIC_FEATURES])[-1] == pytest.approx([0.25])


@pytest.mark.parametrize("sizes", [[len(FEATURES), 200, 40, 2], [BASIC_FEATURES, 2, 2, 1]])
def test_a_network_that_grows_keeps_its_values(sizes):
    rng, small = np.random.default_rng(0), load_network("better")
    large, features = grown(small, sizes, rng), rng.random(len(FEATURES), np.float32)
    assert large.sizes == [max(pair) for pair in zip(sizes, small.sizes, strict=True)]
    before, after = (forward(each, features[: each.inputs])[-1][0] for each in (small, large))
    assert after == pytest.approx(before, abs=1e-4)


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ('"version":1', '"version":3', "newer format 3"),
        ('"crowding",', "", "not a whole weights file"),
        ("0.25", "NaN", "not a whole weights file"),
        ("}", "", "not a whole weights file"),
    ],
)
def test_broken_weights_are_named(tmp_path, old, new, complaint):
    (tmp_path / "w.json").write_text(SAMPLE.read_text().replace(old, new))
    with pytest.raises(MinimazeError, match=f"w.json.*{complaint}"):
        load_network("ultimate", tmp_path / "w.json")
