"""A loop over actions that ends too soon or too late, or goes in another order."""

import ast
from dataclasses import replace
from math import copysign, inf
from typing import Any, NamedTuple

from minimaze.diagnosis.search.depth import dropped_actions, stopped_by
from minimaze.diagnosis.search.flow import (
    Finding,
    Suspect,
    Trace,
    calls_builtin,
    comparisons,
    first,
    history,
    innermost,
    inside,
    last_line,
    last_statement,
    leaves_loop,
    trail,
)
from minimaze.diagnosis.search.recording import Call, Step
from minimaze.diagnosis.search.values import Cause, is_bound
from minimaze.diagnosis.search.words import holds, is_huge, members, numbers, same, show

REORDERING = ("sort", "sorted", "reverse", "reversed", "shuffle", "sample", "set", "pop")
Loop = ast.For | ast.While


class AlphaBetaWindow(NamedTuple):
    """A state's value once some children are searched, and the bound that it must test."""

    value: float
    bound: float
    name: str  # "alpha" or "beta"


def reordering(trace: Trace, state: str, order: list[str]) -> list[Step]:
    """Return the steps that changed the order of a state's actions or children."""
    made = [trace.generation(order[0]), trace.entry(order[0])]
    behind = [s for step in made if step for s in history(step) if s.call.state == state]
    return [
        step
        for step in behind
        if calls_builtin(step, *REORDERING) or isinstance(getattr(step.node, "slice", 0), ast.Slice)
    ]


def reordered(trace: Trace, state: str, order: list[str], step: Step) -> Finding:
    facts = [
        f"The children of {trace.name(state)} come in the order "
        f"{', '.join(trace.probe.children(state))}.",
        f"Your code searches {', '.join(order)}.",
    ]
    behind = [each for each in history(step)[::-1] if each.call.state == state]
    suspects = [*reordering(trace, state, order), *behind]
    return Finding("action-order", facts, state, step.time, suspects)


def too_eager(child: str, waiting: str, step: Step) -> Finding:
    facts = [
        f"Line {step.place} generates {child} before {waiting} has been searched.",
        f"A right search cuts after {waiting}, and never generates {child}.",
    ]
    return Finding("eager-successors", facts, child, step.time, [step.node], is_sure=True)


def missed_cut(trace: Trace, state: str, extra: str, step: Step) -> Finding:
    """Explain why a child was generated that a right search cuts off."""
    last = trace.probe.searched(state)[-1]
    window = _window(trace, state, last)
    facts = [
        f"In {trace.turn(state)}, the value after {last} should be {show(window.value)}, "
        f"and {window.name} should be {show(window.bound)}.",
        f"A right search cuts after {last}, but yours generates {extra}.",
    ]
    found = trace.loop_over(last)
    made = trace.generation(last)
    tests = trace.tests(made.time if made else 0, step.time)
    tests = [test for test in tests if test.call.state == state]
    if found and _is_known(trace, state, window.bound):
        id, suspects = _bound_unused(trace, window, tests, *found, step)
    else:
        id, suspects = _bound_lost(trace, state, window)
    sides = trace.habits.sides_that_cut
    if not sides and id != "tie-rule":
        id = "no-pruning"
    elif not id and len(sides) == 1:
        id = "one-sided-pruning"
    is_gap = bool(suspects) and isinstance(suspects[0], ast.stmt) and id != "wrong-bound"
    finding = Finding(id, facts, extra, step.time, [*suspects, *tests, step.node], is_gap=is_gap)
    return _after_bound(trace, finding)


def _window(trace: Trace, state: str, child: str) -> AlphaBetaWindow:
    children, right = trace.probe.searched(state), trace.probe.right
    values = [right[each].value for each in children[: children.index(child) + 1]]
    if trace.probe.mover(state):
        return AlphaBetaWindow(min(values), right[state].alpha, "alpha")
    return AlphaBetaWindow(max(values), right[state].beta, "beta")


def _is_bound(value: Any, bound: float) -> bool:
    if is_huge(bound):
        return is_huge(value) and value * bound > 0
    return isinstance(value, float) and same(value, bound)


