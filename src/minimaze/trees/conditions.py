"""Ranges of an unknown as students and keys write them, as in `4 < y <= 6 or y > 9`."""

import operator
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import groupby, pairwise
from math import inf
from typing import Any

from minimaze.trees.inequalities import format_fraction
from minimaze.trees.source import NUMBER, Source
from minimaze.trees.tree import exact

Compare = Callable[[Any, Any], bool]
SIGNS: dict[str, Compare] = {
    **dict.fromkeys(("<=", "=<", "≤", "⩽"), operator.le),
    **dict.fromkeys((">=", "=>", "≥", "⩾"), operator.ge),
    **dict.fromkeys(("!=", "≠"), operator.ne),
    **dict.fromkeys(("==", "="), operator.eq),
    "<": operator.lt,
    ">": operator.gt,
}
QUOTIENT = rf"(?P<top>{NUMBER})(?: ?/ ?(?P<bottom>[1-9][0-9]*))?"
TOKEN = re.compile(rf"{QUOTIENT}|{'|'.join(SIGNS)}|[^\W\d]\w*|\S")


@dataclass(frozen=True)
class Condition:
    """Comparisons joined by `and`, in groups joined by `or`. None stands for the unknown."""

    alternatives: Sequence[Sequence[tuple[Any, Compare, Any]]]

    def holds(self, value: Fraction) -> bool:
        return any(
            all(
                compare(value if left is None else left, value if right is None else right)
                for left, compare, right in comparisons
            )
            for comparisons in self.alternatives
        )

    def numbers(self) -> set[Fraction]:
        """Return the numbers in the comparisons, which are where the condition can change."""
        sides = (side for each in self.alternatives for a, _, b in each for side in (a, b))
        return {Fraction(side) for side in sides if side not in (None, inf, -inf)}


def samples(borders: Iterable[Fraction]) -> list[Fraction]:
    """Return each border, and a number below, between and above them, in order."""
    points = sorted(borders) or [Fraction(0)]
    values = [points[0] - 1]
    for low, high in pairwise([*points, points[-1] + 2]):
        values += [low, (low + high) / 2]
    return values


def range_in_words(
    letter: str, borders: Iterable[Fraction], holds: Callable[[Fraction], bool]
) -> str:
    """Write the range in which `holds` is true. It may change only at the borders.

    >>> range_in_words("y", map(Fraction, (1, 4, 6)), lambda y: y <= 1 or 4 < y <= 6)
    'y ≤ 1 or 4 < y ≤ 6'
    """
    values, ranges = samples(borders), []
    for is_true, run in groupby(range(len(values)), key=lambda place: holds(values[place])):
        places = list(run)
        first, last = places[0], places[-1]  # a border has an odd place
        if not is_true:
            continue
        if first == last and first % 2:
            ranges.append(f"{letter} = {format_fraction(values[first])}")
            continue
        low = format_fraction(values[first if first % 2 else first - 1]) if first else ""
        if last == len(values) - 1:
            ranges.append(f"{letter} {'≥' if first % 2 else '>'} {low}" if low else "always")
            continue
        high = (
            f"≤ {format_fraction(values[last])}"
            if last % 2
            else f"< {format_fraction(values[last + 1])}"
        )
        ranges.append(
            f"{low} {'≤' if first % 2 else '<'} {letter} {high}" if low else f"{letter} {high}"
        )
    return " or ".join(ranges) or "never"


def read_condition(source: Source, start: int, end: int, letter: str) -> Condition:
    """Read the range that is typed between two offsets.

    >>> condition = read_condition(Source("4 < y <= 6", "mine"), 0, 10, "y")
    >>> [y for y in range(9) if condition.holds(y)]
    [5, 6]
    """
    whole = source.text[start:end].strip().lower()
    if whole in ("always", "never"):
        return Condition([[]] if whole == "always" else [])
    expected = f"expected a range such as '{letter} <= 4' or '4 < {letter} <= 6', always or never."
    tokens = list(TOKEN.finditer(source.text, start, end))

    def operand(place: int) -> Any:
        if place >= len(tokens):
            raise source.error(end, expected)
        token = tokens[place]
        if token[0].lower() == letter.lower():
            return None
        if not token["top"]:
            raise source.error(token.start(), expected)
        top = exact(source.number(token["top"], token.start()))
        return top / Fraction(source.number(token["bottom"] or "1", token.start()))

    alternatives: list[list[tuple[Any, Compare, Any]]] = [[]]
    words = [token[0].lower() for token in tokens]
    for place in range(1, len(tokens) + 1, 2):  # operands and what joins them take turns
        word = words[place] if place < len(words) else "and"
        if word in SIGNS:
            left, right = operand(place - 1), operand(place + 1)
            if (left is None) == (right is None):
                raise source.error(tokens[place].start(), expected)
            alternatives[-1].append((left, SIGNS[word], right))
        elif word not in ("and", "or") or place < 2 or words[place - 2] not in SIGNS:
            raise source.error(tokens[min(place, len(tokens) - 1)].start(), expected)
        elif word == "or":
            alternatives.append([])
    if len(tokens) % 2 == 0:
        raise source.error(end, expected)
    return Condition(alternatives)
