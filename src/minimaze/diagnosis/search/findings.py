"""Finding where a recorded search first differs from the right one."""

import ast
from dataclasses import replace

from minimaze.diagnosis.search import crashes, cuts, depth, turns, values
from minimaze.diagnosis.search.flow import Finding, Suspect, Trace, first, mentions
from minimaze.diagnosis.search.recording import Step
from minimaze.diagnosis.search.runs import VALUING, Aspect
from minimaze.diagnosis.search.words import code
from minimaze.diagnosis.treestate import Use


def first_finding(trace: Trace) -> Finding | None:
    run, top, aspect = trace.run, trace.top, trace.probe.aspect
    if aspect is Aspect.EVALUATION:
        return _own_evaluation(trace)
    if aspect is Aspect.STOP:
        return cuts.skips_stop(trace)
    if not top and not trace.failed:
        return crashes.not_written(trace)
    # Evaluating the root raises. Without that, the code might not have searched either.
    is_idle = trace.habits.returns_at_once if run.slip else not run.error
    if top and is_idle and len(run.generated) == 1 and not _has_begun(trace):
        return crashes.unfinished(trace, top)
    found = _slip(trace) or _crash(trace) or _below(trace, trace.root) or values.wrong_action(trace)
    if not found:
        return None
    if aspect is Aspect.AGAIN:
        return _kept(trace, found)
    suspects = [each for suspect in found.suspects for each in (_flag(suspect), suspect)]
    return _other_agent(trace, found) or replace(found, suspects=suspects)


def _flag(suspect: Suspect) -> Step | None:
    """Return the test behind a suspect that only reads its result from a variable."""
    if not (isinstance(suspect, Step) and isinstance(suspect.node, ast.Name) and suspect.sources):
        return None
    source = suspect.sources[0]
    is_test = isinstance(source.node, ast.Compare | ast.BoolOp)
    return source if is_test and source.call is suspect.call else None


def _has_begun(trace: Trace) -> bool:
    """Return whether a search had begun, and one of its own tests or loops then ended it."""
    return any(
        (trace.is_test(step) and trace.is_end_test(step))
        or (
            isinstance(step.node, ast.For | ast.Assign | ast.Return)
            and mentions(step.node, "generateSuccessor", "getNextState")
        )
        for step in trace.steps_at(trace.root)
    )


def _slip(trace: Trace) -> Finding | None:
    event = trace.run.slip
    if not event or not event.step:
        return None
    if found := turns.wrong_state(trace, event.step):
        return found
    if trace.run.names_wrong_agent:
        return turns.wrong_agent(trace, event, event.step)
    if event.use is Use.GENERATE:
        return depth.too_deep(trace, trace.probe.parent(event.state), event.step)
    return depth.too_soon(trace, event.state, event.step)


def _crash(trace: Trace) -> Finding | None:
    step = trace.failed
    if not step:
        return None
    crash, state = crashes.crash(trace, step), step.call.state
    if crash.id not in ("crash", "runaway-recursion"):
        return crash
    cause = turns.wrong_state(trace, step)
    is_searched = trace.uses_of(state, Use.ACTIONS) and not trace.evaluation(state)
    if not cause and is_searched and trace.probe.tree.is_over(state):
        cause = depth.missed_ending(trace, state, step.time)
    if not cause:
        return crash
    return replace(cause, facts=[cause.facts[0], crash.facts[0].replace("Line", "Then line", 1)])


def _below(trace: Trace, state: str) -> Finding | None:
    """Follow the right search, and judge each state once its children have been found right."""
    needed, legal = trace.probe.searched(state), trace.probe.children(state)
    if not needed and state not in trace.run.valued:
        return depth.missed_ending(trace, state, trace.end)
    order = sorted((each for each in legal if _begun(trace, each)), key=lambda c: _begun(trace, c))
    made = trace.generation(order[0]) if order and needed else None
    if made and trace.task.algorithm == "alphabeta":
        skips_first = order[0] != legal[0] and cuts.reordering(trace, state, order)
        if skips_first or order != sorted(order, key=legal.index):
            return cuts.reordered(trace, state, order, made)
    for child in needed:
        if child not in trace.run.generated:
            return cuts.stopped_early(trace, state, child)
        if found := _below(trace, child):
            return found
    for child in legal[len(needed) :] if needed else []:
        if made := trace.generation(child):
            if made.time < _begun(trace, needed[-1]):
                return cuts.too_eager(child, needed[-1], made)
            return cuts.missed_cut(trace, state, child, made)
    return None if state == trace.root else values.wrong_value(trace, state)


def _begun(trace: Trace, state: str) -> int:
    """Return when the search of a state began, or 0 if it never did."""
    return min((step.time for step in trace.uses_of(state, Use.ACTIONS, *VALUING)), default=0)


def _own_evaluation(trace: Trace) -> Finding | None:
    state = first(leaf for leaf in trace.probe.leaves if leaf in trace.run.only_scored)
    if not state or not (step := trace.evaluation(state)):
        return None
    facts = [
        f"The value of {trace.name(state)} comes from {code(step.node)}.",
        "The agent's own evaluation function is never called on it.",
    ]
    return Finding("evaluation-ignored", facts, state, step.time, [step.node], is_sure=True)


def _kept(trace: Trace, finding: Finding) -> Finding:
    """Blame what a wrong second search read from the first one."""
    kept = [
        source
        for step in trace.steps
        for source in step.sources
        if source.time < trace.run.began and source.call.state and not callable(source.value)
    ]
    facts = ["The agent's first search of this tree was right, and its second is not."]
    facts.append(finding.facts[0])
    return Finding("state-kept", facts, finding.state, finding.time, [*kept, *finding.suspects])


def _other_agent(trace: Trace, finding: Finding) -> Finding | None:
    """Check whether the move is handed to the agent of another question."""
    others = {"MinimaxAgent", "AlphaBetaAgent", "ExpectimaxAgent"} - {trace.task.agent}
    for call in trace.calls if trace.run.fault >= Aspect.VALUES else []:
        name = type(first(call.arguments.values())).__name__
        if name in others and trace.top and call.name == trace.top.name and call.site:
            facts = [f"Line {call.site.place} hands the move to `{name}`.", finding.facts[0]]
            return Finding(
                "other-agent", facts, finding.state, finding.time, [call.site.node], True
            )
    return None
