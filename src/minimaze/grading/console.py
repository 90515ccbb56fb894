"""Following the grading in a terminal, and its games in a window."""

from contextlib import ExitStack
from typing import TextIO

from minimaze.grading import text
from minimaze.grading.grader import Listener
from minimaze.grading.results import QuestionResult, Report, Verdict
from minimaze.grading.suite import Case, PlayCase, Question
from minimaze.pacman import Game
from minimaze.pacman.game import Watcher
from minimaze.progress import progress
from minimaze.views.trees.text import for_console


class Printer(Listener):
    def __init__(self, stream: TextIO, print_tests: bool, mute: bool) -> None:
        self.stream, self.print_tests, self.mute = stream, print_tests, mute
        self.bar = ExitStack()

    def say(self, *lines: str) -> None:
        for line in lines:
            print(for_console(line, self.stream.encoding), file=self.stream, flush=True)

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
        self.say(*text.advice_lines(result), "", f"### {text.points_line(result)} ###")


class Projector(Listener):
    """Shows each test's first game once the test is over, so that it costs the agent no time."""

    def __init__(self, display: Watcher) -> None:
        self.display = display

    def test_started(self, case: Case) -> None:
        self.first: Game | None = None

    def game_played(self, game: Game) -> None:
        self.first = self.first or game

    def test_finished(self, verdict: Verdict) -> None:
        if not self.first:
            return
        again = Game(self.first.start)
        self.display.start(again)
        try:
            for move in self.first.moves:
                again.push(move)
                self.display.update(again)
            again.ending = self.first.ending
        finally:
            self.display.finish(again)
