"""A finished arena as text, JSON, CSV and a web page."""

import math
import re
import shlex
import sys
import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any, NamedTuple

from minimaze.arena.comparison import (
    Comparison,
    Standing,
    compare_over_mazes,
    conclusion,
    standings,
)
from minimaze.arena.results import Results
from minimaze.common.files import csv_text
from minimaze.common.options import format_options
from minimaze.common.packages import is_installed
from minimaze.common.stored import Format
from minimaze.common.templating import render
from minimaze.common.words import counted
from minimaze.pacman import Ending, Maze
from minimaze.pacman.edition import read_edition
from minimaze.play.intervals import Interval
from minimaze.play.lineup import Lineup, name_of

FORMAT = Format("arena", 1)
ALL_MAZES = "all mazes"
COLUMNS = ("agent", "maze", "game", "seed", "score", "win", "ending", "moves", "seconds", "error")
MAX_PROBLEMS = 3
BINS = 24


class Pairing(NamedTuple):
    challenger: str
    baseline: str
    maze: str
    comparison: Comparison
    errors: int

    @property
    def verdict(self) -> str:
        _, low, high = self.comparison.difference
        words = str(self.comparison)
        if self.comparison.more_games == 0:
            return words
        if self.comparison.verdict == "unclear" and not low <= 0 <= high:
            words += " With few games or several comparisons, an interval can miss 0 by luck."
        if self.errors:
            words += f" But {counted(self.errors, 'game')} went wrong: fix that first."
        return words


class FailedGames(NamedTuple):
    """Games that went wrong in the same way."""

    games: int
    first: int
    message: str


class LedgerTable(NamedTuple):
    """The agents' ledgers side by side. Each row has a label, and a number for each agent."""

    title: str
    agents: list[str]
    rows: list[list[str]]

    def text(self) -> str:
        numbers = [f"({number})" for number in range(1, len(self.agents) + 1)]
        several = len(numbers) > 1
        rows = [["", *numbers], *self.rows] if several else self.rows
        lines = [f"  {label:<38}" + "".join(f"{n:>10}" for n in cells) for label, *cells in rows]
        legend = [
            f"  {n} {agent}" for n, agent in zip(numbers, self.agents, strict=True) if several
        ]
        return "\n".join([self.title, *legend, *lines])


