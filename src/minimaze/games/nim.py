"""Nim: a move takes any number of things from one heap, and whoever takes the last wins."""

from dataclasses import dataclass
from typing import NamedTuple

from minimaze.games.registry import BuiltInGame, GameSetting, SettingKind
from minimaze.search import MAX, MIN, Player


class Take(NamedTuple):
    """A move: how many to take, and from which heap. Heaps are counted from 1."""

    amount: int
    heap: int

    def __str__(self) -> str:
        return f"{self.amount} from {self.heap}"


@dataclass(frozen=True)
class Nim:
    """A position of Nim. In `misere` Nim, whoever takes the last one loses.

    >>> print(Nim((3, 4)).result(Take(amount=2, heap=1)))
    1,4
    """

    heaps: tuple[int, ...] = (3, 4, 5)
    misere: bool = False
    player: Player = MAX

    def to_move(self) -> Player:
        return self.player

    def actions(self) -> list[Take]:
        return [
            Take(amount, heap)
            for heap, size in enumerate(self.heaps, start=1)
            for amount in range(1, size + 1)
        ]

    def result(self, take: Take) -> "Nim":
        heaps = list(self.heaps)
        heaps[take.heap - 1] -= take.amount
        return Nim(tuple(heaps), self.misere, MIN if self.player is MAX else MAX)

    def is_terminal(self) -> bool:
        return not any(self.heaps)

    def utility(self) -> float:
        if not self.is_terminal():
            return 0
        return 1 if self.misere == (self.player is MAX) else -1

    def __str__(self) -> str:
        return ",".join(map(str, self.heaps))


GAME = BuiltInGame(
    "nim",
    Nim,
    settings=(
        GameSetting("heaps", "the heaps (3,4,5)", SettingKind.NUMBERS, low=0),
        GameSetting("misere", "whoever takes the last loses", SettingKind.SWITCH),
    ),
)
