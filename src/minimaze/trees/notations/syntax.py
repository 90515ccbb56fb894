"""Python or JSON text as a syntax tree. It is only ever parsed, and never run."""

import ast
import re
import warnings
from bisect import bisect_right
from itertools import accumulate
from math import inf

from minimaze.errors import LimitError, MinimazeError
from minimaze.trees.notations.draft import divided
from minimaze.trees.source import LARGEST_NUMBER, LINE, MINUS, Source

MAX_CHARACTERS = 2_000_000
# Each stand-in is one character, so that columns stay true. Python takes ꝏ for a letter.
STAND_INS = str.maketrans({"‘": "'", "’": "'", "“": '"', "”": '"', "\xa0": " ", "∞": "ꝏ"})
INFINITE = {"inf", "infinity", "ꝏ"}
EXAMPLE = "A tree looks like ['A', ['B', 3, 12], ('C', 2)], or max(min(3, 12), 2)."


class Syntax:
    """The statements of a text, and the plain values in them."""

    def __init__(self, source: Source) -> None:
        if len(source.text) > MAX_CHARACTERS:
            raise LimitError(
                f"{source.name} is over the limit of {MAX_CHARACTERS:,} characters for Python or "
                "JSON. Type it as nested lists of numbers."
            )
        self.source = source
        text = re.sub(rf"[{re.escape(MINUS)}](?=[0-9∞])", "-", source.text).translate(STAND_INS)
        text = re.sub(r"(?m)^([ \t]*)(?:const|let|var) +(\w+)", _without_keyword, text)
        text = re.sub(r"(?m)(?:^|(?<=\s))//", "# ", text)
        if re.match(r"(?i)\s*m(ax|in) *\{", text):  # as mathematics writes it
            text = text.replace("{", "(").replace("}", ")")
        # Under `if 1:` the whole text may be indented.
        first = LINE.search(text)
        self._shift = 1 if first and first[1] else 0
        self._lines = text.split("\n")
        self._bytes: dict[int, list[int]] = {}  # where each letter of a line ends
        self._starts = [0, *(found.end() for found in re.finditer("\n", text))]
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                body = ast.parse("if 1:\n" + text if self._shift else text).body
        except SyntaxError as error:
            raise self._syntax_error(error) from None
        except ValueError:
            raise source.error(0, f"expected plain text. {EXAMPLE}") from None
        except (RecursionError, MemoryError):
            raise source.too_deep() from None
        if self._shift and isinstance(body[0], ast.If):
            body = body[0].body + body[1:]
        self.statements = body

    def _syntax_error(self, error: SyntaxError) -> MinimazeError:
        if "too many nested" in error.msg:
            return LimitError(f"{self.source.name} is past Python's limit of 200 open brackets.")
        row = min(max((error.lineno or 1) - 1 - self._shift, 0), len(self._lines) - 1)
        column = min(max((error.offset or 1) - 1, 0), len(self._lines[row]))
        said = error.msg.partition(". ")[0].rstrip(".")  # without Python's guesses
        return self.source.error(self._starts[row] + column, f"{said}. {EXAMPLE}")

    def at(self, node: ast.expr | ast.stmt) -> int:
        row, column = node.lineno - 1 - self._shift, node.col_offset
        if not self._lines[row].isascii():  # Python counts bytes
            if row not in self._bytes:
                self._bytes[row] = list(accumulate(len(each.encode()) for each in self._lines[row]))
            column = bisect_right(self._bytes[row], column)
        return self._starts[row] + column

    def error(self, node: ast.expr | ast.stmt, message: str) -> MinimazeError:
        return self.source.error(self.at(node), message)

    def number(self, node: ast.expr, levels: int = 4) -> float | None:
        """The value of `3`, `-0.5`, `1/2`, `float("inf")`, `math.inf` and the like."""
        match node if levels else None:
            case ast.Constant(value=int() | float() as value) if not isinstance(value, bool):
                if abs(value) > LARGEST_NUMBER:
                    raise self.error(node, f"expected a number of at most {LARGEST_NUMBER:g}.")
                return value
            case ast.UnaryOp(op=ast.USub() | ast.UAdd() as sign, operand=operand):
                if (number := self.number(operand, levels - 1)) is not None:
                    return -number if isinstance(sign, ast.USub) else number
            case (
                ast.BinOp(left=top, op=ast.Div(), right=bottom)
                | ast.Call(func=ast.Name(id="Fraction"), args=[top, bottom])
            ):
                above, below = self.number(top, levels - 1), self.number(bottom, levels - 1)
                if above is not None and below is not None:
                    return divided(self.source, above, below, self.at(node))
            case ast.Name(id=word) | ast.Attribute(attr=word) if word.lower() in INFINITE:
                return inf
            case ast.Call(func=ast.Name(id="float"), args=[ast.Constant(value=str(word))]):
                if re.fullmatch(r"(?ai)[-+]?inf(inity)?", word):
                    return float(word)
        return None

    def typed(self, node: ast.expr) -> str:
        """The start of an expression, as it was typed."""
        length = (node.end_col_offset or 0) - node.col_offset
        start = self.at(node)
        return self.source.text[start : start + (min(length, 80) if length > 0 else 20)]


def _without_keyword(found: re.Match[str]) -> str:
    return (found[1] + found[2]).ljust(len(found[0]))


def string(node: ast.expr | None) -> str | None:
    """A quoted word, on one line. JSON spells some letters as two halves, which are joined."""
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        whole = node.value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        return " ".join(whole.split())
    return None


def constant(node: ast.expr) -> object:
    """None, True or False in Python's or JSON's spelling, and otherwise the node itself."""
    if isinstance(node, ast.Name):
        return {"null": None, "nil": None, "true": True, "false": False}.get(node.id, node)
    if isinstance(node, ast.Constant) and (node.value is None or isinstance(node.value, bool)):
        return node.value
    return node


def items(node: ast.expr) -> list[ast.expr] | None:
    return node.elts if isinstance(node, ast.List | ast.Tuple | ast.Set) else None


def entries(node: ast.expr) -> list[tuple[str, ast.expr]] | None:
    """The keys and values of `{"a": 1}` or `dict(a=1)`. Keys may repeat, as 0.5 often does."""
    match node:
        case ast.Dict(keys=keys, values=values) if all(keys):
            words = [_key(key) for key in keys]
            if None not in words:
                return [(word or "", value) for word, value in zip(words, values, strict=True)]
        case ast.Call(
            func=ast.Name(id="dict" | "Dict" | "OrderedDict"), args=[], keywords=keywords
        ):
            return [(each.arg or "**", each.value) for each in keywords]
    return None


def _key(node: ast.expr | None) -> str | None:
    match node:
        case ast.Constant(value=int() | float() as value) if abs(value) <= LARGEST_NUMBER:
            return str(value)
        case ast.Name(id=word):
            return word
        case ast.BinOp(left=ast.Constant() as top, op=ast.Div(), right=ast.Constant() as bottom):
            return f"{_key(top)}/{_key(bottom)}"
    return string(node)
