"""From a Draft to a Tree: who moves where, how likely each branch is, and what is a payoff."""

import re
from collections.abc import Sequence
from math import prod

from minimaze.search import CHANCE, MAX, MIN, Player
from minimaze.search.solver import MAX_DEPTH
from minimaze.trees.notations.draft import LONGEST_NAME, Draft, kind_named
from minimaze.trees.notations.payoffs import count_players, fold_payoffs, notice_payoffs
from minimaze.trees.notations.probabilities import settle_probabilities, take_pairs
from minimaze.trees.source import Source
from minimaze.trees.tree import Tree, name_nodes

SIDES = MAX, MIN


def finish(
    source: Source, top: Draft, root: Player | None, payoffs: bool, shape: Sequence[int] | None
) -> Tree:
    for node in _inner_nodes(source, top):
        if node.kind is CHANCE or not payoffs:
            take_pairs(source, node)
    if payoffs:
        fold_payoffs(source, top)
    else:
        notice_payoffs(source, top)
    if shape:
        if len(top.children) != prod(shape) or any(each.children for each in top.children):
            raise source.error(top.at, f"expected one row of {prod(shape)} leaves for this shape.")
        for width in reversed(shape[1:]):
            row = top.children
            top.children = [Draft(children=row[i : i + width]) for i in range(0, len(row), width)]
    players = count_players(source, top, payoffs)

    first = SIDES.index(root or MAX)
    if root and top.kind not in (None, CHANCE, root, first):
        raise source.error(top.at, f"this root is not {root.name}. Change it, or drop --root.")
    families = [([top], first)]  # siblings, and whose turn it is at those that do not say
    for siblings, turn in families:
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
                families.append((node.drafts, seat))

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
        settle_probabilities(source, node)
        node.is_static = node.has_value
        if node.unknown:
            raise source.error(node.at, "expected a number: only a leaf may be an unknown.")
    elif not node.has_value:
        raise source.error(node.at, "expected a value for this leaf, or children below it.")


def _inner_nodes(source: Source, top: Draft) -> list[Draft]:
    inner, row = [], [top] if top.children else []
    for _ in range(MAX_DEPTH):
        inner += row
        row = [child for node in row for child in node.drafts if child.children]
    if row:
        raise source.too_deep()
    return inner


def _seat(source: Source, node: Draft, players: int, is_root: bool) -> int:
    """The seat of the player whom a node names."""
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
    """A node called Chance1 or min_2 that is worked as another kind."""
    if node.kind is None and node.seat is None and node.name:
        for word in re.findall("[A-Z]?[a-z]+|[A-Z]+", node.name):
            if (kind := kind_named(word)) and isinstance(kind, Player) and kind is not node.player:
                source.notice(
                    node.at,
                    f"{node.name} is worked as {node.player.name}, since the players take turns. "
                    f"If it is {kind.value}, write '({kind.value})' after its name.",
                    once="name",
                )
