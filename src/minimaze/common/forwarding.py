"""Lazy imports, for the few names that a lower layer needs from a higher one."""

import importlib
from collections.abc import Callable, Collection
from typing import Any


def forward(names: Collection[str], home: str) -> Callable[[str], Any]:
    """Return a module's `__getattr__`, which imports `home` when one of `names` is asked for."""

    def look_up(name: str) -> Any:
        if name not in names:
            raise AttributeError(name)
        return getattr(importlib.import_module(home), name)

    return look_up


def picture(view: str, function: str, subject: object) -> str:
    """Draw an object for a notebook, by calling a function in `views`."""
    drawn: str = getattr(importlib.import_module(f"minimaze.views.{view}"), function)(subject)
    return drawn
