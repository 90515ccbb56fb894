"""A state that passes up the wrong value, or a root that returns the wrong action."""

import ast
from typing import Any

from minimaze.common.words import listed
from minimaze.diagnosis.search.flow import (
    Finding,
    Suspect,
    Trace,
    calls_builtin,
    changes_sign,
    comparisons,
    depends_on,
    first,
    has_operator,
    history,
    innermost,
    is_evaluation,
    is_literal,
    last_statement,
    leaves_loop,
    trail,
)
from minimaze.diagnosis.search.recording import Call, Step, items
from minimaze.diagnosis.search.words import holds, is_huge, is_number, numbers, same, show
from minimaze.diagnosis.treestate import Use

Cause = tuple[str | None, list[Suspect]]  # a mistake's id, and its suspects
REVERSED = {True: "ghost-maximizes", False: "pacman-minimizes"}


def is_bound(trace: Trace, state: str, value: Any) -> bool:
    """Return whether a value is the alpha or beta that may stand in for a state's value."""
    alpha, beta, right, *_ = trace.probe.right[state]
    is_outside = trace.task.algorithm == "alphabeta" and not alpha < right < beta
    return is_outside and holds(value, alpha if right <= alpha else beta)


def wrong_value(trace: Trace, state: str) -> Finding | None:
    """Check what a state returns, once all of its children have been found right."""
    call, right = trace.visit(state), trace.probe.right[state].value
    searching = [each for each in trace.calls if each.state and not is_evaluation(each)]
    if not call or not call.finished or not any(numbers(each.result) for each in searching):
        return None  # some searches keep their values in a table
    if holds(call.result, right) or is_bound(trace, state, call.result):
        return None
    values = _children(trace, state)
    facts = [
        f"For {trace.turn(state)}, `{call.name}` returns {trace.show(call.result)}, "
        f"but a right search returns {show(right)}."
    ]
    if len(values) > 1:
        facts.append(f"Its children should pass up {listed([*map(show, values)], 'and')}.")
    time, returned = call.steps[-1].time, numbers(call.result)
    if not call.returned or not returned:
        endings = [trace.ending(innermost(call)), trace.ending(call)]
        return Finding("no-value", facts[:1], state, time, endings)
    value = max(returned, key=lambda n: (holds(values, n) or is_huge(n), isinstance(n, float)))
    path = [step for step in trail(call.returned, value) if step.call.state in (state, "")]
    made_from = [step for step in history(call.returned) if step.call.state == state]
    is_fixed = trace.run.tree.is_over(state) and is_literal(path[-1])
    ending: Cause = "fixed-ending" if is_fixed else None, [path[-1].node]
    id, suspects = _cause(trace, state, path, value) if values else ending
    suspects += [*path, *made_from]
    return _with_pairs(trace, Finding(id, facts, state, time, suspects, is_sure=not values))


def _children(trace: Trace, state: str) -> list[float]:
    return [trace.probe.right[child].value for child in trace.probe.searched(state)]


def _choices(trace: Trace, state: str) -> list[Step]:
    """Return the comparisons, and the calls of `max` and `min`, that weighed a state's children."""
    values = _children(trace, state)
    found = []
    for step in trace.steps_at(state):
        picks = calls_builtin(step, "max", "min", "sorted", "sort")
        if picks or isinstance(step.node, ast.Compare):
            weighed = [n for part in step.parts for n in numbers(part.value)]
            has_value = any(isinstance(n, float) and holds(values, n) for n in weighed)
            found += [step] if has_value or (picks and step.node.keywords) else []
    return found


def _chooser(trace: Trace, choices: list[Step], path: list[Step]) -> Step | None:
    """Return the choice that put a value on its path."""
    tests = [each for step in path for g in trace.guards(step) for each in comparisons(g)]
    return first(step for step in path + tests if step in choices)


def _with_pairs(trace: Trace, finding: Finding) -> Finding:
    """Rename a wrong choice if it compared pairs that begin with an action."""
    for step in _choices(trace, finding.state):
        given = [part.value for part in step.parts if not callable(part.value)]
        given = items(given[0]) if len(given) == 1 else given
        pairs = [each for each in given if isinstance(each, tuple | list) and numbers(each)]
        has_key = getattr(step.node, "keywords", None)
        if not has_key and len(pairs) > 1 and all(isinstance(each[0], str) for each in pairs):
            fact = f"Line {step.place} compares {trace.show(pairs[0])} with {trace.show(pairs[1])}."
            facts = [finding.facts[0], fact]
            return Finding("pairs-compared", facts, finding.state, finding.time, [step.node], True)
    return finding


