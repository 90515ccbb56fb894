"""Fitting trees to paper. One that would print below 8 points is turned, or split into parts."""

from collections.abc import Sequence
from copy import copy
from typing import NamedTuple

from minimaze.trees.pictures.figure import Figure, Picture
from minimaze.trees.pictures.layout import FONT, LINE, MARGIN, TreeLayout
from minimaze.trees.pictures.scene import TreeScene, TreeShape

# Points per unit of the layout.
SMALLEST_SCALE, LARGEST_SCALE = 8.05 / FONT, 11 / FONT


class PaperArea(NamedTuple):
    """The space for a drawing, in points."""

    width: float
    height: float

    def scale(self, layout: TreeLayout) -> float:
        return min(LARGEST_SCALE, self.width / layout.width, self.height / layout.height)


# What fits both A4 and US Letter, within margins of 8 mm and below a heading.
PORTRAIT, LANDSCAPE = PaperArea(548, 600), PaperArea(744, 400)


class PrintedTree(NamedTuple):
    """A tree's parts in the order that they are printed, all at one scale."""

    parts: list[TreeScene]
    scale: float


def on_paper(pictures: Sequence[Picture]) -> tuple[PaperArea, list[PrintedTree]]:
    """Choose portrait or landscape, whichever splits fewer trees, and fit the trees to it."""

    def whole_trees(room: PaperArea) -> int:
        return sum(room.scale(layout) >= SMALLEST_SCALE for layout in layouts)

    layouts = [TreeLayout(without_heading(picture)) for picture in pictures]
    room = max((PORTRAIT, LANDSCAPE), key=whole_trees)
    return room, [fit(picture, room) for picture in pictures]


def fit(picture: Picture, room: PaperArea) -> PrintedTree:
    """Fit a picture, without its heading, into as few legible parts as possible."""
    picture = without_heading(picture)
    parts = _split(picture, picture.root, room)
    scenes = [TreeScene(picture, part) for part in parts]
    # This is below SMALLEST_SCALE only if a node with one child is too large for the paper.
    scale = min(room.scale(scene.layout) for scene in scenes)
    if len(scenes) == 1:
        return PrintedTree(scenes, scale)
    for place, scene in enumerate(scenes):
        _add_part_labels(scene, place, parts)
    return PrintedTree(scenes, min(scale, SMALLEST_SCALE))  # so that parts share a page


def without_heading(picture: Picture) -> Picture:
    bare = copy(picture)
    bare.title, bare.notes = "", ()
    return bare


def _split(picture: Picture, top: Figure, room: PaperArea) -> list[list[Figure]]:
    """Split a subtree into parts: its first levels, and then what lies below them."""

    def fits(part: list[Figure]) -> bool:
        return room.scale(TreeLayout(picture, part)) >= SMALLEST_SCALE

    def grouped(branches: list[list[Figure]]) -> list[list[Figure]]:
        """Make parts that each have `top`, and as many of its branches as fit."""
        parts = [[top]]
        for branch in branches:
            if len(parts[-1]) > 1 and not fits(parts[-1] + branch):
                parts.append([top])
            parts[-1] += branch
        return parts

    if not top.children or fits(list(top.walk())):
        return [list(top.walk())]
    parts = grouped([list(child.walk()) for child in top.children])
    if len(parts) < len(top.children) and all(map(fits, parts)):
        return parts
    parts, ends = grouped([[child] for child in top.children]), top.children
    while len(parts) == 1 and not all(fits(list(end.walk())) for end in ends):
        below = [child for end in ends for child in end.children]
        if not fits(parts[0] + below):
            break
        parts[0] += below
        ends = below
    return parts + [part for end in ends if end.children for part in _split(picture, end, room)]


def _add_part_labels(scene: TreeScene, place: int, parts: list[list[Figure]]) -> None:
    """Number the part, and write "see part N" below each node that continues in another part."""
    tops = [part[0] for part in parts]
    caption = f"Part {place + 1}"
    if tops[place] in tops[:place]:
        caption += f": more below {tops[place].name}"
    scene.shapes.append(TreeShape("text", ((2, MARGIN / 2),), "signpost", "left", text=caption))
    for figure, at in scene.layout.places.items():
        if figure.children and not scene.layout.children(figure):
            text = f"see part {tops.index(figure) + 1}"
            scene.shapes.append(
                TreeShape("text", ((at.x, at.bottom + LINE),), "signpost", text=text)
            )
