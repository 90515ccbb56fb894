"""A search that ends a branch too soon or too late, or misses the end of the game."""

import ast
from itertools import pairwise
from numbers import Real

from minimaze.common.words import counted
from minimaze.diagnosis.search.flow import (
    Finding,
    WatchedRun,
    deciding_part,
    first,
    first_line,
    history,
    inside,
    last_statement,
    mentions,
    name_of,
    own_call,
    uses,
    way_in,
)
from minimaze.diagnosis.search.recording import NO_VALUE, Step, is_state
from minimaze.diagnosis.search.runs import Event
from minimaze.diagnosis.search.turns import outer_state
from minimaze.diagnosis.search.words import agent_name, code, is_number, members, show


def too_soon(recording: WatchedRun, event: Event, step: Step) -> Finding:
    """A state was evaluated that is neither a finished game nor at the depth limit."""
    state = event.state
    step = own_call(step)
    seen = f"State {state} is evaluated on line {step.line}, {_progress(recording, state)}."
    guards = [guard for each in way_in(step) for guard in recording.guards(each)]
    earlier = [t for t in recording.tests(0, step.time) if t.call.state == step.call.state]
    test = first(t for t in guards + earlier if recording.ends_branch(t) or uses(t, "depth"))
    goes_on = recording.run.generated.intersection(recording.probe.children(state))
    sorting = [
        s
        for s in [step, *(c.site for c in step.call.stack())]
        if s and name_of(s.node) in ("sort", "sorted")
    ]
    if sorting and recording.task.algorithm == "alphabeta":
        seen += " That value is used to sort the actions."
        return Finding("action-order", seen, state, step.time, [sorting[0].node], is_sure=True)
    if goes_on or not test:
        return Finding("early-evaluation", seen, state, step.time, [step])
    return stopped_by(recording, test, Finding(None, seen, state, step.time, [*guards, step]))


def stopped_by(recording: WatchedRun, test: Step, finding: Finding) -> Finding:
    """Work out why a test ended a branch that should have gone on."""
    part = deciding_part(test)
    if callable(part.value) or isinstance(part.node, ast.Tuple):
        kind = "a function that is not called" if callable(part.value) else "a tuple"
        finding.seen += f" {code(part.node)} is {kind}, and that always counts as true."
        finding.id, finding.suspects = "end-test-always-true", [part.node]
        finding.is_sure = True
    elif _compares_numbers(part) and not uses(part, "getlegalactions"):
        _blame_count(recording, part, finding)
    elif uses(part, "getlegalactions") and (dropping := filter_of(recording, part)):
        finding.id, finding.suspects = dropping_id(dropping), [dropping, part]
    else:
        finding.id, finding.suspects = "early-evaluation", [part, test, *finding.suspects]
    return finding


def filter_of(recording: WatchedRun, step: Step) -> Step | None:
    """The step in which a state's list of actions lost some."""
    legal = recording.probe.tree.moves(step.call.state)
    lists = (s for s in reversed(history(step)) if s.call.state == step.call.state)
    found: Step | None = first(
        each
        for each in lists
        if type(each.value) is list and len(each.value) < len(legal) and each.parts
    )
    return found


def dropping_id(step: Step) -> str | None:
    """Whether actions were left out for their names."""
    is_by_name = any(isinstance(each.node, ast.Compare) for each in inside(step))
    return "fixed-actions" if is_by_name or step.callee else None


def too_deep(recording: WatchedRun, event: Event, step: Step) -> Finding:
    """A successor was generated for a state at the depth limit."""
    probe = recording.probe
    state = probe.parent(event.state)
    seen = f"Line {step.line} goes on from state {state}, {_progress(recording, state)}."
    finding = Finding("depth-off-by-one", seen, state, step.time)
    tests = recording.tests(0, step.time)[::-1]
    for place in state, probe.parent(state), None:
        here = [test for test in tests if place in (test.call.state, None)]
        ending = [test for test in here if recording.ends_branch(test)]
        parts = [part for test in ending or here for part in _comparisons(test)]
        limits = [part for part in parts if uses(part, "depth")]
        limits = limits or [p for p in parts if ending and not uses(p, "getlegalactions")]
        if limits:
            _blame_count(recording, limits[0 if place else -1], finding)
            if place != state and _is_on_time(recording, limits[0]):
                finding.suspects.insert(0, _end_test(recording, state, step.time))
            return finding
    finding.id = "no-depth-limit"
    finding.seen += " No test on the way there compared a depth."
    finding.suspects = [_end_test(recording, state, step.time)]
    return finding


