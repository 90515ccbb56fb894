"""A run of games with the course's output: a line for each game, and a summary."""

from collections.abc import Iterator, Sequence

from minimaze.common.progress import notice
from minimaze.pacman import Ending, Game
from minimaze.pacman.game import Watcher
from minimaze.play.match import Match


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
