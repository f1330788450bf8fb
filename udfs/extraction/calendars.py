"""Rewrites dates of other calendars, and other digits, as the Gregorian ones that `dates` reads."""

import re
import unicodedata
from contextlib import suppress

import jdatetime
from hijridate import Hijri

OTHER_DIGIT = re.compile(r"[^\D0-9]")
BUDDHIST_YEAR = re.compile(r"(?:[พພ]\.\s?[ศສ]\.\s?)?(?<![\d:])(25[3-9]\d)(?![\d:])")
BUDDHIST_OFFSET = 543
SHORT_BUDDHIST_YEAR = re.compile(r"(?<=[\u0e00-\u0e7f.]\s)([4-9]\d)(?![\d:.])")
YEAR_BEFORE_ERA = {"令和": 2018, "平成": 1988, "昭和": 1925, "民國": 1911, "民国": 1911}
ERA_YEAR = re.compile(rf"({'|'.join(YEAR_BEFORE_ERA)})\s?(\d{{1,3}}|元)\s?年")
NAMED_MONTH = re.compile(r"(?<!\d)(?P<day>\d\d?)\s(?P<month>[^\d,،]{2,20}?)[,،]?\s(?P<year>1[34]\d\d)(?!\d)")
NUMBERED_MONTH = (
    re.compile(r"(?<!\d)(?P<year>1[34]\d\d)[/.-](?P<month>\d\d?)[/.-](?P<day>\d\d?)(?!\d)"),
    re.compile(r"(?<!\d)(?P<day>\d\d?)[/.-](?P<month>\d\d?)[/.-](?P<year>1[34]\d\d)(?!\d)"),
)
FIRST_HIJRI_YEAR_ONLINE = 1418
"""The Persian calendar reaches this number in 2039, so until then a year tells which of the two is meant."""
PERSIAN_MONTHS = "فروردین اردیبهشت خرداد تیر مرداد شهریور مهر آبان آذر دی بهمن اسفند".split()
HIJRI_MONTHS = (
    *("محرم", "صفر", "ربیع ال[اأ]ول", "ربیع ال(?:ثان|[آا]خر)", "جماد. ال[اأ]ول", "جماد. ال(?:ثان|[آا]خر)"),
    *("رجب", "شعبان", "رمضان", "شوال", "ذ. القعد", "ذ. الحج"),
)


def in_gregorian(text: str) -> str:
    if not text.isascii():
        text = OTHER_DIGIT.sub(lambda digit: str(unicodedata.decimal(digit[0])), text)
        text = ERA_YEAR.sub(lambda era: f"{YEAR_BEFORE_ERA[era[1]] + int(era[2].replace('元', '1'))}年", text)
        text = SHORT_BUDDHIST_YEAR.sub(r"25\1", text) if re.search("[\u0e00-\u0e7f]", text) else text
    text = BUDDHIST_YEAR.sub(lambda year: str(int(year[1]) - BUDDHIST_OFFSET), text)
    # The Hijri month begins on different days in different countries, so a Gregorian date beside it goes first.
    if not re.search(r"(?<!\d)(?:19|20)\d\d(?![\d:])", text):
        for pattern in (NAMED_MONTH, *NUMBERED_MONTH):
            text = pattern.sub(_converted, text)
    return text


def _converted(found: re.Match[str]) -> str:
    year, name = int(found["year"]), found["month"].replace("ي", "ی")
    is_hijri = year >= FIRST_HIJRI_YEAR_ONLINE
    months = HIJRI_MONTHS if is_hijri else PERSIAN_MONTHS
    named = (number for number, month in enumerate(months, 1) if re.match(month, name))
    month, day = int(name) if name.isdecimal() else next(named, 0), int(found["day"])
    with suppress(ValueError, OverflowError):
        moment = Hijri(year, month, day).to_gregorian() if is_hijri else jdatetime.date(year, month, day).togregorian()
        return f"{moment.year}/{moment.month}/{moment.day}"
    return found[0]
