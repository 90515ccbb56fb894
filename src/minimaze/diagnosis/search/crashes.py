"""A search that raises an exception, never ends, or is not written yet."""

import ast
from collections import Counter
from dataclasses import replace
from itertools import pairwise
from typing import Any

from minimaze.common.words import plain_name
from minimaze.course.game import Agent
from minimaze.course.names import edition_in_use
from minimaze.diagnosis import treestate
from minimaze.diagnosis.search.flow import (
    Finding,
    Trace,
    calls_builtin,
    first,
    innermost,
    is_evaluation,
    last_line,
    last_statement,
    mentions,
    trail,
)
from minimaze.diagnosis.search.program import FUNCTIONS, LOOPS
from minimaze.diagnosis.search.recording import NO_VALUE, Call, Endless, Step, is_docstring, items
from minimaze.diagnosis.search.words import is_number, is_state
from minimaze.usercode.tracebacks import summary

MAX_MESSAGE = 300
MANY_CALLS = 20
IDS = {
    SystemExit: "exit-called",
    EOFError: "input-called",
    treestate.PacmanOnlyError: "pacman-only-method",
}
DEFAULT_HINT = (
    "The tests use this function on trees that have only a score. "
    "Leave it as it was, and put your own ideas in betterEvaluationFunction."
)
NONE_HINT = "None cannot be compared with a number. Start from a number that any value beats."


def crash(trace: Trace, step: Step) -> Finding:
    error = trace.run.error
    assert error
    if isinstance(error, Endless | RecursionError):
        return _runaway(step) or _endless(trace, step)
    if isinstance(error, NotImplementedError):
        id = "stub" if len(trace.run.generated) == 1 else "unfinished"
        facts = [f"The search reaches line {step.place}, and stops there.", *_never_called(trace)]
        return Finding(id, facts, "", step.time, [step.node], is_sure=True)
    message = summary(error).split("\n")[0].replace("PacmanOnlyError", "AttributeError")
    message = message.removesuffix(f" A tree has only {treestate.METHODS}")
    fact = f"Line {step.place} raises {message[:MAX_MESSAGE].rstrip('.')}.".replace("?.", "?")
    id = first(id for kind, id in IDS.items() if isinstance(error, kind)) or "crash"
    finding = Finding(id, [fact], "", step.time, [step.node])
    if isinstance(error, treestate.PacmanOnlyError):
        return _other_evaluation(replace(finding, is_sure=True), step)
    if isinstance(error, NameError):
        return replace(finding, is_sure=not isinstance(error, UnboundLocalError))
    if calls_builtin(step, "remove", "index") and isinstance(step.parts[-1].value, str):
        return replace(finding, id="fixed-actions", is_sure=True)
    if isinstance(error, TypeError | IndexError | AttributeError):
        return _wrong_type(trace, finding, step)
    return finding


def _other_evaluation(finding: Finding, step: Step) -> Finding:
    """Blame the choice of an evaluation function that needs a real maze, if one was chosen."""
    call = first(each for each in [*step.call.stack()][::-1] if is_evaluation(each) and each.site)
    if not call or not call.site or not call.site.parts:
        return finding
    if call.name == edition_in_use().spell("scoreEvaluationFunction"):
        return replace(finding, hint=DEFAULT_HINT)
    path = trail(call.site.parts[0], in_search=False)
    names = [part for each in path for part in each.parts[1:] if isinstance(part.value, str)]
    origin = trail(names[0], in_search=False)[-1] if names else path[-1]
    facts = [
        f"Line {call.site.place} calls `{call.name}`, which needs a real maze.",
        *finding.facts,
    ]
    return replace(finding, id="evaluation-ignored", facts=facts, suspects=[origin.node, call.site])


def _wrong_type(trace: Trace, finding: Finding, step: Step) -> Finding:
    """Follow a value of the wrong type back to where it was made."""
    operands = [part for part in step.parts if part.value is not NO_VALUE]
    if isinstance(step.node, ast.Call):
        operands = operands[1:] if calls_builtin(step, "max", "min", "sum", "float", "len") else []
    elif isinstance(step.node, ast.Subscript | ast.Attribute):
        operands = [part for part in operands[:1] if not isinstance(part.value, Agent)]
    wants_number = not isinstance(step.node, ast.Subscript | ast.Attribute | ast.Assign | ast.For)
    keys = [c.returned for c in step.call.called if c.site is step and c.returned and operands]
    for part in keys or operands:
        is_list = wants_number and not keys and len(operands) == 1
        for value in items(part.value) if is_list else [part.value]:
            if not (wants_number and is_number(value)):
                return _blame_origin(trace, finding, trail(part, value), value)
    return finding


