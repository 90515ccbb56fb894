import csv
import json
import os
import shlex
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from subprocess import PIPE

import psutil
import pytest
from arena.players import MAZE, TROUBLE, write, write_wanderer
from local_cluster import LocalCluster, wait_until

from minimaze.cli import main
from minimaze.pacman.edition import EDITION_FILE, Edition

SAMPLES = Path(__file__).parents[1] / "arena" / "samples"
WANDER = ["-p", "Wanderer", "-a", "weights=weights.json", "-l", "ring.lay", "--json"]


@pytest.fixture(autouse=True)
def in_students_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_wanderer()


@pytest.fixture
def arena(capfd):
    def run(*flags, status=0):
        found = main(["arena", *map(str, flags)])
        out, err = capfd.readouterr()
        assert found == status, err
        return json.loads(out) if out and "--json" in flags else out + err

    return run


@contextmanager
def start_and_wait_for_results(*flags):
    """The games are held up, so the run is always part of the way through."""
    # In a script's background job Ctrl-C is ignored, and the command would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    command = [sys.executable, "-m", "minimaze", "arena", *map(str, flags)]

    def saved():
        assert process.poll() is None, process.stderr.read()
        return sum(path.read_bytes().count(b"\n") for path in Path(".minimaze").glob("*.jsonl"))

    with subprocess.Popen(command, stdout=PIPE, stderr=PIPE, encoding="utf-8") as process:
        try:
            wait_until(lambda: saved() > 3)
            yield process
        finally:
            process.kill()


@pytest.fixture
def gate(tmp_path_factory):
    """While this file exists, about one game in ten waits for it to go."""
    path = tmp_path_factory.mktemp("elsewhere") / "gate"
    path.touch()
    helper = f"""
import os, random, time
REST = 0
waits = 0.3 < random.random() < 0.4
while waits and os.path.exists({str(path)!r}):
    time.sleep(0.02)
"""
    write({"search.py": helper})
    yield path
    path.unlink(missing_ok=True)


@pytest.mark.parametrize("how", ["kill", "Ctrl-C"])
def test_a_resumed_run_gives_the_same_scores(arena, gate, how):
    if how == "Ctrl-C" and sys.platform == "win32":
        pytest.skip("Windows cannot send Ctrl-C to one process")
    with start_and_wait_for_results(*WANDER, "-n", 60, "-s", 5, "--workers", 2) as process:
        family = [psutil.Process(process.pid), *psutil.Process(process.pid).children()]
        listening = [each for each in family if each.net_connections()]
        process.kill() if how == "kill" else process.send_signal(signal.SIGINT)
        out, err = process.communicate(timeout=60)
    assert not listening
    assert not out and "Traceback" not in err
    if how == "Ctrl-C":
        assert process.returncode == 130 and "--resume" in err
    gate.unlink()

    assert "(-n) was 60 and is now 61" in arena(*WANDER, "-n", 61, "--resume", status=2)
    resumed = arena(*WANDER, "-n", 60, "--resume")  # the seed comes from the journal
    assert Path(".minimaze/arena-1.jsonl").read_text().count("\n") == 1 + 60 + 1
    assert resumed["scores"] == arena(*WANDER, "-n", 60, "-s", 5, "--workers", 1)["scores"]
    assert len(set(resumed["scores"])) > 10


def test_a_cluster_gives_the_same_scores_though_a_worker_is_killed(arena, gate, tmp_path_factory):
    flags = *WANDER, "-n", 80, "-s", 5
    with LocalCluster(tmp_path_factory.mktemp("cluster")) as cluster:
        with start_and_wait_for_results(*flags, "--scheduler", cluster.address) as process:
            for name in ("multiAgents.py", "search.py", "weights.json", "ring.lay"):
                Path(name).rename(f"{name}.away")  # they have travelled with the work
            victim = psutil.Process(cluster.workers[0].pid)
            wait_until(victim.children)
            victim.kill()
            assert process.poll() is None
            gate.unlink()
            out, err = process.communicate(timeout=120)
        assert process.returncode == 0, err
    for path in Path().glob("*.away"):
        path.rename(path.stem)
    for workers in (1, 2):
        assert json.loads(out)["scores"] == arena(*flags, "--workers", workers)["scores"]


@pytest.mark.parametrize("name", ["search.py", "tools/late.py", "weights.json", "ring.lay"])
def test_resuming_after_an_edit_names_the_file(arena, name):
    arena(*WANDER, "-n", 2, "--workers", 1)
    Path(name).write_text(
        MAZE.replace("P .", "P..") if ".lay" in name else Path(name).read_text() + "\n"
    )
    assert f"{Path(name)} has changed" in arena(*WANDER, "-n", 2, "--resume", status=2)


