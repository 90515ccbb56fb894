"""Whether one agent really scores more than another, from games on the same seeds."""

import math
from collections.abc import Sequence
from statistics import NormalDist, fmean, stdev
from typing import Literal, NamedTuple

from minimaze.arena.results import Results
from minimaze.common.words import counted, listed
from minimaze.errors import MinimazeError
from minimaze.play.intervals import CONFIDENCE, Interval, mean_interval, student_t

MIN_GAMES = 6  # with fewer, one of two equal agents wins them all in over 5% of runs
POWER = 0.8  # the chance that the advised number of games shows a real difference
MAX_ADVISED_GAMES = 1_000_000


class Comparison(NamedTuple):
    """Two agents compared. `difference` is in points a game. `str` gives the verdict in words.

    When the verdict is "unclear", `more_games` is about how many more it would take to show a
    difference of this size, or None if no practical number would. It is 0 if the lead rests on
    games that crashed or ran out of time.
    """

    difference: Interval
    verdict: Literal["better", "worse", "same", "unclear"]
    more_games: int | None = None

    def __str__(self) -> str:
        if self.verdict == "same":
            return "No difference: they scored the same in every game."
        if self.verdict != "unclear":
            return f"The difference is real: it is {self.verdict} than the baseline."
        if self.more_games == 0:
            return "No verdict: the lead rests on games that crashed or ran out of time."
        if self.more_games is None:
            return "This could be chance. The means are too close for more games to be worth it."
        more = counted(self.more_games, "more game")
        return f"This could be chance. A difference of this size would take about {more} to show."


def compare(challenger: Results, baseline: Results) -> Comparison:
    """Return the challenger's score minus the baseline's, paired game by game.

    >>> from minimaze.arena import Lineup, play_arena
    >>> from minimaze.pacman import Maze
    >>> maze = Maze("%%%%%%\\n% P..%\\n%%%%%%")
    >>> lineups = [Lineup(maze, "GreedyAgent"), Lineup(maze, "LeftTurnAgent")]
    >>> compare(*play_arena(lineups, games=5, workers=1)).difference.value
    2.0
    """
    return compare_over_mazes([challenger], [baseline])


def compare_over_mazes(
    challenger: Sequence[Results], baseline: Sequence[Results], comparisons: int = 1
) -> Comparison:
    """Compare two agents' results on each maze. The games of one seed count as one sample."""
    if challenger[0].seeds != baseline[0].seeds:
        raise MinimazeError("a comparison needs the same seed and number of games on both sides.")
    by_maze = [
        [a - b for a, b in zip(ours.scores, theirs.scores, strict=True)]
        for ours, theirs in zip(challenger, baseline, strict=True)
    ]
    gaps = [fmean(gaps) for gaps in zip(*by_maze, strict=True)]
    found = judge(gaps, comparisons)
    # A crash ends a game early, so it can score more than a game in which Pacman dies.
    leader = challenger if found.difference.value > 0 else baseline
    failed = {game for results in leader for game in results.errors}
    if failed and found.verdict in ("better", "worse"):
        without_errors = [gap for game, gap in enumerate(gaps) if game not in failed]
        if not without_errors or judge(without_errors, comparisons).verdict != found.verdict:
            return Comparison(found.difference, "unclear", 0)
    return found


def judge(gaps: Sequence[float], comparisons: int = 1) -> Comparison:
    """Judge paired differences. With several `comparisons`, each must pass a stricter test."""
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
    if needed > MAX_ADVISED_GAMES:
        return None
    return max(1, int(float(f"{math.ceil(needed) - played:.2g}")))


class Standing(NamedTuple):
    """An agent's place in the ranking. Agents with the same mean share a `rank`."""

    rank: int
    agent: str
    mean: float
    win_rate: float
    by_maze: Sequence[Results]


def standings(table: Sequence[Sequence[Results]]) -> list[Standing]:
    """Rank the agents by mean score, highest first. One that finished no game comes last."""
    keys = [(finished_any(row), mean_score(row)) for row in table]
    found = []
    for row, key in zip(table, keys, strict=True):
        rank = 1 + sum(other > key for other in keys)
        win_rate = fmean(won for results in row for won in results.wins)
        found.append(Standing(rank, row[0].lineup.label, key[1], win_rate, row))
    return sorted(found, key=lambda standing: standing.rank)


def mean_score(row: Sequence[Results]) -> float:
    return fmean(score for results in row for score in results.scores)


def finished_any(row: Sequence[Results]) -> bool:
    return any(len(results.errors) < len(results.seeds) for results in row)


def conclusion(ranked: Sequence[Standing], comparisons: int) -> str:
    """Say who is best, in a sentence or two. More `comparisons` make the test stricter."""
    failed = [each.agent for each in ranked if not finished_any(each.by_maze)]
    failure = f"{listed(failed, 'and')} crashed or ran out of time in every game." if failed else ""
    if len(failed) == len(ranked):
        return failure
    top, *rest = ranked[: len(ranked) - len(failed)]
    mean = f"{top.mean:.1f}"
    if len(top.by_maze) > 1:
        mean += f" over {len(top.by_maze)} mazes"
    tied = [each.agent for each in ranked if each.rank == 1]
    close = [
        each.agent
        for each in rest
        if compare_over_mazes(top.by_maze, each.by_maze, comparisons).verdict != "better"
    ]
    if not rest:
        words = f"{top.agent} won {top.win_rate:.1%} of its games, with a mean score of {mean}."
    elif len(tied) > 1:
        words = f"No agent is best: {listed(tied, 'and')} share the highest mean score, {mean}."
    elif close:
        words = (
            f"{top.agent} has the highest mean score, {mean}, "
            f"but its lead over {listed(close, 'and')} could be chance."
        )
    else:
        words = (
            f"{top.agent} is best, with a mean score of {mean}. Its lead of "
            f"{top.mean - rest[0].mean:.1f} over {rest[0].agent} is unlikely to be chance."
        )
    if errors := sum(len(results.errors) for each in (top, *rest) for results in each.by_maze):
        words += f" But {counted(errors, 'game')} went wrong: fix that first."
    return f"{words} {failure}".strip()
