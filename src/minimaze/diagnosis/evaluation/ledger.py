"""Where the points went: the gap between a maze's ceiling and the mean score, in four parts."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil
from statistics import fmean
from typing import NamedTuple

from minimaze.common.words import counted
from minimaze.pacman import Game
from minimaze.play.intervals import rate_interval, score_interval

LABELS = {
    "deaths": "Deaths, and the wins that they cost",
    "dots_left": "Dots left",
    "ghosts_not_eaten": "Scared ghosts not eaten",
    "moves": "Moves",
}


class GamePoints(NamedTuple):
    """One game's score, and the points that it lost in each way. Their sum is the ceiling."""

    score: float
    won: bool
    deaths: float
    dots_left: float
    ghosts_not_eaten: float
    moves: float


def game_points(game: Game) -> GamePoints:
    """Return the score of a game and its lost points, however it ended."""
    end, maze, rules = game.state, game.start.maze, game.start.maze.rules
    edible = len(maze.capsules) * (end.num_agents - 1)
    ghosts = (edible - end.ghosts_eaten) * rules.ghost_points
    ghosts += len(end.capsules) * rules.capsule_points
    dots = len(end.dots) * rules.dot_points
    if not end.is_over():
        dots += rules.win_points
    moves = game.pacman_moves * rules.move_cost
    ceiling = len(maze.dots) * rules.dot_points + rules.win_points
    ceiling += edible * rules.ghost_points + len(maze.capsules) * rules.capsule_points
    # Two ghosts can catch him at once, and each then costs the points of a death.
    deaths = ceiling - end.score - ghosts - dots - moves if end.is_loss() else 0
    return GamePoints(end.score, end.is_win(), deaths, dots, ghosts, moves)


@dataclass(frozen=True)
class Ledger:
    """The mean points lost in a game. The four losses add up to `ceiling` minus `mean`.

    The ceiling is a win with every ghost eaten after every capsule, if moves were free.
    `next_band` is the mean score that earns more marks, and `next_wins` the wins that do.
    `too_few_games` is true if the same agent could well reach that band on other seeds.
    """

    games: int
    wins: int
    ceiling: float
    mean: float
    deaths: float
    dots_left: float
    ghosts_not_eaten: float
    moves: float
    next_band: float | None = None
    next_wins: int | None = None
    too_few_games: bool = False

    @property
    def heading(self) -> str:
        return f"Where the points went, on average over {counted(self.games, 'game')}"

    def rows(self) -> list[tuple[str, str]]:
        """Return a label and a number for each row, from the ceiling down to the mean."""
        losses = [(label, f"{0 - getattr(self, name):.1f}") for name, label in LABELS.items()]
        return [
            ("The most that this maze gives", f"{self.ceiling:.1f}"),
            *losses,
            ("Average score", f"{self.mean:.1f}"),
        ]

    def band_text(self) -> str:
        """Return sentences that say how far off the next band of marks is."""
        sentences = []
        if self.next_band is not None:
            gap = self.next_band - self.mean
            sentences.append(
                f"The next band of marks needs an average of {self.next_band:g}: {gap:.1f} more."
            )
        if self.next_wins is not None:
            wins, gap = counted(self.next_wins, "win"), self.next_wins - self.wins
            sentences.append(f"The next band for wins needs {wins}: {gap} more.")
        if self.too_few_games:
            sentences.append(
                f"With only {counted(self.games, 'game')}, that gap may be luck: "
                "there are too few games to tell."
            )
        return " ".join(sentences)


def make_ledger(
    games: Sequence[GamePoints], score_bands: Sequence[float] = (), win_bands: Sequence[float] = ()
) -> Ledger:
    """Return the ledger of one or more games. The bands are the thresholds that earn marks."""
    scores, won = [game.score for game in games], [game.won for game in games]
    mean, wins = fmean(scores), sum(won)
    losses = {name: fmean(getattr(game, name) for game in games) for name in LABELS}
    next_band = min((band for band in score_bands if band > mean), default=None)
    next_wins = min((ceil(band) for band in win_bands if band > wins), default=None)
    within_luck = []
    if next_band is not None:
        within_luck.append(next_band <= score_interval(scores, won).high)
    if next_wins is not None:
        within_luck.append(next_wins <= rate_interval(wins, len(games)).high * len(games))
    return Ledger(
        games=len(games),
        wins=wins,
        ceiling=games[0].score + sum(getattr(games[0], name) for name in LABELS),
        mean=mean,
        **losses,
        next_band=next_band,
        next_wins=next_wins,
        too_few_games=bool(within_luck) and all(within_luck),
    )
