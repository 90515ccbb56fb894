"""A fresh clone's first commands, and the wheel, installed in as hard a place as a user has."""

import json
import os
import re
import runpy
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
import tomli

ROOT = Path(__file__).parents[1]
downloads = pytest.mark.skipif(not os.environ.get("CI"), reason="downloads dependencies again")
NUMPY_AGENT = """
from game import Agent

class Mine(Agent):
    def getAction(self, state):
        import numpy
        return str(numpy.array(state.getLegalActions())[0])
"""


def test_a_fresh_clone_can_get_every_dependency(monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path])
    bootstrap = runpy.run_path(str(ROOT / "bootstrap.py"))
    packages = {*bootstrap["CORE"], *(p for each in bootstrap["ON_IMPORT"].values() for p in each)}
    project = tomli.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    assert bootstrap["requirements"](packages) == project["dependencies"]
    assert {*bootstrap["NEED_ALL"].values()} <= {"base", *project["optional-dependencies"]}


@downloads
def test_a_fresh_clone_installs_a_package_when_a_student_imports_it(tmp_path):
    for name in ("bootstrap.py", "pacman.py", "pyproject.toml"):
        shutil.copy(ROOT / name, tmp_path)
    (tmp_path / "src").symlink_to(ROOT / "src")
    (tmp_path / "myAgents.py").write_text(NUMPY_AGENT)
    play = [sys.executable, "bootstrap.py", "play", "-p", "Mine", "-l", "testClassic", "-q", "-s1"]
    first, second = (
        subprocess.run(play, cwd=tmp_path, capture_output=True, text=True, check=True)
        for _ in range(2)
    )
    assert "Average Score" in first.stdout and first.stdout == second.stdout
    assert re.findall(r"Installing (\w+)", first.stderr + second.stderr) == ["what", "numpy"]
    assert not list(tmp_path.glob(".venv/lib/*/site-packages/numba"))


@downloads
def test_a_read_only_install_works_from_an_accented_folder_on_a_cp1252_console(tmp_path):
    site, work, home = (tmp_path / name for name in ("les outils", "mon défi", "home"))
    work.mkdir()
    # `build` makes the wheel out of the sdist, so this tries both.
    subprocess.run([sys.executable, "-m", "build", "-n", "--outdir", tmp_path, ROOT], check=True)
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", site], check=True)
    python, [wheel] = site / "bin/python", tmp_path.glob("*.whl")
    pip = [sys.executable, "-m", "pip", "--python", python]
    subprocess.run([*pip, "install", "--quiet", "--no-compile", wheel], check=True)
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
