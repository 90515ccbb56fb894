"""Writing pictures as a LaTeX document, as an outline for a terminal, or as SVG."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from math import ceil, inf
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from minimaze.search import CHANCE, MAX, MIN
from minimaze.trees.pictures import paper
from minimaze.trees.pictures.figure import Figure, Picture, number, one_line
from minimaze.trees.pictures.layout import FONT, LINE, MARGIN, text_width
from minimaze.trees.pictures.scene import TreeScene, TreeShape

LARGEST_PAPER = paper.PaperArea(14_000, 14_000)  # neither TeX nor PDF has room for much more
A4 = 845, 598  # points, landscape
BORDER = 20
SPARE = 2 * BORDER + 2, 2 * BORDER + 12  # the paper that is not picture
MATH = {
    "≤": r"\leq", "≥": r"\geq", "∞": r"\infty", "−": "-", "×": r"\times", "→": r"\to",
    "←": r"\gets", "↑": r"\uparrow", "↓": r"\downarrow", "≠": r"\neq", "±": r"\pm",
    "α": r"\alpha", "β": r"\beta", "γ": r"\gamma", "δ": r"\delta", "ε": r"\epsilon",
    "θ": r"\theta", "λ": r"\lambda", "μ": r"\mu", "π": r"\pi", "σ": r"\sigma",
}  # fmt: skip
ACCENTS = dict(
    zip("\u0300\u0301\u0302\u0303\u0304\u0306\u0308\u030a\u030c\u0327", "`'^~=u\"rvc", strict=True)
)
PLAIN_LETTERS = "ßæÆœŒøØ¡¿–—‘’“”…"
SHAPES = {MAX: "▲", MIN: "▼", CHANCE: "●"}
FONT_FAMILY = "'DejaVu Sans Mono', Menlo, Consolas, monospace"
STYLES = {
    "dashed": {"stroke-dasharray": "4 3"},
    "bold": {"stroke-width": "3"},
    "solid": {"fill": "black"},
    "left": {"text-anchor": "start"},
}
NOT_XML = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")


def tikz_document(pictures: Sequence[Picture], title: str = "") -> str:
    """Return LaTeX with a page for each tree: A4 if it is blank or titled, or else cut to fit."""
    if title or pictures[0].title or pictures[0].blank:
        room, trees = paper.on_paper(pictures)
        size = A4 if room == paper.LANDSCAPE else A4[::-1]
    else:
        trees = [paper.fit(picture, LARGEST_PAPER) for picture in pictures]
        drawn = [(part.layout, tree.scale) for tree in trees for part in tree.parts]
        size = (
            ceil(max(layout.width * scale for layout, scale in drawn) + SPARE[0]),
            ceil(max(layout.height * scale for layout, scale in drawn) + SPARE[1]),
        )
    lines = [
        r"\documentclass{article}",
        rf"\usepackage[papersize={{{size[0]}pt,{size[1]}pt}},margin={BORDER}pt]{{geometry}}",
        r"\usepackage{tikz}",
        r"\pagestyle{empty}",
        r"\begin{document}",
        "\\newpage\n".join(_sheet(title, *pair) for pair in zip(pictures, trees, strict=True)),
        r"\end{document}",
    ]
    return "\n".join(lines) + "\n"


def _sheet(title: str, picture: Picture, tree: paper.PrintedTree) -> str:
    lines = [(r"\Large", title), (r"\large", picture.title)]
    if picture.title:
        lines += [(r"\small", note) for note in picture.notes]
    elif picture.blank:
        lines.append((r"\large", picture.rules))
    heading = [
        rf"{{\raggedright\ttfamily{size}{{}}{escape(text)}\par\smallskip}}" + "\n"
        for size, text in lines
        if text
    ]
    return "".join(heading) + "\\par\n".join(_picture(part, tree.scale) for part in tree.parts)


def _picture(scene: TreeScene, unit: float) -> str:
    # Coordinates are written in points, since TeX cannot hold those of a wide layout.
    font = r"\fontsize{10}{12}\ttfamily"
    letters = f"inner sep=0, anchor=base, font={font}, scale={unit * FONT / 9:.3f}"
    corner = f"({scene.layout.width * unit:.1f},{scene.layout.height * unit:.1f})"
    lines = [
        rf"\noindent\begin{{tikzpicture}}[x=1pt, y=-1pt, line width={unit:.2f}pt,",
        f"    bold/.style={{line width={2.6 * unit:.2f}pt}}, every node/.style={{{letters}}}]",
        rf"\useasboundingbox (0,0) rectangle {corner};",
        *(_command(shape, unit) for shape in scene.printed_shapes()),
        r"\end{tikzpicture}",
    ]
    return "\n".join(lines) + "\n"


def _command(shape: TreeShape, unit: float) -> str:
    drop = FONT * 0.35 if shape.kind == "text" else 0
    points = [f"({x * unit:.1f},{(y + drop) * unit:.1f})" for x, y in shape.points]
    if shape.kind == "text":
        anchor = "[anchor=base west]" if shape.style == "left" else ""
        return rf"\node{anchor} at {points[0]} {{{escape(shape.text)}}};"
    style = {"dashed": "[dashed]", "bold": "[bold]", "solid": "[fill=black]"}.get(shape.style, "")
    if shape.role == "arrow":
        style = "[fill=white]"
    if shape.kind == "ellipse":
        across, down = shape.points[1]
        return rf"\draw{style} {points[0]} ellipse ({across * unit:.1f}pt and {down * unit:.1f}pt);"
    if shape.kind == "polygon":
        points.append("cycle")
    return rf"\draw{style} {' -- '.join(points)};"


def escape(text: str) -> str:
    """Return LaTeX that prints the text as typed, in the typewriter font."""
    return "".join(map(_letter, unicodedata.normalize("NFC", text)))


def _letter(letter: str) -> str:
    base, *accents = list(unicodedata.normalize("NFD", letter))
    if letter in MATH:
        return f"${MATH[letter]}$"
    if letter.isspace():
        return "\\ "
    if letter.isascii() and letter.isprintable():
        return (
            letter if letter.isalnum() or letter in ".,()=+/-" else rf"\symbol{{{ord(letter)}}}{{}}"
        )
    if letter in PLAIN_LETTERS:
        return rf"\textrm{{{letter}}}"
    if base.isascii() and base.isalpha() and len(accents) == 1 and accents[0] in ACCENTS:
        return rf"\{ACCENTS[accents[0]]}{{{base.replace('i', chr(92) + 'i')}}}"
    # pdfLaTeX stops at a letter that its fonts lack; XeLaTeX and LuaLaTeX can be given a font.
    code = rf"{{\tiny U+{ord(letter):04X}}}"
    return rf"\ifdefined\Umathchar {letter}\else{code}\fi{{}}" if letter.isprintable() else code


def text_document(pictures: Sequence[Picture], title: str = "") -> str:
    outlines = ["".join(f"{line}\n" for line in _lines(each)) for each in pictures]
    return "\n".join([f"{title}\n", *outlines] if title else outlines)


def _lines(picture: Picture) -> Iterator[str]:
    if picture.title:
        yield from (picture.title, *picture.notes, "")
    best = picture.best_line()[:1]
    stack = [(picture.root, "", "")]
    while stack:
        figure, branch, indent = stack.pop()
        mark = "  best move" if figure in best and not picture.blank else ""
        yield f"{branch}{_describe(figure, picture)}{mark}"
        for child in reversed(figure.children):
            corner, bar = ("└─ ", "   ") if child is figure.children[-1] else ("├─ ", "│  ")
            stack.append((child, indent + corner, indent + bar))


def _describe(figure: Figure, picture: Picture) -> str:
    move = f"{figure.move}: " if figure.move not in ("", figure.label) else ""
    head = f"{move}{SHAPES[figure.player]} {one_line(figure.label)}".rstrip()
    head += "".join(f" [{each}]" for each in figure.caption.splitlines())
    windowed = picture.shows_window(figure)
    ring = figure.value if figure.value.startswith("(") else f"({figure.value})"
    if picture.blank:
        ring = "(    )" if figure.children else ring
        return f"{head}  {ring}" + ("  α ____  β ____" if windowed else "")
    if figure.remark:
        return f"{head}  {f'{ring}  ' if figure.value else ''}{figure.remark}"
    if not figure.node:
        return f"✗ {head}  {f'{ring}  ' if figure.value else ''}never examined"
    line = f"{head}  {ring}"
    if figure is not picture.root:
        line += " ↑"
    if windowed:
        for letter, edge in (("α", "alpha"), ("β", "beta")):
            line += f"  {letter} = " + " → ".join(number(v) for _, v in figure.history(edge))
    return line


def svg_document(pictures: Sequence[Picture], title: str = "") -> str:
    """Draw the pictures one below another."""
    scenes = [TreeScene(picture) for picture in pictures]
    width = max(text_width(title) + 2 * MARGIN, *(scene.layout.width for scene in scenes))
    top: float = MARGIN + LINE if title else 0
    svg = canvas(width, top + sum(scene.layout.height for scene in scenes))
    if title:
        draw(svg, [TreeShape("text", ((MARGIN, MARGIN + LINE / 2),), "title", "left", text=title)])
    for scene in scenes:
        draw(SubElement(svg, "g", transform=f"translate(0 {top:.1f})"), scene.printed_shapes())
        top += scene.layout.height
    return markup(svg) + "\n"


def canvas(width: float, height: float) -> Element:
    size = {"width": f"{width:.0f}", "height": f"{height:.0f}"}
    svg = Element("svg", size, xmlns="http://www.w3.org/2000/svg")
    svg.set("viewBox", "0 0 {width} {height}".format(**size))
    SubElement(svg, "rect", size, fill="white")
    return svg


def draw(parent: Element, shapes: Sequence[TreeShape], timed: bool = False) -> None:
    """Add the shapes to an element. With `timed`, each records the steps that show it."""
    lines = SubElement(parent, "g", {"stroke-width": "1.2"}, stroke="black", fill="white")
    words = SubElement(
        parent, "g", {"font-family": FONT_FAMILY, "font-size": str(FONT), "text-anchor": "middle"}
    )
    for shape in shapes:
        attributes = {"class": shape.role, **_geometry(shape), **STYLES.get(shape.style, {})}
        if timed and shape.start:
            attributes["data-start"] = str(shape.start)
        if timed and shape.end < inf:
            attributes["data-end"] = str(shape.end)
        element = SubElement(words if shape.kind == "text" else lines, shape.kind, attributes)
        element.text = NOT_XML.sub("\ufffd", shape.text)
        if "  " in shape.text or shape.text != shape.text.strip():
            element.set("style", "white-space: pre")


def markup(svg: Element) -> str:
    return ElementTree.tostring(svg, encoding="unicode")


def _geometry(shape: TreeShape) -> dict[str, str]:
    if shape.kind == "polygon":
        return {"points": " ".join(f"{x:.1f},{y:.1f}" for x, y in shape.points)}
    numbers = [each for point in shape.points for each in point]
    if shape.kind == "text":
        numbers[1] += FONT * 0.35  # from the middle of the line to its baseline
    names = {"line": "x1 y1 x2 y2", "ellipse": "cx cy rx ry", "text": "x y"}[shape.kind]
    return {name: f"{each:.1f}" for name, each in zip(names.split(), numbers, strict=True)}
