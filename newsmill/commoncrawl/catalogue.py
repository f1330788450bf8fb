"""Which crawls there are, and which files a listing names."""

import gzip
import sys
import time
import zlib
from contextlib import suppress
from datetime import date, datetime
from pathlib import Path

import platformdirs
from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from newsmill.commoncrawl.client import ATTEMPTS, Client, RequestError
from newsmill.errors import NewsmillError
from newsmill.hashing import fingerprint
from newsmill.io.files import InputFile, filesystem, replace_local_file
from newsmill.recipe.model import OFFICIAL_BASES, Crawl, Recipe

OFFICIAL_CRAWL_LIST = "https://index.commoncrawl.org/collinfo.json"
LISTING_SUFFIX = ".paths.gz"
CRAWL_LIST_SECONDS = 24 * 3600
"""How long a cached list of crawls is used. There is a new crawl about once a month."""


class CrawlInfo(BaseModel):
    id: str = Field(pattern=r"^[\w-]+$")
    start: datetime = Field(alias="from")
    end: datetime = Field(alias="to")


def crawl_ids(client: Client, recipe: Recipe) -> list[str]:
    """Oldest first. An article can be captured any time after it is published, so later crawls count by default."""
    settings = recipe.crawl
    if settings.crawls:
        return settings.crawls
    first = settings.crawled_from or recipe.filters.published_from or date.min
    last = settings.crawled_to or date.max
    address = settings.crawl_list_url or (
        OFFICIAL_CRAWL_LIST if settings.base_url in OFFICIAL_BASES else "collinfo.json"
    )
    crawls = sorted(_crawl_list(client, client.url(address)), key=lambda crawl: crawl.start)
    if chosen := [crawl.id for crawl in crawls if crawl.end.date() >= first and crawl.start.date() <= last]:
        return chosen
    raise NewsmillError(
        f"No crawl lies between {first} and {last}; they run from {crawls[0].start.date()} to {crawls[-1].end.date()}. "
        "Change crawl.crawled_from and crawl.crawled_to."
    )


def cached_crawl_list(url: str) -> Path:
    return platformdirs.user_cache_path("newsmill") / f"crawls-{fingerprint(url)[:12]}.json"


def _crawl_list(client: Client, url: str) -> list[CrawlInfo]:
    """From the user's cache if that is recent, or if the server is down."""
    cache, cached = cached_crawl_list(url), None
    with suppress(OSError, RequestError):
        cached = _parse_crawl_list(cache.read_bytes())
    if cached and time.time() - cache.stat().st_mtime < CRAWL_LIST_SECONDS:
        return cached
    try:
        content, crawls = client.impatient(1 if cached else ATTEMPTS).read(
            url, lambda data: (data, _parse_crawl_list(data))
        )
    except RequestError as error:
        problem = f"Could not read the list of crawls at {url} ({error})."
        if not cached:
            raise NewsmillError(f"{problem} Try later, or name them in crawl.crawls.") from error
        print(f"{problem} Using that of {date.fromtimestamp(cache.stat().st_mtime)}.", file=sys.stderr)
        return cached
    replace_local_file(cache, content)
    return crawls


def recipe_listings(settings: Crawl) -> list[str]:
    news = [f"crawl-data/CC-NEWS/{month.replace('-', '/')}/warc{LISTING_SUFFIX}" for month in settings.news_months]
    return [settings.url(path) for path in (*news, *settings.listings)]


def listed_files(client: Client, listing: str) -> list[InputFile]:
    """The files of a `*.paths.gz` listing, whose lines are relative to the base address."""
    address = listing if "://" in listing else f"file://{filesystem(listing)[1]}"
    try:
        return [InputFile.streamed(client.url(path)) for path in client.read(address, _parse_listing)]
    except RequestError as error:
        raise NewsmillError(f"Could not read the listing {listing} ({error}).") from error


def gunzip(data: bytes) -> bytes:
    try:
        return gzip.decompress(data)
    except (OSError, EOFError, zlib.error) as error:
        raise RequestError("corrupt", "the data is not whole gzip") from error


def _parse_listing(data: bytes) -> list[str]:
    if paths := gunzip(data).decode("utf-8-sig", "replace").split():
        return paths
    raise RequestError("corrupt", "the listing is empty")


def _parse_crawl_list(data: bytes) -> list[CrawlInfo]:
    try:
        # It has been served empty during an outage.
        if crawls := TypeAdapter(list[CrawlInfo]).validate_json(data):
            return crawls
    except ValidationError:
        pass
    raise RequestError("corrupt", "the reply is not a list of crawls")
