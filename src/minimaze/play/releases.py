"""Which of our agents play otherwise than they did in an earlier release."""

# Each agent of ours whose moves have changed, with the release that last changed them.
LAST_CHANGED = {"UltimateAgent": (1, 2), "ContestAgent": (1, 2)}


def plays_as_in(name: str, release: str) -> bool:
    """Return whether our agent `name` plays as it did in `release`.

    >>> plays_as_in("UltimateAgent", "1.0.0"), plays_as_in("AlphaBetaAgent", "1.0.0")
    (False, True)
    """
    numbers = tuple(int(part) for part in release.split(".")[:2] if part.isdecimal())
    return numbers >= LAST_CHANGED.get(name, ())
