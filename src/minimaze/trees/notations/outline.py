"""Reading an indented outline, or a drawing of one. Each line is `MOVE: NAME (KIND) = VALUE`."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise, takewhile

from minimaze.search import CHANCE, Player
from minimaze.search.solver import MAX_DEPTH
from minimaze.trees.notations.brackets import DEPTH_CHANGE
from minimaze.trees.notations.probabilities import P_WORDS, split_probability
from minimaze.trees.notations.tokens import (
    CLOSERS,
    Draft,
    Token,
    TokenKind,
    is_probability,
    joined,
    kind_named,
    number_of,
    unknown_kind,
    unknown_named,
    words_of,
)
from minimaze.trees.source import MINUS, Source

MAX_TOKENS = 200  # in one line
SHAPES = "▲△▼▽●○◯"
# The kinds that need no brackets at the start or the end of a longer name.
BARE_KIND = re.compile(r"(?i)max|min|chance|m(?:ax|in)imi[sz]er|expect(?:ation|imax)?")
TOO_FAR = (
    "is this line indented too far? The line above looks like a leaf. "
    "If it is an inner node, give its kind too, as in 'B (min) = 5'."
)
# A drawn branch with nothing after it, or with another line before it.
BROKEN_BRANCH = re.compile(r"^[ \t│|]*([├└]─*|[|+`]--+) *$|^[^#\n]*\w[ │]*([├└]─)", re.MULTILINE)


def read_outline(source: Source, lines: list[list[Token]]) -> Draft:
    is_drawing = any(line[0].text.strip() for line in lines)
    if is_drawing:  # what `minimaze tree` prints below a tree is no part of it
        lines = (
            list(takewhile(lambda line: line[0].text or line[1].text != "Value", lines)) or lines
        )
        if broken := BROKEN_BRANCH.search(source.text):
            message = "expected one branch in each line, with a name or a value after it."
            raise source.error(broken.start(broken.lastindex or 0), message)
    if len(lines) > source.max_nodes:
        raise source.too_large()
    nodes = _link(source, lines)
    rows = []
    for node, (_, *tokens) in zip(nodes, lines, strict=True):
        _check_line(source, tokens)
        if tokens[0].text in ("-", "*", "•", "+") and tokens[1:] and tokens[1].at > tokens[0].end:
            del tokens[0]  # a bullet
        rows.append(
            _read_line(source, node, _without_search_notes(node, tokens) if is_drawing else tokens)
        )
    uses_equals = any(
        node.has_value and rest for node, rest in zip(nodes, rows, strict=True) if not node.children
    )
    below_chance: set[Draft] = set()
    for node, rest, line in zip(nodes, rows, lines, strict=True):
        if node.children:
            _read_inner(source, node, rest, nodes[0])
            below_chance.update(node.drafts if node.kind is CHANCE else ())
        elif node.has_value:
            node.name = joined(rest)
        elif not _read_leaf(source, node, rest, uses_equals, node in below_chance):
            raise source.error(
                line[-1].end, "expected '= NUMBER' here, as in 'D = 3', or children below."
            )
    if not uses_equals:
        _read_last_numbers(source, nodes, below_chance)
    _check_static_values(source, nodes, lines)
    return nodes[0]


def _check_line(source: Source, tokens: list[Token]) -> None:
    """Refuse a line that is too long, or that has a bracket without its partner."""
    if len(tokens) > MAX_TOKENS:
        message = f"expected at most {MAX_TOKENS} words and signs in a line."
        raise source.error(tokens[0].at, message)
    if len(tokens) > 2 and tokens[1].text == ")" and len(tokens[0].text) < 3:
        tokens = tokens[2:]  # a label, as in `a) Left`
    if sum(DEPTH_CHANGE.get(token.text, 0) for token in tokens):
        raise source.error(tokens[0].at, "expected each bracket in this line to have its partner.")


def _read_last_numbers(source: Source, nodes: list[Draft], below_chance: set[Draft]) -> None:
    """Where leaves are typed as `U 2`, read an inner `S 9` or `S (9)` as a static value.

    `Move 1` and `Move 2` are names, because they start with the same word.
    """
    inner = [node for node in nodes if node.children]
    numbered = {}
    for node in inner:
        found = re.fullmatch(r"(.+?) ?[ (\[]([^\s()\[\]]+)[)\]]?", node.name)
        if found and not node.has_value and node not in below_chance:
            match words_of(found[2]):
                case [Token(TokenKind.NUMBER) as number] if not is_probability(number):
                    numbered[node] = found[1], Token(TokenKind.NUMBER, number.text, node.at)
    uses = Counter(name for name, _ in numbered.values())
    are_values = len(uses) >= max(2, len(inner) - 1, len(numbered))
    leaves_have_names = any(node.name for node in nodes if not node.children)
    for node, (name, number) in numbered.items():
        if are_values:
            node.name = name
            _take_value(source, node, [number])
        elif leaves_have_names and uses[name] == 1 and node.kind is None and node is not nodes[0]:
            if len(node.children) == 1:
                raise source.error(node.drafts[0].at, TOO_FAR)
            message = "this is read as a name with no value, because the next line is indented."
            source.notice(node.at, message, once="number as a name")


def _check_static_values(source: Source, nodes: list[Draft], lines: list[list[Token]]) -> None:
    """Refuse a static value that may be a leaf, with a wrongly indented line after it."""
    indents = {node: len(line[0].text) for node, line in zip(nodes, lines, strict=True)}
    steps = {node: indents[node.drafts[0]] - indents[node] for node in nodes if node.children}
    static = [node for node in steps if node.has_value]
    others_have_none = any(not node.has_value for node in steps if node is not nodes[0])
    widest = max(steps.values(), default=0)
    for node in static:
        if node.kind is not None or node is nodes[0]:
            continue
        is_unusual = len(node.children) == 1 and (others_have_none or len(static) == 1)
        if is_unusual or steps[node] == 1 < widest:
            raise source.error(node.drafts[0].at, TOO_FAR)
        if others_have_none:
            message = "this is read as a static value, because the next line is indented below it."
            source.notice(node.at, message, once="static")


def _link(source: Source, lines: list[list[Token]]) -> list[Draft]:
    """Make a node for each line, as a child of the nearest line above that has less indent."""
    nodes: list[Draft] = []
    path: list[tuple[Draft, str]] = []
    for line in lines:
        node, indent = Draft(at=line[1].at), re.sub(r"[^\t]", " ", line[0].text)
        sibling_indent = indent
        while path and len(path[-1][1]) >= len(indent):
            sibling_indent = path.pop()[1]
        if nodes and not path:
            message = "expected an indent: a tree has one root, with its children indented below."
            raise source.error(node.at, f"{message} Or type lists, as in [[3, 12], [2, 4]].")
        if path and (sibling_indent != indent or not indent.startswith(path[-1][1])):
            raise source.error(
                node.at, "expected the indent of a line above. Use only spaces, or only tabs."
            )
        if len(path) > MAX_DEPTH:
            raise source.too_deep()
        if path:
            path[-1][0].children.append(node)
        nodes.append(node)
        path.append((node, indent))
    return nodes


def _without_search_notes(node: Draft, tokens: list[Token]) -> list[Token]:
    """Remove what `minimaze tree` adds to a line: a cross, an arrow, α, β and a worked value."""
    if tokens[0].text in ("✗", "X") and tokens[-1].text == "examined":
        tokens = tokens[1:]
    for place, (before, token) in enumerate(pairwise(tokens), start=1):
        is_apart = token.at > before.end + 1
        if token.text in ("↑", "^") or (is_apart and token.text in ("α", "alpha", "never", "best")):
            tokens = tokens[:place]
            break
    is_ours = any(token.text in (*SHAPES, "MAX", "MIN", "CHANCE") for token in tokens)
    start = max((start for start, end in _brackets(tokens) if end == len(tokens)), default=0)
    if is_ours and start and tokens[start].at > tokens[start - 1].end + 1:
        if node.children:
            return tokens[:start]
        if "=" in (each.text for each in tokens[start:]):  # (y = 3) is the unknown y
            return tokens[: start + 2] + tokens[-1:]
    return tokens


def _brackets(tokens: list[Token]) -> Iterator[tuple[int, int]]:
    """Yield the start and the end of each outermost pair of brackets."""
    depth = start = 0
    for place, token in enumerate(tokens):
        if token.text in CLOSERS:
            start, depth = start if depth else place, depth + 1
        elif depth and token.text in CLOSERS.values():
            depth -= 1
            if not depth:
                yield start, place + 1


def _find(tokens: list[Token], *signs: str) -> list[int]:
    """Return the indexes of these signs, ignoring any inside brackets."""
    places = [place for place, token in enumerate(tokens) if token.text in signs]
    return [p for p in places if not any(start < p < end for start, end in _brackets(tokens))]


def _read_line(source: Source, node: Draft, tokens: list[Token]) -> list[Token]:
    """Give the node its kind, its move and any `= VALUE`. Return the tokens that are left."""
    for start, end in reversed(list(_brackets(tokens))):
        inside = tokens[start + 1 : end - 1]
        if (kind := kind_named(joined(inside))) is not None:
            if node.kind not in (None, kind):
                raise source.error(node.at, "expected one kind for this node, as in 'B (min)'.")
            node.kind = kind
        elif [each.text for each in inside[:2]] != ["h", "="] or not _take_value(
            source, node, inside[2:]
        ):
            continue
        del tokens[start:end]
    for shape in [token for token in tokens if token.text in SHAPES]:
        node.kind = kind_named(shape.text) if node.kind is None else node.kind
        tokens.remove(shape)
    if tokens and tokens[-1].text == ":" and not (len(tokens) == 2 and is_probability(tokens[0])):
        del tokens[-1]
    for place in _find(tokens, ":", "->", "→")[:1]:
        node.move, tokens = joined(tokens[:place]), tokens[place + 1 :]
    for place in _find(tokens, "="):
        before, after = tokens[:place], tokens[place + 1 :]
        if _starts_probability(before, after):
            continue
        size = next((end for start, end in _brackets(after) if not start), 1)
        is_alone = not split_probability(joined(after[size:]))[1]  # only a probability may follow
        if (
            is_alone
            and not (node.children and unknown_named(joined(after)))
            and _take_value(source, node, after[:size])
        ):
            return before + after[size:]
        if not node.children or after[size:] or (before and kind_named(joined(after)) is not None):
            raise source.error(
                tokens[place].end, "expected a number, as in 'D = 3', or an unknown such as x."
            )
    return tokens


def _starts_probability(before: list[Token], after: list[Token]) -> bool:
    """Say whether an `=` starts a probability, as in `F p=0.7`. `P = 3` is a leaf called P."""
    if not (before and after and before[-1].text.lower() in P_WORDS):
        return False
    return len(after) > 1 or (
        len(before) > 1 and before[-1].text != "P" and is_probability(after[0])
    )


def _take_value(source: Source, node: Draft, tokens: list[Token]) -> bool:
    """Set the node's value from a number, an unknown or payoffs. Return False for other tokens."""
    inside = [token for token in tokens[1:-1] if token.text not in ",;"]
    is_bracketed = len(inside) > 1 and CLOSERS.get(tokens[0].text) == tokens[-1].text
    if is_bracketed and all(token.kind is TokenKind.NUMBER for token in inside):
        node.value = tuple(number_of(source, token) for token in inside)
    elif len(tokens) == 1 and tokens[0].kind is TokenKind.NUMBER:
        node.value = number_of(source, tokens[0])
    elif len(tokens) == 1 and unknown_named(tokens[0].text):
        node.unknown = unknown_named(tokens[0].text)
    else:
        return False
    node.has_value = True
    return True


