"""The wheel, installed as a user would, in as hard a place as a user has."""

import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


@pytest.mark.skipif(not os.environ.get("CI"), reason="downloads every dependency again")
def test_a_read_only_install_works_from_an_accented_folder_on_a_cp1252_console(tmp_path):
    site, work, home = (tmp_path / name for name in ("les outils", "mon défi", "home"))
    work.mkdir()
    # `build` makes the wheel out of the sdist, so this tries both.
    subprocess.run([sys.executable, "-m", "build", "--outdir", tmp_path, ROOT], check=True)
    subprocess.run([sys.executable, "-m", "venv", site], check=True)
    python, [wheel] = site / "bin/python", tmp_path.glob("*.whl")
    subprocess.run([python, "-m", "pip", "install", "--quiet", "--no-compile", wheel], check=True)
    [package] = site.glob("lib/*/site-packages/minimaze")
    subprocess.run(["chmod", "-R", "a-w", package], check=True)
    as_a_user = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    env = {"PATH": os.environ["PATH"], "HOME": str(home), "PYTHONIOENCODING": "cp1252"}

    def run(command):
        words = [*as_a_user, python, *command.split()]
        done = subprocess.run(words, cwd=work, env=env, capture_output=True, encoding="cp1252")
        assert done.returncode == 0, done.stderr
        return done

    analyze = (
        "-m minimaze analyze -l minimaxClassic --algorithm minimax --seconds 1 --depth 4 --json"
    )
    cold, warm = run(analyze), run(analyze)
    assert json.loads(cold.stdout)["value"] == json.loads(warm.stdout)["value"] == -492
    assert ("Compiling" in cold.stderr, "Compiling" in warm.stderr) == (True, False)
    assert not list(package.rglob("__pycache__"))

    run("-m minimaze init")
    assert "Average Score" in run("pacman.py -p ReflexAgent -l testClassic -t -r -s 1").stdout
    assert "stub" in run("autograder.py -q q1 --report report.html").stdout
    assert "Value: 3" in run("-m minimaze tree [[3,12],[2,4]] --steps -o tree.html").stdout
    assert "scores" in run("-m minimaze arena -p GreedyAgent -n 4 --json -o arena.html").stdout
    run("-m minimaze replay recorded-game-1.json -o game.gif --moves 1-3")
    run("-m minimaze gradescope -o grader.zip")
    assert (work / "game.gif").read_bytes().startswith(b"GIF")
    assert wheel.name in zipfile.ZipFile(work / "grader.zip").namelist()
    assert (package / "solutions/weights.json").is_file()
