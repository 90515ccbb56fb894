"""Printing the grading in a terminal, test by test."""

import sys
from contextlib import ExitStack
from dataclasses import dataclass, field

from minimaze.common.progress import progress
from minimaze.common.words import for_console
from minimaze.grading import text
from minimaze.grading.cases.suite import Case, PlayCase, Question
from minimaze.grading.grader import Listener
from minimaze.grading.results import QuestionResult, Report, Verdict
from minimaze.pacman import Game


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
        if not self.mute:  # the bar keeps the student's output from looking like ours
            self.say(*(f"  | {line}" for line in verdict.output.splitlines()))
        self.say(*text.verdict_lines(verdict, self.earlier))
        self.earlier.append(verdict)

    def question_finished(self, result: QuestionResult, report: Report) -> None:
        self.say(*text.advice_lines(result))
        if self.show_points:
            self.say("", f"### {text.points_line(result)} ###")