def _cause(trace: Trace, state: str, path: list[Step], value: Any) -> Cause:
    """Name a wrong value by how it relates to the children's values."""
    is_ghost, values, origin = bool(trace.probe.mover(state)), _children(trace, state), path[-1]
    choices = _choices(trace, state)
    chooser = _chooser(trace, choices, path)
    is_sum = isinstance(origin.node, ast.BinOp | ast.AugAssign) or calls_builtin(origin, "sum")
    is_start = not is_sum and not holds(values, value) and origin.call.state in (state, "")
    is_start &= is_literal(origin) and all(s.call.state in (state, "") for s in origin.sources)
    if is_ghost and trace.task.algorithm == "expectimax":
        if is_sum:
            return "no-average", _sums(trace, origin, values)
        return "no-average", [chooser, *choices]
    if is_start and is_huge(value) and (value > 0) == is_ghost:
        return _start_kept(trace, state, path, choices)
    if is_start:
        return "start-value" if choices else None, [origin, *choices]
    if not holds(values, value):
        is_mean = is_ghost and same(value, sum(values) / len(values))
        refusals = [step for step in choices if step.value is False]
        return "ghost-averages" if is_mean else None, [origin] if is_sum else [chooser, *refusals]
    if len(values) > 1 and value == (max if is_ghost else min)(values) and chooser:
        return REVERSED[is_ghost], [chooser]
    id = "last-value" if len(values) > 2 and value == values[-1] else None
    picks = [step for step in path if isinstance(step.node, ast.Subscript) and not chooser]
    if choices and not chooser and _found_right_value(trace, path[0].call):
        picks.insert(0, path[0])  # another variable is returned in its place
    return id, [chooser, *picks, *filter(trace.is_stored, path)]


def _found_right_value(trace: Trace, call: Call) -> bool:
    kept = [step.value for name, step in call.bindings.items() if name not in call.arguments]
    return holds(kept, trace.probe.right[call.state].value)


def _start_kept(trace: Trace, state: str, path: list[Step], choices: list[Step]) -> Cause:
    """Explain a starting value that is right, and that no child's value replaced."""
    picker = first(step for step in choices if step in path) or first(choices)
    entry = trace.entry(trace.probe.searched(state)[0])
    tests = trace.tests(entry.time if entry else 0, path[0].time)[::-1]
    tests = [test for test in tests if test.call is path[0].call]
    is_ghost = trace.probe.mover(state)
    is_reversed = picker in path and picker and calls_builtin(picker, "max" if is_ghost else "min")
    id = REVERSED[bool(is_ghost)] if is_reversed else None
    return id, [picker if is_reversed else None, *tests, picker]


def _sums(trace: Trace, origin: Step, values: list[float]) -> list[Suspect]:
    """Rank the sums behind a wrong average. If they are right, the division is missing."""
    made_from = [step for step in history(origin) if step.call is origin.call]
    divisions = [step for step in made_from if has_operator(step, ast.Div, ast.FloorDiv)]
    terms = [s for step in made_from if has_operator(step, ast.Add) for s in step.parts]
    terms += [s for step in made_from if isinstance(step.node, ast.AugAssign) for s in step.sources]
    starts = [trail(term)[-1] for term in terms if is_number(term.value) and term.value]
    starts = [s for s in starts if is_literal(s)]
    starts = [s for s in starts if s not in terms or trace.is_stored(s)]
    searches = [step for step in made_from if step.callee and step.callee.state != step.call.state]
    # If a child's value is not in the sum, some line in the loop began the sum again.
    restarts = [s for s in made_from if trace.is_stored(s) and trace.loop_around(s)]
    restarts = restarts if len(searches) < len(values) else []
    factors = [s for step in made_from if has_operator(step, ast.Mult) for s in step.parts]
    weights = [step for step in (trail(each)[-1] for each in factors) if is_literal(step)]
    divides = any(has_operator(step, ast.Div) for step in origin.call.steps)
    last = origin if divides else origin.call.returned
    return [*starts, *restarts[:1], *divisions[:1], *weights, last, origin]


def wrong_action(trace: Trace) -> Finding | None:
    """Check the root's action, once all of its children have been found right."""
    probe, top, action = trace.probe, trace.top, trace.run.action
    if not top or trace.run.error or (isinstance(action, str) and action in probe.best):
        return None
    moves, best = probe.tree.moves(trace.root), probe.best[0]
    facts = [f"`{top.name}` returns {trace.show(action)}, but a right search returns {best!r}."]
    path = trail(top.returned) if top.returned else []
    choices = _choices(trace, trace.root)
    is_legal = isinstance(action, str) and action in moves
    if is_legal and moves[action] in probe.right:
        worths = trace.worth(moves[best]), trace.worth(moves[action])
        facts.append(f"{best} is worth {worths[0]}, and {action} is worth {worths[1]}.")
    keeping = [step for step in choices if not leaves_loop(trace.program.statement(step.node))]
    compared = [part for step in keeping for part in step.parts if is_number(part.value)]
    highest = max(_children(trace, trace.root))
    starts = [trail(part)[-1] for part in compared if part.value >= highest]
    starts = [step for step in starts if is_literal(step)]
    if starts and not any(s.call.state not in (trace.root, "") for s in starts):
        cause: Cause = "start-value", [starts[0]]
    else:
        cause = _wrong_choice(trace, path, choices) if is_legal else _no_action(trace, top, path)
    signs = _wrong_sign(trace) if trace.is_negamax and is_legal else []
    suspects = [*signs, *cause[1], *path, *choices]
    finding = Finding(cause[0], facts, trace.root, top.steps[-1].time, suspects)
    return _with_pairs(trace, finding) if is_legal else finding


