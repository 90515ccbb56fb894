"""What the window shows, and when: pace, pause, steps, and a person's steering."""

from collections import deque
from collections.abc import Callable
from math import ceil, inf
from typing import Any

from minimaze.pacman import Game, Maze, PacmanState
from minimaze.pacman.directions import EAST, NORTH, SOUTH, STOP, WEST
from minimaze.pacman.edition import rules_from_json

FRAMES_A_SECOND = 60
USUAL_SECONDS, FASTEST, SLOWEST, SPEED_STEP = 0.1, 0.005, 3.0, 1.4
BANNER_SECONDS = 2.5
STEERING = {
    **{"up": NORTH, "left": WEST, "down": SOUTH, "right": EAST},
    **{"w": NORTH, "a": WEST, "s": SOUTH, "d": EAST},
}


class Playback:
    """The game as the window shows it. `states` has one state a round; `time` counts rounds.

    `goal` is the time at which a paused game comes to rest, and infinite while it plays.
    """

    def __init__(self, frame_time: float, send: Callable[[str, Any], None]) -> None:
        self.send = send
        self.by_key = frame_time < 0
        self.round_seconds = USUAL_SECONDS if self.by_key else frame_time
        self.steered = False
        self.states: list[PacmanState] = []

    def _start(self, rows: str, name: str, ghosts: int, explains: bool, rules: Any) -> None:
        maze = Maze(rows, name, rules=rules_from_json(rules))
        self.game = Game(PacmanState(maze, ghosts), max_moves=0)
        self.states = [self.game.start]
        self.explains = explains
        self.time = 0.0
        self.goal = 0 if self.by_key else inf
        self.ending = ""
        self.cards: dict[int, Any] = {}
        self.heading = ""  # until the person's first key
        self._turns: deque[str] = deque(maxlen=2)
        self._banner_seconds = 0.0
        self._awaits_card = False

    @property
    def paused(self) -> bool:
        return self.goal != inf

    @property
    def last(self) -> int:
        return len(self.states) - 1

    @property
    def move_to_explain(self) -> int | None:
        """The move that comes next in a paused game; at the end of one, the last move."""
        if not (self.explains and self.paused) or self.steered:
            return None
        return int(min(self.goal + 1, self.last) if self.ending else self.goal + 1) or None

    def receive(self, kind: str, content: Any) -> None:
        if kind == "card":
            self.cards[content[0]], self._awaits_card = content[1], False
            return
        self._request = kind
        if kind == "start":
            self._start(*content)
        elif kind == "round":
            for action in content:
                self.game.push(action)
            self.states.append(self.game.state)
        elif kind == "end":
            self.ending = content
            self.cards.clear()  # the cards can say more once the whole game is known
        elif kind == "steer":
            self.steered = True

    def press(self, key: str) -> None:
        if key in STEERING and self.steered:
            if STEERING[key] != (self.heading, *self._turns)[-1]:  # a held key repeats
                self._turns.append(STEERING[key])
            self.heading = self.heading or STOP
            if self.by_key and self.paused:
                self._step(1)
        elif key in ("+", "=", "[+]", "up"):
            self.round_seconds = min(
                self.round_seconds, max(FASTEST, self.round_seconds / SPEED_STEP)
            )
        elif key in ("-", "[-]", "down"):
            self.round_seconds = min(SLOWEST, max(FASTEST, self.round_seconds * SPEED_STEP))
        elif key in (",", "left"):
            self._step(-1)
        elif key in (".", "right", "return") or (key == "space" and self.by_key):
            self._step(1)
        elif key in ("space", "p"):
            self.goal, self.by_key = inf if self.paused else ceil(self.time), False

    def tick(self, seconds: float) -> None:
        """Advance the time, and answer the game's request once the window is ready for it."""
        rounds = seconds / self.round_seconds if self.round_seconds else inf
        self.time = min(self.time + rounds, self.goal, self.last)
        if self.ending and self.time == self.last and not self.paused:
            self._banner_seconds += seconds
        move = self.move_to_explain
        if move and move <= self.last and move not in self.cards and not self._awaits_card:
            self._awaits_card = True
            self.send("why", move)
        if self._request and not self._awaits_card and self._is_due():
            answer = ("action", self._steer()) if self._request == "steer" else ("ready", None)
            self._request = ""
            self.send(*answer)

    def _is_due(self) -> bool:
        if self._request == "steer":  # a frame early, so that the next round joins on smoothly
            left = (self.last - self.time) * self.round_seconds
            return bool(self.heading) and self.goal > self.last and left <= 1 / FRAMES_A_SECOND
        if self._request == "end":
            if self.paused:
                return self.by_key and self.goal > self.last
            shown = self._banner_seconds >= min(BANNER_SECONDS, 25 * self.round_seconds)
            return shown and self.time == self.last
        # The agent thinks about the next round while this one is shown.
        return self.time > self.last - 1 or self.game.ending is not None

    def _step(self, rounds: int) -> None:
        furthest = self.last + (self.by_key or not self.ending)
        self.goal = max(0, min((self.goal if self.paused else ceil(self.time)) + rounds, furthest))
        self.time = min(self.time, self.goal)

    def _steer(self) -> str:
        """Choose Pacman's move. A turn is kept until he can make it, or another key replaces it."""
        legal = self.game.state.legal_actions()
        if len(self._turns) > 1 and self._turns[0] not in legal:
            self._turns.popleft()
        if self._turns and self._turns[0] in legal:
            self.heading = self._turns.popleft()
        return self.heading if self.heading in legal else STOP
