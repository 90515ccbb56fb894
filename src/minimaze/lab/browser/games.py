"""An agent's games, as `minimaze play`, `replay` and `arena` play and show them."""

import random
import time
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from minimaze.arena import results as arena
from minimaze.arena.page import html_page
from minimaze.arena.report import ArenaReport, figures
from minimaze.common.options import parse_options
from minimaze.lab.browser import board
from minimaze.lab.browser.session import Outcome, Session
from minimaze.pacman import Ending, Game, Maze, load_maze
from minimaze.pacman.game import Watcher
from minimaze.play.lineup import Lineup, build_pacman
from minimaze.play.reasons import Reasons
from minimaze.usercode.clean_slate import clean_slate
from minimaze.views.board.card import Card
from minimaze.views.board.page import MAX_MOVES, game_page

Form = dict[str, str]  # the fields of games.html
FRAME_SECONDS = 0.1


class _LiveBoard(Watcher):
    """Shows the game while the agent is still at it, so that one that dithers is seen to."""

    def __init__(self, session: Session) -> None:
        self._session, self._shown = session, time.monotonic()

    def start(self, game: Game) -> None:
        self._session.tell(frame=board.first_frame(game))

    def update(self, game: Game) -> None:
        if game.turn == 0 and time.monotonic() - self._shown > FRAME_SECONDS:
            self.finish(game)

    def finish(self, game: Game) -> None:
        self._session.tell(frame=board.frame(game))
        self._shown = time.monotonic()


def read_lineup(session: Session, form: Form) -> Lineup:
    maze, options = load_maze(form["maze"]), parse_options(form["options"])
    maze = Maze(str(maze), form["maze"], rules=maze.rules)  # by its name, and not its path
    ghosts = _number(form["ghosts"])
    return Lineup(maze, form["agent"], options, form["ghost"], ghosts, session.course)


def _number(field: str) -> int:
    """A browser's field for whole numbers also takes 2.0 and 1e2."""
    return int(float(field))


def read_seed(form: Form) -> int:
    return int(form["seed"].strip() or random.SystemRandom().randrange(1_000_000))


def watch(session: Session, form: Form) -> Outcome:
    """One game, as its replay page. It ends where such a page must."""
    lineup, seed = replace(read_lineup(session, form), max_moves=MAX_MOVES), read_seed(form)
    with clean_slate(session.folder):
        game = lineup.match(catch_errors=True, seed=seed).play(_LiveBoard(session))
        outcome = session.failure(game.error) if game.error else {}
        if not game.moves:
            return outcome
        moves = range(1, game.pacman_moves + 1)
        reasons = Reasons(partial(build_pacman, lineup.pacman, lineup.options), lineup.course)
        cards = list(_cards(session, reasons, game, moves)) if "why" in form else []
        escape = reasons.escape(game)
    title = f"{lineup.pacman.rpartition(':')[2]} on {form['maze']}, seed {seed}"
    page = game_page(game, moves, title, cards, escape.move if escape else None)
    return {**outcome, "page": page, "text": game.ending_line()}


def _cards(session: Session, reasons: Reasons, game: Game, moves: range) -> Iterator[Card]:
    for move in moves:
        session.tell(doing="Finding the reasons", done=move / len(moves))
        yield reasons.card(game, move)


def many(session: Session, form: Form) -> Outcome:
    """The arena's games for that seed, as the arena's page."""
    lineup, seed = read_lineup(session, form), read_seed(form)
    titled = replace(lineup, pacman=lineup.pacman.removeprefix(f"{session.main_file}:"))
    results = arena.Results(titled, arena.game_seeds(seed, _number(form["games"])))
    for number, game_seed in enumerate(results.seeds):
        session.tell(
            doing=f"Game {number + 1} of {len(results.seeds)}", done=number / len(results.seeds)
        )
        with clean_slate(session.folder):
            game = lineup.match(catch_errors=True, seed=game_seed).play()
        if game.error and not game.moves:
            return session.failure(game.error)
        x, y = map(int, game.state.pacman.position)
        ending = (game.ending or Ending.CRASHED).value
        error = game.error.replace(f"{session.folder}/", "")
        played = game.state.score, ending, game.pacman_moves, game.seconds, x, y, error
        arena.record(results, number, arena.Outcome(*played))
    text = f"Mean score: {figures(results)['Mean score']}"
    return {"page": html_page(ArenaReport([[results]], seed)), "text": text}
