"""Leaves with a payoff for each player. In nested lists they look like one more level."""

from minimaze.trees.notations.draft import Draft
from minimaze.trees.source import Source


def _is_group(node: Draft) -> bool:
    """A list of two or more numbers and nothing else."""
    if not node.bracket or node.kind is not None or node.has_value or len(node.children) < 2:
        return False
    return all(
        leaf.is_bare and not (leaf.move or leaf.unknown or isinstance(leaf.value, tuple))
        for leaf in node.drafts
    )


def as_payoffs(node: Draft) -> Draft:
    """Make a list of numbers one leaf."""
    if _is_group(node):
        node.value = tuple(leaf.value for leaf in node.children)
        node.children, node.has_value = [], True
    return node


def fold_payoffs(source: Source, top: Draft) -> None:
    """Read each innermost list as one leaf."""
    is_marked = _looks_like_payoffs(top)
    groups = [node for node in top.all_drafts() if _is_group(node)]
    for group in groups:
        as_payoffs(group)
    if groups and not is_marked:
        message = f"each innermost list is read as the payoffs of {len(groups[0].value)} players."
        source.notice(groups[0].at, message)


def notice_payoffs(source: Source, top: Draft) -> None:
    if _looks_like_payoffs(top):
        source.notice(
            next(node.at for node in top.all_drafts() if _is_group(node)),
            "these leaves look like tuples of payoffs, but are read as one more level of moves. "
            "If each is a payoff for each player, add --algorithm maxn.",
        )


def _looks_like_payoffs(top: Draft) -> bool:
    """Every leaf is in a list of one size, which has round brackets or some of its own."""
    sizes, waiting = set(), [top]
    for node in waiting:
        for child in node.drafts:
            if not child.children:
                return False
            if not _is_group(child):
                waiting.append(child)
            elif child.bracket == node.bracket or (child.bracket == "[" and node.bracket != "("):
                return False
            else:
                sizes.add(len(child.children))
    return len(sizes) == 1


def count_players(source: Source, top: Draft, payoffs: bool) -> int:
    """How many take turns. Every value must suit the algorithm."""
    players = 0 if payoffs else 2
    for node in top.all_drafts():
        if not node.has_value:
            continue
        if isinstance(node.value, tuple) != payoffs:
            message = (
                "expected a payoff for each player, as in [[(4, 1), (2, 6)], [(3, 5), (7, 2)]]."
                if payoffs
                else "if this leaf has a payoff for each player, add --algorithm maxn. "
                "If these are leaves, type them as [[3, 12], [2, 4]], or one a line."
            )
            raise source.error(node.at, message)
        if payoffs:
            players = players or len(node.value)
            if len(node.value) != players:
                raise source.error(node.at, f"expected {players} payoffs, as the first leaf has.")
    return players or 2
