"""Grouping tokens by their brackets, for every notation but the outline."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import pairwise

from minimaze.search.solver import MAX_DEPTH
from minimaze.trees.notations.tokens import CLOSERS, Kind, Token, kind_named, words_of
from minimaze.trees.source import Source

EXAMPLE = "A tree looks like [[3, 12], [2, x]], or with names ['A', ['B', 3, 12], ('C', 2)]."
CONSTRUCTOR = re.compile(r"(?i)(?:make_?|game_?)?(?:tree_?)?(?:node|tree|leaf|terminal)")


@dataclass(eq=False, slots=True)
class Group:
    """What stands between two brackets. `pairs` has each `key: value` or `key=value`."""

    at: int
    bracket: str
    function: str = ""  # the word before the bracket, in a call
    items: list["Token | Group"] = field(default_factory=list)
    pairs: list[tuple[Token, "Token | Group"]] = field(default_factory=list)


Item = Token | Group


def statements(tokens: Iterator[Token]) -> Iterator[list[Token]]:
    """Yield each line with its LINE token first. A line goes on while a bracket is open."""
    line: list[Token] = []
    depth = 0
    for token in tokens:
        if token.kind is Kind.SYMBOL:
            depth += (token.text in "([{") - (token.text in ")]}")
        if token.kind is not Kind.LINE or not line:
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
    """Read one value. The outermost brackets of a list may be left out."""
    if len(tokens) > 1 and tokens[0].text in "'‘’\"“`" and tokens[1].text in CLOSERS:
        tokens = tokens[1:-1] if tokens[-1].text in "'’\"”" else tokens[1:]  # quoted, as in Lisp
    if not tokens:
        raise source.error(start, "expected a tree, such as [[3, 12, 8], [2, 4, 6]].")
    is_code = _is_code(tokens)
    group = Group(tokens[0].at, "")
    outer: list[Group] = []  # the groups that are still open
    key = last = None  # `last` ends the item before this token, unless a comma came between
    for token in tokens:
        text = token.text
        if token.kind is not Kind.SYMBOL:
            if last and last.end == token.at and last.kind is not Kind.SYMBOL:  # as in 3-2
                raise _unexpected(source, last, group)
            if last and (is_code or (last.end == token.at and token.kind is Kind.WORD)):
                raise source.error(token.at, f"expected a comma before {text[:20]!r}. {EXAMPLE}")
            _add(group, key, token)
            key, last = None, token
        elif text in CLOSERS:
            inner = Group(token.at, text)
            if last and is_code:
                if last.kind is not Kind.WORD:
                    raise source.error(token.at, f"expected a comma here. {EXAMPLE}")
                key, inner.at, inner.function = _take_last(group, last), last.at, last.text
            if len(outer) >= MAX_DEPTH:
                raise source.too_deep()
            _add(group, key, inner)
            outer.append(group)
            group, key, last = inner, None, None
        elif text == CLOSERS.get(group.bracket) and not key:
            _check_separators(source, group)
            inner, group = group, outer.pop()
            if (
                is_code
                and last
                and text == ")"
                and len(inner.items) == 1
                and not (inner.function or inner.pairs)
            ):
                _add(group, _take_last(group, inner), inner.items[0])  # in Python, (x) is just x
            last = token
        elif text in ",;" and last:
            last = None
        elif text in ":=" and last and group.items and group.items[-1] is last and outer:
            key, last = last, None
            group.items.pop()
        else:
            raise _unexpected(source, token, group)
    if outer:
        place = source.line_and_column(group.at)
        message = f"expected {CLOSERS[group.bracket]!r} to close the list that opens at {place}."
        raise source.error(tokens[-1].end, message)
    _check_separators(source, group)
    if len(group.items) == 1:
        return group.items[0]
    group.bracket = "["
    return group


def _is_code(tokens: list[Token]) -> bool:
    """Say whether there are quotes, keys or calls. Then a comma must stand between two items."""
    if tokens[0].kind is Kind.WORD and tokens[1:] and tokens[1].text in CLOSERS:
        return True
    return any(
        after.kind is Kind.STRING
        or after.text in ":="
        or (token.kind is Kind.WORD and after.text in CLOSERS and token.end == after.at)
        for token, after in pairwise(tokens)
    )


def _check_separators(source: Source, group: Group) -> None:
    """Refuse numbers that are separated in two ways, as in `1,5 2,5` and `3,12; 2,4`."""
    numbers = [
        each if isinstance(each, Token) and each.kind is Kind.NUMBER else None
        for each in group.items
    ]
    gaps = {a.end: source.text[a.end : b.at] for a, b in pairwise(numbers) if a and b}
    if len(set(gaps.values())) < 2:
        return
    ways = {gap.partition("#")[0].strip(): at for at, gap in reversed(gaps.items())}
    if [*gaps.values()] == [",", ", "] * (len(gaps) // 2) + [","]:  # as in 1,000, 2,500
        source.notice(min(gaps), "this comma is read as separating two leaves.", once="comma")
    if len(ways) > 1:
        raise source.error(
            ways.get(",", max(ways.values())),
            "is this a decimal point, or the end of a group? Write decimals as 1.5, put brackets "
            "around each group, as in [[3,12],[2,4]], and separate a list's numbers in one way.",
        )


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
    return item.text if isinstance(item, Token) and item.kind is Kind.WORD else ""


def text_of(item: Item) -> str:
    """Return a token's text without its quotes, or "" for a group."""
    if isinstance(item, Group) or item.kind is not Kind.STRING:
        return "" if isinstance(item, Group) else item.text
    text = item.text[1:-1]
    with suppress(ValueError):
        text = json.loads(f'"{text}"')  # for escapes such as \u00e9
    return " ".join(text.split())


def unquoted(item: Item) -> Item:
    """Return a quoted number such as "1/2" as that number, and anything else as it is."""
    if isinstance(item, Token) and item.kind is Kind.STRING:
        words = words_of(text_of(item))
        if len(words) == 1 and words[0].kind is Kind.NUMBER:
            return Token(Kind.NUMBER, words[0].text, item.at)
    return item


def quoted_word(item: Item) -> str:
    """Return a quoted word that is no number, or else ""."""
    item = unquoted(item)
    return text_of(item) if isinstance(item, Token) and item.kind is Kind.STRING else ""


def is_number(key: Token) -> bool:
    number = unquoted(key)
    return isinstance(number, Token) and number.kind is Kind.NUMBER
