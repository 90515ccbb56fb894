"""Detecting that a student's code calls our searches or agents to do its work.

While it runs, each of their functions is replaced by an "alarm": a wrapper that records the call
and raises `Borrowed`. The engine calls none of these functions, and importing one is allowed.
"""

import importlib.machinery
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from types import FunctionType, ModuleType
from typing import Any, NoReturn

SOLUTIONS = (
    "minimaze.games",
    "minimaze.grading.cases.reference",
    "minimaze.grading.editions.right_search",
    "minimaze.pacman.turns",
    "minimaze.play.escape",
    "minimaze.play.explaining",
    "minimaze.search",
    "minimaze.solutions",
)
GIVEN = {"scoreEvaluationFunction"}  # the starter file has it too

_is_armed = False
_borrowed: list[str] = []  # what was called, even if the alarm was caught
_swaps: list[tuple[Any, str, object, object]] = []  # owner, name, the original, its alarm
_searched: set[str] = set()  # modules


class Borrowed(BaseException):
    pass


@contextmanager
def forbidden() -> Iterator[None]:
    """Replace our searches and agents with alarms, until the block ends."""
    global _is_armed
    finder = _Finder()
    for owner, name, _, alarm in _swaps:
        setattr(owner, name, alarm)
    for name, module in list(sys.modules.items()):
        if name.startswith("minimaze.") and name not in _searched:
            _set_alarms(module)
    sys.meta_path.insert(0, finder)
    _is_armed = True
    try:
        yield
    finally:
        _is_armed = False
        if finder in sys.meta_path:
            sys.meta_path.remove(finder)
        for owner, name, original, _ in _swaps:
            setattr(owner, name, original)


@contextmanager
def lifted() -> Iterator[None]:
    """Turn the alarms off, for our own use of a search."""
    global _is_armed
    was_armed, _is_armed = _is_armed, False
    try:
        yield
    finally:
        _is_armed = was_armed


def take_borrowed() -> str | None:
    """Return the name of the first forbidden function that was called, and forget them all."""
    first = _borrowed[0] if _borrowed else None
    _borrowed.clear()
    return first


def _set_alarms(module: ModuleType) -> None:
    _searched.add(module.__name__)
    own_classes = [
        each
        for each in vars(module).values()
        if isinstance(each, type) and each.__module__ == module.__name__
    ]
    for owner in [module, *own_classes]:
        for name, member in list(vars(owner).items()):
            is_given = name in GIVEN or (name.startswith("__") and name != "__call__")
            if not is_given and (alarm := _alarm_for(member)):
                _swaps.append((owner, name, member, alarm))
                setattr(owner, name, alarm)


def _alarm_for(member: object) -> Any:
    if isinstance(member, (staticmethod, classmethod)):
        inner = _alarm_for(member.__func__)
        return inner and type(member)(inner)
    is_cached = hasattr(type(member), "cache_clear")
    if isinstance(member, FunctionType) or is_cached:
        return _alarm(member) if (member.__module__ or "").startswith(SOLUTIONS) else None  # type: ignore[arg-type]
    return None


def _alarm(function: Callable[..., Any]) -> Callable[..., Any]:
    def alarm(*arguments: Any, **keywords: Any) -> Any:
        if _is_armed:
            _raise_alarm(function.__name__)
        return function(*arguments, **keywords)

    alarm.__name__ = function.__name__  # and no `__wrapped__`, which would be a way round
    return alarm


def _alarm_named(name: str) -> Callable[..., NoReturn]:
    if name.startswith("__"):
        raise AttributeError(name)
    return lambda *arguments, **keywords: _raise_alarm(name)


def _raise_alarm(name: str) -> NoReturn:
    _borrowed.append(name)
    raise Borrowed(name)


class _Loader(importlib.machinery.SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        try:
            with lifted():
                super().exec_module(module)
        except PermissionError:  # confined code cannot read our solutions
            vars(module)["__getattr__"] = _alarm_named
        else:
            _set_alarms(module)


class _Finder:
    """Sets the alarms in our modules that are imported later."""

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> importlib.machinery.ModuleSpec | None:
        if not name.startswith("minimaze."):
            return None
        spec = importlib.machinery.PathFinder.find_spec(name, path)
        if spec and isinstance(spec.loader, importlib.machinery.SourceFileLoader):
            spec.loader = _Loader(name, spec.loader.path)
        return spec
