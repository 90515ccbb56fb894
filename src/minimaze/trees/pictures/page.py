"""Trees as one self-contained web page, which steps through the search and offers practice."""

import struct
import zlib
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple
from xml.etree.ElementTree import SubElement

from minimaze.common.templating import render
from minimaze.search import CHANCE
from minimaze.trees.pictures import marking, paper
from minimaze.trees.pictures.figure import Figure, Picture, number, side, who_moves
from minimaze.trees.pictures.layout import LETTER, RING, TOUCH_SIZE
from minimaze.trees.pictures.scene import TreeScene
from minimaze.trees.pictures.writers import FONT_FAMILY, canvas, draw, markup

Numbering = dict[Figure, int]  # each node's index in the page's script


class Field(NamedTuple):
    """A box that a student fills in. `box` is its left, top, width and height in the layout."""

    kind: str  # "value", "alpha", "beta" or "cut"
    figure: Figure
    label: str
    box: tuple[float, float, float, float]


def html_document(pictures: Sequence[Picture], title: str = "", summary: Sequence[str] = ()) -> str:
    """Return the page. A blank picture's answer is not in it, not even in its source."""
    room, printed = paper.on_paper(pictures)
    if len(pictures) == 1:
        title = title or pictures[0].title
    return render(
        __package__,
        "page.html",
        title=title or "Game tree",
        trees=[_section(*pair) for pair in zip(pictures, printed, strict=True)],
        summary=summary,
        blank=all(each.blank for each in pictures),
        is_maxn=isinstance(pictures[0].trace.value, tuple),
        landscape=room == paper.LANDSCAPE,
        rounding_rule=marking.ROUNDING_RULE,
    )


def _section(picture: Picture, printed: paper.PrintedTree) -> dict[str, Any]:
    is_split = len(printed.parts) > 1
    scene = TreeScene(paper.without_heading(picture)) if is_split else printed.parts[0]
    index = {figure: place for place, figure in enumerate(picture.root.walk())}
    rules, fields = picture.rules or _rules_seen(picture), _fields(scene)
    return {
        "picture": picture,
        "rules": rules,
        "has_chance": any(figure.player is CHANCE for figure in index),
        "layout": scene.layout,
        "svg": _svg(scene, index),
        "scale": printed.scale,
        "parts": [(part.layout, _svg(part, index)) for part in printed.parts if is_split],
        "index": index,
        "fields": fields,
        "data": _data(scene, index, rules) if fields or not picture.blank else None,
    }


def _rules_seen(picture: Picture) -> str:
    """Work out the rules from the trace, for a caller that did not state them."""
    if picture.blank:
        return ""
    if picture.trace.mover is not None:
        words = ["maxn"]
    elif picture.has_windows:
        words = ["alpha-beta", "cut at α ≥ β" if picture.ties == "cut" else "cut only at α > β"]
    elif any(figure.player is CHANCE for figure in picture.root.walk()):
        words = ["expectimax"]
    else:
        words = ["minimax"]
    if direction := _direction(picture):
        words.insert(1, "left to right" if direction > 0 else "right to left")
    return ", ".join(words)


def _direction(picture: Picture) -> int:
    """Return 1 if all children were tried left to right, -1 if right to left, and otherwise 0."""
    for direction in (1, -1):
        if all(
            f.searched == f.children[::direction][: len(f.searched)] for f in picture.root.walk()
        ):
            return direction
    return 0


def _svg(scene: TreeScene, index: Numbering) -> str:
    svg = canvas(scene.layout.width, scene.layout.height)
    svg.set("role", "img")
    svg.set("aria-label", _in_words(scene))
    if scene.picture.blank:
        draw(svg, scene.printed_shapes())
    else:
        draw(svg, scene.shapes, timed=True)
    SubElement(svg, "rect", {"class": "here off"})
    # The script copies a student's answers here, for paper and for a small screen.
    typed = SubElement(svg, "g", {"class": "typed", "font-family": FONT_FAMILY})
    for kind, figure, _, (left, top, width, height) in _fields(scene):
        place = {"x": f"{left + width / 2:.1f}", "y": f"{top + height / 2:.1f}"}
        names = {"data-field": f"{kind} {index[figure]}", "data-width": f"{width:.0f}"}
        SubElement(typed, "text", place | names).text = " "
    return markup(svg)


def _in_words(scene: TreeScene) -> str:
    """Describe the tree without its answer, for a screen reader."""
    sentences = ["A game tree."]
    for figure in scene.layout.places:
        children = [
            child.name if child.children or not child.value else f"{child.name} = {child.value}"
            for child in scene.layout.children(figure)
        ]
        if children:
            mover = who_moves(figure.node) if figure.node else side(figure.player)
            sentences.append(f"{figure.name} ({mover}) has {', '.join(children)}.")
    return " ".join(sentences)


def _in_search_order(figure: Figure, direction: int) -> list[Figure]:
    """Return all of a node's children, so that no gap shows where the search cuts."""
    untried = [child for child in figure.children[::direction] if child not in figure.searched]
    return figure.searched + untried


