"""What a page says about itself in JSON-LD and meta tags."""

import json
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from selectolax.lexbor import LexborHTMLParser

# For each field: its key in JSON-LD, then meta tags, in order of trust.
SOURCES = {
    "headline": ("headline", ("og:title", "twitter:title")),
    "brief": ("description", ("og:description", "description")),
    "authors": ("author", ("author", "article:author")),
    "category": ("articleSection", ("article:section",)),
    "published": ("datePublished", ("article:published_time", "datepublished")),
    "keywords": ("keywords", ("news_keywords", "keywords", "article:tag")),
    "comments": ("commentCount", ()),
    "content": ("articleBody", ()),
}
ARTICLE_TYPE_ENDINGS = ("Article", "BlogPosting")


class Metadata:
    def __init__(self, tree: LexborHTMLParser) -> None:
        self._tags: dict[str, list[str]] = {}
        self._scripts: list[str] = []
        for node in tree.css('meta, script[type="application/ld+json"]'):
            if node.tag == "script":
                self._scripts.append(node.text())
                continue
            tag = node.attributes
            name, content = tag.get("property") or tag.get("name") or tag.get("itemprop"), tag.get("content")
            if name and content:
                self._tags.setdefault(name.lower(), []).append(content)

    def candidates(self, field: str) -> Iterator[list[str]]:
        """The field's values according to each source in turn."""
        key, tags = SOURCES[field]
        for values in (_texts(self._article.get(key)), *(self._tags.get(tag, []) for tag in tags)):
            # Open Graph allows a profile's address in place of a name.
            yield [value for value in values if not value.startswith(("http://", "https://"))]

    @property
    def declares_article(self) -> bool:
        return bool(self._article) or "article" in self._tags.get("og:type", ())

    @property
    def is_live_blog(self) -> bool:
        return any("LiveBlogPosting" in _texts(item.get("@type")) for item in self._items)

    @property
    def is_paywalled(self) -> bool:
        return str(self._article.get("isAccessibleForFree")).lower() == "false"

    @cached_property
    def _article(self) -> dict[str, Any]:
        for item in self._items:
            if any(kind.endswith(ARTICLE_TYPE_ENDINGS) for kind in _texts(item.get("@type"))):
                return item
        return {}

    @cached_property
    def _items(self) -> list[dict[str, Any]]:
        items = []
        for script in self._scripts:
            try:
                document = json.loads(script, strict=False)
            except (ValueError, RecursionError):
                continue
            for item in _objects(document):
                items += [item, *_objects(item.get("@graph"))]
        return items


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _objects(value: Any) -> list[dict[str, Any]]:
    return [item for item in _as_list(value) if isinstance(item, dict)]


def _texts(value: Any) -> list[str]:
    names = (item.get("name") if isinstance(item, dict) else item for item in _as_list(value))
    return [str(name) for name in names if isinstance(name, str | int)]
