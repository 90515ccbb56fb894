"""Probabilities, wherever they were typed. Each is used or refused, and never dropped."""

import re
import unicodedata
from collections.abc import Sequence
from fractions import Fraction

from minimaze.search import CHANCE
from minimaze.trees.notations.draft import Draft
from minimaze.trees.source import Source
from minimaze.trees.tree import exact

ROUNDING = Fraction(1, 100)  # so that three branches of 0.33 are thirds
FIGURE = (
    r"(?:[0-9]{1,9} ?/ ?0*[1-9][0-9]{0,8}|[0-9]{1,3}(?:[.,][0-9]{1,20})? ?(?:%|percent)"
    r"|0,[0-9]{1,20}|[0-9]{0,9}\.?[0-9]{1,20}(?:[eE]-[0-9]{1,2})?|[¼-¾⅐-⅞])"
)
_P_WORDS = r"(?:with )?[Pp]rob(?:ability)? |weight |w\.p\. ?|@ ?"
P_EQUALS = rf"(?<!\w)(?:(?:p|P|[Pp]r|[Pp]rob|[Pp]robability|weight)(?:\(\w+\))? ?[=:] ?|{_P_WORDS})"
IN_LABEL = re.compile(
    rf"(?P<open>[(\[] ?)?(?P<p>{P_EQUALS})?(?<![0-9./])(?P<sign>(?<![\w)])-)?(?P<figure>{FIGURE})"
    r"(?![0-9/]|[.,][0-9])(?(open) ?[)\]])"
)
IN_COMMENT = re.compile(r"[^\n#]{0,200}#.{0,200}?[0-9](?:[./][0-9]|%)")
SYMBOL = re.compile(r"(?:^|[ (\[])1 ?[-−] ?[a-z](?:$|[ )\]])")  # as in 1-p
EXAMPLE = "as in '0.5: 7' or chance((0.5, 7), (0.5, 3))"


def read_figure(figure: str) -> Fraction:
    """The value of a text that matches FIGURE."""
    if not figure.isascii():
        return Fraction(unicodedata.numeric(figure)).limit_denominator(10)
    figure = figure.replace(" ", "").replace(",", ".").replace("percent", "%")
    return Fraction(figure.rstrip("%")) / (100 if "%" in figure else 1)


def settle_probabilities(source: Source, node: Draft) -> None:
    """Give a node's branches the probabilities in their labels, which may make it a chance node."""
    children = node.drafts
    is_labelled = any(child.move or child.name or child.chance is not None for child in children)
    if not is_labelled and node.kind is not CHANCE:
        return
    found = [_stated(source, child, node.kind is CHANCE) for child in children]
    stated = [each for each in found if each is not None]
    if not stated:
        if node.kind is CHANCE:
            _check_equally_likely(source, node)
        elif node.kind is None:
            _notice_joined_figures(source, node)
        return
    first = next(child for child, each in zip(children, found, strict=True) if each is not None)
    is_lone = len(children) == 1 and node.kind is not CHANCE  # it changes no value either way
    if node.kind not in (None, CHANCE) or is_lone:
        if is_lone or (len(stated) < len(children) and first.chance is None):
            message = "this number is read as part of a name, since a player moves above it."
            source.notice(first.at, message, once="number in a name")
            first.chance = None
            return
        raise source.error(
            first.at,
            "this looks like a probability, but a player moves above it. Mark the node above "
            "(chance), or join the number to its name, as in bet_0.5.",
        )
    or_names = "" if node.kind else " If they are only names, join each to a word, as in bet_0.5."
    if len(stated) < len(children):
        message = f"expected a probability on every branch of this node, {EXAMPLE}, or on none."
        raise source.error(node.at, message + or_names)
    if not _add_up(stated) or min(stated) < 0:
        total = f"{float(sum(stated)):g}" if min(stated) >= 0 else "to be negative"
        message = f"expected its branches' probabilities to add up to 1, not {total}."
        raise source.error(node.at, message + or_names)
    node.kind, total_chance = CHANCE, sum(stated, Fraction())
    for child, chance in zip(children, stated, strict=True):
        _show_on_branch(child, chance)
        child.chance = chance / total_chance


def _notice_joined_figures(source: Source, node: Draft) -> None:
    """As in `p0.2` and `p0.8`, which are names by the rule but add up as probabilities do."""
    found = [_figures(f"{child.move} {child.name}", True) for child in node.children]
    if all(found) and _add_up([_value(each[-1]) for each in found]):
        message = "the numbers below are read as names. If they are probabilities, add '(chance)'."
        source.notice(node.at, message, once="joined")


def _add_up(chances: Sequence[Fraction]) -> bool:
    return abs(sum(chances, Fraction()) - 1) <= ROUNDING


def _figures(label: str, below_chance: bool) -> list[re.Match[str]]:
    """The numbers in a label that are plainly probabilities: 0.4, 2/5, 40% or p=1."""
    plain = []
    for found in IN_LABEL.finditer(label):
        before = label[: found.start()][-1:]
        is_joined = not found["open"] and (before.isalpha() or before == "_")
        is_part = not found["figure"].isdigit() and read_figure(found["figure"]) <= 1
        if (found["p"] or "%" in found["figure"] or is_part) and (below_chance or not is_joined):
            plain.append(found)
    return plain


def _value(found: re.Match[str]) -> Fraction:
    return read_figure(found["figure"]) * (-1 if found["sign"] else 1)


