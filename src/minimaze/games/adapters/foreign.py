"""What the adapters share: telling positions apart, and naming them."""

import inspect
import io
from collections import OrderedDict, deque
from collections.abc import Callable, Hashable, Mapping, Set
from contextlib import redirect_stdout
from enum import Enum
from functools import cached_property
from typing import Any


class ForeignState:
    """Equal to another with the same `identity()`, so that the solver meets each position once."""

    def identity(self) -> Hashable:
        raise NotImplementedError

    @cached_property
    def _key(self) -> Hashable:
        return self.identity()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ForeignState) and self._key == other._key

    def __hash__(self) -> int:
        return hash(self._key)


def frozen(value: Any, seen: dict[int, int] | None = None) -> Hashable:
    """A hashable copy of all that `value` holds. What it cannot look into equals only itself.

    An object's own `==` is not asked: it may leave out what matters, such as whose turn it is.
    """
    if value is None or isinstance(value, (str, int, float, bytes, Enum, type)):
        return value
    seen = {} if seen is None else seen
    attributes = getattr(value, "__dict__", None)
    if attributes:
        if id(value) in seen:  # as when a piece points back at its board
            return "seen", seen[id(value)]
        seen[id(value)] = len(seen)

    contents: Any
    if hasattr(value, "tolist"):  # NumPy's arrays and numbers
        contents = frozen(value.tolist(), seen)
    elif isinstance(value, OrderedDict):
        contents = tuple((key, frozen(each, seen)) for key, each in value.items())
    elif isinstance(value, Mapping):
        contents = frozenset((key, frozen(each, seen)) for key, each in value.items())
    elif isinstance(value, (list, tuple, deque, bytearray)):
        contents = tuple([frozen(each, seen) for each in value])
    elif isinstance(value, Set):
        contents = frozenset(value)
    elif attributes is None or _has_slots(value) or inspect.isroutine(value):
        return value if isinstance(value, Hashable) else object()
    else:
        contents = type(value)
    return (contents, frozen(attributes, seen)) if attributes else contents


def _has_slots(value: Any) -> bool:
    return any(vars(each).get("__slots__") for each in type(value).__mro__)


def printed_by(show: Callable[..., object], *arguments: Any) -> str:
    with redirect_stdout(io.StringIO()) as output:
        show(*arguments)
    return "\n".join(line.rstrip() for line in output.getvalue().splitlines() if line.strip())
