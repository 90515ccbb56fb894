"""Telling why the function did not prefer the better move, by changing one thing in the state."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import inf, isinf, nan
from typing import NamedTuple

from minimaze.diagnosis.evaluation.incidents import NEAR, Kind, Routes
from minimaze.diagnosis.evaluation.probes import OtherScore, Probe
from minimaze.pacman import PacmanState
from minimaze.pacman.directions import Cell, manhattan
from minimaze.pacman.explanation import is_same_value, precise

FAR = 2 * NEAR


class Pull(NamedTuple):
    """The same probe with something put near Pacman, and with it put far away."""

    thing: str
    near: Probe
    far: Probe

    def gain(self) -> float:
        near, far = _better_value(self.near), _better_value(self.far)
        return 0 if is_same_value(near, far) else near - far

    def __str__(self) -> str:
        near, far = precise(_better_value(self.near)), precise(_better_value(self.far))
        return f"With {self.thing} put near him it gave {near}, and put far away, {far}."


class Evidence(NamedTuple):
    """What one probe shows. `detail` is a sentence on what else was tried.

    With `blames`, a term that fell may be at fault. A `control` is the probe with the cause taken
    out of the state: the term at fault is the one that does better there.
    """

    cause: str
    probe: Probe
    blames: bool = False
    control: Probe | None = None
    detail: str | Pull = ""


def explain(kind: Kind, probe: Probe, routes: Routes) -> Iterator[Evidence]:
    """Yield the causes that a probe shows. If the function liked the better line, there is none."""
    if probe.gain() > 0 or probe.ends()[1].is_loss():
        return
    chosen, better = probe.values()
    is_calm = routes.danger(probe.state) > NEAR
    if kind is Kind.DEATH and not probe.ends()[1].is_win():
        yield _death(probe, routes)
    elif isinf(chosen) and chosen == better and (is_calm or chosen > 0):
        yield Evidence("infinite-tie", probe, blames=True)
    elif probe.ends()[1].is_win():
        yield Evidence("last-dot", probe, blames=True)
    elif kind is Kind.STALL:
        evidence = _stall(probe, routes)
        if is_calm or evidence.cause != "far-ghost":  # he is right to fear a near one
            yield evidence
    elif is_calm and kind is Kind.CAPSULE:
        yield from _capsule(probe, routes)
    elif is_calm:
        yield _chase(probe, routes)


def _stall(probe: Probe, routes: Routes) -> Evidence:
    chosen, better = probe.ends()
    if probe.state.capsules and _gain(control := probe.but(capsules=0)) > 0:
        is_in_the_way = len(better.capsules) < len(chosen.capsules)
        detail = "With no capsules in the maze, it preferred the way to the dot."
        cause = "no-capsule" if is_in_the_way else "capsule-hover"
        return Evidence(cause, probe, True, control, detail)
    dots, eats_more = _pull_of_dots(probe, routes), len(better.dots) < len(chosen.dots)
    gain, pull = probe.gain(), dots.gain()
    control = _with_level_ghosts(probe, routes)
    is_near = routes.danger(probe.state) <= NEAR
    if (pull > 0 or eats_more or is_near) and _gain(control) > (gain if is_near else 0):
        ghosts = _pull_of_ghosts(probe, routes)
        if ghosts.gain() > 0:
            return Evidence("seeks-ghost", probe, True, control, ghosts)
        detail = (
            f"The nearest ghost was {routes.danger(probe.state):g} steps away. With the ghosts "
            "put equally far from him after both, it preferred the way to the dot."
        )
        return Evidence("far-ghost", probe, True, control, detail)
    if pull < 0 and gain < 0:
        return Evidence("wrong-sign", probe, blames=True, detail=dots)
    if eats_more and _ignores_score(probe) and not _counts_dots(probe):
        return _no_score(probe)
    if eats_more and gain < 0 < pull:
        return Evidence("eat-lowers", probe, blames=True)
    return Evidence("no-direction", probe, gain < 0 < pull, control, dots if pull == 0 else "")


def _capsule(probe: Probe, routes: Routes) -> Iterator[Evidence]:
    after = probe.ends()[1]
    if len(after.capsules) == len(probe.state.capsules):
        return
    control = probe.but(capsules=0)
    yield Evidence("no-capsule", probe, _gain(control) > probe.gain(), control)
    if not after.is_over():
        ghosts = _pull_of_ghosts(Probe(probe.rater, after, (), ()), routes)
        if ghosts.gain() <= 0:
            yield Evidence("no-chase", probe, detail=f"Then the ghosts are scared. {ghosts}")


def _chase(probe: Probe, routes: Routes) -> Evidence:
    chosen, better = probe.ends()
    ghosts, control = _pull_of_ghosts(probe, routes), _with_level_ghosts(probe, routes)
    gain, pull = probe.gain(), ghosts.gain()
    if pull > 0 and better.ghosts_eaten > chosen.ghosts_eaten:
        return Evidence("ghost-hover", probe, blames=True)
    if pull < 0 and gain < 0 and _gain(control) > 0.75 * gain:  # fleeing is much of the reason
        return Evidence("flees-scared", probe, True, control, ghosts)
    return Evidence("no-chase", probe, detail=ghosts if pull <= 0 else "")


def _death(probe: Probe, routes: Routes) -> Evidence:
    (chosen, better), is_dead = probe.values(), probe.ends()[0].is_loss()
    lacks_score = bool(probe.rater.algorithm) and _ignores_score(probe)
    if lacks_score and chosen > better and not isinf(better):
        return _no_score(probe)
    if probe.state.capsules and _gain(control := probe.but(capsules=0)) > 0:
        detail = "With no capsules in the maze, it preferred to stay alive."
        return Evidence("capsule-hover", probe, True, control, detail)
    calm = _with_level_ghosts(probe, routes)
    if (is_dead or probe.gain() == 0) and _better_value(calm) > chosen:
        detail = (
            f"With the ghosts far away, the safe move was worth {precise(_better_value(calm))}."
        )
        return Evidence("death-tie", probe, True, calm, detail)
    if isinf(chosen) and chosen == better:
        return Evidence("infinite-tie", probe, blames=True)
    return _no_score(probe) if lacks_score else Evidence("no-fear", probe)


def _no_score(probe: Probe) -> Evidence:
    return Evidence("no-score", probe, detail="Changing the game's score did not change the value.")


def _ignores_score(probe: Probe) -> bool:
    """Return whether another score changes the value neither here nor at the start of a game."""
    start = Probe(probe.rater, PacmanState(probe.state.maze, probe.state.num_agents - 1), (), ())
    changed = [replace(each, state=each.state.copy_as(OtherScore)) for each in (probe, start)]
    values = [*map(_better_value, (probe, start))]
    return not isinf(values[1]) and values == [*map(_better_value, changed)]


def _counts_dots(probe: Probe) -> bool:
    """Return whether the value rises when the dot farthest from Pacman is gone."""
    state = probe.state
    farthest = max(state.dots, key=lambda dot: manhattan(dot, state.pacman.position))
    fewer = state.packed()[1] - (1 << state.maze.dots.index(farthest))
    return _better_value(probe.but(dots=fewer)) > _better_value(probe)


def _pull_of_dots(probe: Probe, routes: Routes) -> Pull:
    dots = probe.state.maze.dots
    cells = _near_and_far(probe, routes, dots, probe.rater.depth)
    return Pull("a single dot", *(probe.but(dots=1 << dots.index(cell)) for cell in cells))


def _pull_of_ghosts(probe: Probe, routes: Routes) -> Pull:
    cells = _near_and_far(probe, routes, routes.floor, probe.rater.depth + 2)
    return Pull("the ghosts", *(replace(probe, ghosts=(cell, cell)) for cell in cells))


def _with_level_ghosts(probe: Probe, routes: Routes) -> Probe:
    """Return the probe with the ghosts far off, and just as far after either line."""
    chosen, better = (
        {(routes.steps(end, cell), manhattan(end, cell)): cell for cell in routes.floor}
        for end in (state.pacman.position for state in probe.ends())
    )
    distance = min(chosen.keys() & better.keys(), key=lambda both: (abs(min(both) - FAR), both))
    return replace(probe, ghosts=(chosen[distance], better[distance]))


def _near_and_far(
    probe: Probe, routes: Routes, cells: Sequence[Cell], beyond: int
) -> tuple[Cell, Cell]:
    """Of the cells more than `beyond` steps from Pacman, return a near one and a far one.

    They are so by both usual measures, as the function may use either.
    """
    start, end = probe.state.pacman.position, probe.ends()[1].pacman.position
    cells = sorted(
        (cell for cell in cells if beyond < routes.steps(start, cell) < inf),
        key=lambda cell: routes.steps(end, cell) + manhattan(end, cell),
    )
    return cells[0], cells[-1]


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
