"""Lists that start with a name or a kind: `(A (B 3 4) (C 5 6))`, or `("U", 7)` for a leaf."""

from minimaze.trees.notations.draft import Draft, kind_named
from minimaze.trees.source import Source


def give_word(node: Draft, word: str) -> None:
    """A word at the head of a list is its kind if it names one, and else its name."""
    kind = kind_named(word)
    if kind is not None and node.kind is None and (node.name or not isinstance(kind, int)):
        node.kind = kind
    else:
        node.name = word


def settle_named_lists(source: Source, top: Draft, numbers_are_static: bool = False) -> None:
    """Tell the values of named lists from their children."""
    named = [node for node in top.all_drafts() if node.bracket and node.name]
    for node in named:
        if len(node.children) == 1 and node.drafts[0].is_bare and not node.has_value:
            node.take_value(node.drafts.pop())

    # In ("S", 9, ("U", 2), ("V", 7)), the 9 may be a leaf or the static value of S.
    inner = [node for node in top.all_drafts() if node.children]
    doubtful = [node for node in named if _has_leading_number(node)]
    bare_leaves = sum(child.is_bare for node in inner for child in node.drafts)
    if doubtful and not numbers_are_static:
        if bare_leaves > len(doubtful):
            return
        if len(doubtful) < max(2, len(inner) - 1):
            raise source.error(
                doubtful[0].drafts[0].at,
                "is this a leaf, or a static value? Name a leaf, as in ('U', 7). For static "
                "values, give every inner node one or None, as in ('R', None, ('U', 7)).",
            )
    for node in doubtful:
        node.take_value(node.drafts.pop(0))


def _has_leading_number(node: Draft) -> bool:
    if len(node.children) < 2 or node.has_value:
        return False
    return node.drafts[0].is_bare and all(child.name for child in node.children[1:])
