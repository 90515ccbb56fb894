"""A search that ends a branch too soon or too late, or misses the end of the game."""

import ast
from itertools import pairwise
from typing import NamedTuple

from minimaze.common.words import counted
from minimaze.diagnosis.search.flow import (
    Finding,
    Suspect,
    Trace,
    calls_builtin,
    comparisons,
    deciding_part,
    depends_on,
    depends_on_depth,
    first,
    first_line,
    has_operator,
    history,
    inside,
    last_statement,
    outside_evaluation,
    way_in,
)
from minimaze.diagnosis.search.recording import NO_VALUE, Step
from minimaze.diagnosis.search.turns import earlier_state
from minimaze.diagnosis.search.words import code, is_number, is_state, numbers, show
from minimaze.diagnosis.state_trees import TAIL
from minimaze.diagnosis.treestate import Use


class Count(NamedTuple):
    """The count of depth that a test read, and how it came to its value."""

    test: Step
    limit: list[Step]  # the other side of the test
    path: list[Step]  # the latest step first
    start: Step
    changes: list[Step]  # where it was added to or taken from, the earliest first


def too_soon(trace: Trace, state: str, step: Step) -> Finding:
    """Explain the evaluation of a state that is neither a finished game nor at the depth limit."""
    step, moves = outside_evaluation(step), counted(trace.probe.ply(state), "move")
    fact = f"Line {step.place} evaluates {trace.name(state)} after {moves}, but {_limit(trace)}."
    callers = [each for call in step.call.stack() if (each := call.site)]
    sorting = first(each for each in callers if calls_builtin(each, "sort", "sorted"))
    # A sort's key may be the search itself, which then ends at one of its own tests.
    if sorting and not any(map(trace.is_end_test, trace.tests(sorting.time, step.time))):
        facts = [fact, "That value is used to sort the actions."]
        id = "action-order" if trace.task.algorithm == "alphabeta" else "early-evaluation"
        return Finding(id, facts, state, step.time, [sorting.node], is_sure=True)
    guards = [guard for each in way_in(step) for guard in trace.guards(each)]
    earlier = [t for t in trace.tests(0, step.time) if t.call.state == step.call.state]
    test = first(t for t in guards + earlier if trace.is_end_test(t) or depends_on_depth(t))
    if not test or (test not in guards and not _depth_mistake(trace)):
        return Finding("early-evaluation", [fact], state, step.time, [step.node])
    return stopped_by(trace, test, fact, state, step)


def stopped_by(trace: Trace, test: Step, fact: str, state: str, step: Step) -> Finding:
    """Explain why a test ended a branch that should have gone on."""
    part, time = deciding_part(test), step.time
    if callable(part.value) or isinstance(part.node, ast.Tuple):
        kind = "a function that is not called" if callable(part.value) else "a tuple"
        facts = [fact, f"{code(part.node)} is {kind}, which always counts as true."]
        return Finding("end-test-always-true", facts, state, time, [part.node], is_sure=True)
    if depends_on(part, Use.ACTIONS) and (dropped := dropped_actions(trace, part)):
        return Finding(dropped[0], [fact], state, time, [dropped[1], part])
    is_about_depth = depends_on_depth(part) or trace.evaluation(state)
    if is_about_depth and _compares_numbers(part) and not depends_on(part, Use.ACTIONS):
        return _wrong_depth(trace, _count(trace, part), fact, state, time)
    id = _depth_mistake(trace) if depends_on_depth(part) else None
    id = id or ("early-evaluation" if trace.evaluation(state) else None)
    return Finding(id, [fact], state, time, [part, test, step])


def dropped_actions(trace: Trace, step: Step) -> tuple[str | None, Step] | None:
    """Return the mistake's id and the step, if a state's list of actions lost some on its way."""
    legal = trace.probe.tree.moves(step.call.state)
    for each in reversed(history(step)):
        is_short = type(each.value) is list and len(each.value) < len(legal) and each.parts
        if is_short and each.call.state == step.call.state and depends_on(each, Use.ACTIONS):
            return ("fixed-actions" if comparisons(each) or each.callee else None), each
    return None


