"""One game from start to end: the moves made, and how it ended."""

from collections.abc import Iterator
from enum import Enum

from minimaze.common.forwarding import picture
from minimaze.pacman.state import PacmanState

DEFAULT_MAX_MOVES = 20_000


class Ending(Enum):
    """How a game ended. All but the first count as losses."""

    WON = "won"
    DIED = "died"
    MOVE_LIMIT = "move limit"
    TIMED_OUT = "timed out"
    CRASHED = "crashed"
    INTERRUPTED = "interrupted"


_HEADLINES = {
    Ending.WON: "Pacman emerges victorious!",
    Ending.DIED: "Pacman died!",
    Ending.MOVE_LIMIT: "Pacman reached the limit of {moves} moves, which counts as a loss.",
    Ending.TIMED_OUT: "An agent ran out of time, which counts as a loss.",
    Ending.CRASHED: "An agent crashed, which counts as a loss.",
    Ending.INTERRUPTED: "The game was stopped.",
}


class Game:
    """`moves` holds every agent's actions in turn. `ending` is None while the game goes on.

    After `max_moves` of Pacman's moves (0 for no limit) and the ghosts' replies, it is a loss.
    """

    def __init__(self, start: PacmanState, max_moves: int = DEFAULT_MAX_MOVES) -> None:
        self.start = self.state = start
        self.max_moves, self._agents = max_moves, start.num_agents
        self.moves: list[str] = []
        self.ending: Ending | None = None
        self.error = ""  # what went wrong, after a crash or a time-out
        self.seconds = 0.0  # that Pacman spent thinking

    @property
    def turn(self) -> int:
        """The agent to move."""
        return len(self.moves) % self._agents

    @property
    def pacman_moves(self) -> int:
        return -(-len(self.moves) // self.start.num_agents)

    def push(self, action: str) -> None:
        """Make the move of the agent whose turn it is."""
        self.state = self.state.successor(self.turn, action)
        self.moves.append(action)
        if self.state.is_over():
            self.ending = Ending.WON if self.state.is_win() else Ending.DIED
        elif len(self.moves) == self.max_moves * self._agents:
            self.ending = Ending.MOVE_LIMIT

    def states(self) -> Iterator[PacmanState]:
        """Return the first state, and the state after each move."""
        state = self.start
        yield state
        for number, action in enumerate(self.moves):
            state = state.successor(number % state.num_agents, action)
            yield state

    def ending_line(self) -> str:
        headline = _HEADLINES[self.ending or Ending.INTERRUPTED].format(moves=self.pacman_moves)
        return f"{headline} Score: {self.state.score:.0f}"

    def _repr_svg_(self) -> str:
        return self.state._repr_svg_()

    def _repr_html_(self) -> str | None:
        return picture("board.page", "notebook_frame", self)


class Watcher:
    """Something that follows games as they are played, such as a display or a recorder."""

    def start(self, game: Game) -> None:
        """Handle the start of a game."""

    def update(self, game: Game) -> None:
        """Handle one agent's move."""

    def finish(self, game: Game) -> None:
        """Handle the end of a game, however it ended."""
