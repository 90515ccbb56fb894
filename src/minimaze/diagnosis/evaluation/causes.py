"""Telling why the function did not prefer the better move, by changing one thing in the state."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import inf, isinf, nan
from typing import NamedTuple

from minimaze.diagnosis.evaluation.incidents import NEAR, Kind, Routes
from minimaze.diagnosis.evaluation.probes import Probe
from minimaze.pacman import PacmanState
from minimaze.pacman.directions import Cell, manhattan
from minimaze.pacman.explanation import is_same_value, precise

FAR = 2 * NEAR
WITHOUT_CAPSULES = "With no capsules in the maze, it preferred the second."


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

    With `blames`, a term that fell may be at fault. If there is a `pull`, it must be a term that
    makes that pull. If there is a `control`, which is the probe with the cause taken out of the
    state, it must be one that does better there.
    """

    cause: str
    probe: Probe
    detail: str = ""
    blames: bool = False
    pull: Pull | None = None
    control: Probe | None = None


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
    elif probe.ends()[0].is_win():
        return
    elif kind is Kind.STALL:
        yield from filter(None, [_stall(probe, routes)])
    elif kind is Kind.CAPSULE:
        yield from _capsule(probe, routes)
    elif is_calm:
        yield _chase(probe, routes)


def _stall(probe: Probe, routes: Routes) -> Evidence | None:
    chosen, better = probe.ends()
    if probe.state.capsules and _gain(control := probe.but(capsules=0)) > 0:
        is_in_the_way = len(better.capsules) < len(chosen.capsules)
        cause = "no-capsule" if is_in_the_way else "capsule-hover"
        return Evidence(cause, probe, WITHOUT_CAPSULES, blames=True, control=control)
    dots, ghosts = _pull_of_dots(probe, routes), _pull_of_ghosts(probe, routes)
    gain, pull, eats_more = probe.gain(), dots.gain(), len(better.dots) < len(chosen.dots)
    level, danger = _with_level_ghosts(probe, routes), routes.danger(probe.state)
    if _gain(level) > gain / 2 and ghosts.gain() > 0:
        return Evidence("seeks-ghost", probe, str(ghosts), blames=True, pull=ghosts, control=level)
    if _gain(level) > gain and danger <= NEAR:
        return None  # he is right to fear it
    if _gain(level) > 0 and (pull > 0 or eats_more):
        detail = (
            f"The nearest ghost was {danger:g} steps away. With the ghosts put equally far from "
            "him after both, it preferred the second."
        )
        return Evidence("far-ghost", probe, detail, blames=True, control=level)
    if pull < 0 and gain < 0:
        return Evidence("wrong-sign", probe, str(dots), blames=True, pull=dots)
    if eats_more and _ignores_score(probe) and not _counts_dots(probe):
        return _no_score(probe)
    if pull > 0 and gain < 0:
        return Evidence(
            "eat-lowers" if eats_more else "no-direction", probe, blames=True, pull=dots
        )
    return Evidence("no-direction", probe, str(dots) if pull == 0 else "")


def _capsule(probe: Probe, routes: Routes) -> Iterator[Evidence]:
    after = probe.ends()[1]
    if len(after.capsules) == len(probe.state.capsules):
        return
    control = probe.but(capsules=0)
    yield Evidence("no-capsule", probe, blames=_gain(control) > probe.gain(), control=control)
    if not after.is_over() and any(ghost.scared_timer for ghost in after.ghosts):
        ghosts = _pull_of_ghosts(Probe(probe.rater, after, (), ()), routes)
        if ghosts.gain() <= 0:
            yield Evidence("no-chase", probe, f"The ghosts are then scared. {ghosts}")


def _chase(probe: Probe, routes: Routes) -> Evidence:
    chosen, better = probe.ends()
    ghosts, level = _pull_of_ghosts(probe, routes), _with_level_ghosts(probe, routes)
    gain, pull = probe.gain(), ghosts.gain()
    if pull > 0 and better.ghosts_eaten > chosen.ghosts_eaten:
        return Evidence("ghost-hover", probe, blames=True, pull=ghosts)
    if pull < 0 and gain < 0 and _gain(level) > 0.75 * gain:  # fleeing is much of the reason
        return Evidence("flees-scared", probe, str(ghosts), blames=True, pull=ghosts, control=level)
    return Evidence("no-chase", probe, str(ghosts) if pull <= 0 else "")


def _death(probe: Probe, routes: Routes) -> Evidence:
    (chosen, better), is_dead = probe.values(), probe.ends()[0].is_loss()
    lacks_score = bool(probe.rater.algorithm) and _ignores_score(probe)
    if lacks_score and chosen > better and not isinf(better):
        return _no_score(probe)
    if probe.state.capsules and _gain(control := probe.but(capsules=0)) > 0:
        return Evidence("capsule-hover", probe, WITHOUT_CAPSULES, blames=True, control=control)
    calm = _with_level_ghosts(probe, routes)
    value, a_dot = _better_value(calm), probe.state.maze.rules.dot_points
    both_are_feared = chosen == better and value > better + a_dot
    if both_are_feared or (is_dead and value > chosen):
        detail = f"With the ghosts put far away, the second was worth {precise(value)}."
        return Evidence("death-tie", probe, detail, blames=True, control=calm)
    if isinf(chosen) and chosen == better:
        return Evidence("infinite-tie", probe, blames=True)
    return _no_score(probe) if lacks_score else Evidence("no-fear", probe)


def _no_score(probe: Probe) -> Evidence:
    return Evidence("no-score", probe, detail="Changing the game's score did not change the value.")


def _ignores_score(probe: Probe) -> bool:
    """Return whether another score changes the value neither here nor at the start of a game."""
    start = Probe(probe.rater, PacmanState(probe.state.maze, probe.state.num_agents - 1), (), ())
    changed = [each.with_other_score() for each in (probe, start)]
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
