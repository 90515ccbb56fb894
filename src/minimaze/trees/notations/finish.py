"""Turning a draft into a tree: its payoffs, its probabilities, and who moves at each node."""

import re
from collections.abc import Sequence
from math import prod

from minimaze.search import CHANCE, MAX, MIN, Player
from minimaze.search.solver import MAX_DEPTH
from minimaze.trees.notations.probabilities import read_pairs, read_probabilities
from minimaze.trees.notations.tokens import Draft, kind_named
from minimaze.trees.source import Source
from minimaze.trees.tree import Tree, name_nodes

SIDES = MAX, MIN
LONGEST_NAME = 80
LONG_ROW = 4  # a flat list with this many leaves may be the bottom row of a deeper tree


def finish(
    source: Source, top: Draft, root: Player | None, payoffs: bool, shape: Sequence[int] | None
) -> Tree:
    for node in top.inner_nodes():
        if node.kind is CHANCE or not payoffs:
            read_pairs(source, node)
    _read_payoffs(source, top, payoffs, is_row=bool(shape))
    if shape:
        _arrange(source, top, shape)
    else:
        _notice_row(source, top)
        _notice_values_first(source, top)
    players = _count_players(source, top, payoffs)

    first = SIDES.index(root or MAX)
    if root and top.kind not in (None, CHANCE, root, first):
        raise source.error(top.at, f"this root is not {root.name}. Change it, or drop --root.")
    families = [([top], first, 0)]  # each has siblings, their default player, and their depth
    for siblings, turn, depth in families:
        if depth > MAX_DEPTH:
            raise source.too_deep()
        for node in siblings:
            _check(source, node)
            seat = turn
            if node.kind is CHANCE:
                node.player = CHANCE
            else:
                seat = turn if node.kind is None else _seat(source, node, players, node is top)
                node.player, node.seat = (MAX, seat) if payoffs else (SIDES[seat], None)
                seat = (seat + 1) % players
            if node.children:
                _notice_misleading_name(source, node)
                families.append((node.drafts, seat, depth + 1))

    if top.move:  # no move leads to a root, so these lines are NAME: KIND and NAME: VALUE
        for each in top.walk():
            if not each.name and each.chance is None:
                each.name, each.move = each.move, ""
        top.move = ""
    return name_nodes(top)


def _check(source: Source, node: Draft) -> None:
    if len(node.name) > LONGEST_NAME or len(node.move) > LONGEST_NAME:
        raise source.error(node.at, f"expected a name of at most {LONGEST_NAME} characters.")
    if node.children:
        read_probabilities(source, node)
        node.is_static = node.has_value
        if node.unknown:
            raise source.error(node.at, "expected a number: only a leaf may be an unknown.")
    elif not node.has_value:
        raise source.error(node.at, "expected a value for this leaf, or children below it.")


def _seat(source: Source, node: Draft, players: int, is_root: bool) -> int:
    """Return the number of the player whom a node names, counted from 0."""
    if isinstance(node.kind, int):
        if node.kind >= players:
            message = f"there is no player {node.kind + 1}: each leaf needs a payoff for each"
            raise source.error(node.at, f"{message} player, as in (1, 2, 6), and --algorithm maxn.")
        return node.kind
    if players > 2 and node.children and not (is_root and node.kind is MAX):
        message = f"there are {players} players. Say which moves here, as in '(player 2)'."
        raise source.error(node.at, message)
    return SIDES.index(node.kind)


def _notice_misleading_name(source: Source, node: Draft) -> None:
    """Add a notice if a name such as Chance1 suggests another kind than the node has."""
    if node.kind is None and node.seat is None and node.name:
        for word in re.findall("[A-Z]?[a-z]+|[A-Z]+", node.name):
            if (kind := kind_named(word)) and isinstance(kind, Player) and kind is not node.player:
                source.notice(
                    node.at,
                    f"{node.name} is worked as {node.player.name}, since the players take turns. "
                    f"If it is {kind.value}, write '({kind.value})' after its name.",
                    once="name",
                )


