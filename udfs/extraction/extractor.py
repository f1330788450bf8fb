"""Decides whether a capture is an article, and reads it, from one parse."""

import logging
from dataclasses import dataclass
from datetime import datetime
from zoneinfo import ZoneInfo

from selectolax.lexbor import LexborHTMLParser, LexborNode

from newsmill.recipe.model import Recipe
from newsmill.recipe.sites import Layout, Site
from newsmill.udfs.article_urls import url_problem
from newsmill.udfs.extraction.fallback import GENERIC_LAYOUT, find_body
from newsmill.udfs.extraction.fields import FieldReader
from newsmill.udfs.extraction.metadata import Metadata
from newsmill.udfs.extraction.parse import parse_page
from newsmill.udfs.extraction.text import paragraphs
from newsmill.udfs.limits import UnusablePageError
from newsmill.udfs.normalize import normalize_text
from newsmill.udfs.urls import host_of
from newsmill.udfs.warc.captures import Capture

MAX_TEASER_LENGTH = 1500
"""Many sites mark an article as paid and still send all of it."""


@dataclass
class Extraction:
    """An article's fields as published, or in `problem` the reason why the page is not one."""

    source: str | None = None
    rule: str | None = None
    problem: str | None = None
    is_teaser: bool = False
    headline: str | None = None
    brief: str | None = None
    content: str | None = None
    authors: list[str] | None = None
    category: str | None = None
    published: datetime | None = None
    keywords: list[str] | None = None
    comments: int | None = None


class Extractor:
    def __init__(self, recipe: Recipe) -> None:
        self._recipe = recipe
        self._sites = {host_of(host): site for site in recipe.sites for host in site.hosts}

    def site_of(self, url: str) -> Site | None:
        """The site with the longest host that is the URL's host or a parent of it."""
        host = host_of(url)
        while host and host not in self._sites:
            host = host.partition(".")[2]
        return self._sites.get(host)

    def source_of(self, url: str) -> str | None:
        site = self.site_of(url)
        return site.source if site else host_of(url) or None

    def wants_url(self, url: str) -> bool:
        return self._recipe.other_hosts == "keep" or self.site_of(url) is not None

    def extract(self, capture: Capture) -> Extraction:
        problem = capture.problem
        try:
            if not problem:
                return self._extract(capture)
        except UnusablePageError as error:
            problem = str(error)
        except Exception:  # One page in millions must not end a job of hours. It is recorded, and the log has the rest.
            logging.getLogger(__name__).exception("Extraction failed for %s", capture.url)
            problem = "extraction_failed"
        return Extraction(self.source_of(capture.url or ""), problem=problem)

    def _extract(self, capture: Capture) -> Extraction:
        site = self.site_of(capture.url) if capture.url else None
        if capture.url and (problem := url_problem(capture.url, site)):
            raise UnusablePageError(problem)
        tree = parse_page(capture.payload, capture.content_type)
        url = capture.url or _own_url(tree)
        site = site or self.site_of(url)
        if site:
            _check_page(tree, site)
        metadata = Metadata(tree)
        if metadata.is_live_blog:
            raise UnusablePageError("live_blog")
        layout, body = _match_layout(tree, site) or _generic_layout(tree, metadata)

        timezone = (site and site.timezone) or self._recipe.timezone
        language = (site and site.language) or self._recipe.language
        fields = FieldReader(tree, layout, metadata)
        article = Extraction(
            source=self.source_of(url),
            rule=layout.name if layout is GENERIC_LAYOUT or not site else f"{site.source}/{layout.name}",
            is_teaser=bool(layout.teaser and tree.css_first(layout.teaser)),
            headline=fields.text("headline"),
            brief=fields.text("brief"),
            authors=fields.names("authors"),
            category=fields.text("category"),
            published=fields.date(capture.captured_at, ZoneInfo(timezone) if timezone else None, language),
            keywords=fields.names("keywords"),
            comments=fields.count("comments"),
        )
        content = paragraphs(body, layout.drop) if body else "\n".join(next(metadata.candidates("content")))
        article.content = normalize_text(content)
        if not article.content:
            raise UnusablePageError("no_content")
        if layout is GENERIC_LAYOUT and metadata.is_paywalled and len(article.content) < MAX_TEASER_LENGTH:
            raise UnusablePageError("paywall")
        return article


def _check_page(tree: LexborHTMLParser, site: Site) -> None:
    # A selector that matches nothing walks the whole tree, so all of them first share one walk.
    if site.reject_pages and tree.css_first(", ".join(site.reject_pages.values())):
        raise UnusablePageError(next(reason for reason, where in site.reject_pages.items() if tree.css_first(where)))


def _match_layout(tree: LexborHTMLParser, site: Site | None) -> tuple[Layout, LexborNode] | None:
    for layout in site.layouts if site else ():
        if (not layout.match or tree.css_first(layout.match)) and (body := tree.css_first(layout.content)):
            return layout, body
    return None


def _generic_layout(tree: LexborHTMLParser, metadata: Metadata) -> tuple[Layout, LexborNode | None]:
    if not metadata.declares_article:
        raise UnusablePageError("not_article")
    return GENERIC_LAYOUT, find_body(tree)


def _own_url(tree: LexborHTMLParser) -> str:
    """Where a page that was saved to a file says it came from."""
    link = tree.css_first('link[rel=canonical], meta[property="og:url"]')
    return (link.attrs.get("href") or link.attrs.get("content") or "") if link else ""
