"""Importing users' files, with the course's modules under their bare names."""

import importlib.machinery
import importlib.util
import sys
from pathlib import Path
from types import ModuleType

from minimaze.common.import_path import standard_library_first
from minimaze.course import names
from minimaze.errors import MinimazeError
from minimaze.pacman.edition import EDITION_FILE, Edition, read_edition
from minimaze.usercode.tracebacks import users_code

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


def use_edition(edition: Edition) -> None:
    """Make the course API that of an edition, for the rest of this process."""
    names.choose(edition)
    vars(course_module("pacman"))["SCARED_TIME"] = edition.rules.scared_time
    if edition.names:
        for name in ENGINE_MODULES:
            names.respell(course_module(name))
        names.same_attribute_as_theirs(course_module("game").Agent, "evaluationFunction")


def install_modules(folder: Path = Path()) -> None:
    """Let `import game` and the like find the course API, in the edition of `folder` or here."""
    homes = [each for each in (Path(), folder) if (each / EDITION_FILE).is_file()]
    if homes and not names.is_chosen():
        use_edition(read_edition(homes[0]))
    for name in ENGINE_MODULES:
        sys.modules[name] = sys.modules[names.edition_in_use().spell(name)] = course_module(name)
    if "multiAgents" not in sys.modules and not importlib.util.find_spec("multiAgents"):
        sys.modules["multiAgents"] = course_module("multiAgents")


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


def course_module(name: str) -> ModuleType:
    return importlib.import_module(f"minimaze.course.{name}")
