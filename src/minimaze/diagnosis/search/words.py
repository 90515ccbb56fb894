"""Comparing and showing a student's values, without calling any of their methods."""

import ast
from collections.abc import Iterator
from itertools import islice
from math import inf, isclose
from numbers import Real
from sys import float_info
from types import BuiltinFunctionType, FunctionType, MethodType, ModuleType
from typing import Any

from minimaze.course.game import Agent
from minimaze.diagnosis.treestate import MultiagentTreeState

MAX_ITEMS = 6
MAX_MEMBERS = 30
MAX_TEXT = 60
BRACKETS = {list: "[]", tuple: "()", set: "{}", dict: "{}"}


def is_number(value: object) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)


def is_state(value: object) -> bool:
    return isinstance(value, MultiagentTreeState)


def is_huge(value: Any) -> bool:
    """Return whether a number stands for infinity. No value in a probe is so large."""
    return is_number(value) and abs(value) >= 999


def same(one: Any, other: Any) -> bool:
    """Return whether two values are alike. Signs are ignored, because negamax flips them."""
    if is_number(one) and is_number(other):
        is_small = abs(one) < 1e9 and abs(other) < 1e9
        return abs(one) == abs(other) or (is_small and isclose(abs(one), abs(other), abs_tol=1e-9))
    is_copied = type(one) is type(other) and type(one) in (str, list, dict)
    return one is other or (is_copied and show(one) == show(other))


def holds(container: Any, value: Any) -> bool:
    return any(same(each, value) for each in members(container))


def numbers(value: Any) -> list[Any]:
    return [each for each in members(value) if is_number(each)]


def members(value: Any, levels: int = 3) -> Iterator[Any]:
    """Yield a value, and what it holds if it is a container or one of the student's objects."""
    yield value
    if not levels or isinstance(value, MultiagentTreeState | str | type) or callable(value):
        return
    inside: Any = ()
    if isinstance(value, dict):
        inside = dict.items(value)
    elif isinstance(value, list | tuple | set):
        inside = value
    elif type(value).__dictoffset__ and not isinstance(value, Agent | ModuleType):
        inside = object.__getattribute__(value, "__dict__").values()
    for each in islice(inside, MAX_MEMBERS):
        yield from members(each, levels - 1)


def show(value: Any, levels: int = 2) -> str:
    """Return a short text for any value.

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
        number = (inf if value > 0 else -inf) if abs(value) > float_info.max else float(value)
        exact = f"{number:.14g}"  # a number that someone typed is shown in full
        return exact if float(exact) == number else f"{number:.6g}"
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
