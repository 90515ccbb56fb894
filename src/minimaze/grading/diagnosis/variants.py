"""Known wrong searches, as settings of one imitation that is held against the student's runs."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import combinations, product
from math import inf
from typing import Any, NamedTuple

from minimaze.grading.diagnosis.evidence import Finding
from minimaze.grading.diagnosis.mistakes import MISTAKES
from minimaze.grading.diagnosis.probes import Run
from minimaze.search.algorithms import Algorithm, Ties

CLAMPS = ("always", "at the start", "at a cut")


@dataclass(frozen=True)
class Habits:
    """How a search is written. The defaults are a right minimax."""

    max_cut: str = "never"  # or a tie rule, or "first" to leave the loop at once
    min_cut: str = "never"
    test: str = "value"  # what a cut compares: the "value", "updated" first, or "crossed" bounds
    root_alpha: str = "best"
    root_cuts: bool = False
    root_pick: str = "best"
    shared: tuple[int, ...] = ()  # which of alpha and beta the whole search shares
    window: str = "passed"
    first_window: tuple[float, float] = (-inf, inf)
    fail_hard: str = ""  # where a bound stands in for the value: one of CLAMPS
    maximizers: str = "pacman"
    only_value: bool = False  # a wrong role changes max and min, but not which bound is used
    ghosts: str = "worst"
    zero_start: tuple[str, ...] = ()


class Variant(NamedTuple):
    id: str
    changes: dict[str, Any]
    detail: str = ""


class Imitation:
    """A search with given habits, as deep as the student's and in the same order."""

    def __init__(self, habits: Habits, run: Run, follow_order: bool) -> None:
        self.habits, self.run, self.follow_order = habits, run, follow_order
        self.leaves: list[str] = []
        self.shared = [-inf, inf]
        self.actions = self._root()

    def fits(self, check_action: bool, check_order: bool) -> bool:
        run = self.run
        same = self.leaves == run.leaves if check_order else set(self.leaves) == set(run.leaves)
        chosen = run.action in self.actions if self.actions else not run.has_action
        return same and (chosen or not check_action)

    def _children(self, state: str) -> list[str]:
        children = list(self.run.tree.moves(state).values())
        seen = self.run.searched.get(state, []) if self.follow_order else []
        return seen + [child for child in children if child not in seen]

    def _root(self) -> list[str]:
        habits, start = self.habits, self.run.tree.start
        window, values = list(habits.first_window), {}
        floor = best = 0 if "root" in habits.zero_start else -inf
        for child in self._children(start):
            value = values[child] = self._value(child, 1, self._hand_down(window))
            rules = {"best": max(best, value), "last": value, "late": best, "none": -inf}
            if habits.root_alpha != "none":
                self._tighten(window, 0, rules[habits.root_alpha], habits.root_alpha == "last")
            best = max(best, value)
            if habits.root_pick == "at once" or (habits.root_cuts and self._cuts(0, best, window)):
                break
        tried = list(values.values())
        picks = {"worst": min(tried), "first": tried[0], "last": tried[-1]}
        wanted = picks.get(habits.root_pick, best)
        tied = [child for child, value in values.items() if value == wanted]
        if habits.root_pick in ("first", "last"):
            tied = [tied[0 if habits.root_pick == "first" else -1]]
        if wanted == floor and self.run.action not in self.run.tree.moves(start):
            return []  # nothing beat the starting value
        tied = tied or list(values)[:1]
        return [action for action, child in self.run.tree.moves(start).items() if child in tied]

    def _value(self, state: str, ply: int, window: list[float]) -> float:
        habits, tree = self.habits, self.run.tree
        if ply >= self.run.horizon:
            self.leaves.append(state)
            return tree.value(state)
        agent = ply % tree.agents
        maximizes = self._maximizes(agent, ply)
        side = int(agent > 0 if habits.only_value else not maximizes)  # 0 moves alpha, 1 beta
        best = 0 if ("max", "min")[side] in habits.zero_start else -inf if maximizes else inf
        if habits.fail_hard in ("always", "at the start"):
            best = window[side]
        values = []
        for child in self._children(state):
            values.append(self._value(child, ply + 1, self._hand_down(window, side)))
            if not (agent and habits.ghosts == "stuck"):
                best = max(best, values[-1]) if maximizes else min(best, values[-1])
            if habits.test != "value":
                self._tighten(window, side, best)
            if self._cuts(side, best, window):
                return window[1 - side] if habits.fail_hard in ("always", "at a cut") else best
            self._tighten(window, side, best)
        if agent and habits.ghosts != "worst":
            total, count = sum(values), len(values)
            ways = {"mean": total / count, "sum": total, "floor": total // count}
            return ways.get(habits.ghosts, best)
        return best

    def _maximizes(self, agent: int, ply: int) -> bool:
        return {
            "pacman": agent == 0,
            "all": True,
            "none": False,
            "swapped": agent > 0,
            "alternate": ply % 2 == 0,
            "alternate ghosts": agent % 2 == 0,
            "later ghosts": agent != 1,
            "first ghost": agent <= 1,
            "last ghost": agent in (0, self.run.tree.agents - 1),
            "earlier ghosts": agent != self.run.tree.agents - 1,
        }[self.habits.maximizers]

    def _hand_down(self, window: list[float], side: int = 0) -> list[float]:
        alpha, beta = window
        return {
            "swapped": [beta, alpha],
            "own bound": [-inf, beta] if side else [alpha, inf],
        }.get(self.habits.window, [alpha, beta])

    def _tighten(self, window: list[float], side: int, value: float, reset: bool = False) -> None:
        bounds = self.shared if side in self.habits.shared else window
        bounds[side] = value if reset else (min if side else max)(bounds[side], value)

    def _cuts(self, side: int, value: float, window: list[float]) -> bool:
        habits = self.habits
        rule = habits.min_cut if side else habits.max_cut
        if rule in ("never", "first"):
            return rule == "first"
        alpha, beta = (self.shared[e] if e in habits.shared else window[e] for e in (0, 1))
        if habits.window == "mixed up":
            alpha, beta = beta, alpha
        high, low = (
            (alpha, beta) if habits.test == "crossed" else (alpha, value) if side else (value, beta)
        )
        if habits.window == "turned round":
            high, low = low, high
        return high >= low if rule == "cut" else high > low


def right_habits(algorithm: Algorithm, ties: Ties) -> Habits:
    if algorithm == "alphabeta":
        return Habits(max_cut=ties, min_cut=ties)
    return Habits(ghosts="mean" if algorithm == "expectimax" else "worst")


def variants(algorithm: Algorithm, ties: Ties) -> Iterator[Variant]:
    if algorithm == "alphabeta":
        yield from _pruning_variants(ties)
    elif algorithm == "minimax":
        for rule in ("cut", "keep"):
            yield Variant("unwanted-pruning", {"max_cut": rule, "min_cut": rule})
    if algorithm == "expectimax":
        yield Variant("no-average", {"ghosts": "worst"}, "Yours take the lowest value.")
        yield Variant("no-average", {"ghosts": "sum"}, "Yours add the values, and never divide.")
        yield Variant("no-average", {"ghosts": "floor"}, "Yours round the average down.")
    else:
        yield Variant("ghost-averages", {"ghosts": "mean"})
    plain = {"ghosts": "worst"} if algorithm == "expectimax" else {}
    ghosts = ["all", "alternate", "alternate ghosts", "later ghosts", "first ghost", "last ghost"]
    for only_value in (False, True):
        for who in [*ghosts, "earlier ghosts", "swapped"]:
            yield Variant("ghost-maximizes", {"maximizers": who, "only_value": only_value} | plain)
        yield Variant("pacman-minimizes", {"maximizers": "none", "only_value": only_value})
    for cuts in (False, True):  # max, from a minimizer's start, gives infinity
        yield Variant("ghost-maximizes", {"ghosts": "stuck", "root_cuts": cuts})
    yield Variant("pacman-minimizes", {"root_pick": "worst"})
    for pick in ("first", "last"):
        yield Variant("best-action-lost", {"root_pick": pick}, f"Yours always returns the {pick}.")
    for places in (
        ["root"],
        ["max"],
        ["min"],
        ["root", "max"],
        ["max", "min"],
        ["root", "max", "min"],
    ):
        yield Variant("start-value", {"zero_start": tuple(places)}, "The best so far starts at 0.")
    for changes in (
        {"max_cut": "first"},
        {"min_cut": "first"},
        {"max_cut": "first", "min_cut": "first"},
        {"root_pick": "at once"},
    ):
        yield Variant("return-in-loop", dict(changes))
    if algorithm == "alphabeta":
        starts = (inf, -inf), (inf, inf), (-inf, -inf), (0, 0), (0, inf), (-inf, 0)
        for start, cuts in product(starts, (False, True)):
            window = {"first_window": start, "root_cuts": cuts}
            yield Variant("start-value", window, "It is the first alpha or beta.")


def _pruning_variants(ties: Ties) -> Iterator[Variant]:
    other = "keep" if ties == "cut" else "cut"
    yield Variant("no-pruning", {"max_cut": "never", "min_cut": "never"})
    for mode in ("none", "last", "late"):
        yield Variant("root-alpha", {"root_alpha": mode})
    for sides in (["max_cut", "min_cut"], ["max_cut"], ["min_cut"]):
        yield Variant("tie-rule", dict.fromkeys(sides, other))
    yield Variant("one-sided-pruning", {"max_cut": "never"}, "Pacman's states never cut.")
    yield Variant("one-sided-pruning", {"min_cut": "never"}, "The ghosts' states never cut.")
    for edges, cuts, alpha in product([(0, 1), (0,), (1,)], (False, True), ("best", "none")):
        yield Variant("shared-bounds", {"shared": edges, "root_cuts": cuts, "root_alpha": alpha})
    yield Variant("bounds-not-passed", {"window": "own bound"})
    for window in ("swapped", "mixed up", "turned round"):
        yield Variant("wrong-bound", {"window": window})
    if ties == "keep":
        yield from (Variant("fail-hard", {"fail_hard": when}) for when in CLAMPS)


def match(
    runs: list[Run], algorithm: Algorithm, ties: Ties, reordered: bool, check_action: bool
) -> list[Finding] | None:
    """The fewest known mistakes that reproduce every run exactly, or None if no two do."""
    prunes = algorithm == "alphabeta"
    right = right_habits(algorithm, ties)

    def fits(habits: Habits, run: Run) -> bool:
        return Imitation(habits, run, reordered).fits(check_action, prunes)

    def fits_all(habits: Habits) -> bool:
        misfit = next((run for run in trials if not fits(habits, run)), None)
        if misfit:  # it will likely rule out the next candidate too
            trials.remove(misfit)
            trials.insert(0, misfit)
        return not misfit

    trials = sorted(runs, key=lambda run: run.size)
    for chosen, style in _candidates(algorithm, ties):
        changes = [item for variant in chosen for item in variant.changes.items()]
        habits = replace(right, **style | dict(changes))
        if len(dict(changes)) == len(changes) and fits_all(habits):
            findings = []
            for variant in chosen:
                mended = replace(habits, **{key: getattr(right, key) for key in variant.changes})
                showing = [run for run in runs if not fits(mended, run)]
                findings.append(Finding(variant.id, showing, variant.detail))
            if len(findings) == 1:
                others = (
                    other.id
                    for other in variants(algorithm, ties)
                    if other.id != chosen[0].id
                    and fits_all(replace(right, **style | other.changes))
                )
                if twin := next(others, None):
                    doubt = f"Or else, as it behaves just alike: {MISTAKES[twin][0]}"
                    findings[0] = findings[0]._replace(detail=f"{chosen[0].detail} {doubt}".strip())
            return findings
    return None


def _candidates(
    algorithm: Algorithm, ties: Ties
) -> Iterator[tuple[tuple[Variant, ...], dict[str, Any]]]:
    """No mistake, one, and then two, in each style. Styles differ only once something is wrong."""
    known = list(variants(algorithm, ties))
    prunes = algorithm == "alphabeta"
    usual = [{"test": test} for test in ("value", "updated", "crossed")] if prunes else [{}]
    # Clamped values tie with nearly any action, so this style explains too much to be tried first.
    clamped = [{"fail_hard": when} for when in CLAMPS] if prunes and ties == "cut" else []
    for count, styles in (0, usual), (1, usual), (1, clamped), (2, usual + clamped):
        yield from product(combinations(known, count), styles)
