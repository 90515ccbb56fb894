"""The ledger and the advice for a question of whole games. Neither can change a mark."""

import textwrap
from collections.abc import Iterator
from typing import Any

from minimaze.diagnosis.evaluation.ledger import game_points, make_ledger
from minimaze.grading.cases.suite import VISIBLE, Case, HandoutCase, PlayCase
from minimaze.grading.process import Student
from minimaze.pacman import Game
from minimaze.pacman.courses import Course

WIDTH = 100


class Coach:
    """Keeps the games of one question's visible tests, and advises once the marks are in."""

    def __init__(self) -> None:
        self._played: dict[str, tuple[PlayCase, list[Game]]] = {}

    def start(self, case: PlayCase) -> None:
        if case.visibility == VISIBLE:
            self._played[case.name] = case, []

    def watch(self, case: Case, game: Game) -> None:
        if case.name in self._played:
            self._played[case.name][1].append(game)

    def advise(self, result: Any, student: Student, order: Course) -> None:
        """Give `result` the ledger of its first test that is short of the top band."""
        for case, games in self._played.values():
            if games:
                ledger = result.ledger = make_ledger([*map(game_points, games)], *_bands(case))
                if ledger.next_band is not None or ledger.next_wins is not None:
                    return


def _bands(case: PlayCase) -> tuple[list[float], list[float]]:
    """Return the average scores, and the numbers of wins, at which the test gives more marks."""
    scores = [case.score.minimum, *case.score.thresholds]
    if isinstance(case, HandoutCase):
        scores += [lowest for lowest, _ in case.table]
    wins = [case.wins.minimum, *case.wins.thresholds]
    return [each for each in scores if each is not None], [
        each for each in wins if each is not None
    ]


def coaching_lines(result: Any) -> Iterator[str]:
    """Yield the ledger and the advice as lines of text."""
    if ledger := result.ledger:
        yield from ("", f"Where the points went, on average over {ledger.games} games:")
        yield from (f"  {label:<38}{number:>9}" for label, number in ledger.rows())
        yield from textwrap.wrap(ledger.band_text(), WIDTH, initial_indent="  ")
