"""Questions about a recorded run: where a value came from, and which test decided a step."""

import ast
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from math import inf, isclose
from typing import Any

from minimaze.diagnosis.search.program import FUNCTIONS, LOOPS, Program
from minimaze.diagnosis.search.recording import (
    NO_VALUE,
    Call,
    Recorder,
    Step,
    is_docstring,
    is_state,
)
from minimaze.diagnosis.search.runs import Event, Run, Task
from minimaze.diagnosis.search.words import agent_name, code, is_number, members, plain, show

BRANCHES = (ast.If, ast.IfExp, ast.While)
EVALUATORS = ("evaluationfunction", "getscore")
GENERATORS = ("successor", "nextstate", "generatechild")


@dataclass
class Finding:
    """What was seen, at which state and time, and the places that may be at fault.

    `id` names the mistake, if one of `suspects` is the cause. The likeliest comes first.
    """

    id: str | None
    seen: str
    state: str
    time: int
    suspects: list[Any] = field(default_factory=list)  # steps or nodes; None is passed over
    is_sure: bool = False  # of the first suspect, whatever else might be changed in its place
    is_lacking: bool = False  # the first suspect is only where something is missing

    @property
    def nodes(self) -> list[Any]:
        return [each.node if isinstance(each, Step) else each for each in self.suspects if each]


class WatchedRun:
    """A run, with all that the student's code did in it."""

    def __init__(self, program: Program, task: Task, run: Run, recorder: Recorder) -> None:
        self.program, self.task, self.run, self.probe = program, task, run, run.probe
        self.steps = recorder.steps[run.began :]
        self.calls = [c for c in recorder.calls if c.steps and c.steps[0].time >= run.began]
        self.failed = recorder.failed[1] if recorder.failed and run.error else None
        self.end = len(recorder.steps)
        self.top = next((call for call in self.calls if call.state), None)

    def events(self, state: str, *kinds: str) -> list[Event]:
        return [e for e in self.run.history if e.state == state and e.kind in kinds and e.step]

    def generation(self, state: str) -> Step | None:
        """The step that first generated a state."""
        return next((event.step for event in self.events(state, "generate")), None)

    def evaluation(self, state: str) -> Step | None:
        return next((event.step for event in self.events(state, "score", "evaluate")), None)

    def calls_at(self, state: str) -> list[Call]:
        return [call for call in self.calls if call.state == state]

    def turn(self, state: str) -> str:
        return f"{state} ({agent_name(self.probe.mover(state))} to move)"

    def within(self, node: ast.AST) -> Iterator[tuple[ast.AST, ast.AST]]:
        """Each node around one, as far out as its function, with the part that holds it."""
        for outer in self.program.around(node):
            if isinstance(outer, FUNCTIONS):
                return
            yield outer, node
            node = outer

    def guards(self, step: Step) -> list[Step]:
        """The tests of the `if`s and `while`s around a step, from the inside out."""
        tests = [
            outer.test
            for outer, part in self.within(step.node)
            if isinstance(outer, BRANCHES) and part is not outer.test
        ]
        before = [each for each in reversed(step.call.steps) if each.time <= step.time]
        return [found for test in tests if (found := first(s for s in before if s.node is test))]

    def tests(self, since: int, until: int) -> list[Step]:
        """The tests that were made between two times, the latest first."""
        return [s for s in reversed(self.steps) if since <= s.time <= until and self.is_test(s)]

    def is_test(self, step: Step) -> bool:
        parent = self.program.parents[step.node]
        return isinstance(parent, BRANCHES) and step.node is parent.test

    def ends_branch(self, test: Step) -> bool:
        """Whether a test is one of those that choose between evaluating and going on."""
        branch: Any = self.program.parents[test.node]
        if uses(test, "iswin", "islose"):
            return True
        if isinstance(branch, ast.IfExp):
            return mentions(branch.body, *EVALUATORS) or mentions(branch.orelse, *EVALUATORS)
        plain_lines = [s for s in branch.body + branch.orelse if not hasattr(s, "body")]
        return any(mentions(each, *EVALUATORS) for each in plain_lines)

    def loop_of(self, step: Step) -> tuple[Call, ast.For | ast.While] | None:
        """The loop that a step at a state is part of, perhaps in a caller at the same state."""
        for each in way_in(step):
            for outer, part in self.within(each.node):
                if isinstance(outer, LOOPS) and (
                    part in outer.body or type(part) is ast.GeneratorExp
                ):
                    return each.call, outer
        return None


def first(found: Iterable[Any]) -> Any:
    return next(iter(found), None)


def way_in(step: Step) -> Iterator[Step]:
    """A step, and the calls that led to it while at the same state."""
    here: Step | None = step
    while here and here.call.state == step.call.state:
        yield here
        here = here.call.site


def own_call(step: Step) -> Step:
    """The search's call of an evaluation function, and not the `getScore` inside that."""
    while step.call.site and step.call.function and "eval" in step.call.name.lower():
        if mentions(step.call.function, *GENERATORS):
            break
        step = step.call.site
    return step


def statement_of(step: Step) -> Step:
    while step.outer:
        step = step.outer
    return step


def last_statement(call: Call) -> Step:
    return statement_of(call.steps[-1])


def innermost(call: Call) -> Call:
    """The call whose result another merely returns, short of the evaluation function."""
    inner = call.returned and call.returned.callee
    is_handed_on = inner and inner.state == call.state and "eval" not in inner.name.lower()
    return innermost(inner) if inner and is_handed_on else call


