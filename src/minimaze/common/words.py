"""Format counts, lists and users' names for use in a sentence."""

from collections.abc import Sequence


def counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def listed(words: Sequence[str], last_link: str) -> str:
    """Join words into a list such as `North, South or East`."""
    return f" {last_link} ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


def printable(text: str) -> str:
    """Return the text with a question mark in place of each character that cannot be printed."""
    return "".join(letter if letter.isprintable() else "?" for letter in text)