def missed_ending(recording: WatchedRun, state: str, time: int) -> Finding:
    """A leaf was generated, and never evaluated."""
    calls = [call for call in recording.calls_at(state) if call.steps[0].time <= time]
    tree = recording.probe.tree
    why = "the game is won" if tree.is_win(state) else "the game is lost"
    why = why if tree.is_over(state) else "the depth is used up"
    seen = f"In state {state} {why}, but that state is never evaluated."
    tests = [test for call in calls for test in call.steps if recording.is_test(test)]
    asked = [s for test in tests for s in inside(test) if is_state(s.value)]
    if found := outer_state(recording, asked):
        return found
    noticed = [t for t in tests if t.value and (uses(t, "iswin", "islose", "depth"))]
    if calls and calls[0].finished:
        seen += f" `{calls[0].name}` returns {show(calls[0].result)} for it."
    if noticed and not recording.events(state, "actions"):
        last = last_statement(noticed[-1].call)
        id = (
            "fixed-ending"
            if tree.is_over(state) and any(map(is_number, members(last.call.result)))
            else None
        )
        return Finding(id, seen, state, last.time, [last.node, noticed[-1]])
    id = "no-terminal-test" if tree.is_over(state) and calls else None
    suspects = [_end_test(recording, state, time), *tests]
    return Finding(id, seen, state, calls[-1].steps[-1].time if calls else time, suspects)


def _end_test(recording: WatchedRun, state: str, time: int) -> Step | ast.AST | None:
    """The test that could have ended a branch at a state, or the place where one is lacking."""
    calls = [call for call in recording.calls_at(state) if call.steps[0].time <= time]
    tests = [test for test in recording.tests(0, time)[::-1] if test.call in calls]
    ending = [test for test in tests if recording.ends_branch(test)]
    about_game = [test for test in ending if uses(test, "iswin", "islose")]
    if found := first(about_game + ending):
        test: Step = found
        return test
    searching = [call for call in calls if mentions(call.function or ast.Pass(), "legalactions")]
    call = first(searching + calls)
    return first_line(call) if call else recording.generation(state)


def _progress(recording: WatchedRun, state: str) -> str:
    probe = recording.probe
    rounds, mover = divmod(probe.ply(state), probe.tree.agents)
    whole = f"after {counted(rounds, 'whole round')} of a search to depth {probe.depth}"
    return f"{whole}, when {agent_name(mover)} has not moved yet" if mover else whole


def _compares_numbers(step: Step) -> bool:
    is_comparison = isinstance(step.node, ast.Compare)
    return is_comparison and all(is_number(part.value) for part in step.parts)


def _comparisons(test: Step) -> list[Step]:
    """The comparisons of numbers in a test, and in the functions and variables that it uses."""
    found = []
    for step in inside(test):
        if _compares_numbers(step):
            found.append(step)
        elif isinstance(step.value, bool):
            found += [part for source in step.sources for part in _comparisons(source)]
    return found


def _is_on_time(recording: WatchedRun, test: Step) -> bool:
    """Whether the count was as near to its limit as one more move would make up."""
    return (
        len(test.parts) == 2
        and abs(test.parts[0].value - test.parts[1].value) <= 1
        and (len(_changes(_counter(test))) >= recording.probe.depth - 1)
    )


def _lineage(step: Step) -> list[Step]:
    """The steps by which a count came to its value, the latest first."""
    path = [step]
    while True:
        options = step.sources or step.parts
        if isinstance(step.node, ast.BinOp):
            options = sorted(step.parts, key=lambda part: len(_lineage(part)))
        elif isinstance(step.node, ast.Tuple | ast.Attribute) and name_of(step.node) == "depth":
            options = [source for source in step.sources if source.call.state]
        elif isinstance(step.node, ast.Call) and not step.callee:
            options = []
        counts = [s for s in options if is_number(s.value) or s.value is NO_VALUE]
        pairs = [part for s in options if isinstance(s.node, ast.Tuple) for part in s.parts]
        pairs += [p for s in options if s.callee for t in s.sources for p in t.parts]
        counts = counts or [part for part in pairs if part.value == step.value]
        if not counts:
            return path
        step = counts[-1]
        path.append(step)