def too_deep(trace: Trace, state: str, step: Step) -> Finding:
    """Explain why a state at the depth limit was searched."""
    fact = (
        f"Line {step.place} searches below {trace.name(state)}, which is a leaf: {_limit(trace)}."
    )
    tests = trace.tests(0, step.time)[::-1]
    for place in state, trace.probe.parent(state):
        here = [test for test in tests if test.call.state == place]
        ending = [test for test in here if trace.is_end_test(test)]
        parts = [p for test in ending or here for p in comparisons(test) if _compares_numbers(p)]
        limits = [part for part in parts if depends_on_depth(part)]
        limits = limits or [p for p in parts if ending and not depends_on(p, Use.ACTIONS)]
        if limits:
            return _wrong_depth(trace, _count(trace, limits[0]), fact, state, step.time)
    id = _depth_mistake(trace) or "no-depth-limit"
    return Finding(id, [fact], state, step.time, [_end_test(trace, state, step.time)])


def missed_ending(trace: Trace, state: str, time: int) -> Finding:
    """Explain why a leaf was generated and never evaluated."""
    tree = trace.probe.tree
    why = "the game is won" if tree.is_win(state) else "the game is lost"
    why = why if tree.is_over(state) else "the depth is used up"
    facts = [f"In {trace.name(state)} {why}, but that state is never evaluated."]
    calls = [call for call in trace.calls_at(state) if call.steps[0].time <= time]
    tests = [test for call in calls for test in call.steps if trace.is_test(test)]
    if found := earlier_state(trace, (s for t in tests for s in inside(t) if is_state(s.value))):
        return found
    if calls and calls[0].finished:
        facts.append(f"`{calls[0].name}` returns {trace.show(calls[0].result)} for it.")
    seen_over = [step for step in trace.uses_of(state, Use.IS_OVER) if step.value is True]
    if seen_over and not calls:
        return Finding("no-terminal-test", facts, state, seen_over[-1].time, seen_over[::-1])
    is_searched = any(not _feeds_test(trace, s, tests) for s in trace.uses_of(state, Use.ACTIONS))
    noticed = [t for t in tests if t.value and (trace.is_end_test(t) or depends_on_depth(t))]
    noticed += [t for t in tests if t.value and depends_on(t, Use.ACTIONS)]
    if noticed and calls[0].finished and (seen_over or not is_searched or not tree.is_over(state)):
        last = last_statement(noticed[-1].call)
        id = "fixed-ending" if tree.is_over(state) and numbers(last.call.result) else None
        return Finding(id, facts, state, last.time, [last.node, noticed[-1]])
    id = "no-terminal-test" if tree.is_over(state) else None
    suspects = [_end_test(trace, state, time), *tests]
    return Finding(id, facts, state, calls[-1].steps[-1].time if calls else time, suspects)


def _feeds_test(trace: Trace, step: Step, tests: list[Step]) -> bool:
    return any(step in history(test) for test in tests if test.value)


def _end_test(trace: Trace, state: str, time: int) -> Suspect:
    """Return the test that could have ended a branch at a state, or the place that lacks one."""
    calls = [call for call in trace.calls_at(state) if call.steps[0].time <= time]
    tests = [t for t in trace.tests(0, time)[::-1] if t.call in calls and trace.is_end_test(t)]
    about_game = [test for test in tests if depends_on(test, Use.IS_OVER)]
    call = first([step.call for step in trace.uses_of(state, Use.ACTIONS)] + calls)
    call = call if call in calls else first(calls)
    return first(about_game + tests) or (first_line(call) if call else trace.generation(state))


def _limit(trace: Trace) -> str:
    depth, agents = trace.probe.depth, trace.probe.tree.agents
    return f"depth {depth} with {counted(agents - 1, 'ghost')} means {depth * agents} moves"


