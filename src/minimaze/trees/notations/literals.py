"""Reading a tree typed as one Python or JSON expression: named lists, calls, objects or maps."""

import ast
import re
from fractions import Fraction

from minimaze.search import CHANCE, MAX, MIN, Player
from minimaze.search.solver import MAX_DEPTH
from minimaze.trees.notations.draft import (
    QUANTITY,
    Draft,
    kind_named,
    quantity,
    unknown_kind,
    unknown_named,
)
from minimaze.trees.notations.named import give_word, settle_named_lists
from minimaze.trees.notations.payoffs import as_payoffs
from minimaze.trees.notations.probabilities import FIGURE, read_figure
from minimaze.trees.notations.syntax import EXAMPLE, Syntax, constant, entries, items, string
from minimaze.trees.tree import exact

_FIELDS = {
    "name": "name id label title state key",
    "kind": "type kind player turn nodetype role agent tomove",
    "value": "value val utility score payoff payoffs utilities eval static staticvalue heuristic h",
    "children": "children kids successors branches moves outcomes",
    "child": "left middle right",
    "target": "node child to next tree gametree root",
    "move": "move action edge",
    "chance": "p prob probability chance weight",
    "chances": "probs probabilities weights",
}
FIELDS = {key: field for field, keys in _FIELDS.items() for key in keys.split()}
CONSTRUCTOR = re.compile(r"(?i)(?:make_?|game_?)?(?:tree_?)?(?:node|tree|leaf|terminal)|list|tuple")
WRAPPERS = "tree", "game_tree", "gameTree", "root"  # keys that hold the tree, beside its settings
BRACKETS = {ast.List: "[", ast.Tuple: "(", ast.Set: "{"}


def field_named(key: str) -> str | None:
    return FIELDS.get(re.sub("[ _-]", "", key.lower()))


def is_object(pairs: list[tuple[str, ast.expr]]) -> bool:
    """Whether the keys describe one node, as "children" does, or else name its children."""
    return any(
        (field_named(key) in ("children", "value", "chance") and len(key) > 1 and key != "chance")
        or (field_named(key) in ("name", "kind") and string(value) is not None)
        or (key in WRAPPERS and _holds_the_tree(value, pairs))
        or (
            field_named(key) == "target" and len(key) > 3 and len(pairs) == 2 and "p" in dict(pairs)
        )
        for key, value in pairs
    )


def _holds_the_tree(value: ast.expr, pairs: list[tuple[str, ast.expr]]) -> bool:
    """As in {"root": [...], "depth": 2}, but not in the table {"root": ["B"], "B": 2}."""
    lists = [each for _, each in pairs if items(each) or entries(each)]
    if len(pairs) < 2 or lists != [value]:
        return False
    named = {string(each) for each in items(value) or dict(entries(value) or []).values()}
    return named <= {None} or is_object(entries(value) or [])


def is_maker(function: ast.expr) -> bool:
    """Whether a call builds a node, as `max(...)`, `Node("A", ...)` and `B(...)` do."""
    word = _called(function)
    return isinstance(kind_named(word), Player) or bool(
        re.fullmatch("[A-Z][0-9]*|array", word) or CONSTRUCTOR.fullmatch(word)
    )


def _called(function: ast.expr) -> str:
    return getattr(function, "id", "") or getattr(function, "attr", "")


def _kind_in(key: str, expression: ast.expr) -> Player | None:
    """The kind in `"isMaxPlayer": false`, or in `"side": "MIN"` whatever its key."""
    flag = constant(expression)
    if not isinstance(flag, bool):
        return {"max": MAX, "min": MIN, "chance": CHANCE}.get((string(expression) or "").lower())
    kind = kind_named(re.sub("(?i)^is[ _]?", "", key))
    if kind in (MAX, MIN):
        return MAX if flag == (kind is MAX) else MIN
    return CHANCE if kind is CHANCE and flag else None


