"""Working a typed tree: its pictures, a summary, notices, and the facts for JSON.

The `tree` command and the lab both call `work_tree`.
"""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, replace
from math import inf
from typing import Any

from minimaze.common.words import counted, listed
from minimaze.errors import LimitError, MinimazeError
from minimaze.search import CHANCE, MIN, Player, Result, mcts
from minimaze.search.algorithms import Ties
from minimaze.search.solver import MAX_NODES
from minimaze.trees.inequalities import format_fraction
from minimaze.trees.notations import read_tree
from minimaze.trees.pictures.figure import MAX_DRAWN, Picture, number
from minimaze.trees.pictures.rounds import MAX_STEPPED_ROUNDS, RoundsPicture, steps_of
from minimaze.trees.reordering import deepen, reordered
from minimaze.trees.results import (
    Facts,
    TreeReport,
    join_first,
    json_number,
    json_tree,
    json_value,
    value_text,
)
from minimaze.trees.source import Source, TooManyNodesError
from minimaze.trees.tree import Problem, Tree, to_depth
from minimaze.trees.unknowns import RegionOutcome, cases, letters_of, some_values

ALGORITHMS = ("minimax", "alphabeta", "expectimax", "maxn", "mcts")
ORDERS = ("ltr", "rtl", "best", "worst")
ROUNDS = 1_000  # of Monte Carlo search, by default
MAX_DRAWN_IN_ALL = 20_000  # nodes, in the pictures of all cases or passes together


@dataclass(frozen=True)
class TreeOptions:
    """How to read and work a tree. Each field is the `tree` flag of the same name."""

    algorithm: Any = "alphabeta"  # one of ALGORITHMS
    order: Any = "ltr"  # one of ORDERS
    ties: Ties = "cut"
    root: Player | None = None
    shape: Sequence[int] | None = None
    depth: int | None = None
    deepen: bool = False
    prune_chance: bool = False
    bounds: Sequence[float] | None = None
    rounds: int | None = None
    exploration: float | None = None
    seed: int | None = None
    steps: bool = False
    blank: bool = False

    def __post_init__(self) -> None:
        is_mcts = self.algorithm == "mcts"
        if not is_mcts and (self.rounds, self.exploration, self.seed) != (None, None, None):
            raise MinimazeError("--rounds, --exploration and --seed belong to --algorithm mcts.")
        if is_mcts and (self.order != "ltr" or self.deepen):
            raise MinimazeError("mcts chooses its own order and depth. Drop --order and --deepen.")
        if is_mcts and self.steps and (self.rounds or ROUNDS) > MAX_STEPPED_ROUNDS:
            raise LimitError(
                f"--steps lists at most {MAX_STEPPED_ROUNDS:,} rounds. Give fewer --rounds."
            )
        if (self.prune_chance or self.bounds) and self.algorithm not in ("alphabeta", "expectimax"):
            raise MinimazeError(
                f"{self.algorithm} makes no cuts. Drop --prune-chance and --bounds."
            )
        if self.bounds and self.bounds[0] >= self.bounds[1]:
            raise MinimazeError(
                "--bounds takes the lowest value and then a higher one, as in 0 10."
            )
        if self.deepen and (self.reorders or self.depth == 0):
            raise MinimazeError("--deepen starts at depth 1, from --order ltr or rtl.")

    @property
    def reorders(self) -> bool:
        return self.order in ("best", "worst")


def work_tree(
    text: str, options: TreeOptions, name: str = "the tree", *, draw: bool | None = None
) -> TreeReport:
    """Read a typed tree and work it. Errors and notices call the text `name`.

    With `draw=True` a tree that is too large to draw is an error. With `draw=False` the pictures
    may be left out. By default the tree is drawn if it fits.

    >>> work_tree("3 5 6 9", TreeOptions("minimax", shape=(2, 2))).summary
    ['Value: 6 (minimax, left to right)', 'Best move: to C']
    """
    must_draw = draw or options.steps or options.blank or options.deepen
    source = Source(text, name, MAX_DRAWN if must_draw else MAX_NODES)
    try:
        tree = read_tree(source, options.root, options.algorithm == "maxn", options.shape)
    except TooManyNodesError:
        if not must_draw:
            raise
        raise LimitError(
            f"{name} is over the limit of {MAX_DRAWN:,} nodes to draw. "
            "Draw one subtree, or drop -o, --steps, --blank and --deepen to get its value and cuts."
        ) from None
    report = _Reporter(tree, options, bool(must_draw) or draw is None).report()
    report.notices = list(source.notices.values())
    searches_all = options.depth is None and not (options.deepen or options.blank)
    if searches_all and any(node.is_static for node in tree.walk()):
        report.notices.append(
            "the values on inner nodes are static values, used only with --depth N."
        )
    if must_draw and not report.pictures:
        raise LimitError("the unknowns give too many cases to draw. Drop -o and --steps.")
    if draw is None and not report.pictures:
        report.notices.append(
            f"the tree is not drawn: the limit is {MAX_DRAWN:,} nodes in one picture, "
            f"and {MAX_DRAWN_IN_ALL:,} in all."
        )
    if options.steps:
        _add_steps(report)
    return report


