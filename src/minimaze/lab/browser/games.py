"""The jobs of the Games tab: an agent's games as the commands play them, and a student's own."""

import time
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, SubElement

from minimaze.arena import results as arena
from minimaze.arena.report import ArenaReport, figures, html_page
from minimaze.common.options import parse_options
from minimaze.course.game import Agent
from minimaze.course.state import GameState
from minimaze.errors import MinimazeError
from minimaze.lab.browser.session import Form, Outcome, Session, whole_number
from minimaze.pacman import Game, Maze, load_maze
from minimaze.pacman.directions import STOP
from minimaze.pacman.game import Watcher
from minimaze.play.lineup import Lineup, build_pacman
from minimaze.play.match import Match
from minimaze.play.reasons import Reasons
from minimaze.usercode.loader import clean_slate, import_file
from minimaze.views.board import art, svg
from minimaze.views.board.page import MAX_MOVES, game_page
from minimaze.views.board.scene import food, scene

FRAME_SECONDS = 0.1
IMPORT_SECONDS = 10
_steered: dict[Session, tuple["SteeredAgent", Match, Game]] = {}


class SteeredAgent(Agent):
    """Turns in the student's chosen direction as soon as it can, and goes straight until then."""

    wish = direction = STOP

    def getAction(self, state: GameState) -> str:  # noqa: N802
        legal = state.legal_actions()
        if self.wish in legal:
            self.direction = self.wish
        return self.direction if self.direction in legal else STOP


class _LiveBoard(Watcher):
    """Shows a game while it is played, so that the student sees an agent that is stuck."""

    def __init__(self, session: Session) -> None:
        self._session, self._shown = session, time.monotonic()

    def start(self, game: Game) -> None:
        self._session.tell(frame=_first_frame(game))

    def update(self, game: Game) -> None:
        if game.turn == 0 and time.monotonic() - self._shown > FRAME_SECONDS:
            self.finish(game)

    def finish(self, game: Game) -> None:
        self._session.tell(frame=_frame(game))
        self._shown = time.monotonic()


def list_players(session: Session) -> Outcome:
    """Run the student's files, and return the classes that can play Pacman or a ghost."""
    players: dict[str, list[str]] = {"agents": [], "ghosts": []}
    with clean_slate(), session.time_limit(IMPORT_SECONDS):
        for file in session.files:
            module = import_file(Path(file))
            for name, member in vars(module).items():
                is_own = isinstance(member, type) and member.__module__ == module.__name__
                if is_own and hasattr(member, "getDistribution"):
                    players["ghosts"].append(f"{file}:{name}")
                elif is_own and getattr(member, "getAction", None) not in (None, Agent.getAction):
                    players["agents"].append(f"{file}:{name}")
    return {"players": players}


def watch(session: Session, form: Form) -> Outcome:
    """Play one game, and return its replay page."""
    lineup = replace(_lineup(session, form), max_moves=MAX_MOVES)
    _check_options(lineup)
    with clean_slate():
        game = lineup.match(catch_errors=True, seed=int(form["seed"])).play(_LiveBoard(session))
        outcome = session.failure(game.error) if game.error else {}
        if not game.moves:
            return outcome
        moves, cards = range(1, game.pacman_moves + 1), []
        title = f"{lineup.pacman.rpartition(':')[2]} on {form['maze']}, seed {int(form['seed'])}"
        outcome |= {"page": game_page(game, moves, title, [], None), "text": game.ending_line()}
        session.tell(soFar=outcome)
        reasons = Reasons(partial(build_pacman, lineup.pacman, lineup.options), lineup.course)
        for move in moves if "why" in form else ():
            session.tell(doing="Finding the reasons", done=move / len(moves))
            cards.append(reasons.card(game, move))
        escape = reasons.escape(game)
    return outcome | {"page": game_page(game, moves, title, cards, escape.move if escape else None)}


def play_many(session: Session, form: Form, versions: list[dict[str, str]]) -> Outcome:
    """Play the arena's games with each version of the files, and send the page each result."""
    lineup = _lineup(session, form)
    _check_options(lineup)
    seeds = arena.game_seeds(int(form["seed"]), whole_number(form["games"]))
    for number, seed in enumerate(seeds):
        session.tell(doing=f"Game {number + 1} of {len(seeds)}", done=number / len(seeds))
        played = []
        for files in versions:
            session.write_files(files)
            try:
                played.append(_play_one(session, lineup, seed))
            except MinimazeError as error:
                if files is versions[-1]:
                    raise
                return {"error": f"The earlier version cannot play. {error}"}
        session.tell(number=number, played=played)
    return {}


