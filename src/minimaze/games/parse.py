"""Reading a typed tree in either of its two forms."""

import re

from minimaze.games.nested import read_nested
from minimaze.games.outline import KIND, LINE, read_outline
from minimaze.games.source import Source
from minimaze.games.tree import Tree, name_nodes
from minimaze.search import MAX, Player
from minimaze.search.solver import MAX_NODES

MAX_TREE_BYTES = 20_000_000
ASSIGNMENT = re.compile(r"\w+\s*=\s*(?=[\[({])")  # as in `tree = [[1, 2], [3, 4]]`


def parse_tree(
    text: str, root: Player | None = None, *, name: str = "the tree", max_nodes: int = MAX_NODES
) -> Tree:
    """Nested lists or an outline. `root` moves first (by default MAX); errors cite `name`."""
    source = Source(text.removeprefix("\ufeff").replace("\r\n", "\n"), name, max_nodes)
    first = LINE.search(source.text)
    if not first:
        raise source.error(0, "expected a tree, such as [[3, 12, 8], [2, 4, 6]].")
    start = first.start(2)
    if assignment := ASSIGNMENT.match(source.text, start):
        start = assignment.end()
    is_list = source.text[start] in "[({" and not KIND.match(first[2])
    if is_list or not LINE.search(source.text, first.end()):
        return name_nodes(read_nested(source, start, root or MAX))
    return name_nodes(read_outline(source, root))
