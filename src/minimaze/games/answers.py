"""A student's typed answers: the blank form, and reading it once it is filled in."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from minimaze.games.exercises import NAME, as_typed
from minimaze.games.source import LINE, NUMBER, Source
from minimaze.games.tree import Problem
from minimaze.search import Bound

VERSION = 1
MAX_ANSWER_BYTES = 4_000_000
HEADING = re.compile(r"(?i)(exercise|version)\s*([0-9]{1,6})\s*[:.]?$")
CUTS = re.compile(r"(?i)(?:cuts?|pruned?)\b\s*[:=]?")
CROSSED = re.compile(r"(?i)[\s:=]*(?:cut|pruned|x)\b")
EDGE = re.compile(r"(?i)(?<![^\W\d])(?:(alpha|α)|beta|β)\s*[:=]?")
VALUE = re.compile(rf"[\s:=]*(?P<sign><=?|>=?|≤|≥)?\s*(?:(?P<number>{NUMBER})(?:/([1-9]\d*))?)?")
WORD = re.compile(r"(?:(?!->)[^\s,;→()])+|(->)")
BLANK_LINE = re.compile(r"(version|exercise) \d+|cut:|[A-Z]+ =( +alpha = +beta =)?")
BOUNDS = {"<": Bound.AT_MOST, "≤": Bound.AT_MOST, ">": Bound.AT_LEAST, "≥": Bound.AT_LEAST}


@dataclass
class Entry:
    """What was written at a node. `windows` has the values listed for "alpha" and for "beta"."""

    value: float | tuple[float, ...] | None = None
    bound: Bound = Bound.EXACT
    windows: dict[str, list[float]] = field(default_factory=dict)


@dataclass
class Answer:
    """Nodes are known by their names in lower case."""

    entries: dict[str, Entry] = field(default_factory=dict)
    cuts: set[str] = field(default_factory=set)


def blank_form(problems: Sequence[Problem]) -> str:
    lines = [
        f"version {VERSION}",
        "# Give the value of each node that is examined, as in: A = 3, or C <= 2 for a bound.",
    ]
    for place, problem in enumerate(problems, start=1):
        prunes = problem.algorithm == "alphabeta"
        lines += ["", f"exercise {place}", f"# {as_typed(problem.tree)}", f"# {problem.rules()}"]
        if prunes:
            lines.append("# alpha and beta are optional: their last values, or all in turn.")
        inner = [node.name for node in problem.tree.walk() if node.children]
        for name in sorted(inner, key=lambda name: (len(name), name)):
            lines.append(f"{name} =" + ("        alpha =        beta =" if prunes else ""))
        if prunes:
            lines += ["# The nodes that are never examined, as in: cut: C2 C3", "cut:"]
    return "\n".join(lines) + "\n"


def is_blank(text: str) -> bool:
    """Whether a form is still as `blank_form` wrote it."""
    return all(BLANK_LINE.fullmatch(row[2].rstrip()) for row in LINE.finditer(text))


def read_answers(source: Source, problems: Sequence[Problem]) -> list[Answer]:
    """An answer for each problem. Lines before any `exercise N` belong to the first."""
    answers = [Answer() for _ in problems]
    names = [{node.name.lower() for node in problem.tree.walk()} for problem in problems]
    current = 0
    for row in LINE.finditer(source.text):
        text = row[2].partition("#")[0].rstrip()
        start, end = row.start(2), row.start(2) + len(text)
        if heading := HEADING.match(text):
            place, at = int(heading[2]), start + heading.start(2)
            if heading[1].lower() == "version":
                if place != VERSION:
                    raise source.error(at, f"expected version {VERSION}. Upgrade minimaze.")
            elif 1 <= place <= len(problems):
                current = place - 1
            else:
                raise source.error(at, f"expected an exercise from 1 to {len(problems)}.")
        elif cuts := CUTS.match(text):
            for word in NAME.finditer(source.text, start + cuts.end(), end):
                if word[0].lower() not in ("none", "-", "and"):
                    answers[current].cuts.add(_name(source, word, word.start(), names[current]))
        else:
            name = _name(source, NAME.match(source.text, start, end), start, names[current])
            if CROSSED.match(source.text, start + len(name), end):
                answers[current].cuts.add(name)
                continue
            entry = _read_entry(source, start + len(name), end)
            if entry != Entry() and answers[current].entries.setdefault(name, entry) != entry:
                message = "expected one answer for this node. Is a line 'exercise N' missing?"
                raise source.error(start, message)
    return answers


def _name(source: Source, word: re.Match[str] | None, at: int, names: set[str]) -> str:
    typed = word[0].lower() if word else ""
    for name in (typed, typed.removesuffix(".")):
        if name in names:
            return name
    message = "expected the name of a node of this tree, such as A. Put # before other remarks."
    raise source.error(at, message)


def _read_entry(source: Source, start: int, end: int) -> Entry:
    edges = list(EDGE.finditer(source.text, start, end))
    stops = [*(edge.start() for edge in edges), end]
    value = VALUE.match(source.text, start, stops[0])
    assert value  # every part of the pattern is optional
    if WORD.search(source.text, value.end(), stops[0]):
        message = "expected a number such as 3 or 2.5, and then only 'alpha =' or 'beta ='."
        message += " Give each node a line of its own."
        raise source.error(value.end(), message)
    entry = Entry(bound=BOUNDS.get((value["sign"] or "=")[0], Bound.EXACT))
    if value["number"]:
        entry.value = source.number(value["number"], value.start("number"))
        if value[3]:
            entry.value /= source.number(value[3], value.start(3))
    for edge, (_, stop) in zip(edges, pairwise(stops), strict=True):
        for word in WORD.finditer(source.text, edge.end(), stop):
            if re.fullmatch(NUMBER, word[0]):
                listed = entry.windows.setdefault("alpha" if edge[1] else "beta", [])
                listed.append(source.number(word[0], word.start()))
            elif not word[1]:
                raise source.error(word.start(), "expected a number, inf or -inf.")
    return entry
