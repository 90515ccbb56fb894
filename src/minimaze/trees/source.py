"""What the readers of typed text share: numbers as people write them, and errors with a caret."""

import re
from dataclasses import dataclass, field
from math import inf

from minimaze.errors import LimitError, MinimazeError
from minimaze.search.solver import MAX_DEPTH, MAX_NODES

MINUS = "-−–—‒‐‑﹣－"
NUMBER = (
    rf"[+{re.escape(MINUS)}]?"
    r"(?:(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?|∞|(?ai:inf(?:inity)?))"
)
LONGEST_NUMBER, LARGEST_NUMBER = 40, 1e100
_PLAIN = str.maketrans({**dict.fromkeys(MINUS, "-"), "∞": "inf"})


class TooManyNodesError(LimitError):
    pass


@dataclass(frozen=True)
class Source:
    """A typed text, the name that messages give it, and the notices about it so far."""

    text: str
    name: str
    max_nodes: int = MAX_NODES
    notices: dict[str, str] = field(default_factory=dict)

    def notice(self, at: int, message: str, once: str = "") -> None:
        """Record how unclear text was read. Of notices with the same `once`, keep the first."""
        if (once or message) not in self.notices:
            self.notices[once or message] = f"{self.name}, {self.line_and_column(at)}: {message}"

    def line_and_column(self, at: int) -> str:
        row, column = self.text.count("\n", 0, at) + 1, at - self.text.rfind("\n", 0, at)
        return f"line {row}, column {column}"

    def error(self, at: int, message: str) -> MinimazeError:
        """Return an error that shows the line, with a caret under offset `at`."""
        start = self.text.rfind("\n", 0, at) + 1
        line, column = self.text[start : at + 40].split("\n")[0], at - start
        before = line[:column] if column <= 50 else "..." + line[column - 47 : column]
        shown = (before + line[column:]).replace("\t", " ").rstrip()
        return MinimazeError(
            f"{self.name}, {self.line_and_column(at)}: {message}\n  {shown}\n  {' ' * len(before)}^"
        )

    def number(self, word: str, at: int) -> float:
        """Return the value of a word that matches NUMBER."""
        plain = word if word.isascii() else word.translate(_PLAIN)
        value = float(plain)
        if "i" in plain.lower():
            return inf if value > 0 else -inf
        if len(word) > LONGEST_NUMBER or abs(value) > LARGEST_NUMBER:
            limits = f"{LONGEST_NUMBER} characters and {LARGEST_NUMBER:g}"
            raise self.error(at, f"expected a number of at most {limits}.")
        return int(plain) if plain.lstrip("+-").isdigit() else value

    def too_deep(self) -> LimitError:
        return LimitError(
            f"{self.name} is deeper than the limit of {MAX_DEPTH} moves. "
            "Put a value in place of each deeper part."
        )

    def too_large(self) -> LimitError:
        return TooManyNodesError(
            f"{self.name} has more than the limit of {self.max_nodes:,} nodes. "
            "Work each of the root's subtrees on its own."
        )
