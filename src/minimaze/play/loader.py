"""Finding an agent or an evaluation function by name, in the user's files or among ours."""

import os
import re
from importlib.util import decode_source
from pathlib import Path
from typing import Any, NamedTuple

from minimaze.common.progress import notice
from minimaze.common.words import plain_name
from minimaze.errors import UnknownNameError, unknown_name
from minimaze.pacman.edition import read_edition
from minimaze.usercode.loader import ENGINE_MODULES, course_module, import_file
from minimaze.usercode.loader import install_modules as install_modules  # for users' launchers
from minimaze.usercode.tracebacks import UserCodeError

AGENT_MODULES = ("multiAgents", "pacmanAgents", "ghostAgents", "keyboardAgents")
SAME_AGENT = {"UltimateAgent": "ContestAgent", "ContestAgent": "UltimateAgent"}


class Found(NamedTuple):
    """A class or function, and the user's file that gave it; None if it is built in."""

    value: Any
    path: Path | None


def find(name: str, kind: str = "agent") -> Found:
    """Look up `file.py:Name`, or a name: first in the user's `*gents.py`, then among ours."""
    file, _, member = name.rpartition(":")
    if file:
        return _find_in_file(Path(file), member, kind)
    if not name.isidentifier():
        raise unknown_name(kind, name, _known_names([], kind))

    files = agent_files()
    engine = {*ENGINE_MODULES, *map(read_edition().spell, ENGINE_MODULES)}
    theirs = [path for path in files if path.stem not in engine]
    if found := _search(theirs, name) or _search(theirs, SAME_AGENT.get(name, name)):
        return found
    for module in map(course_module, AGENT_MODULES):
        if name in module.__all__:
            if module.__name__.endswith("multiAgents"):
                _say_it_is_ours(name, theirs)
            return Found(getattr(module, name), None)
    # People add ghosts of their own to the old engine's ghostAgents.py.
    if found := _search([path for path in files if path not in theirs], name):
        return found
    if name in course_module("multiAgents").SOLVED:  # a student's kit has no solutions
        where = f"is not in {theirs[0].name}" if theirs else "needs a multiAgents.py in this folder"
        advice = f"A kit has no built-in one: it is yours to write. {near_miss(Path())}"
        raise UnknownNameError(f"{name} {where}. {advice}".strip())
    raise unknown_name(kind, name, _known_names(theirs, kind))


def _say_it_is_ours(name: str, theirs: list[Path]) -> None:
    """Say that the agent is built in, if the user may think that it is their own."""
    if theirs:
        notice(f"{name} is not in {theirs[0].name}, so this is minimaze's own.")
    elif (advice := near_miss(Path())) or Path("game.py").exists():
        notice(f"There is no multiAgents.py here, so {name} is minimaze's own. {advice}".strip())


def near_miss(folder: Path) -> str:
    """Return advice about a file that was probably meant to be multiAgents.py, if there is one."""
    files = (path.name for path in sorted(folder.glob("[!.]*")) if path.is_file())
    meant = [name for name in files if re.search(r"(?i)multi.?agent(?!TestClasses)", name)]
    meant = [name for name in meant if not name.lower().endswith("multiagents.py")]
    return f"If {meant[0]} is yours, rename it to multiAgents.py." if meant else ""


def agent_files() -> list[Path]:
    """Return the `*gents.py` of the current folder and then of PYTHONPATH, the student's first."""
    students = read_edition().student_files
    folders = [".", *filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))]
    files = [
        path
        for folder in dict.fromkeys(Path(each).resolve() for each in folders)
        for path in sorted(folder.glob("*"), key=lambda p: (p.name != students[0], p.name))
        if path.name.lower().endswith(("gents.py", students[0].lower()))
        and not path.name.startswith(".")
    ]
    return [path for path in files if path.is_file()]


def _search(files: list[Path], name: str) -> Found | None:
    """Find a name in these files. A file's error is raised only if the file seems to have it."""
    definers = [path for path in files if name in _defined_names(path)]
    if len(definers) > 1:
        notice(f"{len(definers)} files define {name}; using {definers[0].name}.")
    for path in definers:
        if hasattr(module := import_file(path), name):
            return Found(getattr(module, name), path)
    for path in files:
        if re.search(rf"\b{name}\b|import\s+\*", _source(path)):
            try:
                if hasattr(module := import_file(path), name):
                    return Found(getattr(module, name), path)
            except UserCodeError:
                if re.search(rf"import\b.*\b{name}\b", _source(path)):
                    raise
    return None


def _find_in_file(path: Path, name: str, kind: str) -> Found:
    module = import_file(path)
    for candidate in (name, SAME_AGENT.get(name, name)):
        if hasattr(module, candidate):
            return Found(getattr(module, candidate), path.resolve())
    raise unknown_name(f"{kind} in {path}:", name, _defined_names(path))


def _known_names(files: list[Path], kind: str) -> set[str]:
    modules = [each for each in AGENT_MODULES if (each == "ghostAgents") == (kind == "ghost")]
    ours = [name for module in modules for name in course_module(module).__all__]
    known = {*ours, *(name for path in files for name in _defined_names(path))}
    return {name for name in known if name[0].isupper() != kind.endswith("function")}


def added_classes(path: Path) -> list[str]:
    """Return the agents that someone has added to an old engine's file."""
    if path.suffix != ".py" or not (module := _agent_module(path)):
        return []
    classes = re.findall(r"^class\s+(\w+)", _source(path), re.MULTILINE)
    return [
        name for name in classes if name not in (*course_module(module).__all__, "KeyboardAgent2")
    ]


def _agent_module(path: Path) -> str | None:
    plain = plain_name(path.stem)
    return next((name for name in AGENT_MODULES if name.lower() == plain), None)


def _defined_names(path: Path) -> set[str]:
    """Return the names that a file defines. Its text is searched, as it may not compile."""
    pattern = r"^\s*(?:class|def)\s+(\w+)|^(\w+)\s*=(?!=)"
    return {"".join(found) for found in re.findall(pattern, _source(path), re.MULTILINE)}


def _source(path: Path) -> str:
    """Return a file's text, for finding names in it. Importing it reports a wrong encoding."""
    try:
        return decode_source(path.read_bytes())
    except (SyntaxError, ValueError):
        return path.read_bytes().decode(errors="replace")
