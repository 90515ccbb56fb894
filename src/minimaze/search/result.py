"""What every search returns."""

from dataclasses import dataclass, field
from typing import Any

from minimaze.common.forwarding import picture
from minimaze.search.trace import Node


@dataclass(frozen=True)
class Result:
    """The root's exact value, the line of play expected, and the successors generated."""

    value: float
    line: tuple[Any, ...]
    nodes: int
    trace: Node | None = field(default=None, compare=False, repr=False)

    @property
    def action(self) -> Any:
        """The first of the best actions, or None where there was no move to make."""
        return self.line[0] if self.line else None

    def _repr_svg_(self) -> str | None:
        """A notebook shows a search made with `trace=True` as its tree."""
        return picture("trees", "top_of_tree", self.trace) if self.trace else None
