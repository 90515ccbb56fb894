"""Finding the tree in Python or JSON text, where it may be spread over tables. Nothing is run."""

import re

from minimaze.trees.notations.brackets import (
    EXAMPLE,
    Group,
    Item,
    bare_word,
    cells_of,
    is_node_maker,
    quoted_word,
    read_groups,
    text_of,
    walk,
)
from minimaze.trees.notations.lists import NONE, ListReader, field_of, is_object
from minimaze.trees.notations.tokens import Draft, Token, TokenKind
from minimaze.trees.source import Source

IGNORED, SKIPPED_BLOCKS = ("import", "from", "class"), ("def", "if", "else", "print", "@")
TABLES = "Tables look like succs = {'A': ['B', 'C']} and utils = {'B': 3, 'C': 5}."


def read_script(source: Source, lines: list[list[Token]]) -> Draft:
    """Read the one tree among the values that a script sets."""
    given = _assignments(source, lines)
    match list(given.values()):
        case [Group(pairs=pairs)] if any(text_of(key) == "succs" for key, _ in pairs):
            given = {text_of(key): cell for key, cell in pairs}  # JSON has its tables in one object
    if any(map(_is_table, given.values())):
        return _read_tables(source, given)
    used = (
        {bare_word(each) for item in given.values() for each in walk(item)}
        if given.keys() - {""}
        else ()
    )
    tops = [item for name, item in given.items() if not name or name not in used]
    trees = [
        item for item in tops if isinstance(item, Group) and (item.items or item.pairs)
    ] or tops
    if len(trees) != 1:
        raise source.error(trees[-1].at if trees else 0, f"expected one tree. {EXAMPLE} {TABLES}")
    for item in tops:
        if item is not trees[0]:
            source.notice(item.at, "this is no part of the tree, and is left out.")
    return ListReader(source, {name: given[name] for name in given if name}).tree(trees[0])


def _assignments(source: Source, lines: list[list[Token]]) -> dict[str, Item]:
    """Return what each name is set to. A tree that is given no name has the name ""."""
    given: dict[str, Item] = {}
    unnamed: list[Token] = []
    skipped_indent = None
    for indent, *tokens in lines:
        if skipped_indent is not None and len(indent.text) > skipped_indent:
            continue
        skipped_indent = None
        tokens = tokens[1:] if tokens[0].text in ("const", "let", "var") and tokens[1:] else tokens
        first, words = tokens[0], [token.text for token in tokens[:12]]
        if first.text in IGNORED or (first.kind is TokenKind.STRING and len(tokens) == 1):
            continue
        if first.text in SKIPPED_BLOCKS or (
            given and first.text not in given and _is_result(words)
        ):
            source.notice(first.at, "code is not run, only read.", once="code")
            skipped_indent = len(indent.text)
        elif words[1:2] == ["="] and first.kind is TokenKind.WORD:
            if first.text in given:
                raise source.error(first.at, f"expected one tree, but {first.text} is set again.")
            given[first.text] = read_groups(source, tokens[2:], tokens[1].end)
        elif first.text in given or first.text.partition(".")[0] in given:
            raise source.error(first.at, f"expected a tree, as code is not run. {EXAMPLE}")
        elif unnamed and unnamed[-1].text not in ",;)]}":
            raise source.error(
                first.at,
                "expected brackets around each row, as in [[3, 12], [2, 4]], or an indent.",
            )
        else:
            unnamed += tokens
    return given | ({"": read_groups(source, unnamed, 0)} if unnamed else {})


def _is_result(words: list[str]) -> bool:
    """Say whether a line is like `value, move = minimax(tree)`, which builds no node."""
    match words[words.index("=") + 1 :] if "=" in words else []:
        case [function, "(", *_] if function[0].isalpha():
            return not (is_node_maker(function) or function.lower().endswith("dict"))
    return False


def _is_table(item: Item) -> bool:
    """Say whether a map has a row for each node, in which it names the node's successors."""
    if not isinstance(item, Group):
        return False
    keys = {text_of(key) for key, _ in item.pairs}
    for key, row in item.pairs:
        if not isinstance(row, Group) or is_object(row) or field_of(key) == "children":
            continue
        if cells_of(row) and all(map(quoted_word, cells_of(row))):
            return True
        named = {text_of(part) for cell in row.items for part in (cell, *cells_of(cell))}
        named |= {text_of(name) for name, _ in row.pairs}
        if text_of(key) not in named and named & keys and not is_object(item):
            return True
    return False


def _read_tables(source: Source, given: dict[str, Item]) -> Draft:
    """Read a table of successors and a table of utilities, as aima-python has them."""
    rows: dict[str, Group] = {}
    values: dict[str, Item] = {}
    reader, roots = ListReader(source, {}), []
    for name, table in given.items():
        if name.lower() in ("initial", "initial_state", "root", "start") and quoted_word(table):
            roots.append(quoted_word(table))
        elif not cells_of(table):
            source.notice(table.at, "this is no part of the tree, and is left out.")
        elif isinstance(table, Group) and (
            table.items or values or re.match("(?i)prob|weight|chance", name)
        ):
            raise source.error(table.at, f"expected successors and utilities only. {TABLES}")
        elif isinstance(table, Group):
            cells = {text_of(key): cell for key, cell in table.pairs if bare_word(cell) not in NONE}
            if _is_table(table):
                rows |= {key: row for key, row in cells.items() if isinstance(row, Group)}
            values |= {key: cell for key, cell in cells.items() if rows.get(key) is not cell}
    below = {quoted_word(cell) for row in rows.values() for cell in cells_of(row)}
    roots = roots or [name for name in rows if name not in below]
    if len(roots) != 1 or roots[0] not in rows:
        raise source.error(0, f"expected one root, as in initial = 'A'. {TABLES}")

    def grow(name: str, cell: Item, above: tuple[str, ...]) -> Draft:
        if name in above:
            raise source.error(cell.at, f"expected a tree, but {name[:20]} is below itself.")
        if name not in rows and name not in values:
            raise source.error(cell.at, f"expected successors or a value for it. {TABLES}")
        row = rows.get(name) or Group(cell.at, "")
        node = reader.new(row, len(above))
        node.name, node.bracket = name, "" if row.pairs else row.bracket
        if name in values:
            reader.read_value(node, values[name], len(above))
        for move, target in [*((None, each) for each in row.items), *row.pairs]:
            if (
                quoted_word(target)
                or isinstance(target, Group)
                or {text_of(target), move and text_of(move)} & {*rows, *values}
            ):
                child = grow(quoted_word(target), target, (*above, name))
            else:
                child = reader.node(target, len(above) + 1)
            child.move = text_of(move) if move else ""
            node.children.append(child)
        return node

    return grow(roots[0], rows[roots[0]], ())