def show_many(session: Session, form: Form, played: list[Any]) -> Outcome:
    """Return the arena's page for the games that `play_many` sent."""
    lineup, seed = _lineup(session, form), int(form["seed"])
    names = [lineup.pacman.rpartition(":")[2]]
    if len(played[0]) > 1:  # the versions have the same options, so their names leave those out
        names, lineup = ["Before", "Now"], replace(lineup, options={})
    table = []
    for name, games in zip(names, zip(*played, strict=True), strict=True):
        results = arena.Results(replace(lineup, pacman=name), arena.game_seeds(seed, len(games)))
        for number, game in enumerate(games):
            arena.record(results, number, arena.Outcome(*game))
        table.append([results])
    return {
        "page": html_page(ArenaReport(table, seed), in_lab=True),
        "text": f"Mean score: {figures(table[-1][0])['Mean score']}",
        "means": [f"{results.mean.value:.0f}" for [results] in table],
    }


def start_game(session: Session, form: Form) -> Outcome:
    """Start a game that the student steers."""
    # Any given agent will do for the lineup, since the student takes its place.
    lineup = _lineup(session, {**form, "agent": "LeftTurnAgent", "options": ""})
    student = SteeredAgent()
    with clean_slate():
        match = replace(lineup.match(seed=int(form["seed"])), pacman=student)
    game = match.new_game()
    _steered[session] = student, match, game
    return {"frame": _first_frame(game)}


def steer(session: Session, wish: str) -> Outcome:
    """Play one round of the student's game."""
    if session not in _steered:
        return {"error": "That game was stopped. Start another."}
    student, match, game = _steered[session]
    student.wish = wish
    for _ in range(game.start.num_agents):
        if not game.ending:
            match.take_turn(game)
    return {"frame": _frame(game)}


def _lineup(session: Session, form: Form) -> Lineup:
    maze, options = load_maze(form["maze"]), parse_options(form["options"])
    maze = Maze(str(maze), form["maze"], rules=maze.rules)  # named without its path
    ghosts = whole_number(form["ghosts"])
    return Lineup(maze, form["agent"], options, form["ghost"], ghosts, session.course)


def _play_one(session: Session, lineup: Lineup, seed: int) -> arena.Outcome:
    with clean_slate():
        game = lineup.match(catch_errors=True, seed=seed).play()
    error = game.error.replace(f"{session.folder}/", "")
    if error and not game.moves:
        raise MinimazeError(error)
    return arena.outcome_of(game)._replace(error=error)


def _check_options(lineup: Lineup) -> None:
    """Raise an error about the options if the agent can be built only without them."""
    if not lineup.options:
        return
    with clean_slate():
        try:
            build_pacman(lineup.pacman, lineup.options)
        except MinimazeError as error:
            try:
                build_pacman(lineup.pacman, {})
            except MinimazeError:
                raise error from None
            reason = str(error).strip().splitlines()[-1].strip()
            raise MinimazeError(f"Check the box 'Its options'. With them: {reason}") from None


def _first_frame(game: Game) -> Outcome:
    """Return a frame that also has the board: walls, food, and an empty group for each actor."""
    maze = game.start.maze
    board = svg.canvas(maze, maze.width, maze.height)
    for sprite in food(game.state):
        svg.draw_sprite(SubElement(board, "g", {"data-cell": str(sprite.centre)}), sprite)
    for _ in range(game.start.num_agents):
        SubElement(board, "g", {"class": "actor"})
    return {"board": svg.markup(board), **_frame(game)}


def _frame(game: Game) -> Outcome:
    actors = []
    for look, centre in scene([game.state]).actors:
        group = Element("g")
        svg.draw(group, art.sprite(look))
        actors.append([svg.markup(group), *centre])
    playing = f"Move {game.pacman_moves}, score {game.state.score:.0f}"
    return {
        "actors": actors,
        "food": [str(sprite.centre) for sprite in food(game.state)],
        "status": game.ending_line() if game.ending else playing,
        "over": game.ending is not None,
    }
