"""Reading a typed tree, in whichever notation it is.

tokens.py splits the text into tokens. outline.py reads an outline, and scripts.py reads anything
in brackets. Both return a `Draft`, which finish.py checks and turns into a tree.
"""

import re
from collections.abc import Sequence
from dataclasses import replace

from minimaze.errors import LimitError, MinimazeError
from minimaze.search import Player
from minimaze.search.solver import MAX_NODES
from minimaze.trees.notations.brackets import statements
from minimaze.trees.notations.finish import finish
from minimaze.trees.notations.outline import read_outline
from minimaze.trees.notations.scripts import IGNORED, SKIPPED_BLOCKS, read_script
from minimaze.trees.notations.tokens import CLOSERS, Token, TokenKind, tokenize
from minimaze.trees.source import Source
from minimaze.trees.tree import Tree

MAX_TREE_BYTES = 20_000_000
LONGEST_TEXT = 2_000_000  # characters, in any notation but plain nested lists
FENCE = re.compile(r"^```\w* *$", re.MULTILINE)  # around a tree that was pasted from Markdown
LISP = re.compile(r"^'\([^,;\n]*(;.*)?$", re.MULTILINE)  # there, `;` starts a comment


def parse_tree(
    text: str,
    root: Player | None = None,
    *,
    name: str = "the tree",
    max_nodes: int = MAX_NODES,
    payoffs: bool = False,
    shape: Sequence[int] | None = None,
) -> Tree:
    """Read a tree typed as nested lists, an outline, a drawing, Python or JSON.

    `root` moves first (by default MAX), and errors cite `name`. With `payoffs`, each leaf is a
    tuple with a number for each player, for `maxn`. With `shape`, the text is a row of leaves,
    and `shape` gives the number of children at each level.

    >>> tree = parse_tree("max(min(3, 12), min(2, 4))")
    >>> [leaf.utility() for leaf in tree.result(0).children]
    [3, 12]
    """
    return read_tree(Source(text, name, max_nodes), root, payoffs, shape)


def read_tree(
    source: Source, root: Player | None, payoffs: bool, shape: Sequence[int] | None = None
) -> Tree:
    """Read a tree as `parse_tree` does, and add any notices to `source`."""
    text = re.sub("\r\n?", "\n", source.text.removeprefix("\ufeff"))
    if LISP.search(text):
        text = text.replace(";", "#")
    source = replace(source, text=FENCE.sub("", text))
    _check_size(source)
    lines = list(statements(tokenize(source.text)))
    if not lines:
        raise source.error(0, "expected a tree, such as [[3, 12, 8], [2, 4, 6]].")
    if _is_outline(lines):
        return finish(source, read_outline(source, lines), root, payoffs, shape)
    try:
        top = read_script(source, lines)
    except RecursionError:  # as in `a = [a]`
        raise source.too_deep() from None
    return finish(source, top, root, payoffs, shape)


def read_shape(text: str) -> tuple[int, ...]:
    """Read the number of children at each level, as in `2x3x2`."""
    words = re.split(r"[xX×*,\s]+", text.strip())
    if not all(re.fullmatch("[1-9][0-9]{0,5}", word) for word in words):
        raise MinimazeError(f"a shape gives the children at each level, as in 2x3x2, not {text!r}.")
    return tuple(map(int, words))


def _check_size(source: Source) -> None:
    """Refuse a text that is clearly too large, before reading it. Nodes are counted later."""
    text, most = re.sub("#.*", "", source.text).strip(), source.max_nodes
    is_plain_lists = not (text[:1].isalpha() or re.search("[\"':=▲▼●]", text))
    if is_plain_lists:  # each word is a leaf
        pieces = re.sub(r"[,;()\[\]{}]", " ", text).split(maxsplit=most)
        if len(pieces) >= most > 1:
            raise source.too_large()
    elif len(text) > LONGEST_TEXT:
        if text.count("\n") >= most:
            raise source.too_large()
        raise LimitError(
            f"{source.name} is over the limit of {LONGEST_TEXT:,} characters. "
            "Type it as nested lists of numbers, which may be longer."
        )


def _is_outline(lines: list[list[Token]]) -> bool:
    """Say whether the second line is indented below the first, which is not code or a list."""
    if len(lines) < 2 or len(lines[1][0].text) <= len(lines[0][0].text):
        return False
    first = lines[0][1:]
    is_list = first[0].text in CLOSERS and any(token.kind is TokenKind.NUMBER for token in first)
    is_code = first[0].text in (*IGNORED, *SKIPPED_BLOCKS) and first[-1].text == ":"
    return not (is_list and first[1].kind is not TokenKind.WORD) and not is_code