def _depth_mistake(trace: Trace) -> str | None:
    """Name the mistake from how far the agent looks, at several depths and numbers of ghosts."""
    looks = trace.habits.moves_searched
    ahead = {setting: moves[0] for setting, moves in looks.items() if moves}
    if all(moves == [agents * depth] * 2 for (agents, depth), moves in looks.items()):
        return None
    if any(len(set(moves)) > 1 for moves in looks.values()):
        return "depth-shared"
    if all(moves and moves[0] >= TAIL for moves in looks.values()):
        return "no-depth-limit"
    # A test with == can be missed altogether at the lowest depth, so those runs are left out.
    gains = {
        (agents, ahead[agents, depth + 1] - moves)
        for (agents, depth), moves in ahead.items()
        if depth > 1 and max(moves, ahead.get((agents, depth + 1), TAIL)) < TAIL
    }
    if gains and all(gain == 0 for _, gain in gains):
        return "depth-ignored"
    is_per_move = any(gain < agents for agents, gain in gains)
    return "depth-per-agent" if is_per_move else "depth-off-by-one"


def _wrong_depth(trace: Trace, count: Count, fact: str, state: str, time: int) -> Finding:
    id = _depth_mistake(trace) or "depth-off-by-one"
    products = [step for step in count.path + count.limit if has_operator(step, ast.Mult)]
    counts_moves = products or depends_on(count.test, Use.AGENT_COUNT) or _gives_turn(trace, count)
    suspects: list[Suspect]
    if repeated := _repeated(trace, count, state):
        id, suspects = "depth-shared", [repeated]
    elif counts_moves:
        suspects = [*(step for step in products if not depends_on(step, Use.AGENT_COUNT))]
    elif id == "depth-per-agent" or _changes_too_often(trace, count):
        is_short = trace.probe.ply(state) < trace.probe.depth * trace.probe.tree.agents
        id, suspects = "depth-per-agent" if is_short else id, _extra_changes(trace, count)
    elif not count.changes and trace.probe.ply(state) >= trace.probe.tree.agents:
        suspects = _missing_change(trace, count)
    elif trace.probe.mover(state) and count.changes:
        suspects = [count.changes[-1]]
    else:
        suspects = _wrong_start(trace, count)
    suspects += [count.test, *count.changes, count.start, *count.path, *count.limit]
    return Finding(id, [fact, *_count_sentence(trace, count)], state, time, suspects)


def _gives_turn(trace: Trace, count: Count) -> bool:
    """Return whether a count also says whose turn it is, so that it must change at every move."""
    remainders = (step.parts[0] for step in trace.steps if has_operator(step, ast.Mod))
    return any(source in count.path for step in remainders for source in step.sources)


def _repeated(trace: Trace, count: Count, state: str) -> Step | None:
    """Return a change that was made for one branch, and still counts in the next."""
    path = [state, *trace.probe.above(state)]
    return first(
        later
        for earlier, later in pairwise(count.changes)
        if (earlier.call, earlier.node) == (later.call, later.node)
        or earlier.call.state not in path
    )


def _changes_too_often(trace: Trace, count: Count) -> bool:
    plies = [trace.probe.ply(step.call.state) for step in count.changes]
    return any(later - earlier < trace.probe.tree.agents for earlier, later in pairwise(plies))


def _extra_changes(trace: Trace, count: Count) -> list[Suspect]:
    """Rank a count's changes. One is due where the last ghost hands the turn to Pacman."""
    last = trace.probe.tree.agents - 1

    def rank(step: Step) -> tuple[bool, bool]:
        mover = trace.probe.mover(step.call.state)
        return mover == last, mover == 0

    return [*sorted(count.changes, key=rank)]


def _missing_change(trace: Trace, count: Count) -> list[Suspect]:
    """Rank the places where a count that never moved should have."""
    name, ran = getattr(count.path[0].node, "id", ""), {step.node for step in trace.steps}
    skipped = [
        step.node.test
        for step in trace.steps
        if isinstance(step.node, ast.If)
        for line in step.node.body
        if isinstance(line, ast.AugAssign) and line not in ran
        if getattr(line.target, "id", None) == name
    ]
    copies = [s for s in count.path if trace.is_stored(s) and s.call.state and s.call != trace.top]
    at_round_end = [
        step
        for step in trace.steps
        if step.call.state and type(step.value) is int and step.value == 0
        if isinstance(step.node, ast.Constant) and step.outer and step.call is not trace.top
        if trace.is_stored(step) or isinstance(step.outer.node, ast.Call | ast.Tuple)
        if any(depends_on(guard, Use.AGENT_COUNT) for guard in trace.guards(step)[:1])
    ]
    last = trace.probe.tree.agents - 1
    handed = sorted(_handed_on(count), key=lambda step: trace.probe.mover(step.call.state) != last)
    return [*skipped, *copies, *(step.node for step in at_round_end), *handed]


