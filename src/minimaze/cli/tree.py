"""Work a typed-in game tree: its values, alpha and beta, the cuts and the best move.

  minimaze tree "[[3,12,8],[2,4,6],[14,5,2]]" --steps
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
from dataclasses import replace
from math import inf
from pathlib import Path

from minimaze.cli import _tree_reports, _trees
from minimaze.cli._tree_reports import TreeReport
from minimaze.cli._trees import say
from minimaze.common.files import decode, read_text
from minimaze.common.flagtypes import decimal, whole
from minimaze.common.outputs import check_outputs, protect_inputs
from minimaze.common.progress import notice
from minimaze.errors import LimitError, MinimazeError
from minimaze.search import CHANCE, MIN, Player
from minimaze.search.algorithms import ALGORITHMS, ORDERS
from minimaze.search.mcts import MAX_ROUNDS
from minimaze.search.solver import MAX_NODES
from minimaze.trees.notations.draft import QUANTITY, quantity
from minimaze.trees.parse import MAX_TREE_BYTES, read_tree
from minimaze.trees.source import Source, TooManyNodesError
from minimaze.trees.tree import Problem, Tree, to_depth
from minimaze.trees.unknowns import letters_of
from minimaze.views.trees import WRITERS
from minimaze.views.trees.figure import MAX_DRAWN
from minimaze.views.trees.rounds import MAX_TOLD
from minimaze.views.trees.scene import story_of
from minimaze.views.trees.text import text_document

FILE_NAME = re.compile(
    r"[^\[({\n][^\n]*\.[A-Za-z]\w*|[^\W\d][\w ]*|(?![0-9]+/[0-9])[\w.~:]*[/\\].*"
)
ROUNDS = 1_000
MAX_PRINTED = 8  # pictures, unless steps are asked for


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "tree", nargs="+", metavar="TEXT|FILE", help="the tree, its file, or - to pipe it in"
    )
    _trees.add_rules(parser, (*ORDERS, "best", "worst"), (*ALGORITHMS, "maxn", "mcts"))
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
        help="search to depth 1, 2 and so on, each time in the order that the last found best",
    )
    add("--rounds", type=whole(1, MAX_ROUNDS), metavar="N", help=f"mcts: its rounds ({ROUNDS:,})")
    add("--exploration", type=decimal(0), metavar="C", help="mcts: the weight of its bonus")
    add("--seed", type=whole(0), metavar="N", help="mcts: the seed of its playouts (0)")
    _trees.add_outputs(parser)
    parser.add_argument("--steps", action="store_true", help="tell the search line by line")
    parser.add_argument("--blank", action="store_true", help="draw it unworked, to be filled in")


def _bound(word: str) -> float:
    try:
        if re.fullmatch(QUANTITY, word):
            return quantity(Source(word, "it"), word, 0)
    except MinimazeError:
        pass
    raise argparse.ArgumentTypeError(f"expected a number such as 10, 1/2 or inf, not {word!r}")


def run(options: argparse.Namespace) -> int:
    _check_flags(options)
    check_outputs(options.output, WRITERS)
    report = _work(_read(options), options)
    if (options.output or options.steps) and not report.pictures:
        raise LimitError("the cases are too many to draw or tell. Drop -o and --steps.")
    for output in options.output:
        _trees.save(output, report.pictures)
    stories = [story_of(each).steps for each in report.pictures] if options.steps else []
    if options.json:
        _trees.say_json(report.as_json([[step.text for step in steps] for steps in stories]))
        return 0
    is_printed = options.steps or len(report.pictures) <= MAX_PRINTED
    if not report.pictures:
        notice(
            f"The tree is not drawn: the limit is {MAX_DRAWN:,} nodes, or ten times that in all."
        )
    elif not (is_printed or options.output):
        notice(f"To see all {len(report.pictures)} pictures, add --steps or -o FILE.")
    for place, picture in enumerate(report.pictures if is_printed else ()):
        if stories:
            if picture.title:
                say(f"{picture.title}\n")
            say("".join(f"{n:>3}. {step.text}\n" for n, step in enumerate(stories[place], start=1)))
        if not options.output:
            say(text_document([picture]))
    for line in report.summary:
        say(line)
    return 0


def _check_flags(options: argparse.Namespace) -> None:
    is_mcts, prunes = options.algorithm == "mcts", options.prune_chance or options.bounds
    if options.blank and (options.steps or options.json):
        raise MinimazeError("--blank hides the answer, so drop --steps and --json.")
    if not is_mcts and (options.rounds, options.exploration, options.seed) != (None, None, None):
        raise MinimazeError("--rounds, --exploration and --seed belong to --algorithm mcts.")
    if is_mcts and (options.order != "ltr" or options.deepen):
        raise MinimazeError("mcts chooses its own order and depth, so drop --order and --deepen.")
    if is_mcts and options.steps and (options.rounds or ROUNDS) > MAX_TOLD:
        raise LimitError(f"--steps tells at most {MAX_TOLD:,} rounds. Give fewer --rounds.")
    if prunes and options.algorithm not in ("alphabeta", "expectimax"):
        raise MinimazeError(f"{options.algorithm} makes no cuts. Drop --prune-chance and --bounds.")
    if options.bounds and options.bounds[0] >= options.bounds[1]:
        raise MinimazeError("--bounds takes the lowest value and then a higher one, as in 0 10.")
    if options.deepen and (options.order not in ORDERS or options.depth == 0):
        raise MinimazeError("--deepen starts at depth 1, from --order ltr or rtl.")


def _read(options: argparse.Namespace) -> Tree:
    argument = " ".join(options.tree)  # a tree typed without quotes comes in pieces
    is_file = os.path.isfile(argument) or FILE_NAME.fullmatch(argument)  # noqa: PTH113
    path = Path(argument) if is_file else None
    protect_inputs(options.output, [path] if path else [])
    text = read_text(path, MAX_TREE_BYTES) if path else _typed(argument)
    name = str(path or "the tree")
    must_draw = options.output or options.steps or options.blank or options.deepen
    try:
        tree, doubts = read_tree(
            text,
            Player(options.root) if options.root else None,
            name=name,
            max_nodes=MAX_DRAWN if must_draw else MAX_NODES,
            payoffs=options.algorithm == "maxn",
        )
    except TooManyNodesError:
        if not must_draw:
            raise
        raise LimitError(
            f"{name} is over the limit of {MAX_DRAWN:,} nodes to draw or tell. "
            "Draw one subtree, or drop -o, --steps, --blank and --deepen to get its value and cuts."
        ) from None
    is_whole = options.depth is None and not (options.deepen or options.blank)
    if is_whole and any(node.is_static for node in tree.walk()):
        doubts.append("the values on inner nodes are static values, used only with --depth N.")
    for doubt in doubts:
        notice(f"notice: {doubt}")
    return tree


def _typed(argument: str) -> str:
    typed = sys.stdin.buffer.read(MAX_TREE_BYTES + 1) if argument == "-" else os.fsencode(argument)
    if len(typed) > MAX_TREE_BYTES:
        raise LimitError(f"the tree is over the limit of {MAX_TREE_BYTES:,} bytes.")
    return decode(typed, "the tree").text


def _work(tree: Tree, options: argparse.Namespace) -> TreeReport:
    problem = _problem(tree, options)
    if options.depth is not None and not options.deepen:
        problem = replace(problem, tree=to_depth(tree, options.depth))
    has_unknowns = any(leaf.unknown for leaf in problem.leaves)
    reporter = _tree_reports.TreeReporter(tree, options.algorithm, options.depth)
    if has_unknowns and (
        options.deepen or options.order not in ORDERS or options.algorithm == "mcts"
    ):
        raise MinimazeError(
            "mcts, --deepen and --order best or worst need a number at every leaf, "
            f"but {letters_of(problem.tree)[0]} is an unknown."
        )
    if options.blank:
        return reporter.blank(problem)
    if options.algorithm == "mcts":
        rounds, seed = options.rounds or ROUNDS, options.seed or 0
        return reporter.rounds(problem, rounds, seed, options.exploration)
    if has_unknowns:
        return reporter.cases(
            problem, draws=bool(options.output or options.steps or not options.json)
        )
    if options.deepen:
        return reporter.passes(problem)
    if options.order not in ORDERS:
        return reporter.reordered(problem, options.order)
    return reporter.plain(problem)


def _problem(tree: Tree, options: argparse.Namespace) -> Problem:
    problem = Problem(
        tree,
        "minimax" if options.algorithm == "mcts" else options.algorithm,
        options.order if options.order in ORDERS else "ltr",
        options.ties,
    )
    if not (options.prune_chance or options.bounds):
        return problem
    if problem.min_is_random:  # only alpha-beta cuts, so it is told where chance moves
        for node in tree.walk():
            node.player = CHANCE if node.player is MIN else node.player
    low, high = options.bounds or (-inf, inf)
    return replace(problem, algorithm="alphabeta", bounds=(low, high))