def _counter(test: Step) -> list[Step]:
    """Of the two sides of a test, the one that is handed down the tree."""
    sides = [_lineage(part) for part in test.parts]
    return max(sides, key=lambda side: (len({s.call for s in side}), len(side)))


def _changes(counter: list[Step]) -> list[Step]:
    """Where a count was added to or taken from, the earliest first."""
    sums = (s for s in counter[::-1] if isinstance(getattr(s.node, "op", 0), ast.Add | ast.Sub))
    return [
        s for s in sums if s.parts and isinstance(s.parts[-1].value, Real) and s.parts[-1].value
    ]


def _blame_count(recording: WatchedRun, test: Step, finding: Finding) -> None:
    """The count was not at its limit when it should be, or was there too soon."""
    probe, agents = recording.probe, recording.probe.tree.agents
    counter = _counter(test)
    other = [step for part in test.parts if part is not counter[0] for step in _lineage(part)]
    start = first(step for step in reversed(counter) if step.call.state) or counter[-1]
    is_default = isinstance(recording.program.parents[counter[-1].node], ast.arguments)
    start = counter[-1] if is_default and type(counter[-1].value) is int else start
    changes = [step for step in _changes(counter) if step not in inside(test)]
    at_pacman = [step for step in changes if not probe.mover(step.call.state)]
    # What the root alone adds is a part of the count's start.
    is_repeated = _is_recursive(recording) or any(s.call is not recording.top for s in at_pacman)
    changes = [
        step
        for step in changes
        if step.call is not recording.top
        or (recording.loop_of(step) and isinstance(step.node, ast.AugAssign))
        or (is_repeated and (recording.loop_of(step) or _is_recursive(recording)))
    ]
    products = [s for s in counter + other if isinstance(getattr(s.node, "op", 0), ast.Mult)]
    plies = [probe.ply(step.call.state) for step in changes]
    path = [finding.state, *probe.above(finding.state)]
    name = code((first(s for s in counter if not s.parts or s.sources) or counter[0]).node)
    finding.id = "depth-off-by-one"
    suspects: list[Step | ast.AST | None]
    if repeated := first(
        b for a, b in pairwise(changes)
        if (a.call is b.call and a.node is b.node) or a.call.state not in path
    ):  # fmt: skip
        finding.id, suspects = "depth-shared", [repeated]
        finding.seen += f" {name} still has the change that line {repeated.line} made for another"
        finding.seen += " branch."
    elif not uses(test, "depth"):
        finding.id, suspects = "depth-ignored", [test if other and other[0].value else start]
        finding.seen += f" `self.depth` has no part in the test {code(test.node)}."
    elif products or uses(test, "getnumagents") or _tells_turn(recording, counter):
        # The count is of moves, and not of rounds.
        fixed = [step for step in products if not uses(step, "getnumagents")]
        skips = len(changes) < probe.ply(finding.state) - 1
        finding.id = "depth-per-agent" if fixed and not skips else finding.id
        suspects = [*fixed, *(_handing_on(counter, changes) if skips else []), test]
    elif any(later - earlier < agents for earlier, later in pairwise(plies)):
        extra = max(changes, key=lambda s: (0 < probe.mover(s.call.state) < agents - 1, -s.time))
        pacmans = [step for step in changes if probe.mover(step.call.state) == 0]
        extra = extra if probe.mover(extra.call.state) < agents - 1 else first(pacmans) or extra
        finding.id, suspects = "depth-per-agent", [extra]
        finding.seen += f" {name} changed more than once in a round: "
        finding.seen += f"{_listed(recording, counter, changes)}."
    elif not changes and probe.ply(finding.state):
        copies = [s for s in counter if _is_stored(recording, s) and s.call is not recording.top]
        handing = _handing_on(counter, changes)
        handing.sort(key=lambda step: probe.mover(step.call.state) != agents - 1)
        closing = [step for step in counter if _closes_round(recording, step)]
        skipped = _skipped_change(recording, counter[0])
        suspects = [skipped, *copies, _turn_reset(recording), *closing, *handing]
        if start.value == counter[0].value:
            finding.is_sure = probe.ply(finding.state) > agents
            finding.seen += f" {name} is still {show(start.value)}, as it was at the start."
    elif probe.mover(finding.state):
        suspects = [changes[-1], test]
        finding.seen += f" {name} went {_listed(recording, counter, changes)}."
    else:
        initial = first(step for step in _changes(counter) if step not in changes)
        limit = other[0].value if other else 0
        is_usual = start.value in (0, probe.depth) and start.value != limit and not initial
        suspects = [test] if is_usual else [initial or start, test]
        if is_number(start.value) and (counter[0].value - start.value) * (limit - start.value) < 0:
            suspects.insert(0, changes[-1] if changes else None)  # it moves away from its limit
        finding.seen += f" {name} started at {show((initial or start).value)}."
    finding.suspects = [*filter(None, suspects), test, *changes, start, *counter, *other]


