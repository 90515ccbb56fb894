"""A search that raises an exception, never ends, or is not yet written."""

import ast
import traceback
from collections import Counter
from typing import Any

from minimaze.diagnosis import treestate
from minimaze.diagnosis.search.flow import (
    GENERATORS,
    Finding,
    WatchedRun,
    first,
    innermost,
    last_statement,
    mentions,
    name_of,
    statement_of,
    trail,
)
from minimaze.diagnosis.search.program import FUNCTIONS, LOOPS
from minimaze.diagnosis.search.recording import NO_VALUE, Call, Endless, Step, is_docstring
from minimaze.diagnosis.search.words import code, is_number, members, plain, shortened, show
from minimaze.usercode.tracebacks import python3_form

MAX_MESSAGE = 300


def crash(recording: WatchedRun, step: Step) -> Finding:
    error = recording.run.error
    if isinstance(error, Endless | RecursionError) and (runaway := _runaway(step)):
        return runaway
    if isinstance(error, Endless):
        return _endless(recording, step)
    if isinstance(error, NotImplementedError):
        return _stub(recording, step)
    seen = f"Line {step.line} raises {_message(error)}"
    finding = Finding("crash", seen, step.call.state, step.time, [step.node])
    if isinstance(error, treestate.PacmanOnlyError):
        finding.id = "pacman-only-method"
        _other_evaluation(finding, step)
    elif isinstance(error, ValueError) and name_of(step.node) in ("remove", "index"):
        is_action = any(isinstance(part.value, str) for part in step.parts)
        finding.id = "fixed-actions" if is_action else "crash"
        finding.is_sure = is_action
    elif isinstance(error, TypeError | IndexError):
        _odd_operand(finding, step)
    elif isinstance(error, AttributeError) and hasattr(
        treestate.MultiagentTreeState, str(error.name)
    ):
        # What should have been a state was most likely handed in as some other argument.
        path = trail(step.parts[0]) if step.parts else []
        passed = first(each for each in path if each in step.call.given.values())
        finding.suspects = [passed, *finding.suspects, *path]
    elif isinstance(error, AttributeError) and step.parts and is_number(step.parts[0].value):
        _odd_operand(finding, step)
    elif isinstance(error, ZeroDivisionError | ValueError) and (empty := _empty_loop(step.call)):
        finding.seen += f" The loop on line {empty.line} had not gone round once."
        finding.suspects.insert(0, empty.node)
    elif isinstance(error, SystemExit):
        finding.id = "exit-called"
    elif isinstance(error, EOFError):
        finding.id = "input-called"
    finding.is_sure |= isinstance(error, NameError | treestate.PacmanOnlyError) and not (
        isinstance(error, UnboundLocalError)
    )
    return finding


def _empty_loop(call: Call) -> Step | None:
    """One over a range of numbers. A state with no actions is another matter."""
    found: Step | None = first(
        step
        for step in call.steps
        if isinstance(step.node, ast.For) and step.parts and step.parts[0].value == range(0)
    )
    return found


def _message(error: BaseException | None) -> str:
    lines = traceback.format_exception_only(type(error), error)
    text = lines[-1].strip().replace("PacmanOnlyError", "AttributeError")
    text = text.removeprefix(f"{type(error).__module__}.")[:MAX_MESSAGE]
    text = text if text.endswith((".", "?", '."')) else f"{text}."
    form = error and python3_form(error)
    return f"{text} That reads as Python 2, and minimaze runs Python 3: {form}." if form else text


def _other_evaluation(finding: Finding, step: Step) -> None:
    """The fault is in calling an evaluation function for Pacman's states, and not inside it."""
    calls = [call for call in step.call.stack() if "eval" in call.name.lower() and call.site]
    calls = [call for call in calls if not call.name.lower().startswith("score")]
    call = first([call for call in calls if "better" in call.name.lower()] + calls[::-1])
    if not call or (mentions(call.function, *GENERATORS) and "better" not in call.name.lower()):
        return
    path = trail(call.site.parts[0], in_search=False) if call.site.parts else [call.site]
    looked_up = [part for step in path for part in step.parts[1:] if isinstance(part.value, str)]
    origin = trail(looked_up[0], in_search=False)[-1] if looked_up else path[-1]
    finding.id, finding.suspects = "evaluation-ignored", [origin, call.site]
    finding.is_sure = True
    seen = f"Line {call.site.line} calls `{call.name}`, which needs a real Pacman state."
    finding.seen = f"{seen} {seen_after(finding.seen)}"


def seen_after(text: str) -> str:
    return f"Then l{text[1:]}"


def _odd_operand(finding: Finding, step: Step) -> None:
    """A value of the wrong kind may have been made far from where it was used."""
    operands = [part for part in step.parts if part.value is not NO_VALUE]
    if isinstance(step.node, ast.Call):
        operands = operands[1:] if step.parts[0].value in (max, min, sum, float, len) else []
    elif isinstance(step.node, ast.Subscript):
        operands = operands[:1]
    wants_number = not isinstance(step.node, ast.Subscript | ast.Attribute | ast.Assign | ast.For)
    options: list[tuple[Step, Any]] = []
    for part in operands:
        is_list = wants_number and isinstance(part.value, list) and len(operands) == 1
        for value in part.value if is_list else [part.value]:
            if not (wants_number and is_number(value)):
                options.append((part, value))
    for part, value in options:
        path = trail(part, value)
        handed = [s for s in path if s.callee and s.callee.finished]
        received = path[: path.index(handed[0])] if handed else []
        if picked := first(s for s in received if isinstance(s.node, ast.Subscript)):
            finding.suspects = [picked, *finding.suspects, *path]
        elif handed and (maker := handed[0].callee):
            # A `max` or `min` of one thing hands it on, and did not make it.
            makers = [s for s in handed if s.value is value or s.value == value] or handed
            maker = makers[-1].callee if not is_number(value) and makers[-1].callee else maker
            finding.suspects = _odd_return(finding, innermost(maker), handed[0]) + path
        else:
            is_start = value is None and isinstance(path[-1].node, ast.Constant)
            finding.suspects = [path[-1] if is_start else None, *finding.suspects, *path]
            continue
        return