def _holders(call: Call, bound: float) -> list[str]:
    """Return the parameters in which a call was given a bound."""
    given = call.arguments.items()
    return [name for name, value in given if any(_is_bound(v, bound) for v in members(value))]


def _is_known(trace: Trace, state: str, bound: float) -> bool:
    """Return whether the call that searched a state was given a bound, or read it."""
    call = (trace.loop_over(trace.probe.searched(state)[0]) or [None])[0]
    reads = [s for s in call.steps if isinstance(s.node, ast.Attribute)] if call else []
    return bool(call and _holders(call, bound)) or any(_is_bound(s.value, bound) for s in reads)


def _compares(step: Step, one: float, other: float) -> bool:
    left, right = step.parts[0].value, step.parts[-1].value
    return (same(left, one) and same(right, other)) or (same(left, other) and same(right, one))


def _exits(code: ast.AST) -> list[ast.expr]:
    """Return the tests of the `if`s that leave a loop."""
    return [node.test for node in ast.walk(code) if isinstance(node, ast.If) and leaves_loop(node)]


def _bound_unused(
    trace: Trace, window: AlphaBetaWindow, tests: list[Step], call: Call, loop: Loop, until: Step
) -> Cause:
    """Explain a missed cut in a call that has the right bound."""
    value, bound, _ = window
    cutting = [test for test in tests if test.node in _exits(loop)]
    made = [each for test in cutting or tests for each in comparisons(test)]
    # A search that passes up bounds for values meets a tie where the right one does not.
    tie = first(each for each in made if _compares(each, bound, bound) and not each.value)
    if tie and trace.probe.ties == "cut":
        return "tie-rule", [tie]
    if hit := first(each for each in made if _compares(each, value, bound)):
        body = getattr(trace.program.statement(hit.node), "body", [])
        return (None, [hit, *body]) if hit.value else ("wrong-bound", [hit])
    if cutting:
        is_other = any(is_huge(part.value) for each in made for part in each.parts)
        return "wrong-bound" if is_other else None, [*cutting]
    return None, [_last_line_of_loop(call, loop, until)]


def _last_line_of_loop(call: Call, loop: Loop, until: Step) -> ast.stmt:
    """Return the last line of the loop's latest pass. A missing line belongs after it."""
    body = set(ast.walk(loop)) - {loop}
    ran = [s.node for s in call.steps if s.node in body and s.time < until.time]
    ran = [node for node in ran if isinstance(node, ast.stmt)]
    if ran.count(loop.body[0]) > 1:
        ran = ran[: len(ran) - ran[::-1].index(loop.body[0]) - 1]
    return last_line(ran[-1] if ran else loop)


def _bound_lost(trace: Trace, state: str, window: AlphaBetaWindow) -> Cause:
    """Go up to the last state that had the bound, and blame what it did with it."""
    probe, below, bound = trace.probe, state, window.bound
    for above in probe.above(state):
        visit, entry = trace.visit(below), trace.entry(below)
        if not visit or not entry:
            break
        if _holders(visit, bound):  # it was lost between two functions at one state
            calls = [c for c in trace.calls_at(below) if c.caller and _holders(c.caller, bound)]
            return "bounds-not-passed", [c.site for c in calls[::-1] if not _holders(c, bound)]
        if not holds(probe.right[above][:2], bound):  # the bound is the value of a child of this
            id = "root-alpha" if above == trace.root else None
            return id, _not_updated(trace, entry, below, window)
        if _is_known(trace, above, bound):
            return "bounds-not-passed", [entry.node]
        below = above
    return None, []


