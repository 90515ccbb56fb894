"""Reading a tree typed as an indented outline, each line `MOVE: NAME (KIND) = VALUE`."""

import re
from dataclasses import dataclass
from itertools import islice

from minimaze.search import CHANCE, Player
from minimaze.search.solver import MAX_DEPTH
from minimaze.trees.notations.draft import (
    QUANTITY,
    Draft,
    kind_named,
    quantity,
    unknown_kind,
    unknown_named,
)
from minimaze.trees.notations.drawing import as_outline
from minimaze.trees.notations.probabilities import FIGURE, P_EQUALS, read_figure
from minimaze.trees.source import LINE, Source

LONGEST_LINE = 1_000
BULLET = re.compile(r"[-*•+]\s+")
MOVE = re.compile(r"(.+?) ?(?::| ->|→)(?![^(]*\)) ?(?=\S)")
BRACKETED = re.compile(r"[(\[{<] ?([^\W\d][\w ,'-]*?) ?[)\]}>]")
FIRST_OF_SEVERAL = re.compile(r"([(\[])(\w+)[,;] ?")  # as in (min, p=0.5)
SHAPE = re.compile("[▲△▼▽●○◯]")
BARE_KIND = r"max|min|chance|m(?:ax|in)imi[sz]er|expect(?:ation|imax)?"
AT_AN_END = re.compile(
    rf"(?i)(?<!\S)(?:type ?= ?)?({BARE_KIND})(?: node)?$|^({BARE_KIND})(?: node)?(?!\S)"
)
STATIC = re.compile(r" ?[(\[](?:h|static|eval|value) ?[=:] ?(\([^()]*\)|[^()\[\]]*)[)\]]")
PAYOFFS = re.compile(rf"[(\[<] ?{QUANTITY}(?:(?: ?[,;] ?| ){QUANTITY})+ ?[)\]>]")
INFINITY = re.compile(r"""(?a)(-?)(?:float\(['"]([-+]?inf)(?:inity)?['"]\)|(?:math|np)\.(inf))""")
# The probability in `F p=0.7 = 8`, `F = 8, p=0.7` and `F = 8 (0.7)`.
NAMED_PROBABILITY = re.compile(rf"(?:, ?)?([(\[])?{P_EQUALS}({FIGURE})(?(1)[)\]])(?=$|[ ,:=])")
LAST_PROBABILITY = re.compile(rf"(?:^|=) ?{QUANTITY}(,? [(\[]({FIGURE})[)\]])$")
# The value in `D (3)`, `D (3, 5)`, `D, 3` and `D 3`.
LAST_VALUE = re.compile(r"(.*?)(?: ?([(\[][^()\[\]]*[)\]])|,? (\S+))")


@dataclass(slots=True)
class _Line:
    node: Draft
    indent: str
    end: int
    written: str = ""  # its value, as typed
    parent: Draft | None = None


def read_outline(source: Source) -> Draft:
    if next(islice(LINE.finditer(source.text), 2 * source.max_nodes, None), None):
        raise source.too_large()
    rows = list(islice(LINE.finditer(as_outline(source)), source.max_nodes + 1))
    if len(rows) > source.max_nodes:
        raise source.too_large()
    if not rows:
        raise source.error(0, "expected a node on each line, as in 'B (min)' or 'D = 3'.")
    bulleted = all(BULLET.match(row[2]) for row in rows[1:])
    lines = [_read_line(source, row, bulleted) for row in rows]
    _link(source, lines)
    leaves = [line for line in lines if not line.node.children]
    uses_equals = any(line.node.has_value and line.node.name for line in leaves)
    for line in lines:
        if line.node.children:
            _settle_inner(source, line, lines[0].node)
        elif not line.node.has_value:
            _settle_leaf(source, line, uses_equals)
    if not uses_equals and all(line.node.name for line in leaves):
        _take_last_numbers(source, [line for line in lines if line.node.children])
    return lines[0].node


