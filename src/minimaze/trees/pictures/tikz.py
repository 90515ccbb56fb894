"""Trees as a LaTeX document, a page to a tree. Each `tikzpicture` can be copied out whole."""

import unicodedata
from collections.abc import Sequence
from math import ceil

from minimaze.trees.pictures import paper
from minimaze.trees.pictures.figure import Picture
from minimaze.trees.pictures.layout import FONT
from minimaze.trees.pictures.scene import TreeScene, TreeShape

LARGEST_PAPER = paper.Room(14_000, 14_000)  # neither TeX nor PDF has room for much more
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


def tikz_document(pictures: Sequence[Picture], title: str = "") -> str:
    """Write the document. A blank or a titled tree is on A4, and any other on its own size."""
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


def _sheet(title: str, picture: Picture, tree: paper.Printed) -> str:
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
        *(_command(mark, unit) for mark in scene.still()),
        r"\end{tikzpicture}",
    ]
    return "\n".join(lines) + "\n"


def _command(mark: TreeShape, unit: float) -> str:
    drop = FONT * 0.35 if mark.kind == "text" else 0
    points = [f"({x * unit:.1f},{(y + drop) * unit:.1f})" for x, y in mark.points]
    if mark.kind == "text":
        anchor = "[anchor=base west]" if mark.style == "left" else ""
        return rf"\node{anchor} at {points[0]} {{{escape(mark.text)}}};"
    style = {"dashed": "[dashed]", "bold": "[bold]", "solid": "[fill=black]"}.get(mark.style, "")
    if mark.role == "arrow":
        style = "[fill=white]"
    if mark.kind == "ellipse":
        across, down = mark.points[1]
        return rf"\draw{style} {points[0]} ellipse ({across * unit:.1f}pt and {down * unit:.1f}pt);"
    if mark.kind == "polygon":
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
