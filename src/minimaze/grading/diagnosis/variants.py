"""Known wrong searches, as changes to the imitation's habits, and which of them fit the runs."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations, product
from math import inf
from typing import Any, NamedTuple

from minimaze.grading.diagnosis.evidence import Finding
from minimaze.grading.diagnosis.imitation import Habits, Imitation
from minimaze.grading.diagnosis.mistakes import MISTAKES
from minimaze.grading.diagnosis.probes import Run
from minimaze.search.algorithms import Algorithm, Ties

CLAMPS = ("always", "at the start", "at a cut")


class Variant(NamedTuple):
    id: str
    changes: dict[str, Any]
    detail: str = ""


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
    yield from _stuck_ghosts("first")
    yield Variant("pacman-minimizes", {"root_pick": "worst"})
    for pick in ("first", "last"):
        yield Variant("best-action-lost", {"root_pick": pick}, f"Yours always returns the {pick}.")
    yield Variant("best-action-lost", {"root_pick": "last", "root_alpha": "none"})
    yield from _stuck_ghosts("last")
    for sides in (0,), (1,), (0, 1):
        yield Variant("last-value", {"keeps_last": sides})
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


def _stuck_ghosts(pick: str) -> Iterator[Variant]:
    """A max from a minimizer's start is infinite. All moves tie, so the pick is fixed."""
    for who, cuts in product(("all", "earlier ghosts", "last ghost"), (False, True)):
        picking = {"root_pick": pick} if who != "earlier ghosts" else {}
        yield Variant("ghost-maximizes", {"stuck": who, "root_cuts": cuts} | picking)


def _pruning_variants(ties: Ties) -> Iterator[Variant]:
    other = "keep" if ties == "cut" else "cut"
    yield Variant("no-pruning", {"max_cut": "never", "min_cut": "never"})
    for mode in ("none", "last", "late"):
        yield Variant("root-alpha", {"root_alpha": mode})
    for cuts in (False, True):
        moves_beta = {"root_alpha": "beta", "root_cuts": cuts}
        yield Variant("root-alpha", moves_beta, "Your root moves beta in its place.")
    for sides in (["max_cut", "min_cut"], ["max_cut"], ["min_cut"]):
        yield Variant("tie-rule", dict.fromkeys(sides, other))
    yield Variant("one-sided-pruning", {"max_cut": "never"}, "Pacman's states never cut.")
    yield Variant("one-sided-pruning", {"min_cut": "never"}, "The ghosts' states never cut.")
    for edges, cuts, alpha in product([(0, 1), (0,), (1,)], (False, True), ("best", "none")):
        yield Variant("shared-bounds", {"shared": edges, "root_cuts": cuts, "root_alpha": alpha})
    yield Variant("bounds-not-passed", {"window": "own bound"})
    for window in ("swapped", "mixed up", "turned round"):
        yield Variant("wrong-bound", {"window": window})
    for call in ("from Pacman to a ghost", "from ghost to ghost", "from a ghost to Pacman"):
        detail = f"It happens in the call {call}."
        yield Variant("bounds-not-passed", {"window": "fresh", "only_in": call}, detail)
        yield Variant("wrong-bound", {"window": "swapped", "only_in": call}, detail)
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
