"""Archives to `pages`. Each task reads its byte ranges where they lie; HTML never leaves the Python worker."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

import pyarrow as pa
from pyspark import Accumulator, AccumulatorParam, SparkFiles
from pyspark.sql import DataFrame, SparkSession, Window
from pyspark.sql import functions as F

from newsmill.batching import batches
from newsmill.commoncrawl.budget import Budget
from newsmill.commoncrawl.calls import Address, Driver
from newsmill.commoncrawl.client import Client, RequestError
from newsmill.commoncrawl.stream import open_archive
from newsmill.errors import NewsmillError
from newsmill.files import InputFile
from newsmill.jobs.budgeted import shared_budget
from newsmill.jobs.choose import segment_of
from newsmill.jobs.functions import ship_language_model
from newsmill.jobs.pages import append_unseen, surviving_pages
from newsmill.lake import schemas
from newsmill.lake.sources import UNFINISHED, ReadFile, publish_pages, read_files, reading_settings
from newsmill.progress import polled_progress
from newsmill.recipe.model import Recipe
from newsmill.rows import Row
from newsmill.spark.tables import Tables, spark_schema
from newsmill.udfs.extraction.extractor import Extractor
from newsmill.udfs.pages import Measurer, capture_row
from newsmill.udfs.warc.captures import read_captures
from newsmill.udfs.warc.framing import Archive
from newsmill.udfs.warc.ranges import STREAMED_BYTES, ByteRange, plan_tasks

COMMIT_BYTES_PER_CORE = 2 << 30
"""A killed job loses at most this much reading: a few minutes."""
CAPTURES, UNREADABLE = "captures", "unreadable: "
PLACE = ("warc_file", "warc_offset", "warc_length")
Tallies = dict[ByteRange, Counter[str]]


class TalliesByRange(AccumulatorParam[Tallies]):
    """Keyed by range, so that a task that Spark runs twice is counted once."""

    def zero(self, value: Tallies) -> Tallies:
        return {}

    def addInPlace(self, value1: Tallies, value2: Tallies) -> Tallies:
        value1.update(value2)
        return value1


def read_pages(
    spark: SparkSession, files: Sequence[InputFile], recipe: Recipe, driver: Address, tallies: Accumulator[Tallies]
) -> DataFrame:
    tasks = plan_tasks(files, spark.sparkContext.defaultParallelism)
    plan = spark.sparkContext.broadcast((tasks, recipe))
    model = ship_language_model(spark)

    def read_task(number: int) -> Iterator[Row]:
        tasks, recipe = plan.value
        extractor, measure = Extractor(recipe), Measurer(SparkFiles.get(model), recipe.text.tokenizer)
        for part in tasks[number]:
            tally: Counter[str] = Counter()
            try:
                with open_archive(part.path, Client(recipe.crawl, Driver(driver))) as file:
                    archive = Archive(file, part.path)
                    for capture in read_captures(archive, extractor.wants_url, tally, part.start, part.end):
                        tally[CAPTURES] += 1
                        yield capture_row(capture, part.path, extractor, measure)
            except RequestError as error:
                tally[f"{UNREADABLE}{error.cause}"] += 1
            tallies.add({part: tally})

    def read_tasks(numbers: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        rows = (row for batch in numbers for number in batch["id"].to_pylist() for row in read_task(number))
        return batches(rows, schemas.PAGES)

    return spark.range(len(tasks), numPartitions=len(tasks)).mapInArrow(read_tasks, spark_schema(schemas.PAGES))


def with_original_locations(pages: DataFrame, fetches: DataFrame) -> DataFrame:
    """A downloaded page's place is the one in Common Crawl's file, not that in the lake's segment."""
    originals = fetches.select("segment", "segment_offset", F.struct(*PLACE).alias("original"))
    located = pages.withColumns({"segment": segment_of("input_file"), "segment_offset": F.col("warc_offset")})
    return (
        located.join(originals, ["segment", "segment_offset"], "left")
        .withColumns({name: F.coalesce(F.col("original")[name], name) for name in PLACE})
        .select(pages.columns)
    )