@dataclass(frozen=True)
class ArenaReport:
    """A finished run. `table` has each agent's results on each maze, the baseline's first."""

    table: list[list[Results]]
    seed: int
    timeout: float | None = None

    @property
    def entries(self) -> list[Results]:
        return [results for row in self.table for results in row]

    @property
    def heading(self) -> str:
        each = " for each agent and maze" if len(self.entries) > 1 else ""
        return f"{counted(len(self.entries[0].seeds), 'game')}{each}, with seed {self.seed}"

    @cached_property
    def pairings(self) -> list[Pairing]:
        baseline, *challengers = self.table
        places = [(results.lineup.maze.name, [maze]) for maze, results in enumerate(baseline)]
        if len(baseline) > 1:
            places.append((ALL_MAZES, list(range(len(baseline)))))
        pairings = []
        for row in challengers:
            for place, mazes in places:
                sides = [row[m] for m in mazes], [baseline[m] for m in mazes]
                comparison = compare_over_mazes(*sides, len(challengers) * len(places))
                errors = sum(len(results.errors) for side in sides for results in side)
                names = row[0].lineup.label, baseline[0].lineup.label
                pairings.append(Pairing(*names, place, comparison, errors))
        return pairings

    @cached_property
    def ranking(self) -> list[Standing]:
        return standings(self.table)

    @property
    def conclusion(self) -> str:
        return conclusion(self.ranking, len(self.pairings))

    @cached_property
    def ledgers(self) -> list[LedgerTable]:
        """A table for each maze on which every agent's ledger is known."""
        tables = []
        for column in zip(*self.table, strict=True):
            ledgers = [results.ledger.rows() for results in column if results.ledger]
            if len(ledgers) == len(column):
                rows = [[row[0][0], *(n for _, n in row)] for row in zip(*ledgers, strict=True)]
                title = f"Where the points went on {column[0].lineup.maze.name}, in an average game"
                tables.append(LedgerTable(title, [each.lineup.label for each in column], rows))
        return tables

    def command(self, results: Results, game: int) -> str:
        return replay_command(results.lineup, results.seeds[game], self.timeout)

    def text(self) -> str:
        blocks = [self.heading, *("\n".join(self._lines(results)) for results in self.entries)]
        blocks.append("Each command plays that game again. Add -r to record it.")
        blocks += [ledger.text() for ledger in self.ledgers]
        blocks += [
            f"{each.challenger} against the baseline, {each.baseline}, on {each.maze}\n"
            f"  Difference   {points(each.comparison.difference, '+')}\n"
            + textwrap.fill(each.verdict, 96, initial_indent="  ", subsequent_indent="  ")
            for each in self.pairings
        ]
        if self.pairings:
            ranks = [f"  {each.rank}. {each.mean:8.1f}  {each.agent}" for each in self.ranking]
            blocks.append("\n".join(["Ranking, by mean score", *ranks]))
            blocks.append(textwrap.fill(self.conclusion, 96))
        return "\n\n".join(blocks)

    def data(self) -> dict[str, Any]:
        """Return the JSON data. The first agent's figures on the first maze are at the top too."""
        entries = [self._entry_data(results) for results in self.entries]
        return {
            **FORMAT.header,
            "seed": self.seed,
            "seeds": list(self.entries[0].seeds),
            **entries[0],
            "results": entries,
            "ranking": [
                {"rank": each.rank, "agent": each.agent, "mean": each.mean} for each in self.ranking
            ],
            "conclusion": self.conclusion,
            "comparisons": [
                {
                    "agent": each.challenger,
                    "baseline": each.baseline,
                    "maze": each.maze,
                    **_interval_data("difference", each.comparison.difference),
                    "verdict": each.comparison.verdict,
                    "more_games": each.comparison.more_games,
                    "words": each.verdict,
                }
                for each in self.pairings
            ],
        }

    def csv(self) -> str:
        return csv_text(self._rows())

    def _rows(self) -> Iterator[list[object]]:
        yield [*COLUMNS]
        for each in self.entries:
            names = each.lineup.label, each.lineup.maze.name
            for game, (seed, ending) in enumerate(zip(each.seeds, each.endings, strict=True)):
                result = each.scores[game], int(ending is Ending.WON), ending.value
                effort = each.moves[game], each.seconds[game]
                yield [*names, game + 1, seed, *result, *effort, each.errors.get(game, "")]

    def _lines(self, results: Results) -> Iterator[str]:
        yield results_title(results)
        yield from (f"  {name:<12} {value}" for name, value in figures(results).items())
        if advice := caution(results):
            yield f"  {advice}"
        yield "  Worst games"
        for game in results.worst():
            ending = results.endings[game].value
            yield f"    {results.scores[game]:>6.0f} {ending:<10} {self.command(results, game)}"
        for problem in problems(results):
            yield f"  {counted(problem.games, 'game')} went wrong like game {problem.first + 1}:"
            yield f"    {self.command(results, problem.first)}"
            yield textwrap.indent(problem.message, "    ")

    def _entry_data(self, results: Results) -> dict[str, Any]:
        def game_data(game: int) -> dict[str, Any]:
            return {
                "game": game + 1,
                "seed": results.seeds[game],
                "score": results.scores[game],
                "command": self.command(results, game),
            }

        return {
            "agent": results.lineup.label,
            "maze": results.lineup.maze.name,
            "ghost": name_of(results.lineup.ghost),
            "ledger": (ledger := results.ledger) and asdict(ledger),
            "scores": results.scores,
            "wins": results.wins,
            "moves": results.moves,
            "endings": [ending.value for ending in results.endings],
            **_interval_data("mean", results.mean),
            **_interval_data("win_rate", results.win_rate),
            "seconds_per_move": results.seconds_per_move,
            "worst": list(map(game_data, results.worst())),
            "errors": [
                game_data(game) | {"error": e} for game, e in sorted(results.errors.items())
            ],
        }


def results_title(results: Results) -> str:
    return f"{results.lineup.label} on {results.lineup.maze.name}"


