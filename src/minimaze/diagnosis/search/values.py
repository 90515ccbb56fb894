"""A state that passes up the wrong value, or a root that returns the wrong action."""

import ast
from typing import Any

from minimaze.diagnosis.search.flow import (
    Finding,
    WatchedRun,
    first,
    history,
    holds,
    innermost,
    is_huge,
    last_statement,
    name_of,
    same,
    statement_of,
    trail,
    uses,
    way_in,
)
from minimaze.diagnosis.search.recording import Call, Step
from minimaze.diagnosis.search.words import is_number, members, show


def visit(recording: WatchedRun, state: str) -> Call | None:
    """The call that was given a state, searched it, and should return its value."""
    children = filter(None, map(recording.generation, recording.probe.children(state)))
    step = first(children) or recording.evaluation(state)
    if not step or step.call.state != state:
        return None
    calls = [each.call for each in way_in(step)]
    return first(c for c in calls[::-1] if not isinstance(c.function, ast.Lambda)) or calls[-1]


def numbers(value: Any) -> list[Any]:
    return [each for each in members(value) if is_number(each)]


def is_bound(recording: WatchedRun, state: str, value: Any) -> bool:
    """After a cut, alpha or beta will do for the value."""
    alpha, beta, right = recording.probe.right[state]
    is_outside = right <= alpha or right >= beta
    bound = alpha if right <= alpha else beta
    return recording.task.algorithm == "alphabeta" and is_outside and holds(value, bound)


def wrong_value(recording: WatchedRun, state: str) -> Finding | None:
    """Asked once all of a state's children have been found right."""
    probe, call = recording.probe, visit(recording, state)
    right = probe.right[state].value
    if not call or not call.finished or not _returns_values(recording):
        return None
    if holds(call.result, right) or is_bound(recording, state, call.result):
        return None
    values = [probe.right[child].value for child in probe.searched(state)]
    seen = f"For state {recording.turn(state)}, `{call.name}` returns {show(call.result)}. "
    seen += f"Its children are worth {show(values)}, so it" if values else "It"
    seen += f" is worth {show(right)}."
    time = call.steps[-1].time
    if not call.returned or not numbers(call.result):
        ending = last_statement(innermost(call))
        return Finding("no-value", seen, state, time, [ending.node, last_statement(call).node])
    returned = numbers(call.result)
    value = first(n for n in returned if holds(values, n) or is_huge(n))
    value = max(returned, key=lambda n: isinstance(n, float)) if value is None else value
    path = [step for step in trail(call.returned, value) if step.call.state in (state, "")]
    finding = Finding(None, seen, state, time)
    finding.id, suspects = _cause(recording, state, path, value)
    made_from = [step for step in history(call.returned) if step.call.state == state]
    finding.suspects = [each for each in suspects + path + made_from if each]
    return finding


def _returns_values(recording: WatchedRun) -> bool:
    """Some searches keep their values in a table, and then a return says nothing."""
    calls = [call for call in recording.calls if "evaluation" not in call.name.lower()]
    return any(call.state and numbers(call.result) for call in calls)


def choices(recording: WatchedRun, state: str) -> list[Step]:
    """The comparisons, and calls of `max` and `min`, that weighed a state's children."""
    values = [recording.probe.right[child].value for child in recording.probe.searched(state)]
    found = []
    for call in recording.calls_at(state):
        for step in call.steps:
            picks = isinstance(step.node, ast.Call) and step.parts[0].value in (max, min, sorted)
            weighs = picks or isinstance(step.node, ast.Compare) or name_of(step.node) == "sort"
            has_value = any(holds(part.value, v) for part in step.parts for v in values)
            if weighs and (has_value or (picks and step.node.keywords)):
                found.append(step)
    return found


def _chooser(recording: WatchedRun, state: str, path: list[Step]) -> Step | None:
    """The choice that put a value on its way."""
    weighing = choices(recording, state)
    guards = [part for step in path for g in recording.guards(step) for part in history(g)[:8]]
    found: Step | None = first(step for step in path + guards if step in weighing)
    return found


