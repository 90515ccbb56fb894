"""Check that a starter file is blank: it must hold no search and no evaluation function."""

import ast
import io
import re
import tokenize
from collections.abc import Iterable, Iterator
from contextlib import suppress

from minimaze.grading.cases.fields import plain

_TO_WRITE = re.compile(r"(?i)minimax|alpha_?beta|expectimax|ultimate|contest|better")
_UNWRITTEN = re.compile(r"(?i)raise_?not_?defined\(|\braise ")
_SUCCESSORS = ("generatesuccessor", "getnextstate", "generatechild")
_PACMAN = ("0", "self.index")
# An evaluation function is one whose result depends on two or more of these.
_SUBJECTS = ("food", "ghost", "capsule", "getscore")
_LOOPS = (ast.For, ast.While, ast.comprehension)

Function = ast.FunctionDef | ast.Lambda


def first_answer(source: str) -> str | None:
    """Describe the first answer in the code, comments or strings. May raise SyntaxError."""
    module = ast.parse(source)
    for node in module.body:
        if isinstance(node, (ast.ClassDef, ast.FunctionDef)) and _is_written(node):
            return f"{node.name}, at line {node.lineno}, is more than a stub"
    if line := first_search(module):
        return f"the code at line {line} is a search"
    functions = _functions(module)
    for function in (each for each in ast.walk(module) if isinstance(each, Function)):
        if len(_subjects(_deciding_parts(function, functions))) > 1:
            return f"the code at line {function.lineno} is an evaluation function"
    for line, text in _comments_and_strings(source, module):
        if kind := _answer_in_text(text):
            return f"the comment or string at line {line} holds {kind}"
    return None


def first_search(code: ast.AST) -> int | None:
    """Return the line of a function that calls itself, or of a move made for a ghost."""
    functions = _functions(code)
    for name, bodies in functions.items():
        called = [each for body in bodies for each in _called_names(body)]
        for each in called:
            further = {n for body in functions.get(each, ()) for n in _called_names(body)}
            called += further - set(called)
        if name in called:
            return bodies[0].lineno
    return next((call.lineno for call in _ghost_moves(code)), None)


def _is_written(node: ast.ClassDef | ast.FunctionDef) -> bool:
    """Return whether this is a part of the assignment, with more in it than a stub has."""
    parts = list(ast.walk(node))
    has_loop = any(isinstance(part, _LOOPS) for part in parts)
    has_result = any(isinstance(part, ast.Return) for part in parts)
    is_stub = not has_loop and (not has_result or _UNWRITTEN.search(ast.unparse(node)))
    return bool(_TO_WRITE.search(node.name)) and not is_stub


def _functions(code: ast.AST) -> dict[str, list[ast.FunctionDef]]:
    functions: dict[str, list[ast.FunctionDef]] = {}
    for node in ast.walk(code):
        if isinstance(node, ast.FunctionDef):
            functions.setdefault(node.name, []).append(node)
    return functions


def _called_names(code: ast.AST) -> set[str]:
    """Return the names of the functions, and of the methods of `self`, that the code calls."""
    calls = (ast.unparse(node.func) for node in ast.walk(code) if isinstance(node, ast.Call))
    return {name.removeprefix("self.") for name in calls}


def _ghost_moves(code: ast.AST) -> Iterator[ast.Call]:
    for node in ast.walk(code):
        if isinstance(node, ast.Call) and plain(getattr(node.func, "attr", "")) in _SUCCESSORS:
            mover = ast.unparse(node.args[0]) if node.args else ""
            if mover not in _PACMAN:
                yield node


def _deciding_parts(
    function: Function, functions: dict[str, list[ast.FunctionDef]]
) -> list[ast.AST]:
    """Return the code on which a function's result depends, in the functions that it calls too."""
    parts: list[ast.AST] = []
    reached: list[Function] = [function]
    for each in reached:
        own = _result_parts(each)
        parts += own
        called = {name for part in own for name in _called_names(part)}
        reached += [
            f for name in sorted(called) for f in functions.get(name, ()) if f not in reached
        ]
    return parts


def _result_parts(function: Function) -> list[ast.AST]:
    """Return a function's returns and conditions, and the assignments that they depend on."""
    if isinstance(function, ast.Lambda):
        return [function.body]
    nodes = list(ast.walk(function))
    parts: list[ast.AST] = [node for node in nodes if isinstance(node, ast.Return)]
    parts += [node.test for node in nodes if isinstance(node, (ast.If, ast.While))]
    parts += [node.iter for node in nodes if isinstance(node, ast.For)]
    assignments = [n for n in nodes if isinstance(n, (ast.Assign, ast.AugAssign, ast.AnnAssign))]
    for part in parts:
        needed = _names(part, ast.Load)
        parts += [
            each for each in assignments if each not in parts and _names(each, ast.Store) & needed
        ]
    return parts


def _names(code: ast.AST, use: type[ast.expr_context]) -> set[str]:
    return {n.id for n in ast.walk(code) if isinstance(n, ast.Name) and isinstance(n.ctx, use)}


def _subjects(parts: Iterable[ast.AST]) -> set[str]:
    nodes = (node for part in parts for node in ast.walk(part))
    asked = [plain(node.attr) for node in nodes if isinstance(node, ast.Attribute)]
    return {subject for subject in _SUBJECTS if any(subject in name for name in asked)}


def _comments_and_strings(source: str, module: ast.Module) -> Iterator[tuple[int, str]]:
    """Yield the first line and the text of each run of comments, and of each string."""
    run: list[tokenize.TokenInfo] = []
    for token in tokenize.generate_tokens(io.StringIO(source).readline):
        if token.type == tokenize.COMMENT:
            run.append(token)
        elif run and (token.string.strip() or token.type == tokenize.ENDMARKER):
            yield run[0].start[0], "\n".join(each.string for each in run)
            run = []
    for node in ast.walk(module):
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            yield node.lineno, node.value


def _answer_in_text(text: str) -> str | None:
    """Return the kind of answer in a text, if any. Each line is parsed alone, to skip prose."""
    statements: list[ast.stmt] = []
    for line in text.splitlines():
        line = line.strip().lstrip("#> \t")
        for attempt in (line, f"{line} pass", f"{line.removeprefix('el')} pass", f"{line})"):
            with suppress(SyntaxError, ValueError):
                statements += ast.parse(attempt).body
                break
    code = ast.FunctionDef("text", ast.arguments([], [], None, [], [], None, []), statements, [])
    nodes = list(ast.walk(code))
    calls_itself = _functions(code).keys() & _called_names(code)
    repeats = any(isinstance(node, _LOOPS) for node in nodes)
    returns = any(isinstance(node, ast.Return) for node in nodes)
    if repeats and returns and (calls_itself or any(_ghost_moves(code))):
        return "a search"
    computes = any(isinstance(node, (ast.BinOp, ast.AugAssign)) for node in nodes)
    if computes and len(_subjects(statements)) > 1 and (returns or repeats):
        return "an evaluation function"
    return None
