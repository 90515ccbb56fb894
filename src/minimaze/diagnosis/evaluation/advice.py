"""What the coach tells a student, as plain data."""

from dataclasses import dataclass, field

from minimaze.pacman import Game, Maze, PacmanState
from minimaze.pacman.explanation import MoveComparison
from minimaze.pacman.rules import Rules

MAX_FINDINGS = 2
MOVES_AROUND = 30  # how many moves a replay shows before and after its incident


@dataclass(frozen=True)
class IncidentReplay:
    """A game up to a little after an incident. `moves` has every agent's actions in turn."""

    maze: str
    rules: Rules
    ghosts: int
    moves: list[str]


@dataclass(frozen=True)
class Incident:
    """A move at which Pacman lost points. `game` and `move` count from 1."""

    game: int
    move: int
    observed: str
    comparison: MoveComparison | None = None
    replay: IncidentReplay | None = None

    @property
    def place(self) -> str:
        return f"game {self.game}, move {self.move}"

    def replay_page(self) -> str:
        """Return a web page that replays the game, and opens at this move."""
        from minimaze.views.board.card import note_card  # only a report page needs these
        from minimaze.views.board.page import game_page

        assert self.replay
        maze = Maze(self.replay.maze, rules=self.replay.rules)
        game = Game(PacmanState(maze, self.replay.ghosts))
        for action in self.replay.moves:
            game.push(action)
        moves = range(max(1, self.move - MOVES_AROUND), game.pacman_moves + 1)
        card = note_card(f"Move {self.move}", self.observed.replace("`", ""), self.comparison)
        return game_page(game, moves, f"Game {self.game}", focus=(self.move, card))


@dataclass(frozen=True)
class Advice:
    """One cause of lost points. `cost` is an estimate of the points that it loses in a game.

    `line` is None unless one term of the function is to blame, and `source` is then that term.
    `trial` says what happened when the games were played again with that term changed.
    """

    id: str
    title: str
    observed: str
    hint: str
    cost: float
    file: str = ""  # relative to the folder of the graded file
    line: int | None = None
    source: str = ""
    trial: str = ""
    incident: Incident | None = None

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}" if self.line else ""

    @property
    def cost_text(self) -> str:
        return f"This costs about {self.cost:.0f} points a game." if self.cost else ""


@dataclass(frozen=True)
class AdviceFindings:
    """At most two causes, the costliest first; or only incidents, if no cause was found."""

    advice: list[Advice] = field(default_factory=list)
    incidents: list[Incident] = field(default_factory=list)
