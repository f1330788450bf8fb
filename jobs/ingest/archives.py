"""Archives to `pages`. Each task reads its byte ranges where they lie; HTML never leaves the Python worker."""

import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

import pyarrow as pa
from pyspark import Accumulator, AccumulatorParam, SparkFiles
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from newsmill.commoncrawl.budget import Budget
from newsmill.commoncrawl.calls import Address, Driver
from newsmill.commoncrawl.client import Client, RequestError
from newsmill.commoncrawl.stream import open_archive
from newsmill.errors import UnreadFilesError
from newsmill.io.batching import batches
from newsmill.io.files import InputFile, describe, is_http
from newsmill.jobs.crawl.budgeted import shared_budget
from newsmill.jobs.crawl.choose import segment_of
from newsmill.jobs.functions import ship_language_model
from newsmill.jobs.ingest.pages import published_rows
from newsmill.jobs.ingest.replacing import arriving_pages, with_is_replaced
from newsmill.lake import schemas
from newsmill.lake.sources import UNFINISHED, ReadFile, publish_pages, read_files, reading_settings
from newsmill.progress import polled_progress
from newsmill.recipe.model import Recipe
from newsmill.rows import Row
from newsmill.spark.tables import Tables, checkpoint, no_rows, spark_schema
from newsmill.udfs.extraction.extractor import Extractor
from newsmill.udfs.pages import Measurer, capture_row
from newsmill.udfs.warc.captures import OTHER_HOST
from newsmill.udfs.warc.inputs import read_input
from newsmill.udfs.warc.ranges import STREAMED_BYTES, ByteRange, plan_tasks

COMMIT_BYTES_PER_CORE = 2 << 30
"""A killed job loses at most this much reading: a few minutes."""
CAPTURES, UNREADABLE = "captures", "unreadable: "
PLACE = ("warc_file", "warc_offset", "warc_length")
FILE_NAMES = pa.schema({"input_file": pa.string()})
Tallies = dict[ByteRange, Counter[str]]


class TalliesByRange(AccumulatorParam[Tallies]):
    """Keyed by range, so that a task that Spark runs twice is counted once."""

    def zero(self, value: Tallies) -> Tallies:
        return {}

    def addInPlace(self, value1: Tallies, value2: Tallies) -> Tallies:
        value1.update(value2)
        return value1


def read_records(
    spark: SparkSession,
    files: Sequence[InputFile],
    recipe: Recipe,
    driver: Address,
    tallies: Accumulator[Tallies],
    *,
    with_other_hosts: bool,
) -> DataFrame:
    """Rows of `pages`. `with_other_hosts` adds a stub for each unwanted record, by which its earlier page is found."""
    tasks = plan_tasks(files, spark.sparkContext.defaultParallelism)
    plan = spark.sparkContext.broadcast((tasks, recipe))
    model = ship_language_model(spark)

    def read_task(number: int) -> Iterator[Row]:
        tasks, recipe = plan.value
        extractor, measure = Extractor(recipe), Measurer(SparkFiles.get(model), recipe.text.tokenizer)
        client = Client(recipe.crawl, Driver(driver))

        def read_range(part: ByteRange, tally: Counter[str]) -> Iterator[Row]:
            path, start, end = part
            with open_archive(path, client, read_ahead=range(start, end or 0)) as file:
                captures = read_input(
                    file, path, extractor.wants_url, tally, start, end, with_other_hosts=with_other_hosts
                )
                yield from (capture_row(capture, path, extractor, measure) for capture in captures)

        for part in tasks[number]:
            tally: Counter[str] = Counter()
            try:
                for row in read_range(part, tally):
                    is_wanted = row["problem"] != OTHER_HOST
                    tally[CAPTURES if is_wanted else OTHER_HOST] += 1
                    if is_wanted or with_other_hosts:
                        yield row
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


