"""Converts the loosely typed values of an imported file to the types of `pages`."""

import ast
import json
import re
from datetime import date, datetime, time, tzinfo
from email.utils import parsedate_to_datetime
from typing import Any

from newsmill.udfs.extraction.dates import ISO, PLAUSIBLE_YEARS, SLASHED, Calendar, local_time
from newsmill.udfs.extraction.fields import LIST_SEPARATOR
from newsmill.udfs.text.normalize import normalize_line

MISSING = {"", "na", "n/a", "#n/a", "nan", "nat", "null", "none", "-", "\\n"}
"""How programs and people write a gap. It applies to typed columns only: in a text column "None" is a word."""
SPLIT_NAMES = {"train": "train", "test": "test"} | dict.fromkeys(("validation", "valid", "val", "dev"), "validation")
MAIL_DATE = re.compile(r"\w{3}, \d\d? \w{3} \d{4} ")


def to_text(value: Any) -> str | None:
    if value is None or value != value:
        return None
    if isinstance(value, list):
        return "\n".join(filter(None, map(to_text, value))) or None
    if isinstance(value, dict):
        raise ValueError("is a nested object, not text")
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    text = value.decode() if isinstance(value, bytes) else str(value)
    return text.encode(errors="ignore").decode().strip() or None


def to_names(value: Any) -> list[str] | None:
    if isinstance(value, str) and value.startswith("[") and value.endswith("]"):
        value = _parse_list(value)
    items = value if isinstance(value, list) else LIST_SEPARATOR.split(normalize_line(_unless_missing(value)) or "")
    return list(filter(None, map(to_text, items))) or None


def to_count(value: Any) -> int | None:
    if not (text := _unless_missing(value)):
        return None
    if not (number := re.fullmatch(r"(\d{1,9})(?:[.,]0{1,2})?", "".join(text.split()))):
        raise ValueError("is not a whole number. Write digits alone")
    return int(number[1])


def to_split(value: Any) -> str | None:
    text = _unless_missing(value)
    if text and text.lower() not in SPLIT_NAMES:
        raise ValueError("is not train, validation or test")
    return text and SPLIT_NAMES[text.lower()]


def to_published(value: Any, zone: tzinfo | None, date_format: str | None) -> datetime | None:
    if not isinstance(value, date):
        if not (text := _unless_missing(value)):
            return None
        value = _parse_moment(text, zone, date_format)
    moment = value if isinstance(value, datetime) else datetime.combine(value, time())
    if moment.year not in PLAUSIBLE_YEARS:
        raise ValueError("is not a plausible publication date. Correct it or leave it empty")
    return local_time(moment, zone)


def _parse_moment(text: str, zone: tzinfo | None, date_format: str | None) -> datetime:
    try:
        if date_format:
            return datetime.strptime(text, date_format)
        if ISO.match(text):
            return datetime.fromisoformat(text)
        if MAIL_DATE.match(text):
            return parsedate_to_datetime(text)
        # Some rows of a file with slashes would be read day first and others month first.
        if not SLASHED.search(text) and (moment := Calendar(zone).full_date(text)):
            return moment
    except ValueError:
        pass
    raise ValueError("is not a date like 2024-01-31 or 31.1.2024. Give its form, such as --date-format %m/%d/%Y")


def _parse_list(text: str) -> Any:
    """A list as JSON, or as pandas writes one into CSV."""
    for parse in (json.loads, ast.literal_eval):
        try:
            return parse(text)
        except (ValueError, SyntaxError, RecursionError, MemoryError):
            continue
    return text


def _unless_missing(value: Any) -> str | None:
    text = to_text(value)
    return None if not text or text.lower() in MISSING else text
