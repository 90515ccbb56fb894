"""Reading a tree typed as nested lists: `[[3, 12, 8], [2, 4, 6]]`, or `((3 12 8) (2 4 6))`."""

import re

from minimaze.errors import MinimazeError
from minimaze.search import Player
from minimaze.search.solver import MAX_DEPTH
from minimaze.trees.notations.draft import QUANTITY, Draft, kind_named, quantity, unknown_named
from minimaze.trees.notations.named import give_word, settle_named_lists
from minimaze.trees.source import Source

CLOSERS = {"[": "]", "(": ")", "{": "}"}
NAME = re.compile(r"[^\W\d]\w*")
COMMENT = re.compile(r"#.*")
_PART = r"[^\s,;#()\[\]{}]"  # of a number or a name
TOKEN = re.compile(rf"#.*|(?P<number>{QUANTITY})(?!{_PART})|{_PART}+|\S")
# In `[1,5 2,5]` the commas may be decimal points.
DECIMAL_COMMA = re.compile(
    rf"(?<![0-9.,])[0-9]+(,)[0-9]+(?:[ \t]+|[ \t]*;[ \t]*){_PART}"
    r"|[0-9](?:[ \t]+|[ \t]*;[ \t]*)[^\s,;#()\[\]{}0-9]?[0-9]+(,)[0-9]+(?![0-9.,])"
)
# In `3,12; 2,4` and `3,12 2,4` the wider gaps may part groups.
GROUP_GAP = re.compile(
    rf"[0-9](?:[, \t]+{_PART}+\s*(;)|\s*(;)\s*{_PART}+[, \t]|, ?{_PART}+(\s)\s*{_PART}+,)\s*{_PART}"
)
# In `[1,000, 2,500]` the close commas may be inside numbers.
CLOSE_COMMA = re.compile(r"[0-9](,)(?:[0-9]+, +-?[0-9]+,[0-9]|0[0-9]{2})")
_SPACES = str.maketrans(dict.fromkeys(",;()[]{}", " "))


def read_nested(source: Source, start: int, end: int) -> Draft:
    """Read between two offsets. The outermost brackets may be left out."""
    if (size := _count_nodes(source, start, end)) > source.max_nodes:
        raise source.too_large()
    outside = Draft(at=start)
    open_lists = [(outside, "", start)]
    heads: dict[Draft, str] = {}
    after_item = False
    for token in TOKEN.finditer(source.text, start, end):
        word, at = token[0], token.start()
        parent, closer, _ = open_lists[-1]
        if token["number"]:
            parent.children.append(Draft(value=quantity(source, word, at), at=at, has_value=True))
        elif word in CLOSERS:
            if len(open_lists) > MAX_DEPTH:
                raise source.too_deep()
            parent.children.append(Draft(at=at, bracket=word))
            open_lists.append((parent.drafts[-1], CLOSERS[word], at))
        elif word == closer and parent.children:
            open_lists.pop()
        elif word.startswith("#"):
            continue
        elif word not in (",", ";") or not after_item:
            unknown, is_head = unknown_named(word), bool(closer and not parent.children)
            if is_head and NAME.fullmatch(word):
                heads[parent] = word
            elif not unknown or source.text[at - 1 : at] == ")":  # (3,4)B would be a name
                raise _unexpected(source, at, word, closer if parent.children else "")
            parent.children.append(Draft(unknown=unknown, at=at, has_value=True))
        after_item = word not in (",", ";", *CLOSERS)
    if len(open_lists) > 1:
        innermost, closer, opened = open_lists[-1]
        column = opened - source.text.rfind("\n", 0, opened)
        line = source.text.count("\n", 0, opened) + 1
        wanted = f"{closer!r} to close" if innermost.children else "a number in"
        message = f"expected {wanted} the list that opens at line {line}, column {column}."
        raise source.error(len(source.text.rstrip()), message)
    _check_commas(source, start)
    top = outside.drafts[0] if len(outside.children) == 1 else outside
    if top is outside:
        top.bracket = "["
        if size == source.max_nodes:  # the root, whose brackets were left out, makes one more
            raise source.too_large()
    if heads:
        _read_heads(source, top, heads)
    elif _may_have_static_values(top):
        message = "each list's first number is read as a leaf. Type static values as in 'B = 9'."
        source.notice(top.drafts[0].at, message)
    return top


def _may_have_static_values(top: Draft) -> bool:
    """As in [0, [9, [2], [7]], [4, [5], [6]]], where each list is a value and then its children."""
    lists = [top]
    for node in lists:
        below = node.drafts[1:]
        if not node.children or node.drafts[0].children or not all(c.children for c in below):
            return False
        lists += below
    return len(lists) > 2


def _unexpected(source: Source, at: int, word: str, closer: str) -> MinimazeError:
    expected = f"a number, a list or {closer!r}" if closer else "a number or a list"
    example = "A tree looks like [[3, 12], [2, x]], or with names ['A', ['B', 3, 12], ('C', 2)]."
    return source.error(at, f"expected {expected}, not {word[:20]!r}. {example}")


def _count_nodes(source: Source, start: int, end: int) -> int:
    """Count without building anything, so that a refusal is quick."""
    text = COMMENT.sub("", source.text[start:end])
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
    if found := CLOSE_COMMA.search(text, start):
        source.notice(found.start(1), "this comma is read as parting two leaves.")
    if found := GROUP_GAP.search(text, start):
        raise source.error(
            found.start(found.lastindex or 0),
            "does a new group start here? Put brackets round each group, as in [[3,12],[2,4]], "
            "or part all the numbers of a list in the same way.",
        )


def _read_heads(source: Source, top: Draft, heads: dict[Draft, str]) -> None:
    """A word that starts a list is a kind, a name or an unknown leaf."""
    lists = [node for node in top.all_drafts() if node.bracket and not _is_lone_number(node)]
    words = {node: word for node, word in heads.items() if not _is_kind(word)}
    are_names = len(heads) == len(lists) > 1
    if are_names and words and all(unknown_named(word) for word in words.values()):
        if len(words) < len(lists):
            are_names = False
        elif not all(word.isupper() for word in words.values()):
            raise source.error(
                top.drafts[0].at,
                "is this a node's name, or an unknown leaf? Put names in quotes, as in "
                "['a', ['b', 3, 4]], or type unknowns in an outline, as in 'D = x'.",
            )
    for node, word in heads.items():
        if (are_names or _is_kind(word)) and len(node.children) > 1:
            give_word(node, word)
            del node.children[0]
        elif not node.children[0].unknown:
            raise _unexpected(source, node.drafts[0].at, word, CLOSERS.get(node.bracket, ""))
    for node in filter(_is_lone_number, list(top.all_drafts()) if are_names and words else ()):
        node.take_value(node.drafts.pop())
    settle_named_lists(source, top)


def _is_lone_number(node: Draft) -> bool:
    """A leaf as LaTeX's forest writes it: [B [3] [4]]."""
    return len(node.children) == 1 and node.drafts[0].is_bare and not node.children[0].unknown


def _is_kind(word: str) -> bool:
    return isinstance(kind_named(word), Player)
