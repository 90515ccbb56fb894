"""A finished arena as one web page, with the spread of the scores and where Pacman died."""

import math
import re
from collections import Counter
from typing import NamedTuple

from minimaze.arena import report
from minimaze.arena.results import Results
from minimaze.common.templating import render
from minimaze.common.words import counted
from minimaze.pacman import Maze

BINS = 24


class Bar(NamedTuple):
    low: int
    high: int
    won: int
    lost: int


def html_page(finished: report.ArenaReport, in_lab: bool = False) -> str:
    """Return the page. In the lab, a game has a button in place of its command."""
    charts = []
    for on_one_maze in zip(*finished.table, strict=True):  # these share both scales
        edges = bin_edges([score for results in on_one_maze for score in results.scores])
        histograms = [histogram(results, edges) for results in on_one_maze]
        tallest = max(bar.won + bar.lost for bars in histograms for bar in bars)
        charts += [(r, bars, tallest) for r, bars in zip(on_one_maze, histograms, strict=True)]
    helpers = {"report": report, "counted": counted, "wall_path": wall_path, "in_lab": in_lab}
    title = _title(finished)
    return render(__package__, "report.html", title=title, run=finished, charts=charts, **helpers)


def _title(finished: report.ArenaReport) -> str:
    agents = [row[0].lineup.label for row in finished.table]
    mazes = [results.lineup.maze.name for results in finished.table[0]]
    who = " against ".join(agents) if len(agents) <= 2 else counted(len(agents), "agent")
    where = " and ".join(mazes) if len(mazes) <= 2 else counted(len(mazes), "maze")
    return f"Arena: {who} on {where}"


def bin_edges(scores: list[float]) -> range:
    """Return round numbers, from the lowest score or below it to above the highest."""
    low, high = min(scores), max(scores)
    widths = (digit * 10**power for power in range(20) for digit in (1, 2, 5))
    width = next(width for width in widths if width * BINS >= high - low)
    return range(math.floor(low / width) * width, (math.floor(high / width) + 2) * width, width)


def histogram(results: Results, edges: range) -> list[Bar]:
    counts = Counter(
        (int((score - edges.start) // edges.step), won)
        for score, won in zip(results.scores, results.wins, strict=True)
    )
    return [
        Bar(low, low + edges.step, counts[number, True], counts[number, False])
        for number, low in enumerate(edges[:-1])
    ]


def wall_path(maze: Maze) -> str:
    """Return the walls as an SVG path, in which a cell is one unit wide."""
    return "".join(
        f"M{run.start()} {y}h{len(run[0])}v1h-{len(run[0])}z"
        for y, row in enumerate(maze.rows)
        for run in re.finditer("%+", row)
    )
