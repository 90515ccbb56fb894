"""What `tree` has to say of each way of working a tree: pictures, a summary, and facts for JSON."""

from copy import copy
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any, Literal

from minimaze.cli._trees import json_number, some_of
from minimaze.common.words import counted, listed
from minimaze.errors import LimitError
from minimaze.search import CHANCE, MIN, Result, mcts
from minimaze.trees.inequalities import Linear, spell
from minimaze.trees.reordering import deepen, reordered
from minimaze.trees.tree import Problem, Tree
from minimaze.trees.unknowns import RegionOutcome, cases, letters_of, some_values
from minimaze.views.trees.figure import MAX_DRAWN, Picture, number
from minimaze.views.trees.rounds import MAX_TOLD, RoundsPicture

MAX_DRAWN_IN_ALL = 20_000  # nodes, over the pictures of all cases or passes
Facts = dict[str, Any]


@dataclass
class TreeReport:
    """Where there are several pictures, `parts` has the facts of each."""

    pictures: list[Picture]
    summary: list[str] = field(default_factory=list)
    facts: Facts = field(default_factory=dict)
    parts: list[Facts] = field(default_factory=list)

    def as_json(self, steps: list[list[str]]) -> Facts:
        if not steps:
            return self.facts
        for part, told in zip(self.parts, steps, strict=False):
            part["steps"] = told
        titles = [[each.title] if each.title else [] for each in self.pictures]
        lines = [line for title, told in zip(titles, steps, strict=True) for line in title + told]
        return self.facts | {"steps": lines}


