"""Splitting the value of a user's evaluation function into the terms that it adds up.

A copy of the function is compiled, in which each number remembers the expressions that were added
to make it. The user's own function is never changed.
"""

import ast
import builtins
import inspect
import random
import tokenize
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property, reduce
from math import isfinite
from types import CodeType, FunctionType, MethodType
from typing import Any, NamedTuple

from minimaze.pacman.explanation import MoveComparison, is_same_value, precise, told_apart
from minimaze.usercode.tracebacks import is_users_file

MAX_ROWS = 8
MAX_SOURCE_LENGTH = 60


class SourceTerm(NamedTuple):
    """An expression in the user's file."""

    line: int
    column: int
    source: str


Points = dict[SourceTerm, float]


class _Sum:
    """A number with the `points` that each term gave it. Only adding and subtracting keep them."""

    points: Points

    def __add__(self, other: Any) -> Any:
        return self._joined(super().__add__(other), other, 1)  # type: ignore[misc]

    def __sub__(self, other: Any) -> Any:
        return self._joined(super().__sub__(other), other, -1)  # type: ignore[misc]

    def __neg__(self) -> Any:
        return _with_points(0, {}) - self

    def _joined(self, total: Any, other: Any, sign: int) -> Any:
        if total is NotImplemented and isinstance(other, float):  # an int and a float
            total = float(self) + sign * float(other)  # type: ignore[arg-type]
        points = dict(self.points)
        for term, value in getattr(other, "points", {}).items():
            points[term] = points.get(term, 0) + sign * value
        return _with_points(total, points)


class _Int(_Sum, int):
    pass


class _Float(_Sum, float):
    pass


def _with_points(value: Any, points: Points) -> Any:
    if isinstance(value, bool) or not isinstance(value, int | float):
        return value
    number = _Int(value) if isinstance(value, int) else _Float(value)
    number.points = points
    return number


def _wrap_terms(tree: ast.Module, wrap: Callable[[ast.expr], ast.expr]) -> None:
    """Replace each term of each value that is assigned or returned by `wrap(term)`."""

    def wrapped(node: ast.expr) -> ast.expr:
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add | ast.Sub):
            node.left, node.right = wrapped(node.left), wrapped(node.right)
            return node
        if isinstance(node, ast.UnaryOp) and isinstance(node.operand, ast.Name | ast.BinOp):
            node.operand = wrapped(node.operand)
            return node
        match node:
            case ast.Call(ast.Name("sum"), [ast.List(items) | ast.Tuple(items)], []) if (
                items and not any(isinstance(item, ast.Starred) for item in items)
            ):
                return wrapped(reduce(lambda a, b: ast.BinOp(a, ast.Add(), b), items))
            case ast.Lambda():
                node.body = wrapped(node.body)
                return node
        return node if isinstance(node, ast.Tuple) else wrap(node)

    shared = _in_shared_helpers(tree)
    for node in (each for each in ast.walk(tree) if each not in shared):
        if isinstance(node, ast.Return | ast.Assign | ast.AugAssign | ast.AnnAssign) and node.value:
            node.value = wrapped(node.value)
    ast.fix_missing_locations(tree)


def _in_shared_helpers(tree: ast.Module) -> set[ast.AST]:
    """Return the nodes of each function that several places call. They belong to no one term."""
    calls = Counter(getattr(n.func, "id", "") for n in ast.walk(tree) if isinstance(n, ast.Call))
    shared = (n for n in ast.walk(tree) if isinstance(n, ast.FunctionDef) and calls[n.name] > 1)
    return {node for helper in shared for node in ast.walk(helper)}


