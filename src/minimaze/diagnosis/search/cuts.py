"""A loop over actions that ends too soon or too late, or goes in another order."""

import ast
from typing import Any

from minimaze.diagnosis.search.depth import dropping_id, filter_of, stopped_by
from minimaze.diagnosis.search.flow import (
    Finding,
    WatchedRun,
    first,
    history,
    holds,
    inside,
    is_huge,
    last_statement,
    mentions,
    name_of,
    remark,
    same,
    statement_of,
    trail,
)
from minimaze.diagnosis.search.recording import Call, Step
from minimaze.diagnosis.search.values import visit
from minimaze.diagnosis.search.words import code, is_number, members, show

REORDERING = ("sort", "sorted", "reverse", "reversed", "shuffle", "sample", "set", "pop")


def reordered(recording: WatchedRun, state: str, step: Step, order: list[str]) -> Finding:
    legal = recording.probe.children(state)
    seen = f"The children of state {state} come in the order {', '.join(legal)}, and yours are "
    seen += f"searched in the order {', '.join(order)}."
    behind = [each for each in history(step) if each.call.state == state]
    moving = [
        each
        for each in behind
        if (isinstance(each.node, ast.Call) and name_of(each.node) in REORDERING)
        or isinstance(getattr(each.node, "slice", None), ast.Slice)
    ]
    return Finding("action-order", seen, state, step.time, [*moving, *behind[::-1]])


def too_eager(child: str, waiting: str, step: Step) -> Finding:
    seen = f"Line {step.line} generates {child} before its sibling {waiting} has been searched. "
    seen += f"A right search never generates {child}."
    return Finding("eager-successors", seen, child, step.time, [step.node])


def _window(recording: WatchedRun, state: str, child: str) -> tuple[float, float, str]:
    """A state's value once a child is searched, and the bound that it tests, with its name."""
    probe = recording.probe
    children = probe.searched(state)
    values = [probe.right[each].value for each in children[: children.index(child) + 1]]
    alpha, beta, _ = probe.right[state]
    return (min(values), alpha, "alpha") if probe.mover(state) else (max(values), beta, "beta")


def _exits(loop: ast.AST) -> list[ast.If]:
    """The `if`s in a loop that can leave it."""
    return [
        node
        for node in ast.walk(loop)
        if isinstance(node, ast.If)
        and any(isinstance(each, ast.Break | ast.Return) for each in node.body + node.orelse)
    ]


def _compared(test: Step) -> list[Step]:
    """The comparisons that a test made, there or in a helper or a variable."""
    found = [step for step in inside(test) if isinstance(step.node, ast.Compare)]
    flags = (step for step in inside(test) if isinstance(step.value, bool))
    return found + [each for flag in flags for source in flag.sources for each in _compared(source)]


def _compares(comparison: Step, one: float, other: float) -> bool:
    left, right = comparison.parts[0].value, comparison.parts[-1].value
    return (same(left, one) and same(right, other)) or (same(left, other) and same(right, one))


def missed_cut(recording: WatchedRun, state: str, extra: str, step: Step) -> Finding:
    probe = recording.probe
    last = probe.searched(state)[-1]
    value, bound, greek = _window(recording, state, last)
    seen = f"In state {recording.turn(state)}, the value is {show(value)} after {last}, and {greek}"
    seen += f" should be {show(bound)}. A right search cuts there, but yours generates {extra}."
    finding = Finding(_lack_of_cuts(recording), seen, extra, step.time)
    found = recording.loop_of(step)
    if not found:
        finding.suspects = [step.node]
        return finding
    call, loop = found
    made = recording.generation(last)
    tests = [t for t in recording.tests(made.time if made else 0, step.time) if t.call is call]
    exits = [each.test for each in _exits(loop)]
    cutting = [test for test in tests if test.node in exits]
    comparisons = [each for test in cutting or tests for each in _compared(test)]
    hit = first(each for each in comparisons if _compares(each, value, bound))
    # A search that passes up bounds for values meets a tie where the right one does not.
    tie = first(each for each in comparisons if _compares(each, bound, bound) and not each.value)
    if tie and probe.ties == "cut":
        finding.id, finding.suspects = "tie-rule", [tie]
    elif hit:
        finding.id = finding.id if hit.value else "tie-rule" if value == bound else "wrong-bound"
        body = getattr(statement_of(hit).node, "body", [])
        finding.suspects = [hit, *body, *tests]
    elif names := _holders(call, bound):
        finding.suspects = _untested(call, loop, cutting, names, step)
        if cutting and not any(holds(p.value, bound) for c in comparisons for p in c.parts):
            finding.seen += f" `{call.name}` was given {show(call.arguments[names[0]])} as "
            finding.seen += f"`{names[0]}`, and its test for a cut does not use that."
            if any(_greek(part) for each in comparisons for part in each.parts):
                finding.id = "wrong-bound"
            elif comparisons:
                finding.id = None
            reads = (s for s in call.steps if getattr(s.node, "id", "") in names and s.sources)
            given = first(s for s in reads if s.sources[0].call is not call)
            finding.suspects.insert(0, given and _misnamed(given, greek))
    else:
        _lost_bound(recording, finding, state, bound, greek)
        finding.suspects += [*cutting, *tests]
    return finding


