"""What every notation shares: the tokenizer, the meanings of tokens, and the draft of a node."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum
from fractions import Fraction
from math import inf
from typing import cast

from minimaze.search import CHANCE, MAX, MIN, Player
from minimaze.trees.source import LARGEST_NUMBER, MINUS, Source
from minimaze.trees.source import NUMBER as PLAIN_NUMBER
from minimaze.trees.tree import Tree, Unknown, exact

NodeKind = Player | int  # a number is a player under maxn, counted from 0
CLOSERS = {"[": "]", "(": ")", "{": "}"}
KINDS = {
    MAX: re.compile(r"max(?:imum|imi[sz](?:e|er|ing))?|[▲△]"),
    MIN: re.compile(r"min(?:i|imum|imi[sz](?:e|er|ing))?|[▼▽]"),
    CHANCE: re.compile(
        r"chance|exp(?:ect(?:ed|ation|ancy|imax|i)?)?|av(?:g|erage)|mean|rand(?:om)?|nature"
        r"|dice|die|stochastic|probabilistic|[●○◯]"
    ),
}
_SIGN, _DECIMAL = f"[+{re.escape(MINUS)}]", r"[0-9]{1,20}(?:\.[0-9]{1,20})?"
_END = r"(?!\w|\.[0-9]|\*[^\W\d])"
_BRANCH = r"[├└╰┣┗╠╚][─━═┬-]*>?|[|+`\\](?:-+(?= )|--+|_+)>?"
_LETTER = r"[A-Za-zα-ω](?:_?[0-9]{1,2})?|\?"
UNKNOWN = re.compile(
    rf"({_SIGN}?)(?:({_DECIMAL})\*?)?({_LETTER})(?:( {_SIGN} |{_SIGN})({_DECIMAL}))?"
)


class TokenKind(Enum):
    """The kinds of token, each with its pattern. The first that matches wins."""

    # The start of a line, with its indent and any drawn branch such as ├──.
    LINE = rf"^(?:[^\S\n]|[│┃║|](?![-_]))*(?:{_BRANCH})?[^\S\n]*"
    # A # within a name, as in `C#` and `Move #1`, starts no comment.
    COMMENT = r"(?:(?<![^\s,;()\[\]{}0-9])(?!(?<=[^\W\d] )#[0-9])#|(?<!\S)//).*"
    NUMBER = (
        rf"(?:{PLAIN_NUMBER}(?: ?/ ?[0-9]{{1,20}}| ?%)?|{_SIGN}?(?:math|np)\.inf){_END}"
        rf"""|{_SIGN}?float\(['"][-+]?(?ai:inf(?:inity)?)['"]\)"""
    )
    STRING = (  # a quote before a bracket is Lisp's, or a shell's
        r"(?s:\"{3}.*?\"{3}|'{3}.*?'{3})|['‘](?![(\[]).*?['’]"
        r'|["“](?![(\[])(?:\\.|[^"”\\\n])*["”]'
    )
    WORD = rf"w\.p\.|{UNKNOWN.pattern}{_END}(?![.']\w)|\w+(?:[.']\w+)*"
    SYMBOL = r"->|\S"


@dataclass(slots=True)
class Token:
    kind: TokenKind
    text: str
    at: int  # its offset in the text

    @property
    def end(self) -> int:
        return self.at + len(self.text)


@dataclass(eq=False, slots=True)
class Draft(Tree):
    """A node as it was typed. Its player and its probability are not yet decided."""

    at: int = 0  # its offset in the text
    kind: NodeKind | None = None  # only if the text gives one
    has_value: bool = False
    bracket: str = ""  # what opened it, if it was typed as a list

    @property
    def drafts(self) -> list["Draft"]:
        return self.children  # type: ignore[return-value]

    @property
    def is_bare(self) -> bool:
        """Whether it is only a value, with no name."""
        return self.has_value and not self.name and not self.children

    def inner_nodes(self) -> list["Draft"]:
        nodes = [self] if self.children else []
        for node in nodes:
            nodes += [child for child in node.drafts if child.children]
        return nodes

    def take_value(self, other: "Draft") -> None:
        self.value, self.unknown, self.has_value = other.value, other.unknown, other.has_value

    @property
    def is_tuple(self) -> bool:
        """Whether it is a list of two or more numbers and nothing else."""
        if not self.bracket or self.kind is not None or self.has_value or len(self.children) < 2:
            return False
        return all(
            c.is_bare and not (c.move or c.unknown or type(c.value) is tuple) for c in self.drafts
        )

    def fold_payoffs(self) -> None:
        """If it is a list of numbers, make it one leaf with those payoffs."""
        if self.is_tuple:
            self.value, self.has_value = tuple(leaf.value for leaf in self.children), True
            self.children = []


_KINDS_BY_NAME = {**TokenKind.__members__, "COMMON": TokenKind.SYMBOL}
_LINE, *_OTHERS = (f"(?P<{kind.name}>{kind.value})" for kind in TokenKind)
# For speed, spaces, brackets and commas are settled before the long patterns are tried.
_TOKEN = re.compile(rf"{_LINE}|(?P<COMMON>[][(){{}},])|(?=\S)(?:{'|'.join(_OTHERS)})", re.MULTILINE)


def tokenize(text: str) -> Iterator[Token]:
    """Yield the tokens of a text, without its comments and empty lines.

    >>> [token.text for token in tokenize("heads 1/2: B (min) = -2x+1  # a leaf")]
    ['', 'heads', '1/2', ':', 'B', '(', 'min', ')', '=', '-2x+1']
    """
    line = None
    for found in _TOKEN.finditer(text):
        token = Token(_KINDS_BY_NAME[found.lastgroup or ""], found[0], found.start())
        if token.kind is TokenKind.LINE:
            line = token
        elif token.kind is not TokenKind.COMMENT:
            if line:
                yield line
                line = None
            yield token


def words_of(label: str) -> list[Token]:
    """Return the tokens of a name or a move."""
    return [token for token in tokenize(label) if token.kind is not TokenKind.LINE]


def joined(tokens: list[Token]) -> str:
    """Return tokens as text, with one space wherever they were apart."""
    if len(tokens) == 1:
        return tokens[0].text
    ends = [token.end for token in tokens[:1] + tokens]
    return "".join(" " * (t.at > end) + t.text for t, end in zip(tokens, ends, strict=False))


def number_of(source: Source, token: Token) -> float:
    """Return the value of a NUMBER token."""
    word = token.text
    if len(word) < 10 and word.removeprefix("-").isdigit():  # most leaves; this is quicker
        return int(word)
    if "float" in word or ".inf" in word:
        return -inf if sum(map(word.count, MINUS)) % 2 else inf
    if "%" in word:
        raise source.error(token.at, "expected a number. A percentage can only be a probability.")
    top, _, bottom = word.partition("/")
    value = source.number(top.strip(), token.at)
    if not bottom:
        return value
    if not int(bottom) or abs(value) > LARGEST_NUMBER:
        raise source.error(
            token.at, "expected a fraction such as 1/2, with no 0 below and no infinity."
        )
    fraction = Fraction(exact(value)) / int(bottom)
    return cast(float, int(fraction) if fraction.denominator == 1 else fraction)


def fraction_of(token: Token) -> Fraction | None:
    """Return a finite number or a percentage as a fraction, and any other token as None."""
    found = re.fullmatch(
        r"(-?[0-9.]{1,30}(?:[eE]-[0-9]{1,2})?) ?(?:/ ?0*([1-9][0-9]*)|(%))?", token.text
    )
    if token.kind is not TokenKind.NUMBER or not found:
        return None
    return Fraction(found[1]) / (100 if found[3] else int(found[2] or 1))


def is_probability(token: Token) -> bool:
    """Say whether a token looks like a probability: 0.4, 2/5 or 40%, but not 0 or 1."""
    value = fraction_of(token)
    return value is not None and (
        "%" in token.text or (0 <= value <= 1 and not token.text.isdigit())
    )


def unknown_named(word: str) -> Unknown | None:
    """Return the unknown that a word such as `y`, `-x` or `2x+1` stands for."""
    if not (found := UNKNOWN.fullmatch(word)):
        return None
    sign, times, letter, plus_sign, plus = found.groups("")
    return Unknown(
        word.replace(" ", ""),
        letter,
        Fraction(times or 1) * (1 if sign in ("", "+") else -1),
        Fraction(plus or 0) * (1 if "+" in plus_sign else -1),
    )


def kind_named(word: str) -> NodeKind | None:
    """Return the kind of node that a word such as `max`, `chance node` or `P2` means."""
    word = word.strip().lower()
    if seat := re.fullmatch(r"p(?:layer)?[ _]?([1-9][0-9]?)", word):
        return int(seat[1]) - 1
    word = re.sub(r"[ _-]?(?:node|player|layer|level|turn|agent|value)$", "", word)
    return next((kind for kind, words in KINDS.items() if words.fullmatch(word)), None)


def unknown_kind(source: Source, at: int, word: str) -> Exception:
    return source.error(
        at,
        f"{word[:20]!r} is not a kind of node. Write max, min, chance or player 2, as in "
        "'B (min)'. If it is part of a name, give the kind too.",
    )