class Terms:
    """The terms of one function or method, and of the functions in its file that it calls."""

    def __init__(self, function: Any) -> None:
        self._function = function
        self.file = getattr(getattr(function, "__code__", None), "co_filename", "")
        self.are_the_users = is_users_file(self.file)
        self._nodes: list[tuple[SourceTerm, ast.expr]] = []

    def split(self, *arguments: Any) -> Points:
        """Return each term's points for these arguments, or nothing if they do not add up."""
        try:
            rng_state = random.getstate()
            points: Points = self._tracking(*arguments).points
            random.setstate(rng_state)
            total, value = sum(points.values()), self._function(*arguments)
            is_exact = abs(total - value) < 1e-6 * max(1, abs(value)) or not isfinite(value)
        except Exception:  # there is no source, or it is code that cannot be split
            return {}
        return points if is_exact else {}

    def scaled(self, term: SourceTerm, factor: float) -> Any:
        """Return a copy of the function with one term multiplied by `factor`."""

        def wrap(node: ast.expr) -> ast.expr:
            if _source_term(node) != term:
                return node
            return ast.BinOp(ast.Constant(factor), ast.Mult(), node)

        return self._copy(wrap)

    @cached_property
    def _tracking(self) -> Any:
        def wrap(node: ast.expr) -> ast.expr:
            self._nodes.append((_source_term(node), node))
            number = ast.Constant(len(self._nodes) - 1)
            return ast.Call(ast.Name("__term__", ast.Load()), [node, number], [])

        return self._copy(wrap)

    def _track(self, value: Any, number: int) -> Any:
        term, node = self._nodes[number]
        is_built_in = isinstance(node, ast.Call) and hasattr(builtins, getattr(node.func, "id", ""))
        if isinstance(value, _Sum) and not is_built_in:  # `min` returns one of its arguments
            return value
        return _with_points(value, {term: float(value)} if isinstance(value, int | float) else {})

    def _copy(self, wrap: Callable[[ast.expr], ast.expr]) -> Any:
        function = getattr(self._function, "__func__", self._function)
        if not self.are_the_users:
            raise LookupError("only the user's own functions are split")
        called = map(function.__globals__.get, function.__code__.co_names)
        helpers = [f for f in called if type(f) is FunctionType and _file(f) == self.file]
        lines = [each.__code__.co_firstlineno for each in (function, *helpers)]
        with tokenize.open(self.file) as source:
            tree = ast.parse(source.read())
        tree.body = [s for s in tree.body if any(s.lineno <= n <= s.end_lineno for n in lines)]  # type: ignore[operator]
        _wrap_terms(tree, wrap)
        codes = _codes(compile(tree, self.file, "exec"))
        names = {**function.__globals__, "__term__": self._track}

        def rebuilt(old: Any) -> FunctionType:
            code = codes[old.__code__.co_name, old.__code__.co_firstlineno]
            new = FunctionType(code, names, old.__name__, old.__defaults__, old.__closure__)
            new.__kwdefaults__ = old.__kwdefaults__
            return new

        names.update({helper.__name__: rebuilt(helper) for helper in helpers})
        owner = getattr(self._function, "__self__", None)
        return rebuilt(function) if owner is None else MethodType(rebuilt(function), owner)


def takes(function: Any, arguments: int) -> bool:
    """Return whether `function` can be called with that many arguments."""
    try:
        inspect.signature(function).bind(*range(arguments))
    except (TypeError, ValueError):
        return False
    return True


def _file(function: FunctionType) -> str:
    return function.__code__.co_filename


def _source_term(node: ast.expr) -> SourceTerm:
    source = ast.unparse(node)
    source = source if len(source) <= MAX_SOURCE_LENGTH else f"{source[: MAX_SOURCE_LENGTH - 3]}..."
    return SourceTerm(node.lineno, node.col_offset, source)


def _codes(code: CodeType) -> dict[tuple[str, int], CodeType]:
    """Return the code of each function inside `code`, by its name and first line."""
    codes = {(code.co_name, code.co_firstlineno): code}
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            codes = _codes(constant) | codes  # of two lambdas on a line, keep the outer one
    return codes


def side_by_side(
    moves: Sequence[str], points: Sequence[Points], totals: Sequence[float]
) -> MoveComparison:
    """Return a table of the terms after two moves. It keeps the rows that differ most."""
    first, second = points
    terms = [term for term in {**first, **second} if first.get(term) or second.get(term)]
    terms.sort(key=lambda term: -abs(change(term, first, second)))
    rows = [
        [str(term.line), term.source, *(precise(p[term]) if term in p else "" for p in points)]
        for term in sorted(terms[:MAX_ROWS])
    ]
    if rest := terms[MAX_ROWS:]:
        sums = (precise(sum(each.get(term, 0) for term in rest)) for each in points)
        rows.append(["", f"{len(rest)} more", *sums])
    return MoveComparison(
        moves[0], moves[1], [*rows, ["", "The function's value", *told_apart(*totals)]]
    )


def change(term: SourceTerm, before: Points, after: Points) -> float:
    """Return how much a term rose. One that is absent counts as 0."""
    old, new = before.get(term, 0), after.get(term, 0)
    return 0 if is_same_value(old, new) else new - old
