"""Work a typed-in game tree: its values, alpha and beta, the cuts and the best move.

  minimaze tree "[[3,12,8],[2,4,6],[14,5,2]]" --steps
  minimaze tree "3 5 6 9" --shape 2x2 --blank -o practice.html
  minimaze tree homework.txt --order rtl -o answer.html
  minimaze tree "[[4,9],[y,6]]"
  minimaze tree "[[(4,1),(2,6)],[(3,5),(7,2)]]" --algorithm maxn

A tree is nested lists, an indented outline whose lines are MOVE: NAME (KIND) = VALUE, a drawing
of one, Python or JSON. A leaf may be an unknown, such as y.
"""

import argparse
import os
import re
import sys
from contextlib import suppress
from dataclasses import fields
from pathlib import Path

from minimaze.cli import _trees
from minimaze.common.files import decode, read_text
from minimaze.common.options import whole
from minimaze.common.outputs import check_outputs, protect_inputs
from minimaze.errors import LimitError, MinimazeError
from minimaze.search import Player
from minimaze.trees.notations import MAX_TREE_BYTES
from minimaze.trees.notations.tokens import TokenKind, number_of, words_of
from minimaze.trees.pictures import WRITERS
from minimaze.trees.reports import ALGORITHMS, ORDERS, ROUNDS, TreeOptions, work_tree
from minimaze.trees.source import Source

FILE_NAME = re.compile(
    r"[^\[({\n][^\n]*\.[A-Za-z]\w*|[^\W\d][\w ]*|(?![0-9]+/[0-9])[\w.~:]*[/\\].*"
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "tree", nargs="+", metavar="TEXT|FILE", help="the tree, its file, or - to pipe it in"
    )
    parser.add_argument(
        "--shape",
        type=_trees.shape,
        help="for a row of leaves: the children at each level, as in 2x3",
    )
    _trees.add_rules(parser, ORDERS, ALGORITHMS)
    add = parser.add_argument_group("chance, depth and Monte Carlo search").add_argument
    add("--prune-chance", action="store_true", help="cut at chance nodes and below them")
    add(
        "--bounds",
        nargs=2,
        type=_bound,
        metavar=("LOW", "HIGH"),
        help="the range of the leaves, which allows more cuts; turns on --prune-chance",
    )
    add("--depth", type=whole(0), metavar="N", help="stop after N moves, at the static values")
    add(
        "--deepen",
        "--iterative-deepening",
        action="store_true",
        help="search to depth 1, 2 and so on, each time with the last search's best moves first",
    )
    _trees.add_mcts(add, ROUNDS)
    add("--seed", type=whole(0), metavar="N", help="mcts: the random seed (0)")
    _trees.add_outputs(parser)
    parser.add_argument("--steps", action="store_true", help="list the steps of the search")
    parser.add_argument(
        "--blank",
        action="store_true",
        help="draw it without its answer; an .html page checks yours",
    )


def _bound(word: str) -> float:
    with suppress(MinimazeError):
        match words_of(word):
            case [token] if token.kind is TokenKind.NUMBER:
                return number_of(Source(word, "it"), token)
    raise argparse.ArgumentTypeError(f"expected a number such as 10, 1/2 or inf, not {word!r}")


def run(options: argparse.Namespace) -> int:
    if options.blank and (options.steps or options.json):
        raise MinimazeError("--blank hides the answer, so drop --steps and --json.")
    options.root = options.root and Player(options.root)
    chosen = TreeOptions(**{each.name: getattr(options, each.name) for each in fields(TreeOptions)})
    check_outputs(options.output, WRITERS)
    text, name = _read(options)
    _trees.show(work_tree(text, chosen, name, draw=_trees.wants_picture(options)), options)
    return 0


def _read(options: argparse.Namespace) -> tuple[str, str]:
    """Return the tree's text, and the name that messages give it."""
    argument = " ".join(options.tree)  # a tree typed without quotes comes in pieces
    looks_like_file, is_row = FILE_NAME.fullmatch(argument), options.shape and " " in argument
    if os.path.isfile(argument) or (looks_like_file and not is_row):  # noqa: PTH113
        path = Path(argument)
        protect_inputs(options.output, [path])
        return read_text(path, MAX_TREE_BYTES), str(path)
    typed = sys.stdin.buffer.read(MAX_TREE_BYTES + 1) if argument == "-" else os.fsencode(argument)
    if len(typed) > MAX_TREE_BYTES:
        raise LimitError(f"the tree is over the limit of {MAX_TREE_BYTES:,} bytes.")
    return decode(typed, "the tree").text, "the tree"
