"""Publication dates as pages print them, read as the publisher's local time."""

import re
from datetime import datetime, tzinfo
from functools import cache

from babel.dates import get_month_names

ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d)?(?:\.\d+)?(?:Z|[+-]\d\d:?\d\d)?)?")
TIME = r"(?P<hour>[01]?\d|2[0-3]):(?P<minute>[0-5]\d)"
DAY_FIRST = re.compile(
    rf"\b(?P<day>\d\d?)(?:\.\s*(?P<month>\d\d?)\.|\.?\s*(?P<month_name>[^\W\d]{{3,}}))\s*(?P<year>\d{{4}})"
    rf"(?:[\s,|v-]{{1,4}}{TIME})?"
)
RECENT = re.compile(rf"(?:(?P<day>\d\d?)\.\s*(?P<month>\d\d?)\.\s*)?{TIME}")
PLAUSIBLE_YEARS = range(1900, 2200)
UNIX_EPOCH = (1970, 1, 1)
"""What a publishing system prints for a date that it does not have."""


def parse_date(text: str, zone: tzinfo | None = None, language: str | None = None) -> datetime | None:
    """The first full date in the text. One with an offset is moved to `zone`, if known; the result has no zone."""
    try:
        if iso := ISO.search(text):
            moment = datetime.fromisoformat(iso[0])
        elif found := DAY_FIRST.search(text):
            month = int(found["month"]) if found["month"] else _months(language or "en")[found["month_name"].lower()]
            moment = datetime(
                int(found["year"]), month, int(found["day"]), int(found["hour"] or 0), int(found["minute"] or 0)
            )
        else:
            return None
    except (KeyError, ValueError):
        return None
    if moment.year not in PLAUSIBLE_YEARS or (moment.year, moment.month, moment.day) == UNIX_EPOCH:
        return None
    return local_time(moment, zone)


def parse_recent_date(text: str, captured_at: datetime, zone: tzinfo | None) -> datetime | None:
    """Sites print only the time for today's articles, and leave out the year for this year's."""
    if not (found := RECENT.fullmatch(text)):
        return None
    now = local_time(captured_at, zone)
    month, day = int(found["month"] or now.month), int(found["day"] or now.day)
    try:
        moment = datetime(now.year, month, day, int(found["hour"]), int(found["minute"]))
    except ValueError:
        return None
    return moment if moment <= now else None


def local_time(moment: datetime, zone: tzinfo | None) -> datetime:
    return (moment.astimezone(zone) if moment.tzinfo and zone else moment).replace(tzinfo=None, microsecond=0)


@cache
def _months(language: str) -> dict[str, int]:
    names = (
        get_month_names(width, context, locale=language)
        for width in ("abbreviated", "wide")
        for context in ("format", "stand-alone")
    )
    return {name.lower().rstrip("."): number for months in names for number, name in months.items()}