def figures(results: Results) -> dict[str, str]:
    endings = [(results.endings.count(ending), ending.value) for ending in Ending]
    milliseconds = results.seconds_per_move * 1000
    ghosts = min(results.lineup.max_ghosts, len(results.lineup.maze.ghost_starts))
    return {
        "Ghosts": f"{ghosts} x {name_of(results.lineup.ghost)}" if ghosts else "none",
        "Mean score": points(results.mean),
        "Win rate": percent(results.win_rate),
        "Endings": ", ".join(f"{count:,} {name}" for count, name in endings if count),
        "Time a move": f"{milliseconds:,.0f} ms"
        if milliseconds >= 100
        else f"{milliseconds:.3g} ms",
    }


def caution(results: Results) -> str:
    if not results.errors:
        return ""
    return (
        f"{counted(len(results.errors), 'game')} crashed or ran out of time. "
        "Each counts with the score that it had reached."
    )


def problems(results: Results) -> list[FailedGames]:
    """Return the commonest ways in which games went wrong."""
    errors = sorted(results.errors.items())
    first = {message: game for game, message in reversed(errors)}
    commonest = Counter(message for _, message in errors).most_common(MAX_PROBLEMS)
    return [FailedGames(games, first[message], message) for message, games in commonest]


def _interval_data(name: str, interval: Interval) -> dict[str, Any]:
    value, low, high = interval
    return {name: value, f"{name}_interval": [low, high] if math.isfinite(low) else None}


def points(interval: Interval, sign: str = "") -> str:
    value, low, high = (f"{number:{sign}.1f}" for number in interval)
    if math.isinf(interval.low):
        return f"{value} (one game gives no interval)"
    return f"{value} (95% interval {low} to {high})"


def percent(interval: Interval) -> str:
    return "{:.1%} (95% interval {:.1%} to {:.1%})".format(*interval)


def replay_command(lineup: Lineup, seed: int, timeout: float | None) -> str:
    """Return the command that plays a game again, without the flags that are at their default."""
    usual = Lineup(lineup.maze, lineup.pacman)
    flags = [
        ("-p", lineup.pacman, None),
        ("-a", format_options(lineup.options), ""),
        ("-l", lineup.maze.name, None),
        ("-g", lineup.ghost, usual.ghost),
        ("-k", lineup.max_ghosts, usual.max_ghosts),
        ("--course", lineup.course.name, read_edition().course or usual.course.name),
        ("--max-moves", lineup.max_moves, usual.max_moves),
        ("--timeout", timeout, None),
        ("-s", seed, None),
    ]
    is_kit = not is_installed("minimaze.solutions")  # a kit has no `minimaze` command
    words = ["python", "-m", "minimaze", "play"] if is_kit else ["minimaze", "play"]
    for flag, value, default in flags:
        if value != default:
            words += [f"{flag}={value}"] if str(value).startswith("-") else [flag, str(value)]
    return quote(words if timeout is None else [*words, "-c"])


def quote(words: Iterable[str]) -> str:
    """Join the words of a command, quoted for this system's shell."""
    if sys.platform == "win32":
        return " ".join(
            word if re.fullmatch(r"[\w.:/\\-]+", word) else '"{}"'.format(word.replace('"', '""'))
            for word in words
        )
    return shlex.join(words)


class Bar(NamedTuple):
    low: int
    high: int
    won: int
    lost: int


def html_page(finished: ArenaReport, in_lab: bool = False) -> str:
    """Return the page. In the lab, a game has a button in place of its command."""
    charts = []
    for on_one_maze in zip(*finished.table, strict=True):  # these share both scales
        edges = bin_edges([score for results in on_one_maze for score in results.scores])
        histograms = [histogram(results, edges) for results in on_one_maze]
        tallest = max(bar.won + bar.lost for bars in histograms for bar in bars)
        charts += [(r, bars, tallest) for r, bars in zip(on_one_maze, histograms, strict=True)]
    helpers = (caution, counted, figures, points, problems, results_title, wall_path)
    values = {each.__name__: each for each in helpers} | {"charts": charts, "in_lab": in_lab}
    return render(__package__, "report.html", title=_page_title(finished), run=finished, **values)


def _page_title(finished: ArenaReport) -> str:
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