def _read_inner(source: Source, node: Draft, tokens: list[Token], root: Draft) -> None:
    """Read the name of an inner node, which may turn out to be a kind or a static value."""
    if len(tokens) == 1 and tokens[0].kind is TokenKind.NUMBER and not node.has_value:
        is_all_numbers = node is root or (root.has_value and not (root.name or root.move))
        if node.kind is None and (node.move or is_all_numbers):
            _take_value(source, node, tokens)
            return
        if node.kind is None and not is_probability(tokens[0]):
            raise source.error(
                node.drafts[0].at,
                "expected no indent: the line above is only a value, which makes it a leaf. "
                "Write '1 (max)' to name a node by a number, or 'B = 1' for a static value.",
            )
    node.name = joined(_without_bare_kind(node, tokens))
    for start, end in _brackets(tokens) if node.kind is None else ():
        word = joined(tokens[start + 1 : end - 1])
        if split_probability(word)[1][:1].isalpha():
            raise unknown_kind(source, tokens[start].at, word)


def _without_bare_kind(node: Draft, tokens: list[Token]) -> list[Token]:
    """Read a kind that has no brackets, as in `chance`, `MIN B` or `B min node`."""
    name = split_probability(joined(tokens))[1]
    words = [word for word in re.findall(r"[^\s<>]+", name) if word.lower() != "node"]
    is_seat = isinstance(node.kind, int)  # our own drawings then have MAX for the triangle
    for word in words[-1:] + words[:1] if node.kind is None or is_seat else ():
        if BARE_KIND.fullmatch(word):
            node.kind = node.kind if is_seat else kind_named(word)
            return [
                token for token in tokens if token.text != word and token.text.lower() != "node"
            ]
    if (
        node.kind is None
        and isinstance(kind_named(name), Player)
        and name.lower() not in ("die", "mini")
    ):
        node.kind = kind_named(name)
    return tokens