def run(tables: Tables, files: Sequence[InputFile], recipe: Recipe) -> None:
    lake, context, settings = tables.lake, tables.spark.sparkContext, reading_settings(recipe)
    tallies = context.accumulator(Tallies(), TalliesByRange())
    total, committed, unreadable = sum(map(_weight, files)), 0, dict[str, str]()
    # Only a change of the recipe makes a host unwanted of which the lake has pages.
    recipe_changed = any(file.settings != settings for file in read_files(lake).values() if not file.import_options)
    stored_name = F.replace("input_file", F.lit(f"{lake.location}/"), F.lit(""))
    # The size of a streamed file is only a guess, so the bar then counts files.
    unit, scale = (" files", STREAMED_BYTES) if any(file.is_streamed for file in files) else ("B", 1)

    def progress() -> tuple[int, int]:
        return (committed + sum(part.size for part in list(tallies.value))) // scale, total // scale

    budget = Budget.of(recipe.crawl)
    with shared_budget(tables.spark, budget, recipe.crawl) as driver, polled_progress("ingest", unit, progress):
        for group in _groups(files, COMMIT_BYTES_PER_CORE * context.defaultParallelism):
            records = read_records(tables.spark, group, recipe, driver, tallies, with_other_hosts=recipe_changed)
            records = records.withColumn("input_file", stored_name)
            if "fetches" in lake.versions():
                records = with_original_locations(records, tables.read("fetches"))
            _store(tables, group, records, tallies, settings)
            unreadable |= _failures(tallies.value)
            tallies.value = {}
            committed += sum(map(_weight, group))
    if unreadable:
        path, cause = min(unreadable.items())
        raise UnreadFilesError(
            f"{len(unreadable):,} of {len(files):,} files could not be downloaded, such as {path} ({cause}). "
            "The others are in the lake, and no page was removed. Run the command again to retry."
        )


def _store(
    tables: Tables, files: list[InputFile], records: DataFrame, tallies: Accumulator[Tallies], settings: str
) -> None:
    """Reads the records, puts them in place of their earlier pages, and publishes the result."""
    lake, staying, renamed = tables.lake, Counter[str](), list[str]()
    earlier = published_rows(tables, "pages").where(F.col("warc_file").isNotNull())
    if "pages" not in lake.state.tables:
        arriving = arriving_pages(records)
    else:
        # Everything is read, once, before anything is deleted.
        records = records.transform(checkpoint)
        arriving = arriving_pages(records, earlier)
        reread = ({file.path for file in files} - _failures(tallies.value).keys()) & read_files(lake).keys()
        staying, emptied = _delete_replaced(
            tables, with_is_replaced(earlier, records, arriving, _names(tables, reread))
        )
        renamed = [path for path in emptied if not is_http(path) and not describe(path)]
    tables.append("pages", arriving, schemas.PAGES)

    counts, failures = {file.path: Counter[str]() for file in files}, _failures(tallies.value)
    for part, tally in tallies.value.items():
        counts[part.path] += Counter({key: count for key, count in tally.items() if not key.startswith(UNREADABLE)})
    read = [
        ReadFile(
            **vars(file),
            settings=UNFINISHED if file.path in failures else settings,
            records=counts[file.path].total() + staying[file.path],
            skipped={reason: count for reason, count in counts[file.path].items() if reason != CAPTURES},
        )
        for file in files
    ]
    publish_pages(lake, read, forgotten=renamed)
    if no_longer_held := sum(staying[file.path] for file in files if file.path not in failures):
        print(f"{no_longer_held:,} pages are no longer in their files. They stay as they were.", file=sys.stderr)


def _delete_replaced(tables: Tables, earlier: DataFrame) -> tuple[Counter[str], list[str]]:
    """Returns how many of each file's pages stay, and the files that have just lost their last."""
    by_file = earlier.groupBy("input_file").agg(F.count("*"), F.count_if("is_replaced")).collect()
    if any(replaced for _, _, replaced in by_file):
        tables.delete("pages", earlier.where("is_replaced").select("id"))
    staying = Counter({tables.lake.locate(name): pages - replaced for name, pages, replaced in by_file})
    return staying, [path for path, count in staying.items() if not count]


def _failures(tallies: Tallies) -> dict[str, str]:
    """The files that could not be read to their end, each with the cause."""
    causes = ((part.path, key) for part, tally in tallies.items() for key in tally)
    return {path: key.removeprefix(UNREADABLE) for path, key in causes if key.startswith(UNREADABLE)}


def _names(tables: Tables, paths: set[str]) -> DataFrame:
    if not paths:
        return no_rows(tables.spark, FILE_NAMES)
    return tables.spark.createDataFrame([(tables.lake.stored_name(path),) for path in paths], spark_schema(FILE_NAMES))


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
