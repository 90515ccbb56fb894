"""What must survive a new release of minimaze, or of Numba."""

import subprocess
import sys

CALLER = """
from minimaze.solutions.kernels.jit import kernel
from called import times
@kernel
def answer(number):
    return times(number)
"""
CALLED = """
from minimaze.solutions.kernels.jit import inlined
from constants import FACTOR
@inlined
def times(number):
    return number * FACTOR
"""
# Each import stands for a new run of the program, which would take a second to start.
RUNS = """
import importlib, sys
from pathlib import Path
from minimaze.solutions.kernels import jit

def run():
    for name in ("caller", "called", "constants"):
        sys.modules.pop(name, None)
    jit._fingerprint.cache_clear()
    answer = importlib.import_module("caller").answer
    print(answer(10), "loaded" if answer.stats.cache_hits else "compiled")

run()
run()
Path("called.py").write_text(Path("called.py").read_text().replace("return", "return 1 +"))
run()
Path("constants.py").write_text("FACTOR = 30")
run()
for pattern in ("*.nbi", "*.nbc"):
    for file in Path().rglob(pattern):
        file.write_bytes(file.read_bytes()[:40])
    run()
    run()
"""
NO_NUMBA = """
import sys
sys.modules["numba"], sys.stderr = None, sys.stdout
from minimaze.cli import main
from minimaze.solutions import lookahead
lookahead._python_nodes_left = 0
print(main("play -p MinimaxAgent -l trappedClassic -q".split()))
main("play -p UltimateAgent -l trappedClassic -q".split())
"""
NEWER_NUMBA = """
import numba
numba.version_info = numba.version_info._replace(short=(0, 69))
from minimaze.pacman import PacmanState, generate_maze, search_rounds
from minimaze.solutions.kernels import fixed_depth
state = PacmanState(generate_maze(1))
assert fixed_depth.search(state, "minimax", 2).value == search_rounds(state, "minimax", 2).value
print("_nrt" in fixed_depth._search.targetoptions)
"""


def python(script, folder):
    done = subprocess.run(
        [sys.executable, "-Bc", script], cwd=folder, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines()


def test_a_cache_that_is_stale_or_damaged_is_made_again(tmp_path, monkeypatch):
    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)
    for name, text in (("caller", CALLER), ("called", CALLED), ("constants", "FACTOR = 2")):
        (tmp_path / f"{name}.py").write_text(text)
    assert python(RUNS, tmp_path) == [
        *("20 compiled", "20 loaded"),
        *("21 compiled", "301 compiled"),  # the file that it calls changed, then a constant
        *("301 compiled", "301 loaded") * 2,
    ]


def test_a_newer_numba_is_given_no_private_option(tmp_path):
    assert python(NEWER_NUMBA, tmp_path) == ["False"]


def test_without_numba_only_the_compiled_agents_are_missing(tmp_path):
    deep, ultimate = python(NO_NUMBA, tmp_path)[-2:]
    assert deep == "0"
    assert "UltimateAgent needs numba" in ultimate
