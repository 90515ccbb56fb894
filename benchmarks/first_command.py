"""From a fresh clone to Pacman's first move, beside a plain `pip install .`.

python benchmarks/first_command.py

Each run has its own clone, and pip has no cache. The game is shown as text, so pygame is installed
but no window opens.
"""

import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

ROOT = Path(__file__).resolve().parents[1]
FIRST = re.search(r"python (pacman\.py[^#\n]*)", (ROOT / "README.md").read_text("utf-8"))[1].strip()
COMPILED = "pacman.py -p AlphaBetaAgent -a evalFn=better -l smallClassic"
ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.endswith("DISPLAY")}
ENVIRONMENT |= {"PIP_NO_CACHE_DIR": "1", "PYTHONUNBUFFERED": "1"}
ENVIRONMENT.pop("PYTHONDONTWRITEBYTECODE", None)
# Not the Python of a virtual environment, which may have minimaze already.
PYTHON = Path(sys.base_prefix, "python.exe" if sys.platform == "win32" else "bin/python3")
IN_VENV = ".venv/Scripts/python.exe" if sys.platform == "win32" else ".venv/bin/python"


def processor_seconds():
    """Return the time of this process's children so far, whether or not they have ended."""
    me = psutil.Process()
    ended = me.cpu_times().children_user + me.cpu_times().children_system
    return ended + sum(sum(each.cpu_times()[:4]) for each in me.children(recursive=True))


def measure(command, plain_install):
    with tempfile.TemporaryDirectory() as clone:
        subprocess.run(["git", "clone", "--quiet", ROOT, clone], check=True)
        there = {"cwd": clone, "env": ENVIRONMENT, "stderr": subprocess.DEVNULL}
        python, started, spent = PYTHON, time.perf_counter(), processor_seconds()
        if plain_install:
            subprocess.run([PYTHON, "-m", "venv", ".venv"], check=True, **there)
            python = Path(clone, IN_VENV)
            subprocess.run([python, "-m", "pip", "install", "--quiet", "."], check=True, **there)
        with psutil.Popen([python, *command.split()], stdout=subprocess.PIPE, **there) as game:
            boards = (line for line in game.stdout if line.startswith(b"Score"))
            next(boards), next(boards)  # the start, and the first move
            seconds, spent = time.perf_counter() - started, processor_seconds() - spent
            for process in [*game.children(recursive=True), game]:
                process.kill()
        files = [path for path in Path(clone, ".venv").rglob("*") if path.is_file()]
        megabytes = sum(path.lstat().st_size for path in files) / 1e6
    return f"{spent:.1f} s of processor time, {seconds:.1f} s in all, {megabytes:.0f} MB"


if __name__ == "__main__":
    for command in dict.fromkeys([FIRST, COMPILED]):
        print(f"python {command}")
        print("  in a fresh clone:   ", measure(command, plain_install=False), flush=True)
        print("  after pip install .:", measure(command, plain_install=True), flush=True)
