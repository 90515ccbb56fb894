"""Format counts, lists, names and symbols for a message or a console."""

from collections.abc import Sequence


def counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def listed(words: Sequence[str], last_link: str) -> str:
    """Join words into a list such as `North, South or East`."""
    return f" {last_link} ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


def printable(text: str) -> str:
    """Return the text with a question mark in place of each character that cannot be printed."""
    return "".join(letter if letter.isprintable() else "?" for letter in text)


PLAIN = {
    "▲": "MAX", "▼": "MIN", "●": "CHANCE", "├": "+", "└": "`", "│": "|", "─": "-", "↑": "^",
    "→": "->", "✗": "X", "≤": "<=", "≥": ">=", "∞": "inf", "α": "alpha", "β": "beta",
    "≠": "!=", "√": "sqrt", "×": "x",
}  # fmt: skip


def for_console(text: str, encoding: str | None) -> str:
    """Spell our symbols in ASCII if the console lacks any of them."""
    try:
        "".join(PLAIN).encode(encoding or "utf-8")
    except UnicodeEncodeError:
        return text.translate(str.maketrans(PLAIN))
    return text


def plain_name(name: str) -> str:
    """Return a name without case or underscores, so that smallClassic matches small_classic."""
    return name.lower().replace("_", "")
