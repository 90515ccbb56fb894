"""Times as platforms and instructors write them. Only forms with a single reading are read."""

import re
from datetime import datetime, timedelta, timezone

MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_DATES = (
    r"(?P<year>\d{4})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)",
    r"(?P<day>\d\d?)\.(?P<month>\d\d?)\.(?P<year>\d{4})",
    # A spreadsheet may save a date either way round. Only a day past the 12th tells which.
    r"(?P<day>1[3-9]|[23]\d)[-/](?P<month>\d\d?)[-/](?P<year>\d{4})",
    r"(?P<month>\d\d?)[-/](?P<day>1[3-9]|[23]\d)[-/](?P<year>\d{4})",
    r"(?P<month>[a-z]{3,9})\.? (?P<day>\d\d?),? (?P<year>\d{4})",
    r"(?P<day>\d\d?)\.?[ -](?P<month>[a-z]{3,9})\.?,?[ -](?P<year>\d{4})",
)
_WEEKDAY = r"(?:[a-z]+,? )??"
_CLOCK = (
    r"(?:(?:t|,? (?:at )?)(?P<hour>\d\d?)[:_.]?(?P<minute>\d\d)(?::(?P<second>\d\d)(?:\.\d+)?)?"
    r" ?(?:(?P<half>[ap])\.?m\.?)? ?(?P<zone>z|utc|[+-]\d\d:?\d\d)?)?"
)


def read_time(text: str, second: int = 59) -> datetime | None:
    """None if it is not a time. A date alone runs to its end.

    `second` serves where the text has none: 59 for a deadline and 0 for a hand-in favour students.

    >>> print(read_time("Sep 24, 2024 926 PM"), read_time("2026-10-01"), read_time("1/10/2026"))
    2024-09-24 21:26:59 2026-10-01 23:59:59 None
    """
    text = " ".join(text.lower().split())
    for date in _DATES:
        if match := re.fullmatch(_WEEKDAY + date + _CLOCK, text):
            try:
                return _time(match, second)
            except ValueError:
                return None
    return None


def _time(match: re.Match[str], second: int) -> datetime:
    month = match["month"]
    number = int(month) if month.isdecimal() else MONTHS.index(month[:3]) + 1
    hour = int(match["hour"] or 23)
    if match["half"]:
        hour = hour % 12 + (12 if match["half"] == "p" else 0)
    clock = hour, int(match["minute"] or 59), int(match["second"] or second)
    return datetime(
        int(match["year"]), number, int(match["day"]), *clock, tzinfo=_zone(match["zone"])
    )


def _zone(text: str | None) -> timezone | None:
    if not text:
        return None
    if text in ("z", "utc"):
        return timezone.utc
    offset = timedelta(hours=int(text[1:3]), minutes=int(text[-2:]))
    return timezone(-offset if text.startswith("-") else offset)
