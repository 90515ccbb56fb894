"""Trees as one self-contained web page, which steps through the search and offers practice."""

import json
import zlib
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple
from xml.etree.ElementTree import SubElement

from minimaze.common.templating import render
from minimaze.search import CHANCE
from minimaze.trees.pictures import marking, paper
from minimaze.trees.pictures.figure import Figure, Picture, number, side, who_moves
from minimaze.trees.pictures.layout import LETTER, LINE, RING
from minimaze.trees.pictures.marking import accepted_for_edge, accepted_numbers
from minimaze.trees.pictures.scene import TreeScene
from minimaze.trees.pictures.svg import canvas, draw, markup

TICK = 24  # the side of a cut's box


class Field(NamedTuple):
    """Where a student answers. `box` is its left, top, width and height in the layout."""

    kind: str  # "value", "alpha", "beta" or "cut"
    figure: Figure
    label: str
    box: tuple[float, float, float, float]


def html_document(pictures: Sequence[Picture], title: str = "", summary: Sequence[str] = ()) -> str:
    """A page of blanks is only for printing, and holds no answers."""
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
        landscape=room == paper.LANDSCAPE,
    )


def _section(picture: Picture, printed: paper.Printed) -> dict[str, Any]:
    is_split = len(printed.parts) > 1
    scene = TreeScene(paper.without_heading(picture)) if is_split else printed.parts[0]
    index = {figure: place for place, figure in enumerate(picture.root.walk())}
    return {
        "picture": picture,
        "rules": picture.rules or _rules_seen(picture),
        "has_chance": any(figure.player is CHANCE for figure in index),
        "layout": scene.layout,
        "svg": _svg(scene),
        "scale": printed.scale,
        "parts": [(part.layout, _svg(part)) for part in printed.parts if is_split],
        "index": index,
        "fields": list(_fields(scene)) if picture.has_practice and not picture.blank else [],
        "data": None if picture.blank else _data(scene, index),
    }


def _rules_seen(picture: Picture) -> str:
    """What a trace shows of its rules, for a caller that did not state them."""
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
    """1 if every node's children were tried left to right, -1 if right to left, or else 0."""
    for direction in (1, -1):
        if all(
            f.searched == f.children[::direction][: len(f.searched)] for f in picture.root.walk()
        ):
            return direction
    return 0


def _svg(scene: TreeScene) -> str:
    svg = canvas(scene.layout.width, scene.layout.height)
    svg.set("role", "img")
    svg.set("aria-label", _in_words(scene))
    if scene.picture.blank:
        draw(svg, scene.still())
    else:
        draw(svg, scene.marks, timed=True)
        SubElement(svg, "rect", {"class": "here off"})
    return markup(svg)


def _in_words(scene: TreeScene) -> str:
    """The unworked tree, for a reader who cannot see it."""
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


def _fields(scene: TreeScene) -> Iterator[Field]:
    """In the order of the search, but with no gap that would tell where it cuts."""
    direction = _direction(scene.picture) or 1

    def below(figure: Figure) -> Iterator[Field]:
        place, name = scene.layout.places[figure], figure.name
        if place.window:
            left = place.x - place.width / 2 - place.window + 1.5 * LETTER
            for (edge, letter), rise in zip(marking.EDGES.items(), (LINE, 0), strict=True):
                box = left, place.middle - rise, place.window - 1.5 * LETTER, LINE
                yield Field(edge, figure, f"{letter} at {name}", box)
        untried = [child for child in figure.children[::direction] if child not in figure.searched]
        for child in figure.searched + untried:
            if scene.picture.has_windows:
                x, y = scene.along(figure, child, 0.68)
                box = x - TICK / 2, y - TICK / 2, TICK, TICK
                yield Field("cut", child, f"cut {child.name}", box)
            yield from below(child)
        if figure.children:
            x, y = scene.ring_centre(figure)
            box = x - place.ring, y - RING, 2 * place.ring, 2 * RING
            yield Field("value", figure, f"value of {name}", box)

    return below(scene.picture.root)


def _data(scene: TreeScene, index: dict[Figure, int]) -> dict[str, Any]:
    """All that page.js steps and marks by. The marking's rules stay in `marking`."""
    data = {
        "nodes": [_node(scene, figure, index) for figure in index],
        "steps": [{"text": step.text, "node": index[step.at]} for step in scene.story.steps],
        "questions": [
            {"kind": each.kind, "node": index[each.figure], "step": each.step, "why": each.why}
            for each in (marking.questions(scene.story) if scene.picture.has_practice else ())
        ],
    }
    # A browser keeps a student's answers under this id.
    return data | {"id": zlib.crc32(json.dumps(data).encode())}


def _node(scene: TreeScene, figure: Figure, index: dict[Figure, int]) -> dict[str, Any]:
    place = scene.layout.places[figure]
    # No wider than the shape, or it would run through the last digit of α.
    box = place.x - place.width / 2, place.top - 3, place.width, place.height + 6
    facts: dict[str, Any] = {
        "name": figure.name,
        "children": [index[c] for c in figure.children],
        "box": box,
    }
    if not (figure.node and figure.children and scene.picture.has_practice):
        return facts
    for edge in marking.EDGES if place.window else ():
        rights = marking.histories(figure, edge)
        facts[edge] = {
            "shown": " → ".join(map(number, rights[0])),
            "histories": [
                [_numbers(accepted_for_edge(scene.picture.trace, value)) for value in right]
                for right in rights
            ],
        }
    return facts | {
        "accepted": [_numbers(each) for each in accepted_numbers(figure.node)],
        "signs": [bound.value for bound in marking.true_bounds(figure.node)],
    }


def _numbers(values: Iterable[float]) -> list[str]:
    """As text, since JSON has no infinity."""
    return [str(value).replace("inf", "Infinity") for value in sorted(values)]
