from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest
from babel.dates import format_date
from hypothesis import given
from hypothesis import strategies as st

from newsmill.udfs.extraction.dates import Calendar

PRAGUE, KYIV = ZoneInfo("Europe/Prague"), ZoneInfo("Europe/Kyiv")


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("cs", "pátek 11. dubna 2008, 15:27", datetime(2008, 4, 11, 15, 27)),
        ("cs", "6:00 12. září 2012", datetime(2012, 9, 12, 6)),
        ("cs", "29.11.2009 8:26 (aktualizováno 30.11.2009)", datetime(2009, 11, 29, 8, 26)),
        ("cs", "2021-01-03T23:30:00+0000", datetime(2021, 1, 4, 0, 30)),
        ("cs", "2011-05-10T12:05CET", datetime(2011, 5, 10, 12, 5)),
        ("hr", "5. listopada 2020.", datetime(2020, 10, 5)),
        ("pl", "5 listopada 2020", datetime(2020, 11, 5)),
        ("en", "Sept. 3rd, 2019 at 12:05 a.m.", datetime(2019, 9, 3, 0, 5)),
        ("fr", "01/02/2024 à 14h05", datetime(2024, 2, 1, 14, 5)),
        ("en-US", "01/02/2024", datetime(2024, 1, 2)),
        ("en", "01/02/2024", None),
        ("cs", "31. 2. 2020", None),
        ("cs", "1970-01-01T00:00:00Z", None),
        ("cs", "0001-01-01T00:00:00+01:00", None),
    ],
)
def test_full_dates(language, text, expected):
    assert Calendar(PRAGUE, language).full_date(text) == expected


@given(
    st.dates(datetime(1995, 1, 1).date(), datetime(2030, 1, 1).date()),
    st.sampled_from("cs uk ru de en es fr it pt pl nl fi sv tr el hu lt ja zh ko ar".split()),
)
def test_dates_as_each_language_writes_them(day, language):
    assert Calendar(language=language).full_date(format_date(day, "long", language)).date() == day


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("вчора, 14:05", datetime(2021, 12, 31, 14, 5)),
        ("Сьогодні о 00:10", datetime(2022, 1, 1, 0, 10)),
        ("00:10", datetime(2022, 1, 1, 0, 10)),
        ("24 жовтня, 15:26", datetime(2021, 10, 24, 15, 26)),
        ("сьогодні, 14:05", None),
        ("Відео 00:10", None),
    ],
)
def test_recent_dates_are_read_against_the_capture_in_local_time(text, expected):
    assert Calendar(KYIV, "uk", datetime(2021, 12, 31, 22, 30, tzinfo=UTC)).recent_date(text) == expected
