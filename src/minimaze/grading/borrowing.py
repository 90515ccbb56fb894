"""Noticing that a student's code hands its work to our searches or agents.

In the child process, their functions are replaced by alarms. The engine itself calls none of them.
"""

import functools
import importlib.machinery
import inspect
import sys
import traceback
from collections.abc import Callable, Sequence
from types import ModuleType
from typing import Any, NoReturn

SOLUTIONS = (
    "minimaze.solutions",
    "minimaze.play.escape",
    "minimaze.play.explaining",
    "minimaze.games",
    "minimaze.pacman.turns",
    "minimaze.search",
)
GIVEN = {"scoreEvaluationFunction"}  # the starter file has it too
borrowed: list[str] = []  # what was called, even if the alarm was caught


class Borrowed(BaseException):
    pass


def watch() -> None:
    _set_alarms()
    sys.meta_path.insert(0, _Finder())


def _sound(name: str) -> NoReturn:
    borrowed.append(name)
    raise Borrowed(name)


def _set_alarms() -> None:
    ours = [module for name, module in sys.modules.items() if name.startswith("minimaze.")]
    classes = [each for module in ours for each in vars(module).values() if inspect.isclass(each)]
    for owner in [*ours, *classes]:
        for name, member in list(vars(owner).items()):
            if _is_solution(member) and name not in GIVEN and not name.startswith("__"):
                setattr(owner, name, _alarm(member))


def _is_solution(member: object) -> bool:
    return (
        inspect.isfunction(member)
        and (member.__module__ or "").startswith(SOLUTIONS)
        and not hasattr(member, "is_alarm")
    )


def _alarm(function: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(function)
    def alarm(*arguments: Any, **keywords: Any) -> Any:
        for frame, _ in traceback.walk_stack(sys._getframe()):
            module = frame.f_globals.get("__name__", "")
            importing = module.startswith("minimaze.") and frame.f_code.co_name == "<module>"
            if importing or module == "minimaze.course.pacmanAgents":  # the course gives those two
                return function(*arguments, **keywords)
        _sound(function.__name__)

    vars(alarm)["is_alarm"] = True
    return alarm


class _Loader(importlib.machinery.SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        _set_alarms()


class _Finder:
    """Sets the alarms in modules that are imported later, and keeps the compiled searches out."""

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> importlib.machinery.ModuleSpec | None:
        if name.startswith("minimaze.solutions.kernels"):
            _sound("compiled search")
        if not name.startswith(SOLUTIONS):
            return None
        spec = importlib.machinery.PathFinder.find_spec(name, path)
        if spec and spec.origin:
            spec.loader = _Loader(name, spec.origin)
        return spec
