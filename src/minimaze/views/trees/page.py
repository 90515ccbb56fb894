"""Trees as one self-contained web page, which steps through the search and offers practice."""

from collections.abc import Sequence
from typing import Any
from xml.etree.ElementTree import Element, SubElement

from minimaze.common.templating import render
from minimaze.views.trees.figure import Figure, Picture
from minimaze.views.trees.layout import RING
from minimaze.views.trees.marking import questions, tolerance, true_bounds
from minimaze.views.trees.scene import Point, Scene
from minimaze.views.trees.svg import canvas, draw, markup


def html_document(pictures: Sequence[Picture]) -> str:
    """A page of blanks is only for printing, and holds no answers."""
    trees = [_section(Scene(picture)) for picture in pictures]
    return render(__package__, "page.html", trees=trees, blank=all(each.blank for each in pictures))


def _section(scene: Scene) -> dict[str, Any]:
    svg = canvas(scene.layout.width, scene.layout.height)
    if scene.picture.blank:
        draw(svg, scene.still())
        return {"svg": markup(svg), "data": None}
    draw(SubElement(svg, "g", {"class": "marks"}), scene.marks, timed=True)
    SubElement(svg, "rect", {"class": "here"})
    figures = list(scene.picture.root.walk())
    index = {figure: place for place, figure in enumerate(figures)}
    _add_inputs(SubElement(svg, "g", {"class": "inputs"}), scene, index)
    data = {
        "nodes": [_node(scene, figure, index) for figure in figures],
        "steps": [{"text": step.text, "node": index[step.at]} for step in scene.story.steps],
        "questions": [
            {"kind": each.kind, "node": index[each.figure], "step": each.step, "why": each.why}
            for each in questions(scene.story)
            if each.kind != "enter"
        ],
    }
    return {"svg": markup(svg), "data": data}


def _node(scene: Scene, figure: Figure, index: dict[Figure, int]) -> dict[str, Any]:
    place = scene.layout.places[figure]
    box = place.x - place.width / 2 - 3, place.top - 3, place.width + 6, place.height + 6
    facts = {"name": figure.name, "children": [index[c] for c in figure.children], "box": box}
    if not figure.node or not figure.children:
        return facts
    return facts | {
        "value": str(float(figure.node.value)).replace("inf", "Infinity"),
        "signs": [bound.value for bound in true_bounds(figure.node)],
        "tolerance": tolerance(figure.node),
    }


def _add_inputs(layer: Element, scene: Scene, index: dict[Figure, int]) -> None:
    def add(figure: Figure, centre: Point, half: Point, kind: str, label: str) -> None:
        box = centre[0] - half[0], centre[1] - half[1], 2 * half[0], 2 * half[1]
        names = "x", "y", "width", "height"
        frame = {name: f"{each:.1f}" for name, each in zip(names, box, strict=True)}
        attributes = {"type": kind, "data-node": str(index[figure]), "aria-label": label}
        SubElement(SubElement(layer, "foreignObject", frame), "input", attributes)

    for figure in index:
        if figure.children:
            half = scene.layout.places[figure].ring, RING
            add(figure, scene.ring_centre(figure), half, "text", f"value of {figure.name}")
        for child in figure.children if scene.picture.has_windows else ():
            add(child, scene.along(figure, child, 0.68), (10, 10), "checkbox", f"cut {child.name}")
