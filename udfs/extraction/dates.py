"""Dates as pages print them, in any language, read as the publisher's local time."""

import re
from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime, timedelta, tzinfo
from functools import cache, lru_cache
from importlib.resources import files

import yaml
from babel import localedata
from babel.dates import get_month_names

from newsmill.recipe.model import COUNTRIES_FOR_LANGUAGES
from newsmill.udfs.extraction.calendars import in_gregorian

ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d)?(?:\.\d+)?(?:Z|[+-]\d\d:?\d\d)?)?")
TIME = re.compile(r"(?<![\d.:])([01]?\d|2[0-3])[:h]([0-5]\d)(?::\d\d)?(?:\s?([ap])\.?m\b)?", re.IGNORECASE)
LETTER = r"[^\s\d.,،|:/()–—-]"
# Thai abbreviates a month with two full stops, and some Arabic months are two words.
NAME = rf"(?P<month>(?:كانون |تشرين )?{LETTER}{{3,}}|{LETTER}+\.{LETTER})\.?"
DAY = r"(?<![\d:])(?P<day>\d\d?)(?:st|nd|rd|th|er|º)?"
YEAR = r"(?P<year>(?:19|20)\d\d)(?![\d:])"
DAY_FIRST = re.compile(rf"{DAY}\.\s*(?P<month>\d\d?)\.\s*{YEAR}")
SLASHED = re.compile(rf"{DAY}[/-](?P<month>\d\d?)[/-]{YEAR}")
SHORT_YEAR = re.compile(rf"(?<![\d.]){DAY}\.(?P<month>\d\d?)\.(?P<year>\d\d)(?![\d:]|\.\d)")
FULL_DATES = (
    DAY_FIRST,
    re.compile(rf"(?<!\d){YEAR}\s?[./年년]\s?(?P<month>\d\d?)\s?[./月월]\s?(?P<day>\d\d?)(?!\d)"),
    re.compile(rf"{DAY}\.?[\s-]*(?:de\s)?{NAME}[,،]?[\s-]*(?:de\s)?{YEAR}"),
    re.compile(rf"{NAME}\s+{DAY},?\s+{YEAR}"),
    re.compile(rf"{YEAR}(?:\.|\sm\.)\s{NAME}\s{DAY}"),
    re.compile(rf"{DAY}\stháng\s(?P<month>\d\d?),?\s(?:năm\s)?{YEAR}"),
    SLASHED,
    SHORT_YEAR,
)
YEARLESS_DATES = (
    re.compile(rf"{DAY}\.\s*(?P<month>\d\d?)\.(?!\s*\d{{4}})"),
    re.compile(rf"{DAY}\.?\s*(?:de\s)?{NAME}"),
    re.compile(rf"{NAME}\s+{DAY}(?![\d:])"),
)
UNREAD_YEAR = re.compile(r"(?<![\d:])[12]\d{3}(?![\d:]| ?(?:GMT|UTC))|\d\.?\s?[^\s\d]{3,}\s'?\d\d(?![\d:.h])")
PLAUSIBLE_YEARS = range(1900, 2200)
REGIONAL_MONTHS = {"ar": ("ar_SY", "ar_DZ", "ar_MA"), "de": ("de_AT",), "sr": ("sr_Latn",)}
WIDESPREAD_LANGUAGES = "ar de el es fr he hi id it nl pl pt ru th tr uk".split()
UNIX_EPOCH = (1970, 1, 1)
"""What a publishing system prints for a date that it does not have."""
TIME_DISTANCE = 12
MAX_DATE_TEXT = 200
"""The patterns take quadratic time on long runs of letters."""


