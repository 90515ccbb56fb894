"""Importing a user's file so that `import game` finds our module, and unloading it again."""

import ast
import importlib.machinery
import importlib.util
import json
import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from types import ModuleType
from typing import Any

from minimaze.common.import_path import standard_library_first
from minimaze.course import names
from minimaze.course.state import stop_counting_states
from minimaze.errors import MinimazeError
from minimaze.pacman.edition import EDITION_FILE, Edition, edition_from_json, read_edition
from minimaze.usercode.tracebacks import is_users_file, users_code

# These names always mean our modules, even in an old course folder that has such files.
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
_PATCHABLE = ("minimaze.course.", "minimaze.pacman.", "random")
_EDITION_VARIABLE = "MINIMAZE_WORKERS_EDITION"


def use_edition(edition: Edition) -> None:
    """Give the course API an edition's names and rules, for the rest of this process."""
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


def install_modules_in_workers() -> None:
    """Let the workers of `multiprocessing` import the course API.

    They get the edition that has been chosen, or else that of the current folder.
    A worker that is not forked starts by running the main module, so this module takes that role.
    Call it only in a process of ours.
    """
    if names.is_chosen():
        os.environ[_EDITION_VARIABLE] = json.dumps(names.edition_in_use().as_json())
    sys.modules["__main__"].__spec__ = sys.modules[__name__].__spec__


def import_file(path: Path, constants: Mapping[str, float] | None = None) -> ModuleType:
    """Run a user's file once, with the course API and the modules beside it importable.

    With `constants`, run it again, as if those numbers were written at its top.
    """
    if not path.is_file():
        raise MinimazeError(f"there is no file {path}. Check the path.")
    path = path.resolve()
    reserved = path.stem in ENGINE_MODULES or path.stem in sys.stdlib_module_names
    name = f"users_{path.stem}" if reserved else path.stem
    if getattr(sys.modules.get(name), "__file__", None) == str(path) and not constants:
        return sys.modules[name]

    _clear_import_cache(path.parent)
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
            if constants:
                exec(compile(_with_constants(path, constants), path, "exec"), vars(module))
            else:
                loader.exec_module(module)
    except BaseException:
        del sys.modules[name]
        raise
    finally:
        standard_library_first()  # what we import later must not be the user's queue.py
    return module


def read_constants(path: Path) -> dict[str, float]:
    """Return the names that a file sets to plain numbers, outside its classes and functions."""
    return {name: number for name, number, _ in _constants(ast.parse(path.read_bytes()))}


def _constants(tree: ast.Module) -> Iterator[tuple[str, float, ast.expr]]:
    for statement in tree.body:
        if isinstance(statement, (ast.Assign, ast.AnnAssign)) and statement.value:
            target = statement.targets[0] if isinstance(statement, ast.Assign) else statement.target
            pairs = [(target, statement.value)]
            if isinstance(target, ast.Tuple) and isinstance(statement.value, ast.Tuple):
                pairs = list(zip(target.elts, statement.value.elts, strict=False))
            for name, value in pairs:
                with suppress(ValueError, TypeError):  # it is not a literal
                    number = ast.literal_eval(value)
                    if isinstance(name, ast.Name) and type(number) in (int, float):
                        yield name.id, number, value


def _with_constants(path: Path, constants: Mapping[str, float]) -> ast.Module:
    tree = ast.parse(path.read_bytes())
    new = {node: constants[name] for name, _, node in _constants(tree) if name in constants}

    class Replacer(ast.NodeTransformer):
        def visit(self, node: Any) -> Any:
            return ast.Constant(new[node]) if node in new else self.generic_visit(node)

    Replacer().visit(tree)
    return ast.fix_missing_locations(tree)


def _put_first(folder: Path) -> None:
    sys.path[:] = [str(folder), *(entry for entry in sys.path if entry != str(folder))]


def _clear_import_cache(folder: Path) -> None:
    """Let new files in a folder be imported. `importlib.invalidate_caches` is much slower."""
    for entry in [each for each in sys.path_importer_cache if each.startswith(str(folder))]:
        del sys.path_importer_cache[entry]


def course_module(name: str) -> ModuleType:
    return importlib.import_module(f"minimaze.course.{name}")


def users_paths(module: object) -> list[Path]:
    """Return the file of a user's module, or the folders of their package with no `__init__.py`."""
    members = getattr(module, "__dict__", {})  # not getattr, which would load a lazy module
    places = [members["__file__"]] if members.get("__file__") else members.get("__path__", [])
    return [Path(place).absolute() for place in places if is_users_file(place)]


@contextmanager
def clean_slate() -> Iterator[None]:
    """Unload the user's modules when the block ends, and undo their changes to ours."""
    modules, search_path, recursion_limit = dict(sys.modules), sys.path[:], sys.getrecursionlimit()
    try:
        with _engine_restored():
            yield
    finally:
        new = [name for name, each in list(sys.modules.items()) if modules.get(name) is not each]
        theirs = [name for name in new if name == "multiAgents" or users_paths(sys.modules[name])]
        for name in theirs:
            del sys.modules[name]
        sys.modules.update({name: modules[name] for name in new if name in modules})
        sys.path[:] = search_path
        sys.setrecursionlimit(recursion_limit)


@contextmanager
def _engine_restored() -> Iterator[None]:
    """Undo whatever the block sets on the engine's modules and classes."""
    for name in ENGINE_MODULES:
        course_module(name)
    engine = [module for name, module in list(sys.modules.items()) if name.startswith(_PATCHABLE)]
    classes = {
        each
        for module in engine
        for each in vars(module).values()
        if isinstance(each, type) and each.__module__ == module.__name__
    }
    before = [(owner, dict(vars(owner))) for owner in [*engine, *classes]]
    try:
        yield
    finally:
        stop_counting_states()
        for owner, members in before:
            for name in vars(owner).keys() - members.keys():
                if not name.startswith("__"):
                    delattr(owner, name)
            for name, member in members.items():
                if vars(owner).get(name) is not member:
                    setattr(owner, name, member)


if __name__ == "__mp_main__":  # see `install_modules_in_workers`
    if _EDITION_VARIABLE in os.environ:
        use_edition(edition_from_json(json.loads(os.environ[_EDITION_VARIABLE])))
    install_modules()