@pytest.mark.skipif(os.name == "nt", reason="it reads the command as a POSIX shell does")
def test_the_printed_command_replays_the_game(arena, minimaze):
    write_wanderer("it's $HOME")
    write({"-é ; x.lay": MAZE})
    flags = ["-p", "it's $HOME/multiAgents.py:Wanderer", "-a", "weights=it's $HOME/weights.json"]
    rules = "-l=-é ; x.lay", "-g", "DirectionalGhost", "--course", "berkeley", "--max-moves", 30
    text = arena(*flags, *rules, "-n", 8, "-s", 1, "--timeout", 20)
    lines = [line.partition("minimaze") for line in text.splitlines() if "minimaze play" in line]
    assert len(lines) == 3
    for result, _, command in lines:
        played = minimaze(*shlex.split(command), "-q")
        assert f"Score: {result.split()[0]}\n" in played.stdout


def test_agents_are_compared_with_the_first_on_each_maze(arena):
    write({"other.lay": MAZE.replace("P .", "P..")})
    agents = "-p", "LeftTurnAgent", "-p", "ReflexAgent", "-p", "LeftTurnAgent"
    data = arena(*agents, "-l", "ring", "other", "-n", 40, "-s", 1, "--json")
    assert data["scores"] == data["results"][0]["scores"]
    assert [(each["maze"], each["verdict"]) for each in data["comparisons"]] == [
        (maze, verdict)
        for verdict in ("better", "same")
        for maze in ("ring.lay", "other.lay", "all mazes")
    ]
    means = [each["mean"] for each in data["results"]]
    gain = (means[2] + means[3] - means[0] - means[1]) / 2
    assert data["comparisons"][2]["difference"] == pytest.approx(gain)


def test_two_versions_of_a_file_get_their_ledgers_side_by_side(arena):
    write_wanderer("old", rest=5)
    flags = "-p old/multiAgents.py:Wanderer -p multiAgents.py:Wanderer -l ring -n 8 -s 1"
    results = arena(*flags.split(), "--json")["results"]
    text = arena(*flags.split(), "--resume")
    for each in results:
        ledger = each["ledger"]
        lost = [ledger[name] for name in ("deaths", "dots_left", "ghosts_not_eaten", "moves")]
        assert ledger["ceiling"] == 500 + 10 * MAZE.count(".") == each["mean"] + sum(lost)
        assert ledger["moves"] == sum(each["moves"]) / 8
    moves = "".join(f"{-each['ledger']['moves']:10.1f}" for each in results)
    assert f"  {'Moves':<38}{moves}\n" in text and "(2) multiAgents.py:Wanderer" in text


def test_options_belong_to_the_agent_before_them(arena):
    agents = "-a depth=1 -p MinimaxAgent -p ExpectimaxAgent -a depth=2 -a depth=3"
    data = arena(*agents.split(), "-l", "ring", "-n", 1, "--max-moves", 5, "--json")
    assert [each["agent"] for each in data["results"]] == [
        "MinimaxAgent depth=1",
        "ExpectimaxAgent depth=2",
        "ExpectimaxAgent depth=3",
    ]
    assert data["mean_interval"] is None


@pytest.fixture
def resume_sample(arena):
    Path("multiAgents.py").unlink()

    def resume(old="", new="", status=0):
        saved = (SAMPLES / "journal-v1.jsonl").read_text()
        assert old in saved
        Path("run.jsonl").write_text(saved.replace(old, new, 1))
        flags = "-p LeftTurnAgent -p ReflexAgent -l ring -n 3 --json --journal run.jsonl --resume"
        return arena(*flags.split(), status=status)

    return resume


def test_the_journal_of_version_1_gives_the_results_of_version_1(resume_sample):
    def rounded(text):
        return json.loads(text, parse_float=lambda digits: round(float(digits), 6))

    released = rounded((SAMPLES / "arena-v1.json").read_text())
    resumed = rounded(json.dumps(resume_sample()))
    for each in resumed["results"]:
        assert (each.pop("ledger"), each.pop("ghost")) == (None, "RandomGhost")
    assert resumed.items() >= released.items()


def test_an_old_journal_is_reported_and_not_continued_if_our_agent_has_changed(arena, monkeypatch):
    monkeypatch.setattr("minimaze.play.releases.LAST_CHANGED", {"ReflexAgent": (1, 1)})
    Path("multiAgents.py").unlink()
    lines = (SAMPLES / "journal-v1.jsonl").read_text().splitlines(keepends=True)
    flags = "-p LeftTurnAgent -p ReflexAgent -l ring -n 3 --journal run.jsonl --resume"
    flags = flags.split()
    Path("run.jsonl").write_text("".join(lines[:6]))
    assert "our ReflexAgent played differently in minimaze 1.0.0" in arena(*flags, status=1)
    assert arena(*flags, "--json", status=1)["scores"] == [536, -484]
    assert Path("run.jsonl").read_text() == "".join(lines[:6])
    Path("run.jsonl").write_text("".join(lines[:3]))
    assert "It holds 2 games." in arena(*flags, status=2)


