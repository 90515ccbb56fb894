"""Ranges of unknowns: solving inequalities, and writing and reading them as in `4 < y <= 6`."""

import operator
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import groupby, pairwise
from math import ceil, floor, inf
from typing import Any, NamedTuple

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
class Linear:
    """A number plus multiples of unknowns, such as x/2 + 3. `terms` are in alphabetical order."""

    number: Fraction = Fraction(0)
    terms: tuple[tuple[str, Fraction], ...] = ()

    @classmethod
    def of(cls, letter: str) -> "Linear":
        return cls(terms=((letter, Fraction(1)),))

    def plus(self, other: "Linear") -> "Linear":
        terms = dict(self.terms)
        for letter, times in other.terms:
            terms[letter] = terms.get(letter, 0) + times
        return Linear(self.number + other.number, tuple(sorted(t for t in terms.items() if t[1])))

    def times(self, factor: Fraction | int) -> "Linear":
        if factor == 1:
            return self
        terms = tuple((letter, times * factor) for letter, times in self.terms) if factor else ()
        return Linear(self.number * factor, terms)

    def minus(self, other: "Linear") -> "Linear":
        return self.plus(other.times(-1))

    def at(self, values: Mapping[str, Fraction]) -> Fraction:
        return self.number + sum(times * values[letter] for letter, times in self.terms)

    def __str__(self) -> str:
        parts = [(times < 0, _multiple(abs(times), letter)) for letter, times in self.terms]
        if self.number or not parts:
            parts.append((self.number < 0, format_fraction(abs(self.number))))
        text = "".join(f" {'-' if is_negative else '+'} {part}" for is_negative, part in parts)
        return text[3:] if text[1] == "+" else f"-{text[3:]}"


def format_fraction(number: Fraction) -> str:
    """Write a number as a decimal if that is exact, and otherwise as a fraction."""
    decimal = f"{float(number):.15g}"
    return decimal if Fraction(decimal) == number else str(number)


def _multiple(times: Fraction, letter: str) -> str:
    if "/" in format_fraction(times):
        return f"{_multiple(Fraction(times.numerator), letter)}/{times.denominator}"
    return letter if times == 1 else f"{format_fraction(times)}{letter}"


class Inequality(NamedTuple):
    """`side > 0` if it is strict, and otherwise `side ≥ 0`."""

    side: Linear
    is_strict: bool

    def opposite(self) -> "Inequality":
        return Inequality(self.side.times(-1), not self.is_strict)

    def holds(self, values: Mapping[str, Fraction]) -> bool:
        return self.side.at(values) > 0 if self.is_strict else self.side.at(values) >= 0


Region = Sequence[Inequality]  # all of them hold


def tightest(region: Iterable[Inequality]) -> list[Inequality]:
    """Scale each inequality so that its first factor is 1 or -1, and drop weaker duplicates."""
    kept: dict[object, Inequality] = {}
    for side, is_strict in region:
        if side.terms and abs(side.terms[0][1]) != 1:
            side = side.times(1 / abs(side.terms[0][1]))
        old = kept.get(side.terms)
        if not old or _is_tighter(Inequality(side, is_strict), old):
            kept[side.terms] = Inequality(side, is_strict)
    return list(kept.values())


def _is_tighter(one: Inequality, other: Inequality) -> bool:
    """Say whether `one` allows less than `other`, which has the same terms."""
    return (one.side.number, not one.is_strict) < (other.side.number, not other.is_strict)


def example(region: Region) -> dict[str, Fraction] | None:
    """Find simple values of the unknowns that meet every inequality, or return None.

    This is Fourier-Motzkin elimination: the last unknown has a value if all its lower limits are
    below all its upper limits. Those comparisons make a region with one unknown fewer.
    """
    region = tightest(region)
    letters = {letter for each in region for letter, _ in each.side.terms}
    if not letters:
        return {} if all(each.holds({}) for each in region) else None
    letter = max(letters)
    lower: list[Inequality] = []
    upper: list[Inequality] = []
    rest = []
    for each in region:
        if times := dict(each.side.terms).get(letter):
            limit = Linear.of(letter).minus(each.side.times(1 / times))
            (lower if times > 0 else upper).append(Inequality(limit, each.is_strict))
        else:
            rest.append(each)
    rest += [
        Inequality(high.side.minus(low.side), low.is_strict or high.is_strict)
        for low in lower
        for high in upper
    ]
    if (values := example(rest)) is None:
        return None
    values = dict.fromkeys(letters, Fraction(0)) | values
    lowest = max((each.side.at(values) for each in lower), default=None)
    highest = min((each.side.at(values) for each in upper), default=None)
    return values | {letter: _between(lowest, highest)}


def _between(low: Fraction | None, high: Fraction | None) -> Fraction:
    """Return a number between the two ends, and a whole one if possible."""
    if low is None:
        return Fraction(0 if high is None else ceil(high) - 1)
    if high is None or floor(low) + 1 < high:
        return Fraction(floor(low) + 1)
    return (low + high) / 2


def implies(region: Region, inequality: Inequality) -> bool:
    (wanted,) = tightest([inequality])
    for each in region:  # a quick check that covers most cases
        if each.side.terms == wanted.side.terms and not _is_tighter(wanted, each):
            return True
    return example([*region, inequality.opposite()]) is None


def simplest(region: Region, given: Region = ()) -> list[Inequality]:
    """Return the region without any inequality that follows from the others and `given`."""
    kept = tightest(region)
    for each in kept.copy():
        if implies([*given, *(other for other in kept if other != each)], each):
            kept.remove(each)
    return kept


def union(first: Region, second: Region) -> list[Inequality] | None:
    """Return the union of two regions, or None if that is not one region."""
    first_only = [each for each in first if not implies(second, each)]
    second_only = [each for each in second if not implies(first, each)]
    shared = [each for each in (*first, *second) if each not in first_only + second_only]
    for one in first_only:
        if not all(implies([*shared, one.opposite()], other) for other in second_only):
            return None
    return simplest(shared)


def in_words(region: Region) -> str:
    """Write a region as in `4 < y ≤ 6 and x > y`."""
    ends: dict[Linear, dict[bool, tuple[Fraction, bool]]] = {}
    for side, is_strict in tightest(region):
        is_lower = side.terms[0][1] > 0
        side = side if is_lower else side.times(-1)
        ends.setdefault(Linear(terms=side.terms), {})[is_lower] = -side.number, is_strict
    order = sorted(ends, key=lambda subject: (len(subject.terms), subject.terms))
    return " and ".join(_range(each, ends[each].get(True), ends[each].get(False)) for each in order)


def _range(
    subject: Linear, low: tuple[Fraction, bool] | None, high: tuple[Fraction, bool] | None
) -> str:
    if low and high and low != high:
        below, above = ("<" if is_strict else "≤" for _, is_strict in (low, high))
        return f"{format_fraction(low[0])} {below} {subject} {above} {format_fraction(high[0])}"
    end = low or high
    assert end
    sign = "=" if low and high else (">" if end[1] else "≥") if low else ("<" if end[1] else "≤")
    left = Linear(terms=tuple(term for term in subject.terms if term[1] > 0))
    return f"{left} {sign} {left.minus(subject).plus(Linear(end[0]))}"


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
        if is_true:
            below, above = first - 1 + first % 2, last + 1 - last % 2  # the nearest borders
            low = (values[below], below < first) if first else None
            high = (values[above], above > last) if last < len(values) - 1 else None
            ranges.append(_range(Linear.of(letter), low, high) if low or high else "always")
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
    for place in range(1, len(tokens) + 1, 2):  # every second token is a sign, `and` or `or`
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
