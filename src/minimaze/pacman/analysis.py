"""What a search of a Pacman position found, action by action."""

from dataclasses import dataclass, field

from minimaze.search import Result


@dataclass(frozen=True)
class Analysis(Result):
    """A search result with each action's value. `seconds` leaves out loading and compiling."""

    depth: int = 0  # in rounds
    values: dict[str, float] = field(default_factory=dict)
    seconds: float = field(default=0.0, compare=False)
