"""Reading Python or JSON text, whose tree may be spread over tables of successors and utilities.

succs = dict(A=dict(a1="B", a2="C"), ...)      as aima-python has them
utils = dict(B1=3, ...)
"""

import ast
import re
from collections.abc import Iterable

from minimaze.trees.notations.draft import Draft, kind_named
from minimaze.trees.notations.literals import BRACKETS, Literals, is_maker, is_object
from minimaze.trees.notations.syntax import EXAMPLE, Syntax, constant, entries, items, string
from minimaze.trees.source import Source

TABLES = "Tables look like succs = {'A': ['B', 'C']} and utils = {'B': 3, 'C': 5}."
MAX_TABLES = 20  # with more, each is a node that has a name of its own
ROOT = re.compile(r"(?i)initial(_?state)?|root|start(_?state)?")
SUCCESSORS = re.compile(r"(?i)succs|successors|edges|graph|tree")


def read_python(source: Source) -> Draft:
    try:
        return _read(Syntax(source))
    except RecursionError:  # as when a name stands for itself
        raise source.too_deep() from None


def _read(syntax: Syntax) -> Draft:
    given = _assignments(syntax, syntax.statements)
    if not given:
        raise syntax.source.error(0, f"expected a tree. {EXAMPLE}")
    pairs = (entries(*given.values()) if len(given) == 1 else None) or []
    if any(SUCCESSORS.fullmatch(key) and _links(value) for key, value in pairs):
        given = dict(pairs)  # JSON has its tables in one object
    tables = [each for each in given.values() if entries(each)]
    if len(tables) <= MAX_TABLES and any(
        _links(each, _keys_beside(each, given)) for each in tables
    ):
        return _Tables(syntax, given).tree()
    used = {n.id for each in given.values() for n in ast.walk(each) if isinstance(n, ast.Name)}
    tops = [each for name, each in given.items() if name not in used]
    if len(tops) > 1 and not all(_is_setting(syntax, each) for each in tops):
        tops = [each for each in tops if not _leave_out_setting(syntax, each)]
    if len(tops) != 1:
        raise syntax.error([*(tops or given.values())][-1], f"expected one tree. {EXAMPLE}")
    return Literals(syntax, given).tree(tops[0])


def _assignments(syntax: Syntax, statements: list[ast.stmt]) -> dict[str, ast.expr]:
    """What each name is given, also inside a class. A lone expression counts as one."""
    given: dict[str, ast.expr] = {}
    for statement in statements:
        match statement:
            case ast.Assign() if given and _is_new_result(syntax, statement, given):
                syntax.source.notice(syntax.at(statement), "code is not run, only read.", "code")
            case (
                ast.Assign(targets=[ast.Name(id=name)], value=value)
                | ast.AnnAssign(target=ast.Name(id=name), value=ast.expr() as value)
            ):
                if name in given:
                    raise syntax.error(statement, f"expected one tree, but {name} is set again.")
                given[name] = value
            case ast.ClassDef(body=body):
                given |= _assignments(syntax, body)
            case ast.Import() | ast.ImportFrom() | ast.Expr(value=ast.Constant(value=str())):
                pass
            case ast.FunctionDef() | ast.If() | ast.Expr(value=ast.Call(func=ast.Name(id="print"))):
                syntax.source.notice(syntax.at(statement), "code is not run, only read.", "code")
            case ast.Expr(value=value):
                given[f"line {statement.lineno}, {statement.col_offset}"] = value
            case _:
                raise syntax.error(statement, f"expected a tree, as code is not run. {EXAMPLE}")
    return given


def _is_new_result(syntax: Syntax, statement: ast.Assign, given: dict[str, ast.expr]) -> bool:
    """As in `value, move = minimax(tree)`, which is about the tree and sets no part of it."""

    def names_a_part(code: ast.expr) -> bool:
        return any(isinstance(each, ast.Name) and each.id in given for each in ast.walk(code))

    call = statement.value
    if not isinstance(call, ast.Call) or is_maker(call.func) or entries(call):
        return False
    return syntax.number(call) is None and not any(map(names_a_part, statement.targets))


def _is_setting(syntax: Syntax, value: ast.expr) -> bool:
    """As in `depth = 3` or `pruned = []`, in the script round a tree."""
    return isinstance(value, ast.Constant) or syntax.number(value) is not None or items(value) == []


def _leave_out_setting(syntax: Syntax, value: ast.expr) -> bool:
    if is_setting := _is_setting(syntax, value):
        syntax.source.notice(syntax.at(value), "this is no part of the tree, and is left out.")
    return is_setting


def _keys_beside(table: ast.expr, given: dict[str, ast.expr]) -> set[str]:
    return {key for each in given.values() if each is not table for key, _ in entries(each) or []}


def _links(table: ast.expr, other_keys: Iterable[str] = ()) -> bool:
    """Whether a table gives nodes' successors by name."""
    pairs = entries(table)
    if not pairs or is_object(pairs):
        return False
    keys = {key for key, _ in pairs}.union(other_keys)
    for _, row in pairs:
        if is_object(entries(row) or []):
            continue
        cells = items(row) or [cell for _, cell in entries(row) or []]
        names = [string(cell) for cell in cells]
        if cells and all(name and not re.match(r"[-+.0-9]", name) for name in names):
            return True
        inner = [string(part) for cell in cells for part in items(cell) or [cell]]
        numbers = [str(cell.value) for cell in cells if isinstance(cell, ast.Constant)]
        if keys.intersection(inner + numbers) or _is_row_of(keys, row):
            return True
    return False


