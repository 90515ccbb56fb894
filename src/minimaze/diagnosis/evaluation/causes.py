"""The causes of a bad move. Each is found by changing one thing in the state, and asking again."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import inf, isinf, nan
from typing import NamedTuple

from minimaze.diagnosis.evaluation.incidents import NEAR, IncidentKind, Routes
from minimaze.diagnosis.evaluation.probes import IncidentProbe
from minimaze.pacman import PacmanState
from minimaze.pacman.directions import Cell, manhattan
from minimaze.pacman.explanation import is_same_value, precise, told_apart
from minimaze.pacman.tables import TIMER_MASK

FAR = 2 * NEAR
WEAKER, REVERSED = "made weaker", "given the other sign"
REVERSED_IF_SCARED = f"{REVERSED} while a ghost is scared"


class Cause(NamedTuple):
    """The words for one cause. `change` says how a trial changes the term at fault, if at all."""

    title: str
    hint: str
    change: str = ""


# No hint gives a function or a weight to use.
CAUSES = {
    "no-capsule": Cause(
        "Taking a capsule is worth too little to him.",
        "A capsule lets him eat ghosts for points, but his search may not see that far. Give a "
        "state a higher value for each capsule eaten. This helps most if he then chases the "
        "scared ghosts.",
        WEAKER,
    ),
    "capsule-hover": Cause(
        "Staying near a capsule is worth more to him than going on.",
        "A reward for being near a capsule is lost when he eats it. Eating it must gain more "
        "than that reward.",
        WEAKER,
    ),
    "no-chase": Cause(
        "Moving towards a scared ghost is worth too little to him.",
        "His search sees the points for a ghost only when it is very near. Give a state a higher "
        "value when a scared ghost is nearer, by enough to compete with the dots. Eating the "
        "ghost must be worth even more.",
    ),
    "flees-scared": Cause(
        "A scared ghost is worth more far away than near him.",
        "A scared ghost cannot hurt him, and eating it scores. Look at each ghost's scaredTimer, "
        "and give a higher value when a scared ghost is nearer.",
        REVERSED_IF_SCARED,
    ),
    "ghost-hover": Cause(
        "Staying beside a scared ghost is worth more to him than eating it.",
        "An eaten ghost is no longer scared, so a reward for it may be lost, or a penalty may "
        "return. Eating it must gain more than that.",
        WEAKER,
    ),
    "eat-lowers": Cause(
        "Standing beside a dot is worth more to him than eating it.",
        "After he eats a dot, the nearest one is farther away. The reward for eating must be "
        "larger than the value that this longer distance loses.",
        WEAKER,
    ),
    "far-ghost": Cause(
        "A distant ghost counts for more than the way to the dots.",
        "A ghost matters only when it can soon catch him, and his search already sees the next "
        "few moves. At a distance, ghosts should count for less than a step towards a dot.",
        WEAKER,
    ),
    "no-direction": Cause(
        "The value does not lead him to the nearest dot.",
        "The value should rise at every step of the way to a dot. A count of dots does not change "
        "on the way. A distance that ignores walls can lead him into a wall. A sum over all the "
        "dots can pull him in two directions.",
    ),
    "wrong-sign": Cause(
        "A dot is worth more far away than near him.",
        "A higher value means a better state, so the value should fall as the distance grows.",
        REVERSED,
    ),
    "seeks-ghost": Cause(
        "A dangerous ghost is worth more near him than far away.",
        "He follows the ghosts and leaves the dots. Only a scared ghost should attract him: check "
        "the sign, and which ghosts this term counts.",
        WEAKER,
    ),
    "last-dot": Cause(
        "Eating the last dot now is worth no more to him than waiting.",
        "Check what your function gives when no dots are left. A win should be worth more than "
        "playing on, and an early win more than a late one.",
    ),
    "infinite-tie": Cause(
        "Different moves are worth the same infinity, so he cannot choose.",
        "Adding to an infinity changes nothing, so everything else in your function is lost. "
        "Return finite numbers that still differ with the state.",
    ),
    "death-tie": Cause(
        "Being near a ghost is rated as low as being dead.",
        "He cannot tell a safe move from a deadly one. A state in which he is alive, however "
        "near a ghost, should be worth more than one in which he is dead.",
    ),
    "no-fear": Cause(
        "A move that lets a ghost catch him is worth at least as much as a safe one.",
        "Being caught should cost more than anything else gains. A reflex agent does not see the "
        "ghosts' reply, so it must fear each square that a dangerous ghost can reach next.",
    ),
    "no-score": Cause(
        "The value does not depend on the game's score.",
        "The game's score already counts dots, ghosts, wins and deaths. Without it, your function "
        "has to count each of these itself.",
    ),
    "trap": Cause(
        "He dies in traps that are too deep for his search to see.",
        "No term was found at fault. The function can warn him earlier, by noticing where he "
        "has no way out. A shorter game also gives the ghosts fewer chances.",
    ),
    "crash": Cause(
        "The function raises an error.",
        "It must give a number for every state that his search can reach.",
    ),
    "not-a-number": Cause(
        "The function does not return a number.",
        "Every path through it needs a `return` with a number. `inf - inf` and `0 * inf` give "
        "`nan`, which cannot be compared with other values.",
    ),
    "unsteady": Cause(
        "The function gives different values for the same state.",
        "It draws random numbers or remembers earlier calls, which can hide what is wrong. "
        "Make its value depend only on its arguments.",
    ),
}


class Pull(NamedTuple):
    """The same probe with something put near Pacman, and with it put far away."""

    thing: str
    near: IncidentProbe
    far: IncidentProbe

    def gain(self) -> float:
        near, far = _better_value(self.near), _better_value(self.far)
        return 0 if is_same_value(near, far) else near - far

    def __str__(self) -> str:
        near, far = told_apart(_better_value(self.near), _better_value(self.far))
        return (
            f"With {self.thing} moved near him, the value was {near}. Moved far away, it was {far}."
        )


class Evidence(NamedTuple):
    """What one probe shows. `detail` is a sentence on what else was tried.

    If `blames` is true, a term that is lower on the better line may be at fault. With a `pull`,
    that term must also change with the distance. `control` is the probe with the cause removed
    from the state: the term must do less harm there.
    """

    cause: str
    probe: IncidentProbe
    detail: str = ""
    blames: bool = False
    pull: Pull | None = None
    control: IncidentProbe | None = None


def explain(kind: IncidentKind, probe: IncidentProbe, routes: Routes) -> Iterator[Evidence]:
    """Yield the causes that a probe shows. If the function liked the better line, there is none."""
    (his, end), (chosen, better) = probe.ends(), probe.values()
    if probe.gain() > 0 or end.is_loss():
        return
    if end.is_win() and kind in (IncidentKind.CAPSULE, IncidentKind.CHASE):
        return  # ending the game would not have gained the ghosts
    is_calm = routes.danger(end) >= NEAR
    if kind is IncidentKind.DEATH and not end.is_win():
        yield _death(probe, routes)
    elif isinf(chosen) and chosen == better and (is_calm or chosen > 0):
        yield Evidence("infinite-tie", probe, blames=True)
    elif end.is_win():
        yield Evidence("last-dot", probe, blames=True)
    elif his.is_win() or _prizes(his) > _prizes(end):
        return  # his own line is the better one
    elif kind is IncidentKind.STALL:
        yield from filter(None, [_stall(probe, routes)])
    elif kind is IncidentKind.CAPSULE:
        yield from _capsule(probe, routes)
    elif is_calm:
        yield _fleeing(probe, routes) or _chase(probe, routes)


def _prizes(state: PacmanState) -> tuple[int, int]:
    """Return a key that is higher for more ghosts eaten, and then for more capsules taken."""
    return state.ghosts_eaten, -len(state.capsules)


def _stall(probe: IncidentProbe, routes: Routes) -> Evidence | None:
    chosen, better = probe.ends()
    if hover := _hovering(probe, routes):
        is_in_the_way = len(better.capsules) < len(chosen.capsules)
        return hover._replace(cause="no-capsule") if is_in_the_way else hover
    dots, ghosts = _pull_of_dots(probe, routes), _pull_of_ghosts(probe, routes)
    gain, pull, eats_more = probe.gain(), dots.gain(), len(better.dots) < len(chosen.dots)
    level, danger = _with_equally_far_ghosts(probe, routes), routes.danger(better)
    if _gain(level) > gain / 2 and ghosts.gain() > 0:
        if routes.danger(chosen) >= danger:
            return None  # his own line does not show it
        return Evidence("seeks-ghost", probe, str(ghosts), blames=True, pull=ghosts, control=level)
    if _gain(level) > gain and danger < NEAR:
        return None  # he is right to fear it
    if _gain(level) > 0 and (pull > 0 or eats_more):
        detail = (
            f"The nearest ghost was then {danger:g} steps away. With the ghosts at the same "
            "distance in both cases, the second value was the higher one."
        )
        return Evidence("far-ghost", probe, detail, blames=True, control=level)
    if pull < 0 and gain < 0:
        return Evidence("wrong-sign", probe, str(dots), blames=True, pull=dots)
    if eats_more and _ignores_score(probe) and not _counts_dots(probe):
        return _no_score(probe)
    if pull > 0 and gain < 0:
        one_more = probe.with_state(dots=probe.state.packed()[1] | dots.near.state.packed()[1])
        cause = "eat-lowers" if eats_more and _gain(one_more) > gain / 2 else "no-direction"
        return Evidence(cause, probe, blames=True, pull=dots)
    return Evidence("no-direction", probe, str(dots) if pull == 0 else "")


def _hovering(probe: IncidentProbe, routes: Routes) -> Evidence | None:
    """Return evidence if his line ends nearer a capsule, and wins only while there are capsules."""
    for distance in (routes.steps, manhattan):
        his, other = (
            min((distance(cell, end.pacman.position) for cell in end.capsules), default=inf)
            for end in probe.ends()
        )
        if his < other and _gain(control := probe.with_state(capsules=0)) > 0:
            detail = "With no capsules in the maze, the second value was the higher one."
            return Evidence("capsule-hover", probe, detail, blames=True, control=control)
    return None


def _capsule(probe: IncidentProbe, routes: Routes) -> Iterator[Evidence]:
    after = probe.ends()[1]
    if len(after.capsules) == len(probe.state.capsules):
        return
    if fleeing := _fleeing(probe, routes):
        yield fleeing
        return
    control = probe.with_state(capsules=0)
    yield Evidence("no-capsule", probe, blames=_gain(control) > probe.gain(), control=control)
    if not after.is_over() and any(ghost.scared_timer for ghost in after.ghosts):
        ghosts = _pull_of_ghosts(IncidentProbe(probe.evaluator, after, (), ()), routes)
        if _eating_ghosts_gains_nothing(ghosts.far):
            yield _no_score(probe)
        elif ghosts.gain() <= 0:
            yield Evidence("no-chase", probe, f"The ghosts are then scared. {ghosts}")


def _chase(probe: IncidentProbe, routes: Routes) -> Evidence:
    chosen, better = probe.ends()
    ghosts = _pull_of_ghosts(probe, routes)
    gain, pull = probe.gain(), ghosts.gain()
    eats_more = better.ghosts_eaten > chosen.ghosts_eaten
    if _eating_ghosts_gains_nothing(ghosts.far):
        return _no_score(probe)
    if eats_more and (pull > 0 or gain < 0):
        return Evidence("ghost-hover", probe, blames=True, pull=ghosts if pull > 0 else None)
    return Evidence("no-chase", probe, str(ghosts) if pull <= 0 else "")


def _fleeing(probe: IncidentProbe, routes: Routes) -> Evidence | None:
    """Return evidence if nearness to a scared ghost is much of what spoils the better line."""
    if not any(ghost.scared_timer for ghost in probe.ends()[1].ghosts):
        return None
    pull = _pull_of_ghosts(probe, routes)._replace(near=probe)  # the ghosts where they really are
    level = _with_equally_far_ghosts(probe, routes)
    if pull.gain() < 0 and _gain(level) > 0.75 * probe.gain():
        value = precise(_better_value(pull.far))
        detail = f"With the scared ghosts far away, the second value was {value}."
        return Evidence("flees-scared", probe, detail, blames=True, pull=pull, control=level)
    return None


def _death(probe: IncidentProbe, routes: Routes) -> Evidence:
    (chosen, better), is_dead = probe.values(), probe.ends()[0].is_loss()
    lacks_score = bool(probe.evaluator.algorithm) and _ignores_score(probe)
    if lacks_score and chosen > better and not isinf(better):
        return _no_score(probe)
    if hover := _hovering(probe, routes):
        return hover
    calm = replace(_with_equally_far_ghosts(probe, routes), moves_all=True)
    value, a_dot = _better_value(calm), probe.state.maze.rules.dot_points
    both_are_feared = chosen == better and value > better + a_dot
    if both_are_feared or (is_dead and value > chosen):
        detail = f"With the ghosts far away, the second value was {precise(value)}."
        return Evidence("death-tie", probe, detail, blames=True, control=calm)
    if isinf(chosen) and chosen == better:
        return Evidence("infinite-tie", probe, blames=True)
    return _no_score(probe) if lacks_score else Evidence("no-fear", probe, blames=is_dead)


def _no_score(probe: IncidentProbe) -> Evidence:
    return Evidence("no-score", probe, detail="Changing the game's score did not change the value.")


def _ignores_score(probe: IncidentProbe) -> bool:
    """Return whether the value ignores the game's score, both here and at the start of a game."""
    start = IncidentProbe(
        probe.evaluator, PacmanState(probe.state.maze, probe.state.num_agents - 1), (), ()
    )
    changed = [each.with_other_score() for each in (probe, start)]
    values = [*map(_better_value, (probe, start))]
    return not isinf(values[1]) and values == [*map(_better_value, changed)]


