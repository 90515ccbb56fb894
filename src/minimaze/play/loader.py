"""Importing users' files, and finding an agent or an evaluation function by name."""

import importlib.machinery
import importlib.util
import os
import re
import sys
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from minimaze.common.import_path import standard_library_first
from minimaze.common.progress import notice
from minimaze.course import names
from minimaze.errors import MinimazeError, UnknownNameError, unknown_name
from minimaze.pacman.edition import EDITION_FILE, Edition, read_edition
from minimaze.play.tracebacks import UserCodeError, users_code

# Ours always answer to these names, even in an old course folder that has files of them.
ENGINE_MODULES = (
    "util",
    "game",
    "pacman",
    "layout",
    "ghostAgents",
    "pacmanAgents",
    "keyboardAgents",
    "textDisplay",
)
AGENT_MODULES = ("multiAgents", "pacmanAgents", "ghostAgents", "keyboardAgents")
SAME_AGENT = {"UltimateAgent": "ContestAgent", "ContestAgent": "UltimateAgent"}


class Found(NamedTuple):
    """A class or function, and the user's file that gave it; None if it is built in."""

    value: Any
    path: Path | None


def use_edition(edition: Edition) -> None:
    """Make the course API that of an edition, for the rest of this process."""
    names.choose(edition)
    vars(_ours("pacman"))["SCARED_TIME"] = edition.rules.scared_time
    if edition.names:
        for name in ENGINE_MODULES:
            names.respell(_ours(name))
        names.same_attribute_as_theirs(_ours("game").Agent, "evaluationFunction")


def install_modules(folder: Path = Path()) -> None:
    """Let `import game` and the like find the course API, in the edition of `folder` or here."""
    homes = [each for each in (Path(), folder) if (each / EDITION_FILE).is_file()]
    if homes and not names.is_chosen():
        use_edition(read_edition(homes[0]))
    for name in ENGINE_MODULES:
        sys.modules[name] = sys.modules[names.edition_in_use().spell(name)] = _ours(name)
    if "multiAgents" not in sys.modules and not importlib.util.find_spec("multiAgents"):
        sys.modules["multiAgents"] = _ours("multiAgents")


def import_file(path: Path) -> ModuleType:
    """Run a user's file once, with the course API and the modules beside it importable."""
    if not path.is_file():
        raise MinimazeError(f"there is no file {path}. Check the path.")
    path = path.resolve()
    reserved = path.stem in ENGINE_MODULES or path.stem in sys.stdlib_module_names
    name = f"users_{path.stem}" if reserved else path.stem
    if getattr(sys.modules.get(name), "__file__", None) == str(path):
        return sys.modules[name]

    _forget_listings(path.parent)
    _put_first(path.parent)
    standard_library_first()  # while our own modules load
    install_modules(path.parent)
    _put_first(path.parent)
    loader = importlib.machinery.SourceFileLoader(name, str(path))
    spec = importlib.util.spec_from_file_location(name, path, loader=loader)
    assert spec
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    try:
        with users_code():
            loader.exec_module(module)
    except BaseException:
        del sys.modules[name]
        raise
    finally:
        standard_library_first()  # what we import later must not be the user's queue.py
    return module


def _put_first(folder: Path) -> None:
    sys.path[:] = [str(folder), *(entry for entry in sys.path if entry != str(folder))]


def _forget_listings(folder: Path) -> None:
    """Let new files be imported. `importlib.invalidate_caches` would first import much itself."""
    for entry in [each for each in sys.path_importer_cache if each.startswith(str(folder))]:
        del sys.path_importer_cache[entry]


def find(name: str, kind: str = "agent") -> Found:
    """What `name` means: `file.py:Name`, else a name in the user's `*gents.py`, else ours."""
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
    for module in map(_ours, AGENT_MODULES):
        if name in module.__all__:
            if module.__name__.endswith("multiAgents"):
                _say_it_is_ours(name, theirs)
            return Found(getattr(module, name), None)
    # People add ghosts of their own to the old engine's ghostAgents.py.
    if found := _search([path for path in files if path not in theirs], name):
        return found
    if name in _ours("multiAgents").SOLVED:  # but not found: a student's kit has no solutions
        where = f"is not in {theirs[0].name}" if theirs else "needs a multiAgents.py in this folder"
        mend = f"A kit has no built-in one: it is yours to write. {near_miss(Path())}"
        raise UnknownNameError(f"{name} {where}. {mend}".strip())
    raise unknown_name(kind, name, _known_names(theirs, kind))


def _say_it_is_ours(name: str, theirs: list[Path]) -> None:
    """To anyone who may take it for their own."""
    if theirs:
        notice(f"{name} is not in {theirs[0].name}, so this is minimaze's own.")
    elif (mend := near_miss(Path())) or Path("game.py").exists():
        notice(f"There is no multiAgents.py here, so {name} is minimaze's own. {mend}".strip())


def near_miss(folder: Path) -> str:
    """What to do about a file that was surely meant to be multiAgents.py, if there is one."""
    files = (path.name for path in sorted(folder.glob("[!.]*")) if path.is_file())
    meant = [name for name in files if re.search(r"(?i)multi.?agent(?!TestClasses)", name)]
    meant = [name for name in meant if not name.lower().endswith("multiagents.py")]
    return f"If {meant[0]} is yours, rename it to multiAgents.py." if meant else ""


def agent_files() -> list[Path]:
    """The `*gents.py` of the current folder and then of PYTHONPATH, the student's first."""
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
    """A file that defines the name must import. One that might import it only gets a try."""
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
    ours = [name for module in modules for name in _ours(module).__all__]
    known = {*ours, *(name for path in files for name in _defined_names(path))}
    return {name for name in known if name[0].isupper() != kind.endswith("function")}


def added_classes(path: Path) -> list[str]:
    """The agents that someone has added to an old engine's file."""
    if path.suffix != ".py" or not (module := _agent_module(path)):
        return []
    classes = re.findall(r"^class\s+(\w+)", _source(path), re.MULTILINE)
    return [name for name in classes if name not in (*_ours(module).__all__, "KeyboardAgent2")]


def _agent_module(path: Path) -> str | None:
    plain = path.stem.lower().replace("_", "")
    return next((name for name in AGENT_MODULES if name.lower() == plain), None)


def _defined_names(path: Path) -> set[str]:
    """Read from the text, because the file may not compile."""
    pattern = r"^\s*(?:class|def)\s+(\w+)|^(\w+)\s*=(?!=)"
    return {"".join(found) for found in re.findall(pattern, _source(path), re.MULTILINE)}


def _source(path: Path) -> str:
    return path.read_text(encoding="utf-8-sig", errors="replace")


def _ours(name: str) -> ModuleType:
    return importlib.import_module(f"minimaze.course.{name}")
