"""Many games over a pool of workers, with statistics that can be trusted."""

from minimaze.arena.comparison import Comparison, compare
from minimaze.arena.results import Results
from minimaze.arena.runs import play_arena
from minimaze.play.intervals import Interval
from minimaze.play.lineup import Lineup

__all__ = ["Comparison", "Interval", "Lineup", "Results", "compare", "play_arena"]
