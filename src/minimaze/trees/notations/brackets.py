"""Grouping tokens by their brackets, for every notation but the outline."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import pairwise

from minimaze.search.solver import MAX_DEPTH
from minimaze.trees.notations.tokens import CLOSERS, Token, TokenKind, kind_named, words_of
from minimaze.trees.source import Source

DEPTH_CHANGE = dict.fromkeys("([{", 1) | dict.fromkeys(")]}", -1)
EXAMPLE = "A tree looks like [[3, 12], [2, x]], or with names ['A', ['B', 3, 12], ('C', 2)]."
CONSTRUCTOR = re.compile(r"(?i)(?:make_?|game_?)?(?:tree_?)?(?:node|tree|leaf|terminal)")
# A list such as [1,000, 2,500], whose commas may be inside its numbers.
COMMAS_IN_NUMBERS = re.compile(r"(?:^|[\[({=]) *-?\d+(,)\d+(?:, -?\d+,\d+)+ *(?:$|[\])}])")


@dataclass(eq=False, slots=True)
class Group:
    """The items between two brackets. `pairs` has each `key: value` or `key=value`."""

    at: int
    bracket: str
    function: str = ""  # the word before the bracket, in a call
    items: list["Token | Group"] = field(default_factory=list)
    pairs: list[tuple[Token, "Token | Group"]] = field(default_factory=list)
    separator: str | None = None  # between its values: a comma, a semicolon, or "" for spaces


Item = Token | Group


def statements(tokens: Iterator[Token]) -> Iterator[list[Token]]:
    """Yield each line with its LINE token first. A line goes on while a bracket is open."""
    line: list[Token] = []
    depth = 0
    for token in tokens:
        depth += DEPTH_CHANGE.get(token.text, 0)
        if token.kind is not TokenKind.LINE or not line:
            line.append(token)
        elif depth <= 0:
            yield line
            line, depth = [token], 0
    if line:
        yield line


def is_node_maker(function: str) -> bool:
    """Say whether a call builds a node, as `max(...)` and `Node(...)` do."""
    return kind_named(function) is not None or bool(CONSTRUCTOR.fullmatch(function))


def read_groups(source: Source, tokens: list[Token], start: int) -> Item:
    """Read one value, whose outermost brackets may be left out. `start` is after any `name =`."""
    if len(tokens) > 1 and tokens[0].text in "'‘’\"“`" and tokens[1].text in CLOSERS:
        tokens = tokens[1:-1] if tokens[-1].text in "'’\"”" else tokens[1:]  # quoted, as in Lisp
    if not tokens:
        raise source.error(start, "expected a tree, such as [[3, 12, 8], [2, 4, 6]].")
    if found := COMMAS_IN_NUMBERS.search(source.text, tokens[0].at, tokens[-1].end):
        source.notice(found.start(1), "this comma is read as separating two leaves.", once="comma")
    is_code, has_commas = _is_code(tokens), any(token.text == "," for token in tokens)
    group = Group(tokens[0].at, "")
    outer: list[Group] = []  # the groups that are still open
    key = last = None  # `last` ends the item before this token, unless a comma came between
    for token in tokens:
        text = token.text
        if token.kind is not TokenKind.SYMBOL:
            if last:
                _check_gap(source, group, last, token, is_code, has_commas)
            _add(group, key, token)
            key, last = None, token
        elif text in CLOSERS:
            inner = Group(token.at, text)
            if last and is_code and last.kind is TokenKind.WORD:
                key, inner.at, inner.function = _take_last(group, last), last.at, last.text
            elif last:
                needs_comma = is_code or (start > 0 and not outer)  # as in `tree = [1, 2] (3)`
                _check_gap(source, group, last, token, needs_comma, has_commas)
            if len(outer) >= MAX_DEPTH:
                raise source.too_deep()
            _add(group, key, inner)
            outer.append(group)
            group, key, last = inner, None, None
        elif text in ",;" and last:
            if last.kind is not TokenKind.SYMBOL and text != group.separator:
                _set_separator(source, group, text, token.at)
            last = None
        elif text == CLOSERS.get(group.bracket) and not key:
            inner, group = group, outer.pop()
            is_plain = text == ")" and not (inner.function or inner.pairs)
            if is_code and last and is_plain and len(inner.items) == 1:
                _add(group, _take_last(group, inner), inner.items[0])  # in Python, (x) is just x
            last = token
        elif last and group.items and group.items[-1] is last and _ends_key(text, group):
            key, last = last, None
            group.items.pop()
        else:
            raise _unexpected(source, token, group)
    if outer:
        place = source.line_and_column(group.at)
        message = f"expected {CLOSERS[group.bracket]!r} to close the list that opens at {place}."
        raise source.error(tokens[-1].end, message)
    if len(group.items) == 1:
        return group.items[0]
    group.bracket = "["
    return group


def _is_code(tokens: list[Token]) -> bool:
    """Say whether there are quotes, keys or calls. In such text, items need commas."""
    if tokens[0].kind is TokenKind.WORD and tokens[1:] and tokens[1].text in CLOSERS:
        return True
    return any(
        after.text in ":="
        or after.kind is TokenKind.STRING
        or (after.text in CLOSERS and token.kind is TokenKind.WORD and token.end == after.at)
        for token, after in pairwise(tokens)
    )


def _ends_key(sign: str, group: Group) -> bool:
    """Say whether a sign is that of `{key: value}` or `call(key=value)`. `[3: 12]` is a typo."""
    return sign in ":=" if group.bracket == "{" else sign == "=" and bool(group.function)


def _check_gap(
    source: Source, group: Group, last: Token, token: Token, is_code: bool, has_commas: bool
) -> None:
    """Refuse two items with no comma between them, if that may be a typing mistake."""
    lists = (last.kind is TokenKind.SYMBOL) + (
        token.kind is TokenKind.SYMBOL
    )  # how many of the two
    is_joined = last.end == token.at
    if is_joined and not lists:  # as in 3-2
        raise _unexpected(source, last, group)
    if not is_code and last.kind is TokenKind.WORD and group.items == [last]:  # as in (max 3 4)
        return
    is_point = last.text.endswith(".") and not token.text.endswith(".")  # [2. 4] for [2, 4]
    if (
        is_code
        or (is_joined and token.kind is TokenKind.WORD)
        or (has_commas and (lists == 1 or is_point))
    ):
        raise source.error(token.at, f"expected a comma before {token.text[:20]!r}. {EXAMPLE}")
    if not lists:
        _set_separator(source, group, "", last.end)


def _set_separator(source: Source, group: Group, separator: str, at: int) -> None:
    """Refuse values that are separated in two ways, as in `3, 12 8`, `1,5 2,5` and `3,12; 2,4`."""
    if group.separator not in (None, separator):
        raise source.error(
            at,
            "this list's values are separated in two ways. Put a comma between each two, write "
            "a decimal point as in 1.5, and put brackets around each group: [[3, 12], [2, 4]].",
        )
    group.separator = separator


def _add(group: Group, key: Token | None, item: Item) -> None:
    if key:
        group.pairs.append((key, item))
    else:
        group.items.append(item)


def _take_last(group: Group, item: Item) -> Token | None:
    """Remove the item that was just added to a group, and return its key if it had one."""
    if group.pairs and group.pairs[-1][1] is item:
        return group.pairs.pop()[0]
    group.items.pop()
    return None


def _unexpected(source: Source, token: Token, group: Group) -> Exception:
    closer = CLOSERS.get(group.bracket) if group.items else None
    expected = f"a number, a list or {closer!r}" if closer else "a number or a list"
    word = re.match(r"[^\s,;()\[\]{}]{1,20}|.", source.text[token.at : token.at + 20])
    return source.error(token.at, f"expected {expected}, not {word and word[0]!r}. {EXAMPLE}")


def walk(item: Item) -> Iterator[Item]:
    waiting = [item]
    for each in waiting:
        yield each
        if isinstance(each, Group):
            waiting += cells_of(each)


def cells_of(item: Item) -> list[Item]:
    return [*item.items, *(cell for _, cell in item.pairs)] if isinstance(item, Group) else []


def bare_word(item: Item) -> str:
    """Return a word that is typed without quotes, or else ""."""
    return item.text if isinstance(item, Token) and item.kind is TokenKind.WORD else ""


def text_of(item: Item) -> str:
    """Return a token's text without its quotes, or "" for a group."""
    if isinstance(item, Group):
        return ""
    if item.kind is not TokenKind.STRING:
        return item.text
    text = item.text[1:-1]
    with suppress(ValueError):
        text = json.loads(f'"{text}"')  # for escapes such as \u00e9
    return " ".join(text.split())


def unquoted(item: Item) -> Item:
    """Return a quoted number such as "1/2" as that number, and anything else as it is."""
    if isinstance(item, Token) and item.kind is TokenKind.STRING:
        words = words_of(text_of(item))
        if len(words) == 1 and words[0].kind is TokenKind.NUMBER:
            return Token(TokenKind.NUMBER, words[0].text, item.at)
    return item


def quoted_word(item: Item) -> str:
    """Return a quoted word that is no number, or else ""."""
    item = unquoted(item)
    return text_of(item) if isinstance(item, Token) and item.kind is TokenKind.STRING else ""


def is_number(key: Token) -> bool:
    number = unquoted(key)
    return isinstance(number, Token) and number.kind is TokenKind.NUMBER