class TreeReporter:
    """Works copies of the `typed` tree, and counts moves and leaves as they were typed."""

    def __init__(self, typed: Tree, algorithm: str, depth: int | None) -> None:
        self.typed, self.algorithm, self.depth = typed, algorithm, depth

    def blank(self, problem: Problem) -> TreeReport:
        problem = replace(problem, unknowns=some_values(problem))
        return TreeReport(_pictures(problem, problem.work(trace=True)[0], blank=True))

    def plain(self, problem: Problem, title: str = "", rules: str = "") -> TreeReport:
        result, pruned = problem.work(trace=_fits(problem.tree))
        rules = rules or self._rules(problem)
        line, other = _best_line(problem, result.line), _by_other_ties(problem, pruned)
        facts = {
            "version": 1,
            "value": _json_value(result.value),
            "pruned": self._as_typed(problem, pruned),
            "best_move": self._move(line),
            "line": [node.name for node in line],
            **self._setting(problem),
            "other_ties": other
            and {"ties": other[0].ties, "pruned": self._as_typed(problem, other[1])},
        }
        summary = [f"Value: {number(result.value)} ({rules})", *_outcome(problem, line, pruned)]
        if other:
            rule = "α ≥ β" if other[0].ties == "cut" else "α > β only"
            verb = "prunes" if other[0].ties == "cut" else "examines"
            fewer, more = sorted((pruned, other[1]), key=len)
            leaves = _names(problem, sorted(set(more).difference(fewer)))
            summary.append(
                f"The tie rule matters here. A course that cuts at {rule} (--ties {other[0].ties}) "
                f"gets the same value, but also {verb} {leaves}."
            )
        if problem.algorithm == "maxn":
            summary += _maxn_ties(problem, result)
        return TreeReport(_pictures(problem, result, title=title, rules=rules), summary, facts)

    def reordered(self, problem: Problem, order: Literal["best", "worst"]) -> TreeReport:
        problem = replace(problem, tree=reordered(problem, order))
        most = "most" if order == "best" else "least"
        rules = self._rules(problem).replace("left to right", f"in the order that prunes {most}")
        report = self.plain(problem, f"Redrawn in the {order} order", rules)
        if report.facts["other_ties"]:  # which holds only for this drawing
            report.summary[-1] += " Its own order may differ."
        report.facts |= {"order": order, "reordered": _as_lists(problem.tree)}
        return report

    def passes(self, problem: Problem) -> TreeReport:
        report = TreeReport([])
        for depth, each in enumerate(deepen(problem, self.depth), start=1):
            title = f"Depth {depth}" + (f", reordered by depth {depth - 1}" if depth > 1 else "")
            last = self.plain(each, title, f"{each.rules()}, deepened to {counted(depth, 'move')}")
            report.pictures += last.pictures
            _check_room(sum(_size(picture.trace.state) for picture in report.pictures))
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

    def cases(self, problem: Problem, draws: bool) -> TreeReport:
        found, letters, report = cases(problem), letters_of(problem.tree), TreeReport([])
        draws = draws and len(found) * _size(problem.tree) <= MAX_DRAWN_IN_ALL
        lines = []
        for case in found:
            numbers = replace(problem, unknowns=case.example)
            result = numbers.work(trace=draws)[0]
            lines.append(_best_line(problem, result.line))
            report.pictures += _pictures(numbers, result, title=_title(case, problem))
            report.parts.append(
                {
                    "when": case.when,
                    "value": _json_value(case.value),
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
        report.facts = {
            "version": 1,
            "value": agreed["value"],
            "pruned": always,
            "best_move": agreed["best_move"],
            "line": [] if agreed["best_move"] is None else [lines[0][0].name],
            **self._setting(problem),
            "other_ties": None,
            "unknowns": letters,
            "cases": report.parts,
        }
        names, rules = listed(letters, "and"), self._rules(problem)
        if len(found) == 1:
            whatever = f"whatever {names} {'is' if len(letters) == 1 else 'are'}"
            report.summary = [f"Value: {_value(found[0].value)}, {whatever} ({rules})"]
            report.summary += _outcome(problem, lines[0], always)
            return report
        report.summary = [f"For each range of {names} ({rules}):"]
        for case, line in zip(found, lines, strict=True):
            parts = [f"value {_value(case.value)}", *(f"best move {_to(n)}" for n in line[:1])]
            if problem.algorithm == "alphabeta":
                parts.append(f"never examined: {_names(problem, case.pruned)}")
            report.summary.append(f"  {case.when}: {'; '.join(parts)}")
        return report

    def rounds(
        self, problem: Problem, rounds: int, seed: int, exploration: float | None
    ) -> TreeReport:
        tree, draws = problem.tree, _fits(problem.tree)
        result = mcts(
            tree, rounds, seed=seed, exploration=exploration, record=draws and rounds <= MAX_TOLD
        )
        rules = f"Monte Carlo tree search, {counted(rounds, 'round')}, seed {seed}"
        line, tallies = _best_line(problem, result.line), result.root.children
        facts = {
            "version": 1,
            "value": json_number(result.value),
            "pruned": None,
            "best_move": self._move(line),
            "line": [node.name for node in line],
            **self._setting(problem),
            "other_ties": None,
            "rounds": rounds,
            "seed": seed,
            "moves": [
                {"move": each.action, "visits": each.visits, "mean": json_number(each.mean)}
                for each in tallies
            ],
        }
        summary = [f"Value: about {number(result.value)} ({rules})"]
        summary += [f"Best move: {_to(node)}, the most visited" for node in line[:1]]
        return TreeReport([RoundsPicture(result, rules=rules)] if draws else [], summary, facts)

    def _rules(self, problem: Problem) -> str:
        depth = "" if self.depth is None else f", to depth {self.depth}"
        return problem.rules() + depth

    def _setting(self, problem: Problem) -> Facts:
        facts: Facts = {
            "leaves": len(problem.leaves),
            "algorithm": self.algorithm,
            "order": problem.order,
            "ties": problem.ties,
        }
        if problem.bounds:
            facts["bounds"] = [json_number(each) for each in problem.bounds]
        return facts if self.depth is None else facts | {"depth": self.depth}

    def _move(self, line: list[Tree]) -> int | None:
        return self.typed.children.index(line[0].origin or line[0]) if line else None

    def _as_typed(self, problem: Problem, pruned: list[int]) -> list[int]:
        if problem.tree is self.typed:
            return pruned
        places = {leaf.origin or leaf: place for place, leaf in enumerate(problem.leaves)}
        in_order = [places[node] for node in self.typed.walk() if node in places]
        wanted = set(pruned)
        return [typed for typed, place in enumerate(in_order) if place in wanted]


def _size(tree: Any) -> int:
    return sum(1 for _ in tree.walk())


def _fits(tree: Tree) -> bool:
    return next(islice(tree.walk(), MAX_DRAWN, None), None) is None


def _check_room(nodes: int) -> None:
    if nodes > MAX_DRAWN_IN_ALL:
        raise LimitError(f"the passes have over {MAX_DRAWN_IN_ALL:,} nodes. Give a lower --depth.")


def _pictures(problem: Problem, result: Result, **options: Any) -> list[Picture]:
    options = {"ties": problem.ties, "rules": problem.rules(), **options}
    return [Picture(result.trace, **options)] if result.trace else []


def _title(case: RegionOutcome, problem: Problem) -> str:
    """A case is drawn for one value of each unknown that the search examines."""
    seen = [leaf for place, leaf in enumerate(problem.leaves) if place not in case.pruned]
    letters = sorted({leaf.unknown.letter for leaf in seen if leaf.unknown})
    values = ", ".join(f"{letter} = {spell(case.example[letter])}" for letter in letters)
    if not case.when or case.when == values:
        return f"If {values}" if values else ""
    return f"If {case.when}, as when {values}" if values else f"If {case.when}"


def _best_line(problem: Problem, actions: tuple[int, ...]) -> list[Tree]:
    """The nodes that the players choose, up to the first where chance decides."""
    line = [problem.tree]
    for action in actions:
        if line[-1].player is CHANCE or (line[-1].player is MIN and problem.min_is_random):
            break
        line.append(line[-1].result(action))
    return line[1:]


def _by_other_ties(problem: Problem, pruned: list[int]) -> tuple[Problem, list[int]] | None:
    """The problem under the other tie rule, and its cuts, if they differ."""
    if problem.algorithm != "alphabeta":
        return None
    other = copy(problem)  # with its list of leaves, which `replace` would make again
    other.ties = "keep" if problem.ties == "cut" else "cut"
    theirs = other.work()[1]
    return (other, theirs) if theirs != pruned else None


def _maxn_ties(problem: Problem, result: Result) -> list[str]:
    """Unlike under minimax, the choice between equal moves can change the value."""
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
    return some_of([f"{n.name} ({n.unknown.written})" if n.unknown else n.name for n in leaves])


def _value(value: Linear | float) -> str:
    return str(value) if isinstance(value, Linear) else number(value)


def _json_value(value: Any) -> Any:
    if isinstance(value, Linear):
        return str(value) if value.terms else json_number(value.number)
    return list(map(json_number, value)) if isinstance(value, tuple) else json_number(value)


def _as_lists(tree: Tree) -> Any:
    return list(map(_as_lists, tree.children)) if tree.children else json_number(tree.value)
