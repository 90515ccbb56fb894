"""Types for numeric flags, whose errors say what is allowed."""

import argparse
import math
from collections.abc import Callable
from typing import TypeVar

Number = TypeVar("Number", int, float)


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
