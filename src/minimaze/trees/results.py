"""What working a tree or solving a game returns, and how its values are written in JSON."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from math import inf
from typing import Any

from minimaze.trees.inequalities import Linear
from minimaze.trees.pictures.figure import Picture, number
from minimaze.trees.pictures.page import html_document
from minimaze.trees.tree import Tree

Facts = dict[str, Any]  # a JSON object


@dataclass
class TreeReport:
    """The result of working a tree or solving a game.

    `parts` has the facts of each picture, if there are several. `steps` has each picture's steps,
    if they were asked for.
    """

    pictures: list[Picture]
    summary: list[str] = field(default_factory=list)
    facts: Facts = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)
    parts: list[Facts] = field(default_factory=list)
    steps: list[list[str]] = field(default_factory=list)

    def page(self) -> str:
        """Return the pictures and the summary as a web page, or "" if nothing is drawn."""
        return html_document(self.pictures, summary=self.summary) if self.pictures else ""


def value_text(value: Linear | float) -> str:
    return str(value) if isinstance(value, Linear) else number(value)


def json_value(value: Any) -> Any:
    if isinstance(value, Linear):
        return str(value) if value.terms else json_number(value.number)
    return list(map(json_number, value)) if isinstance(value, tuple) else json_number(value)


def json_tree(tree: Tree) -> Any:
    return list(map(json_tree, tree.children)) if tree.children else json_number(tree.value)


def json_number(value: float | Fraction) -> float | str:
    """Return a number for JSON, in which infinity is the string "inf" or "-inf"."""
    if abs(value) == inf:
        return str(value)
    return int(value) if value == int(value) else float(value)


def join_first(names: Sequence[str], between: str = ", ", most: int = 20) -> str:
    """Join the first `most` names, and count the rest."""
    more = f" and {len(names) - most:,} more (--json lists all)" if len(names) > most else ""
    return (between.join(names[:most]) or "none") + more
