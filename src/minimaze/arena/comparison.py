"""Whether one agent really scores more than another, from games on the same seeds."""

import math
from collections.abc import Sequence
from statistics import NormalDist, fmean, stdev
from typing import Literal, NamedTuple

from minimaze.arena.results import Results
from minimaze.common.words import counted
from minimaze.errors import MinimazeError
from minimaze.play.intervals import CONFIDENCE, Interval, mean_interval, student_t

MIN_GAMES = 6  # a coin falls the same way five times running more than one time in twenty
POWER = 0.8  # the chance that the advised number of games settles it
HOPELESS_GAMES = 1_000_000


class Comparison(NamedTuple):
    """`difference` is in points a game. `str` gives the verdict in words.

    When the verdict is "unclear", `more_games` is about how many more it would take to show a
    difference of this size, or None if no practical number would.
    """

    difference: Interval
    verdict: Literal["better", "worse", "same", "unclear"]
    more_games: int | None = None

    def __str__(self) -> str:
        if self.verdict == "same":
            return "No difference: they scored the same in every game."
        if self.verdict != "unclear":
            return f"The difference is real: it is {self.verdict} than the baseline."
        if self.more_games is None:
            return "This could be chance. The means are too close for more games to be worth it."
        more = counted(self.more_games, "more game")
        return f"This could be chance. A difference of this size would take about {more} to show."


def compare(challenger: Results, baseline: Results) -> Comparison:
    """The challenger's score less the baseline's, paired game by game.

    >>> from minimaze.arena import Lineup, play_arena
    >>> from minimaze.pacman import Maze
    >>> maze = Maze("%%%%%%\\n% P..%\\n%%%%%%")
    >>> lineups = [Lineup(maze, "GreedyAgent"), Lineup(maze, "LeftTurnAgent")]
    >>> compare(*play_arena(lineups, games=5, workers=1)).difference.value
    2.0
    """
    return judge(differences(challenger, baseline))


def differences(challenger: Results, baseline: Results) -> list[float]:
    if challenger.seeds != baseline.seeds:
        raise MinimazeError("a comparison needs the same seed and number of games on both sides.")
    return [ours - theirs for ours, theirs in zip(challenger.scores, baseline.scores, strict=True)]


def differences_by_seed(challenger: Sequence[Results], baseline: Sequence[Results]) -> list[float]:
    """Over several mazes. Games with the same seed are not independent, so each seed gives one."""
    by_maze = [differences(*pair) for pair in zip(challenger, baseline, strict=True)]
    return [fmean(gaps) for gaps in zip(*by_maze, strict=True)]


def judge(gaps: Sequence[float], comparisons: int = 1) -> Comparison:
    """One of several `comparisons` must pass a stricter test, so that none is real by luck."""
    difference = mean_interval(gaps)
    if not any(gaps):
        return Comparison(difference, "same")
    confidence = 1 - (1 - CONFIDENCE) / comparisons
    strict = mean_interval(gaps, confidence)
    if len(gaps) >= MIN_GAMES and not strict.low <= 0 <= strict.high:
        return Comparison(difference, "better" if difference.value > 0 else "worse")
    return Comparison(difference, "unclear", _more_games(gaps, difference.value, confidence))


def _more_games(gaps: Sequence[float], mean: float, confidence: float) -> int | None:
    played = len(gaps)
    needed = float(MIN_GAMES)
    if played > 1:
        reach = student_t(confidence, max(played, MIN_GAMES) - 1) + NormalDist().inv_cdf(POWER)
        needed = max(needed, (reach * stdev(gaps) / mean) ** 2 if mean else math.inf)
    if needed > HOPELESS_GAMES:
        return None
    return int(float(f"{math.ceil(needed) - played:.2g}"))
