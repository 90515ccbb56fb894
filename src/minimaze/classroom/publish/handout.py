"""The handout: the instructor's Markdown, with each question's commands and points added.

Those are read from the tests themselves, so the handout cannot disagree with the grader.
"""

import base64
import html
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import unquote
from xml.etree import ElementTree

from latex2mathml.converter import convert_to_element
from markdown_it import MarkdownIt
from markupsafe import Markup
from mdit_py_plugins.dollarmath import dollarmath_plugin

from minimaze.common.files import read_bytes, read_text
from minimaze.common.templating import render
from minimaze.errors import MinimazeError
from minimaze.grading.assignment import EVERY_LEVEL, Assignment, QuestionSpec
from minimaze.grading.assignment_file import BUILT_IN
from minimaze.grading.cases.folder import TIE_RULES, is_all_hidden
from minimaze.grading.cases.suite import VISIBLE, PlayCase, Suite
from minimaze.pacman.edition import Edition

MAX_TEXT_BYTES, MAX_PICTURE_BYTES = 500_000, 5_000_000
MAX_UNBROKEN_CODE = 30  # characters; a browser would break a line even inside --report
TEXT_ENDINGS = (".md", ".markdown", ".txt")
PICTURE_TYPES = {".png": "png", ".jpg": "jpeg", ".jpeg": "jpeg", ".gif": "gif", ".svg": "svg+xml"}
# Only these attributes are kept, because LaTeX can also set links, pictures and styles.
_MATH_ATTRIBUTE = re.compile(
    r"display(style)?|math(variant|size|color)|(column|row)(align|lines|spacing)|accent(under)?"
    r"|(min|max)size|[lr]space|width|fence|form|stretchy|linethickness|movablelimits|scriptlevel"
)


@dataclass(frozen=True)
class Handout:
    """The whole page, and its parts for the lab. The HTML has no scripts and loads no files."""

    page: str
    introduction: str
    questions: dict[str, str]
    style: str


def handout(assignment: Assignment, suite: Suite) -> Handout:
    """Make the handout of an assignment and its tests. It shows no hidden test or seed."""
    levels = list(assignment.levels) or [EVERY_LEVEL]

    def text(path: Path | None, heading: int) -> Markup:
        return Markup(_markdown(path, assignment.home, suite.edition, heading) if path else "")

    def part(name: str, **values: Any) -> Markup:
        return Markup(render(__package__, "handout_parts.html", part=name, **values))

    # A question with only hidden tests is not even named, unless it has a text for the students.
    specs = [q for q in assignment.questions if q.text or not (q.tests and is_all_hidden(q.tests))]
    hidden = [spec for spec in assignment.questions if spec not in specs]
    introduction = part("due", due=assignment.due) + text(assignment.text, 2)
    questions = {
        spec.name: text(spec.text, 3)
        + part("marking", levels=levels, specs=specs, **_marking(spec, suite))
        for spec in specs
    }
    page = render(
        __package__,
        "handout.html",
        title=assignment.title,
        levels=levels,
        specs=specs,
        hidden_points=[sum(spec.points_at(level) for spec in hidden) for level in levels],
        totals=list(map(assignment.max_points, levels)),
        introduction=introduction,
        questions=questions,
    )
    return Handout(page, introduction, dict(questions), render(__package__, "handout.css"))


def _marking(spec: QuestionSpec, suite: Suite) -> dict[str, Any]:
    """Return the values for a question's box of points. They reveal no hidden test."""
    question = next((each for each in suite.questions if each.name == spec.name), None)
    cases = question.cases if question else ()
    visible = [case for case in cases if case.visibility == VISIBLE]
    prunes = any(
        case.algorithm == "alphabeta" and not isinstance(case, PlayCase) for case in visible
    )
    return {
        "spec": spec,
        "question": question,
        "can_run": bool(question and visible and not question.course_grader),
        "has_hidden": len(visible) < len(cases),
        "plays": [case for case in visible if isinstance(case, PlayCase)],
        "tie_rule": TIE_RULES[suite.ties] if prunes and suite.ties else "",
    }


def _markdown(path: Path, home: Path, edition: Edition, top_heading: int) -> str:
    """Convert a Markdown file to HTML. Any HTML in the file is shown as text.

    Headings are renumbered, so that the largest becomes <h2> if `top_heading` is 2.
    """
    is_ours = path.is_relative_to(BUILT_IN)
    folder = BUILT_IN if is_ours else home
    _check_file(path, folder, TEXT_ENDINGS)
    source = read_text(path, MAX_TEXT_BYTES)
    parser = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
    # With these settings, "$5 or $10" is not read as a formula.
    parser.use(dollarmath_plugin, allow_space=False, allow_digits=False, double_inline=True)
    blocks = parser.parse(edition.reword(source) if is_ours else source)
    headings = [block for block in blocks if block.type.startswith("heading_")]
    shift = top_heading - min((int(each.tag[1]) for each in headings), default=0)
    for heading in headings:
        heading.tag = f"h{min(int(heading.tag[1]) + shift, 6)}"
    line = 1
    for block in blocks:
        line = block.map[0] + 1 if block.map else line
        for token in (block, *(block.children or ())):
            line += token.type.endswith("break")
            try:
                if token.type == "image":
                    token.attrs["src"] = _picture(str(token.attrs["src"]), path.parent, folder)
                elif token.type.startswith("math_"):
                    display = "inline" if token.type == "math_inline" else "block"
                    token.type, token.content = "html_inline", _formula(token.content, display)
                elif token.type == "code_inline" and len(token.content) <= MAX_UNBROKEN_CODE:
                    token.attrs["class"] = "unbroken"
            except MinimazeError as error:
                raise MinimazeError(f"{path}, line {line}: {error}") from None
    return str(parser.renderer.render(blocks, parser.options, {}))


def _check_file(path: Path, folder: Path, endings: tuple[str, ...]) -> None:
    """Refuse a file that is outside `folder` or has another ending. Links are followed."""
    if not path.resolve().is_relative_to(folder.resolve()):
        raise MinimazeError(f"{path} is outside the course's folder. Copy it into that folder.")
    if path.resolve().suffix.lower() not in endings:
        raise MinimazeError(f"{path} has the wrong type. Use a file of type {', '.join(endings)}.")


def _picture(address: str, beside: Path, folder: Path) -> str:
    """Return a picture as a `data:` address, so that the page is one file."""
    if address.lower().startswith("data:"):  # the parser lets only plain pictures through
        return address
    if re.match(r"\w\w+:|//", address) or not unquote(address).isprintable():
        raise MinimazeError(f"save the picture {address[:80]} in the course's folder.")
    path = beside / unquote(address).replace("\\", "/")
    _check_file(path, folder, tuple(PICTURE_TYPES))
    content, kind = (
        read_bytes(path, MAX_PICTURE_BYTES),
        PICTURE_TYPES[path.resolve().suffix.lower()],
    )
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"


def _formula(latex: str, display: str) -> str:
    """Return a formula as MathML."""
    try:
        math = convert_to_element(latex.strip(), display=display)
    except Exception:  # the library's errors have no common class
        raise MinimazeError(f"cannot read the formula {latex.strip()[:60]!r}. Check it.") from None
    for element in math.iter():
        element.text = html.unescape(element.text or "")
        element.attrib = {k: v for k, v in element.items() if _MATH_ATTRIBUTE.fullmatch(k)}
        if element.tag == "mi" and re.match(r"\\[A-Za-z]", element.text):
            raise MinimazeError(f"the formula has the unknown command {element.text}. Check it.")
    return ElementTree.tostring(math, encoding="unicode")
