"""Reading a tree in brackets: nested or named lists, calls, objects and maps."""

import re
from fractions import Fraction
from itertools import takewhile

from minimaze.search import CHANCE, MAX, MIN, Player
from minimaze.search.solver import MAX_DEPTH
from minimaze.trees.notations.brackets import (
    CONSTRUCTOR,
    EXAMPLE,
    Group,
    Item,
    bare_word,
    cells_of,
    is_node_maker,
    is_number,
    quoted_word,
    text_of,
    unquoted,
    walk,
)
from minimaze.trees.notations.tokens import (
    Draft,
    Token,
    TokenKind,
    fraction_of,
    is_probability,
    kind_named,
    number_of,
    unknown_kind,
    unknown_named,
)
from minimaze.trees.source import Source

_KEYS = {  # the keys of an object, by what they hold
    "name": "name id label title state key",
    "kind": "type kind player turn nodetype role agent tomove",
    "value": "value val utility score payoff payoffs utilities eval static staticvalue heuristic h",
    "children": "children kids successors branches moves outcomes",
    "child": "left middle right",
    "node": "node child to next tree gametree root",
    "move": "move action edge",
    "chance": "p prob probability chance weight",
}
FIELDS = {key: field for field, keys in _KEYS.items() for key in keys.split()}
NONE, BOOLEANS = ("None", "null", "nil"), ("true", "false")


def field_of(key: Token) -> str | None:
    return FIELDS.get(re.sub("[ _-]", "", text_of(key).lower()))


def is_object(group: Group) -> bool:
    """Say whether the keys describe one node, as "children" does. Otherwise they name children."""
    holders = [text_of(key) for key, cell in group.pairs if isinstance(cell, Group)]
    is_wrapper = len(group.pairs) > 1 and holders in (
        ["tree"],
        ["root"],
        ["game_tree"],
        ["gameTree"],
    )
    return is_wrapper or any(
        (
            field_of(key) in ("children", "value", "chance")
            and text_of(key).lower() not in ("h", "p", "chance")
        )
        or (field_of(key) in ("name", "kind") and quoted_word(cell))
        or (text_of(key) == "p" and any(field_of(other) == "node" for other, _ in group.pairs))
        for key, cell in group.pairs
    )


