"""What `tree`, `solve` and `exercise` share."""

import argparse
import json
import sys
from collections.abc import Sequence
from fractions import Fraction
from math import inf
from pathlib import Path
from typing import Any

from minimaze.common.outputs import save_output
from minimaze.common.symbols import for_console
from minimaze.search.algorithms import ALGORITHMS, TIES
from minimaze.views.trees import WRITERS
from minimaze.views.trees.figure import Picture

SYNONYMS = {"lefttoright": "ltr", "righttoleft": "rtl", "max^n": "maxn", "uct": "mcts"}


def plain_word(text: str) -> str:
    """So that Alpha-Beta is alphabeta, and right-to-left is rtl."""
    word = text.lower().replace("-", "").replace("_", "")
    return SYNONYMS.get(word, word)


def add_rules(
    parser: argparse.ArgumentParser, orders: Sequence[str], algorithms: Sequence[str] = ALGORITHMS
) -> None:
    group = parser.add_argument_group("how the tree is worked")
    for flag, choices, default, summary in (
        ("--algorithm", algorithms, "alphabeta", "default: alphabeta"),
        ("--order", orders, "ltr", "children left to right (default) or right to left"),
        ("--ties", TIES, "cut", "cut when alpha >= beta (default), or only when alpha > beta"),
        ("--root", ("max", "min"), None, "who moves first (default: max)"),
    ):
        group.add_argument(flag, type=plain_word, choices=choices, default=default, help=summary)


def add_outputs(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        action="append",
        default=[],
        metavar="FILE",
        help="draw the tree as .txt, .svg, .tex or .html; may be repeated",
    )
    parser.add_argument("--json", action="store_true", help="print the result as JSON")


def save(path: Path, pictures: Sequence[Picture]) -> None:
    save_output(path, WRITERS[path.suffix.lower()](pictures))


def say(text: str = "") -> None:
    print(for_console(text, sys.stdout.encoding))


def say_json(facts: dict[str, Any]) -> None:
    print(json.dumps(facts))


def json_number(value: float | Fraction) -> float | str:
    """JSON has no infinity, so that is the string "inf" or "-inf"."""
    if abs(value) == inf:
        return str(value)
    return int(value) if value == int(value) else float(value)


def some_of(names: Sequence[str], between: str = ", ", most: int = 20) -> str:
    more = f" and {len(names) - most:,} more (--json lists all)" if len(names) > most else ""
    return (between.join(names[:most]) or "none") + more