def _arrange(source: Source, top: Draft, shape: Sequence[int]) -> None:
    """Put a row of leaves below inner nodes, with `shape` children at each level."""
    name, count = "x".join(map(str, shape)), len(top.children)
    if len(shape) > MAX_DEPTH:
        raise source.too_deep()
    if any(child.children for child in top.children):
        raise source.error(
            top.at,
            "--shape is for one row of leaves, as in 3 5 6 9. Drop it, or the inner brackets.",
        )
    if count != prod(shape):
        message = f"the shape {name} has {prod(shape):,} leaves, but this row has {count:,}."
        raise source.error(top.at, message)
    for width in reversed(shape[1:]):
        row = top.children
        top.children = [
            Draft(children=row[start : start + width]) for start in range(0, len(row), width)
        ]


def _notice_row(source: Source, top: Draft) -> None:
    count = len(top.children)
    if (
        count < LONG_ROW
        or top.kind is not None
        or top.name
        or not all(child.is_bare for child in top.drafts)
    ):
        return
    factors, rest = [], count
    for factor in range(2, count):
        while rest % factor == 0:
            factors.append(str(factor))
            rest //= factor
    fix = (
        f"add their shape, as in --shape {'x'.join(factors)}"
        if factors
        else "put brackets around each group"
    )
    source.notice(
        top.at,
        f"this row is read as one move with {count:,} choices. "
        f"If it is the leaves of a deeper tree, {fix}.",
    )


def _notice_values_first(source: Source, top: Draft) -> None:
    """Warn of lists like [0, [9, [2], [7]], [4, [5], [6]]], which may start with static values."""
    lists = [top]
    for node in lists:
        if not (node.bracket and node.children and node.drafts[0].is_bare and not node.name):
            return
        lists += node.drafts[1:]
    if len(lists) > 2:
        source.notice(
            top.at, "each list's first number is read as a leaf. Type static values as in 'B = 9'."
        )


def _read_payoffs(source: Source, top: Draft, payoffs: bool, is_row: bool) -> None:
    """Under maxn, make each innermost list one leaf. Warn if the brackets suggest otherwise."""
    inner = top.inner_nodes()
    tuples = dict.fromkeys(node for node in inner if node.is_tuple)
    if not tuples:
        return
    first = next(iter(tuples))
    # They look like payoffs if all leaves are in lists of one size, with their own kind of bracket.
    look_like_payoffs = (
        top not in tuples
        and len({len(each.children) for each in tuples}) == 1
        and all(
            child.children
            and not (
                child in tuples
                and child.bracket in (node.bracket, "" if node.bracket == "(" else "[")
            )
            for node in inner
            if node not in tuples
            for child in node.drafts
        )
    )
    if payoffs and not (look_like_payoffs or is_row):
        source.notice(
            first.at,
            f"each innermost list is read as the payoffs of {len(first.children)} players.",
        )
    elif look_like_payoffs and not payoffs:
        source.notice(
            first.at,
            "these leaves look like tuples of payoffs, but are read as one more level of moves. "
            "If each is a payoff for each player, add --algorithm maxn.",
        )
    for node in tuples if payoffs else ():
        node.fold_payoffs()


def _count_players(source: Source, top: Draft, payoffs: bool) -> int:
    """Return how many players take turns, and check that every value suits that."""
    nodes = [top, *(child for node in top.inner_nodes() for child in node.drafts)]
    valued = sorted((node for node in nodes if node.has_value), key=lambda node: node.at)
    for node in valued:
        if payoffs and not isinstance(node.value, tuple):
            raise source.error(
                node.at,
                "expected a payoff for each player, as in [[(4, 1), (2, 6)], [(3, 5), (7, 2)]].",
            )
        if not payoffs and isinstance(node.value, tuple):
            message = "if this leaf has a payoff for each player, add --algorithm maxn."
            raise source.error(node.at, f"{message} If these are leaves, type one a line.")
        if payoffs and len(node.value) != len(valued[0].value):
            raise source.error(
                node.at, f"expected {len(valued[0].value)} payoffs, as the first leaf has."
            )
    return len(valued[0].value) if payoffs and valued else 2
