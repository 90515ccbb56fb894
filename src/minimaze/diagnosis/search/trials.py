"""Small changes to try on a suspected statement. One that fixes the search confirms the suspect.

A change is never shown to the student: it only decides which line to name.
"""

import ast
import copy
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import combinations, permutations, product
from math import inf
from typing import Any

from minimaze.course.names import edition_in_use
from minimaze.diagnosis.search.flow import Trace, is_evaluation, mentions
from minimaze.diagnosis.search.program import LOOPS, Program
from minimaze.diagnosis.search.recording import NO_VALUE, is_docstring
from minimaze.diagnosis.search.words import is_huge, is_number, is_state

COMPARISONS: dict[type, list[type]] = {
    ast.Lt: [ast.LtE, ast.Gt, ast.GtE],
    ast.LtE: [ast.Lt, ast.GtE, ast.Gt],
    ast.Gt: [ast.GtE, ast.Lt, ast.LtE],
    ast.GtE: [ast.Gt, ast.LtE, ast.Lt],
    ast.Eq: [ast.NotEq, ast.Gt, ast.Lt],
    ast.NotEq: [ast.Eq],
}
OPERATORS: dict[type, type] = {
    ast.Add: ast.Sub, ast.Sub: ast.Add, ast.FloorDiv: ast.Div, ast.And: ast.Or, ast.Or: ast.And
}  # fmt: skip
ENDS = "isWin", "isLose"
OPPOSITES = {"max": "min", "min": "max"}


@dataclass
class Change:
    """`new` takes the place of `old`. `place` is the node whose line it counts as."""

    old: ast.AST
    new: ast.AST
    place: Any

    @contextmanager
    def applied(self, program: Program) -> Iterator[None]:
        program.replace(self.old, self.new)
        try:
            yield
        finally:
            program.replace(self.new, self.old)


