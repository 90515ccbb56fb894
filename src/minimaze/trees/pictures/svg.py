"""Trees as SVG."""

import re
from collections.abc import Sequence
from math import inf
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from minimaze.trees.pictures.figure import Picture
from minimaze.trees.pictures.layout import FONT, LINE, MARGIN, text_width
from minimaze.trees.pictures.scene import TreeScene, TreeShape

FONT_FAMILY = "'DejaVu Sans Mono', Menlo, Consolas, monospace"
STYLES = {
    "dashed": {"stroke-dasharray": "4 3"},
    "bold": {"stroke-width": "3"},
    "solid": {"fill": "black"},
    "left": {"text-anchor": "start"},
}
NOT_XML = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")


def svg_document(pictures: Sequence[Picture], title: str = "") -> str:
    """Draw the pictures one below another."""
    scenes = [TreeScene(picture) for picture in pictures]
    width = max(text_width(title) + 2 * MARGIN, *(scene.layout.width for scene in scenes))
    top: float = MARGIN + LINE if title else 0
    svg = canvas(width, top + sum(scene.layout.height for scene in scenes))
    if title:
        draw(svg, [TreeShape("text", ((MARGIN, MARGIN + LINE / 2),), "title", "left", text=title)])
    for scene in scenes:
        draw(SubElement(svg, "g", transform=f"translate(0 {top:.1f})"), scene.still())
        top += scene.layout.height
    return markup(svg) + "\n"


def canvas(width: float, height: float) -> Element:
    size = {"width": f"{width:.0f}", "height": f"{height:.0f}"}
    svg = Element("svg", size, xmlns="http://www.w3.org/2000/svg")
    svg.set("viewBox", "0 0 {width} {height}".format(**size))
    SubElement(svg, "rect", size, fill="white")
    return svg


def draw(parent: Element, marks: Sequence[TreeShape], timed: bool = False) -> None:
    """Add the marks. `timed` ones carry the steps in which they are seen."""
    shapes = SubElement(parent, "g", {"stroke-width": "1.2"}, stroke="black", fill="white")
    words = SubElement(
        parent, "g", {"font-family": FONT_FAMILY, "font-size": str(FONT), "text-anchor": "middle"}
    )
    for mark in marks:
        attributes = {"class": mark.role, **_geometry(mark), **STYLES.get(mark.style, {})}
        if timed and mark.start:
            attributes["data-start"] = str(mark.start)
        if timed and mark.end < inf:
            attributes["data-end"] = str(mark.end)
        element = SubElement(words if mark.kind == "text" else shapes, mark.kind, attributes)
        element.text = NOT_XML.sub("\ufffd", mark.text)
        if "  " in mark.text or mark.text != mark.text.strip():
            element.set("style", "white-space: pre")


def markup(svg: Element) -> str:
    return ElementTree.tostring(svg, encoding="unicode")


def _geometry(mark: TreeShape) -> dict[str, str]:
    if mark.kind == "polygon":
        return {"points": " ".join(f"{x:.1f},{y:.1f}" for x, y in mark.points)}
    numbers = [each for point in mark.points for each in point]
    if mark.kind == "text":
        numbers[1] += FONT * 0.35  # from the middle of the line to its baseline
    names = {"line": "x1 y1 x2 y2", "ellipse": "cx cy rx ry", "text": "x y"}[mark.kind]
    return {name: f"{each:.1f}" for name, each in zip(names.split(), numbers, strict=True)}
