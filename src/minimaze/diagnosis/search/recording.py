"""Recording a run: the value of every expression, and the values that it was made from.

The code is rewritten to report to a `Recorder`. Unlike `sys.settrace`, that shows what happens
inside a line, and shows the same on every version of Python.
"""

import ast
import copy
import random
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import wraps
from types import BuiltinFunctionType, MethodType
from typing import Any

from minimaze.course.game import Agent
from minimaze.diagnosis.search.program import FUNCTIONS, Program
from minimaze.diagnosis.search.words import is_state, members, show
from minimaze.diagnosis.treestate import Use

RECORDER = "_minimaze_recorder"
MAX_STEPS = 20_000
MAX_CALL_DEPTH = 150
MAX_VARIABLES = 24
NO_VALUE: Any = object()  # of a statement, and of an expression that never finished
_UNWATCHED = (ast.JoinedStr, ast.pattern, ast.AsyncFunctionDef)
_NAMING = (ast.AnnAssign, ast.NamedExpr, ast.comprehension)
_NOT_VALUES = (ast.Starred, ast.Slice)


class Endless(BaseException):
    """Raised when the code has done far more work than a small tree can need."""


@dataclass(eq=False, repr=False)  # a repr would spell out the whole run
class Call:
    """One call of a function of the student's. The module's own code is the outermost."""

    function: ast.AST | None
    caller: "Call | None" = None
    site: "Step | None" = None
    arguments: dict[str, Any] = field(default_factory=dict)
    state: str = ""  # the deepest state among its arguments, or else its caller's
    steps: list["Step"] = field(default_factory=list)
    given: dict[str, "Step"] = field(default_factory=dict)  # what each parameter came from
    bindings: dict[str, "Step"] = field(default_factory=dict)
    called: list["Call"] = field(default_factory=list)
    returned: "Step | None" = None
    finished: bool = False
    is_generator: bool = False

    @property
    def name(self) -> str:
        return getattr(self.function, "name", "lambda")

    @property
    def result(self) -> Any:
        return self.returned.value if self.returned else None

    def stack(self) -> Iterator["Call"]:
        """Yield this call, its caller and so on."""
        call: Call | None = self
        while call and call.function:
            yield call
            call = call.caller


@dataclass(eq=False, repr=False)
class Step:
    """One run of a statement, or one evaluation of an expression."""

    time: int
    node: Any
    call: Call
    outer: "Step | None"  # the expression or statement that it is a part of
    place: str  # its line, for a sentence
    value: Any = NO_VALUE
    parts: list["Step"] = field(default_factory=list)
    sources: list["Step"] = field(default_factory=list)  # what a name or a call stood for
    callee: Call | None = None
    use: Use | None = None  # if it called a method of a state
    variables: dict[str, str] = field(default_factory=dict)  # as a statement began

    @property
    def line(self) -> int:
        return int(self.node.lineno)


class Lazy:
    """A student's generator. It runs in pieces, and each is recorded as a part of `made`."""

    def __init__(self, recorder: "Recorder", generator: Iterator[Any]) -> None:
        self.items: list[Any] = []  # so far
        made, resume_at = recorder.current, (recorder.call, recorder.current)

        def advance() -> Any:
            nonlocal resume_at
            outside = recorder.call, recorder.current
            recorder.call, recorder.current = resume_at
            try:
                self.items.append(next(generator))
            finally:
                resume_at = recorder.call, recorder.current
                recorder.call, recorder.current = outside
            if made and recorder.last_ended:
                made.sources.append(recorder.last_ended)
            return self.items[-1]

        self._advance = advance  # a function, so that `members` looks only at the items

    def __iter__(self) -> "Lazy":
        return self

    def __next__(self) -> Any:
        return self._advance()


