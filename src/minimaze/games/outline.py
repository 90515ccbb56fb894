"""Reading a tree typed as an indented outline, each line `MOVE: NAME (KIND) = VALUE`."""

import re
from dataclasses import dataclass
from fractions import Fraction
from itertools import islice

from minimaze.games.source import NUMBER, Source
from minimaze.games.tree import Tree, rival
from minimaze.search import CHANCE, MAX, Player
from minimaze.search.solver import MAX_DEPTH

LONGEST_LINE, LONGEST_NAME = 1_000, 80
LINE = re.compile(r"^([^\S\n]*)([^\s#].*)", re.MULTILINE)
BULLET = re.compile(r"[-*•]\s+")
MOVE = re.compile(r"(.+?)\s*(?::|\s->|→)\s*(?=\S)")
VALUE = re.compile(rf"(?:^|\s*=\s*)({NUMBER})$")
KIND = re.compile(r"(?i)[(\[](max|min|chance)[)\]]")
BARE_KIND = re.compile(r"(?i)(?<!\S)(max|min|chance)$|^(max|min|chance)(?!\S)")
PROBABILITY = re.compile(
    r"(?:^|(?<=[\s(\[=]))([0-9]{1,9}/0*[1-9][0-9]{0,8}|[0-9]{0,9}\.?[0-9]{1,20})( ?%)?(?=$|[\s)\]])"
)
ROUNDING = Fraction(1, 100)  # so that three branches of 0.33 are thirds


@dataclass(slots=True)
class _Line:
    node: Tree
    indent: str
    at: int
    end: int
    kind: Player | None
    has_value: bool
    turn: Player = MAX  # who moves at the next node that does not say


def read_outline(source: Source, root: Player | None) -> Tree:
    if next(islice(LINE.finditer(source.text), source.max_nodes, None), None):
        raise source.too_large()
    rows = list(LINE.finditer(source.text))
    bulleted = all(BULLET.match(row[2]) for row in rows[1:])
    top = _read_line(source, rows[0], bulleted)
    if root and top.kind not in (None, CHANCE, root):
        raise source.error(top.at, f"this root is not {root.name}. Change it, or drop --root.")
    _take_turn(top, root or MAX)
    path = [top]
    for row in rows[1:]:
        line = _read_line(source, row, bulleted)
        closed = None
        while path and len(path[-1].indent) >= len(line.indent):
            closed = _close(source, path.pop())
        if not path:
            raise source.error(line.at, "expected an indent: a tree has one root.")
        parent = path[-1]
        if not line.indent.startswith(parent.indent) or (closed and closed.indent != line.indent):
            message = "expected the indent of a line above. Use only spaces, or only tabs."
            raise source.error(line.at, message)
        if parent.has_value:
            message = "expected no indent: the line above has a value, which makes it a leaf."
            if not parent.node.name:
                message += " To name a node by a number, write its kind too, as in '1 (max)'."
            raise source.error(line.at, message)
        if len(path) > MAX_DEPTH:
            raise source.too_deep()
        _take_turn(line, parent.turn)
        parent.node.children.append(line.node)
        path.append(line)
    for line in reversed(path):
        _close(source, line)
    if top.node.move:  # no move leads to a root, so these lines are NAME: KIND and NAME: VALUE
        for node in top.node.walk():
            if not node.name and node.chance is None:
                node.name, node.move = node.move, ""
        top.node.move = ""
    return top.node


def _take_turn(line: _Line, turn: Player) -> None:
    line.node.player = line.kind or turn
    line.turn = turn if line.kind is CHANCE else rival(line.node.player)


def _read_line(source: Source, row: re.Match[str], bulleted: bool) -> _Line:
    text, at = row[2].partition(" # ")[0].rstrip(), row.start(2)
    end, node, kind = at + len(text), Tree(), None
    if len(text) > LONGEST_LINE:
        raise source.error(at, f"expected a line of at most {LONGEST_LINE:,} characters.")
    text = " ".join(text.removesuffix(":").split())
    if bulleted and (bullet := BULLET.match(text)):
        text = text[bullet.end() :]
    if move := MOVE.match(text):
        node.move, text = move[1], text[move.end() :]
    if value := VALUE.search(text):
        node.value, text = source.number(value[1], end - len(value[1])), text[: value.start()]
    if marked := KIND.search(text) or (not value and BARE_KIND.search(text)):
        kind = Player(marked[marked.lastindex or 0].lower())
        text = text[: marked.start()] + text[marked.end() :]
    node.name = text.strip()
    if max(len(node.name), len(node.move)) > LONGEST_NAME:
        raise source.error(at, f"expected a name of at most {LONGEST_NAME} characters.")
    return _Line(node, row[1], at, end, kind, bool(value))


def _close(source: Source, line: _Line) -> _Line:
    """Check a node once all its children are known."""
    if not line.node.children and not line.has_value:
        if "=" in line.node.name:
            raise source.error(source.text.rindex("=", 0, line.end) + 1, "expected a number.")
        if re.fullmatch(rf"{NUMBER}([\s,;]+{NUMBER})+", line.node.name):
            raise source.error(line.end, "expected one leaf a line, or brackets round each row.")
        raise source.error(line.end, "expected '= NUMBER' here, or indented children below.")
    if line.node.children and line.node.player is CHANCE:
        _share_out(source, line)
    return line


def _share_out(source: Source, line: _Line) -> None:
    """Give a chance node's branches the probabilities in their names. With none, all are equal."""
    children = line.node.children
    found = [PROBABILITY.findall(child.move) for child in children]
    if not any(found):
        return
    if not all(found):
        message = "expected a probability on every branch of this node, as in '0.5: 7', or on none."
        raise source.error(line.at, message)
    chances = [Fraction(each[-1][0]) / (100 if each[-1][1] else 1) for each in found]
    total = sum(chances, Fraction())
    if abs(total - 1) > ROUNDING:
        message = f"expected its branches' probabilities to add up to 1, not {float(total):g}."
        raise source.error(line.at, f"{message} Each is the last number before the colon.")
    for child, chance in zip(children, chances, strict=True):
        child.chance = chance / total
