"""Telling why the function did not prefer the better move, by changing one thing in the state."""

from collections.abc import Iterator
from dataclasses import replace
from math import isinf, nan
from typing import NamedTuple

from minimaze.diagnosis.evaluation.incidents import NEAR, Kind, Routes
from minimaze.diagnosis.evaluation.probes import Probe, follow
from minimaze.pacman import PacmanState
from minimaze.pacman.directions import Cell, manhattan
from minimaze.pacman.explanation import is_same_value, precise

FAR = 2 * NEAR


class Evidence(NamedTuple):
    """What one probe shows. `detail` is a sentence on what else was tried.

    With `blames`, a term that fell may be at fault. A `control` is the probe with the cause taken
    out of the state: the term at fault is the one that does better there.
    """

    cause: str
    probe: Probe
    blames: bool = False
    control: Probe | None = None
    detail: str = ""


class Pull(NamedTuple):
    """The function's values with something near Pacman, and with it far away."""

    thing: str
    near: float
    far: float

    @property
    def gain(self) -> float:
        return 0 if is_same_value(self.near, self.far) else self.near - self.far

    def __str__(self) -> str:
        near, far = precise(self.near), precise(self.far)
        return f"With {self.thing} put near him it gave {near}, and put far away, {far}."


def explain(kind: Kind, probe: Probe, routes: Routes) -> Iterator[Evidence]:
    """Yield the causes that a probe shows. If the function liked the better line, there is none."""
    if probe.gain() > 0 or probe.ends()[1].is_loss():
        return
    chosen, better = probe.values()
    if kind is Kind.DEATH:
        yield _death(probe, routes)
    elif isinf(chosen) and chosen == better:
        yield Evidence("infinite-tie", probe, blames=True)
    elif kind is Kind.STALL:
        yield _stall(probe, routes)
    elif kind is Kind.CAPSULE:
        yield from _capsule(probe, routes)
    else:
        yield _chase(probe, routes)


def _stall(probe: Probe, routes: Routes) -> Evidence:
    chosen, better = probe.ends()
    if better.is_win():
        return Evidence("last-dot", probe, blames=True)
    if probe.state.capsules and _gain(control := probe.but(capsules=0)) > 0:
        is_in_the_way = len(better.capsules) < len(chosen.capsules)
        detail = "With no capsules in the maze, it preferred the way to the dot."
        cause = "no-capsule" if is_in_the_way else "capsule-hover"
        return Evidence(cause, probe, True, control, detail)
    pull, eats_more = _pull_of_dots(probe, routes), len(better.dots) < len(chosen.dots)
    if pull.gain < 0:
        return Evidence("wrong-sign", probe, blames=True, detail=str(pull))
    control = _with_level_ghosts(probe, routes)
    if (pull.gain > 0 or eats_more) and probe.gain() < 0 < _gain(control):
        steps = routes.danger(probe.state)
        detail = (
            f"The nearest ghost was {steps:g} steps away. "
            "With the ghosts put equally far from him after both, it preferred the way to the dot."
        )
        return Evidence("far-ghost", probe, True, control, detail)
    if eats_more and _ignores_score(probe) and not _counts_dots(probe):
        return _no_score(probe)
    if eats_more and probe.gain() < 0 < pull.gain:
        return Evidence("eat-lowers", probe, blames=True)
    blames = probe.gain() < 0 < pull.gain
    return Evidence("no-direction", probe, blames, detail=str(pull) if pull.gain == 0 else "")


def _capsule(probe: Probe, routes: Routes) -> Iterator[Evidence]:
    after = probe.ends()[1]
    if len(after.capsules) == len(probe.state.capsules):
        return
    control = probe.but(capsules=0)
    yield Evidence("no-capsule", probe, _gain(control) > probe.gain(), control)
    if not after.is_over():
        pull = _pull_of_ghosts(Probe(probe.rater, after, (), ()), routes)
        if pull.gain <= 0:
            yield Evidence(
                "no-chase", probe, detail=f"Had he taken it, the ghosts would be scared. {pull}"
            )