def _fields(scene: TreeScene) -> list[Field]:
    """Return the boxes of a tree, or of a printed part of it, in the order of the search."""
    direction, places = _direction(scene.picture) or 1, scene.layout.places

    def below(figure: Figure) -> Iterator[Field]:
        place, name = places[figure], figure.name
        if place.window:
            left = place.x - place.width / 2 - place.window + 1.5 * LETTER
            for (edge, letter), rise in zip(marking.EDGES.items(), (TOUCH_SIZE, 0), strict=True):
                box = left, place.middle - rise, place.window - 1.5 * LETTER, TOUCH_SIZE
                yield Field(edge, figure, f"{letter} at {name}", box)
        for child in filter(places.__contains__, _in_search_order(figure, direction)):
            if scene.picture.has_windows:
                x, y = scene.along(figure, child, 0.68)
                box = x - TOUCH_SIZE / 2, y - TOUCH_SIZE / 2, TOUCH_SIZE, TOUCH_SIZE
                yield Field("cut", child, f"cut {child.name}", box)
            yield from below(child)
        if figure.children:
            x, y = scene.ring_centre(figure)
            box = x - place.ring, y - RING, 2 * place.ring, 2 * RING
            yield Field("value", figure, f"value of {name}", box)

    return list(below(next(iter(places)))) if scene.picture.has_practice else []


def _data(scene: TreeScene, index: Numbering, rules: str) -> dict[str, Any]:
    """Return what the page's scripts need to step through the search and to check answers."""
    picture, direction = scene.picture, _direction(scene.picture) or 1
    given = [(f.name, f.move, f.player.value, "" if f.children else f.value) for f in index]
    data: dict[str, Any] = {
        "id": zlib.crc32(ascii((given, rules)).encode()),  # a key in the browser's storage
        "nodes": [_node(scene, figure, index, direction) for figure in index],
        "players": len(marking.payoffs(picture.trace.value)),
        "steps": [],
        "reasons": {},
    }
    if picture.has_practice:
        facts = (f"{index[figure]} {fact}" for figure in index for fact in _facts(picture, figure))
        data["facts"] = sorted(set(map(_hash, facts)))
    if picture.blank:
        return data
    data["steps"] = [{"text": step.text, "node": index[step.at]} for step in scene.story.steps]
    for each in marking.questions(scene.story) if picture.has_practice else ():
        data["reasons"][f"{each.kind} {index[each.figure]}"] = {"step": each.step, "why": each.why}
    return data


def _node(scene: TreeScene, figure: Figure, index: Numbering, direction: int) -> dict[str, Any]:
    place, node = scene.layout.places[figure], figure.node
    data: dict[str, Any] = {
        "name": figure.name,
        "children": [index[child] for child in _in_search_order(figure, direction)],
        # No wider than the shape, or it would run through the last digit of α.
        "box": (place.x - place.width / 2, place.top - 3, place.width, place.height + 6),
    }
    if scene.picture.blank and figure.children:
        data["rule"] = marking.value_rule(figure)
    if node and isinstance(node.value, tuple):  # maxn never cuts, so this hides nothing
        data["mover"], data["chances"] = node.mover, list(map(float, node.chances))
        data["given"] = (
            None
            if figure.children
            else [str(float(each)).replace("inf", "Infinity") for each in node.value]
        )
    if node and place.window and not scene.picture.blank:
        for edge in marking.EDGES:
            data[edge] = " → ".join(number(value) for _, value in figure.history(edge))
    return data


def _facts(picture: Picture, figure: Figure) -> Iterator[str]:
    """Yield the true facts about a node. marking.js builds the same strings from an answer."""
    if not figure.node:
        return
    yield "is examined"
    for seat, accepted in enumerate(marking.accepted_numbers(figure.node)):
        yield from (f"value {seat} {_bits(each)}" for each in accepted)
    yield from (f"sign {bound.value}" for bound in marking.true_bounds(figure.node))
    for edge in marking.EDGES if picture.shows_window(figure) else ():
        rights = marking.histories(figure, edge)
        if len(rights[0]) == 1:
            yield f"{edge} never changes"
        for each in marking.accepted_for_edge(picture.trace, rights[0][0]):
            yield f"{edge} inherits {_bits(each)}"
        for which, right in enumerate(rights):
            for from_end, value in enumerate(reversed(right)):
                for each in marking.accepted_for_edge(picture.trace, value):
                    yield f"{edge} {which} {from_end} {_bits(each)}"


def _bits(value: float) -> str:
    """Return a number's 64 bits in hexadecimal, which is the same text in JavaScript."""
    return struct.pack(">d", value + 0.0).hex()  # adding 0.0 turns -0.0 into 0.0


def _hash(fact: str) -> str:
    """Return the FNV-1a hash of a fact. A page can test a fact by it, but not list the facts."""
    total = 0xCBF29CE484222325
    for letter in fact:
        total = (total ^ ord(letter)) * 0x100000001B3 % 2**64
    return f"{total:x}"