def _lack_of_cuts(recording: WatchedRun) -> str | None:
    sides = recording.task.sides_that_cut
    ghost_cuts = {0: "no-pruning", 1: "one-sided-pruning"}
    return ghost_cuts.get(len(sides))


def _holders(call: Call, bound: float) -> list[str]:
    """The parameters in which a call was given a bound."""
    return [
        name
        for name, value in call.arguments.items()
        if any(_is_bound(each, bound) for each in members(value))
    ]


def _is_bound(value: Any, bound: float) -> bool:
    if is_huge(bound):
        return is_huge(value) and value * bound > 0
    return isinstance(value, float) and same(value, bound)


def _greek(step: Step) -> str:
    """Which of the two bounds a variable is, if its name tells."""
    name = name_of(step.node) if isinstance(step.node, ast.Name | ast.Attribute) else ""
    return (
        first(g for g in ("alpha", "beta") if g[:3] in name.replace("alf", "alp") or name == g[0])
        or ""
    )


def _misnamed(step: Step, greek: str) -> Step | None:
    """Where a value that is rightly one bound came to be under the name of the other."""
    path = trail(step)
    if any(isinstance(each.node, ast.UnaryOp) and _greek(each.parts[0]) for each in path):
        return None  # negamax swaps them
    wrong = [number for number, each in enumerate(path[:-1]) if _greek(each) not in ("", greek)]
    return path[wrong[-1] + 1] if wrong else None


def _untested(
    call: Call,
    loop: ast.For | ast.While,
    cutting: list[Step],
    names: list[str],
    until: Step,
) -> list[Any]:
    """The call was given the right bound, and did not compare its value with it."""
    reads = [step for test in cutting for step in inside(test) if isinstance(step.node, ast.Name)]
    overwrites = [
        step.sources[0]
        for step in reads
        if step.node.id in names and step.sources and step.sources[0].call is call
    ]
    unreached = [
        node.test
        for node in ast.walk(call.function or loop)
        if isinstance(node, ast.If)
        and any(isinstance(each, ast.Name) and each.id in names for each in ast.walk(node.test))
        and any(isinstance(each, ast.Break | ast.Return) for each in node.body)
    ]
    passed = [call.bindings.get(name) for name in names]
    others = [step.sources[0] for step in reads if step.sources and step.sources[0].call is call]
    outside = [test for test in unreached if test not in set(ast.walk(loop))]
    lacking = [] if cutting else [*outside, _end_of_lap(call, loop, until), *unreached]
    return [*overwrites, *cutting, *lacking, *passed, *others]


def _end_of_lap(call: Call, loop: ast.For | ast.While, until: Step) -> ast.stmt:
    """Where the loop's previous round ended, which is where what it lacks belongs."""
    ran = [s.node for s in call.steps if isinstance(s.node, ast.stmt) and s.time < until.time]
    lap = ran[: len(ran) - ran[::-1].index(loop.body[0]) - 1] if loop.body[0] in ran else ran
    return _last_line(lap[-1] if lap else loop)


def _last_line(node: ast.stmt) -> ast.stmt:
    body = getattr(node, "orelse", None) or getattr(node, "body", None)
    return _last_line(body[-1]) if body else node


def _lost_bound(
    recording: WatchedRun, finding: Finding, state: str, bound: float, greek: str
) -> None:
    """Go up to the state that had the bound, and blame what it did with it."""
    probe, below = recording.probe, state
    for above in probe.above(state):
        made = recording.generation(below)
        found = made and recording.loop_of(made)
        entered = visit(recording, below)
        if not found or not entered or not entered.site:
            break
        (call, loop), site = found, entered.site
        if _holders(entered, bound):  # it was lost between two functions at one state
            inner = [c for c in recording.calls_at(below) if not _holders(c, bound) and c.site]
            searching = [c for c in inner if c.function and mentions(c.function, "legalactions")]
            finding.id, finding.suspects = "bounds-not-passed", [c.site for c in searching]
            return
        is_owner = not holds(probe.right[above][:2], bound)
        if is_owner or _holders(call, bound):
            finding.seen += f" That {show(bound)} is known at state {above}, and the call on line "
            finding.seen += f"{site.line} does not pass it down."
            if above == probe.tree.start:
                finding.id = "root-alpha" if finding.id != "no-pruning" else finding.id
            elif not is_owner:
                finding.id = "bounds-not-passed"
            _not_passed(finding, call, loop, site, is_owner, bound, greek)
            return
        below = above
    finding.id = None