class Literals:
    """Reads expressions, in which `variables` may stand for parts of the tree."""

    def __init__(self, syntax: Syntax, variables: dict[str, ast.expr]) -> None:
        self.syntax, self.source, self.variables = syntax, syntax.source, variables
        self._count = 0
        self._saw_none = False

    def tree(self, expression: ast.expr) -> Draft:
        top = self.node(expression, 0)
        settle_named_lists(self.source, top, numbers_are_static=self._saw_none)
        return top

    def new(self, expression: ast.expr, depth: int) -> Draft:
        self._count += 1
        if self._count > self.source.max_nodes:
            raise self.source.too_large()
        if depth > MAX_DEPTH:
            raise self.source.too_deep()
        return Draft(at=self.syntax.at(expression))

    def node(self, expression: ast.expr, depth: int) -> Draft:
        node = self.new(expression, depth)
        self._fill(node, expression, depth)
        return node

    def _fill(self, node: Draft, expression: ast.expr, depth: int) -> None:
        if isinstance(expression, ast.Name) and expression.id in self.variables:
            node.name = node.name or expression.id
            self._fill(node, self.variables[expression.id], depth)
        elif (elements := items(expression)) is not None:
            node.bracket = BRACKETS[type(expression)]
            self._list(node, elements, depth)
        elif (pairs := entries(expression)) is not None:
            (self._object if is_object(pairs) else self._map)(node, pairs, depth)
        elif isinstance(expression, ast.Call) and self.syntax.number(expression) is None:
            pairs = [(each.arg or "**", each.value) for each in expression.keywords]
            self._call(node, expression.func, expression.args, depth)
            self._object(node, pairs, depth)
        elif isinstance(expression, ast.Subscript):  # Max[1, 2]
            self._call(node, expression.value, items(expression.slice) or [expression.slice], depth)
        else:
            self.leaf(node, expression)

    def leaf(self, node: Draft, expression: ast.expr) -> None:
        word = string(expression) or self.syntax.typed(expression)
        if (number := self.syntax.number(expression)) is not None:
            node.value = number
        elif string(expression) and re.fullmatch(QUANTITY, word):
            node.value = quantity(self.source, word, self.syntax.at(expression))
        elif unknown := unknown_named(word):
            if string(expression) and not word.islower():
                raise self.syntax.error(expression, f"expected a value for {word!r}. {EXAMPLE}")
            node.unknown = unknown
        else:
            word = word.partition("\n")[0][:20]
            raise self.syntax.error(expression, f"expected a number, not {word!r}. {EXAMPLE}")
        node.has_value = True

    def _call(self, node: Draft, function: ast.expr, arguments: list[ast.expr], depth: int) -> None:
        if not is_maker(function):
            raise unknown_kind(self.source, self.syntax.at(function), self.syntax.typed(function))
        word = _called(function)
        if isinstance(kind := kind_named(word), Player):
            node.kind = kind
        elif re.fullmatch("[A-Z][0-9]*", word):
            node.name = word
        is_node = CONSTRUCTOR.fullmatch(word) and word not in ("list", "tuple")
        has_list = len(arguments) == 2 and items(arguments[1]) is not None
        if (is_node or (has_list and word.endswith("Node"))) and self._starts_with_value(arguments):
            self.leaf(node, arguments[0])
            for each in (items(arguments[1]) or []) if has_list else arguments[1:]:
                if constant(each) is not None:
                    node.children.append(self.node(each, depth + 1))
            return
        node.bracket = "call"
        if node.kind is None and not node.name and len(arguments) == 1 and not string(arguments[0]):
            self._fill(node, arguments[0], depth)
        else:
            self._list(node, arguments, depth)

    def _starts_with_value(self, arguments: list[ast.expr]) -> bool:
        """As in `Node(0, [...])` and `Node(0, left, right)`, but not `Node(3, Node(4, 5))`."""

        def is_leaf(each: ast.expr) -> bool:
            name = getattr(each, "id", "")
            is_unknown = name not in self.variables and unknown_named(name)
            return bool(is_unknown) or self.syntax.number(each) is not None

        below = [part for each in arguments for part in getattr(each, "args", [])[1:]]
        others = [*arguments[1:], *below]
        return len(arguments) > 1 and is_leaf(arguments[0]) and not any(map(is_leaf, others))

    def _list(self, node: Draft, elements: list[ast.expr], depth: int) -> None:
        """Any name and kind, then None or a value, then the children or one list of them."""
        rest = list(elements)
        for place in range(2):
            word = string(rest[0]) if rest else None
            if word is None or re.fullmatch(QUANTITY, word):
                break
            if place and node.name and kind_named(word) is None:
                if len(rest) == 1:
                    break
                raise unknown_kind(self.source, self.syntax.at(rest[0]), word)
            give_word(node, word)
            del rest[0]
        is_headed = node.bracket == "call" or len(rest) < len(elements)
        if is_headed and rest and constant(rest[0]) is None:
            self._saw_none = True
            del rest[0]
        for each in rest:  # a loop takes less of Python's stack than a comprehension
            node.children.append(self.node(each, depth + 1))
        if is_headed and rest and items(rest[-1]) is not None:
            self._unwrap(node)

    def _unwrap(self, node: Draft) -> None:
        """("A", [...]) and ("A", 5, [...]) keep their children in a list, which is not a level."""
        *before, last = node.drafts
        if last.name or last.kind is not None:
            return
        if not before:
            node.children = last.children
            if node.name and last.bracket == "(" and node.kind is None:
                node.bracket = "("
                as_payoffs(node)
            return
        has_static = len(before) == 1 and before[0].is_bare and bool(node.name)
        if has_static and all(child.name for child in last.children):
            node.take_value(before[0])
            node.children = last.children

    def _map(self, node: Draft, pairs: list[tuple[str, ast.expr]], depth: int) -> None:
        """{"B": ..., "C": ...} names the children, and {"min": ...} or a lone name the node."""
        if len(pairs) == 1 and (not node.name or isinstance(kind_named(pairs[0][0]), Player)):
            key, expression = pairs[0]
            if not re.fullmatch(FIGURE, key) and not (node.move and kind_named(key) is None):
                give_word(node, key)
                self._below(node, expression, depth)
                return
        for key, expression in pairs:
            child = self.new(expression, depth + 1)
            if re.fullmatch(FIGURE, key):
                child.move = key
            else:
                give_word(child, key)
            self._below(child, expression, depth + 1)
            node.children.append(child)

    def _below(self, node: Draft, expression: ast.expr, depth: int) -> None:
        pairs = entries(expression)
        if pairs and node.kind is not None and not node.name and not is_object(pairs):
            node.name = " "  # so that a lone key below is a child's name
            self._fill(node, expression, depth)
            node.name = node.name.strip()
            return
        self._fill(node, expression, depth)
        if node.bracket == "[" and node.name and len(node.children) == 1:
            node.bracket = ""  # {"B": [3]} has one child

    def _object(self, node: Draft, pairs: list[tuple[str, ast.expr]], depth: int) -> None:
        chances = None
        for key, expression in pairs:
            field, word = field_named(key), string(expression)
            if constant(expression) is None:
                continue
            if field == "name":
                if not node.name or key.lower() == "name":
                    node.name = self._word(expression)
            elif field == "move":
                node.move = self._word(expression)
            elif field == "kind":
                self.kind(node, expression)
            elif kind := _kind_in(key, expression):
                node.kind = kind if node.kind is None or kind is CHANCE else node.kind
            elif field == "value":
                self.value(node, expression, depth)
            elif field == "children" and entries(expression) is not None:
                holder = Draft(name=key)
                self._map(holder, entries(expression) or [], depth)
                node.children += holder.children
            elif field == "children" and (elements := items(expression)) is not None:
                for each in elements:
                    node.children.append(self.node(each, depth + 1))
            elif field == "child":
                node.children.append(self.node(expression, depth + 1))
            elif field == "target" and word is None:
                self._fill(node, expression, depth)
            elif field == "chance" and not items(expression):
                node.chance = self.chance(expression)
            elif field in ("chance", "chances"):
                chances = expression
            else:
                self._ignore(key, expression)
        if node.bracket == "call" and pairs:
            node.bracket = ""
        if chances:
            if len(elements := items(chances) or []) != len(node.children):
                raise self.syntax.error(chances, "expected a probability for each child.")
            for child, each in zip(node.children, elements, strict=True):
                child.chance = self.chance(each)

    def _word(self, expression: ast.expr) -> str:
        word = string(expression)
        return self.syntax.typed(expression).partition("\n")[0] if word is None else word

    def kind(self, node: Draft, expression: ast.expr) -> None:
        word = getattr(expression, "attr", "") or self._word(expression)
        if (kind := kind_named(word)) is not None:
            node.kind = kind
        elif word.lower() not in ("leaf", "terminal", "value", "utility", "root", "node"):
            raise unknown_kind(self.source, self.syntax.at(expression), word)

    def value(self, node: Draft, expression: ast.expr, depth: int) -> None:
        given = Draft(at=self.syntax.at(expression))
        self._fill(given, expression, depth - 1)
        if not as_payoffs(given).has_value:
            raise self.syntax.error(expression, "expected a number, or payoffs such as (3, 5).")
        node.take_value(given)

    def chance(self, expression: ast.expr) -> Fraction:
        if (word := string(expression)) and re.fullmatch(FIGURE, word):
            return read_figure(word)
        number = self.syntax.number(expression)
        if number is None or not 0 <= number <= 1:
            raise self.syntax.error(expression, "expected a probability from 0 to 1, such as 1/4.")
        return Fraction(exact(number))

    def _ignore(self, key: str, expression: ast.expr) -> None:
        """An unknown key is refused if it may hold children or a probability."""
        number = self.syntax.number(expression)
        if items(expression) or entries(expression) or (number is not None and 0 < number < 1):
            raise self.syntax.error(
                expression,
                f"the key {key[:20]!r} is not known. A node looks like "
                '{"name": "B", "type": "min", "probability": 0.5, "children": [{"value": 3}]}.',
            )
        message = f"the key {key[:20]!r} is not known, and is left out."
        self.source.notice(self.syntax.at(expression), message)
