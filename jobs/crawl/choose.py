"""Decides what to download: a seeded sample of articles, one capture of each, and the requests for them."""

from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F

from newsmill.commoncrawl.client import NOT_FOUND, PAST_END
from newsmill.commoncrawl.verify import CORRUPT, WRONG_DIGEST
from newsmill.lake.fetches import SEGMENTS
from newsmill.recipe.model import Crawl

LOCATION = ["warc_file", "warc_offset"]
WANTED = [*LOCATION, "warc_length", "url", "digest"]
LASTING_FAILURES = (NOT_FOUND, PAST_END, CORRUPT, WRONG_DIGEST)
MAX_GAP_BYTES = 64 << 10
"""Reading across a gap this small costs Common Crawl less than a second request."""
MAX_REQUEST_BYTES = 4 << 20


def segment_of(path: str) -> Column:
    """The name that `fetches` has for the segment at this path, wherever the lake now lies. Null for other files."""
    return F.nullif(F.regexp_extract(path, f"{SEGMENTS}/[^/]+$", 0), F.lit(""))


def outcomes(fetches: DataFrame, read_segments: DataFrame) -> DataFrame:
    """For each location that was tried: `fetched`, `unread` (fetched, not yet ingested) and `lost` (for good)."""
    is_fetched = F.col("segment").isNotNull()
    return (
        fetches.join(read_segments.withColumn("is_read", F.lit(True)), "segment", "left")
        .groupBy(*LOCATION)
        .agg(
            F.max(is_fetched).alias("fetched"),
            F.max(is_fetched & F.col("is_read").isNull()).alias("unread"),
            F.max(F.coalesce(F.col("failure").isin(*LASTING_FAILURES), F.lit(False))).alias("lost"),
        )
    )


def best_captures(captures: DataFrame, tried: DataFrame, pages: DataFrame, settings: Crawl) -> DataFrame:
    """For each article of the sample that has no usable page yet, the earliest whole capture that is left."""
    fetched = F.col("fetched")
    preference = F.struct("lost", "truncated", "captured_at", *WANTED)
    known = captures.join(tried, LOCATION, "left").fillna(False, ["fetched", "unread", "lost"])
    # Another capture with the very same payload would be just as unusable.
    repeats = known.where(fetched).select("article_key", "digest", F.lit(True).alias("repeats")).distinct()
    articles = (
        known.join(repeats, ["article_key", "digest"], "left")
        .groupBy("article_key")
        .agg(
            F.min("source").alias("source"),
            F.year(F.min("captured_at")).alias("year"),
            F.count_if(fetched).alias("fetched"),
            F.max("unread").alias("unread"),
            F.min(F.when(~fetched & F.col("repeats").isNull(), preference)).alias("best"),
        )
    )
    usable = pages.where(F.col("problem").isNull() & ~F.coalesce("is_teaser", F.lit(False))).select("article_key")
    return (
        sample(articles, settings)
        .where(F.col("best").isNotNull() & ~F.col("unread") & (F.col("fetched") < settings.captures_per_article))
        .join(usable, "article_key", "left_anti")
        .select([F.col("best")[name].alias(name) for name in WANTED])
    )


def sample(articles: DataFrame, settings: Crawl) -> DataFrame:
    """What is already fetched comes first, so a larger sample holds the smaller and a new crawl displaces nothing."""
    order = _sample_order(F.col("fetched") > 0, F.col("article_key"), settings)
    if settings.per_site_and_year:
        place = F.row_number().over(Window.partitionBy("source", "year").orderBy(*order))
        articles = articles.withColumn("place", place).where(F.col("place") <= settings.per_site_and_year)
    return articles.orderBy(*order).limit(settings.limit) if settings.limit else articles


def listed_captures(manifest: DataFrame, tried: DataFrame, settings: Crawl) -> DataFrame:
    listed = manifest.join(tried, LOCATION, "left").fillna(False, ["fetched"])
    if settings.limit:
        listed = listed.orderBy(*_sample_order(F.col("fetched"), F.col("url"), settings), *LOCATION).limit(
            settings.limit
        )
    return listed.where(~F.col("fetched")).select(WANTED)


def as_requests(wanted: DataFrame) -> DataFrame:
    """One row for each request: the `records` that lie close together in a file, and its `bytes`."""
    end = F.col("warc_offset") + F.col("warc_length")
    stretch = F.floor(F.col("warc_offset") / MAX_REQUEST_BYTES).alias("stretch")
    neighbours = Window.partitionBy("warc_file", "stretch").orderBy("warc_offset")
    starts_request = F.coalesce(F.col("warc_offset") - F.lag(end).over(neighbours) > MAX_GAP_BYTES, F.lit(True))
    return (
        wanted.select(*WANTED, stretch)
        .withColumn("starts_request", starts_request)
        .withColumn("request", F.count_if("starts_request").over(neighbours))
        .groupBy("warc_file", "stretch", "request")
        .agg(
            F.sort_array(F.collect_list(F.struct(*WANTED))).alias("records"),
            (F.max(end) - F.min("warc_offset")).alias("bytes"),
        )
        .select("records", "bytes")
    )


def _sample_order(is_fetched: Column, key: Column, settings: Crawl) -> list[Column]:
    return [is_fetched.desc(), F.xxhash64(key, F.lit(settings.seed)), key]
