"""Applies a site's rules to a parsed page."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from selectolax.lexbor import LexborHTMLParser, LexborNode

from newsmill.recipe.sites import Layout, Pick, Site
from newsmill.udfs.extraction.fields import MAX_LIST_ITEMS
from newsmill.udfs.extraction.generic import GenericPage
from newsmill.udfs.extraction.metadata import Candidate, Metadata
from newsmill.udfs.extraction.text import line, paragraphs

LIST_FIELDS = ("authors", "keywords")


def page_problem(tree: LexborHTMLParser, site: Site) -> str | None:
    # A selector that matches nothing walks the whole tree, so all of them first share one walk.
    if site.reject_pages and tree.css_first(", ".join(site.reject_pages.values())):
        return next(reason for reason, where in site.reject_pages.items() if tree.css_first(where))
    return None


def unmatched_layouts(tree: LexborHTMLParser, site: Site) -> Iterator[str]:
    """Why each layout before the first that matches does not."""
    for layout in site.layouts:
        lacking = [selector for selector in (layout.match, layout.content) if selector and not tree.css_first(selector)]
        if not lacking:
            return
        yield f"Layout {layout.name} does not match: the page has no {lacking[0]}"


@dataclass(frozen=True)
class RuledPage:
    tree: LexborHTMLParser
    metadata: Metadata
    name: str
    layout: Layout
    body: LexborNode
    url: str

    @classmethod
    def match(cls, tree: LexborHTMLParser, metadata: Metadata, site: Site, url: str) -> "RuledPage | None":
        for layout in site.layouts:
            if (not layout.match or tree.css_first(layout.match)) and (body := tree.css_first(layout.content)):
                return cls(tree, metadata, f"{site.source}/{layout.name}", layout, body, url)
        return None

    @property
    def is_teaser(self) -> bool:
        return bool(self.layout.teaser and self.tree.css_first(self.layout.teaser))

    def candidates(self, field: str) -> Iterator[Candidate]:
        if field == "content":
            yield f"rule {self.layout.content}", [paragraphs(self.body, self.layout.drop)]
            return
        for pick in getattr(self.layout, field):
            yield f"rule {pick.select}", self._picked(pick, every_match=field in LIST_FIELDS)
        yield from self.metadata.candidates(field)
        # A layout need not name what the reader without rules finds. That is slow, so it serves only what splits need.
        if field in ("headline", "published") and not getattr(self.layout, field):
            yield from self._without_rules.candidates(field)
        elif field == "published":
            yield from self.metadata.doubtful_dates()

    @cached_property
    def _without_rules(self) -> GenericPage:
        return GenericPage(self.tree, self.metadata, self.url)

    def _picked(self, pick: Pick, *, every_match: bool) -> list[str]:
        nodes = self.tree.css(pick.select)[:MAX_LIST_ITEMS] if every_match else [self.tree.css_first(pick.select)]
        # Last first: `drop` may remove a later match that lies inside an earlier one.
        values = [line(node, pick.drop) for node in reversed(nodes) if node][::-1]
        if pick.pattern:
            return [found[found.lastindex or 0] or "" for value in values if (found := pick.pattern.search(value))]
        return values
