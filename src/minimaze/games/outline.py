"""The old place of LINE."""

from minimaze.games.source import LINE

__all__ = ["LINE"]
