"""The public path of our deep search of a Pacman position."""

from minimaze.pacman.turns import Analysis
from minimaze.solutions.lookahead import analyze

__all__ = ["Analysis", "analyze"]