def _not_passed(
    finding: Finding,
    call: Call,
    loop: ast.For | ast.While,
    site: Step,
    is_owner: bool,
    bound: float,
    greek: str,
) -> None:
    bounds = [s for part in site.parts[1:] for s in inside(part) if _may_be_bound(s.value)]
    variables = [s for s in bounds if isinstance(s.node, ast.Name) and not s.node.id.isupper()]
    handed = {step.node.id for step in variables}
    # The variable that should hold it has its name, or else its infinite start.
    names = {step.node.id for step in variables if _greek(step) == greek}
    is_named = any(_greek(step) for step in variables)
    starts = [s for s in variables if is_huge(s.value) and (s.value > 0) == (greek == "beta")]
    names = names if is_named else {step.node.id for step in starts}
    updates = [
        node
        for node in ast.walk(call.function or loop)
        if isinstance(node, ast.Assign)
        and node.lineno > loop.lineno
        and any(name.id in handed for name in _targets(node))
    ]
    ran = [step for step in call.steps[::-1] if step.node in updates and step.time < site.time]
    wrong = [step.parts[0] for step in ran if step.parts]
    in_loop, end = set(ast.walk(loop)), _end_of_lap(call, loop, site)
    own = [node for node in updates if any(name.id in names for name in _targets(node))]
    # One in a branch that this state never takes is there for another agent.
    after = [n for n in own if n not in in_loop and n.col_offset <= loop.col_offset]
    skipped = [node for node in own if _is_choice(call, node)] + after
    if not is_owner and not set(_holders(call, bound)) & handed:
        finding.suspects = [site, *wrong]
    elif not is_owner:
        finding.suspects = [*wrong, site]
    elif not names or any(holds(step.value, bound) for step in wrong[:1] if ran[0].node in own):
        finding.suspects = [site.node, *wrong, end]
    else:
        sources = [step.sources[0] for step in variables if step.sources]
        finding.suspects = [*wrong, *skipped, end, site.node, *own, *sources]
        finding.is_sure = finding.is_lacking = not wrong and not skipped
        if not wrong and len(names) == 1:
            finding.seen += f" `{min(names)}` did not change in the loop on line {loop.lineno}"
            finding.seen += f", which went as far as line {end.lineno}." if not skipped else "."


def _is_choice(call: Call, node: ast.stmt) -> bool:
    """Whether the `if` around a statement weighs values, and does not ask whose turn it is."""
    tests = (s.parts[0] for s in call.steps if isinstance(s.node, ast.If) and node in s.node.body)
    return any(_weighs(each) for test in tests for each in _compared(test))


def _targets(node: ast.Assign) -> list[ast.Name]:
    return [each for t in node.targets for each in ast.walk(t) if isinstance(each, ast.Name)]


def _may_be_bound(value: Any) -> bool:
    """The trees' values are floats, where agents and depths are whole numbers."""
    return isinstance(value, float) or is_huge(value)


