"""A race with one die. Roll as often as you like, then hold to keep what you rolled.

A 1 ends the turn, and the turn scores a single point. So it is the game Pig, except that every
turn scores: no position repeats, and the game can be solved exactly.
"""

from dataclasses import dataclass, replace

from minimaze.games.registry import BuiltInGame, GameSetting
from minimaze.search import CHANCE, MAX, MIN, Player


@dataclass(frozen=True)
class DiceRace:
    """The first to reach `goal` wins. `at_stake` has been rolled in this turn, and is not yet kept.

    >>> print(DiceRace().result("roll").result(4).result("hold"))
    4-0
    """

    goal: int = 10
    max_score: int = 0
    min_score: int = 0
    at_stake: int = 0
    player: Player = MAX
    is_rolling: bool = False

    def to_move(self) -> Player:
        return CHANCE if self.is_rolling else self.player

    def actions(self) -> list[str | int]:
        if self.is_rolling:
            return [1, 2, 3, 4, 5, 6]
        return ["roll", "hold"] if self.at_stake else ["roll"]

    def result(self, action: str | int) -> "DiceRace":
        if action == "roll":
            return replace(self, is_rolling=True)
        if action == "hold":
            return self._end_turn(self.at_stake)
        if action == 1:
            return self._end_turn(1)
        at_stake = self.at_stake + int(action)
        score = self.max_score if self.player is MAX else self.min_score
        if score + at_stake >= self.goal:
            return self._end_turn(at_stake)
        return replace(self, at_stake=at_stake, is_rolling=False)

    def is_terminal(self) -> bool:
        return max(self.max_score, self.min_score) >= self.goal

    def utility(self) -> float:
        """Return 1 or -1. For an unfinished game, return MAX's lead as a share of the goal."""
        if self.is_terminal():
            return 1 if self.max_score >= self.goal else -1
        at_stake = self.at_stake if self.player is MAX else -self.at_stake
        return (self.max_score - self.min_score + at_stake) / self.goal

    def __str__(self) -> str:
        scores = f"{self.max_score}-{self.min_score}"
        return f"{scores}, {self.at_stake} at stake" if self.at_stake else scores

    def _end_turn(self, points: int) -> "DiceRace":
        if self.player is MAX:
            return DiceRace(self.goal, self.max_score + points, self.min_score, player=MIN)
        return DiceRace(self.goal, self.max_score, self.min_score + points, player=MAX)


GAME = BuiltInGame(
    "dice", DiceRace, settings=(GameSetting("goal", "the score that wins (10)", high=100),)
)
