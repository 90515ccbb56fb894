"""A game that the student plays, a round at a time."""

from dataclasses import replace

from minimaze.course.game import Agent
from minimaze.course.state import GameState
from minimaze.lab.browser import board
from minimaze.lab.browser.games import Form, read_lineup, read_seed
from minimaze.lab.browser.session import Outcome, Session
from minimaze.pacman import Game
from minimaze.pacman.directions import STOP
from minimaze.play.match import Match
from minimaze.usercode.clean_slate import clean_slate

_playing: dict[Session, tuple["SteeredAgent", Match, Game]] = {}


class SteeredAgent(Agent):
    """Turns the wished way as soon as he can, and goes straight on until then."""

    wish = heading = STOP

    def getAction(self, state: GameState) -> str:  # noqa: N802
        legal = state.legal_actions()
        if self.wish in legal:
            self.heading = self.wish
        return self.heading if self.heading in legal else STOP


def start_game(session: Session, form: Form) -> Outcome:
    # Any given agent will do to line up with, since the person takes its place.
    lineup = read_lineup(session, {**form, "agent": "LeftTurnAgent", "options": ""})
    person = SteeredAgent()
    with clean_slate(session.folder):
        match = replace(lineup.match(seed=read_seed(form)), pacman=person)
    game = match.new_game()
    _playing[session] = person, match, game
    return {"frame": board.first_frame(game)}


def steer(session: Session, wish: str) -> Outcome:
    if session not in _playing:
        return {"error": "That game was stopped. Start another."}
    person, match, game = _playing[session]
    person.wish = wish
    for _ in range(game.start.num_agents):
        if not game.ending:
            match.take_turn(game)
    return {"frame": board.frame(game)}
