"""Common Crawl's index to `captures`, one crawl a commit."""

from collections.abc import Iterable, Iterator

import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from newsmill.commoncrawl.budget import Budget
from newsmill.commoncrawl.calls import Address, Driver
from newsmill.commoncrawl.client import Client, RequestError
from newsmill.commoncrawl.entries import capture_rows
from newsmill.commoncrawl.zipnum import ClusterIndex, KeyRange, read_entries
from newsmill.errors import IncompleteDownloadError
from newsmill.io.batching import batches
from newsmill.io.files import filesystem
from newsmill.jobs.crawl.budgeted import shared_budget
from newsmill.lake import schemas
from newsmill.lake.lookups import looked_up, record_lookup
from newsmill.progress import progress_bar
from newsmill.recipe.model import Crawl, Recipe
from newsmill.recipe.sites import Site
from newsmill.rows import Row
from newsmill.spark.tables import Tables, spark_path, spark_schema
from newsmill.udfs.extraction.extractor import Extractor

# Each column under the name that the static index uses. Old crawls lack some, which a given schema reads as null.
COLUMNAR_INDEX = {
    "url": ("url", "string"),
    "url_surtkey": ("key", "string"),
    "fetch_time": ("timestamp", "timestamp"),
    "fetch_status": ("status", "smallint"),
    "content_digest": ("digest", "string"),
    "content_mime_type": ("mime", "string"),
    "content_mime_detected": ("mime-detected", "string"),
    "content_truncated": ("truncated", "string"),
    "warc_filename": ("filename", "string"),
    "warc_record_offset": ("offset", "int"),
    "warc_record_length": ("length", "int"),
}


def key_ranges(sites: list[Site]) -> list[KeyRange]:
    """Without overlaps: a host's range holds those of its subdomains."""
    ranges = {KeyRange.of_host(host, site.path) for site in sites for host in site.hosts}
    return sorted(keys for keys in ranges if not any(other.start < keys.start < other.end for other in ranges))


def from_static_index(
    spark: SparkSession, client: Client, driver: Address, crawl: str, sites: list[Site], recipe: Recipe
) -> DataFrame:
    index, sources = ClusterIndex(client, crawl), {site.source for site in sites}
    spans = [(span, keys) for keys in key_ranges(sites) for span in index.spans(keys)]

    def rows(numbers: Iterable[pa.RecordBatch]) -> Iterator[Row]:
        client, extractor = Client(recipe.crawl, Driver(driver)), Extractor(recipe)
        for number in (number for batch in numbers for number in batch["id"].to_pylist()):
            yield from capture_rows(read_entries(client, *spans[number]), crawl, sources, extractor)

    tasks = max(1, min(len(spans), spark.sparkContext.defaultParallelism))
    return spark.range(len(spans), numPartitions=tasks).mapInArrow(
        lambda numbers: batches(rows(numbers), schemas.CAPTURES, size=5000), spark_schema(schemas.CAPTURES)
    )


def from_columnar_index(spark: SparkSession, crawl: str, sites: list[Site], recipe: Recipe) -> DataFrame:
    folder = spark_path(_columnar_folder(crawl, recipe.crawl))
    index = spark.read.schema(", ".join(f"{name} {kind}" for name, (_, kind) in COLUMNAR_INDEX.items())).parquet(folder)
    # A range on the sort key lets Spark skip nearly every row group by its footer.
    key, wanted, sources = F.col("url_surtkey"), F.lit(False), {site.source for site in sites}
    for keys in key_ranges(sites):
        wanted |= (key >= keys.start) & (key < keys.end)
    entries = (
        index.where(wanted)
        .withColumn("fetch_time", F.date_format("fetch_time", "yyyyMMddHHmmss"))
        .select([F.col(name).cast("string").alias(ours) for name, (ours, _) in COLUMNAR_INDEX.items()])
    )

    def rows(parts: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        found = capture_rows((row for part in parts for row in part.to_pylist()), crawl, sources, Extractor(recipe))
        return batches(found, schemas.CAPTURES, size=5000)

    return entries.mapInArrow(rows, spark_schema(schemas.CAPTURES))


def run(tables: Tables, missing: dict[str, list[Site]], recipe: Recipe) -> None:
    """`missing` names, for each crawl, the sites to look up in it."""
    spark, lake, settings = tables.spark, tables.lake, recipe.crawl
    budget = Budget.of(settings)
    tables.discard_unpublished("captures")
    with shared_budget(spark, budget, settings) as driver, progress_bar("discover", len(missing), " crawls") as bar:
        for crawl, sites in missing.items():
            try:
                if settings.uses_columnar_index and _has_columnar_index(crawl, settings):
                    found = from_columnar_index(spark, crawl, sites, recipe)
                else:
                    found = from_static_index(spark, Client(settings, budget), driver, crawl, sites, recipe)
            except RequestError as error:
                raise IncompleteDownloadError(
                    f"Could not read the index of {crawl} ({error}). Earlier crawls are saved."
                ) from error
            if crawl in looked_up(lake):
                sources = [site.source for site in sites]
                outdated = tables.read("captures").where((F.col("crawl") == crawl) & F.col("source").isin(sources))
                tables.delete("captures", outdated.select("crawl", "source").distinct())
            tables.append("captures", found, schemas.CAPTURES)
            record_lookup(lake, crawl, sites, recipe)
            bar.update()


def _columnar_folder(crawl: str, settings: Crawl) -> str:
    return settings.url(f"cc-index/table/cc-main/warc/crawl={crawl}/subset=warc")


def _has_columnar_index(crawl: str, settings: Crawl) -> bool:
    """The three crawls before CC-MAIN-2013-20 have only the static one."""
    fs, path = filesystem(_columnar_folder(crawl, settings))
    return bool(fs.exists(path))
