"""Finding the probabilities of a node's branches. Each one is used or refused, never dropped."""

import re
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from minimaze.search import CHANCE
from minimaze.trees.notations.tokens import Draft, fraction_of, is_probability, joined, words_of
from minimaze.trees.source import Source
from minimaze.trees.tree import exact

ROUNDING = Fraction(1, 100)  # so that three branches of 0.33 are thirds
P_WORDS = ("p", "pr", "prob", "probability", "weight", "w.p.", "@")
DIGIT, MAY_BE_PROBABILITY = re.compile("[0-9]"), re.compile(r"(?i)[-./%@]|p|weight")
# Probabilities in spellings that we do not read. They must not be taken for names.
UNREAD = re.compile(r"(?<![0-9,])0,[0-9]+(?![0-9,])|[¼-¾⅐-⅞]|[0-9] ?percent")
UNREAD_BELOW_CHANCE = re.compile(rf"{UNREAD.pattern}|[0-9][./][0-9]|(?<!\w)1 ?[-−] ?[a-z]\b")
EXAMPLE = "as in '0.5: 7' or chance((0.5, 7), (0.5, 3))"


def split_probability(label: str, any_number: bool = False) -> tuple[Fraction | None, str]:
    """Return the probability in a name or a move, if it has one, and the rest of the label.

    A whole number counts only after `p=` or the like, or with `any_number`.

    >>> split_probability("Calm (p = 90%)")
    (Fraction(9, 10), 'Calm')
    """
    if not DIGIT.search(label) or not (any_number or MAY_BE_PROBABILITY.search(label)):
        return None, label  # most labels; this is quicker
    tokens = words_of(label)
    words = [token.text.lower() for token in tokens]
    for place in reversed(range(len(tokens))):
        start, end = place, place + 1
        sign = 1 if words[place - 1 : place] in (["="], [":"]) else 0
        if (
            place > sign
            and words[place - sign - 1] in P_WORDS
            and (sign or words[place - 1] != "p")
        ):
            start = place - sign - 1
            start -= words[start - 1 : start] == ["with"]
        chance = fraction_of(tokens[place])
        if chance is not None and (is_probability(tokens[place]) or start < place or any_number):
            if words[start - 1 : start] in (["("], ["["]) and words[end : end + 1] in (
                [")"],
                ["]"],
            ):
                start, end = start - 1, end + 1
            return chance, joined(tokens[:start] + tokens[end:]).strip(" ,;*")
    return None, label


def read_probabilities(source: Source, node: Draft) -> None:
    """Give the branches the probabilities in their labels. That makes the node a chance node."""
    children, is_chance = node.drafts, node.kind is CHANCE
    if not is_chance and not any(c.move or c.name or c.chance is not None for c in children):
        return
    found = {child: _probability(source, child, is_chance) for child in children}
    stated = {child: chance for child, chance in found.items() if chance is not None}
    if not stated:
        _check_no_probabilities(source, node)
        return
    first, is_complete = next(iter(stated)), len(stated) == len(children)
    if not is_chance and (
        len(children) == 1 or (node.kind is not None and not is_complete and first.chance is None)
    ):
        message = "this number is read as part of a name, since a player moves above it."
        source.notice(first.at, message, once="number in a name")
        first.chance = None
        return
    if not is_chance and node.kind is not None:
        raise source.error(
            first.at,
            "this looks like a probability, but a player moves above it. Mark the node above "
            "(chance), or join the number to its name, as in bet_0.5.",
        )
    or_names = "" if is_chance else " If they are only names, join each to a word, as in bet_0.5."
    if not is_complete:
        raise source.error(
            node.at,
            f"expected a probability on every branch, {EXAMPLE}, or on none.{or_names}",
        )
    total = sum(stated.values(), Fraction())
    if abs(total - 1) > ROUNDING or min(stated.values()) < 0:
        fault = f"{float(total):g}" if min(stated.values()) >= 0 else "to be negative"
        raise source.error(
            node.at, f"expected its branches' probabilities to add up to 1, not {fault}.{or_names}"
        )
    node.kind = CHANCE
    for child, chance in stated.items():
        _show_on_branch(child, chance)
        child.chance = chance / total


def _probability(source: Source, child: Draft, is_below_chance: bool) -> Fraction | None:
    stated = {child.chance, split_probability(child.move)[0], split_probability(child.name)[0]} - {
        None
    }
    if len(stated) > 1:
        raise source.error(child.at, "expected one probability for this branch, not two.")
    if stated or not is_below_chance:
        return stated.pop() if stated else None
    # Here 1 and 0 count too, and so does a weight such as 3. `Roll 1` is only a name.
    is_weight = re.search(r"^\S+ .*[^0-9]$|[(\[] ?\S+ ?[)\]]", child.name)
    in_move = split_probability(child.move, any_number=True)[0]
    return (
        split_probability(child.name, any_number=True)[0]
        if in_move is None and is_weight
        else in_move
    )


