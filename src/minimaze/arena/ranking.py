"""Which agent did best over all the mazes, and whether its lead could be chance."""

from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from minimaze.arena.comparison import differences_by_seed, judge
from minimaze.arena.results import Results
from minimaze.arena.wording import agent_label
from minimaze.common.words import counted, listed


class Standing(NamedTuple):
    """Agents with the same mean share a `rank`. `by_maze` has the results on each maze."""

    rank: int
    agent: str
    mean: float
    win_rate: float
    by_maze: Sequence[Results]


def standings(table: Sequence[Sequence[Results]]) -> list[Standing]:
    """By mean score, highest first."""
    means = [fmean(score for results in row for score in results.scores) for row in table]
    found = []
    for row, mean in zip(table, means, strict=True):
        rank = 1 + sum(other > mean for other in means)
        win_rate = fmean(won for results in row for won in results.wins)
        found.append(Standing(rank, agent_label(row[0].lineup), mean, win_rate, row))
    return sorted(found, key=lambda standing: standing.rank)


def conclusion(ranked: Sequence[Standing], comparisons: int) -> str:
    """Who is best, in a sentence or two. A lead is judged as one of so many `comparisons`."""
    top, *rest = ranked
    mean = f"{top.mean:.1f}"
    if len(top.by_maze) > 1:
        mean += f" over {len(top.by_maze)} mazes"
    tied = [each.agent for each in ranked if each.rank == 1]
    close = [
        each.agent
        for each in rest
        if judge(differences_by_seed(top.by_maze, each.by_maze), comparisons).verdict != "better"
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
    if errors := sum(len(results.errors) for each in ranked for results in each.by_maze):
        words += f" But {counted(errors, 'game')} went wrong: mend that first."
    return words