class Changes:
    """The changes to try on each statement, chosen by the values that a recording saw there."""

    def __init__(self, trace: Trace) -> None:
        self.program = trace.program
        self.values: dict[ast.AST, Any] = {}
        self.variables: dict[Any, dict[str, Any]] = {}  # for each function
        self.parts: dict[ast.stmt, list[Any]] = {}  # a statement, and its own expressions
        self.evaluations = {c.site.node for c in trace.calls if c.site and is_evaluation(c)}
        self.is_negamax = trace.is_negamax
        for step in trace.steps:
            if step.value is not NO_VALUE:
                self.values.setdefault(step.node, step.value)
        for call in trace.calls:
            known = self.variables.setdefault(call.function, {})
            known |= {name: step.value for name, step in call.bindings.items()} | call.arguments
            known |= {s.node.id: s.value for s in call.steps if isinstance(s.node, ast.Name)}
        searching = dict.fromkeys(call.function for call in trace.calls if call.state)
        for node in dict.fromkeys(n for each in searching if each for n in ast.walk(each)):
            if isinstance(node, ast.expr | ast.stmt):
                statement = self.program.statement(node)
                is_print = isinstance(statement, ast.Expr) and mentions(statement, "print")
                if not is_docstring(statement) and not is_print:
                    self.parts.setdefault(statement, []).append(node)

    def of(self, statement: ast.stmt) -> Iterator[Change]:
        """Yield a statement's changes. The many changes of a name come last."""
        if statement not in self.parts:
            return
        yield from self._of_statement(statement)
        yield from self._of_indentation(statement)
        for kind in self._of_sign, self._of_operator, self._of_number, self._of_name:
            for node in self.parts[statement]:
                if isinstance(getattr(node, "ctx", ast.Load()), ast.Load):
                    yield from (Change(node, _placed(new, node), node) for new in kind(node))
        for target in getattr(statement, "targets", ()):
            for other in self._of_name(target) if isinstance(target, ast.Name) else ():
                yield Change(target, _placed(_with(other, ctx=ast.Store()), target), target)

    def additions(self, node: Any) -> Iterator[Change]:
        """Yield lines that move a bound, put after a statement or after the `if` that it ends."""
        values = [name for name, value in self._known(node).items() if _kind(value) == "value"]
        parent = self.program.parents[node]
        for before in [parent, node] if isinstance(parent, ast.If) else [node]:
            for (bound, value), pick in product(permutations(values, 2), OPPOSITES):
                line = _parsed(f"{bound} = {pick}({bound}, {value})", node)
                yield Change(before, _placed(_block([copy.copy(before), line]), before), node)

    def _known(self, node: ast.AST) -> dict[str, Any]:
        functions = [each for each in self.program.around(node) if each in self.variables]
        return self.variables[functions[0]] if functions else {}

    def _on_state(self, node: ast.AST, code: str) -> list[ast.expr]:
        """Return an expression, once for the first variable near a node that holds a state."""
        states = [name for name, each in self._known(node).items() if is_state(each)]
        return [_parsed(edition_in_use().reword(code).format(s), node).value for s in states[:1]]

    def _of_statement(self, node: Any) -> Iterator[Change]:
        parent = self.program.parents[node]
        is_call = isinstance(node, ast.Expr) and isinstance(node.value, ast.Call)
        is_exit = isinstance(node, ast.Return | ast.Break) and isinstance(parent, ast.If)
        in_loop = any(isinstance(each, LOOPS) for each in self.program.around(node))
        if is_exit or isinstance(node, ast.AugAssign) or (is_call and mentions(node, "remove")):
            yield Change(node, _placed(ast.Pass(), node), node)
        if in_loop and isinstance(node, ast.Pass | ast.Continue):
            yield Change(node, _placed(ast.Break(), node), node)
        if is_call:
            yield Change(node, _placed(ast.Return(node.value), node), node)
        is_named = isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name)
        if in_loop and is_named and isinstance(self.values.get(node.value), float):
            for pick in OPPOSITES:
                kept = [_name(node.targets[0].id), node.value]
                yield Change(node.value, _placed(ast.Call(_name(pick), kept, []), node), node)

    def _of_indentation(self, node: Any) -> Iterator[Change]:
        """Yield a statement indented one level less, or one more."""
        parent: Any = self.program.parents[node]
        is_last = isinstance(parent, (ast.If, *LOOPS)) and parent.body[1:][-1:] == [node]
        if is_last and not parent.orelse:
            shorter = _with(parent, body=parent.body[:-1])
            yield Change(parent, _placed(_block([shorter, node]), parent), node)
        for part in "body", "orelse":
            lines = getattr(parent, part, [])
            before = lines[lines.index(node) - 1] if node in lines[1:] else None
            if isinstance(before, (ast.If, *LOOPS)) and not before.orelse:
                longer = _with(before, body=[*before.body, node])
                rest = [longer if each is before else each for each in lines if each is not node]
                if not isinstance(self.program.parents[parent], ast.Module):
                    yield Change(parent, _with(parent, **{part: rest}), node)

    def _of_sign(self, node: Any) -> Iterator[ast.AST]:
        """Yield a value of a negamax with its sign changed, always or for one side."""
        if not self.is_negamax:
            return
        if isinstance(node, ast.IfExp):
            yield _with(node, body=node.orelse, orelse=node.body)
        if self._values_in([node]) and not mentions(node, "getScore"):
            yield ast.UnaryOp(ast.USub(), node)
        if isinstance(node, ast.Call) and len(bounds := self._values_in(node.args)) == 2:
            given = [ast.UnaryOp(ast.USub(), a) if a in bounds else a for a in node.args]
            yield _with(node, args=given)
        for name, value in self._known(node).items() if node in self.evaluations else ():
            if is_number(value) and abs(value) == 1:
                yield ast.BinOp(_name(name), ast.Mult(), node)

    def _values_in(self, nodes: list[Any]) -> list[Any]:
        """Return the expressions that held a value or a bound, and not a count."""
        return [node for node in nodes if _kind(self.values.get(node)) == "value"]

    def _of_operator(self, node: Any) -> Iterator[ast.AST]:
        value = self.values.get(node)
        branch = self.program.parents[node]
        if isinstance(branch, ast.If) and mentions(branch.body[0], "evaluationFunction"):
            for is_over in self._on_state(node, "{0}.isWin() or {0}.isLose()"):
                yield ast.BoolOp(ast.Or(), [node, is_over])
        if isinstance(node, ast.BoolOp):
            methods = [
                v for v in node.values if isinstance(v, ast.Attribute) and mentions(v, *ENDS)
            ]
            called = [ast.Call(v, [], []) if v in methods else v for v in node.values]
            yield from [ast.BoolOp(node.op, called)] if methods else []
        if node in self.evaluations or mentions(getattr(node, "func", ast.Pass()), "getScore"):
            yield from self._on_state(node, "self.evaluationFunction({0})")
        if isinstance(node, ast.Compare):
            for other in COMPARISONS.get(type(node.ops[0]), []):
                yield _with(node, ops=[other(), *node.ops[1:]])
        elif isinstance(node, ast.BinOp | ast.BoolOp):
            if type(node.op) in OPERATORS:
                yield _with(node, op=OPERATORS[type(node.op)]())
            yield from node.values if isinstance(node, ast.BoolOp) else [node.left]
        elif isinstance(node, ast.Tuple) and mentions(node, *ENDS):
            yield ast.BoolOp(ast.Or(), node.elts)
        elif isinstance(node, ast.Tuple | ast.List) and len(node.elts) == 2:
            yield _with(node, elts=node.elts[::-1])
        elif isinstance(node, ast.Subscript) and isinstance(node.value, ast.Call):
            yield node.value
        elif isinstance(node, ast.UnaryOp):
            yield node.operand
        elif isinstance(node, ast.Name) and node.id in OPPOSITES:
            yield _name(OPPOSITES[node.id])
        elif isinstance(node, ast.Constant) and isinstance(node.value, bool):
            yield ast.Constant(not node.value)
        elif isinstance(node, ast.Call):
            for left, right in combinations(range(len(node.args)), 2):
                swapped = list(node.args)
                swapped[left], swapped[right] = swapped[right], swapped[left]
                if not mentions(node.func, *OPPOSITES):
                    yield _with(node, args=swapped)
            if isinstance(value, tuple | list) and not mentions(node.func, "getLegalActions"):
                yield from (ast.Subscript(node, ast.Constant(i), ast.Load()) for i in (0, 1))

    def _of_number(self, node: Any) -> Iterator[ast.AST]:
        value: Any = node.value if isinstance(node, ast.Constant) else self.values.get(node)
        parent = self.program.parents[node]
        if isinstance(parent, ast.UnaryOp) or not is_number(value):
            return
        if is_huge(value) and not isinstance(node, ast.IfExp):
            yield ast.Constant(-inf if value > 0 else inf)
        is_summand = isinstance(parent, ast.BinOp) and isinstance(parent.op, ast.Add | ast.Sub)
        if _kind(value) != "count" or is_summand:
            return
        yield from (ast.BinOp(node, op(), ast.Constant(1)) for op in (ast.Add, ast.Sub))
        if isinstance(node, ast.Constant) and value in (1, 2):
            yield from self._on_state(node, "{0}.getNumAgents()" + (" - 1" if value == 1 else ""))
        if isinstance(node, ast.Constant) and value == 0 and not isinstance(parent, ast.Compare):
            yield from (ast.Constant(-inf), ast.Constant(inf))

    def _of_name(self, node: Any) -> Iterator[ast.AST]:
        """Yield the other variables that hold the same kind of value."""
        known = self._known(node)
        if isinstance(node, ast.Name):
            kind = _kind(self.values.get(node, known.get(node.id)))
        elif isinstance(node, ast.Constant | ast.Attribute | ast.UnaryOp):
            kind = _kind(self.values.get(node))
        else:
            return
        is_summand = isinstance(self.program.parents[node], ast.BinOp | ast.Subscript)
        if kind and not (isinstance(node, ast.Constant) and is_summand):
            for name, value in known.items():
                if _kind(value) == kind and name != getattr(node, "id", ""):
                    yield _name(name)


def _parsed(code: str, place: Any) -> Any:
    return ast.increment_lineno(ast.parse(code).body[0], place.lineno - 1)


def _kind(value: Any) -> str | None:
    if is_number(value):
        return "count" if type(value) is int and not is_huge(value) else "value"
    return "state" if is_state(value) else "action" if isinstance(value, str) else None


def _name(name: str) -> ast.Name:
    return ast.Name(name, ast.Load())


def _block(statements: list[ast.stmt]) -> ast.stmt:
    return ast.If(ast.Constant(True), statements, [])


def _with(node: Any, **fields: Any) -> Any:
    new = copy.copy(node)
    vars(new).update(fields)
    return new


def _placed(new: Any, old: Any) -> Any:
    return ast.fix_missing_locations(new if hasattr(new, "lineno") else ast.copy_location(new, old))