def _not_updated(trace: Trace, entry: Step, child: str, window: AlphaBetaWindow) -> list[Suspect]:
    """Rank the places where a state's best value so far should have become the bound."""
    found = trace.loop_over(child)
    right = trace.probe.right[trace.probe.parent(child)]
    if not found:
        return [entry.node]
    (call, loop), statement = found, trace.program.statement
    variables = [s for s in inside(entry) if isinstance(s.node, ast.Name)]
    handed = {s.node.id for s in variables if isinstance(s.value, float) or is_huge(s.value)}
    # The bound's variable is the one that first held the bound that this state was given.
    firsts = {s.node.id: s for s in call.steps[::-1] if getattr(s.node, "id", "") in handed}
    given = right.alpha if window.name == "alpha" else right.beta
    names = {name for name, step in firsts.items() if _is_bound(step.value, given)}
    names &= {*call.bindings, *call.arguments}
    stores = [n for n in ast.walk(call.function or loop) if isinstance(n, ast.Assign)]
    stores = [node for node in stores if node.lineno > loop.lineno and _targets(node) & handed]
    ran = [s.parts[0] for s in call.steps[::-1] if s.node in stores and s.time < entry.time]
    own = [node for node in stores if _targets(node) & names]
    if not names or any(
        holds(step.value, window.bound) for step in ran[:1] if statement(step.node) in own
    ):
        return [entry]
    tests = [
        t for t in call.steps if trace.is_test(t) and any(map(_compares_values, comparisons(t)))
    ]
    skipped = [t for t in tests if set(own) & set(getattr(statement(t.node), "body", ()))]
    return [*ran, *skipped, _last_line_of_loop(call, loop, entry), entry]


def _targets(node: ast.Assign) -> set[str]:
    return {each.id for t in node.targets for each in ast.walk(t) if isinstance(each, ast.Name)}


def _compares_values(comparison: Step) -> bool:
    """Return whether a comparison is of values, which are floats, and not of agents or depths."""
    return any(isinstance(part.value, float) or is_huge(part.value) for part in comparison.parts)


def stopped_early(trace: Trace, state: str, missing: str) -> Finding:
    """Explain why a state was not searched as far as a child that a right search needs."""
    children = trace.probe.children(state)
    done = children[: children.index(missing)]
    fact = f"In {trace.turn(state)}, your code never generates {missing}, but a right search does."
    found = trace.loop_over(done[-1]) if done else None
    calls = [found[0]] if found else trace.calls_at(state)
    if not calls:
        made = trace.generation(state)
        fact = f"Your code generates {trace.name(state)}, and then never searches it."
        return Finding("unfinished", [fact], state, made.time if made else 0, [made and made.node])
    call = first(c for c in calls if found or (c.returned and not c.returned.callee)) or calls[0]
    last, made = last_statement(call), trace.generation(done[-1]) if done else None
    tests = [t for t in trace.tests(made.time if made else 0, last.time + 999) if t.call is call]
    sources = [s for s in trace.steps_at(state) if _is_looped_over(trace, s)]
    finding = Finding(None, [fact], missing, call.steps[-1].time, [*tests, *sources, last.node])
    if dropped := first(filter(None, (dropped_actions(trace, each) for each in sources))):
        return replace(finding, id=dropped[0], suspects=[dropped[1]])
    action = first(move for move, child in trace.run.tree.moves(state).items() if child == missing)
    by_name = [t for t in tests for c in comparisons(t) if same(c.parts[0].value, action)]
    if by_name:
        return replace(finding, id="fixed-actions", suspects=by_name)
    if not done:
        return (
            stopped_by(trace, tests[0], fact, missing, last) if tests and not sources else finding
        )
    body = set(ast.walk(found[1])) if found else set()
    leaving = first(s for s in call.steps if isinstance(s.node, ast.Break | ast.Return))
    if not leaving or leaving.node not in body:
        return finding
    guards = [guard for guard in trace.guards(leaving) if guard in tests]
    cut = first(each for guard in guards for each in comparisons(guard) if _compares_values(each))
    if not cut:
        facts = [fact, f"Line {leaving.place} leaves the loop after {done[-1]}."]
        return replace(finding, id="return-in-loop", facts=facts, suspects=[leaving.node, *guards])
    if trace.task.algorithm != "alphabeta":
        return replace(finding, id="unwanted-pruning", suspects=[cut])
    window = _window(trace, state, done[-1])
    facts = [
        fact,
        f"After {done[-1]}, the value should be {show(window.value)}, "
        f"and {window.name} should be {show(window.bound)}.",
    ]
    id, suspects = _wrong_cut(trace, window, cut)
    finding = replace(finding, id=id, facts=facts, suspects=[*suspects, leaving.node, *guards])
    return _after_bound(trace, finding)


