"""A search that works on the wrong state, or moves the wrong agent."""

import ast
import re
from collections.abc import Iterable

from minimaze.diagnosis.search.flow import (
    GENERATORS,
    Finding,
    WatchedRun,
    first,
    history,
    holds,
    inside,
    name_of,
    trail,
    uses,
)
from minimaze.diagnosis.search.recording import Call, Step, is_state
from minimaze.diagnosis.search.runs import Event
from minimaze.diagnosis.search.words import agent_name, code, is_number, members, show

AGENT_NAME = re.compile("(?i)agent|ghost|ind|idx|mover|player|turn|^i$|^id$")
PACMANS_NAME = re.compile("(?i)(?<!mini)(?<!min)(?<!expecti)max|pac")


def wrong_state(recording: WatchedRun, step: Step) -> Finding | None:
    """Whether what a step worked on was some other state than the one that it had come to."""
    for call in step.call.stack():
        if found := _never_moved(recording, call):
            return found
    sites = [call.site for call in step.call.stack() if call.site]
    for each in [*reversed(sites), step]:
        nearby = [source for source in history(each) if source.call is each.call]
        if found := outer_state(recording, nearby) or _overwritten(recording, nearby):
            return found
    return None


def outer_state(recording: WatchedRun, steps: Iterable[Step]) -> Finding | None:
    """The first of some steps to use a state from further up than its own call's."""
    for step in sorted(steps, key=lambda each: each.time):
        call = step.call
        is_above = is_state(step.value) and step.value._name in recording.probe.above(call.state)
        is_named = isinstance(step.node, ast.Name | ast.Attribute) and step.outer
        if not (is_above and is_named and step.outer):
            continue
        is_given = any(step.value is each for each in members(list(call.arguments.values())))
        if is_given or name_of(step.outer.node) == "getnumagents" or _is_handed_on(step):
            continue
        seen = f"This call of `{call.name}` is at state {call.state}, but it uses an earlier state."
        return Finding("wrong-state", seen, call.state, step.time, [step], is_sure=True)
    return None


def _is_handed_on(step: Step) -> bool:
    """A helper may be given the first state as well as the present one."""
    callee = step.outer and step.outer.callee
    return bool(callee and callee.state != step.value._name and callee.state == step.call.state)


def _never_moved(recording: WatchedRun, call: Call) -> Finding | None:
    """A call, in the loop over actions, that gets the loop's own state and not a successor."""
    site, values = call.site, list(members(list(call.arguments.values())))
    if not (site and call.caller and call.state == call.caller.state and site.call.state):
        return None
    actions = recording.probe.tree.moves(call.state)
    if any(isinstance(each, str) and each in actions for each in values):
        return None
    given = first(part for part in site.parts if is_state(part.value))
    comprehensions = ast.ListComp, ast.GeneratorExp, ast.DictComp
    loops = [
        outer.iter if isinstance(outer, ast.For) else outer.generators[-1].iter
        for outer, _ in recording.within(site.node)
        if isinstance(outer, (ast.For, *comprehensions))
    ]
    if not given or not any(
        s.node in loops and uses(s, "getlegalactions") for s in site.call.steps
    ):
        return None
    seen = f"In its loop over the actions of {call.state}, `{call.caller.name}` hands "
    seen += f"`{call.name}` that same state, and not one that an action leads to."
    return Finding("wrong-state", seen, call.state, site.time, [given], is_sure=True)


def _overwritten(recording: WatchedRun, steps: list[Step]) -> Finding | None:
    """A parameter that held the state, and was given a successor in a loop."""
    for step in steps:
        name, call = getattr(step.node, "id", ""), step.call
        if not (is_state(step.value) and is_state(call.arguments.get(name)) and step.sources):
            continue
        [source] = step.sources
        is_below = call.state in recording.probe.above(step.value._name)
        is_asked = step.outer and name_of(step.outer.node).startswith(("generate", "getnext"))
        if is_below and is_asked and source.call is call and recording.loop_of(source):
            seen = f"`{name}` was state {call.state}, but the loop put a successor in its place, "
            seen += f"so the next action is tried on {step.value._name}."
            return Finding("wrong-state", seen, call.state, step.time, [source], is_sure=True)
    return None


def wrong_agent(recording: WatchedRun, event: Event, step: Step) -> Finding:
    probe = recording.probe
    state = probe.parent(event.state) if event.kind == "generate" else event.state
    mover = probe.mover(state)
    if not name_of(step.node).endswith(("actions", *GENERATORS)):  # inside a generator, say
        seen = f"In state {state} it is {agent_name(mover)}'s turn (agent {mover}), but line "
        seen += f"{step.line} leads to a call on it for agent {show(event.agent)}."
        return Finding("agent-index", seen, state, step.time, [step.node])
    method = code(getattr(step.node, "func", step.node))
    given = first(part for part in step.parts[1:] if part.value is event.agent)
    seen = f"In state {state} it is {agent_name(mover)}'s turn (agent {mover}), but {method} on "
    seen += f"line {step.line} is given {f'agent {show(event.agent)}' if given else 'no agent'}."
    here = step.call.state
    if state in probe.above(here) and event.agent == probe.mover(here) and step.parts[0].parts:
        seen = f"This call of `{step.call.name}` is at state {here}, but it uses an earlier state."
        return Finding("wrong-state", seen, here, step.time, step.parts[0].parts[:1], is_sure=True)
    is_pacmans = PACMANS_NAME.search(step.call.name) and not _knows_mover(step.call, mover)
    by_default = [_entry(step, state) if is_pacmans else None, step]
    suspects = _suspects(recording, given, state) if given else by_default
    skips_ghosts = mover == 2 and event.agent in (0, 1) and not _counts_agents(recording)
    id = "first-ghost-only" if skips_ghosts else "agent-index"
    return Finding(id, seen, state, step.time, [*suspects, step])