class ListReader:
    """Turns groups into nodes. A word in `variables` stands for what it was set to."""

    def __init__(self, source: Source, variables: dict[str, Item]) -> None:
        self.source, self.variables = source, variables
        self.count = 0
        self.words_are_names = self.has_none = False

    def tree(self, item: Item) -> Draft:
        self.words_are_names = self._words_are_names(item)
        top = self.node(item, 0)
        self._find_values(top)
        return top

    def _words_are_names(self, top: Item) -> bool:
        """Say whether the words that start lists are names, as in (A (B 3 4)), or unknowns."""
        first = top.items[0] if isinstance(top, Group) and top.items and not top.function else top
        if first is top or not bare_word(first) or bare_word(first) in self.variables:
            return False
        heads = [
            bare_word(g.items[0]) if g.items else "" for g in walk(top) if isinstance(g, Group)
        ]
        names = [word for word in heads if word and not isinstance(kind_named(word), Player)]
        if len(heads) < 2 or not names or not (all(heads) or bare_word(first).isupper()):
            return False
        are_letters = all(map(unknown_named, names))
        if not all(heads) or (are_letters and not (names == heads and "".join(names).isupper())):
            raise self.source.error(
                first.at,
                "is this a node's name, or an unknown leaf? Put names in quotes, as in "
                "['a', ['b', 3, 4]], or type unknowns in an outline, as in 'D = x'.",
            )
        return True

    def new(self, item: Item, depth: int) -> Draft:
        self.count += 1
        if self.count > self.source.max_nodes:
            raise self.source.too_large()
        if depth > MAX_DEPTH:
            raise self.source.too_deep()
        return Draft(at=item.at)

    def node(self, item: Item, depth: int) -> Draft:
        node = self.new(item, depth)
        self._fill(node, item, depth)
        return node

    def _fill(self, node: Draft, item: Item, depth: int) -> None:
        if isinstance(item, Token):
            if item.kind is TokenKind.NUMBER:
                node.value, node.has_value = number_of(self.source, item), True
            elif item.kind is TokenKind.WORD and item.text in self.variables:
                node.name = node.name or item.text
                self._fill(node, self.variables[item.text], depth)
            else:
                self._leaf(node, item)
        elif item.function and not item.function.lower().endswith("dict"):
            self._call(node, item, depth)
        elif item.pairs and item.items:
            raise self.source.error(item.items[0].at, "expected a key here too, as in 'B': 3.")
        elif item.pairs:
            (self._object if is_object(item) else self._map)(node, item, depth)
        elif item.items:
            node.bracket = item.bracket
            self._list(node, item.items, depth)
        elif not node.has_value:
            raise self.source.error(item.at + 1, f"expected a number or a list. {EXAMPLE}")

    def _leaf(self, node: Draft, token: Token) -> None:
        number, word = unquoted(token), text_of(token)
        if isinstance(number, Token) and number.kind is TokenKind.NUMBER:
            node.value = number_of(self.source, number)
        elif unknown_named(word) and (token.kind is TokenKind.WORD or word.islower()):
            node.unknown = unknown_named(word)
        else:
            message = f"expected a number or a list, not {word[:20]!r}. {EXAMPLE}"
            raise self.source.error(token.at, message)
        node.has_value = True

    def _call(self, node: Draft, call: Group, depth: int) -> None:
        """Read `max(3, 4)`, `Node("A", [...])`, `Node(0, [...])` or `Node(0, left, right)`."""
        kind, items = kind_named(call.function), call.items
        if not is_node_maker(call.function) or isinstance(kind, int):
            raise unknown_kind(self.source, call.at, call.function)
        node.kind = kind or node.kind
        is_node = CONSTRUCTOR.fullmatch(call.function) or call.function.endswith("Node")
        if is_node and items and isinstance(items[0], Token) and not quoted_word(items[0]):
            items = self._after_value(node, items)
        node.bracket = "" if call.pairs else "call"
        self._list(node, items, depth, is_call=True)
        self._object(node, call, depth)

    def _after_value(self, node: Draft, items: list[Item]) -> list[Item]:
        """Take the value from the arguments of `Node(0, ...)`, and return its children."""
        children = [each for each in items[1:] if bare_word(each) not in NONE]
        lists = [each for each in children if isinstance(each, Group) and not each.function]
        arguments = [part for each in children if each not in lists for part in cells_of(each)[1:]]
        is_unclear = any(
            isinstance(each, Token) and bare_word(each) not in (*NONE, *self.variables)
            for each in children + arguments
        )
        if is_unclear or (lists and len(children) > 1) or bare_word(items[0]) in self.variables:
            message = "is this a value, or a child? Write Node(value, [children]), or max(3, 4)."
            raise self.source.error(items[0].at, message)
        if bare_word(items[0]) not in NONE:
            self._fill(node, items[0], 0)
        return cells_of(lists[0]) if lists else children

    def _list(self, node: Draft, items: list[Item], depth: int, is_call: bool = False) -> None:
        """Read any name and kind, then any None, and then the children or one list of them."""
        start = 0
        for item in takewhile(_is_word, items[:2]):
            is_head = (
                not start
                and not is_call
                and len(items) > 1
                and bare_word(item) not in self.variables
            )
            is_kind = isinstance(kind_named(bare_word(item)), Player)
            word = (
                bare_word(item)
                if is_head and bare_word(item) and (self.words_are_names or is_kind)
                else quoted_word(item)
            )
            if not word or (start and node.name and kind_named(word) is None):
                break
            _set_name_or_kind(node, word)
            start += 1
        is_headed = is_call or start > 0
        if is_headed and items[start:] and bare_word(items[start]) in NONE:
            self.has_none, start = True, start + 1
        rest = items[start:]
        if (
            is_headed
            and rest
            and isinstance(rest[-1], Group)
            and not (cells_of(rest[-1]) or rest[-1].function)
        ):
            rest.pop()  # a leaf's empty list of children
        for item in rest:  # a loop takes less of Python's stack than a comprehension
            node.children.append(self.node(item, depth + 1))
        if is_headed and rest and not node.has_value:
            _unwrap(node)

    def _find_values(self, top: Draft) -> None:
        """Decide which numbers in named lists are the lists' own values, and not children."""
        inner = top.inner_nodes()
        for node in inner:
            if (
                node.bracket
                and node.name
                and not node.has_value
                and [c.is_bare for c in node.drafts] == [True]
            ):
                node.take_value(node.drafts.pop())
        # In ("S", 9, ("U", 2), ("V", 7)), the 9 may be a leaf or the static value of S.
        inner = [node for node in inner if node.children]
        unclear = [
            node
            for node in inner
            if node.bracket
            and node.name
            and not node.has_value
            and node.drafts[0].is_bare
            and all(child.name for child in node.children[1:])
        ]
        if unclear and not self.has_none:
            if sum(child.is_bare for node in inner for child in node.drafts) > len(unclear):
                return
            if len(unclear) < max(2, len(inner) - 1):
                raise self.source.error(
                    unclear[0].drafts[0].at,
                    "is this a leaf, or a static value? Name a leaf, as in ('U', 7). For static "
                    "values, give every inner node one or None, as in ('R', None, ('U', 7)).",
                )
        for node in unclear:
            node.take_value(node.drafts.pop(0))

    def _map(self, node: Draft, group: Group, depth: int) -> None:
        """Read {"B": ..., "C": ...} as children. A single key is the node's own name or kind."""
        key, cell = group.pairs[0]
        is_kind = isinstance(kind_named(text_of(key)), Player)
        is_own = is_kind or not (node.name or node.move or node.kind is not None or is_number(key))
        if len(group.pairs) == 1 and is_own:
            _set_name_or_kind(node, text_of(key))
            self._fill_row(node, cell, depth)
        else:
            self._add_children(node, group, depth)

    def _add_children(self, node: Draft, group: Group, depth: int) -> None:
        for item in group.items:
            node.children.append(self.node(item, depth + 1))
        for key, cell in group.pairs:
            node.children.append(child := self.new(cell, depth + 1))
            if is_number(key):
                child.move = text_of(key)
            else:
                _set_name_or_kind(child, text_of(key))
            self._fill_row(child, cell, depth + 1)

    def _fill_row(self, node: Draft, cell: Item, depth: int) -> None:
        self._fill(node, cell, depth)
        if node.bracket == "[" and node.name and len(node.children) == 1:
            node.bracket = ""  # {"B": [3]} has one child, but ("B", 3) is a leaf

    def _object(self, node: Draft, group: Group, depth: int) -> None:
        for key, cell in group.pairs:
            field, text = field_of(key), text_of(cell)
            if bare_word(cell) in NONE:
                continue
            if field == "name":
                node.name = text if not node.name or text_of(key).lower() == "name" else node.name
            elif field == "move":
                node.move = text
            elif field == "kind":
                if (kind := kind_named(text.rpartition(".")[2])) is not None:
                    node.kind = kind
                elif text.lower() not in ("leaf", "terminal", "value", "utility", "root", "node"):
                    raise unknown_kind(self.source, cell.at, text)
            elif kind := _kind_in(text_of(key), text):
                node.kind = kind if node.kind is None or kind is CHANCE else node.kind
            elif field == "value":
                self.read_value(node, cell, depth)
            elif field == "children" and isinstance(cell, Group):
                self._add_children(node, cell, depth)
            elif field == "child":
                node.children.append(self.node(cell, depth + 1))
            elif field == "node" and not quoted_word(cell):
                self._fill(node, cell, depth)
            elif field == "chance":
                node.chance = self._probability(cell)
            elif field == "children" or isinstance(cell, Group) or is_probability(cell):
                raise self.source.error(
                    cell.at,
                    f"the key {text_of(key)[:20]!r} is not known. A node looks like "
                    '{"name": "B", "type": "min", "probability": 0.5, "children": [{"value": 3}]}.',
                )
            else:
                self.source.notice(
                    cell.at, f"the key {text_of(key)[:20]!r} is not known, and is left out."
                )

    def read_value(self, node: Draft, cell: Item, depth: int) -> None:
        self._fill(given := Draft(at=cell.at), cell, depth - 1)
        given.fold_payoffs()
        if not given.has_value:
            raise self.source.error(cell.at, "expected a number, or payoffs such as (3, 5).")
        node.take_value(given)

    def _probability(self, cell: Item) -> Fraction:
        number = unquoted(cell)
        chance = fraction_of(number) if isinstance(number, Token) else None
        if chance is None or not 0 <= chance <= 1:
            raise self.source.error(cell.at, "expected a probability from 0 to 1, such as 1/4.")
        return chance