def _show_on_branch(child: Draft, chance: Fraction) -> None:
    """Move a probability from the node's name to the name of its move."""
    written = f"{float(chance):g}" if exact(float(chance)) == chance else str(chance)
    for any_number in (False, True):
        in_name, rest = split_probability(child.name, any_number)
        if in_name == chance:
            written = next(t.text for t in words_of(child.name) if fraction_of(t) == chance)
            child.name = rest
            break
    if chance not in map(fraction_of, words_of(child.move)):
        child.move = f"{child.move} {written}".strip()


def _check_no_probabilities(source: Source, node: Draft) -> None:
    """Refuse numbers that look like probabilities, but are not written in a way that we read."""
    children, is_chance = node.drafts, node.kind is CHANCE
    unread = [
        c
        for c in children
        if (UNREAD_BELOW_CHANCE if is_chance else UNREAD).search(f"{c.move} {c.name}")
    ]
    if unread and (is_chance or (node.kind is None and len(unread) == len(children))):
        raise source.error(unread[0].at, f"expected a number as the probability, {EXAMPLE}.")
    if not is_chance:
        return
    # Look at the static values, the first item of each list, every second item, and a whole list.
    columns = [[c if c.has_value or not c.bracket else c.drafts[0] for c in children if c.children]]
    if node.bracket and len(children) % 2 == 0:
        columns += [children[::2], children[1::2]]
    if node.bracket and len(children) == 2:
        columns += [child.drafts for child in children if child.kind is None]
    if any(len(column) > 1 and _as_probabilities(column) for column in columns):
        raise source.error(
            node.at,
            f"are some of the numbers below probabilities? Give each branch one, {EXAMPLE}.",
        )
    if all(split_probability(child.name, any_number=True)[0] is not None for child in children):
        message = f"its branches are equally likely, since none has a probability {EXAMPLE}."
        source.notice(node.at, message, once="equally likely")


def _as_probabilities(nodes: Sequence[Draft], must_add_up: bool = True) -> list[Fraction]:
    """Return the nodes' values if they can be probabilities, and otherwise an empty list."""
    values: list[Any] = [
        n.value for n in nodes if n.has_value and not n.unknown and not isinstance(n.value, tuple)
    ]
    if len(values) < len(nodes) or not all(0 <= v <= 1 for v in values) or set(values) <= {0, 1}:
        return []
    chances = [Fraction(exact(value)) for value in values]
    return chances if abs(sum(chances, Fraction()) - 1) <= ROUNDING or not must_add_up else []


def read_pairs(source: Source, node: Draft) -> None:
    """Read children such as (0.5, 7) or (7, 0.5) as a probability and the node that it leads to."""
    pairs = node.drafts
    if not all(len(pair.children) == 2 and pair.bracket and pair.kind is None for pair in pairs):
        return
    columns = {side: [pair.drafts[side] for pair in pairs] for side in (0, 1)}
    columns = {side: column for side, column in columns.items() if all(n.is_bare for n in column)}
    found = {side: each for side in columns if (each := _as_probabilities(columns[side]))}
    if node.kind is not CHANCE:
        fix = "If they are, write chance((0.5, 7), (0.5, 3))."
        if found and (pairs[0].bracket != node.bracket or pairs[0].name):
            others = "For payoffs, add --algorithm maxn. For moves, write [[0.5, 7], [0.5, 3]]."
            raise source.error(pairs[0].at, f"are these probabilities? {fix} {others}")
        if found:
            message = f"these pairs are read as moves, though they may hold probabilities. {fix}"
            source.notice(pairs[0].at, message, once="pairs")
        return
    if len(found) == 2 and found[0] != found[1]:
        raise source.error(
            pairs[0].at,
            "either number of each pair could be its probability. Write {0.5: 7, 0.5: 3}.",
        )
    # Probabilities that do not add up to 1 are refused later.
    found = found or {
        side: each for side in columns if (each := _as_probabilities(columns[side], False))
    }
    for side, chances in list(found.items())[:1]:
        for place, pair in enumerate(pairs):
            pairs[place] = outcome = pair.drafts[1 - side]
            outcome.chance = chances[place]
            outcome.move = outcome.move or pair.move or (pair.name if outcome.name else "")
            outcome.name = outcome.name or pair.name