def stopped_early(recording: WatchedRun, state: str, missing: str) -> Finding:
    """A state was searched, but not as far as one of the children that it needs."""
    probe = recording.probe
    done = probe.children(state)[: probe.children(state).index(missing)]
    made = recording.generation(done[-1]) if done else None
    seen = f"In state {recording.turn(state)}, yours never generates {missing}, which a right "
    seen += "search needs."
    found = made and recording.loop_of(made)
    calls = [found[0]] if found else recording.calls_at(state)
    if not calls:
        made = recording.generation(state)
        seen = f"State {state} is generated, and then neither searched nor evaluated."
        return Finding("unfinished", seen, state, made.time if made else 0, [made and made.node])
    call = calls[0] if found else first(c for c in calls if c.returned and not c.returned.callee)
    call = call or calls[0]
    last = last_statement(call)
    finding = Finding(None, seen, missing, call.steps[-1].time, [last.node])
    tests = [t for t in recording.tests(made.time if made else 0, finding.time) if t.call is call]
    loops = [s.parts[0] for s in call.steps if isinstance(s.node, ast.For) and s.parts]
    skips = [step for step in call.steps if isinstance(step.node, ast.Continue)]
    if dropping := first(filter(None, (filter_of(recording, each) for each in loops))):
        finding.id, finding.suspects = dropping_id(dropping), [dropping]
    elif skips and (guard := first(recording.guards(skips[-1]))) and _is_about_actions(guard):
        finding.id, finding.suspects = "fixed-actions", [guard]
    elif not found:
        return stopped_by(recording, tests[0], finding) if tests and not made else finding
    elif leaving := _leaving(call, found[1]):
        guards = [g for g in recording.guards(leaving) if g in tests]
        cut = first(c for g in guards for c in _compared(g) if _weighs(c))
        finding.id, finding.suspects = "return-in-loop", [leaving.node, *guards]
        finding.seen += f" Line {leaving.line} leaves the loop after {done[-1]}."
        if cut and len(_exits_by(guards[0])) <= 2:
            _wrong_cut(recording, finding, state, done[-1], cut)
    else:
        finding.suspects = [*tests, *loops, last.node]
    return finding


def _is_about_actions(test: Step) -> bool:
    return any(isinstance(step.value, str) for step in inside(test))


def _exits_by(test: Step) -> list[ast.stmt]:
    return [s for s in getattr(statement_of(test).node, "body", []) if isinstance(s, ast.Return)]


def _weighs(comparison: Step) -> bool:
    return all(is_number(p.value) for p in comparison.parts) and any(
        _may_be_bound(part.value) for part in comparison.parts
    )


def _leaving(call: Call, loop: ast.AST) -> Step | None:
    body = set(ast.walk(loop))
    exits = (s for s in call.steps if isinstance(s.node, ast.Break | ast.Return) and s.node in body)
    found: Step | None = first(exits)
    return found


def _wrong_cut(recording: WatchedRun, finding: Finding, state: str, last: str, cut: Step) -> None:
    if recording.task.algorithm != "alphabeta":
        finding.id, finding.suspects = "unwanted-pruning", [cut]
        return
    value, bound, greek = _window(recording, state, last)
    finding.seen += f" The value there is {show(value)}, and {greek} should be {show(bound)}."
    odd = [part for part in cut.parts if not same(part.value, value)] or cut.parts
    odd = [part for part in odd if not same(part.value, bound) or part.value == -bound]
    odd = [part for part in odd if not (is_huge(part.value) and part.value * bound > 0)]
    if not odd:
        finding.id = "tie-rule" if value == bound else "wrong-bound"
        finding.suspects = [cut, *finding.suspects]
        return
    paths = [trail(part) for part in odd]
    path = max(paths, key=lambda each: (_greek(each[0]) == greek, len({s.call for s in each})))
    stores = [s for s in path[1:] if isinstance(recording.program.parents[s.node], ast.Assign)]
    passes = [s for s in path if s.outer and s.outer.callee]
    origin, name = path[-1], _greek(path[0])
    finding.id = "wrong-bound"
    suspects: list[Step | None] = [cut, *passes, *stores]
    if stores and isinstance(path[0].node, ast.Attribute):
        finding.id, suspects = "shared-bounds", [stores[0], cut]
        finding.seen += f" {code(path[0].node)} was set in state {stores[0].call.state}."
    elif isinstance(origin.node, ast.Constant) and not is_huge(origin.value):
        finding.id, suspects = "start-value", [origin, cut]
    elif name == greek or (not name and not _holders(cut.call, bound)):
        # The test names the right bound, so that was given a wrong value.
        other = "beta" if greek == "alpha" else "alpha"
        swap = first(each for each in path if _greek(each) == other)
        start = origin if is_huge(origin.value) else None
        finding.id = "wrong-bound" if swap else "start-value" if start else None
        suspects = [swap, *stores[:1], start, *suspects]
    finding.suspects = [*suspects, *path, *finding.suspects]
    finding.seen += f" {remark(cut)}"


def skips_stop(recording: WatchedRun) -> Finding:
    tried = recording.run.tries_stop
    skipped = first(state for state in tried if not tried[state])
    kept = first(state for state in tried if tried[state])
    seen = f"Yours tries Stop in state {kept}, and leaves it out in state {skipped}."
    steps = [step for call in recording.calls_at(skipped) for step in call.steps]
    naming = [s for s in steps if isinstance(s.node, ast.Constant | ast.Attribute)]
    stops = [s.node for s in naming if isinstance(s.value, str) and s.value == "Stop"]
    return Finding("stop-sometimes", seen, skipped, steps[0].time if steps else 0, stops)
