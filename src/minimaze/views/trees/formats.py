"""Choosing a picture's format by the name of its file."""

from collections.abc import Callable, Sequence
from pathlib import Path

from minimaze.errors import MinimazeError
from minimaze.views.trees.figure import Picture
from minimaze.views.trees.page import html_document
from minimaze.views.trees.svg import svg_document
from minimaze.views.trees.text import text_document
from minimaze.views.trees.tikz import tikz_document

Writer = Callable[[Sequence[Picture]], str]
WRITERS: dict[str, Writer] = {
    ".txt": text_document,
    ".svg": svg_document,
    ".tex": tikz_document,
    ".html": html_document,
}


def writer_for(path: Path) -> Writer:
    if path.suffix.lower() not in WRITERS:
        raise MinimazeError(f"cannot draw {path}: end its name with one of {', '.join(WRITERS)}.")
    return WRITERS[path.suffix.lower()]