def _is_word(item: Item) -> bool:
    return isinstance(item, Token) and item.kind is not TokenKind.NUMBER


def _set_name_or_kind(node: Draft, word: str) -> None:
    """Use a word such as `max` as the node's kind, and any other word as its name."""
    kind = kind_named(word)
    if kind is not None and node.kind is None and (node.name or not isinstance(kind, int)):
        node.kind = kind
    else:
        node.name = word


def _unwrap(node: Draft) -> None:
    """Read ("A", [...]) and ("A", 5, [...]), in which the inner list is not one more level."""
    *before, last = node.drafts
    if last.name or last.kind is not None or last.bracket in ("", "call"):
        return
    if not before:
        node.children = last.children
        if node.name and last.bracket == "(" and node.kind is None:
            node.fold_payoffs()
    elif (
        node.name and len(before) == 1 and before[0].is_bare and all(c.name for c in last.children)
    ):
        node.take_value(before[0])
        node.children = last.children


def _kind_in(key: str, value: str) -> Player | None:
    """Return the kind that `"isMax": false` or `"side": "MIN"` gives."""
    if value.lower() not in BOOLEANS:
        return {"max": MAX, "min": MIN, "chance": CHANCE}.get(value.lower())
    kind, is_true = kind_named(re.sub("(?i)^is[ _]?", "", key)), value.lower() == "true"
    if kind in (MAX, MIN):
        return MAX if is_true == (kind is MAX) else MIN
    return CHANCE if kind is CHANCE and is_true else None
