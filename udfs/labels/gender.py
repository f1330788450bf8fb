"""The textual gender of a Czech or Ukrainian name. It describes the name's form, never a person."""

import re
from collections.abc import Iterable

from newsmill.errors import NewsmillError
from newsmill.folding import fold
from newsmill.io.tables.tabular import read_rows
from newsmill.udfs.labels.first_names import MAN, WOMAN, first_names

LANGUAGES = ("cs", "uk")
MIXED = "mixed"
FEMININE_SURNAME = re.compile(r"(?:á|ська|цька|зька|ская)$")
# Men are called Sova and Сова too, so these decide only where the first name does not.
LIKELY_FEMININE_SURNAME = re.compile(r"(?:[^\W\d]{3}ova|ова|єва|ева|іна|ина)$")
MASCULINE_SURNAME = re.compile(r"(?:ý|ík|ák|[čšňřnlrb]ek|ář|ař|ий|ов|єв|ев)$")
# In these languages a first name in -a that no list knows is nearly always a woman's, if the surname does not object.
UKRAINIAN_FIRST_NAME = ((WOMAN, re.compile("[ая]$")), (MAN, re.compile("[бвгджзйклмнпрстфхцчш]$")))
GENDER_WORDS = dict.fromkeys(("man", "male", "m", "muž", "чоловік"), MAN) | dict.fromkeys(
    ("woman", "female", "f", "w", "žena", "жінка"), WOMAN
)
NAME_COLUMNS = ("name", "fullname", "firstname", "lastname")
GENDER_COLUMNS = ("gender", "likelygender")


def gender_of(name: str) -> str | None:
    words = name.lower().split()
    if (
        len(words) > 1
        and fold(words[0]) not in first_names()
        and fold(words[-1]) in first_names()
        and is_surname(words[0])
    ):
        words.reverse()
    first, surnames = words[0], [part for word in words[1:] for part in word.split("-")]
    by_first_name = first_names().get(fold(first), first_names().get(fold(first.partition("-")[0])))
    if any(map(FEMININE_SURNAME.search, surnames)):
        return WOMAN
    if by_first_name:
        return by_first_name
    if any(map(LIKELY_FEMININE_SURNAME.search, surnames)):
        return WOMAN
    if surnames and MASCULINE_SURNAME.search(surnames[-1]):
        return MAN
    if fold(first) in first_names():
        return None
    return next((gender for gender, ending in UKRAINIAN_FIRST_NAME if ending.search(first)), None)


def combined(genders: Iterable[str | None]) -> str | None:
    """One unknown co-author could make any byline mixed."""
    distinct = set(genders)
    return MIXED if {MAN, WOMAN} <= distinct else distinct.pop() if len(distinct) == 1 else None


def read_genders(path: str) -> dict[str, str | None]:
    """A user's own file: `name` and `gender`, or Namsor's `firstName`, `lastName` and `likelyGender`."""
    genders: dict[str, str | None] = {}
    for place, original in read_rows(
        path, "utf-8-sig", lambda column: _key(column) in (*NAME_COLUMNS, *GENDER_COLUMNS)
    ):
        row = {_key(column): str(value or "").strip() for column, value in original.items()}
        name = row.get("name") or row.get("fullname") or f"{row.get('firstname', '')} {row.get('lastname', '')}"
        word = next((row[column].lower() for column in GENDER_COLUMNS if column in row), None)
        if not fold(name) or word not in (*GENDER_WORDS, "", "unknown"):
            raise NewsmillError(f"{path}, {place}: give a `name`, and a `gender` of man, woman or unknown.")
        gender = GENDER_WORDS.get(word or "")
        if genders.setdefault(fold(name), gender) != gender:
            raise NewsmillError(f"{path}, {place}: {name} is listed earlier with another gender.")
    return genders


def is_surname(word: str) -> bool:
    return any(pattern.search(word) for pattern in (FEMININE_SURNAME, LIKELY_FEMININE_SURNAME, MASCULINE_SURNAME))


def _key(column: str) -> str:
    return re.sub(r"[\W_]", "", column).lower()
