"""ASCII replacements for symbols that a console cannot show."""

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
