"""Reading a typed tree, in whichever notation its start shows it to be."""

import re
from collections.abc import Sequence
from dataclasses import replace

from minimaze.errors import LimitError, MinimazeError
from minimaze.search import Player
from minimaze.search.solver import MAX_NODES
from minimaze.trees.notations.draft import Draft
from minimaze.trees.notations.finish import finish
from minimaze.trees.notations.nested import COMMENT, read_nested
from minimaze.trees.source import LINE, Source
from minimaze.trees.tree import Tree

MAX_TREE_BYTES = 20_000_000
FENCE = re.compile(r"^```\w* *$", re.MULTILINE)  # round a tree that was pasted from Markdown
# What may stand round nested lists: `tree = `, Lisp's `(define tree '`, or quotes.
WRAPPING = re.compile(
    r"(?:(?:(?:const|let|var) +)?\w+\s*=\s*|(?P<lisp>\((?:def\w+|set[qf])\s+\S+\s+))?"
    r"(?P<quote>['\"`‘’“])?(?=[\[({])"
)
LISP = re.compile(r"^(?:'\([^,\n]*$|\((?:def\w+|set[qf]) )", re.MULTILINE)  # `;` starts a comment
MARKED_ROOT = re.compile(r"(?:\w+ ?)?[(\[{] ?[^\W\d][\w ]*[)\]}][^,(\[]*")  # as in `Root (max)`
CODE_START = re.compile(
    r"(?:(?:const|let|var) +)?\w+(?:: [^=\n]+)?\s*=\s*(?:['\"]|[\w.]+[(\[])|[\w.]+[(\[]"
    r"|import \w+(?: as \w+)?$|from [\w.]+ import |class \w+.*:$|//|\"\"\"",
    re.MULTILINE,
)
ASSIGNMENT = re.compile(r"\n\w+ *= *[\w.]*[\[({]")  # with no indent, so it is in no outline
CODE_INSIDE = re.compile(r"""['"‘“:=]|[A-Za-z][(\[]|[a-z]\.[a-z]|//|[0-9] +/ +[0-9]""")


def parse_tree(
    text: str,
    root: Player | None = None,
    *,
    name: str = "the tree",
    max_nodes: int = MAX_NODES,
    payoffs: bool = False,
    shape: Sequence[int] | None = None,
) -> Tree:
    """A tree typed as nested lists, an outline, a drawing, Python or JSON.

    `root` moves first (by default MAX), and errors cite `name`. With `payoffs`, each leaf is a
    tuple with a number for each player, for `maxn`.

    >>> tree = parse_tree("max(min(3, 12), min(2, 4))")
    >>> [leaf.utility() for leaf in tree.result(0).children]
    [3, 12]
    """
    return read_tree(Source(text, name, max_nodes), root, payoffs, shape)


def read_tree(
    source: Source, root: Player | None, payoffs: bool, shape: Sequence[int] | None = None
) -> Tree:
    """Read a tree as `parse_tree` does, and add any notices to `source`."""
    text = re.sub("\r\n?", "\n", source.text.removeprefix("\ufeff"))
    if LISP.search(text):
        text = text.replace(";", "#")
    source = replace(source, text=FENCE.sub("", text))
    return finish(source, _read(source), root, payoffs, shape)


def read_shape(text: str) -> tuple[int, ...]:
    """Read the number of children at each level, as in `2x3x2`."""
    words = re.split(r"[xX×*,\s]+", text.strip())
    if not all(re.fullmatch("[1-9][0-9]{0,5}", word) for word in words):
        raise MinimazeError(f"a shape gives the children at each level, as in 2x3x2, not {text!r}.")
    return tuple(map(int, words))


def _read(source: Source) -> Draft:
    text = source.text
    first = LINE.search(text)
    if not first:
        raise source.error(0, "expected a tree, such as [[3, 12, 8], [2, 4, 6]].")
    start, line = first.start(2), first[2].partition(" # ")[0].strip()
    is_one_line = not LINE.search(text, first.end())
    if not is_one_line and (MARKED_ROOT.fullmatch(line) or _is_drawing(text)):
        return _read_outline(source)
    if wrapping := WRAPPING.match(text, start):
        return _read_lists(source, wrapping)
    if is_one_line:
        is_call = re.match(r"[^\W\d]\w* *[(\[{]", line) or CODE_START.match(line)
        return _read_python(source) if is_call else read_nested(source, start, len(text))
    is_open = line.count("(") + line.count("[") > line.count(")") + line.count("]")
    is_call = re.fullmatch(r"[\w.]+[(\[].*", line)
    if (CODE_START.match(text, start) and (is_open or not is_call)) or ASSIGNMENT.search(text):
        return _read_python(source)
    return _read_outline(source)


# These readers load when they are needed, which keeps the start of every command quick.


def _is_drawing(text: str) -> bool:
    from minimaze.trees.notations.drawing import BRANCH

    return bool(BRANCH.search(text))


def _read_outline(source: Source) -> Draft:
    from minimaze.trees.notations.outline import read_outline

    return read_outline(source)


def _read_python(source: Source) -> Draft:
    from minimaze.trees.notations.tables import read_python

    return read_python(source)


def _read_lists(source: Source, wrapping: re.Match[str]) -> Draft:
    """Lists of numbers may be parted by anything. With more in them, they must be Python."""
    start, end = wrapping.end(), len(source.text.rstrip())
    if (wrapping["quote"] and source.text[end - 1] in "'\"’”") or (
        wrapping["lisp"] and source.text[end - 1] == ")"
    ):
        end -= 1
    inside = COMMENT.sub("", source.text[start:end])
    if not CODE_INSIDE.search(inside) and "None" not in inside:
        return read_nested(source, start, end)
    try:
        return _read_python(source)
    except LimitError:
        raise
    except MinimazeError:
        if "," in inside or re.search("['\"‘“:=]", inside):
            raise
        return read_nested(source, start, end)  # Lisp, as in (max(min 3 4) 5)
