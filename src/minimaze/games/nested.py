"""Reading a tree typed as nested lists: `[[3, 12, 8], [2, 4, 6]]`, or `((3 12 8) (2 4 6))`."""

import re

from minimaze.games.source import NUMBER, Source
from minimaze.games.tree import Tree, rival
from minimaze.search import Player
from minimaze.search.solver import MAX_DEPTH

CLOSERS = {"[": "]", "(": ")", "{": "}"}
NAME = re.compile(r"""['"]?[^\W\d]""")
COMMENT = re.compile(r"#.*")
_PART = r"[^\s,;#()\[\]{}]"  # of a number or a name
TOKEN = re.compile(rf"#.*|(?P<number>{NUMBER})(?!{_PART})|{_PART}+|\S")
# In `[1,5 2,5]` the commas may be decimal points.
DECIMAL_COMMA = re.compile(
    rf"(?<![0-9.,])[0-9]+(,)[0-9]+(?:[ \t]+|[ \t]*;[ \t]*){_PART}"
    r"|[0-9](?:[ \t]+|[ \t]*;[ \t]*)[^\s,;#()\[\]{}0-9]?[0-9]+(,)[0-9]+(?![0-9.,])"
)
# In `3,12; 2,4` and `3,12 2,4` the wider gaps may part groups.
GROUP_GAP = re.compile(
    rf"[0-9](?:[, \t]+{_PART}+\s*(;)|\s*(;)\s*{_PART}+[, \t]|, ?{_PART}+(\s)\s*{_PART}+,)\s*{_PART}"
)
_SPACES = str.maketrans(dict.fromkeys(",;()[]{}", " "))


def read_nested(source: Source, start: int, root: Player) -> Tree:
    """Read from offset `start`. The outermost brackets may be left out."""
    if (size := _count_nodes(source, start)) > source.max_nodes:
        raise source.too_large()
    outside = Tree()
    open_lists = [(outside, "", start)]
    after_item = False
    for token in TOKEN.finditer(source.text, start):
        word, at = token[0], token.start()
        parent, closer, _ = open_lists[-1]
        if token["number"]:
            parent.children.append(Tree(value=source.number(word, at)))
        elif word in CLOSERS:
            if len(open_lists) > MAX_DEPTH:
                raise source.too_deep()
            parent.children.append(Tree())
            open_lists.append((parent.children[-1], CLOSERS[word], at))
        elif word == closer and parent.children:
            open_lists.pop()
        elif word.startswith("#"):
            continue
        elif word not in (",", ";") or not after_item:
            expected = _expected(closer if parent.children else "")
            hint = " To name nodes, type an indented outline." if NAME.match(word) else ""
            raise source.error(at, f"expected {expected}, not {word[:20]!r}.{hint}")
        after_item = word not in (",", ";", *CLOSERS)
    if len(open_lists) > 1:
        innermost, closer, opened = open_lists[-1]
        column = opened - source.text.rfind("\n", 0, opened)
        line = source.text.count("\n", 0, opened) + 1
        wanted = f"{closer!r} to close" if innermost.children else "a number in"
        message = f"expected {wanted} the list that opens at line {line}, column {column}."
        raise source.error(len(source.text.rstrip()), message)
    _check_commas(source, start)
    if len(outside.children) == 1:
        return _take_turns(source, outside.children[0], root)
    if size == source.max_nodes:  # the root, whose brackets were left out, makes one more
        raise source.too_large()
    return _take_turns(source, outside, root)


def _expected(closer: str) -> str:
    return f"a number, a list or {closer!r}" if closer else "a number or a list"


def _count_nodes(source: Source, start: int) -> int:
    """Count without building anything, so that a refusal is quick."""
    text = COMMENT.sub("", source.text[start:])
    lists = sum(map(text.count, CLOSERS))
    return lists + len(text.translate(_SPACES).split(maxsplit=source.max_nodes))


def _check_commas(source: Source, start: int) -> None:
    text = COMMENT.sub(lambda comment: " " * len(comment[0]), source.text)
    if found := DECIMAL_COMMA.search(text, start):
        raise source.error(
            found.start(found.lastindex or 0),
            "is this comma a decimal point? Write decimals as 1.5, "
            "and part all the numbers of a list in the same way.",
        )
    if found := GROUP_GAP.search(text, start):
        raise source.error(
            found.start(found.lastindex or 0),
            "does a new group start here? Put brackets round each group, as in [[3,12],[2,4]], "
            "or part all the numbers of a list in the same way.",
        )


def _take_turns(source: Source, tree: Tree, player: Player) -> Tree:
    row = [tree]
    for _ in range(MAX_DEPTH + 1):
        for node in row:
            node.player = player
        row, player = [child for node in row for child in node.children], rival(player)
    if row:
        raise source.too_deep()
    return tree
