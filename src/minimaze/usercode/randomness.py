"""The `random` module, which the ghosts share with users' code, as they do in the courses."""

import random
import sys
import threading
from collections.abc import Callable
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import FrameType, ModuleType
from typing import Any

from minimaze.pacman.ghosts import Generator

NOTE = "Your code seeds `random`, or reads or sets its state"
_EFFECT = "In graded games, your code then gets its own generator, so the ghosts do not change."


def course_generator(seed: int | str | None) -> Generator:
    """Return the `random` module, seeded if there is a `seed`.

    The ghosts and the student's code draw from it in turn. This makes a seed give the same game
    as in the courses.
    """
    if seed is not None:
        random.seed(seed)
    return random


def protect_games(is_students: Callable[[str], bool], tell: Callable[[str], None]) -> None:
    """Keep the student's code from choosing or foreseeing the ghosts' moves.

    It draws from the shared generator until it seeds it, or reads or sets its state. Then it gets
    a generator of its own, until the grader seeds the next test, and `tell` is given a note.
    `is_students(path)` says whether a source file is the student's.
    """
    shared, own = vars(random)["_inst"], random.Random("not the seed of any game")
    graders_thread = threading.get_ident()
    is_separate = False

    def students_place() -> str | None:
        """Return where the student's code made this call, or None if the grader made it."""
        place = None if threading.get_ident() == graders_thread else ""
        frame: FrameType | None = sys._getframe()
        while frame:
            file = frame.f_code.co_filename
            if is_students(file):
                return f" ({Path(file).name}, line {frame.f_lineno})"
            if is_students(str(frame.f_globals.get("__file__"))):  # code that it gave to exec
                place = ""
            frame = frame.f_back
        return place

    def to_draw_from() -> Any:
        return own if is_separate and students_place() is not None else shared

    def to_control() -> Any:
        nonlocal is_separate
        if (place := students_place()) is None:
            return shared
        if not is_separate:
            is_separate = True
            tell(f"{NOTE}{place}. {_EFFECT}")
        return own

    class Switch(random.Random):
        """Passes each call to the right generator. The state that it inherits is never used."""

        gauss_next = None

        def random(self) -> Any:
            return to_draw_from().random()

        def getrandbits(self, k: int, /) -> Any:
            return to_draw_from().getrandbits(k)

        def seed(self, *arguments: Any, **keywords: Any) -> None:
            nonlocal is_separate
            generator, self.gauss_next = to_control(), None
            generator.seed(*arguments, **keywords)
            is_separate = generator is own

        def getstate(self) -> Any:
            return to_control().getstate()

        def setstate(self, state: Any) -> None:
            to_control().setstate(state)

        def __reduce__(self) -> Any:  # a copy must not be another switch
            return random.Random, (), self.getstate()

    switch = Switch.__new__(Switch)  # its __init__ would seed the shared generator
    for name, member in list(vars(random).items()):
        if getattr(member, "__self__", None) is shared:
            setattr(random, name, getattr(switch, name))
    vars(random)["_inst"] = switch
    if _NoReload not in sys.meta_path:
        sys.meta_path.insert(0, _NoReload)


class _NoReload:
    """An import finder that keeps `importlib.reload(random)` from undoing `protect_games`."""

    @classmethod
    def find_spec(cls: Any, name: str, path: object, target: object = None) -> ModuleSpec | None:
        is_protected = target is random and type(vars(random)["_inst"]) is not random.Random
        return ModuleSpec(name, cls) if is_protected else None

    @staticmethod
    def exec_module(module: ModuleType) -> None:
        pass