def _add_steps(report: TreeReport) -> None:
    report.facts["steps"] = []
    for picture in report.pictures:
        report.steps.append([step.text for step in steps_of(picture).steps])
        report.facts["steps"] += [*filter(None, [picture.title]), *report.steps[-1]]
    for part, steps in zip(report.parts, report.steps, strict=False):
        part["steps"] = steps


class _Reporter:
    """Builds the report. Moves and leaves are numbered as in the `typed` tree, even in a copy."""

    def __init__(self, typed: Tree, options: TreeOptions, draws: bool) -> None:
        self.typed, self.options, self.draws = typed, options, draws

    def report(self) -> TreeReport:
        options, problem = self.options, self._problem()
        letters = letters_of(problem.tree)
        is_one_search = not (options.deepen or options.reorders or options.algorithm == "mcts")
        if letters and not is_one_search:
            raise MinimazeError(
                "mcts, --deepen and --order best or worst need a number at every leaf, "
                f"but {letters[0]} is an unknown."
            )
        if options.blank:
            return self.blank(problem, has_practice=is_one_search and not letters)
        if options.algorithm == "mcts":
            return self.monte_carlo(problem)
        if letters:
            return self.with_unknowns(problem)
        if options.deepen:
            return self.deepening(problem)
        return self.reordered(problem) if options.reorders else self.one_search(problem)

    def _problem(self) -> Problem:
        options = self.options
        algorithm: Any = "minimax" if options.algorithm == "mcts" else options.algorithm
        order: Any = "ltr" if options.reorders else options.order
        problem = Problem(self.typed, algorithm, order, options.ties)
        if options.prune_chance or options.bounds:
            if problem.min_is_random:  # only alpha-beta cuts, so MIN's nodes become chance nodes
                for node in self.typed.walk():
                    node.player = CHANCE if node.player is MIN else node.player
            low, high = options.bounds or (-inf, inf)
            problem = replace(problem, algorithm="alphabeta", bounds=(low, high))
        if options.depth is not None and not options.deepen:
            problem = replace(problem, tree=to_depth(self.typed, options.depth))
        return problem

    def blank(self, problem: Problem, has_practice: bool) -> TreeReport:
        problem = replace(problem, unknowns=some_values(problem))
        result, rules = problem.work(trace=True)[0], self._rules(problem)
        return TreeReport(
            _pictures(problem, result, blank=True, rules=rules, has_practice=has_practice)
        )

    def one_search(self, problem: Problem, title: str = "", rules: str = "") -> TreeReport:
        result, pruned = problem.work(trace=self.draws and _size(problem.tree) <= MAX_DRAWN)
        rules = rules or self._rules(problem)
        line, other = _best_line(problem, result.line), _by_other_ties(problem, pruned)
        facts = self._facts(problem, result.value, self._as_typed(problem, pruned), line)
        summary = [f"Value: {number(result.value)} ({rules})", *_outcome(problem, line, pruned)]
        if other:
            ties, other_pruned = other
            facts["other_ties"] = {"ties": ties, "pruned": self._as_typed(problem, other_pruned)}
            rule, verb = ("α ≥ β", "prunes") if ties == "cut" else ("α > β only", "examines")
            fewer, more = sorted((pruned, other_pruned), key=len)
            leaves = _names(problem, sorted(set(more).difference(fewer)))
            summary.append(
                f"The tie rule matters here. A course that cuts at {rule} (--ties {ties}) "
                f"gets the same value, but also {verb} {leaves}."
                + (" Its own order may differ." if self.options.reorders else "")
            )
        if problem.algorithm == "maxn":
            summary += _maxn_ties(problem, result)
        if any(leaf.origin and leaf.origin.children for leaf in problem.leaves):
            summary.append("The value is an estimate: the search stopped early, at static values.")
        return TreeReport(_pictures(problem, result, title=title, rules=rules), summary, facts)

    def reordered(self, problem: Problem) -> TreeReport:
        order = self.options.order
        problem = replace(problem, tree=reordered(problem, order))
        most = "most" if order == "best" else "least"
        rules = self._rules(problem).replace("left to right", f"in the order that prunes {most}")
        report = self.one_search(problem, f"Redrawn in the {order} order", rules)
        report.facts |= {"order": order, "reordered": json_tree(problem.tree)}
        return report

    def deepening(self, problem: Problem) -> TreeReport:
        report = TreeReport([])
        for depth, each in enumerate(deepen(problem, self.options.depth), start=1):
            title = f"Depth {depth}" + (f", reordered by depth {depth - 1}" if depth > 1 else "")
            rules = f"{each.rules()}, deepened to {counted(depth, 'move')}"
            last = self.one_search(each, title, rules)
            report.pictures += last.pictures
            if sum(_size(picture.trace.state) for picture in report.pictures) > MAX_DRAWN_IN_ALL:
                raise LimitError(
                    f"the passes have over {MAX_DRAWN_IN_ALL:,} nodes. Give a lower --depth."
                )
            facts, leaves = last.facts, len(each.leaves)
            tried = each.tree.children[:: 1 if each.order == "ltr" else -1]
            report.parts.append(
                {"depth": depth, "tried": [self._move([child]) for child in tried]}
                | {key: facts[key] for key in ("value", "best_move", "line", "pruned", "leaves")}
            )
            move = f", best move to {facts['line'][0]}" if facts["line"] else ""
            report.summary.append(
                f"Depth {depth}: value {number(last.pictures[0].trace.value)}{move}; "
                f"{leaves - len(facts['pruned'])} of {leaves} values examined"
            )
        report.summary += last.summary
        report.facts = last.facts | {"depth": len(report.parts), "passes": report.parts}
        return report

    def with_unknowns(self, problem: Problem) -> TreeReport:
        found, letters, report = cases(problem), letters_of(problem.tree), TreeReport([])
        draws = self.draws and len(found) * _size(problem.tree) <= MAX_DRAWN_IN_ALL
        lines = []
        for case in found:
            numbers = replace(problem, unknowns=case.example)
            result = numbers.work(trace=draws)[0]
            lines.append(_best_line(problem, result.line))
            report.pictures += _pictures(numbers, result, title=_title(case, problem))
            report.parts.append(
                {
                    "when": case.when,
                    "value": json_value(case.value),
                    "best_move": case.action,
                    "pruned": case.pruned,
                    "example": {letter: json_number(each) for letter, each in case.example.items()},
                }
            )
        always = sorted(set.intersection(*({*case.pruned} for case in found)))
        agreed = {
            key: first if all(part[key] == first for part in report.parts) else None
            for key, first in report.parts[0].items()
        }
        report.facts = self._facts(
            problem, 0, always, [] if agreed["best_move"] is None else lines[0][:1]
        )
        report.facts |= {"value": agreed["value"], "unknowns": letters, "cases": report.parts}
        names, rules = listed(letters, "and"), self._rules(problem)
        if len(found) == 1:
            whatever = f"whatever {names} {'is' if len(letters) == 1 else 'are'}"
            report.summary = [f"Value: {value_text(found[0].value)}, {whatever} ({rules})"]
            report.summary += _outcome(problem, lines[0], always)
            return report
        report.summary = [f"For each range of {names} ({rules}):"]
        for case, line in zip(found, lines, strict=True):
            parts = [f"value {value_text(case.value)}", *(f"best move {_to(n)}" for n in line[:1])]
            if problem.algorithm == "alphabeta":
                parts.append(f"never examined: {_names(problem, case.pruned)}")
            report.summary.append(f"  {case.when}: {'; '.join(parts)}")
        return report

    def monte_carlo(self, problem: Problem) -> TreeReport:
        rounds, seed = self.options.rounds or ROUNDS, self.options.seed or 0
        draws = self.draws and _size(problem.tree) <= MAX_DRAWN
        record, exploration = draws and rounds <= MAX_STEPPED_ROUNDS, self.options.exploration
        result = mcts(problem.tree, rounds, seed=seed, exploration=exploration, record=record)
        rules = f"Monte Carlo tree search, {counted(rounds, 'round')}, seed {seed}"
        line, tallies = _best_line(problem, result.line), result.root.children
        moves = [
            {"move": t.action, "visits": t.visits, "mean": json_number(t.mean)} for t in tallies
        ]
        facts = self._facts(problem, result.value, None, line)
        facts |= {"rounds": rounds, "seed": seed, "moves": moves}
        summary = [f"Value: about {number(result.value)} ({rules})"]
        summary += [f"Best move: {_to(node)}, the most visited" for node in line[:1]]
        return TreeReport([RoundsPicture(result, rules=rules)] if draws else [], summary, facts)

    def _rules(self, problem: Problem) -> str:
        depth = "" if self.options.depth is None else f", to depth {self.options.depth}"
        return problem.rules() + depth

    def _facts(
        self, problem: Problem, value: Any, pruned: list[int] | None, line: list[Tree]
    ) -> Facts:
        """Return the JSON fields that every way of working a tree has."""
        facts: Facts = {
            "version": 1,
            "value": json_value(value),
            "pruned": pruned,
            "best_move": self._move(line),
            "line": [node.name for node in line],
            "leaves": len(problem.leaves),
            "algorithm": self.options.algorithm,
            "order": problem.order,
            "ties": problem.ties,
            "other_ties": None,
        }
        if problem.bounds:
            facts["bounds"] = [json_number(each) for each in problem.bounds]
        return facts if self.options.depth is None else facts | {"depth": self.options.depth}

    def _move(self, line: list[Tree]) -> int | None:
        return self.typed.children.index(line[0].origin or line[0]) if line else None

    def _as_typed(self, problem: Problem, pruned: list[int]) -> list[int]:
        """Turn indexes of leaves in a reordered tree into their indexes in the typed order."""
        if problem.tree is self.typed:
            return pruned
        places = {leaf.origin or leaf: place for place, leaf in enumerate(problem.leaves)}
        in_order = [places[node] for node in self.typed.walk() if node in places]
        wanted = set(pruned)
        return [typed for typed, place in enumerate(in_order) if place in wanted]


