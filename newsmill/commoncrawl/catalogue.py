"""Which crawls there are, and which files a listing names."""

import gzip
import zlib
from datetime import date, datetime

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from newsmill.commoncrawl.client import Client, RequestError
from newsmill.errors import NewsmillError
from newsmill.files import InputFile, filesystem
from newsmill.recipe.model import OFFICIAL_BASES, Crawl, Recipe

OFFICIAL_CRAWL_LIST = "https://index.commoncrawl.org/collinfo.json"
LISTING_SUFFIX = ".paths.gz"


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
    try:
        crawls = sorted(client.read(address, _parse_crawl_list), key=lambda crawl: crawl.start)
    except RequestError as error:
        raise NewsmillError(
            f"Could not read the list of crawls at {client.url(address)} ({error}). "
            "Try later, or name them in crawl.crawls."
        ) from error
    if chosen := [crawl.id for crawl in crawls if crawl.end.date() >= first and crawl.start.date() <= last]:
        return chosen
    raise NewsmillError(
        f"No crawl lies between {first} and {last}; they run from {crawls[0].start.date()} to {crawls[-1].end.date()}. "
        "Change crawl.crawled_from and crawl.crawled_to."
    )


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
