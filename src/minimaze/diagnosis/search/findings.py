"""Finding where a recorded search first parts from the right one."""

import ast

from minimaze.diagnosis.search import crashes, cuts, depth, turns, values
from minimaze.diagnosis.search.flow import (
    GENERATORS,
    Finding,
    WatchedRun,
    first,
    history,
    holds,
    innermost,
    mentions,
    name_of,
    own_call,
    uses,
)
from minimaze.diagnosis.search.recording import Step
from minimaze.diagnosis.search.runs import Aspect
from minimaze.diagnosis.search.words import code, show


def first_finding(recording: WatchedRun) -> Finding | None:
    run, top = recording.run, recording.top
    if recording.probe.aspect is Aspect.EVALUATION:
        return _own_evaluation(recording)
    if recording.probe.aspect is Aspect.STOP:
        return cuts.skips_stop(recording)
    if not top and not recording.failed:
        return crashes.no_method(recording)
    if top and not run.error and len(run.generated) == 1 and not _was_stopped(recording):
        return crashes.unfinished(recording, top)
    finding = _slip(recording) or _crash(recording) or _below(recording, run.tree.start)
    finding = finding or values.wrong_action(recording)
    if finding and recording.probe.aspect is Aspect.AGAIN:
        return _kept(recording, finding)
    if finding:
        finding.suspects = [each for step in finding.suspects for each in (_flag(step), step)]
    return finding and (_other_agent(recording, finding) or finding)


def _flag(suspect: object) -> Step | None:
    """Where the answer was worked out, for a test that only reads it from a variable."""
    if not (isinstance(suspect, Step) and isinstance(suspect.node, ast.Name) and suspect.sources):
        return None
    source = suspect.sources[0]
    is_test = isinstance(source.node, ast.Compare | ast.BoolOp)
    return source if is_test and source.call is suspect.call else None


def _was_stopped(recording: WatchedRun) -> bool:
    """Whether a search had begun, and was ended by one of its own tests or loops."""
    steps = [step for call in recording.calls if call.state for step in call.steps]
    return any(
        (recording.is_test(step) and recording.ends_branch(step))
        or (isinstance(step.node, ast.For | ast.Assign) and mentions(step.node, *GENERATORS))
        or (isinstance(step.node, ast.ListComp) and uses(step, "getlegalactions"))
        for step in steps
    )


def _slip(recording: WatchedRun) -> Finding | None:
    event = recording.run.slip
    if not event or not event.step:
        return None
    if found := turns.wrong_state(recording, event.step):
        return found
    if recording.run.names_wrong_agent:
        return turns.wrong_agent(recording, event, event.step)
    explain = depth.too_deep if event.kind == "generate" else depth.too_soon
    return explain(recording, event, event.step)


def _crash(recording: WatchedRun) -> Finding | None:
    step = recording.failed
    if not step:
        return None
    found = crashes.crash(recording, step)
    if found.id in ("crash", "runaway-recursion"):
        state = step.call.state
        if stale := turns.wrong_state(recording, step):
            stale.seen += f" {crashes.seen_after(found.seen)}" if found.id == "crash" else ""
            return stale
        is_over = state and recording.probe.tree.is_over(state)
        if is_over and recording.events(state, "actions") and not recording.evaluation(state):
            missed = depth.missed_ending(recording, state, step.time)
            missed.seen += f" {crashes.seen_after(found.seen)}" if found.id == "crash" else ""
            return missed
    return found


def _below(recording: WatchedRun, state: str) -> Finding | None:
    """Follow the right search, so that a state is judged only once its children are right."""
    probe, run = recording.probe, recording.run
    needed, legal = probe.searched(state), probe.children(state)
    if not needed:
        if state not in run.evaluated:
            return depth.missed_ending(recording, state, recording.end)
        return values.wrong_value(recording, state)
    order = sorted((c for c in legal if _begun(recording, c)), key=lambda c: _begun(recording, c))
    step = order and recording.generation(order[0])
    if recording.task.algorithm == "alphabeta" and step and order != sorted(order, key=legal.index):
        return cuts.reordered(recording, state, step, order)
    for child in needed:
        if child not in run.generated:
            if step and legal.index(order[0]) > legal.index(child):
                found = cuts.reordered(recording, state, step, order)
                if any(name_of(s.node) in cuts.REORDERING for s in history(step)):
                    return found
            return _after_bound(recording, cuts.stopped_early(recording, state, child))
        if found_below := _below(recording, child):
            return found_below
    for child in legal[len(needed) :]:
        if made := recording.generation(child):
            if made.time < _begun(recording, needed[-1]):
                return cuts.too_eager(child, needed[-1], made)
            return _after_bound(recording, cuts.missed_cut(recording, state, child, made))
    return None if state == probe.tree.start else values.wrong_value(recording, state)


def _begun(recording: WatchedRun, state: str) -> int:
    """When the search of a state began, or 0 if it never did."""
    events = recording.events(state, "actions", "score", "evaluate")
    return min((event.step.time for event in events if event.step), default=0)


def _after_bound(recording: WatchedRun, finding: Finding) -> Finding:
    """Where equal values do not cut, a bound passed up in place of a value loses cuts."""
    probe = recording.probe
    if finding.id == "tie-rule" or probe.aspect is Aspect.TIES or probe.ties == "cut":
        return finding
    for state in probe.searched(probe.parent(finding.state)):
        call, right = values.visit(recording, state), probe.right[state].value
        is_other = call and call.returned and not holds(call.result, right)
        if call and is_other and values.is_bound(recording, state, call.result):
            seen = f"For state {state}, `{call.name}` returns the bound {show(call.result)}, "
            seen += f"where the value that it found is {show(right)}. {finding.seen}"
            suspects = [innermost(call).returned, call.returned]
            return Finding("fail-hard", seen, state, finding.time, suspects)
    return finding


def _own_evaluation(recording: WatchedRun) -> Finding | None:
    events = recording.run.own_evaluations
    event = first(each for each in events[::-1] if each.state == events[0].state)
    if not event or not event.step:
        return None
    step = own_call(event.step)
    seen = f"State {event.state} is valued by {code(step.node)}, and the function that the agent "
    seen += "was given is never called on it."
    return Finding("evaluation-ignored", seen, event.state, step.time, [step.node], True)


def _kept(recording: WatchedRun, finding: Finding) -> Finding:
    """The second search went wrong, so look for what it read that the first one wrote."""
    began = recording.run.began
    kept = [
        source
        for step in recording.steps
        for source in step.sources
        if source.time < began and source.call.state and not callable(source.value)
    ]
    seen = f"The agent's first search of this tree was right. In its second: {finding.seen}"
    return Finding("state-kept", seen, finding.state, finding.time, kept + finding.suspects)


def _other_agent(recording: WatchedRun, finding: Finding) -> Finding | None:
    """The search may be right for another question, and only the handing over wrong."""
    algorithms = {"minimax", "alphabeta", "expectimax"} - {recording.task.algorithm}
    top = recording.top
    for call in recording.calls:
        name = type(call.arguments.get("self")).__name__
        is_other = name != recording.task.agent and any(a in name.lower() for a in algorithms)
        is_start = top and call.name == top.name
        if is_other and is_start and call.site and recording.run.fault >= Aspect.VALUES:
            seen = f"Line {call.site.line} hands the move to `{name}`. {finding.seen}"
            return Finding("other-agent", seen, finding.state, finding.time, [call.site.node], True)
    return None
