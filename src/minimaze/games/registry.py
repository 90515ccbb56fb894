"""The games that `minimaze solve` knows by name: every module here that defines `GAME`."""

import pkgutil
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from importlib import import_module

from minimaze.search import State


class SettingKind(Enum):
    NUMBER = auto()
    NUMBERS = auto()
    SWITCH = auto()
    MAZE = auto()


@dataclass(frozen=True)
class GameSetting:
    """A flag, `--name`. Numbers are whole, from `low` to `high`."""

    name: str
    help: str
    kind: SettingKind = SettingKind.NUMBER
    low: int = 1
    high: int = 1_000


@dataclass(frozen=True)
class BuiltInGame:
    """A game that `solve` knows. `start` takes the settings and returns the first position."""

    name: str
    start: Callable[..., State]
    settings: tuple[GameSetting, ...] = ()
    aliases: tuple[str, ...] = ()


def built_in_games() -> list[BuiltInGame]:
    package = import_module("minimaze.games")
    names = [found.name for found in pkgutil.iter_modules(package.__path__)]
    modules = [import_module(f"{package.__name__}.{name}") for name in names]
    return [module.GAME for module in modules if hasattr(module, "GAME")]