def _counts_dots(probe: IncidentProbe) -> bool:
    """Return whether the value rises when the dot farthest from Pacman is gone."""
    state = probe.state
    farthest = max(state.dots, key=lambda dot: manhattan(dot, state.pacman.position))
    fewer = state.packed()[1] - (1 << state.maze.dots.index(farthest))
    return _better_value(probe.with_state(dots=fewer)) > _better_value(probe)


def _eating_ghosts_gains_nothing(far: IncidentProbe) -> bool:
    """Return whether the value ignores the score, and is no higher once no ghost is scared."""
    calm = far.with_state(ghosts=[pose & ~TIMER_MASK for pose in far.state.packed()[0][1:]])
    return _ignores_score(far) and _better_value(calm) <= _better_value(far)


def _pull_of_dots(probe: IncidentProbe, routes: Routes) -> Pull:
    dots = probe.state.maze.dots
    cells = _near_and_far(probe, routes, dots, probe.evaluator.depth)
    return Pull("the only dot", *(probe.with_state(dots=1 << dots.index(cell)) for cell in cells))


def _pull_of_ghosts(probe: IncidentProbe, routes: Routes) -> Pull:
    cells = _near_and_far(probe, routes, routes.floor, probe.evaluator.depth + 2)
    any_scared = any(ghost.scared_timer for ghost in probe.ends()[1].ghosts)
    thing = "the scared ghosts" if any_scared else "the ghosts"  # then no others are moved
    return Pull(thing, *(replace(probe, ghosts=(cell, cell)) for cell in cells))


