"""Play a run of games with the course's output, and show it on the chosen display."""

import argparse
import copy
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial

from minimaze.common.options import parse_options
from minimaze.common.progress import notice
from minimaze.course.game import Agent
from minimaze.course.keyboardAgents import NEEDS_WINDOW, KeyboardAgent
from minimaze.errors import MinimazeError
from minimaze.pacman import Ending, Game
from minimaze.pacman.courses import Course
from minimaze.pacman.game import Watcher
from minimaze.pacman.recording import Recording, load_recording
from minimaze.play.match import Match
from minimaze.play.sources import CodeNotGivenError, recorded_agent
from minimaze.views import open_display


def choose_display(flags: argparse.Namespace, pacman: Agent | None = None) -> Watcher:
    """Return no display for -q, the terminal for -t, and otherwise the window."""
    if not isinstance(pacman, KeyboardAgent):
        if flags.quietTextGraphics:
            return Watcher()
        return open_display(flags.textGraphics, flags.zoom, flags.frameTime)

    from minimaze.views.window import NoDisplayError, NoPygameError, Window

    if flags.quietTextGraphics or flags.textGraphics:
        raise MinimazeError(NEEDS_WINDOW.format("which -q and -t leave out"))
    try:
        return Window(flags.zoom, flags.frameTime)
    except NoPygameError:
        raise
    except NoDisplayError:
        raise MinimazeError(NEEDS_WINDOW.format("and there is no display here")) from None


def watch_series(
    match: Match, games: int, training: int, display: Watcher, recorder: Watcher | None
) -> Iterator[Game]:
    """Play a series on a display, until the games end or the window is closed."""
    _offer_reasons(display, partial(copy.deepcopy, match.pacman), match.course)
    watchers = [recorder, display] if recorder else [display]  # save a game before showing its end
    with _until_closed(display):
        for game in play_series(match, games, training, watchers):
            yield game
            if getattr(display, "closed", False):
                return


def show_replay(flags: argparse.Namespace) -> None:
    recording = load_recording(flags.replay)
    passed = None if flags.pacman == KeyboardAgent.__name__ else flags.pacman
    show_recording(recording, choose_display(flags), passed, flags.agentArgs)


def show_recording(
    recording: Recording, display: Watcher, passed: str | None, options: str | None
) -> None:
    """Replay a game, and print the line that ended it."""
    if hasattr(display, "why"):
        make_agent = agent_maker_or_message(recording, passed, options)
        _offer_reasons(display, make_agent, recording.course, recording.game)
    with _until_closed(display):
        recording.replay(display)
        print(recording.game.ending_line())


def agent_maker_or_message(
    recording: Recording, passed: str | None, options: str | None
) -> Callable[[], Agent] | str:
    """Return a maker of the recorded agent, or a message that says why there is none."""
    try:
        return recorded_agent(recording, passed, parse_options(options))
    except MinimazeError as error:
        if passed:
            raise
        missing = isinstance(error, CodeNotGivenError)
        return str(error) if missing else f"There are no reasons to show: {error}"


def _offer_reasons(
    display: Watcher,
    make_agent: Callable[[], Agent] | str,
    course: Course,
    game: Game | None = None,
) -> None:
    """Let a paused window explain moves. A replay passes the whole `game`, future included."""
    if hasattr(display, "why"):
        from minimaze.play.reasons import Reasons

        reasons = Reasons(make_agent, course)
        display.why = lambda so_far, move: reasons.card(game or so_far, move)


@contextmanager
def _until_closed(display: Watcher) -> Iterator[None]:
    """End the run quietly when the window is closed."""
    try:
        yield
    except KeyboardInterrupt:
        if not getattr(display, "closed", False):
            raise


class Announcer(Watcher):
    """Prints how a game ended, before the agents' `final` methods print anything."""

    def __init__(self, match: Match) -> None:
        self.announces_errors = match.catch_errors

    def finish(self, game: Game) -> None:
        if game.ending is Ending.INTERRUPTED or (game.error and not self.announces_errors):
            return
        print(game.ending_line(), flush=True)


def play_series(
    match: Match, games: int, training: int = 0, watchers: Sequence[Watcher] = ()
) -> Iterator[Game]:
    """Yield each counted game as it ends. The summary is printed after Ctrl-C too."""
    scores: list[float] = []
    wins: list[bool] = []
    try:
        for number in range(games):
            counted = number >= training
            game = match.play(*watchers, Announcer(match)) if counted else match.play()
            if game.error:
                notice(f"Game {number + 1}: {game.error}")
            if counted:
                scores.append(game.state.score)
                wins.append(game.state.is_win())
                yield game
    except (KeyboardInterrupt, GeneratorExit):
        _print_summary(scores, wins)
        raise
    _print_summary(scores, wins)


def _print_summary(scores: list[float], wins: list[bool]) -> None:
    if scores:
        print("Average Score:", sum(scores) / len(scores))
        print("Scores:       ", ", ".join(map(str, scores)))
        print(f"Win Rate:      {sum(wins)}/{len(wins)} ({sum(wins) / len(wins):.2f})")
        print("Record:       ", ", ".join("Win" if won else "Loss" for won in wins))
