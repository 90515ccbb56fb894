"""Counts, lists and users' names, as they stand in a sentence."""

from collections.abc import Sequence


def counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def listed(words: Sequence[str], last_link: str) -> str:
    """As in `North, South or East`."""
    return f" {last_link} ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


def printable(text: str) -> str:
    """With a question mark for whatever a terminal would obey, or a file could not hold."""
    return "".join(letter if letter.isprintable() else "?" for letter in text)
