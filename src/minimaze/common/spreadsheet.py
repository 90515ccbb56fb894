"""Write CSV that Excel opens correctly."""

import csv
import io
from collections.abc import Iterable

_FORMULA_STARTS = ("=", "+", "-", "@")


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    """Return rows as CSV in which accents survive, and no text becomes a formula."""
    text = io.StringIO()
    csv.writer(text).writerows(map(safe_cell, row) for row in rows)
    return "\N{BYTE ORDER MARK}" + text.getvalue()


def safe_cell(value: object) -> object:
    """Put a quote before text that a spreadsheet would run as a formula."""
    if isinstance(value, str):
        value = value.encode(errors="replace").decode()  # a file's name may not be valid Unicode
        if value.lstrip().startswith(_FORMULA_STARTS) or value.startswith(("\t", "\r")):
            return f"'{value}"
    return value