def _is_row_of(keys: set[str], row: ast.expr) -> bool:
    """As in {"B": 0.5, "C": 0.5}, where B and C have rows of their own."""
    cells = entries(row) or []
    return len(keys) > 1 and any(
        key in keys and isinstance(cell, ast.Constant) and isinstance(cell.value, float)
        for key, cell in cells
        if not key[:1].isdigit()
    )


class _Tables:
    def __init__(self, syntax: Syntax, given: dict[str, ast.expr]) -> None:
        self.syntax, self.literals = syntax, Literals(syntax, {})
        self.rows: dict[str, ast.expr] = {}
        self.values: dict[str, ast.expr] = {}
        self.kinds: dict[str, ast.expr] = {}
        self.chances: dict[str, ast.expr] = {}
        self.root: ast.expr | None = None
        self.reached: set[str] = set()
        self.has_many = sum(entries(each) is not None for each in given.values()) > 1
        for name, expression in given.items():
            if (pairs := entries(expression)) is not None:
                self._sort(name, pairs, _links(expression, _keys_beside(expression, given)))
            elif ROOT.fullmatch(name):
                self.root = expression
            elif not _leave_out_setting(syntax, expression):
                raise syntax.error(expression, f"expected a table. {TABLES}")

    def _sort(self, name: str, pairs: list[tuple[str, ast.expr]], links: bool) -> None:
        for key, cell in pairs:
            if constant(cell) is None:
                continue
            if name.lower().startswith(("prob", "weight", "chance")):
                table = self.chances
            elif entries(cell) is not None or (links and items(cell) is not None):
                table = self.rows
            else:
                table = self.values if kind_named(string(cell) or "") is None else self.kinds
            if key in table:
                raise self.syntax.error(cell, f"expected one such entry for {key[:20]}. {TABLES}")
            table[key] = cell

    def tree(self) -> Draft:
        below = {self._name(to) for row in self.rows.values() for _, to, _ in self._edges(row)}
        roots = [self._name(self.root)] if self.root else [k for k in self.rows if k not in below]
        if len(roots) != 1 or roots[0] not in self.rows:
            place = self.root or (self.rows[roots[1] or ""] if roots else None)
            message = "expected one root, which is no node's successor, or initial = 'A'."
            raise self.syntax.source.error(self.syntax.at(place) if place else 0, message)
        top = self._node(roots[0] or "", self.rows[roots[0] or ""], ())
        for key, cell in self.chances.items():
            if key not in self.reached:
                raise self.syntax.error(cell, "expected a probability for a node, as in 'B': 0.5.")
        return top

    def _name(self, cell: ast.expr) -> str | None:
        """The node that a cell names. A number names one only if a table has it as a key."""
        if isinstance(cell, ast.Constant) and type(cell.value) is int:
            if self.syntax.number(cell) is None or not self._has(str(cell.value)):
                return None
            if not self.has_many:
                raise self.syntax.error(cell, f"is this a node's number, or a leaf? {TABLES}")
            return str(cell.value)
        return string(cell)

    def _has(self, name: str | None) -> bool:
        return name in self.rows or name in self.values

    def _edges(self, row: ast.expr) -> list[tuple[str, ast.expr, ast.expr | None]]:
        """The move, the target and any probability of each branch."""
        edges: list[tuple[str, ast.expr, ast.expr | None]] = []
        for key, cell in entries(row) or []:
            if self._has(key) and not key[:1].isdigit() and self.syntax.number(cell) is not None:
                edges.append(("", ast.copy_location(ast.Constant(key), cell), cell))
            else:
                edges.append((key, *self._split(cell)[1:]))
        return edges + [self._split(cell) for cell in items(row) or []]

    def _split(self, cell: ast.expr) -> tuple[str, ast.expr, ast.expr | None]:
        """A cell may be a pair: ("left", "B"), (0.5, "B") or ("B", 0.5)."""
        match items(cell):
            case [first, second] if self._has(string(second)):
                move = string(first)
                return ("", second, first) if move is None else (move, second, None)
            case [first, second] if self._has(string(first)):
                return "", first, second
            case [_, *_] as parts if any(string(part) for part in parts):
                raise self.syntax.error(cell, f"expected a node that has an entry. {TABLES}")
        return "", cell, None

    def _node(self, name: str, cell: ast.expr, above: tuple[str, ...]) -> Draft:
        if name in above:
            raise self.syntax.error(cell, f"expected a tree, but {name[:20]} is below itself.")
        if not self._has(name):
            raise self.syntax.error(cell, f"expected successors or a value for it. {TABLES}")
        self.reached.add(name)
        node = self.literals.new(self.rows.get(name, cell), len(above))
        node.name, node.bracket = name, BRACKETS.get(type(self.rows.get(name, cell)), "")
        if name in self.values:
            self.literals.value(node, self.values[name], len(above))
        if name in self.kinds:
            self.literals.kind(node, self.kinds[name])
        if name in self.chances:
            node.chance = self.literals.chance(self.chances[name])
        for move, target, chance in self._edges(self.rows[name]) if name in self.rows else ():
            if (below := self._name(target)) is None:
                child = self.literals.node(target, len(above) + 1)
            else:
                child = self._node(below, target, (*above, name))
            child.move = move
            if chance:
                child.chance = self.literals.chance(chance)
            node.children.append(child)
        return node
