"""Following the grading in a terminal, and its games in a window."""

import sys
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import cached_property

from minimaze.common.progress import progress
from minimaze.grading import text
from minimaze.grading.cases.suite import Case, PlayCase, Question
from minimaze.grading.grader import Listener
from minimaze.grading.results import QuestionResult, Report, Verdict
from minimaze.pacman import Game
from minimaze.pacman.recording import Recording, Source
from minimaze.views.trees.text import for_console
from minimaze.views.window import NoDisplayError, Window

FRAME_SECONDS = 0.05


@dataclass
class Printer(Listener):
    print_tests: bool
    mute: bool
    show_points: bool
    bar: ExitStack = field(default_factory=ExitStack)

    def say(self, *lines: str) -> None:
        for line in lines:
            print(for_console(line, sys.stdout.encoding), flush=True)

    def question_started(self, question: Question) -> None:
        self.earlier: list[Verdict] = []
        self.say(text.heading(question.name))

    def test_started(self, case: Case) -> None:
        if self.print_tests:
            self.say(
                f"Test case {case.name}:", *(f"   | {row}" for row in case.source.splitlines())
            )
        games = case.games if isinstance(case, PlayCase) else 1
        self.advance = self.bar.enter_context(progress("Games", games))

    def game_played(self, game: Game) -> None:
        self.advance()

    def test_finished(self, verdict: Verdict) -> None:
        self.bar.close()
        if not self.mute:  # set off, so that it cannot pass for a line of ours
            self.say(*(f"  | {line}" for line in verdict.output.splitlines()))
        self.say(*text.verdict_lines(verdict, self.earlier))
        self.earlier.append(verdict)

    def question_finished(self, result: QuestionResult, report: Report) -> None:
        self.say(*text.advice_lines(result))
        if self.show_points:
            self.say("", f"### {text.points_line(result)} ###")


class Projector(Listener):
    """Shows each test's first game once the test is over, so that it costs the agent no time.

    With no display, or once the window has been closed, the grading goes on without it.
    """

    def __init__(self) -> None:
        self.first: Game | None = None

    @cached_property
    def window(self) -> Window | None:
        try:
            return Window(frame_time=FRAME_SECONDS)
        except NoDisplayError:
            return None

    def game_played(self, game: Game) -> None:
        self.first = self.first or game

    def test_finished(self, verdict: Verdict) -> None:
        game, self.first = self.first, None
        if game and self.window and not self.window.closed:
            try:
                Recording(game, Source(verdict.name), ()).replay(self.window)
            except KeyboardInterrupt:
                if not self.window.closed:
                    raise
