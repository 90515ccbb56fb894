"""Run minimaze from a fresh clone. The first call installs it into .venv, beside this file.

python bootstrap.py test [PYTEST OPTIONS]
python bootstrap.py COMMAND [OPTIONS]         any minimaze command
"""

import sys

sys.path.append(sys.path.pop(0))  # this folder may have a signal.py of the user's

import signal
import subprocess
from pathlib import Path

CLONE = Path(__file__).resolve().parent
VENV = CLONE / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")


def install(extra):
    """Install unless this pyproject.toml is installed already."""
    project = (CLONE / "pyproject.toml").read_bytes()
    stamp = VENV / f"installed-{extra or 'base'}"
    if stamp.exists() and stamp.read_bytes() == project:
        return
    print(f"Installing minimaze into {VENV}; this happens once.", file=sys.stderr)
    pip = [PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--editable"]
    try:
        if not PYTHON.exists():
            subprocess.run(
                [sys.executable, "-I", "-m", "venv", VENV], check=True, stdout=sys.stderr
            )
        subprocess.run([*pip, f".[{extra}]" if extra else "."], check=True, cwd=CLONE)
    except subprocess.CalledProcessError:
        sys.exit(f"error: the install failed. Fix the cause above, delete {VENV} and try again.")
    stamp.write_bytes(project)


def main(arguments):
    if sys.version_info < (3, 10):  # noqa: UP036 - this file meets whatever Python is there
        sys.exit("error: minimaze needs Python 3.10 or later.")
    testing = arguments[:1] == ["test"]
    install("test" if testing else "")
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is for the command to handle
    if testing:
        return subprocess.call([PYTHON, "-m", "pytest", "-n", "auto", *arguments[1:]], cwd=CLONE)
    return subprocess.call([PYTHON, "-m", "minimaze", *arguments])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