def _cause(
    recording: WatchedRun, state: str, path: list[Step], value: Any
) -> tuple[str | None, list[Any]]:
    probe, origin = recording.probe, path[-1]
    is_ghost, averages = bool(probe.mover(state)), recording.task.algorithm == "expectimax"
    values = [probe.right[child].value for child in probe.searched(state)]
    weighing, chooser = choices(recording, state), _chooser(recording, state, path)
    if not values:
        return None, [origin]
    if not holds(values, value):
        is_sum = isinstance(origin.node, ast.BinOp | ast.AugAssign)
        is_start = isinstance(origin.node, ast.Constant | ast.UnaryOp) or (
            is_huge(value) and not is_sum
        )
        if is_ghost and averages and weighing and not is_sum:
            return "no-average", [*weighing, origin]
        if is_ghost and averages and not is_start:
            return "no-average", _sums(recording, origin, values)
        if origin.sources and origin.sources[0].call.state not in (state, ""):
            return None, [*weighing, origin]  # it was handed down, as a bound is
        if not is_start:
            is_mean = is_ghost and same(value, sum(values) / len(values))
            return "ghost-averages" if is_mean else None, [origin]
        if not is_huge(value) or (value > 0) != is_ghost:
            return "start-value" if weighing else None, [origin, *weighing]
        picker = first(step for step in weighing if step in path) or first(weighing)
        made = recording.generation(probe.searched(state)[0])
        tests = recording.tests(made.time if made else 0, path[0].time)[::-1]
        tests = [test for test in tests if test.call is path[0].call]
        picks_max = picker and picker.parts[0].value is max
        return "ghost-maximizes" if picks_max and is_ghost else None, [picker, *tests, *path]
    role = _role(recording, state, chooser) if chooser else []
    if is_ghost and averages:
        return "no-average", [*role, chooser, path[0]]
    if len(values) > 2 and value == (max if is_ghost else min)(values) and chooser:
        return "ghost-maximizes" if is_ghost else "pacman-minimizes", [*role, chooser]
    stores = [s for s in path if isinstance(recording.program.parents[s.node], ast.Assign)]
    stores = [s for s in path if isinstance(s.node, ast.Subscript) and not chooser][:1] + stores
    is_last = len(values) > 2 and value == values[-1]
    right = probe.right[state].value
    if weighing and not chooser and any(holds(s.value, right) for s in _kept(path[0].call)):
        stores.insert(0, path[0])  # the right value was found, and another is returned
    return "last-value" if is_last else None, [*role, chooser, *stores[:1]]


def _kept(call: Call) -> list[Step]:
    """What a call's own variables held in the end."""
    return [step for name, step in call.bindings.items() if name not in call.arguments]


def _sums(recording: WatchedRun, origin: Step, values: list[float]) -> list[Any]:
    """The sums behind a wrong average. If they are right, the return lacks its division."""
    call = origin.call
    divides = [
        step
        for step in history(origin)
        if step.call is call and isinstance(getattr(step.node, "op", 0), ast.Div | ast.FloorDiv)
    ]
    starts = [
        step
        for step in history(origin)
        if step.call is call and is_number(step.value) and step.value and _is_literal(step)
        and isinstance(recording.program.parents[step.node], ast.Assign)
    ]  # fmt: skip
    restarts = [
        step.node
        for step in call.steps[::-1]
        if isinstance(step.node, ast.Assign) and recording.loop_of(step) and step.parts
        and step.parts[0] in history(origin) and any(s.callee for s in history(step))
        and not any(isinstance(each.node, ast.AugAssign) for each in history(origin))
        and len([s for s in history(origin) if s.callee and s.call is call]) < len(values)
    ]  # fmt: skip
    return [*starts, *restarts, *divides[:1], call.returned if not divides else None, origin]


def _is_literal(step: Step) -> bool:
    return isinstance(step.node, ast.Constant) or is_huge(step.value)


def _role(recording: WatchedRun, state: str, chooser: Step) -> list[Step | None]:
    """If the same code chooses for the other side too, the tests that sent this state to it."""
    probe = recording.probe
    sides = {
        bool(probe.mover(step.call.state))
        for step in recording.steps
        if step.node is chooser.node and step.call.state
    }
    picker = trail(chooser.parts[0])[-1] if isinstance(chooser.node, ast.Call) else chooser
    if picker.line != chooser.line:  # `max` or `min` was put in a variable
        return [picker, *recording.guards(picker)]
    way = list(way_in(chooser))
    weighing = set(choices(recording, state))
    tests = [
        test
        for step in way
        for test in recording.guards(step) or recording.tests(step.call.steps[0].time, step.time)
        if test.call is step.call and (step is not chooser or test in recording.guards(step))
        if not recording.ends_branch(test) and weighing.isdisjoint(history(test))
    ]
    site = way[-1].call.site
    is_own_function = site and site.call.function is not way[-1].call.function
    flags = [trail(test)[-1] for test in tests if isinstance(test.node, ast.Name)]
    return [*flags, *tests, site if is_own_function else None] if len(sides) > 1 else []


