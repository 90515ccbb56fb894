"""Run minimaze from a fresh clone. What a command needs is installed into .venv, beside this file.

python bootstrap.py test [PYTEST OPTIONS]
python bootstrap.py COMMAND [OPTIONS]         any minimaze command
"""

import sys

sys.path.append(sys.path.pop(0))  # this folder may have a signal.py of the user's

import ast
import importlib
import os
import re
import signal
import subprocess
from importlib.machinery import PathFinder
from pathlib import Path

CLONE = Path(__file__).resolve().parent
PROJECT = CLONE / "pyproject.toml"
VENV = CLONE / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")

# These commands run users' code in processes that cannot stop to install, or pack minimaze up.
# They get all of it first, with the extra that is named.
NEED_ALL = {
    **dict.fromkeys(("arena", "assignment", "grade", "gradescope", "init", "kit", "train"), "base"),
    "lab": "lab",
    "test": "test",
    "tune": "tune",
}
# The other commands start with these small packages.
CORE = ("dacite", "jinja2", "tomli", "webencodings")
# They get the rest when a module is first imported, by our code or by the user's.
ON_IMPORT = {
    "PIL": ["pillow"],
    "cloudpickle": ["cloudpickle"],
    "dateutil": ["python-dateutil"],
    "latex2mathml": ["latex2mathml"],
    "markdown_it": ["markdown-it-py"],
    "mdit_py_plugins": ["mdit-py-plugins"],
    "numba": ["numba", "pyyaml"],  # Numba looks for yaml, and one run of pip is quicker than two
    "numpy": ["numpy"],
    "openpyxl": ["openpyxl"],
    "pygame": ["pygame-ce"],
    "rich": ["rich"],
    "tzdata": ["tzdata"],
    "yaml": ["pyyaml"],
}


def requirements(packages):
    """Return the lines of pyproject.toml's dependencies for these packages."""
    # Python 3.10 cannot read TOML, but this list is valid Python too.
    listing = re.search(r"(?ms)^dependencies = (\[.*?^\])", PROJECT.read_text(encoding="utf-8"))[1]
    return [line for line in ast.literal_eval(listing) if re.match(r"[\w-]+", line)[0] in packages]


def pip_install(arguments, pip=(PYTHON, "-m", "pip")):
    """Return whether the install worked. Python compiles a module later, if it is ever used."""
    flags = ["--quiet", "--disable-pip-version-check", "--no-compile", "--no-warn-script-location"]
    return subprocess.call([*pip, "install", *flags, *arguments], cwd=VENV, stdout=2) == 0


def make_venv(arguments):
    """Make .venv, and install into it. Return whether that worked."""
    venv = [sys.executable, "-I", "-m", "venv", VENV]
    # Giving .venv its pip takes seconds longer than letting this Python's pip do the first install.
    outer_pip = [sys.executable, "-m", "pip", "--python", PYTHON]
    if subprocess.call([*venv, "--without-pip"], stdout=2) != 0:
        return False
    if subprocess.run([*outer_pip, "--version"], cwd=VENV, capture_output=True).returncode == 0:
        return pip_install(["pip", *arguments], outer_pip)
    return subprocess.call(venv, stdout=2) == 0 and pip_install(arguments)


def install(part):
    """Install "core", "base" or an extra, unless it is installed from this pyproject.toml."""
    project = PROJECT.read_bytes()
    stamps = {path.name: path.read_bytes() for path in VENV.glob("installed-*")}
    done = {name.removeprefix("installed-") for name in stamps if stamps[name] == project}
    if part in done or "test" in done or (part == "core" and done):
        return
    if part == "core" and stamps:
        part = "base"  # pyproject.toml has changed, so any package may be out of date
    if part == "core":
        arguments = requirements(CORE)
    else:
        arguments = ["--editable", CLONE if part == "base" else f"{CLONE}[{part}]"]
    print(f"Installing what this command needs into {VENV}; this happens once.", file=sys.stderr)
    has_pip = any(PYTHON.parent.glob("pip*"))
    if not (pip_install(arguments) if has_pip else make_venv(arguments)):
        sys.exit(f"error: the install failed. Fix the cause above, delete {VENV} and try again.")
    (VENV / f"installed-{part}").write_bytes(project)


class InstallOnImport:
    """Python asks this for a module when it has found it nowhere else."""

    @staticmethod
    def find_spec(name, path=None, target=None):
        if name not in ON_IMPORT:
            return None
        from minimaze.pacman import clock

        packages = ON_IMPORT.pop(name)  # if pip fails, the module is simply missing
        print(f"Installing {packages[0]} into {VENV}; this happens once.", file=sys.__stderr__)
        with clock.excused():
            pip_install(requirements(packages))
        importlib.invalidate_caches()
        return PathFinder.find_spec(name)


def run_in_venv(arguments):
    """Run a command from the clone's source, as `python -m minimaze` would."""
    sys.path[:] = [str(Path.cwd()), *sys.path[:-1], str(CLONE / "src")]  # the last was the clone
    sys.meta_path.append(InstallOnImport)
    from minimaze import cli

    return cli.main(arguments)


def main(arguments):
    if sys.version_info < (3, 10):  # noqa: UP036 - this file meets whatever Python is there
        sys.exit("error: minimaze needs Python 3.10 or later.")
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or every run would compile the packages
    command = arguments[0] if arguments else ""
    install(NEED_ALL.get(command, "core"))
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is for the command to handle
    if command == "test":
        return subprocess.call([PYTHON, "-m", "pytest", "-n", "auto", *arguments[1:]], cwd=CLONE)
    if command in NEED_ALL:
        return subprocess.call([PYTHON, "-m", "minimaze", *arguments])
    return subprocess.call([PYTHON, CLONE / "bootstrap.py", "--in-venv", *arguments])


if __name__ == "__main__":
    if sys.argv[1:2] == ["--in-venv"]:
        sys.exit(run_in_venv(sys.argv[2:]))
    sys.exit(main(sys.argv[1:]))
