"""The flags and the printing that `tree`, `solve` and `exercise` share."""

import argparse
import json
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from minimaze.common.options import decimal, whole
from minimaze.common.outputs import save_output
from minimaze.common.progress import notice
from minimaze.common.words import for_console
from minimaze.errors import MinimazeError
from minimaze.search.algorithms import TIES
from minimaze.search.mcts import MAX_ROUNDS
from minimaze.trees.notations import read_shape
from minimaze.trees.pictures import WRITERS
from minimaze.trees.pictures.writers import text_document
from minimaze.trees.results import TreeReport

MAX_PRINTED = 8  # pictures, unless steps are asked for
SYNONYMS = {"lefttoright": "ltr", "righttoleft": "rtl", "max^n": "maxn", "uct": "mcts"}


def normalize_choice(text: str) -> str:
    """Return our spelling of a choice: Alpha-Beta is alphabeta, and right-to-left is rtl."""
    word = text.lower().replace("-", "").replace("_", "")
    return SYNONYMS.get(word, word)


def add_rules(
    parser: argparse.ArgumentParser, orders: Sequence[str], algorithms: Sequence[str]
) -> None:
    group = parser.add_argument_group("how the tree is worked")
    for flag, choices, default, summary in (
        ("--algorithm", algorithms, "alphabeta", "default: alphabeta"),
        ("--order", orders, "ltr", "children left to right (default) or right to left"),
        ("--ties", TIES, "cut", "cut when alpha >= beta (default), or only when alpha > beta"),
        ("--root", ("max", "min"), None, "who moves first (default: max)"),
    ):
        group.add_argument(
            flag, type=normalize_choice, choices=choices, default=default, help=summary
        )


def add_mcts(add: Callable[..., object], default_rounds: int) -> None:
    rounds = whole(1, MAX_ROUNDS)
    add("--rounds", type=rounds, metavar="N", help=f"mcts: how many rounds ({default_rounds:,})")
    add("--exploration", type=decimal(0), metavar="C", help="mcts: the exploration constant")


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


def shape(text: str) -> tuple[int, ...]:
    try:
        return read_shape(text)
    except MinimazeError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def wants_picture(options: argparse.Namespace) -> bool | None:
    """Return the `draw` of a report: True for -o, False for --json alone, and otherwise None."""
    return True if options.output else False if options.json else None


def show(report: TreeReport, options: argparse.Namespace) -> None:
    """Write the files that -o names, and print the report."""
    for message in report.notices:
        notice(f"notice: {message}")
    for path in options.output:
        ending = path.suffix.lower()
        save_output(path, report.page() if ending == ".html" else WRITERS[ending](report.pictures))
    if options.json:
        print(json.dumps(report.facts))
        return
    if report.steps:
        for picture, steps in zip(report.pictures, report.steps, strict=True):
            if picture.title:
                say(f"{picture.title}\n")
            say("".join(f"{place:>3}. {step}\n" for place, step in enumerate(steps, start=1)))
            if not options.output:
                say(text_document([picture]))
    elif len(report.pictures) > MAX_PRINTED and not options.output:
        notice(f"To see all {len(report.pictures)} pictures, add --steps or -o FILE.")
    elif report.pictures and not options.output:
        say(text_document(report.pictures))
    for line in report.summary:
        say(line)


def say(text: str = "") -> None:
    print(for_console(text, sys.stdout.encoding))
