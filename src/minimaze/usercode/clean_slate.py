"""Forgetting a user's code, so that it can be run afresh in the same process."""

import importlib
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from minimaze.course.state import stop_counting_states
from minimaze.usercode.loader import ENGINE_MODULES, install_modules

_PACKAGE = Path(__file__).resolve().parents[1]
_PATCHABLE = ("minimaze.course.", "minimaze.pacman.", "random")


@contextmanager
def clean_slate(folder: Path) -> Iterator[None]:
    """Afterwards the modules of `folder` are forgotten, and their changes to the engine undone."""
    install_modules()
    modules, search_path, recursion_limit = dict(sys.modules), sys.path[:], sys.getrecursionlimit()
    try:
        with engine_restored():
            yield
    finally:
        sys.path[:] = search_path
        sys.setrecursionlimit(recursion_limit)
        for name in [name for name, each in sys.modules.items() if modules.get(name) is not each]:
            if _is_in(folder, getattr(sys.modules[name], "__dict__", {}).get("__file__")):
                del sys.modules[name]
        sys.modules.update({name: each for name, each in modules.items() if name in sys.modules})


@contextmanager
def engine_restored() -> Iterator[None]:
    """Afterwards whatever was set on the engine's modules and classes is as it was."""
    for name in ENGINE_MODULES:
        importlib.import_module(f"minimaze.course.{name}")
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


def _is_in(folder: Path, file: str | None) -> bool:
    places = Path(file).resolve().parents if file else ()
    return folder.resolve() in places and _PACKAGE not in places
