"""Read dates and times as platforms and instructors write them, if they have only one meaning."""

import re
from datetime import datetime, timezone, tzinfo
from zoneinfo import ZoneInfo, available_timezones

from dateutil import parser

from minimaze.errors import MinimazeError, unknown_name

TIME_FORM = "Write it as 2026-10-01 23:59"
_OFFSET = re.compile(r"(?i)(.*(?::\d\d|\.\d+|\s|m))(?:utc|gmt|z|(?:utc|gmt)? ?([+-]\d\d):?(\d\d))")
_SHORT_CLOCK = re.compile(r"(?i)(\d{4}.* )(\d\d?)[._h]?(\d\d)(?= ?([ap]\.?m\.?)?$)")  # 926 PM
_ZERO_PM = re.compile(r"(?i)(?<![\d:.])00?([:.]\d+)* ?p\.?m")  # dateutil would read it as noon
# German, French, Dutch and Spanish, where they differ from English and from each other.
_MONTHS = (
    "januar janvier januari enero, februar février februari febrero, märz mars maart marzo, "
    "avril abril, mai mei mayo, juni juin junio, juli juillet julio, août augustus agosto, "
    "septembre septiembre, oktober octobre octubre, novembre noviembre, dezember décembre diciembre"
)
_SKIPPED = (
    "de à um om uhr montag dienstag mittwoch donnerstag freitag samstag sonntag "
    "lundi mardi mercredi jeudi vendredi samedi dimanche "
    "maandag dinsdag woensdag donderdag vrijdag zaterdag zondag "
    "lunes martes miércoles jueves viernes sábado domingo"
)


class _MonthsAndDays(parser.parserinfo):
    JUMP = parser.parserinfo.JUMP + _SKIPPED.split()
    MONTHS = [  # noqa: RUF012
        (*english, *others.split())  # type: ignore[misc]
        for english, others in zip(parser.parserinfo.MONTHS, _MONTHS.split(","), strict=True)
    ]


def read_time(text: str, second: int = 59) -> datetime | None:
    """Return the time, or None if it is not certain. A date alone means the end of that day.

    `second` is used if the text has no seconds. Pass 59 for a deadline, and 0 for a hand-in.

    >>> print(read_time("Sep 24, 2024 926 PM"), read_time("2026-10-01"), read_time("1/10/2026"))
    2024-09-24 21:26:59 2026-10-01 23:59:59 None
    """
    try:
        text, zone = _split_zone(" ".join(text.split()))
        text = _SHORT_CLOCK.sub(r"\1\2:\3", text)
        # A spreadsheet may save 1/10/2026 either way round, but 1.10.2026 has the day first.
        orders = {not re.match(r"\d{4}", text), bool(re.match(r"\d\d?\.\d\d?\.", text))}
        has_clock = re.search(r"(?i):\d\d|\d ?[ap]\.?m", text)
        clock = (0, 0, second) if has_clock else (23, 59, second)
        parse = parser.parser(_MonthsAndDays()).parse
        readings = {
            parse(text, default=datetime(*date, *clock), dayfirst=order, tzinfos=_refuse_zone)
            for order in orders
            for date in ((2000, 1, 1), (2004, 3, 3))  # these show if a part of the date is missing
        }
    except (ValueError, OverflowError, MinimazeError):
        return None
    time = readings.pop()
    is_certain = not readings and str(time.year) in text and (has_clock or time.hour == 23)
    return time.replace(tzinfo=zone) if is_certain and not _ZERO_PM.search(text) else None


def read_due(text: str) -> datetime:
    """Return a due time, which may end with a zone's name or an offset."""
    _split_zone(text)  # for its message on an unknown zone
    if not (time := read_time(text)):
        raise MinimazeError(f"{text[:60]!r} is not a time with one meaning. {TIME_FORM}.")
    return time


def _split_zone(text: str) -> tuple[str, tzinfo | None]:
    start, _, last = text.rpartition(" ")
    if re.fullmatch(r"[A-Za-z]+/[\w/+-]+", last):
        names = {each.lower(): each for each in available_timezones()}
        if last.lower() not in names:
            raise unknown_name("time zone", last, names.values())
        return start, ZoneInfo(names[last.lower()])
    if match := _OFFSET.fullmatch(text):
        offset = datetime.strptime(match[2] + match[3], "%z").tzinfo if match[2] else timezone.utc
        return re.sub(r"(?i) ?(utc|gmt)? *$", "", match[1]), offset
    return text, None


def _refuse_zone(name: str | None, offset: int | None) -> None:
    """Refuse a zone's abbreviation, such as CST, because it has several meanings."""
    if name or offset is not None:
        raise ValueError(name)