def _read_leaf(
    source: Source, node: Draft, tokens: list[Token], uses_equals: bool, is_below_chance: bool
) -> bool:
    """Read a leaf that has no `=`: a value alone, `D (3)`, or `D 3` if no other leaf has `=`."""
    is_name = (
        len(tokens) == 1
        and tokens[0].kind is TokenKind.WORD
        and tokens[0].text != tokens[0].text.lower()
    )
    if (node.move or not is_name) and _take_value(source, node, tokens):
        return True
    start = max((start for start, end in _brackets(tokens) if end == len(tokens)), default=None)
    if start is not None:
        name, value = tokens[:start], tokens[start + 1 : -1]
        if len(value) > 1:
            value = tokens[start:]
    else:
        name, value = tokens[:-1], tokens[-1:]
        is_apart = name and (name[-1].end < value[0].at or name[-1].text == ",")
        if (
            uses_equals
            or not is_apart
            or (value[0].kind is TokenKind.WORD and value[0].text not in "xyz")
        ):
            return False
    name = _without_bare_kind(node, name)
    if (
        start is not None
        and is_below_chance
        and node.kind is None
        and is_probability(tokens[start + 1])
        and len(value) == 1
    ):
        return False  # in `D (0.4)` the value is missing
    if start is None and name and name[-1].text in MINUS:
        return False  # `D - 3` may mean 3 or -3
    last = [token for token in name if token.text != ","][-1:]
    if (
        last
        and last[0].kind is TokenKind.NUMBER
        and node.kind is None
        and not (is_probability(last[0]) and (name[1:] or is_below_chance))
    ):
        return False  # two numbers, as in `3 4` and `D 3 0.4`
    node.name = joined(name).removesuffix(",")
    return _take_value(source, node, value)