def _link(source: Source, lines: list[_Line]) -> None:
    path = lines[:1]
    for line in lines[1:]:
        closed = None
        while path and len(path[-1].indent) >= len(line.indent):
            closed = path.pop()
        if not path:
            message = "expected an indent: a tree has one root, with its children indented below."
            if re.fullmatch(rf"{QUANTITY}([\s,;]+{QUANTITY})+", lines[0].node.name):
                message = "expected brackets round each row."
            raise source.error(line.node.at, f"{message} Or type lists, as in [[3, 12], [2, 4]].")
        parent = path[-1]
        if not line.indent.startswith(parent.indent) or (closed and closed.indent != line.indent):
            message = "expected the indent of a line above. Use only spaces, or only tabs."
            raise source.error(line.node.at, message)
        if len(path) > MAX_DEPTH:
            raise source.too_deep()
        parent.node.children.append(line.node)
        line.parent = parent.node
        path.append(line)


def _read_line(source: Source, row: re.Match[str], bulleted: bool) -> _Line:
    text, node = row[2].partition(" # ")[0].rstrip(), Draft(at=row.start(2))
    line = _Line(node, row[1], node.at + len(text))
    if len(text) > LONGEST_LINE:
        raise source.error(node.at, f"expected a line of at most {LONGEST_LINE:,} characters.")
    is_label = text.endswith(":")
    text = " ".join(text.removesuffix(":").split())
    if bulleted and (bullet := BULLET.match(text)):
        text = text[bullet.end() :]
    text = _take_marks(source, line, text)
    if move := MOVE.match(text):
        node.move, text = move[1], text[move.end() :]
    text = _take_probability(node, text)
    name, equals, written = text.rpartition("=")
    if (equals or not unknown_named(text)) and _take_value(source, line, written.strip()):
        text = name.removesuffix(":")
        if not equals and not node.move and is_label and _is_probability(line.written):
            node.move, node.has_value = line.written, False
    if node.kind is None and not node.has_value:
        text = _take_bare_kind(node, text)
    node.name = text.strip()
    return line


def _take_marks(source: Source, line: _Line, text: str) -> str:
    """Take out a kind such as `(min)` or `▼`, and a static value such as `[h=9]`."""
    if (first := FIRST_OF_SEVERAL.search(text)) and kind_named(first[2]) is not None:
        text = text.replace(first[0], f"({first[2]}) {first[1]}", 1)
    for found in (*BRACKETED.finditer(text), *SHAPE.finditer(text)):
        if (kind := kind_named(found[found.lastindex or 0])) is None:
            continue
        if line.node.kind not in (None, kind) and found.re is BRACKETED:
            raise source.error(line.node.at, "expected one kind for this node, as in 'B (min)'.")
        line.node.kind = kind if line.node.kind is None else line.node.kind
        text = text.replace(found[0], " ", 1)
    if (static := STATIC.search(text)) and _take_value(source, line, static[1]):
        text = text.replace(static[0], "", 1)
    return " ".join(text.split()).replace(" :", ":")


def _take_bare_kind(node: Draft, text: str) -> str:
    if isinstance(kind := kind_named(text), Player) and text.lower() not in ("die", "mini"):
        node.kind = kind
        return "" if AT_AN_END.fullmatch(text) else text
    if found := AT_AN_END.search(text):
        node.kind = kind_named(found[found.lastindex or 0])
        return text[: found.start()] + text[found.end() :]
    return text


def _is_probability(word: str) -> bool:
    return bool(re.fullmatch(FIGURE, word)) and not word.isdigit() and read_figure(word) <= 1


def _take_probability(node: Draft, text: str) -> str:
    """Take out a probability that would be mistaken for the value, or would hide it."""
    if found := NAMED_PROBABILITY.search(text):
        before, after = text[: found.start()], text[found.end() :]
        is_plain = before and _is_probability(found[2]) and "P" not in found[0]
        if after or found[1] or "=" in before or is_plain:  # but `P = 3` is a leaf called P
            node.chance = read_figure(found[2])
            return f"{before.strip()} {after.strip(' ,')}".strip()
    if (found := LAST_PROBABILITY.search(text)) and _is_probability(found[2]):
        node.chance = read_figure(found[2])
        return text[: found.start(1)]
    return text


