"""The errors that a user can fix. The command line prints them without a traceback."""

from collections.abc import Iterable

__all__ = ["LimitError", "MinimazeError"]


class MinimazeError(Exception):
    """Bad input. The message names the file, the place and the fix."""


class LimitError(MinimazeError):
    """The input, or the work that it asks for, is past a stated limit."""


class UnknownNameError(MinimazeError):
    """No maze, agent, option or function has the name that was asked for."""


def unknown_name(kind: str, name: str, known: Iterable[str]) -> UnknownNameError:
    """Return the error for a misspelt name, which offers the nearest known names."""
    import difflib

    names = {each.lower(): each for each in sorted(known)}
    nearest = [names[each] for each in difflib.get_close_matches(name.lower(), names)]
    if nearest:
        advice = f"Did you mean {' or '.join(nearest)}?"
    else:
        advice = f"Choose from: {', '.join(names.values())}." if names else "There are none."
    return UnknownNameError(f"unknown {kind} {name!r}. {advice}")
