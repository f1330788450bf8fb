"""All labels of one article, under one recipe."""

from collections.abc import Sequence
from functools import lru_cache

from newsmill.folding import fold
from newsmill.recipe.model import Recipe
from newsmill.udfs.labels.authors import people_in
from newsmill.udfs.labels.categories import CategoryMapper, section_candidates
from newsmill.udfs.labels.gender import LANGUAGES, combined, gender_of, read_genders

cached_people_in = lru_cache(maxsize=1 << 16)(people_in)
cached_gender_of = lru_cache(maxsize=1 << 16)(gender_of)


class Labeller:
    def __init__(self, recipe: Recipe) -> None:
        settings = recipe.labels
        self._mapper = CategoryMapper(settings.category_map) if settings.category_map else None
        self._outlets = frozenset(fold(name) for site in recipe.sites for name in (site.source, *site.names))
        self._genders = read_genders(settings.genders_file) if settings.genders_file else {}

    def category(self, raw: str | None, breadcrumbs: list[str] | None, url: str | None) -> str | None:
        """The map's class or, without a map, the section as the page names it.

        A URL's folders count only where a map knows them, since most are words like "home" and "node".
        """
        if self._mapper:
            return self._mapper.label(section_candidates(raw, breadcrumbs, url))
        return raw or next(iter((breadcrumbs or [])[1:-1]), None)

    def authors_and_gender(
        self, bylines: Sequence[str] | None, language: str | None
    ) -> tuple[list[str] | None, str | None]:
        # Whoever the user's file names is a person, whatever the byline looks like.
        listed = [byline.strip() for byline in bylines or () if self._genders and self._genders.get(fold(byline))]
        others = tuple(byline for byline in bylines or () if byline.strip() not in listed)
        people = [*listed, *cached_people_in(others, self._outlets, language in LANGUAGES)]
        return people or None, combined(self._gender(name, language) for name in people)

    def _gender(self, name: str, language: str | None) -> str | None:
        if self._genders and (folded := fold(name)) in self._genders:
            return self._genders[folded]
        return cached_gender_of(name) if language in LANGUAGES else None