def _counts_agents(recording: WatchedRun) -> bool:
    """Whether the number of agents is ever compared with anything, or divided by."""
    return any(
        isinstance(step.node, ast.Compare) or isinstance(getattr(step.node, "op", 0), ast.Mod)
        for step in recording.steps
        if step.parts and step.value is not None and uses(step, "getnumagents")
    )


def _is_passed(step: Step) -> bool:
    """Whether a value goes into a call or comes out of one, and is not merely in reach of it."""
    return bool(step.outer and (step.outer.callee or isinstance(step.outer.node, ast.Call))) or (
        step is step.call.returned or step.outer is step.call.returned
    )


def _may_turn(branch: ast.AST) -> bool:
    """Whether an `if` does more than count, and so could hand the turn back to Pacman."""
    return not isinstance(branch, ast.If) or bool(
        branch.orelse or not all(isinstance(each, ast.AugAssign) for each in branch.body)
    )


def _entry(step: Step, state: str) -> Step | None:
    """The call that brought the search to a state."""
    sites = (call.site for call in step.call.stack() if call.caller and call.caller.state != state)
    return next(sites, None)


def _knows_mover(call: Call, mover: int) -> bool:
    return any(
        type(value) is int and value == mover and AGENT_NAME.search(name)
        for name, value in call.arguments.items()
    )


def _suspects(recording: WatchedRun, given: Step, state: str) -> list[Step | None]:
    """Follow the agent's number back to where it was made, or was last right."""
    probe, agent, mover = recording.probe, given.value, recording.probe.mover(state)
    path: list[Step] = []
    for step in trail(given):
        was_right = [
            s for s in path if s.call.state != state and probe.mover(s.call.state) == agent
        ]
        is_far = path and step.call.state not in (state, probe.parent(state))
        is_far = is_far or (path and step.call is not path[-1].call and not _is_passed(step))
        if is_far or (was_right and step.call is not was_right[0].call):
            break
        path.append(step)
    origin = path[-1]
    made = recording.generation(state)
    loop = made and recording.loop_of(made)
    since = loop[0].steps[0].time if loop else made.call.steps[0].time if made else 0
    tests = [
        test
        for test in recording.tests(since, given.time)
        if test.call.state in (state, probe.parent(state)) and not recording.ends_branch(test)
    ]
    own = {name_of(step.node) for step in path + origin.parts}
    counting = [
        test
        for test in tests
        if any(
            uses(step, "getnumagents") and name_of(step.node) not in own
            for step in inside(test)
            if isinstance(step.node, ast.Name | ast.Call)
        )
    ]
    entry = _entry(given, state)
    others: list[Step | None] = [*reversed(path), *counting, entry, *tests]
    if not is_number(agent):
        return others
    if origin.call.state == state and agent in (mover + 1, (mover + 1) % probe.tree.agents):
        # The next agent is worked out rightly, and used where the present one is due.
        if any(event.agent == mover for event in recording.events(state, "actions")):
            return [given, *others]
        is_sum = isinstance(origin.node, ast.BinOp)
        using = first(s for s in path[:-1] if s.call is origin.call)
        if (
            using
            and is_sum
            and any(holds(each.value, mover) for each in origin.call.given.values())
        ):
            return [using, *others]
    is_fixed = isinstance(origin.node, ast.Constant | ast.Attribute)
    is_fixed = is_fixed or name_of(origin.node).upper() == getattr(origin.node, "id", None)
    is_reset = isinstance(recording.program.parents[origin.node], ast.Assign | ast.IfExp)
    if is_fixed and is_reset and (guards := recording.guards(origin)):
        return [guards[0], *others]
    if is_fixed and origin.call.state in (state, ""):
        # This code is for one agent alone. Either it should not be, or it should not have run.
        ran_before = any(s.node is given.node and s.time < given.time for s in recording.steps)
        is_pacmans = ran_before or PACMANS_NAME.search(given.call.name)
        if agent == 0 and is_pacmans and not _knows_mover(given.call, mover):
            return [*counting, entry, *others]
        if state == probe.tree.start:
            return [origin, *others]
        if agent and not mover:
            return [*counting, entry, *others]
        return [given, *others]
    guards = [test for test in recording.guards(origin) if test in counting]
    if is_fixed:
        return [*guards, origin, *others]
    if agent >= probe.tree.agents and not isinstance(getattr(origin.node, "op", 0), ast.Mod):
        turning = [test for test in counting if _may_turn(recording.program.parents[test.node])]
        return [*guards, *turning, origin, *others]
    return [origin, *others]
