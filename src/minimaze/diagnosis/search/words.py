"""A student's values and code in words. None of their own methods is called for it."""

import ast
from collections.abc import Iterator
from itertools import islice
from math import inf
from numbers import Real
from types import BuiltinFunctionType, FunctionType, MethodType
from typing import Any

from minimaze.diagnosis.treestate import MultiagentTreeState

MAX_ITEMS = 6
MAX_MEMBERS = 30
MAX_TEXT = 60
BRACKETS = {list: "[]", tuple: "()", set: "{}", dict: "{}"}


def is_number(value: object) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)


def members(value: Any, levels: int = 3) -> Iterator[Any]:
    """A value, and what it holds if it is a container or an object of the student's."""
    yield value
    if not levels or isinstance(value, MultiagentTreeState | str | type) or callable(value):
        return
    inside: Any = ()
    if isinstance(value, dict):
        inside = dict.items(value)
    elif isinstance(value, list | tuple | set):
        inside = value
    elif type(value).__dictoffset__ and not type(value).__name__.endswith(("Agent", "module")):
        inside = object.__getattribute__(value, "__dict__").values()
    for each in islice(inside, MAX_MEMBERS):
        yield from members(each, levels - 1)


def show(value: Any, levels: int = 2) -> str:
    """A short text for any value.

    >>> show([2.0, float("-inf"), ("West", None)])
    "[2, -inf, ('West', None)]"
    """
    if isinstance(value, MultiagentTreeState):
        return f"state {value._name}"
    if value is None or isinstance(value, bool):
        return repr(value)
    if isinstance(value, int) and int.bit_length(value) < 70:
        return int.__repr__(value)
    if isinstance(value, int | float):
        return f"{float(value) if abs(value) < 1e300 else inf if value > 0 else -inf:.6g}"
    if isinstance(value, str):
        return repr(shortened(str.__getitem__(value, slice(MAX_TEXT + 1))))
    if isinstance(value, FunctionType | MethodType | BuiltinFunctionType):
        return f"the function {value.__name__}"
    kind = next((each for each in BRACKETS if isinstance(value, each)), None)
    if not kind:
        return f"<{type(value).__name__}>"
    items = list(islice(dict.items(value) if kind is dict else value, MAX_ITEMS + 1))
    texts = [
        ": ".join(show(part, levels - 1) for part in (item if kind is dict else [item]))
        for item in (items[:MAX_ITEMS] if levels else [])
    ]
    texts += ["..."] if len(texts) < len(items) else []
    return BRACKETS[kind][0] + ", ".join(texts) + BRACKETS[kind][1]


def code(node: ast.AST) -> str:
    return f"`{shortened(ast.unparse(node).splitlines()[0].rstrip(':'))}`"


def shortened(text: str) -> str:
    return text if len(text) <= MAX_TEXT else text[: MAX_TEXT - 3] + "..."


def agent_name(agent: int) -> str:
    return f"ghost {agent}" if agent else "Pacman"


def plain(name: str) -> str:
    """The same for `getAction` and `get_action`, since editions differ."""
    return name.replace("_", "").lower()