def without_repeats(pages: DataFrame) -> DataFrame:
    """The same capture may lie in several files; the first location stays."""
    place = F.row_number().over(Window.partitionBy("id").orderBy("warc_file", "warc_offset"))
    return pages.withColumn("place", place).where("place = 1").drop("place")


def run(tables: Tables, files: Sequence[InputFile], recipe: Recipe) -> None:
    context = tables.spark.sparkContext
    tallies = context.accumulator(Tallies(), TalliesByRange())
    budget = Budget(recipe.crawl.requests_per_second, recipe.crawl.backoff_seconds)
    total, committed, unreadable = sum(map(_weight, files)), 0, []
    # The size of a streamed file is only a guess, so the bar then counts files.
    unit, scale = (" files", STREAMED_BYTES) if any(file.is_streamed for file in files) else ("B", 1)

    def progress() -> tuple[int, int]:
        return (committed + sum(part.size for part in list(tallies.value))) // scale, total // scale

    with shared_budget(tables.spark, budget) as driver, polled_progress("ingest", unit, progress):
        for group in _groups(files, COMMIT_BYTES_PER_CORE * context.defaultParallelism):
            unreadable += _ingest_group(tables, group, recipe, driver, tallies)
            tallies.value = {}
            committed += sum(map(_weight, group))
    if unreadable:
        raise NewsmillError(
            f"{len(unreadable):,} of {len(files):,} files could not be downloaded, such as {unreadable[0]}. "
            "The others are in the lake. Run the command again to retry."
        )


def _ingest_group(
    tables: Tables, files: list[InputFile], recipe: Recipe, driver: Address, tallies: Accumulator[Tallies]
) -> list[str]:
    """Returns the files that could not be downloaded to their end, each with the cause."""
    settings, known = reading_settings(recipe), read_files(tables.lake)
    again = [known[file.path] for file in files if file.path in known]
    stored_name = F.replace("input_file", F.lit(f"{tables.lake.location}/"), F.lit(""))
    rows = read_pages(tables.spark, files, recipe, driver, tallies).withColumn("input_file", stored_name)
    if "fetches" in tables.lake.versions():
        rows = with_original_locations(rows, tables.read("fetches"))
    # New settings replace all of a file's pages. A file that changed, such as a download that has since finished,
    # keeps its good pages and loses only the record of its damage.
    outdated = F.col("input_file").isin(
        [tables.lake.stored_name(file.path) for file in again if file.settings != settings]
    ) | (
        F.col("input_file").isin([tables.lake.stored_name(file.path) for file in again])
        & (F.col("problem_stage") == "ingest")
    )
    pages = append_unseen(tables, without_repeats(rows), surviving_pages(tables, outdated if again else None))

    counts = {file.path: Counter[str]() for file in files}
    for part, tally in tallies.value.items():
        counts[part.path] += tally
    read, unreadable = [], []
    for file in files:
        tally = counts[file.path]
        cause = next((key for key in tally if key.startswith(UNREADABLE)), "")
        skipped = {reason: count for reason, count in tally.items() if reason not in (CAPTURES, cause)}
        records = tally[CAPTURES] + sum(skipped.values())
        read.append(
            ReadFile(**vars(file), settings=UNFINISHED if cause else settings, records=records, skipped=skipped)
        )
        unreadable += [f"{file.path} ({cause.removeprefix(UNREADABLE)})"] if cause else []
    publish_pages(tables.lake, read, pages)
    return unreadable


def _weight(file: InputFile) -> int:
    return STREAMED_BYTES if file.is_streamed else file.size


def _groups(files: Sequence[InputFile], group_bytes: int) -> Iterator[list[InputFile]]:
    group: list[InputFile] = []
    size = 0
    for file in files:
        if size >= group_bytes:
            yield group
            group, size = [], 0
        group.append(file)
        size += _weight(file)
    yield group
