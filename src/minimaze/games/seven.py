"""Seven: the players count upwards in turn, and whoever has to say the limit loses."""

from dataclasses import dataclass

from minimaze.games.registry import BuiltInGame, GameSetting, SettingKind
from minimaze.search import MAX, MIN, Player


@dataclass(frozen=True)
class Seven:
    """A position in which `number` was just said. A player who cannot move also loses.

    >>> Seven().result(3).actions()
    [4, 5]
    """

    limit: int = 7
    steps: tuple[int, ...] = (1, 2)
    number: int = 1
    player: Player = MAX

    def to_move(self) -> Player:
        return self.player

    def actions(self) -> list[int]:
        return [self.number + step for step in self.steps if self.number + step <= self.limit]

    def result(self, said: int) -> "Seven":
        return Seven(self.limit, self.steps, said, MIN if self.player is MAX else MAX)

    def is_terminal(self) -> bool:
        return not self.actions()

    def utility(self) -> float:
        if not self.is_terminal():
            return 0
        mover_wins = self.number == self.limit
        return 1 if mover_wins == (self.player is MAX) else -1

    def __str__(self) -> str:
        return str(self.number)


GAME = BuiltInGame(
    "seven",
    lambda limit=7, steps=(1, 2): Seven(limit, tuple(sorted(set(steps)))),
    settings=(
        GameSetting("limit", "the losing number (7)", high=10_000),
        GameSetting("steps", "what may be added (1,2)", SettingKind.NUMBERS),
    ),
)
