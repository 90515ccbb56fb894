"""Pacman's players and evaluation functions. `minimaze.course.multiAgents` makes agents of them."""

from minimaze.agents.lookahead import analyze
from minimaze.pacman.analysis import Analysis

__all__ = ["Analysis", "analyze"]