def _wrong_start(trace: Trace, count: Count) -> list[Suspect]:
    """Blame the start unless it is a usual one, 0 or the depth. Then the test is to blame."""
    start, limit = count.start.value, count.limit[0].value if count.limit else 0
    if count.changes and is_number(start) and (count.path[0].value - start) * (limit - start) < 0:
        return [count.changes[-1]]  # it moves away from its limit
    is_usual = start in (0, trace.probe.depth) and start != limit
    return [] if is_usual and not has_operator(count.start, ast.Add, ast.Sub) else [count.start]


def _count_sentence(trace: Trace, count: Count) -> list[str]:
    """Return a sentence with the values that a count went through."""
    named = first(step for step in count.path if isinstance(step.node, ast.Name | ast.Attribute))
    values = [step.value for step in count.path[::-1] if is_number(step.value)]
    values = [new for old, new in pairwise([None, *values]) if new != old]
    if not named or not values or (depends_on_depth(named) and named is count.start):
        return []
    if len(values) == 1:
        return [f"{code(named.node)} stayed {show(values[0])} on the way there."]
    return [f"On the way there, {code(named.node)} went {' → '.join(map(show, values[:8]))}."]


def _count(trace: Trace, test: Step) -> Count:
    sides = sorted(map(_lineage, test.parts), key=lambda s: (len({e.call for e in s}), len(s)))
    path = sides[-1]
    sums = [s for s in path[::-1] if has_operator(s, ast.Add, ast.Sub) and s not in inside(test)]
    sums = [step for step in sums if step.parts and isinstance(step.parts[-1].value, int | float)]
    sums = [step for step in sums if step.parts[-1].value]
    # What only the root adds is a part of the start.
    top = trace.top
    is_repeated = any(c is not top and top and c.function is top.function for c in trace.calls)
    is_repeated |= any(s.call is not top and not trace.probe.mover(s.call.state) for s in sums)
    initial = [
        step
        for step in sums
        if step.call is top and not is_repeated
        if not (isinstance(step.node, ast.AugAssign) and trace.loop_around(step))
    ]
    is_default = isinstance(trace.program.parents[path[-1].node], ast.arguments)
    start = first(s for s in path[::-1] if s.call.state or (is_default and type(s.value) is int))
    changes = [step for step in sums if step not in initial]
    return Count(test, sides[0], path, first(initial) or start or path[-1], changes)


def _lineage(step: Step) -> list[Step]:
    """Return the steps by which a number came to its value, the latest first."""
    options = step.sources or step.parts
    if isinstance(step.node, ast.BinOp):
        return [step, *max(map(_lineage, step.parts), key=len)]
    if isinstance(step.node, ast.Attribute):
        options = [source for source in step.sources if source.call.state]
    elif isinstance(step.node, ast.Call) and not step.callee:
        options = []
    counts = [each for each in options if is_number(each.value) or each.value is NO_VALUE]
    packed = [p for s in options for pair in [s, *s.sources] for p in pair.parts]
    counts = counts or [
        part for part in packed if is_number(part.value) and part.value == step.value
    ]
    return [step, *(_lineage(counts[-1]) if counts else [])]


def _handed_on(count: Count) -> list[Step]:
    """Return the arguments that took a count to the next state unchanged, the latest first."""
    moves = [old for new, old in pairwise(count.path) if new.call.state != old.call.state]
    return [step for step in moves if step not in count.changes]


def _compares_numbers(step: Step) -> bool:
    return isinstance(step.node, ast.Compare) and all(is_number(p.value) for p in step.parts)