@dataclass(frozen=True)
class Calendar:
    """What is known of a page's publisher, and when the page was captured."""

    zone: tzinfo | None = None
    language: str | None = None
    captured_at: datetime | None = None

    def full_date(self, text: str) -> datetime | None:
        """The first date with a year. One with an offset is moved to the zone, if known; the result has no zone."""
        text = in_gregorian(text[:MAX_DATE_TEXT])
        if iso := ISO.search(text):
            try:
                moment = datetime.fromisoformat(iso[0])
            except ValueError:
                return None
            return local_time(moment, self.zone) if _is_plausible(moment) else None
        found = (match for pattern in FULL_DATES for match in pattern.finditer(text))
        dates = (self._date(match, _in_full(int(match["year"]))) for match in sorted(found, key=re.Match.start))
        return next(filter(None, dates), None)

    def recent_date(self, text: str) -> datetime | None:
        """Sites write "yesterday", leave out this year, and print only the time for today."""
        if not self.captured_at:
            return None
        text = in_gregorian(text[:MAX_DATE_TEXT])
        # A year that could not be read is not the capture's.
        if UNREAD_YEAR.search(text):
            return None
        now, clock = local_time(self.captured_at, self.zone), TIME.search(text)
        for match in (match for pattern in YEARLESS_DATES for match in pattern.finditer(text)):
            dates = (self._date(match, year) for year in (now.year, now.year - 1))
            if moment := next((moment for moment in dates if moment and moment.date() <= now.date()), None):
                return moment
        day_word = _day_words()[0].search(text.lower())
        if not (clock and (day_word or clock[0] == text.strip())):
            return None
        moment = _at_time(now - timedelta(days=_day_words()[1][day_word[0]] if day_word else 0), clock)
        return moment if moment <= now else None

    def is_after_capture(self, moment: datetime) -> bool:
        if not self.captured_at:
            return False
        # Without a zone, the publisher's clock may be up to 14 hours ahead of UTC.
        return moment > local_time(self.captured_at, self.zone) + timedelta(hours=1 if self.zone else 14)

    def may_be_today(self, moment: datetime) -> bool:
        """Any date may be, on a page that does not say when it was captured."""
        return not self.captured_at or abs(moment - local_time(self.captured_at, self.zone)) < timedelta(hours=36)

    def _date(self, match: re.Match[str], year: int) -> datetime | None:
        name, day = _month_key(match["month"]), int(match["day"])
        month = int(name) if name.isdecimal() else _months(self._base_language).get(name) or _foreign_months().get(name)
        if month and match.re is SLASHED and day <= 12:
            # 01/02/2024 is read both ways in English, and is better left undated than misdated.
            if month > 12 or (self.language or "").lower() == "en-us":
                day, month = month, day
            elif day != month and (self.language or "en").lower() == "en":
                return None
        try:
            moment = datetime(year, month or 0, day)
        except ValueError:
            return None
        clock = TIME.search(match.string, match.end())
        clock = (
            clock
            if clock and clock.start() - match.end() <= TIME_DISTANCE
            else TIME.search(match.string[: match.start()])
        )
        return (_at_time(moment, clock) if clock else moment) if _is_plausible(moment) else None

    @property
    def _base_language(self) -> str:
        return re.split("[-_]", self.language or "en")[0].lower()


def local_time(moment: datetime, zone: tzinfo | None) -> datetime:
    return (moment.astimezone(zone) if moment.tzinfo and zone else moment).replace(tzinfo=None, microsecond=0)


def _is_plausible(moment: datetime) -> bool:
    return moment.year in PLAUSIBLE_YEARS and (moment.year, moment.month, moment.day) != UNIX_EPOCH


def _at_time(day: datetime, clock: re.Match[str]) -> datetime:
    hour = int(clock[1]) % 12 + 12 * (clock[3].lower() == "p") if clock[3] else int(clock[1])
    return day.replace(hour=hour, minute=int(clock[2]), second=0)


@lru_cache(maxsize=256)
def _months(language: str) -> dict[str, int]:
    """The language's month names in all their forms, and English ones, which templates often leave in place."""
    # Pages often declare their country for their language.
    language = COUNTRIES_FOR_LANGUAGES.get(language, language)
    names = (
        get_month_names(width, context, locale=locale)
        for locale in ("en", *REGIONAL_MONTHS.get(language, ()), language)
        if locale.replace("_", "").isalpha() and localedata.exists(locale)
        for width in ("abbreviated", "wide")
        for context in ("format", "stand-alone")
    )
    return {"sept": 9} | {_month_key(name): number for months in names for number, name in months.items()}


@cache
def _foreign_months() -> dict[str, int]:
    """For a page that declares no language or a wrong one: the names that mean one month wherever they are used."""
    meanings = defaultdict(set)
    for language in WIDESPREAD_LANGUAGES:
        for name, number in _months(language).items():
            meanings[name].add(number)
    return {name: min(numbers) for name, numbers in meanings.items() if len(numbers) == 1 and len(name) > 2}


def _month_key(name: str) -> str:
    """Without the preposition that some languages list with it."""
    return re.sub(r"^d(?:e |’)|\.", "", name.lower())


def _in_full(year: int) -> int:
    return year if year >= 100 else year + (1900 if year >= 90 else 2000)


@cache
def _day_words() -> tuple[re.Pattern[str], dict[str, int]]:
    words = yaml.safe_load((files("newsmill.conf") / "day_words.yaml").read_bytes())
    days_ago = dict.fromkeys(words["today"], 0) | dict.fromkeys(words["yesterday"], 1)
    return re.compile(rf"(?<![^\W\d])(?:{'|'.join(days_ago)})(?![^\W\d])"), days_ago