def _tells_turn(recording: WatchedRun, counter: list[Step]) -> bool:
    """Whether the remainder of a count is taken, to find whose turn it is."""
    remainders = (s for s in recording.steps if isinstance(getattr(s.node, "op", 0), ast.Mod))
    return any(set(step.parts[0].sources) & set(counter) for step in remainders if step.parts)


def _is_stored(recording: WatchedRun, step: Step) -> bool:
    return isinstance(recording.program.parents[step.node], ast.Assign) and bool(step.call.state)


def _turn_reset(recording: WatchedRun) -> ast.AST | None:
    """The statement that gives the turn back to Pacman, which is where a round ends."""
    zeros = (s for s in recording.steps if type(s.value) is int and s.value == 0)
    found: ast.AST | None = first(
        step.node
        for step in zeros
        if _is_stored(recording, step)
        and any(uses(guard, "getnumagents") for guard in recording.guards(step)[:1])
    )
    return found


def _closes_round(recording: WatchedRun, step: Step) -> bool:
    """Whether a count is handed on beside Pacman's number, or once the ghosts are counted off."""
    beside = step.outer.parts if step.outer and step.call is not recording.top else []
    is_handed = step.outer and isinstance(step.outer.node, ast.Call | ast.Tuple)
    has_zero = any(getattr(part.node, "value", None) == 0 for part in beside)
    is_past_ghosts = not recording.probe.mover(step.call.state) and any(
        uses(guard, "getnumagents") for guard in recording.guards(step)[:1]
    )
    return bool(is_handed and beside and (has_zero or is_past_ghosts))


def _skipped_change(recording: WatchedRun, count: Step) -> ast.AST | None:
    """The test of an `if` that would have changed a count, had it ever held."""
    ran = {step.node for step in recording.steps}
    found: ast.AST | None = first(
        step.node.test
        for step in recording.steps
        if isinstance(step.node, ast.If)
        for each in step.node.body
        if isinstance(each, ast.AugAssign) and each not in ran
        if name_of(each.target) == name_of(count.node)
    )
    return found


def _is_recursive(recording: WatchedRun) -> bool:
    top = recording.top
    return bool(top and sum(call.function is top.function for call in recording.calls) > 1)


def _handing_on(counter: list[Step], changes: list[Step]) -> list[Step]:
    """The arguments that took a count to the next state unchanged, the latest first."""
    return [b for a, b in pairwise(counter) if a.call.state != b.call.state and b not in changes]


def _listed(recording: WatchedRun, counter: list[Step], changes: list[Step]) -> str:
    texts = []
    for step in changes[:3]:
        at = counter.index(step)
        before = first(show(s.value) for s in counter[at + 1 :] if is_number(s.value))
        after = first(show(s.value) for s in counter[at::-1] if is_number(s.value))
        turn = agent_name(recording.probe.mover(step.call.state))
        way = f"from {before} to {after}" if before else f"to {after}"
        texts.append(f"{way} on line {step.line} ({turn}'s turn)")
    return ", then ".join(texts)