@pytest.mark.parametrize(
    "line",
    [
        '[[1,-1,0],[9,"won",1,0,1,1,""]]',
        '[[1,0,3],[9,"won",1,0,1,1,""]]',
        '[[1,0,0],[NaN,"won",1,0,1,1,""]]',
        '[[1,0,0],[9,"won",1e999,0,1,1,""]]',
        '[[1,0,0],[9,"died",1,0,1e999,1,""]]',
        '[[1,0,0],[9,"drew",1,0,1,1,""]]',
        '[[1,0,0],["9"]]',
    ],
)
def test_a_damaged_result_is_named(resume_sample, line):
    assert "is damaged. Delete its line" in resume_sample("\n", f"\n{line}\n", status=2)


def test_crashes_and_odd_names_in_every_output(arena, page, tmp_path):
    write({"trouble.py": TROUBLE, "=SUM(é).lay": MAZE})
    flags = "-p", "trouble.py:Trouble", "-a", "how=<b>", "-a", "how=raise", "-l", "=SUM(é).lay"
    text = arena(*flags, "-n", 12, "-s", 1, "-o", "games.CSV", "-o", "report.html", status=1)
    with Path("games.CSV").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    crashes = sum(row["ending"] == "crashed" for row in rows)
    assert len(rows) == 24 and 1 < crashes < 12
    assert {row["maze"] for row in rows} == {"'=SUM(é).lay"}
    assert all(float(row["score"]) < 0 for row in rows)
    assert f"{crashes} games crashed" in text and "fix that first" in " ".join(text.split())

    page.goto((tmp_path / "report.html").as_uri())
    assert page.locator("script").count() == 0
    assert "<script>oops()</script>" in page.inner_text("pre")
    assert page.inner_text("section h2") == "trouble.py:Trouble how=<b> on =SUM(é).lay"
    grave = page.locator("section circle").first  # he never moves from the top left corner
    assert (grave.get_attribute("cx"), grave.get_attribute("cy")) == ("1.5", "1.5")
    assert grave.text_content() == "12 deaths at (1, 3)"
    bars = page.locator("section").first.locator(".scores title").all_text_contents()
    assert sum(int(bar.split()[-2]) for bar in bars) == 12


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("-p Wandrer", "Did you mean Wanderer?"),
        ("-p Wanderer -a wieghts=1", "Did you mean weights?"),
        ("-p Wanderer -a weights=lost.json", "No such file or directory: 'lost.json'"),
        ("-p multiAgents.py", "as in -p multiAgents.py:MyAgent"),
        ("-p broken.py:Agent", "SyntaxError"),
        ("-p quits.py:Agent", "SystemExit"),
        ("-p Wanderer -n 1000001", "1,000,000 games"),
        ("-p Wanderer -o a.pdf", ".csv or .html"),
        ("-p Wanderer -o x/a.csv", "no folder x"),
        ("-p Wanderer -a weights=w.csv -o w.csv", "overwrite an input"),
        ("-p Wanderer --journal a.csv -o a.csv", "overwrite an input"),
        ("-p Wanderer --resume", "no saved arena run"),
        ("-p Wanderer --journal search.py", "search.py exists"),
        ("-p Wanderer --journal nowhere/run.jsonl", "cannot save results in nowhere"),
    ],
)
def test_bad_input_is_refused_before_any_game(arena, flags, message):
    write({"broken.py": "def f(:", "quits.py": "raise SystemExit", "w.csv": '{"rest": 0}'})
    assert message in arena(*flags.split(), "-l", "ring", status=2)
    assert not Path(".minimaze").exists()


def test_an_agents_changes_to_the_engine_reach_no_other_game(arena):
    agent = """from util import *
import util
assert manhattan_distance((0, 0), (1, 1)) == 2
util.manhattan_distance = None
class Meddler:
    def getAction(self, state):
        return "Stop"
"""
    edition = Edition(names={"manhattanDistance": "manhattan_distance"})
    write({"a.py": agent, "b.py": agent, EDITION_FILE: edition.as_text()})
    flags = "-p", "a.py:Meddler", "-p", "b.py:Meddler", "-l", "trappedClassic", "-n", 3
    assert "crashed" not in arena(*flags, "--workers", 1)