def _chase(probe: Probe, routes: Routes) -> Evidence:
    chosen, better = probe.ends()
    pull = _pull_of_ghosts(probe, routes)
    if pull.gain > 0 and better.ghosts_eaten > chosen.ghosts_eaten:
        return Evidence("ghost-hover", probe, blames=True)
    control = _with_level_ghosts(probe, routes)
    if pull.gain < 0 and probe.gain() < 0 and _gain(control) > 0.75 * probe.gain():
        return Evidence("flees-scared", probe, True, control, str(pull))
    return Evidence("no-chase", probe, detail=str(pull) if pull.gain <= 0 else "")


def _death(probe: Probe, routes: Routes) -> Evidence:
    chosen, is_dead = probe.values()[0], probe.ends()[0].is_loss()
    if is_dead and probe.gain() < 0 and _ignores_score(probe) and not isinf(probe.values()[1]):
        return _no_score(probe)
    calm = _with_level_ghosts(probe, routes)
    if (is_dead or probe.gain() == 0) and _better_value(calm) > chosen:
        detail = (
            f"With the ghosts far away, the safe move was worth {precise(_better_value(calm))}."
        )
        return Evidence("death-tie", probe, True, calm, detail)
    return _no_score(probe) if is_dead and _ignores_score(probe) else Evidence("no-fear", probe)


def _no_score(probe: Probe) -> Evidence:
    return Evidence("no-score", probe, detail="Changing the game's score did not change the value.")


def _ignores_score(probe: Probe) -> bool:
    return _better_value(probe.but(bonus=100)) == _better_value(probe)


def _counts_dots(probe: Probe) -> bool:
    """Return whether the value rises when the dot farthest from Pacman is gone."""
    state = probe.state
    farthest = max(state.dots, key=lambda dot: manhattan(dot, state.pacman.position))
    fewer = state.packed()[1] - (1 << state.maze.dots.index(farthest))
    return _better_value(probe.but(dots=fewer)) > _better_value(probe)


def _pull_of_dots(probe: Probe, routes: Routes) -> Pull:
    dots = probe.state.maze.dots
    cells = _by_distance(probe, routes, list(dots), probe.rater.depth)
    values = [_better_value(probe.but(dots=1 << dots.index(c))) for c in cells[:1] + cells[-1:]]
    return Pull("a single dot", *values or (nan, nan))


def _pull_of_ghosts(probe: Probe, routes: Routes) -> Pull:
    cells = _by_distance(probe, routes, _floor(probe.state), probe.rater.depth + 2)
    values = [_better_value(replace(probe, ghosts=(c, c))) for c in cells[:1] + cells[-1:]]
    return Pull("the scared ghosts", *values or (nan, nan))


def _with_level_ghosts(probe: Probe, routes: Routes) -> Probe:
    """Return the probe with the ghosts far off, and just as far after either line."""
    chosen, better = (
        {(routes.steps(end, cell), manhattan(end, cell)): cell for cell in _floor(probe.state)}
        for end in (state.pacman.position for state in probe.ends())
    )
    distance = min(chosen.keys() & better.keys(), key=lambda both: (abs(min(both) - FAR), both))
    return replace(probe, ghosts=(chosen[distance], better[distance]))


def _by_distance(probe: Probe, routes: Routes, cells: list[Cell], beyond: int) -> list[Cell]:
    """Return the cells more than `beyond` steps from Pacman, the nearest to his line's end first.

    They are sorted by both usual measures, as the function may use either.
    """
    start, end = probe.state.pacman.position, follow(probe.state, probe.better).pacman.position
    cells = [cell for cell in cells if routes.steps(start, cell) > beyond]
    return sorted(cells, key=lambda cell: routes.steps(end, cell) + manhattan(end, cell))


def _floor(state: PacmanState) -> list[Cell]:
    return [cell for cell, _ in state.maze.walk(state.maze.pacman_start)]


def _gain(probe: Probe) -> float:
    """Return the gain in a changed state, or nan if the function cannot take that state."""
    try:
        return probe.gain()
    except Exception:
        return nan


def _better_value(probe: Probe) -> float:
    try:
        return probe.better_value()
    except Exception:
        return nan