def wrong_action(recording: WatchedRun) -> Finding | None:
    """Asked once all of the root's children have been found right."""
    probe, top, action = recording.probe, recording.top, recording.run.action
    root = probe.tree.start
    if not top or recording.run.error or (isinstance(action, str) and action in probe.best):
        return None
    moves = probe.tree.moves(root)
    worth = {move: probe.right[child].value for move, child in moves.items()}
    seen = f"`{top.name}` returns {show(action)}, and a right search returns {probe.best[0]!r}."
    path = trail(top.returned) if top.returned else []
    weighing = choices(recording, root)
    finding = Finding("no-action", seen, root, top.steps[-1].time)
    suspects: list[Any] = [last_statement(innermost(top)).node]
    starts = [trail(part)[-1] for step in weighing for part in step.parts if is_number(part.value)]
    starts = [s for s in starts if isinstance(s.node, ast.Constant) and not is_huge(s.value)]
    below = [step for step in path if step.call.state != root]
    is_default = path and not uses(path[-1], "getlegalactions") and isinstance(action, str | None)
    if isinstance(action, str) and action in moves:
        finding.seen += f" The moves are worth {show(worth)}."
        finding.id, suspects = _wrong_choice(recording, path, worth)
    elif (isinstance(action, str) and not is_default) or (action is None and below):
        finding.id = "inner-action" if action else finding.id
        finding.seen += f" That comes from state {below[-1].call.state}." if below else ""
        here = [step for step in path[1:] if step.call.state == root][::-1]
        copies = [s for s in here if isinstance(s.node, ast.Name) and _is_copied(recording, s)]
        suspects = copies + here + below
    elif is_default and weighing and _is_replaced(recording, path[-1]):
        suspects = [*weighing, *path] if path[-1].call.state in (root, "") else path[1:]
    elif top.returned:
        picks = [s for s in path if isinstance(s.node, ast.Subscript) and s.call is top]
        is_wrapped = holds(action, probe.best[0])  # the right action, with more around it
        suspects = [*picks, last_statement(top).node if is_wrapped else None, *suspects]
    if starts and not any(v > starts[0].value for v in worth.values()):
        finding.id, suspects = "start-value", [starts[0], *suspects]
    finding.suspects = [each for each in suspects + path + weighing if each]
    return finding


def _is_replaced(recording: WatchedRun, step: Step) -> bool:
    """Whether a value is only a variable's first, which another line is there to replace."""
    statement, function = statement_of(step).node, step.call.function
    if not isinstance(statement, ast.Assign) or not function:
        return not isinstance(statement, ast.Return)
    names = {name_of(node) for node in ast.walk(statement.targets[0])} - {"", "self"}
    nodes = ast.walk(recording.program.parents[function])
    stores = (node for node in nodes if isinstance(getattr(node, "ctx", None), ast.Store))
    return sum(name_of(node) in names for node in stores) > len(names)


def _is_copied(recording: WatchedRun, step: Step) -> bool:
    """Whether a child's whole result is kept in a loop, with the child's own action in it."""
    is_stored = isinstance(recording.program.parents[step.node], ast.Assign)
    return is_stored and not isinstance(step.value, str) and bool(recording.loop_of(step))


def _is_looped_over(recording: WatchedRun, step: Step) -> bool:
    return isinstance(recording.program.parents[step.node], ast.For)


def _wrong_choice(
    recording: WatchedRun, path: list[Step], worth: dict[str, float]
) -> tuple[str | None, list[Any]]:
    root, action = recording.probe.tree.start, recording.run.action
    weighing = choices(recording, root)
    guards = [guard for step in path for guard in recording.guards(step)]
    behind = [step for each in path[:1] + guards for step in history(each)]
    chooser = _chooser(recording, root, path) or first(s for s in behind if s in weighing)
    stores = [s for s in path if isinstance(recording.program.parents[s.node], ast.Assign)]
    if not chooser:
        is_overwritten = stores and recording.loop_of(stores[0])
        last = first(s for s in path if s.sources and _is_looped_over(recording, s.sources[0]))
        return "best-action-lost", [stores[0] if is_overwritten else last, path[0], *weighing]
    if worth[action] == max(worth.values()):
        child = recording.probe.tree.moves(root)[action]
        was_cut = any(
            recording.probe.searched(state) != recording.probe.children(state)
            for state in recording.probe.right
            if child in (state, *recording.probe.above(state)) and recording.probe.searched(state)
        )
        return "tied-bound" if was_cut else "equal-actions", [chooser]
    is_at_start = isinstance(chooser.node, ast.Compare) and any(
        is_huge(part.value) for part in chooser.parts
    )
    if is_at_start and action != next(iter(worth)):  # the best so far never moved on
        return "best-action-lost", [*stores[:1], chooser]
    is_worst = (len(worth) > 2 or chooser.parts[0].value is min) and worth[action] == min(
        worth.values()
    )
    return "pacman-minimizes" if is_worst else None, [chooser]
