"""A student's typed answers: the blank form, and reading it once it is filled in."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from minimaze.trees.exercise_files import NAME
from minimaze.trees.exercises import Exercise, as_typed, set_code
from minimaze.trees.inequalities import QUOTIENT, Condition, read_condition
from minimaze.trees.pictures.marking import ROUNDING_RULE
from minimaze.trees.source import Source

VERSION = 1
MAX_ANSWER_BYTES = 4_000_000
LINE = re.compile(r"^[^\S\n]*([^\s#].*)", re.MULTILINE)  # one that is not empty or a comment
SET_CODE = re.compile(r"(?im)^[^\S\n]*#[^\S\n]*set[^\S\n]+([0-9a-f]{8})\b")
HEADING = re.compile(r"(?i)(exercise|version)\s*([0-9]{1,6})\s*[:.]?$")
CUTS = re.compile(r"(?i)(?:cuts?|pruned?)\b\s*[:=]?")
ORDER = re.compile(r"(?i)order\b\s*[:=]?")
WHEN = re.compile(r"(?i)(?<=\s)(?:when|if)\b\s*:?")
CROSSED = re.compile(r"(?i)[\s:=]*(?:cut|pruned|x)\b")
EDGE = re.compile(r"(?i)(?<![^\W\d])(?:(alpha|α)|beta|β)\s*[:=]?")
VALUE = re.compile(rf"(?:[\s:]|=(?![<>]))*(?P<sign>=?[<>]=?|≤|≥)?\s*(?:{QUOTIENT})?")
WORD = re.compile(r"(?:(?!->)[^\s,;→()])+|(->)")
PAYOFF = re.compile(r"[^\s,;:=()\[\]]+")
BLANK_LINE = re.compile(r"(version|exercise) \d+|cut:|order:|.* when:|[A-Z]+ =( +alpha = +beta =)?")
SIGNS = {"<=": "≤", "=<": "≤", "=<=": "≤", ">=": "≥", "=>": "≥", "=>=": "≥", None: "="}


@dataclass
class NodeAnswer:
    """What was written at a node. `windows` has the values listed for "alpha" and for "beta"."""

    value: float | tuple[float, ...] | None = None
    sign: str = "="  # or ≤, ≥, < or >
    windows: dict[str, list[float]] = field(default_factory=dict)


@dataclass
class TreeAnswer:
    """A student's answer to one exercise. Nodes are stored by their names, in lower case."""

    entries: dict[str, NodeAnswer] = field(default_factory=dict)
    cuts: set[str] = field(default_factory=set)
    order: list[str] = field(default_factory=list)
    conditions: dict[str, Condition] = field(default_factory=dict)


def blank_form(exercises: Sequence[Exercise], student: str = "") -> str:
    owner = f", for {student}" if student else ""
    lines = [f"version {VERSION}", f"# set {set_code(exercises)}{owner}. Keep this line."]
    for place, exercise in enumerate(exercises, start=1):
        remarks = *as_typed(exercise.problem.tree).split("\n"), exercise.rules()
        lines += ["", f"exercise {place}", *(f"# {each}" for each in remarks), *_blanks(exercise)]
    return "\n".join(lines) + "\n"


def _blanks(exercise: Exercise) -> Iterator[str]:
    if exercise.reorder:
        yield "# The leaves from left to right, once reordered, as in: order: C2 C1 B1 B2"
        yield "order:"
        return
    if letter := exercise.unknown:
        yield f"# Give the values of {letter}, as in: {letter} <= 4, or 4 < {letter} <= 6."
        yield from (f"{claim.words} when:" for claim in exercise.claims)
        return
    prunes = exercise.problem.algorithm == "alphabeta"
    if exercise.problem.algorithm == "maxn":
        example = tuple(range(1, len(exercise.problem.leaves[0].value) + 1))
        yield f"# Give the payoffs of each node, with player 1's first, as in: A = {example}"
    else:
        yield "# Give the value of each node that is examined, as in: A = 3, or C <= 2 for a bound."
    if exercise.problem.has_averages:
        yield f"# {ROUNDING_RULE}"
    if prunes:
        yield "# alpha and beta are optional: give their last values, or all their values in order."
    inner = [node.name for node in exercise.worked.tree.walk() if node.children]
    for name in sorted(inner, key=lambda name: (len(name), name)):
        yield f"{name} =" + ("        alpha =        beta =" if prunes else "")
    if prunes:
        yield "# The nodes that are never examined, as in: cut: C2 C3"
        yield "cut:"


def is_blank(text: str) -> bool:
    """Say whether a form has no answers in it."""
    return all(BLANK_LINE.fullmatch(row[1].rstrip()) for row in LINE.finditer(text))


def code_of(text: str) -> str:
    """Return the code of the set that a form was written for, or "" if it has none."""
    found = SET_CODE.search(text)
    return found[1].lower() if found else ""


