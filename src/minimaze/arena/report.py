"""A finished arena as text, JSON and CSV."""

import math
import textwrap
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from minimaze.arena.comparison import Comparison, differences_by_seed, judge
from minimaze.arena.ranking import Standing, conclusion, standings
from minimaze.arena.results import Results
from minimaze.arena.wording import agent_label, percent, points, replay_command
from minimaze.common.spreadsheet import csv_text
from minimaze.common.stored import Format
from minimaze.common.words import counted
from minimaze.pacman import Ending
from minimaze.play.intervals import Interval

FORMAT = Format("arena", 1)
ALL_MAZES = "all mazes"
COLUMNS = ("agent", "maze", "game", "seed", "score", "win", "ending", "moves", "seconds", "error")
MAX_PROBLEMS = 3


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
        if self.comparison.verdict == "unclear" and not low <= 0 <= high:
            words += " With few games or several comparisons, an interval can miss 0 by luck."
        if self.errors:
            words += f" But {counted(self.errors, 'game')} went wrong: mend that first."
        return words


class FailedGames(NamedTuple):
    """Games that went wrong in the same way."""

    games: int
    first: int
    message: str


@dataclass(frozen=True)
class ArenaReport:
    """`table` has each agent's results on each maze. The first agent is the baseline."""

    table: list[list[Results]]
    seed: int
    timeout: float | None = None

    @property
    def entries(self) -> list[Results]:
        return [results for row in self.table for results in row]

    @property
    def heading(self) -> str:
        each = " for each agent and maze" if len(self.entries) > 1 else ""
        return f"{counted(len(self.entries[0].seeds), 'game')}{each}, with --seed {self.seed}"

    @cached_property
    def pairings(self) -> list[Pairing]:
        baseline, *challengers = self.table
        places = [(results.lineup.maze.name, [maze]) for maze, results in enumerate(baseline)]
        if len(baseline) > 1:
            places.append((ALL_MAZES, list(range(len(baseline)))))
        pairings = []
        for row in challengers:
            for place, mazes in places:
                gaps = differences_by_seed([row[m] for m in mazes], [baseline[m] for m in mazes])
                comparison = judge(gaps, len(challengers) * len(places))
                errors = sum(len(side[maze].errors) for side in (row, baseline) for maze in mazes)
                names = agent_label(row[0].lineup), agent_label(baseline[0].lineup)
                pairings.append(Pairing(*names, place, comparison, errors))
        return pairings

    @cached_property
    def ranking(self) -> list[Standing]:
        return standings(self.table)

    @property
    def conclusion(self) -> str:
        return conclusion(self.ranking, len(self.pairings))

    def command(self, results: Results, game: int) -> str:
        return replay_command(results.lineup, results.seeds[game], self.timeout)

    def text(self) -> str:
        blocks = [self.heading, *("\n".join(self._lines(results)) for results in self.entries)]
        blocks.append("Each command plays that game again. Add -r to record it.")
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
        """For JSON. The first agent's figures on the first maze are at the top too."""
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
            names = agent_label(each.lineup), each.lineup.maze.name
            for game, (seed, ending) in enumerate(zip(each.seeds, each.endings, strict=True)):
                result = each.scores[game], int(ending is Ending.WON), ending.value
                effort = each.moves[game], each.seconds[game]
                yield [*names, game + 1, seed, *result, *effort, each.errors.get(game, "")]

    def _lines(self, results: Results) -> Iterator[str]:
        yield title(results)
        yield from (f"  {name:<12} {value}" for name, value in figures(results).items())
        if advice := caution(results):
            yield f"  {advice}"
        yield "  Worst games"
        for game in results.worst():
            ending = results.endings[game].value
            yield f"    {results.scores[game]:>6.0f} {ending:<10} {self.command(results, game)}"
        for problem in problems(results):
            yield f"  {counted(problem.games, 'game')} went wrong as game {problem.first + 1} did:"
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
            "agent": agent_label(results.lineup),
            "maze": results.lineup.maze.name,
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


def title(results: Results) -> str:
    return f"{agent_label(results.lineup)} on {results.lineup.maze.name}"


def figures(results: Results) -> dict[str, str]:
    endings = [(results.endings.count(ending), ending.value) for ending in Ending]
    milliseconds = results.seconds_per_move * 1000
    return {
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
    """The commonest ones."""
    errors = sorted(results.errors.items())
    first = {message: game for game, message in reversed(errors)}
    commonest = Counter(message for _, message in errors).most_common(MAX_PROBLEMS)
    return [FailedGames(games, first[message], message) for message, games in commonest]


def _interval_data(name: str, interval: Interval) -> dict[str, Any]:
    value, low, high = interval
    return {name: value, f"{name}_interval": [low, high] if math.isfinite(low) else None}