def _with_equally_far_ghosts(probe: IncidentProbe, routes: Routes) -> IncidentProbe:
    """Return the probe with the ghosts far off, and just as far after either line."""
    chosen, better = (
        {(routes.steps(end, cell), manhattan(end, cell)): cell for cell in routes.floor}
        for end in (state.pacman.position for state in probe.ends())
    )
    distance = min(chosen.keys() & better.keys(), key=lambda both: (abs(min(both) - FAR), both))
    return replace(probe, ghosts=(chosen[distance], better[distance]))


def _near_and_far(
    probe: IncidentProbe, routes: Routes, cells: Sequence[Cell], beyond: int
) -> tuple[Cell, Cell]:
    """Return a near cell and a far cell, both more than `beyond` steps from Pacman.

    Maze distance and Manhattan distance both count, as the function may use either.
    """
    start, end = probe.state.pacman.position, probe.ends()[1].pacman.position
    cells = sorted(
        (cell for cell in cells if beyond < routes.steps(start, cell) < inf),
        key=lambda cell: routes.steps(end, cell) + manhattan(end, cell),
    )
    return cells[0], cells[-1]


def _gain(probe: IncidentProbe) -> float:
    """Return the gain in a changed state, or nan if the function fails on that state."""
    try:
        return probe.gain()
    except Exception:
        return nan


def _better_value(probe: IncidentProbe) -> float:
    try:
        return probe.better_value()
    except Exception:
        return nan
