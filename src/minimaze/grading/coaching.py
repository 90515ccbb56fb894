"""The ledger and the advice for a question of whole games. Neither can change a mark."""

import random
import textwrap
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any

from minimaze.diagnosis.evaluation.advice import Advice, AdviceFindings
from minimaze.diagnosis.evaluation.ledger import game_points, make_ledger
from minimaze.grading.cases.suite import VISIBLE, BandsCase, Case, PlayCase
from minimaze.grading.ghosts import GhostTeam
from minimaze.grading.process import Fault, StudentRunner
from minimaze.grading.results import QuestionResult
from minimaze.pacman import Ending, Game
from minimaze.pacman.courses import Course

WIDTH = 100
# Advice limits its work by counting moves. These limits only stop a function that hangs.
BASE_SECONDS, MAX_SECONDS = 10, 120
MAX_SHARE_OF_TIME_LEFT = 0.03  # where grading has a deadline, as on Gradescope
UNFINISHED = (
    "minimaze could not finish testing your evaluation function, so it names no cause. The "
    "function may be slow, or never return, on a state that the games did not reach. "
    "That changes no mark."
)


class Coach:
    """Keeps the games of one question's visible tests, and gives advice after they are marked."""

    def __init__(self) -> None:
        self._played: dict[str, tuple[PlayCase, list[Game]]] = {}

    def start(self, case: PlayCase) -> None:
        if case.visibility == VISIBLE:
            self._played[case.name] = case, []

    def watch(self, case: Case, game: Game) -> None:
        if case.name in self._played:
            self._played[case.name][1].append(game)

    def advise(self, result: QuestionResult, student: StudentRunner, order: Course) -> None:
        """Give `result` the ledger and advice of its first test that is short of top marks."""
        faults = {verdict.name: verdict.fault for verdict in result.tests}
        for case, games in self._played.values():
            if not games or faults[case.name] == "stub":
                continue
            bands = _bands(case) if len(games) == case.games else ([], [])  # not if cut short
            ledger = result.ledger = make_ledger([*map(game_points, games)], *bands)
            if faults[case.name] or ledger.next_band is not None or ledger.next_wins is not None:
                findings = _run_advice(student, case, games, order)
                if isinstance(findings, Fault):
                    from minimaze.diagnosis.evaluation.incidents import without_causes

                    findings = without_causes(games)
                    result.notes += [] if faults[case.name] else [UNFINISHED]
                result.advice, result.incidents = findings.advice, findings.incidents
                return


def _bands(case: PlayCase) -> tuple[list[float], list[float]]:
    """Return the average scores, and the numbers of wins, at which the test gives more marks."""
    scores = [case.score.minimum, *case.score.thresholds]
    if isinstance(case, BandsCase):
        scores += [lowest for lowest, _ in case.table]
    wins = [case.wins.minimum, *case.wins.thresholds]
    return [n for n in scores if n is not None], [n for n in wins if n is not None]


def _run_advice(
    student: StudentRunner, case: PlayCase, games: list[Game], order: Course
) -> AdviceFindings | Fault:
    """Run `_find_causes` on a newly loaded file, and move the deadline by the time that it took."""
    started, deadline, import_fault = time.monotonic(), student.deadline, student.import_fault
    seconds = min(MAX_SECONDS, BASE_SECONDS + student.seconds_used / 2)
    student.unload()
    student.deadline = started + MAX_SHARE_OF_TIME_LEFT * (deadline - started)
    findings = student.call(seconds, AdviceFindings, _find_causes, case, games, order)
    student.deadline, student.import_fault = deadline + time.monotonic() - started, import_fault
    return findings


def _find_causes(
    module: ModuleType, case: PlayCase, games: list[Game], order: Course
) -> AdviceFindings:
    """Probe the function that played. This runs in the student's process."""
    from minimaze.diagnosis.evaluation.findings import find_causes

    random.seed(case.seed)
    agent = getattr(module, case.agent)(**case.options)
    folder = Path(module.__file__ or "").parent
    return find_causes(agent, case.algorithm, games, partial(_play_again, case, order), folder)


def _play_again(case: PlayCase, order: Course, agent: Any, moves: int) -> list[Game]:
    """Return the test's first games: as many as end within that many of Pacman's moves."""
    from minimaze.play.match import Match

    random.seed(case.seed)
    match = Match(case.maze, agent, GhostTeam(case.ghosts).agents, order, catch_errors=True)
    games: list[Game] = []
    while moves > 0 and len(games) < case.games:
        match.max_moves = moves
        games.append(match.play())
        moves -= games[-1].pacman_moves
    return [game for game in games if game.ending is not Ending.MOVE_LIMIT]


def coaching_lines(result: QuestionResult) -> Iterator[str]:
    """Yield the ledger, the advice and the incidents as lines of text."""
    if not result.ledger:
        return
    yield from ("", f"{result.ledger.heading}:")
    yield from (f"  {label:<38}{number:>9}" for label, number in result.ledger.rows())
    yield from _wrapped(result.ledger.band_text())
    for advice in result.shown_advice:
        yield from ("", f"Advice ({advice.id}): {advice.title}", *_advice_lines(advice))
    for incident in result.incidents:
        yield from ("", *_wrapped(incident.observed, indent=""))


def _advice_lines(advice: Advice) -> Iterator[str]:
    if advice.line:
        yield f"  {advice.place}: {advice.source}"
    yield from _wrapped(f"Seen: {advice.observed} {advice.cost_text}")
    yield from _wrapped(advice.trial and f"Tried: {advice.trial}")
    yield from _wrapped(f"Hint: {advice.hint}")


def _wrapped(text: str, indent: str = "  ") -> list[str]:
    return textwrap.wrap(
        text, WIDTH, initial_indent=indent, subsequent_indent="    ", break_on_hyphens=False
    )
