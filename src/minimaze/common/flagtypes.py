"""argparse types: numbers within a range, and lists separated by commas."""

import argparse
import math
from collections.abc import Callable
from typing import Any, TypeVar

Number = TypeVar("Number", int, float)


class CommaList(argparse.Action):
    """Reads `-q q1 -q q2` as `-q q1,q2`. By default, argparse would keep only the last."""

    def __call__(self, _: Any, flags: Any, value: Any, option_string: str | None = None) -> None:
        earlier = getattr(flags, self.dest)
        setattr(flags, self.dest, f"{earlier},{value}" if earlier else value)


def whole(low: int, high: float = math.inf) -> Callable[[str], int]:
    return _within(int, "a whole number", low, high)


def decimal(low: float, high: float = math.inf) -> Callable[[str], float]:
    return _within(float, "a number", low, high)


def _within(
    convert: Callable[[str], Number], kind: str, low: float, high: float
) -> Callable[[str], Number]:
    def parse(text: str) -> Number:
        try:
            value = convert(text)
            if low <= value <= high and abs(value) != math.inf:
                return value
        except ValueError:
            pass
        span = f"of {low:,} or more" if high == math.inf else f"from {low:,} to {high:,}"
        raise argparse.ArgumentTypeError(f"needs {kind} {span}, not {text!r}")

    return parse
