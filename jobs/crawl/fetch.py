"""Downloads the chosen captures. Spark plans; then its tasks pull requests from the driver, which commits outcomes."""

import threading
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import pyarrow.parquet as pq
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from newsmill.commoncrawl.budget import Budget, StoppedError
from newsmill.commoncrawl.worker import download
from newsmill.jobs.crawl.budgeted import shared_budget
from newsmill.jobs.crawl.choose import WANTED, as_requests, best_captures, listed_captures, outcomes, segment_of
from newsmill.lake import schemas
from newsmill.lake.fetches import FetchLog
from newsmill.lake.lake import STAGING, Lake
from newsmill.progress import progress_bar
from newsmill.recipe.model import Recipe
from newsmill.spark.session import task_progress
from newsmill.spark.tables import Tables, spark_path

REQUESTS_PER_SECOND_PER_TASK = 200


@dataclass
class Plan:
    records: int
    requests: int
    bytes: int


@dataclass
class Tally:
    fetched: int = 0
    failures: Counter[str] = field(default_factory=Counter)
    stop_reason: str | None = None


def wanted_captures(tables: Tables, recipe: Recipe, crawls: list[str], manifest: DataFrame | None) -> DataFrame:
    """What the manifest lists, or else what the index has for the recipe's sites in these crawls."""
    read_segments = tables.read_or_empty("files", schemas.FILES).select(segment_of("path").alias("segment"))
    tried = outcomes(tables.read_or_empty("fetches", schemas.FETCHES), read_segments.distinct())
    if manifest is not None:
        return listed_captures(manifest, tried, recipe.crawl)
    captures = tables.read("captures").where(
        F.col("crawl").isin(crawls) & F.col("source").isin([site.source for site in recipe.sites])
    )
    return best_captures(captures, tried, tables.read_or_empty("pages", schemas.PAGES), recipe.crawl)


def plan(tables: Tables, wanted: DataFrame) -> Plan:
    """Writes the requests to the staging folder, from where the driver streams them."""
    staging = spark_path(tables.lake.path(STAGING))
    with task_progress(tables.spark, "choose"):
        as_requests(wanted).write.parquet(staging, mode="overwrite")
        totals = F.sum(F.size("records")), F.count("*"), F.sum("bytes")
        return Plan(*(total or 0 for total in tables.spark.read.parquet(staging).agg(*totals).collect()[0]))


def run(tables: Tables, planned: Plan, recipe: Recipe) -> Tally:
    lake, settings, context = tables.lake, recipe.crawl, tables.spark.sparkContext
    budget = Budget.of(settings)
    requests, log, tally, lock = _planned_requests(lake), FetchLog(lake), Tally(), threading.Lock()

    def next_request() -> list[list[Any]] | None:
        with lock:
            request = None if budget.stop_reason else next(requests, None)
            bar.update(len(request or ()))
        return request

    def record(rows: list[dict[str, Any]]) -> None:
        try:
            log.append(rows)
        except Exception as error:  # Such as a full disk. Downloading on without a record of it would be wasted.
            budget.stop_reason = f"Could not record the download in the lake: {error}"
            raise StoppedError(budget.stop_reason) from error
        with lock:
            tally.fetched += sum("segment" in row for row in rows)
            tally.failures.update(row["failure"] for row in rows if "failure" in row)

    needed = min(settings.requests_per_second / REQUESTS_PER_SECOND_PER_TASK, planned.requests / settings.connections)
    tasks = settings.tasks or min(int(needed) + 1, context.defaultParallelism)
    location = lake.location
    with (
        progress_bar("fetch", planned.records, " records") as bar,
        shared_budget(tables.spark, budget, settings, next_request=next_request, record=record) as driver,
    ):
        context.range(tasks, numSlices=tasks).foreach(lambda _: download(driver, settings, location))
        tally.stop_reason = budget.stop_reason
    return tally


def _planned_requests(lake: Lake) -> Iterator[list[list[Any]]]:
    lake.fs.invalidate_cache()
    for path in lake.fs.find(lake.path(STAGING)):
        if path.endswith(".parquet"):
            with lake.fs.open(path, "rb") as file:
                for batch in pq.ParquetFile(file).iter_batches(1000, columns=["records"]):
                    for records in batch["records"].to_pylist():
                        yield [[record[name] for name in WANTED] for record in records]