def read_answers(source: Source, exercises: Sequence[Exercise]) -> list[TreeAnswer]:
    """Read an answer for each exercise. Lines before any `exercise N` belong to the first."""
    if (code := SET_CODE.search(source.text)) and code[1].lower() != set_code(exercises):
        message = "this form is for other exercises. Check it against the set that it came with."
        raise source.error(code.start(1), message)
    readers = [_AnswerReader(source, exercise) for exercise in exercises]
    current = readers[0]
    for row in LINE.finditer(source.text):
        text = row[1].partition("#")[0].rstrip()
        start, end = row.start(1), row.start(1) + len(text)
        if not (heading := HEADING.match(text)):
            current.read_line(start, end)
            continue
        place, at = int(heading[2]), start + heading.start(2)
        if heading[1].lower() == "version":
            if place != VERSION:
                raise source.error(at, f"expected version {VERSION}. Upgrade minimaze.")
        elif 1 <= place <= len(exercises):
            current = readers[place - 1]
        else:
            raise source.error(at, f"expected an exercise from 1 to {len(exercises)}.")
    return [reader.answer for reader in readers]


class _AnswerReader:
    """Reads the lines that answer one exercise."""

    def __init__(self, source: Source, exercise: Exercise) -> None:
        self.source, self.exercise, self.answer = source, exercise, TreeAnswer()
        self.names = {node.name.lower() for node in exercise.problem.tree.walk()}

    def read_line(self, start: int, end: int) -> None:
        if self.exercise.reorder:
            self._read_order(start, end)
        elif self.exercise.unknown:
            self._read_claim(start, end)
        elif cuts := CUTS.match(self.source.text, start, end):
            self.answer.cuts.update(name for name, _ in self._names(cuts.end(), end))
        else:
            self._read_node(start, end)

    def _read_order(self, start: int, end: int) -> None:
        label = ORDER.match(self.source.text, start, end)
        for name, at in self._names(label.end() if label else start, end):
            if name in self.answer.order:
                raise self.source.error(at, "expected each node once. Is 'exercise N' missing?")
            self.answer.order.append(name)

    def _read_claim(self, start: int, end: int) -> None:
        text, claims = self.source.text, [claim.words for claim in self.exercise.claims]
        when = WHEN.search(text, start, end)
        typed = " ".join(text[start : when.start()].lower().split()) if when else ""
        words = next((each for each in claims if each.lower() == typed), None)
        if not when or not words:
            message = f"expected one of the form's lines, such as '{claims[0]} when:'."
            raise self.source.error(start, message)
        if when.end() < end:
            end -= text[end - 1] == "."
            condition = read_condition(self.source, when.end(), end, self.exercise.unknown)
            if self.answer.conditions.setdefault(words, condition) != condition:
                raise self.source.error(start, "expected one answer to this. Join two with 'or'.")

    def _read_node(self, start: int, end: int) -> None:
        word = NAME.match(self.source.text, start, end)
        name = self._name(word[0] if word else "", start)
        assert word
        after = word.end()
        if CROSSED.match(self.source.text, after, end):
            self.answer.cuts.add(name)
            return
        if self.exercise.problem.algorithm == "maxn":
            entry = NodeAnswer(self._payoffs(after, end))
        else:
            entry = self._entry(after, end)
        if entry != NodeAnswer() and self.answer.entries.setdefault(name, entry) != entry:
            message = "expected one answer for this node. Is a line 'exercise N' missing?"
            raise self.source.error(start, message)

    def _names(self, start: int, end: int) -> Iterator[tuple[str, int]]:
        for word in NAME.finditer(self.source.text, start, end):
            typed = word[0].lower()
            if typed in self.names or typed not in ("none", "-", "and"):
                yield self._name(typed, word.start()), word.start()

    def _name(self, typed: str, at: int) -> str:
        for name in (typed.lower(), typed.lower().removesuffix(".")):
            if name in self.names:
                return name
        message = "expected the name of a node of this tree, such as A. Put # before other remarks."
        raise self.source.error(at, message)

    def _entry(self, start: int, end: int) -> NodeAnswer:
        text = self.source.text
        edges = list(EDGE.finditer(text, start, end))
        stops = [*(edge.start() for edge in edges), end]
        value = VALUE.match(text, start, stops[0])
        assert value  # every part of the pattern is optional
        if WORD.search(text, value.end(), stops[0]):
            message = "expected a number such as 3 or 2.5, and then only 'alpha =' or 'beta ='."
            raise self.source.error(value.end(), f"{message} Give each node a line of its own.")
        entry = NodeAnswer(sign=SIGNS.get(value["sign"], value["sign"]))
        if value["top"]:
            entry.value = self._number(value.start("top"), value.end())
        for edge, (_, stop) in zip(edges, pairwise(stops), strict=True):
            for word in WORD.finditer(text, edge.end(), stop):
                if not word[1]:
                    listed = entry.windows.setdefault("alpha" if edge[1] else "beta", [])
                    listed.append(self._number(*word.span()))
        return entry

    def _payoffs(self, start: int, end: int) -> tuple[float, ...] | None:
        words = PAYOFF.finditer(self.source.text, start, end)
        payoffs = tuple(self._number(*word.span()) for word in words)
        players = len(self.exercise.problem.leaves[0].value)
        if payoffs and len(payoffs) != players:
            raise self.source.error(start, f"expected {players} payoffs, one for each player.")
        return payoffs or None

    def _number(self, start: int, end: int) -> float:
        found = re.fullmatch(QUOTIENT, self.source.text[start:end])
        if not found:
            raise self.source.error(start, "expected a number, inf or -inf.")
        top = self.source.number(found["top"], start)
        return top / self.source.number(found["bottom"] or "1", start)