def _size(tree: Any) -> int:
    return sum(1 for _ in tree.walk())


def _pictures(problem: Problem, result: Result, **options: Any) -> list[Picture]:
    options = {"ties": problem.ties, "rules": problem.rules(), **options}
    return [Picture(result.trace, **options)] if result.trace else []


def _title(case: RegionOutcome, problem: Problem) -> str:
    """Return a case's heading, with the example value of each unknown that is examined."""
    seen = [leaf for place, leaf in enumerate(problem.leaves) if place not in case.pruned]
    letters = sorted({leaf.unknown.letter for leaf in seen if leaf.unknown})
    values = ", ".join(f"{letter} = {format_fraction(case.example[letter])}" for letter in letters)
    if not case.when or case.when == values:
        return f"If {values}" if values else ""
    return f"If {case.when}, as when {values}" if values else f"If {case.when}"


def _best_line(problem: Problem, actions: tuple[int, ...]) -> list[Tree]:
    """Return the nodes that the players choose, up to the first chance node."""
    line = [problem.tree]
    for action in actions:
        if line[-1].player is CHANCE or (line[-1].player is MIN and problem.min_is_random):
            break
        line.append(line[-1].result(action))
    return line[1:]


def _by_other_ties(problem: Problem, pruned: list[int]) -> tuple[Ties, list[int]] | None:
    """Return the other tie rule and the leaves that it prunes, if those differ."""
    if problem.algorithm != "alphabeta":
        return None
    other = copy(problem)  # `replace` would lose the cached list of leaves
    other.ties = "keep" if problem.ties == "cut" else "cut"
    theirs = other.work()[1]
    return (other.ties, theirs) if theirs != pruned else None


def _maxn_ties(problem: Problem, result: Result) -> list[str]:
    """Say if the choice between equal moves changes the value, as it can under maxn."""
    other = replace(problem, order="rtl" if problem.order == "ltr" else "ltr")
    if (value := other.work()[0].value) == result.value:
        return []
    return [
        "A tie matters here. If a player takes the last of equal moves and not the first "
        f"(--order {other.order}), the value is {number(value)}."
    ]


def _outcome(problem: Problem, line: list[Tree], pruned: list[int]) -> list[str]:
    lines = [f"Best move: {_to(node)}" for node in line[:1]]
    if problem.algorithm == "alphabeta":
        count = f"{len(pruned):,} of {len(problem.leaves):,}"
        lines.append(f"Leaves never examined ({count}): {_names(problem, pruned)}")
    return lines


def _to(node: Tree) -> str:
    return f"{node.move}, to {node.name}" if node.move else f"to {node.name}"


def _names(problem: Problem, places: list[int]) -> str:
    leaves = [problem.leaves[place] for place in places]
    return join_first([f"{n.name} ({n.unknown.written})" if n.unknown else n.name for n in leaves])