def _stated(source: Source, child: Draft, below_chance: bool) -> Fraction | None:
    in_move, in_name = _figures(child.move, below_chance), _figures(child.name, below_chance)
    if not below_chance:  # a step of -0.5 is no probability
        in_move, in_name = ([f for f in each if not f["sign"]] for each in (in_move, in_name))
    stated = {_value(each[-1]) for each in (in_move, in_name) if each}
    if child.chance is not None:
        stated.add(child.chance)
    if len(stated) > 1:
        raise source.error(child.at, "expected one probability for this branch, not two.")
    if not stated and below_chance:  # here 1 and 0 count too, as does a mistaken 3
        words = [f for f in IN_LABEL.finditer(child.move) if _stands_alone(f)]
        words = words or [f for f in IN_LABEL.finditer(child.name) if _is_weight(f)]
        return _value(words[-1]) if words else None
    return stated.pop() if stated else None


def _stands_alone(found: re.Match[str]) -> bool:
    before, after = found.string[: found.start()][-1:], found.string[found.end() :][:1]
    return bool(found["open"]) or (before in ("", " ", "=") and after in ("", " "))


def _is_weight(found: re.Match[str]) -> bool:
    """As in `1 Calm` or `Calm (1)`, but not `Roll 1`."""
    leads = not found.start() and found.end() < len(found.string)
    return _stands_alone(found) and (leads or bool(found["open"]))


def _check_equally_likely(source: Source, node: Draft) -> None:
    """Refuse numbers below a chance node that look like probabilities in some other layout."""
    children = node.drafts
    layouts = [[_leading_number(child) for child in children]]
    if node.bracket and len(children) % 2 == 0:  # chance(0.3, 5, 0.7, 9)
        layouts += [children[::2], children[1::2]]
    if (
        node.bracket
        and len(children) == 2
        and len(children[0].children) == len(children[1].children)
    ):
        layouts += [child.drafts for child in children if child.kind is None]  # two lists
    if any(len(each) > 1 and _add_up(_column(each)) for each in layouts):
        message = f"are some of the numbers below probabilities? Give each branch one, {EXAMPLE}."
        raise source.error(node.at, message)
    for child in children:
        if SYMBOL.search(child.move) or SYMBOL.search(child.name):
            raise source.error(child.at, f"expected a number as the probability, {EXAMPLE}.")
    if all(
        any(map(_stands_alone, IN_LABEL.finditer(child.name)))
        or IN_COMMENT.match(source.text, child.at)
        for child in children
    ):
        message = f"its branches are equally likely, since none has a probability {EXAMPLE}."
        source.notice(node.at, message, once="equally likely")


def _leading_number(node: Draft) -> Draft:
    """An inner node's static value, or the first item of its list."""
    if node.children and node.has_value:
        return Draft(value=node.value, has_value=True)
    return node.drafts[0] if node.children and node.bracket and node.kind is None else Draft()


def _show_on_branch(child: Draft, chance: Fraction) -> None:
    """A probability belongs in the name of the move, and not of the node."""
    in_name = _figures(child.name, True) or [*filter(_is_weight, IN_LABEL.finditer(child.name))]
    written = f"{float(chance):g}" if exact(float(chance)) == chance else str(chance)
    if in_name and _value(found := in_name[-1]) == chance:
        written = found["figure"]
        rest = child.name[: found.start()] + " " + child.name[found.end() :]
        child.name = " ".join(rest.split()).strip(" ,;@*")
    if not any(_value(each) == chance for each in IN_LABEL.finditer(child.move)):
        child.move = f"{child.move} {written}".strip()


def take_pairs(source: Source, node: Draft) -> None:
    """Read children such as (0.5, 7) or (7, 0.5) as a probability and where it leads."""
    children = node.drafts
    if not all(len(c.children) == 2 and c.bracket and c.kind is None for c in children):
        return
    columns = [_column([child.drafts[side] for child in children]) for side in (0, 1)]
    sides = [side for side in (0, 1) if columns[side] and _add_up(columns[side])]
    if node.kind is not CHANCE:
        if sides:
            _doubt_pairs(source, node)
        return
    if len(sides) == 2 and columns[0] != columns[1]:
        message = "either number of each pair could be its probability. Write {0.5: 7, 0.5: 3}."
        raise source.error(children[0].at, message)
    sides = sides or [side for side in (0, 1) if columns[side]]  # their sum is refused later
    for place, pair in enumerate(children if sides else ()):
        outcome = pair.drafts[1 - sides[0]]
        outcome.chance, outcome.move = columns[sides[0]][place], outcome.move or pair.move
        if outcome.name:
            outcome.move = outcome.move or pair.name
        outcome.name = outcome.name or pair.name
        children[place] = outcome


def _column(nodes: Sequence[Draft]) -> list[Fraction]:
    """The nodes' values, if all are bare numbers from 0 to 1 and some lie between."""
    if not all(n.is_bare and not n.unknown and not isinstance(n.value, tuple) for n in nodes):
        return []
    values = [node.value for node in nodes]
    if not all(0 <= each <= 1 for each in values) or all(each in (0, 1) for each in values):
        return []
    return [Fraction(exact(each)) for each in values]


def _doubt_pairs(source: Source, node: Draft) -> None:
    first = node.drafts[0]
    mend = "If they are, write chance((0.5, 7), (0.5, 3))."
    if first.bracket == node.bracket and not first.name:
        message = f"these pairs are read as moves, though they may hold probabilities. {mend}"
        source.notice(first.at, message, once="pairs")
        return
    raise source.error(
        first.at,
        f"are these probabilities? {mend} If they are payoffs, add --algorithm maxn. "
        "If they are moves, write [[0.5, 7], [0.5, 3]].",
    )
