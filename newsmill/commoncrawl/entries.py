"""From index entries to rows of `captures`: successful HTML captures whose URL can be an article's."""

from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from typing import Any

from newsmill.rows import Row
from newsmill.udfs.extraction.extractor import Extractor
from newsmill.udfs.urls.article_urls import is_other_edition, url_problem
from newsmill.udfs.urls.keys import article_key
from newsmill.udfs.warc.captures import HTML_TYPES

OTHER_SUBSETS = ("/robotstxt/", "/crawldiagnostics/")
"""The index mixes these in. Old ARC crawls have no /warc/ in their paths, so that cannot be required."""
NO_STATUS = (None, "-1")
"""The indexes of early 2015 have neither status nor type, and the columnar one then says -1. The record will tell."""
OLD_BUCKET_PREFIX = "common-crawl/"


def capture_rows(entries: Iterable[dict[str, Any]], crawl: str, sources: set[str], sites: Extractor) -> Iterator[Row]:
    for entry in entries:
        media_type = (entry.get("mime-detected") or entry.get("mime") or "").lower()
        if entry.get("status") not in ("200", *NO_STATUS) or (media_type and not media_type.startswith(HTML_TYPES)):
            continue
        url, site = entry["url"], sites.site_of(entry["url"])
        # A subdomain may be a site of its own, and is then found under that one.
        if not site or site.source not in sources or url_problem(url, site) or is_other_edition(url, site):
            continue
        if any(subset in entry["filename"] for subset in OTHER_SUBSETS):
            continue
        time = entry["timestamp"]
        yield {
            "url": url,
            "article_key": article_key(url),
            "source": site.source,
            "crawl": crawl,
            "captured_at": datetime.fromisoformat(f"{time[:8]}T{time[8:]}").replace(tzinfo=UTC),
            "warc_file": entry["filename"].removeprefix(OLD_BUCKET_PREFIX),
            "warc_offset": int(entry["offset"]),
            "warc_length": int(entry["length"]),
            "digest": (entry.get("digest") or "").removeprefix("sha1:") or None,
            "truncated": bool(entry.get("truncated")),
        }