class Recorder:
    def __init__(self, program: Program, patience: int) -> None:
        self.program, self.max_steps = program, patience * MAX_STEPS
        self.nodes: list[tuple[Any, str]] = []  # with their places; the code uses the index
        self._generators: set[ast.AST] = set()
        self.restart()

    def restart(self) -> None:
        self.steps: list[Step] = []
        self.calls: list[Call] = []
        self.call = self.module = Call(None)
        self.current: Step | None = None
        self.last_ended: Step | None = None
        self.failed: tuple[BaseException, Step | None] | None = None
        self._attributes: dict[str, Step] = {}

    def rewrite(self, statement: ast.stmt) -> list[ast.stmt]:
        rewritten: list[ast.stmt] = self._rewritten([statement])
        return rewritten

    # The rewritten code calls the methods from here to `generator`.

    def statement(self, number: int) -> None:
        self.current = None
        step = self.begin(number)
        if self.call.function:
            names = sys._getframe(1).f_locals.items()
            shown = [(k, v) for k, v in names if not (callable(v) or isinstance(v, Agent))]
            step.variables = {name: show(value) for name, value in shown[:MAX_VARIABLES]}
        loop = self.program.parents[step.node]
        if isinstance(loop, ast.For) and step.node is loop.body[0]:
            self._bind(loop.target, next(s for s in self.call.steps[::-1] if s.node is loop.iter))

    def begin(self, number: int) -> Step:
        if len(self.steps) > self.max_steps:
            raise Endless
        node, place = self.nodes[number]
        step = Step(len(self.steps), node, self.call, self.current, place)
        if self.current and self.current.call is self.call:
            self.current.parts.append(step)
        self.steps.append(step)
        self.call.steps.append(step)
        self.current = step
        return step

    def end(self, step: Step, value: Any) -> Any:
        self.current, self.last_ended = step.outer, step
        is_small = type(value) in (list, dict) and len(value) < 50
        step.value = value.copy() if is_small else value  # it may be changed later
        if source := self._binding(step.node):
            step.sources.append(source)
        self._store(step, self.program.parents[step.node])
        return value

    @contextmanager
    def function(self, number: int, names: dict[str, Any]) -> Iterator[None]:
        function, _ = self.nodes[number]
        site, caller = self.current, self.call
        if sum(1 for _ in caller.stack()) > MAX_CALL_DEPTH:
            raise Endless
        parameters = [*function.args.posonlyargs, *function.args.args, *function.args.kwonlyargs]
        call = Call(function, caller, site, {p.arg: names.get(p.arg) for p in parameters})
        states = [m for m in members(list(call.arguments.values())) if is_state(m)]
        call.state = max(states, key=lambda s: s._ply)._name if states else caller.state
        call.is_generator = function in self._generators
        self._pass_arguments(call)
        self.calls.append(call)
        caller.called.append(call)
        self.call, self.current = call, None
        try:
            yield
        except GeneratorExit:  # an unfinished generator is closed while some other call runs
            raise
        except BaseException as error:
            if not self.failed or self.failed[0] is not error:
                self.failed = error, self.current or self.steps[-1]
            self.call, self.current = caller, site
            raise
        self.call, self.current, call.finished = caller, site, True
        if site:
            # A call of `max` or of a class is not the same as the calls that it makes.
            function = site.parts[0].value if site.parts else None
            site.callee = None if isinstance(function, BuiltinFunctionType | type) else call
            site.sources += [call.returned] if call.returned else []

    def lambda_(self, number: int, names: dict[str, Any], body: Any) -> Any:
        with self.function(number, names):
            return body()

    def lazy(self, generator: Iterator[Any]) -> Lazy:
        return Lazy(self, generator)

    def generator(self, function: Any) -> Any:
        return wraps(function)(lambda *given, **named: Lazy(self, function(*given, **named)))

    def _store(self, step: Step, parent: ast.AST) -> None:
        """Note which names now stand for a value."""
        node, statement = step.node, step.outer
        if isinstance(parent, ast.Assign) and node is parent.value:
            for target in parent.targets:
                self._bind(target, step)
        elif isinstance(parent, _NAMING) and node in (
            vars(parent).get(f) for f in ("value", "iter")
        ):
            self._bind(parent.target, step)
        elif isinstance(parent, ast.AugAssign) and node is parent.value:
            self._alter(parent.target, statement)
        elif isinstance(parent, ast.Expr) and isinstance(node, ast.Call) and not step.callee:
            if step.parts[0].value == random.shuffle and node.args:
                self._alter(node.args[0], statement)
            elif isinstance(node.func, ast.Attribute):  # such as values.append(v)
                self._alter(node.func.value, statement)
        elif isinstance(parent, ast.Return) or (
            isinstance(parent, ast.Lambda) and node is parent.body
        ):
            self.call.returned = step

    def _bind(self, target: ast.AST, step: Step) -> None:
        if isinstance(target, ast.Name):
            self._scope(target.id, storing=True)[target.id] = step
        elif isinstance(target, ast.Attribute):
            self._attributes[target.attr] = step
        elif isinstance(target, ast.Subscript):
            self._alter(target.value, step.outer)
        elif isinstance(target, ast.Tuple | ast.List):
            paired = isinstance(step.node, ast.Tuple) and len(step.parts) == len(target.elts)
            for number, each in enumerate(target.elts):
                self._bind(each, step.parts[number] if paired else step)

    def _alter(self, target: ast.AST, statement: Step | None) -> None:
        """Note that a statement changed a name's value, which now comes from both."""
        if statement and (old := self._binding(target)):
            statement.sources.append(old)
            if isinstance(target, ast.Name):
                self._scope(target.id)[target.id] = statement
            else:
                self._bind(target, statement)

    def _binding(self, node: ast.AST) -> Step | None:
        if isinstance(node, ast.Name):
            return self._scope(node.id).get(node.id)
        return self._attributes.get(node.attr) if isinstance(node, ast.Attribute) else None

    def _scope(self, name: str, storing: bool = False) -> dict[str, Step]:
        call = self.call
        if name in call.bindings or name in call.arguments or not call.function:
            return call.bindings
        if storing and not any(
            isinstance(step.node, ast.Global | ast.Nonlocal) and name in step.node.names
            for step in call.steps
        ):
            return call.bindings
        enclosing = set(self.program.around(call.function))
        outer = (each for each in call.stack() if each.function in enclosing)
        return next((each for each in outer if name in each.bindings), self.module).bindings

    def _pass_arguments(self, call: Call) -> None:
        """Tie each parameter to the expression that gave it its value."""
        function: Any = call.function
        site = call.site
        names = [each.arg for each in function.args.posonlyargs + function.args.args]
        nodes = dict(zip(names[::-1], function.args.defaults[::-1], strict=False))
        given = {part.node: part for part in site.parts} if site else {}
        if site and isinstance(site.node, ast.Call):
            passed = site.node.args
            takes_self = bool(site.parts) and isinstance(site.parts[0].value, MethodType | type)
            nodes |= dict(zip(names[int(takes_self) :], passed, strict=False))
            nodes |= {keyword.arg: keyword.value for keyword in site.node.keywords}
        for name, node in nodes.items():
            earlier = (step for step in reversed(self.steps) if step.node is node)
            if name in call.arguments and (step := given.get(node) or next(earlier, None)):
                call.bindings[name] = call.given[name] = step

    def _rewritten(self, node: Any) -> Any:
        if isinstance(node, list):
            rewritten = []
            for each in node:
                if isinstance(each, ast.stmt) and not is_docstring(each):
                    rewritten.append(_at(each, ast.Expr(self._report("statement", each))))
                rewritten.append(self._rewritten(each))
            return rewritten
        if not isinstance(node, ast.AST) or isinstance(node, _UNWATCHED) or is_docstring(node):
            return node
        new: Any = copy.copy(node)
        for name, value in ast.iter_fields(node):
            if name not in ("annotation", "returns", "type_params"):
                setattr(new, name, self._rewritten(value))
        names = _at(node, ast.Call(_at(node, ast.Name("locals", ast.Load())), [], []))
        if isinstance(node, ast.FunctionDef):
            entry = ast.withitem(self._report("function", node, names))
            new.body = [_at(node, ast.With([entry], new.body))]
            if _is_generator(node):
                self._generators.add(node)
                new.decorator_list.append(_method(node, "generator"))
        elif isinstance(node, ast.GeneratorExp):
            new = _call(node, "lazy", new)
        elif isinstance(node, ast.Lambda):
            body = ast.Lambda(ast.arguments([], [], None, [], [], None, []), new.body)
            new.body = self._report("lambda_", node, names, _at(node, body))
        is_read = isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
        if isinstance(node, ast.expr) and is_read and not isinstance(node, _NOT_VALUES):
            return _call(node, "end", self._report("begin", node), new)
        return new

    def _report(self, method: str, node: ast.AST, *arguments: ast.expr) -> ast.expr:
        self.nodes.append((node, self.program.place(node)))
        return _call(node, method, _at(node, ast.Constant(len(self.nodes) - 1)), *arguments)


def items(value: object) -> list[Any]:
    """Return the items of a list, a tuple or a generator, or none for any other value."""
    if isinstance(value, Lazy):
        return value.items
    return list(value) if isinstance(value, list | tuple) else []


def is_docstring(node: ast.AST) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def _is_generator(node: ast.AST) -> bool:
    return any(
        isinstance(child, ast.Yield | ast.YieldFrom)
        or (not isinstance(child, FUNCTIONS) and _is_generator(child))
        for child in ast.iter_child_nodes(node)
    )


def _method(place: ast.AST, name: str) -> Any:
    recorder = _at(place, ast.Name(RECORDER, ast.Load()))
    return _at(place, ast.Attribute(recorder, name, ast.Load()))


def _call(place: ast.AST, method: str, *arguments: ast.expr) -> ast.expr:
    call: ast.expr = _at(place, ast.Call(_method(place, method), list(arguments), []))
    return call


def _at(place: Any, node: Any) -> Any:
    node.lineno = node.end_lineno = getattr(place, "lineno", 1)
    node.col_offset = node.end_col_offset = 0
    return node