def _is_looped_over(trace: Trace, step: Step) -> bool:
    return getattr(trace.program.parents[step.node], "iter", None) is step.node


def _wrong_cut(trace: Trace, window: AlphaBetaWindow, cut: Step) -> Cause:
    """Explain a cut that a right search does not make."""
    value, bound, _ = window
    odd = [part for part in cut.parts if not same(part.value, value)] or cut.parts
    odd = [part for part in odd if not _is_bound(part.value, bound)]
    if trace.is_negamax and _has_wrong_window(trace, cut.call):
        return "wrong-bound", [cut.call.site, cut]
    if not odd:
        return "tie-rule" if value == bound else "wrong-bound", [cut]
    path = max(map(trail, odd), key=lambda steps: len({step.call for step in steps}))
    stores = [step for step in path[1:] if trace.is_stored(step)]
    passes = [step for step in path if step.outer and step.outer.callee]
    origin, stack = path[-1], list(cut.call.stack())
    reads = [source for part in odd if not part.callee for source in part.sources]
    if foreign := first(s for s in reads if s.call.state and s.call not in stack):
        return "shared-bounds", [foreign, cut, *path]
    if isinstance(origin.node, ast.Constant) and not is_huge(origin.value):
        return "start-value", [origin, cut, *path]
    if _holders(cut.call, bound) and cut.call.state != trace.root:  # it tests the other bound
        return "wrong-bound", [cut, *passes, *stores, *path]
    return "wrong-bound", [*stores[:1], *passes, cut, *path]


def _has_wrong_window(trace: Trace, call: Call) -> bool:
    """Return whether a call of a negamax was given other bounds than the player to move has."""
    alpha, beta, *_ = trace.probe.right[call.state]
    right = [-beta, -alpha] if trace.probe.mover(call.state) else [alpha, beta]
    given = [each for each in call.arguments.values() if isinstance(each, float) or is_huge(each)]
    as_infinite = [copysign(inf, each) if is_huge(each) else each for each in given]
    return len(given) == 2 and as_infinite != right


def _after_bound(trace: Trace, finding: Finding) -> Finding:
    """Where equal values do not cut, look for a bound that was passed up in place of a value."""
    probe = trace.probe
    if finding.id == "tie-rule" or probe.ties == "cut":
        return finding
    for state in probe.searched(probe.parent(finding.state)):
        call, right = trace.visit(state), probe.right[state].value
        if call and not holds(call.result, right) and is_bound(trace, state, call.result):
            fact = f"For {trace.name(state)}, `{call.name}` returns {trace.show(call.result)}, "
            fact += f"but a right search returns {show(right)}."
            inner = innermost(call)
            path = trail(inner.returned, numbers(call.result)[0]) if inner.returned else []
            stores = [s for s in path if s.call is inner and trace.is_stored(s)]
            start = first(s for s in stores if not trace.loop_around(s))
            suspects = [start, inner.returned, call.returned]
            return Finding("fail-hard", [fact, finding.facts[-1]], state, finding.time, suspects)
    return finding


def skips_stop(trace: Trace) -> Finding:
    tried = trace.run.tries_stop
    skipped, kept = min(tried, key=tried.__getitem__), max(tried, key=tried.__getitem__)
    fact = f"Your code tries Stop in {trace.name(kept)}, but not in {trace.name(skipped)}."
    steps = trace.steps_at(skipped)
    stops = [
        s.node
        for s in steps
        if isinstance(s.node, ast.Constant | ast.Attribute) and same(s.value, "Stop")
    ]
    return Finding("stop-sometimes", [fact], skipped, steps[0].time if steps else 0, stops)