def _wrong_sign(trace: Trace) -> list[Suspect]:
    """Rank the steps at the deepest state of a negamax whose value has the wrong sign.

    In negamax, a value is for the player to move, so it is negated at a ghost's state.
    """
    for state, right in reversed(trace.probe.right.items()):
        side, steps = -1 if trace.probe.mover(state) else 1, trace.steps_at(state)
        if state == trace.root:
            results = [part.value for step in _choices(trace, state) for part in step.parts]
        else:
            results = [call.result for call in [trace.visit(state)] if call]
        if not right.value or -side * right.value not in numbers(results):
            continue
        changes = list(filter(changes_sign, steps))
        products = [step for step in changes if has_operator(step, ast.Mult)]
        signs = [p for step in products for p in step.parts if p.value == -side]
        branches = [
            step.node.test
            for step in steps
            if isinstance(step.node, ast.If) and not trace.is_end_test(step.parts[0])
            if any(isinstance(node, ast.USub) for node in ast.walk(step.node))
        ]
        entries = [trace.entry(child) for child in trace.probe.searched(state)]
        origins = [s if has_operator(s, ast.USub) else trail(s)[-1] for s in signs]
        return [*origins, *branches, *changes[::-1], *entries, trace.evaluation(state)]
    return []


def _no_action(trace: Trace, top: Call, path: list[Step]) -> Cause:
    """Explain a result that is not one of the root's actions."""
    action, ending = trace.run.action, last_statement(innermost(top)).node
    is_from_tree = bool(path) and depends_on(path[-1], Use.ACTIONS)
    if any(step.call.state != trace.root for step in path) and isinstance(action, str | None):
        return "inner-action" if is_from_tree else "no-action", _passed_up(trace, path)
    choices = _choices(trace, trace.root)
    is_start = path and isinstance(trace.program.statement(path[-1].node), ast.Assign)
    if is_start and choices and isinstance(action, str | None) and not is_from_tree:
        return "no-action", [*choices]  # the starting action was never replaced
    has_more = holds(action, trace.probe.best[0])  # the right action, in a pair
    return "no-action", [last_statement(top).node if has_more else None, ending]


def _passed_up(trace: Trace, path: list[Step]) -> list[Suspect]:
    """Rank the steps by which an action from further down reached the root."""
    here = [step for step in path[1:] if step.call.state == trace.root][::-1]
    below = [step for step in path if step.call.state != trace.root]
    kept = [s for s in here if isinstance(s.node, ast.Name) and trace.is_stored(s)]
    kept = [step for step in kept if not isinstance(step.value, str) and trace.loop_around(step)]
    # A call that is given the root's action is there to pair it with a value.
    moves = trace.probe.tree.moves(trace.root)
    pairing = [s for s in below if any(holds([*s.call.arguments.values()], m) for m in moves)]
    return [*pairing[:1], *kept, *here, *below]


def _wrong_choice(trace: Trace, path: list[Step], choices: list[Step]) -> Cause:
    """Explain a legal action that is not the best."""
    behind = [s for step in path for g in [path[0], *trace.guards(step)] for s in history(g)]
    chooser = _chooser(trace, choices, path) or first(s for s in behind if s in choices)
    stores = [step for step in path if trace.is_stored(step)]
    if not chooser:
        return "best-action-lost", []
    values = _children(trace, trace.root)
    chosen = trace.probe.right.get(trace.probe.tree.moves(trace.root)[trace.run.action])
    if chosen and chosen.value == max(values):
        return "equal-actions" if chosen.low == chosen.high else "tied-bound", [chooser]
    is_stale = isinstance(chooser.node, ast.Compare) and any(
        is_huge(p.value) for p in chooser.parts
    )
    if is_stale and chosen and chosen.value != values[0]:  # the best value so far never changed
        return "best-action-lost", [*stores[:1], chooser]
    is_worst = chosen and chosen.value == min(values)
    is_worst = is_worst and (len(values) > 2 or calls_builtin(chooser, "min"))
    return "pacman-minimizes" if is_worst else "best-action-lost", [chooser]
