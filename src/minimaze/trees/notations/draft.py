"""A node as it was typed, and the words for its kind and its value that every notation shares."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import cast

from minimaze.search import CHANCE, MAX, MIN, Player
from minimaze.trees.source import MINUS, NUMBER, Source
from minimaze.trees.tree import Tree, Unknown, exact

LONGEST_NAME = 80
Kind = Player | int  # a number is a player's seat, counted from 0

_DECIMAL = r"[0-9]{1,20}(?:\.[0-9]{1,20})?"
QUANTITY = rf"{NUMBER}(?:/[0-9]{{1,20}})?"
LETTER = r"(?:[A-Za-zα-ω](?:_?[0-9]{1,2})?|\?)"
_SIGN = f"[+{re.escape(MINUS)}]"
UNKNOWN = re.compile(rf"({_SIGN}?)(?:({_DECIMAL})\*?)?({LETTER})(?: ?({_SIGN}) ?({_DECIMAL}))?")
KINDS = {
    MAX: re.compile(r"max(?:imum|imi[sz](?:e|er|ing))?|[▲△]"),
    MIN: re.compile(r"min(?:i|imum|imi[sz](?:e|er|ing))?|[▼▽]"),
    CHANCE: re.compile(
        r"chance|exp(?:ect(?:ed|ation|ancy|imax|i)?)?|av(?:g|erage)|mean|rand(?:om)?|nature"
        r"|dice|die|stochastic|probabilistic|[●○◯]"
    ),
}
SEAT = re.compile(r"p(?:layer)?[ _]?([1-9][0-9]?)")


@dataclass(eq=False, slots=True)
class Draft(Tree):
    """A Tree whose turns and probabilities are not yet settled."""

    at: int = 0  # its offset in the text
    kind: Kind | None = None  # only if the text says
    has_value: bool = False
    bracket: str = ""  # what opened it, if it was typed as a list

    @property
    def drafts(self) -> list["Draft"]:
        return self.children  # type: ignore[return-value]

    def all_drafts(self) -> Iterator["Draft"]:
        return cast(Iterator[Draft], self.walk())

    @property
    def is_bare(self) -> bool:
        """Whether it is only a value, with no name."""
        return self.has_value and not self.name and not self.children

    def take_value(self, other: "Draft") -> None:
        self.value, self.unknown, self.has_value = other.value, other.unknown, other.has_value


def kind_named(word: str) -> Kind | None:
    """The kind that a word such as `max`, `Minimizer`, `chance node` or `P2` plainly means."""
    word = word.strip().lower()
    if seat := SEAT.fullmatch(word):
        return int(seat[1]) - 1
    word = re.sub(r"[ _-]?(?:node|player|layer|level|turn|agent|value)$", "", word)
    return next((kind for kind, words in KINDS.items() if words.fullmatch(word)), None)


def unknown_kind(source: Source, at: int, word: str) -> Exception:
    return source.error(
        at,
        f"{word[:20]!r} is not a kind of node. Write max, min, chance or player 2, as in "
        "'B (min)'. If it is part of a name, give the kind too.",
    )


def quantity(source: Source, word: str, at: int) -> float:
    """The value of a word that matches QUANTITY."""
    if len(word) < 10 and word.isascii() and word.isdigit():  # most leaves; this is quicker
        return int(word)
    top, _, bottom = word.partition("/")
    value = source.number(top, at)
    return divided(source, value, int(bottom), at) if bottom else value


def divided(source: Source, top: float, bottom: float, at: int) -> float:
    if not bottom or not isinstance(exact(top) + exact(bottom), int | Fraction):
        raise source.error(at, "expected a fraction such as 1/2, with no 0 below and no infinity.")
    value = Fraction(exact(top)) / exact(bottom)
    source.number(f"{float(value):g}" if abs(value) < 10**200 else "1e200", at)  # too large?
    return cast(float, int(value) if value.denominator == 1 else value)


def unknown_named(word: str) -> Unknown | None:
    """The unknown that a word such as `y`, `-x` or `2x+1` stands for."""
    found = UNKNOWN.fullmatch(word)
    if not found:
        return None
    sign, times, letter, plus_sign, plus = found.groups()
    return Unknown(
        word.replace(" ", ""),
        letter,
        Fraction(times or 1) * (1 if sign in ("", "+") else -1),
        Fraction(plus or 0) * (1 if plus_sign == "+" else -1),
    )
