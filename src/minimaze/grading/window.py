"""Showing a graded game in the window."""

from functools import cached_property

from minimaze.grading.grader import Listener
from minimaze.grading.results import Verdict
from minimaze.pacman import Game
from minimaze.pacman.recording import AgentSource, Recording
from minimaze.views.window import NoDisplayError, Window

FRAME_SECONDS = 0.05


class GameViewer(Listener):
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
                Recording(game, AgentSource(verdict.name), ()).replay(self.window)
            except KeyboardInterrupt:
                if not self.window.closed:
                    raise
