"""A search that works on the wrong state, or moves the wrong agent."""

import ast
from collections.abc import Iterable

from minimaze.diagnosis.search.flow import (
    Finding,
    Suspect,
    Trace,
    depends_on,
    first,
    has_operator,
    history,
    trail,
    way_in,
)
from minimaze.diagnosis.search.program import COMPREHENSIONS
from minimaze.diagnosis.search.recording import NO_VALUE, Call, Step
from minimaze.diagnosis.search.runs import Event
from minimaze.diagnosis.search.words import agent_name, code, is_number, is_state, members, show
from minimaze.diagnosis.treestate import Use


def wrong_state(trace: Trace, step: Step) -> Finding | None:
    """Check that a step, and each call that led to it, worked on the state that it had reached."""
    for call in step.call.stack():
        if found := _never_moved(trace, call):
            return found
    sites = [call.site for call in step.call.stack() if call.site]
    for each in [*reversed(sites), step]:
        nearby = [source for source in history(each) if source.call is each.call]
        if found := earlier_state(trace, nearby) or _overwritten(trace, nearby):
            return found
    return None


def earlier_state(trace: Trace, steps: Iterable[Step]) -> Finding | None:
    """Find the first step that reads a state from further up the tree than its own call."""
    for step in sorted(steps, key=lambda each: each.time):
        call, user = step.call, step.outer
        if not (user and is_state(step.value) and isinstance(step.node, ast.Name | ast.Attribute)):
            continue
        is_given = any(step.value is each for each in members(list(call.arguments.values())))
        is_handed_on = user.callee and user.callee.state == call.state
        is_counted = user.outer and user.outer.use is Use.AGENT_COUNT
        is_above = step.value._name in trace.probe.above(call.state)
        if is_above and not (is_given or is_handed_on or is_counted):
            fact = f"This call of `{call.name}` is for {trace.name(call.state)}, "
            fact += f"but {code(step.node)} is {trace.show(step.value)}."
            return Finding("wrong-state", [fact], call.state, step.time, [step.node], is_sure=True)
    return None


def _never_moved(trace: Trace, call: Call) -> Finding | None:
    """Check for a call, in a loop over actions, that gets the loop's own state."""
    site = call.site
    if not (site and site.call.state and call.state == site.call.state):
        return None
    actions = trace.probe.tree.moves(call.state)
    values = members(list(call.arguments.values()))
    has_action = any(isinstance(each, str) and each in actions for each in values)
    given = first(part for part in site.parts if is_state(part.value))
    looped = [
        outer.iter if isinstance(outer, ast.For) else outer.generators[-1].iter
        for outer, _ in trace.program.within(site.node)
        if isinstance(outer, (ast.For, *COMPREHENSIONS))
    ]
    loops = (step for step in site.call.steps if step.node in looped)
    uses = {each.use for step in loops if step.node is not site.node for each in history(step)}
    is_inside = uses & {Use.ACTIONS, Use.GENERATE}
    if has_action or not given or not is_inside or call.is_generator:
        return None
    fact = f"In its loop over the actions of {trace.name(call.state)}, `{site.call.name}` gives "
    fact += f"`{call.name}` that same state, not a successor."
    return Finding("wrong-state", [fact], call.state, site.time, [given.node], is_sure=True)


def _overwritten(trace: Trace, steps: list[Step]) -> Finding | None:
    """Check for a parameter that held the state, and was given a successor in a loop."""
    for step in steps:
        name, call = getattr(step.node, "id", ""), step.call
        if not (is_state(step.value) and is_state(call.arguments.get(name)) and step.sources):
            continue
        source = step.sources[0]
        is_below = call.state in trace.probe.above(step.value._name)
        user = step.outer and step.outer.outer  # the call of one of the state's methods
        is_moved = user and (user.use is Use.GENERATE or user.value is NO_VALUE)
        if is_below and is_moved and source.call is call and trace.loop_around(source):
            fact = f"`{name}` was {trace.name(call.state)}, but the loop replaced it, so the "
            fact += f"next action is tried on {trace.show(step.value)}."
            return Finding("wrong-state", [fact], call.state, step.time, [source.node], True)
    return None


