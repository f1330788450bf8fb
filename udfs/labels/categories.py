"""An article's class, from its raw category, its breadcrumb or its URL."""

import re
from collections.abc import Iterable, Iterator
from urllib.parse import unquote

from newsmill.folding import fold
from newsmill.recipe.model import CategoryMap
from newsmill.udfs.urls.domains import own_labels
from newsmill.udfs.urls.keys import host_of

SECTION = re.compile(r"[^\W\d_]{3,20}(?:[-_][^\W\d_]{1,20}){0,2}")
NOT_SECTIONS = frozenset(
    (
        "news article articles story stories post posts blog content clanek clanky artikel noticia noticias amp "
        "ukr rus eng html"
    ).split()
)


class CategoryMapper:
    def __init__(self, category_map: CategoryMap) -> None:
        self._classes = {
            fold(value): label for label, values in category_map.classes.items() for value in (label, *values)
        }
        self._patterns = category_map.patterns
        self._none = set(map(fold, category_map.none))

    def label(self, candidates: Iterable[str]) -> str | None:
        return next(filter(None, map(self._class_of, candidates)), None)

    def knows(self, value: str) -> bool:
        return fold(value) in self._none or self._class_of(value) is not None

    def _class_of(self, value: str) -> str | None:
        # "Sport | Outlet" is a section with the site's name after it.
        folded = fold(value.partition("|")[0])
        if folded in self._classes or folded in self._none:
            return self._classes.get(folded)
        return next((label for label, pattern in self._patterns.items() if pattern.search(folded)), None)


def section_candidates(category: str | None, breadcrumbs: list[str] | None, url: str | None) -> Iterator[str]:
    """From the most to the least trusted. A breadcrumb's first step is the home page."""
    yield from filter(None, [category])
    yield from (breadcrumbs or [])[1:]
    if url:
        yield from own_labels(host_of(url))[:-1]
        yield from url_sections(url)


def url_sections(url: str) -> list[str]:
    """The path's first folders, where they are words and not dates, ids or the story's own title."""
    folders = unquote(re.split("[?#]", url)[0]).rstrip("/").split("/")[3:-1][:3]
    return [folder for folder in folders if SECTION.fullmatch(folder) and folder.lower() not in NOT_SECTIONS]
