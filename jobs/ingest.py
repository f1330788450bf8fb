"""Archives to `pages`. Each task reads its byte ranges where they lie; HTML never leaves the Python worker."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

import pyarrow as pa
from pyspark import Accumulator, AccumulatorParam, SparkFiles
from pyspark.sql import DataFrame, SparkSession, Window
from pyspark.sql import functions as F

from newsmill.files import InputFile, open_binary
from newsmill.jobs.functions import ship_language_model
from newsmill.jobs.pages import append_unseen, surviving_pages
from newsmill.lake import schemas
from newsmill.lake.sources import ReadFile, publish_pages, read_files, reading_settings
from newsmill.progress import polled_progress
from newsmill.recipe.model import Recipe
from newsmill.spark.tables import Tables, spark_schema
from newsmill.udfs.extraction.extractor import Extractor
from newsmill.udfs.pages import Measurer, Row, batches, capture_row
from newsmill.udfs.warc.captures import read_captures
from newsmill.udfs.warc.framing import Archive
from newsmill.udfs.warc.ranges import ByteRange, plan_tasks

COMMIT_BYTES_PER_CORE = 2 << 30
"""A killed job loses at most this much reading: a few minutes."""
CAPTURES = "captures"
Tallies = dict[ByteRange, Counter[str]]


class TalliesByRange(AccumulatorParam[Tallies]):
    """Keyed by range, so that a task that Spark runs twice is counted once."""

    def zero(self, value: Tallies) -> Tallies:
        return {}

    def addInPlace(self, value1: Tallies, value2: Tallies) -> Tallies:
        value1.update(value2)
        return value1


def read_pages(
    spark: SparkSession, files: Sequence[InputFile], recipe: Recipe, tallies: Accumulator[Tallies]
) -> DataFrame:
    tasks = plan_tasks(files, spark.sparkContext.defaultParallelism)
    plan = spark.sparkContext.broadcast((tasks, recipe))
    model = ship_language_model(spark)

    def read_task(number: int) -> Iterator[Row]:
        tasks, recipe = plan.value
        extractor, measure = Extractor(recipe), Measurer(SparkFiles.get(model), recipe.text.tokenizer)
        for part in tasks[number]:
            tally: Counter[str] = Counter()
            with open_binary(part.path) as file:
                for capture in read_captures(
                    Archive(file, part.path), extractor.wants_url, tally, part.start, part.end
                ):
                    tally[CAPTURES] += 1
                    yield capture_row(capture, part.path, extractor, measure)
            tallies.add({part: tally})

    def read_tasks(numbers: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        return batches(row for batch in numbers for number in batch["id"].to_pylist() for row in read_task(number))

    return spark.range(len(tasks), numPartitions=len(tasks)).mapInArrow(read_tasks, spark_schema(schemas.PAGES))


def without_repeats(pages: DataFrame) -> DataFrame:
    """The same capture may lie in several files; the first location stays."""
    place = F.row_number().over(Window.partitionBy("id").orderBy("warc_file", "warc_offset"))
    return pages.withColumn("place", place).where("place = 1").drop("place")


def run(tables: Tables, files: Sequence[InputFile], recipe: Recipe) -> None:
    context = tables.spark.sparkContext
    tallies = context.accumulator(Tallies(), TalliesByRange())
    total, committed = sum(file.size for file in files), 0

    def bytes_read() -> tuple[int, int]:
        return committed + sum(part.end - part.start for part in list(tallies.value)), total

    with polled_progress("ingest", "B", bytes_read):
        for group in _groups(files, COMMIT_BYTES_PER_CORE * context.defaultParallelism):
            _ingest_group(tables, group, recipe, tallies)
            tallies.value = {}
            committed += sum(file.size for file in group)


def _ingest_group(tables: Tables, files: list[InputFile], recipe: Recipe, tallies: Accumulator[Tallies]) -> None:
    settings, known = reading_settings(recipe), read_files(tables.lake)
    again = [known[file.path] for file in files if file.path in known]
    # New settings replace all of a file's pages. A file that changed, such as a download that has since finished,
    # keeps its good pages and loses only the record of its damage.
    outdated = F.col("warc_file").isin([file.path for file in again if file.settings != settings]) | (
        F.col("warc_file").isin([file.path for file in again]) & (F.col("problem_stage") == "ingest")
    )
    existing = surviving_pages(tables, outdated if again else None)
    pages = append_unseen(tables, without_repeats(read_pages(tables.spark, files, recipe, tallies)), existing)

    counts = {file.path: Counter[str]() for file in files}
    for part, tally in tallies.value.items():
        counts[part.path] += tally
    read = [
        ReadFile(
            **vars(file),
            settings=settings,
            records=counts[file.path].total(),
            skipped={reason: count for reason, count in counts[file.path].items() if reason != CAPTURES},
        )
        for file in files
    ]
    publish_pages(tables.lake, read, pages)


def _groups(files: Sequence[InputFile], group_bytes: int) -> Iterator[list[InputFile]]:
    group: list[InputFile] = []
    size = 0
    for file in files:
        if size >= group_bytes:
            yield group
            group, size = [], 0
        group.append(file)
        size += file.size
    yield group
