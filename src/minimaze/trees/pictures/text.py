"""Trees for a terminal, as an outline."""

from collections.abc import Iterator, Sequence

from minimaze.search import CHANCE, MAX, MIN
from minimaze.trees.pictures.figure import Figure, Picture, number, one_line

SHAPES = {MAX: "▲", MIN: "▼", CHANCE: "●"}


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
