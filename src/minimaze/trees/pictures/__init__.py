"""Pictures of a searched tree: text, SVG, LaTeX, and a web page to step through or practise on."""

from minimaze.trees.pictures.page import html_document
from minimaze.trees.pictures.writers import svg_document, text_document, tikz_document

# Each writer takes a list of pictures and an optional title, and returns the file's text.
WRITERS = {
    ".txt": text_document,
    ".svg": svg_document,
    ".tex": tikz_document,
    ".html": html_document,
}
