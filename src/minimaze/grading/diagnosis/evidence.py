"""Mistakes that show directly in the calls that a search makes, whatever its values."""

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import NamedTuple

from minimaze.grading.cases.trees import INNER_ACTIONS, TAIL
from minimaze.grading.diagnosis.probes import Run


class Finding(NamedTuple):
    """A mistake, the runs that show it, and what is particular about this case of it."""

    id: str
    runs: list[Run]
    detail: str = ""


def where(id: str, runs: list[Run], shows: Callable[[Run], object]) -> Iterator[Finding]:
    if showing := list(filter(shows, runs)):
        yield Finding(id, showing)


def misnamed_agent(run: Run) -> tuple[str, int | None] | None:
    """The first state in which the search took the wrong agent to be on the move, and which."""
    asked: dict[str, list[int | None]] = {}
    for kind, state, agent in run.events:
        if kind == "actions":
            asked.setdefault(state, []).append(agent)
        elif kind == "generate":
            parent = run.parent(state)
            mover = run.ply(parent) % run.tree.agents
            if agent != mover:
                return parent, agent
            if mover not in asked.get(parent, [mover]):
                return parent, asked[parent][0]
    return None


def turn_mistakes(runs: list[Run]) -> Iterator[Finding]:
    for finding in where("agent-index", runs, misnamed_agent):
        movers = {agent for run in runs for kind, _, agent in run.events if kind == "generate"}
        yield finding._replace(id="first-ghost-only") if movers == {0, 1} else finding


def depth_mistakes(chains: list[Run], bushes: list[Run]) -> Iterator[Finding]:
    """On a tree with no choices, how far a search goes depends on its count of depth alone."""
    wrong = [run for run in chains if run.horizon != run.plies]
    # The other depths leave room to be a round short.
    deeper = [run for run in chains if run.probe.depth > 1]
    if not wrong:
        yield from where("depth-shared", bushes, _uneven)
        return
    telling = [run for run in wrong if 0 < run.horizon <= TAIL] or wrong
    offsets = {(run.tree.agents, run.horizon - run.plies) for run in deeper}
    horizons = {(run.tree.agents, run.horizon) for run in deeper}
    sizes = {run.tree.agents for run in deeper}
    if len(offsets) == len(sizes) and all(abs(off) < 2 * agents for agents, off in offsets):
        whole = all(off % agents == 0 for agents, off in offsets)
        way = "too deep" if any(off > 0 for _, off in offsets) else "too shallow"
        amount = "a round" if whole else "part of a round"
        yield Finding("depth-off-by-one", telling, f"Yours is {amount} {way}.")
    elif len(horizons) == len(sizes):
        at_once = "It stops at once, as it does when isWin or isLose lacks its brackets."
        yield Finding("depth-ignored", telling, at_once * all(r.horizon <= 1 for r in deeper))
    elif any(0 < run.horizon < run.plies - run.tree.agents for run in deeper):
        yield Finding("depth-per-agent", telling)


def _uneven(run: Run) -> bool:
    """Whether some branch ends at another depth than it should."""
    expanded = {run.parent(state) for state in run.generated}
    ends = {run.ply(state) for state in run.evaluated if state not in expanded}
    # Sorting moves by their evaluation leaves shallow ends too, but has evaluated their siblings.
    sorts = any(state in expanded for state in run.evaluated)
    return run.horizon != run.plies or (len(ends) > 1 and not sorts)


def action_mistakes(runs: list[Run]) -> Iterator[Finding]:
    yield from where("inner-action", runs, lambda run: run.action in INNER_ACTIONS)
    yield from where(
        "no-action", runs, lambda r: not r.has_action and r.action not in INNER_ACTIONS
    )


def is_reordered(run: Run) -> bool:
    for parent, children in run.searched.items():
        places = map(list(run.tree.moves(parent).values()).index, children)
        if any(first > second for first, second in pairwise(places)):
            return True
    return False


def has_cut(run: Run) -> bool:
    return any(len(seen) < len(run.tree.moves(state)) for state, seen in run.searched.items())


def ending_mistakes(runs: list[Run]) -> Iterator[Finding]:
    """The game's end was reached, and then not evaluated."""
    missed: list[Run] = []
    noticed: list[Run] = []
    for run in runs:
        [ending] = run.tree.wins + run.tree.losses
        if ending in run.generated and (run.fault or ending not in run.evaluated):
            went_on = run.fault or ending in run.states("actions")
            (missed if went_on else noticed).append(run)
    if missed or noticed:
        yield Finding("no-terminal-test", missed) if missed else Finding("fixed-ending", noticed)


def needs_compass(compass: list[Run], chains: list[Run]) -> bool:
    """The search gets to its depth only where the actions have Pacman's names."""
    named = [run for run in compass if run.probe.depth == 2 and run.horizon == run.plies]
    return bool(named) and all(run.horizon < 2 for run in chains)


def ignores_evaluation(run: Run) -> bool:
    """A state that ends a branch got `getScore` alone. A look at the score beside it is fine."""
    expanded = {run.parent(state) for state in run.generated}
    return bool(set(run.states("score")) - set(run.states("evaluate")) - expanded)


def evaluates_early(run: Run) -> bool:
    expanded = {run.parent(state) for state in run.generated if state not in run.wasted}
    return not expanded.isdisjoint(run.evaluated)


def stops_sometimes(run: Run) -> bool:
    """`Stop` is searched in some of Pacman's states, and passed over in others."""
    choices = [moves for moves in run.tree.branches.values() if "Stop" in moves]
    return len({m["Stop"] in run.generated for m in choices if m["East"] in run.generated}) > 1