def _blame_origin(trace: Trace, finding: Finding, path: list[Step], value: Any) -> Finding:
    returns = [step for step in path if step.callee and step.callee.finished]
    if not returns:
        is_none = value is None and isinstance(path[-1].node, ast.Constant)
        origin = path[-1] if is_none else _given_for_state(path)
        if not origin:
            return replace(finding, suspects=[*finding.suspects, *path])
        fact = f"That {'None' if is_none else 'value'} comes from line {origin.place}."
        hint = NONE_HINT if "not supported between" in finding.facts[0] else ""
        facts = [*finding.facts, fact]
        return replace(finding, facts=facts, suspects=[origin.node, *path], hint=hint)
    # The call that made it is the deepest one that returned just this value.
    deepest = [step for step in returns if step.value is value and not is_number(value)]
    maker = (deepest or returns[:1])[-1].callee
    assert maker
    maker = innermost(maker)
    fact = f"`{maker.name}` had ended without returning a value."
    if maker.returned:
        place = last_statement(maker).place
        fact = f"`{maker.name}` had returned {trace.show(maker.result)} on line {place}."
    suspects = [trace.ending(maker), *finding.suspects, returns[0].node, *path]
    return replace(finding, facts=[*finding.facts, fact], suspects=suspects)


def _given_for_state(path: list[Step]) -> Step | None:
    """Return the argument that handed over something else, if it was then used as a state."""
    user = path[0].outer
    if not user or not hasattr(treestate.MultiagentTreeState, getattr(user.node, "attr", "")):
        return None
    given = [old for new, old in pairwise(path) if old in new.call.given.values()]
    return first(s for s in given if any(map(is_state, s.call.arguments.values())))


def _runaway(step: Step) -> Finding | None:
    sites = [call.site for call in step.call.stack() if call.site]
    counts = Counter(site.node for site in sites)
    site = first(each for each in sites[::-1] if counts[each.node] > MANY_CALLS)
    if not site:
        return None
    fact = f"The call on line {site.place} is made again and again, and none of those returns."
    return Finding("runaway-recursion", [fact], "", site.time, [site.node])


def _endless(trace: Trace, step: Step) -> Finding:
    runs = Counter(each.node for each in trace.steps if isinstance(each.node, ast.stmt))
    loops = [
        outer
        for each in [step, *(call.site for call in step.call.stack() if call.site)]
        for outer in [each.node, *(outer for outer, _ in trace.program.within(each.node))]
        if isinstance(outer, LOOPS)
    ]
    loop = min(loops, key=lambda each: runs[each] / (runs[each.body[0]] + 1), default=step.node)
    states = len(trace.probe.right)
    place = trace.program.place(loop)
    fact = f"Line {place} is still running long after a search of {states} states should end."
    time = first(each.time for each in trace.steps if each.node is loop) or step.time
    return Finding("too-slow", [fact], "", time, [loop])


def unfinished(trace: Trace, top: Call) -> Finding:
    """Explain a search that returned without generating anything."""
    result = "" if trace.run.error else f" {trace.show(trace.run.action)}"
    fact = f"`{top.name}` returns{result} without generating a successor."
    ending: Any = last_statement(top).node
    if not isinstance(ending, ast.Return):
        ending = getattr(top.function, "body", [])[-1]
    if isinstance(ending, FUNCTIONS):
        ending = last_line(ending)
    return Finding("unfinished", [fact, *_never_called(trace)], "", trace.end - 1, [ending], True)


def not_written(trace: Trace) -> Finding | None:
    """Explain a run in which no line of the agent's `getAction` ran."""
    agent, method = trace.task.agent, edition_in_use().spell("getAction")
    for node in reversed(trace.program.sources[-1].tree.body):
        if isinstance(node, ast.ClassDef) and node.name == agent:
            defined = [each for each in ast.walk(node) if isinstance(each, ast.FunctionDef)]
            meant = first(f for f in defined if plain_name(f.name) == "getaction")
            if not (meant and meant in node.body and meant.name == method):
                fact = f"The class `{agent}` has no method `{method}` of its own."
            elif all(map(is_docstring, meant.body)):
                fact = f"`{method}` has no code in it."
            else:
                return None
            return Finding("unfinished", [fact], "", 0, [meant or node], is_sure=True)
    return None


def _never_called(trace: Trace) -> list[str]:
    """Return a sentence about a function of this agent's that searches, and did not run."""
    if not trace.top or not trace.top.function or len(trace.run.generated) > 1:
        return []
    ran = {call.function for call in trace.calls}
    return [
        f"`{node.name}`, on line {trace.program.place(node)}, is never called."
        for node in ast.walk(trace.program.parents[trace.top.function])
        if isinstance(node, ast.FunctionDef) and node not in ran
        if mentions(node, "generateSuccessor", "getNextState")
    ][:1]
