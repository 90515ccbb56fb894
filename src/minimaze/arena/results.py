"""What one lineup scored over a run of games."""

import hashlib
import heapq
import sys
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from minimaze.diagnosis.evaluation.ledger import LABELS, Ledger, game_points
from minimaze.pacman import Ending, Game
from minimaze.pacman.directions import Cell
from minimaze.play.intervals import Interval, rate_interval, score_interval
from minimaze.play.lineup import Lineup


class Outcome(NamedTuple):
    """One game, as a worker sends it and a journal stores it. Pacman ended at `x`, `y`.

    `lost` has the ledger's lost points. It is None in an old journal, or if the process died.
    """

    score: float
    ending: str
    moves: int
    seconds: float
    x: int
    y: int
    error: str
    lost: Sequence[float] | None = None


def outcome_of(game: Game) -> Outcome:
    """Return the outcome of a game. One that was cut short has crashed."""
    ending = game.ending if game.ending and game.ending != Ending.INTERRUPTED else Ending.CRASHED
    x, y = map(int, game.state.pacman.position)
    points, seconds = game_points(game), round(game.seconds, 6)
    lost = [getattr(points, name) for name in LABELS]
    return Outcome(points.score, ending.value, game.pacman_moves, seconds, x, y, game.error, lost)


class Results:
    """One lineup's games.

    `seeds`, `scores`, `wins`, `moves`, `seconds` and `endings` are in game order.

    `moves` and `seconds` are Pacman's own. `deaths` counts the cells where he died. `errors` says
    what went wrong in each game that crashed or ran out of time, by its index; as in `play -c`,
    such a game is a loss with the score that it had reached.
    """

    def __init__(self, lineup: Lineup, seeds: Sequence[int]) -> None:
        self.lineup = lineup
        self.seeds = seeds
        self.scores = [0.0] * len(seeds)
        self.moves = [0] * len(seeds)
        self.seconds = [0.0] * len(seeds)
        self.endings = [Ending.INTERRUPTED] * len(seeds)
        self.deaths: Counter[Cell] = Counter()
        self.errors: dict[int, str] = {}
        self._lost: list[float] | None = [0.0] * len(LABELS)  # summed over the games

    @property
    def wins(self) -> list[bool]:
        return [ending is Ending.WON for ending in self.endings]

    @property
    def mean(self) -> Interval:
        return score_interval(self.scores, self.wins)

    @property
    def win_rate(self) -> Interval:
        return rate_interval(sum(self.wins), len(self.seeds))

    @property
    def seconds_per_move(self) -> float:
        return sum(self.seconds) / max(sum(self.moves), 1)

    @property
    def ledger(self) -> Ledger | None:
        """Where the points went in an average game, if that is known of every game."""
        if self._lost is None:
            return None
        games = len(self.seeds)
        mean, lost = sum(self.scores) / games, [total / games for total in self._lost]
        losses: dict[str, Any] = dict(zip(LABELS, lost, strict=True))
        return Ledger(games, sum(self.wins), mean + sum(lost), mean, **losses)

    def worst(self, count: int = 3) -> list[int]:
        """Return the indexes of the lowest scores."""
        return heapq.nsmallest(count, range(len(self.seeds)), key=self.scores.__getitem__)

    def __repr__(self) -> str:
        return f"<Results of {len(self.seeds)} games, mean {self.mean.value:.1f}>"


def game_seeds(seed: int, games: int, skip: int = 0) -> range:
    """Return consecutive seeds from a scrambled start, so that runs 1 and 2 share no game."""
    digest = hashlib.sha256(f"arena {seed}".encode()).digest()
    first = int.from_bytes(digest, "big") % 10**10 + skip
    return range(first, first + games)


def is_played(results: Results, game: int) -> bool:
    return results.endings[game] is not Ending.INTERRUPTED


def record(results: Results, game: int, outcome: Outcome) -> None:
    if is_played(results, game):
        return
    figures = outcome.score, outcome.moves, outcome.seconds, *(outcome.lost or ())
    if not all(abs(figure) < 1e15 for figure in figures):
        raise ValueError("no game has such figures")  # but a damaged journal may
    results.scores[game] = float(outcome.score)
    results.moves[game] = int(outcome.moves)
    results.seconds[game] = float(outcome.seconds)
    results.endings[game] = ending = Ending(outcome.ending)
    if ending is Ending.DIED:
        results.deaths[int(outcome.x), int(outcome.y)] += 1
    if outcome.error:
        results.errors[game] = sys.intern(outcome.error)
    if results._lost and outcome.lost:
        results._lost = [a + b for a, b in zip(results._lost, outcome.lost, strict=True)]
    else:
        results._lost = None