def wrong_agent(trace: Trace, event: Event, step: Step) -> Finding:
    probe = trace.probe
    state = probe.parent(event.state) if event.use is Use.GENERATE else event.state
    mover = probe.mover(state)
    given = first(part for part in step.parts[1:] if part.value is event.agent)
    method = code(getattr(step.node, "func", step.node))
    gets = f"agent {show(event.agent)}" if given or event.agent else "no agent, which means agent 0"
    facts = [
        f"In {trace.name(state)} it is {agent_name(mover)}'s turn (agent {mover}), "
        f"but {method} on line {step.place} gets {gets}."
    ]
    moved = [e.agent for e in trace.run.events if e.state in probe.children(state)]
    weighing = [s for s in trace.steps if has_operator(s, ast.Mod) or trace.is_test(s)]
    counts_agents = any(depends_on(each, Use.AGENT_COUNT) for each in weighing)
    is_skipped = mover == 2 and moved[:1] in ([0], [1]) and not counts_agents
    id = "first-ghost-only" if is_skipped else "agent-index"
    return Finding(id, facts, state, step.time, [*_suspects(trace, given or step, state), step])


def _suspects(trace: Trace, given: Step, state: str) -> list[Suspect]:
    """Rank the places where a wrong agent's number may have come from."""
    probe, mover, parent = trace.probe, trace.probe.mover(state), trace.probe.parent(state)
    agent = 0 if given.use else given.value
    path = [given] if given.use else _handed_down(trace, given, state)
    origin, entry = path[-1], [*way_in(given)][-1].call.site
    since = first(step.time for step in trace.steps_at(parent)) or 0
    tests = [t for t in trace.tests(since, given.time) if t.call.state in (state, parent)]
    tests = [test for test in tests if not trace.is_end_test(test)]
    counting = [test for test in tests if depends_on(test, Use.AGENT_COUNT)]
    others: list[Suspect] = [*reversed(path), *counting, entry, *tests]
    if not is_number(agent):
        return others
    events = [e for e in trace.run.events if e.use is Use.ACTIONS and e.state == state]
    events += [e for e in trace.run.events if e.state in probe.children(state)][:1]
    if any(event.agent == mover for event in events if event.use in (Use.ACTIONS, Use.GENERATE)):
        return [given, *others]  # the other call on this state has the right number
    is_made_here = origin.call.state in (state, "")
    guards = [test for test in trace.guards(origin) if test in counting]
    if not isinstance(origin.node, ast.BinOp | ast.AugAssign) and origin is not _copy(trace, path):
        if is_made_here and state != trace.root and bool(agent) != bool(mover):
            return [entry, *others]  # the other side's code should not have run
        return [origin, *others]
    if agent >= probe.tree.agents and not has_operator(origin, ast.Mod):
        return [*guards, *filter(_can_end_round, counting), *others]
    return others


def _handed_down(trace: Trace, given: Step, state: str) -> list[Step]:
    """Follow an agent's number back, as far as the last call in which it was right."""
    path: list[Step] = []
    made = trace.generation(state)
    for step in trail(given):
        if path and step.call.state not in (state, trace.probe.parent(state)):
            break
        if path and made and step.outer is made.call.site:
            break  # the parent moved rightly with what it was given
        path.append(step)
        if step is _copy(trace, path):
            break
    return path


def _copy(trace: Trace, path: list[Step]) -> Step | None:
    """Return the step that hands down the very variable with which the parent moved."""
    made = trace.generation(path[0].call.state)
    used = [source for part in made.parts for source in part.sources] if made else []
    return first(
        s for s in path if s.call is not path[0].call and s.sources[:1] and s.sources[0] in used
    )


def _can_end_round(test: Step) -> bool:
    """Return whether a test's `if` does more than add to a count."""
    branch = getattr(test.outer, "node", None)
    if not isinstance(branch, ast.If):
        return True
    return bool(branch.orelse) or not all(isinstance(each, ast.AugAssign) for each in branch.body)
