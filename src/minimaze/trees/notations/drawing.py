"""Trees drawn with branches such as `├──`, ours among them. They are read as outlines."""

import re
from itertools import pairwise

from minimaze.trees.source import Source

LONGEST_LINE = 2_000  # with its branches
BRANCH = re.compile(
    r"^(?:[^\S\n]|[│┃║|])*(?:[├└╰┣┗╠╚][─━═┬-]*|[|+`\\'](?:--+|-(?= )|_+))>?", re.MULTILINE
)
STEM = re.compile(r"^(?:[^\S\n]|[│┃║|])+$", re.MULTILINE)
# What `minimaze tree` adds to a node's line and below the tree, in symbols or in ASCII.
WORKING = re.compile(
    r"  (?:α|alpha) (?:____|= ).*|  never examined|  best move| [↑^](?=  |$)|  \( +\)"
    r"|^Value: (?s:.*)",
    re.MULTILINE,
)
CROSS = re.compile(r"^( +)[✗X] (.*)(?=  never examined)", re.MULTILINE)
RESULT = re.compile(r"  \((?:[≤≥<>=]+ )?[^()\n]*\) *$")
SHAPE = re.compile("[▲▼●]")
SPELT_SHAPE = re.compile(r"(?:^|(?<=  )|(?<=: ))(MAX|MIN|CHANCE)(?= .*  \()", re.MULTILINE)
SHAPES = {"MAX": "▲", "MIN": "▼", "CHANCE": "●"}


def as_outline(source: Source) -> str:
    """The text with its branches and our working blanked out, so that offsets still hold."""
    text = source.text
    if not BRANCH.search(text):
        return text
    if long := re.search(f"(?m)^.{{{LONGEST_LINE + 1}}}", text):
        raise source.error(long.start(), f"expected a line of at most {LONGEST_LINE:,} characters.")
    text = STEM.sub(_blank, BRANCH.sub(_blank, text))
    text = SPELT_SHAPE.sub(
        lambda word: SHAPES[word[0]].ljust(len(word[0])), CROSS.sub(r"\1\2  ", text)
    )
    text = WORKING.sub(_blank, text)
    lines = text.split("\n")
    filled = [place for place, line in enumerate(lines) if line.strip()]
    for place, below in pairwise(filled):
        if _indent(lines[below]) > _indent(lines[place]) and SHAPE.search(lines[place]):
            lines[place] = RESULT.sub(_blank, lines[place])  # worked out, and so no static value
    return "\n".join(lines)


def _blank(found: re.Match[str]) -> str:
    return re.sub(".", " ", found[0])


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