def first_line(call: Call) -> ast.AST:
    body: Any = getattr(call.function, "body", None)
    found: ast.AST = first(s for s in body if not is_docstring(s)) if type(body) is list else body
    return found


def history(step: Step) -> list[Step]:
    """A step, and all that its value was made from, the nearest first.

    It leaves out what went into the search of another state.
    """
    found = [step]
    known = {step}
    for each in found:
        if each is step or not each.callee or each.callee.state == each.call.state:
            new = [source for source in each.parts + each.sources if source not in known]
            known.update(new)
            found += new
    return found


def inside(step: Step) -> Iterator[Step]:
    yield step
    for part in step.parts:
        yield from inside(part)


def name_of(node: ast.AST) -> str:
    """The plain name of a variable, an attribute, or the function that is called."""
    node = node.func if isinstance(node, ast.Call) else node
    return plain(getattr(node, "attr", None) or getattr(node, "id", ""))


def mentions(node: ast.AST, *names: str) -> bool:
    return any(name_of(each).endswith(names) for each in ast.walk(node))


def uses(step: Step, *names: str) -> bool:
    """Whether one of the course's attributes went into a value, other than by way of a state."""
    found, known = [step], {step}
    for each in found:
        if isinstance(each.node, ast.Attribute) and name_of(each.node) in names:
            return True
        if not is_state(each.value):
            parts = each.parts[1:] if isinstance(each.node, ast.IfExp) else each.parts
            new = each.sources if each.callee else parts + each.sources
            found += [source for source in new if source not in known]
            known.update(new)
    return False


def same(one: Any, other: Any) -> bool:
    """Whether two values are alike. A search may turn the sign of its numbers at each level."""
    if is_number(one) and is_number(other):
        return bool(
            abs(one) == abs(other)
            or (abs(one) < 1e9 and isclose(abs(one), abs(other), abs_tol=1e-9))
        )
    is_copied = type(one) is type(other) and type(one) in (str, list, dict)
    return one is other or (is_copied and show(one) == show(other))


def holds(container: Any, value: Any) -> bool:
    return any(same(each, value) for each in members(container))


def is_huge(value: Any) -> bool:
    """Whether a number stands for infinity."""
    return is_number(value) and (abs(value) >= 999 or abs(value) == inf)


def trail(step: Step, value: Any = NO_VALUE, in_search: bool = True) -> list[Step]:
    """The steps that handed a value on unchanged, back to the one that made it.

    With `in_search`, it does not go on into a constructor or the top level of the file.
    """
    value = step.value if value is NO_VALUE else value
    path = [step]
    while not isinstance(step.node, ast.BinOp | ast.AugAssign) or isinstance(
        step.value if isinstance(step.node, ast.BinOp) else step.parts[0].value, list | tuple
    ):
        parts = [] if step.callee else step.parts
        if isinstance(step.node, ast.Subscript):
            parts = parts[:1]
        elif isinstance(step.node, ast.Expr):
            parts = step.parts[0].parts
        elif isinstance(step.node, ast.Call) and parts:
            parts = parts[0].parts + parts[1:]  # with the object whose method it is
        options = [each for each in step.sources + parts if each not in path]
        earlier = first(each for each in reversed(options) if holds(each.value, value))
        step = earlier or first(s for s in step.sources if s.value is NO_VALUE and s not in path)
        if not step or (in_search and not step.call.state):
            break
        path.append(step)
    return path


def deciding_part(test: Step) -> Step:
    """The part of a test that settled it, looking into the student's own functions."""
    while True:
        if isinstance(test.node, ast.BoolOp) or isinstance(getattr(test.node, "op", 0), ast.Not):
            test = test.parts[-1]
        elif test.sources and not isinstance(test.sources[-1].node, ast.Constant | ast.stmt):
            test = test.sources[-1]
        else:
            return test


def remark(step: Step) -> str:
    """What an expression was, and the variables in it."""
    if isinstance(step.node, ast.Constant):
        return f"Line {step.line} gives the {show(step.value)}{_taken(step)}."
    if callable(step.value):
        return ""
    if step.callee and isinstance(step.node, ast.Call) and "eval" not in step.callee.name.lower():
        given = step.callee.arguments.items()
        held = [f"`{k}` = {show(v)}" for k, v in given if is_number(v) or is_state(v)]
        return (
            f"On line {step.line}, `{step.callee.name}` is given {', '.join(held)}." if held else ""
        )
    named = (each for part in step.parts for each in _variables(part))
    held = list(dict.fromkeys(f"{code(each.node)} = {show(each.value)}" for each in named))[:4]
    values = f" with {', '.join(held)}" if held else ""
    if step.value is NO_VALUE:
        return f"Line {step.line} ran{values}." if held else ""
    value = bool(step.value) if isinstance(step.node, ast.BoolOp) and not step.value else step.value
    text = f"On line {step.line}, {code(step.node)} was {show(value)}{values and ','}{values}"
    return f"{text}{_taken(step)}."


def _taken(step: Step) -> str:
    """The parameter that an argument went to."""
    for call in step.call.called:
        for name, given in call.given.items():
            if given is step:
                return f", and `{call.name}` takes it as `{name}`"
    return ""


def _variables(step: Step) -> Iterator[Step]:
    """Those that hold a number or None, short of what is handed to a function of the student's."""
    is_plain = is_number(step.value) or step.value is None
    is_named = isinstance(step.node, ast.Name | ast.Attribute | ast.Subscript)
    if is_plain and is_named and not any(each.callee for each in inside(step)):
        yield step
    elif not step.callee:
        for part in step.parts:
            yield from _variables(part)
