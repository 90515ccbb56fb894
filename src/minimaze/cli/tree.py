"""Work a typed-in game tree: its values, alpha and beta, the cuts and the best move.

  minimaze tree "[[3,12,8],[2,4,6],[14,5,2]]" --steps
  minimaze tree homework.txt --order rtl -o answer.html

A tree is nested lists, or an indented outline whose lines are MOVE: NAME (KIND) = VALUE.
"""

import argparse
import os
import re
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

from minimaze.cli import _trees
from minimaze.cli._trees import json_number, say, some_of
from minimaze.common.files import read_text
from minimaze.common.outputs import check_outputs, protect_inputs
from minimaze.common.progress import notice
from minimaze.errors import LimitError, MinimazeError
from minimaze.games.parse import MAX_TREE_BYTES, parse_tree
from minimaze.games.source import TooManyNodesError
from minimaze.games.tree import Problem, Tree
from minimaze.search import CHANCE, MIN, Player, Result
from minimaze.search.algorithms import ORDERS
from minimaze.views.trees import WRITERS
from minimaze.views.trees.figure import MAX_DRAWN, Picture, number
from minimaze.views.trees.steps import Story
from minimaze.views.trees.text import text_document

FILE_NAME = re.compile(r"[^\[({\n][^\n]*\.[A-Za-z]\w*|[^\W\d][\w ]*|[\w.~:]*[/\\].*")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "tree", nargs="+", metavar="TEXT|FILE", help="the tree, its file, or - to pipe it in"
    )
    _trees.add_rules(parser, ORDERS)
    _trees.add_outputs(parser)
    parser.add_argument("--steps", action="store_true", help="tell the search line by line")
    parser.add_argument("--blank", action="store_true", help="draw it unworked, to be filled in")


def run(options: argparse.Namespace) -> int:
    if options.blank and (options.steps or options.json):
        raise MinimazeError("--blank hides the answer, so drop --steps and --json.")
    argument = " ".join(options.tree)  # a tree typed without quotes comes in pieces
    is_file = os.path.isfile(argument) or FILE_NAME.fullmatch(argument)  # noqa: PTH113
    path = Path(argument) if is_file else None
    check_outputs(options.output, WRITERS)
    protect_inputs(options.output, [path] if path else [])
    text = read_text(path, MAX_TREE_BYTES) if path else _typed(argument)
    tree = _parse(text, str(path or "the tree"), options)
    size = sum(1 for _ in tree.walk())

    problem = Problem(tree, options.algorithm, options.order, options.ties)
    result, pruned = problem.work(trace=size <= MAX_DRAWN)
    picture = result.trace and Picture(result.trace, ties=problem.ties, blank=options.blank)
    steps = [step.text for step in Story(picture).steps] if picture and options.steps else []
    if picture:
        for output in options.output:
            _trees.save(output, [picture])
    if options.json:
        facts = _facts(problem, result, pruned)
        _trees.say_json(facts | {"steps": steps} if options.steps else facts)
        return 0
    if steps:
        say("".join(f"{place:>3}. {step}\n" for place, step in enumerate(steps, start=1)))
    if not picture:
        notice(f"The tree is not drawn: it has {size:,} nodes, over the limit of {MAX_DRAWN:,}.")
    elif not options.output:
        say(text_document([picture]))
    if not options.blank:
        _summarize(problem, result, pruned)
    return 0


def _typed(argument: str) -> str:
    typed = sys.stdin.buffer.read(MAX_TREE_BYTES + 1) if argument == "-" else os.fsencode(argument)
    if len(typed) > MAX_TREE_BYTES:
        raise LimitError(f"the tree is over the limit of {MAX_TREE_BYTES:,} bytes.")
    return typed.decode(errors="replace")


def _parse(text: str, name: str, options: argparse.Namespace) -> Tree:
    root = Player(options.root) if options.root else None
    if not (options.output or options.steps or options.blank):
        return parse_tree(text, root, name=name)
    try:
        return parse_tree(text, root, name=name, max_nodes=MAX_DRAWN)
    except TooManyNodesError:
        raise LimitError(
            f"{name} is over the limit of {MAX_DRAWN:,} nodes to draw or tell. "
            "Draw one subtree, or drop -o, --steps and --blank to get its value and cuts."
        ) from None


def _by_other_ties(problem: Problem, pruned: list[int]) -> tuple[Problem, list[int]] | None:
    """The problem under the other tie rule, and its cuts, if they differ."""
    if problem.algorithm != "alphabeta":
        return None
    other = replace(problem, ties="keep" if problem.ties == "cut" else "cut")
    theirs = other.work()[1]
    return (other, theirs) if theirs != pruned else None


def _best_line(problem: Problem, result: Result) -> list[Tree]:
    """The nodes that the players choose, up to the first where chance decides."""
    line = [problem.tree]
    for action in result.line:
        if line[-1].player is CHANCE or (line[-1].player is MIN and problem.min_is_random):
            break
        line.append(line[-1].result(action))
    return line[1:]


def _facts(problem: Problem, result: Result, pruned: list[int]) -> dict[str, Any]:
    line, other = _best_line(problem, result), _by_other_ties(problem, pruned)
    return {
        "version": 1,
        "value": json_number(result.value),
        "pruned": pruned,
        "best_move": result.action if line else None,
        "line": [node.name for node in line],
        "leaves": len(problem.leaves),
        "algorithm": problem.algorithm,
        "order": problem.order,
        "ties": problem.ties,
        "other_ties": other and {"ties": other[0].ties, "pruned": other[1]},
    }


def _summarize(problem: Problem, result: Result, pruned: list[int]) -> None:
    def leaves(indices: list[int]) -> str:
        return some_of([problem.leaves[index].name for index in indices])

    say(f"Value: {number(result.value)} ({problem.rules()})")
    if line := _best_line(problem, result):
        say(f"Best move: {f'{line[0].move}, ' if line[0].move else ''}to {line[0].name}")
    if problem.algorithm == "alphabeta":
        say(f"Leaves never examined ({len(pruned):,} of {len(problem.leaves):,}): {leaves(pruned)}")
    if other := _by_other_ties(problem, pruned):
        rule = "α ≥ β" if other[0].ties == "cut" else "α > β only"
        verb = "prunes" if other[0].ties == "cut" else "examines"
        say(
            f"The tie rule matters here. A course that cuts at {rule} (--ties {other[0].ties}) "
            f"gets the same value, but also {verb} {leaves(sorted({*pruned} ^ {*other[1]}))}."
        )
