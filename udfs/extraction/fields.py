"""Reads an article's short fields: from the layout's selectors first, then from the page's metadata."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, tzinfo

from selectolax.lexbor import LexborHTMLParser

from newsmill.recipe.sites import Layout, Pick
from newsmill.udfs.extraction.dates import parse_date, parse_recent_date
from newsmill.udfs.extraction.metadata import Metadata
from newsmill.udfs.extraction.text import line
from newsmill.udfs.normalize import normalize_line

LIST_SEPARATOR = re.compile(r"[,;](?![^(]{0,80}\))")
COUNT = re.compile(r"\d{1,3}(?: \d{3}){1,2}\b|\d{1,9}")
MAX_LIST_ITEMS = 200


@dataclass(frozen=True)
class FieldReader:
    tree: LexborHTMLParser
    layout: Layout
    metadata: Metadata

    def text(self, field: str) -> str | None:
        return next(filter(None, map(normalize_line, self._values(field))), None)

    def names(self, field: str) -> list[str] | None:
        for values in self._candidates(field, every_match=True):
            joined = normalize_line(",".join(values[:MAX_LIST_ITEMS])) or ""
            if names := [name for name in map(str.strip, LIST_SEPARATOR.split(joined)) if name]:
                return list(dict.fromkeys(names))
        return None

    def count(self, field: str) -> int | None:
        found = next(filter(None, map(COUNT.search, self._values(field))), None)
        return int(found[0].replace(" ", "")) if found else None

    def date(self, captured_at: datetime | None, zone: tzinfo | None, language: str | None) -> datetime | None:
        dates = (parse_date(value, zone, language) for value in self._values("published"))
        if (published := next(filter(None, dates), None)) or not captured_at:
            return published
        # The capture time is consulted last, so that a wrong one harms only pages that give no full date.
        recent = (parse_recent_date(value, captured_at, zone) for value in self._values("published"))
        return next(filter(None, recent), None)

    def _values(self, field: str) -> Iterator[str]:
        return (values[0] for values in self._candidates(field, every_match=False) if values)

    def _candidates(self, field: str, *, every_match: bool) -> Iterator[list[str]]:
        for pick in getattr(self.layout, field):
            yield self._picked(pick, every_match=every_match)
        yield from self.metadata.candidates(field)

    def _picked(self, pick: Pick, *, every_match: bool) -> list[str]:
        nodes = self.tree.css(pick.select)[:MAX_LIST_ITEMS] if every_match else [self.tree.css_first(pick.select)]
        # Last first: `drop` may remove a later match that lies inside an earlier one.
        values = [line(node, pick.drop) for node in reversed(nodes) if node][::-1]
        if pick.pattern:
            return [found[found.lastindex or 0] or "" for value in values if (found := pick.pattern.search(value))]
        return values