def _take_value(source: Source, line: _Line, word: str) -> bool:
    """Give the node the value that `word` spells, if it spells one."""
    node, at = line.node, max(line.node.at, line.end - len(word))
    if re.fullmatch(QUANTITY, word):
        node.value = quantity(source, word, at)
    elif PAYOFFS.fullmatch(word):
        node.value = tuple(quantity(source, each, at) for each in re.findall(QUANTITY, word))
    elif found := INFINITY.fullmatch(word):
        node.value = float(found[2] or found[3]) * (-1 if found[1] else 1)
    elif unknown := unknown_named(word):
        node.unknown = unknown
    else:
        return False
    node.has_value, line.written = True, word
    return True


def _settle_inner(source: Source, line: _Line, top: Draft) -> None:
    node = line.node
    if node.unknown or (isinstance(node.value, tuple) and not node.name):  # a name, such as (1, 2)
        node.name = f"{node.name} = {line.written}" if node.name else line.written
        node.unknown, node.value, node.has_value = None, 0, False
    is_named_by_number = node.kind is not None and "=" not in source.text[node.at : line.end]
    if node.has_value and not node.name and (is_named_by_number or not node.move):
        is_ordinary = top.name or top.move or not top.has_value
        if is_ordinary and not node.move and _is_probability(line.written):
            node.move, node.value, node.has_value = line.written, 0, False
        elif is_named_by_number:
            node.name, node.value, node.has_value = line.written, 0, False
        elif is_ordinary and node.kind is None:
            raise source.error(
                node.drafts[0].at,
                "expected no indent: the line above is only a value, which makes it a leaf. "
                "Write '1 (max)' to name a node by a number, or 'B = 1' for a static value.",
            )
    if node.kind is None and node.has_value:
        node.name = _take_bare_kind(node, node.name).strip()
    if node.kind is None and (found := BRACKETED.search(node.name)):
        raise unknown_kind(source, max(node.at, source.text.find(found[0], node.at)), found[1])


def _settle_leaf(source: Source, line: _Line, uses_equals: bool) -> None:
    """Find the value of a leaf that has no `= VALUE`."""
    node, text = line.node, line.node.name
    below_chance = line.parent is not None and line.parent.kind is CHANCE
    if re.fullmatch(rf"{QUANTITY}([\s,;]+{QUANTITY})+", text):
        first, *rest = text.replace(",", " ").split()
        if not (below_chance and len(rest) == 1 and _is_probability(first)):
            raise source.error(line.end, "expected one leaf a line, indented below its parent.")
    if (text.islower() or text == "?" or node.move) and _take_value(source, line, text):
        node.name = ""
        return
    if found := LAST_VALUE.fullmatch(text):
        name, bracketed, last = found.groups()
        if bracketed:  # our own drawings have (y = 3) for an unknown that was given a number
            words = [bracketed, bracketed[1:-1].partition(" = ")[0].strip()]
        else:
            words = [] if uses_equals or (unknown_named(last) and last not in "xyz") else [last]
        if bracketed and below_chance and _is_probability(words[1]) and not node.kind:
            words = []  # as in `D (0.4)`, whose value is missing
        previous = name.rpartition(" ")[2]
        is_doubtful = re.fullmatch(QUANTITY, previous) and not _is_probability(previous)
        if "=" in name or (is_doubtful and last and name != previous):  # as in `D 3 0.4`
            words = []
        if any(_take_value(source, line, word) for word in words):
            node.name = name
            return
    if "=" in text:
        at = source.text.rindex("=", 0, line.end) + 1
        raise source.error(at, "expected a number, as in 'D = 3', or an unknown such as x.")
    raise source.error(line.end, "expected '= NUMBER' here, as in 'D = 3', or children below.")


def _unbracketed(name: str) -> str:
    return re.sub(r" ?[(\[](\S+)[)\]]$", r" \1", name)


def _take_last_numbers(source: Source, inner: list[_Line]) -> None:
    """Where leaves are typed as `U 2`, an inner `S 9` has a static value, but `Node 9` has not."""
    split = [(line, *_unbracketed(line.node.name).rpartition(" ")[::2]) for line in inner]
    valued = [each for each in split if each[1] and re.fullmatch(QUANTITY, each[2])]
    if len({name for _, name, _ in valued}) >= max(2, len(inner) - 1, len(valued)):
        for line, name, word in valued:
            if not (_is_probability(word) or line.node.has_value):
                line.node.name = name
                _take_value(source, line, word)
