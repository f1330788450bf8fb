"""The people in a byline, without agencies, desks, firms, initials, titles or occupations."""

import re
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from itertools import groupby
from zoneinfo import available_timezones

import yaml
from babel import Locale

from newsmill.folding import fold
from newsmill.udfs.labels.first_names import first_names
from newsmill.udfs.labels.gender import is_surname

SEPARATOR = re.compile(r"[,;/|•·，、\n]|\s[–—-]\s")
ASIDE = re.compile(r"\([^)]*\)|\[[^\]]*\]|\S+@\S+|^[^:]{1,30}:")
# To `re`, the combining vowels of Indic scripts, Thai, Arabic and Hebrew are not letters.
LETTERS = r"[^\W\d_](?:[^\W\d_]|[\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0981-\u0e4e\u200c\u200d])*"
NAME_WORD = re.compile(rf"{LETTERS}(?:[-'’ʼ]{LETTERS})*|(?:[^\W\d_]\.){{1,3}}")
# Czech and Ukrainian adjectives begin the names of institutions and occupations; Jiří is a known first name.
ADJECTIVE = re.compile(r"(?:[ýéí]|[^\W\d]{2}á|ou|ým|ých|ський|ська|ське|ьна|ьний)$")
UNSPACED_NAME = re.compile(r"[\u3400-\u9fff\uac00-\ud7af]{2,5}")
UNSPACED_BODY = re.compile(r"[社报報网網部台局]$|新聞|新闻|通信|뉴스|일보|신문")
UNSPACED_ROLE = re.compile(
    r"(?:本报|本報|见习|实习|特约|首席|特派)?(?:记者|記者|通讯员|通訊員|编辑|編輯|特派員|報導|报道)|(?:선임|수습|객원)?기자|특파원"
)
# "Ortega y Gasset" is one surname, but "Ana Ruiz y Luis Gil" are two people.
SPANISH_JOINT = re.compile(r"(\w+ \w+) y (?=\w+ \w)")
CYRILLIC_SURNAME = re.compile("(?:енко|[юу]к|ич|ишин|ак|як)$")
MAX_NAME_WORDS = 5


def people_in(bylines: Iterable[str], outlets: frozenset[str], strict: bool) -> list[str]:
    """`outlets` are folded names that are never a person's.

    `strict` is for the languages whose names are well listed. There, capitalised words that show no sign of being a
    name are far more often a firm than a foreigner.
    """
    plain = (UNSPACED_ROLE.sub(",", SPANISH_JOINT.sub(r"\1, ", ASIDE.sub(" ", byline[:500]))) for byline in bylines)
    parts = (part for byline in plain for part in SEPARATOR.split(byline))
    groups = (list(words) for part in parts for is_joint, words in groupby(part.split(), _is_joint) if not is_joint)
    names = filter(None, (_person(words) for words in groups))
    people = (
        name
        for name in names
        if fold(name) not in outlets and fold(name) not in _places() and (not strict or _shows_signs(name))
    )
    return list({fold(name): name for name in people}.values())


def _shows_signs(name: str) -> bool:
    first, *others = name.split()
    if (
        first.endswith(".")
        or not others
        or any(fold(word.partition("-")[0]) in first_names() for word in (first, *others))
    ):
        return True
    return len(others) == 1 and (is_surname(others[0].lower()) or CYRILLIC_SURNAME.search(others[0]) is not None)


def _person(words: list[str]) -> str | None:
    if UNSPACED_NAME.fullmatch("".join(words)):
        return None if UNSPACED_BODY.search("".join(words)) else "".join(words)
    words = [word for word in words if not _is("titles", word)]
    words = words[: next((place for place, word in enumerate(words) if place and _is("affiliations", word)), None)]
    if any(_is("roles", word) or _is("bodies", word) for word in words):
        words = _beside_other_words(words)
    elif (
        len(words) > 2
        and fold(words[0]) not in first_names()
        and fold(words[-2]) in first_names()
        and is_surname(words[-1].lower())
    ):
        words = words[-2:]
    if not 2 <= len(words) <= MAX_NAME_WORDS or not all(map(NAME_WORD.fullmatch, words)):
        return None
    is_known = any(fold(word) in first_names() for word in words)
    name = " ".join(words)
    if name.isupper() or name.islower():
        return name.title() if is_known and len(words[-1]) > 2 else None
    if not all(not word[0].islower() or _is("particles", word) for word in words) or words[-1].endswith("."):
        return None
    is_abbreviation = any(word.isupper() and len(word) > 1 and not word.endswith(".") for word in words)
    if not is_known and (is_abbreviation or ADJECTIVE.search(words[0].lower()) or max(map(len, words)) <= 3):
        return None
    return name


def _beside_other_words(words: list[str]) -> list[str]:
    """A name among occupations or a firm's words: it begins with a known first name, or is all that is left."""
    runs = [
        list(run)
        for is_other, run in groupby(words, lambda word: _is("roles", word) or _is("bodies", word))
        if not is_other
    ]
    for run in runs:
        start = next((place for place, word in enumerate(run[:-1]) if fold(word) in first_names()), None)
        if start is not None:
            return run[start:]
    # A surname may be an occupation, as in "Jan Starosta".
    if len(words) == 2 and fold(words[0]) in first_names() and _is("roles", words[1]) and words[1].istitle():
        return words
    return []


def _is_joint(word: str) -> bool:
    return word in _lists()["joints"] or word.lower() in ("and", "und")


def _is(kind: str, word: str) -> bool:
    return bool(_pattern(kind).fullmatch(fold(word)))


@cache
def _places() -> frozenset[str]:
    """The countries and large cities that datelines name."""
    cities = (zone.rpartition("/")[2].replace("_", " ") for zone in available_timezones())
    return frozenset(map(fold, (*cities, *Locale("en").territories.values(), *_lists()["places"])))


@cache
def _pattern(kind: str) -> re.Pattern[str]:
    return re.compile(
        "|".join(re.escape(fold(word.rstrip("*"))) + r"\w*" * word.endswith("*") for word in _lists()[kind])
    )


@cache
def _lists() -> dict[str, list[str]]:
    lists: dict[str, list[str]] = yaml.safe_load((files("newsmill.conf") / "names" / "bylines.yaml").read_bytes())
    return lists
