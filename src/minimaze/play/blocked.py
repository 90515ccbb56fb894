"""The old place of `usercode.watchdog`, until `cli/play.py` has moved."""

from minimaze.play.match import Match
from minimaze.usercode.watchdog import Watchdog


def ending_blocked_agents(match: Match) -> Watchdog:
    watchdog = Watchdog(match.timeout)
    match.on_tick = watchdog.tick
    return watchdog