def _odd_return(finding: Finding, maker: Call, used: Step) -> list[Any]:
    """Blame the return, unless all of the function's returns agree."""
    ending = last_statement(maker)
    if not maker.returned:
        finding.seen += f" `{maker.name}` had ended on line {ending.line}, returning nothing."
        return [ending.node, *finding.suspects]
    finding.seen += f" `{maker.name}` had returned {show(maker.result)} on line {ending.line}."
    returns = [n.value for n in ast.walk(maker.function or ast.Pass()) if isinstance(n, ast.Return)]
    pairs = [_is_pair(each, maker) for each in returns]
    has_number = any(map(is_number, members(maker.result)))
    if has_number and (all(pairs) or not any(pairs)):
        return [used.node, *finding.suspects, ending.node]
    return [ending.node, *finding.suspects, used.node]


def _is_pair(node: ast.expr | None, call: Call) -> bool:
    """Whether it is a tuple or a list, or a name that is given one."""
    stores = (n for n in ast.walk(call.function or ast.Pass()) if isinstance(n, ast.Assign))
    given = [n.value for n in stores if node and name_of(node) == name_of(n.targets[0]) != ""]
    return any(isinstance(each, ast.Tuple | ast.List | ast.Dict) for each in [node, *given])


def _runaway(step: Step) -> Finding | None:
    stack = list(step.call.stack())
    sites = Counter(call.site.node for call in stack if call.site)
    if sites and sites.most_common(1)[0][1] > 20:
        site = first(c.site for c in stack[::-1] if c.site and sites[c.site.node] > 20)
        seen = f"The call on line {site.line} is made again and again, all at state "
        seen += f"{step.call.state}, and none of the calls returns."
        return Finding("runaway-recursion", seen, step.call.state, site.time, [site.node])
    return None


def _endless(recording: WatchedRun, step: Step) -> Finding:
    runs = Counter(each.node for each in recording.steps if isinstance(each.node, ast.stmt))
    loops = [
        outer
        for each in [step, *(call.site for call in step.call.stack() if call.site)]
        for outer in [each.node, *(outer for outer, _ in recording.within(each.node))]
        if isinstance(outer, LOOPS)
    ]
    loop = min(loops, key=lambda each: runs[each] / (runs[each.body[0]] + 1), default=step.node)
    turns = runs[first(getattr(loop, "body", [loop]))]
    doing = f"had gone round {turns:,} times" if loops and turns > 1 else "was still running"
    seen = f"Line {loop.lineno} {doing} when it was stopped, on a tree of "
    seen += f"{len(recording.probe.right)} states."
    time = first(each.time for each in recording.steps if each.node is loop) or step.time
    return Finding("too-slow", seen, step.call.state, time, [loop])


def _stub(recording: WatchedRun, step: Step) -> Finding:
    seen = f"Line {step.line} is reached, and {code(statement_of(step).node)} stops the search."
    seen = f"{seen} {_never_called(recording)}".strip()
    id = "stub" if len(recording.run.generated) == 1 else "unfinished"
    return Finding(id, seen, step.call.state, step.time, [step.node], is_sure=True)


def unfinished(recording: WatchedRun, top: Call) -> Finding:
    """It returned, and generated nothing."""
    seen = f"`{top.name}` returns {show(recording.run.action)} without generating any successor."
    body = getattr(top.function, "body", [])
    ending: Any = last_statement(top).node
    ending = ending if isinstance(ending, ast.Return) else body[-1]
    if isinstance(ending, FUNCTIONS):  # what is lacking belongs after it
        ending = max((n for n in ast.walk(ending) if isinstance(n, ast.stmt)), key=_line)
    seen = f"{seen} {_never_called(recording)}".strip()
    return Finding("unfinished", seen, top.state, recording.end - 1, [ending], is_sure=True)


def no_method(recording: WatchedRun) -> Finding | None:
    """The agent's class has no `getAction`, so none of the student's code ran."""
    agent, method = recording.task.agent, recording.task.spell("getAction")
    for node in reversed(recording.program.sources[-1].tree.body):
        if isinstance(node, ast.ClassDef) and node.name == agent:
            defined = [n for n in ast.walk(node) if isinstance(n, ast.FunctionDef)]
            meant = first(n for n in defined if plain(n.name) == plain(method))
            if meant in node.body and meant.name == method:
                return None
            seen = f"The class `{agent}` has no method `{method}` of its own."
            return Finding("unfinished", seen, "", 0, [meant or node], is_sure=True)
    return None


def _line(node: ast.stmt) -> int:
    return node.lineno


def _never_called(recording: WatchedRun) -> str:
    """A sentence about a function of this agent's that searches, and did not run."""
    top = recording.top
    if not top or not top.function or len(recording.run.generated) > 1:
        return ""
    ran = {call.function for call in recording.calls}
    for node in ast.walk(recording.program.parents[top.function]):
        is_idle = isinstance(node, ast.FunctionDef) and node not in ran
        if isinstance(node, ast.FunctionDef) and is_idle:
            lines = [each for each in node.body if not is_docstring(each)]
            if any(mentions(each, *GENERATORS) for each in lines):
                return f"`{shortened(node.name)}`, on line {node.lineno}, is never called."
    return ""
