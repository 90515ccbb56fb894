"""Lineups and intervals as people read and type them."""

import math
import re
import shlex
import sys
from collections.abc import Iterable

from minimaze.common.options import format_options
from minimaze.play.intervals import Interval
from minimaze.play.lineup import Lineup


def agent_label(lineup: Lineup) -> str:
    # Not `format_options`, which would shorten depth=1 to depth.
    options = ",".join(f"{key}={value}" for key, value in lineup.options.items())
    return f"{lineup.pacman} {options}".strip()


def points(interval: Interval, sign: str = "") -> str:
    value, low, high = (f"{number:{sign}.1f}" for number in interval)
    if math.isinf(interval.low):
        return f"{value} (one game gives no interval)"
    return f"{value} (95% interval {low} to {high})"


def percent(interval: Interval) -> str:
    return "{:.1%} (95% interval {:.1%} to {:.1%})".format(*interval)


def replay_command(lineup: Lineup, seed: int, timeout: float | None) -> str:
    """Flags that are at their default are left out."""
    usual = Lineup(lineup.maze, lineup.pacman)
    flags = [
        ("-p", lineup.pacman, None),
        ("-a", format_options(lineup.options), ""),
        ("-l", lineup.maze.name, None),
        ("-g", lineup.ghost, usual.ghost),
        ("-k", lineup.max_ghosts, usual.max_ghosts),
        ("--course", lineup.course.name, usual.course.name),
        ("--max-moves", lineup.max_moves, usual.max_moves),
        ("--timeout", timeout, None),
        ("-s", seed, None),
    ]
    words = ["minimaze", "play"]
    for flag, value, default in flags:
        if value != default:
            words += [f"{flag}={value}"] if str(value).startswith("-") else [flag, str(value)]
    return quote(words if timeout is None else [*words, "-c"])


def quote(words: Iterable[str]) -> str:
    """For the shell of this system."""
    if sys.platform == "win32":
        return " ".join(
            word if re.fullmatch(r"[\w.:/\\-]+", word) else '"{}"'.format(word.replace('"', '""'))
            for word in words
        )
    return shlex.join(words)
