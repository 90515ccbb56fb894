"""The few things that a lower layer needs from a higher one, looked up when asked for."""

import importlib
from collections.abc import Callable, Collection
from typing import Any


def forward(names: Collection[str], home: str) -> Callable[[str], Any]:
    """A module's `__getattr__`, which imports `home` only when one of `names` is asked for."""

    def look_up(name: str) -> Any:
        if name not in names:
            raise AttributeError(name)
        return getattr(importlib.import_module(home), name)

    return look_up


def picture(view: str, function: str, subject: object) -> str:
    """A notebook asks an object for its own picture, which a function in `views` draws."""
    drawn: str = getattr(importlib.import_module(f"minimaze.views.{view}"), function)(subject)
    return drawn
