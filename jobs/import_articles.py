"""A file of already extracted articles to `pages`."""

from collections.abc import Callable, Iterable, Iterator

import pyarrow as pa
from pyspark import SparkFiles
from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F

from newsmill.batching import batches
from newsmill.files import InputFile
from newsmill.jobs.functions import ship_language_model
from newsmill.jobs.pages import append_unseen, surviving_pages
from newsmill.lake import schemas
from newsmill.lake.lake import STAGING, Lake
from newsmill.lake.sources import ReadFile, publish_pages, read_files, reading_settings
from newsmill.recipe.model import Recipe
from newsmill.spark.session import task_progress
from newsmill.spark.tables import Tables, read_parquet, spark_schema
from newsmill.udfs.imports.articles import ImportOptions, finish_row, read_articles
from newsmill.udfs.pages import Measurer

ROWS_PER_TASK = 10_000


def with_ids(rows: DataFrame, existing: DataFrame) -> DataFrame:
    """The file's own id decides ours, unless it is missing or also names a different row, here or in the lake."""
    taken = existing.select(F.col("id").alias("own_id"), F.col("digest").alias("taken_by"))
    alike = Window.partitionBy("digest").orderBy("digest")
    # Rows without an id each get a partition of their own, instead of all sharing the null one.
    namesakes = Window.partitionBy(F.coalesce("external_id", "digest"))
    is_unambiguous = (
        F.col("external_id").isNotNull()
        & (F.count("*").over(namesakes) == 1)
        & (F.coalesce("taken_by", "digest") == F.col("digest"))
    )
    from_row = _hash(F.lit("row"), F.col("digest"), F.row_number().over(alike))
    return (
        rows.withColumn("own_id", _hash(F.lit("id"), F.coalesce("external_id", "digest")))
        .join(taken, "own_id", "left")
        .withColumn("id", F.when(is_unambiguous, F.col("own_id")).otherwise(from_row))
        .select(rows.columns)
    )


def finished(rows: DataFrame, recipe: Recipe, *, as_is: bool) -> DataFrame:
    model, tokenizer = None if as_is else ship_language_model(rows.sparkSession), recipe.text.tokenizer

    def finish(parts: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        measure = Measurer(SparkFiles.get(model), tokenizer) if model else None
        return batches((finish_row(row, measure) for part in parts for row in part.to_pylist()), schemas.PAGES)

    return rows.mapInArrow(finish, spark_schema(schemas.PAGES))


def run(lake: Lake, open_tables: Callable[[], Tables], file: InputFile, options: ImportOptions, recipe: Recipe) -> None:
    """Spark starts only once the whole file has proved readable."""
    try:
        count = lake.stage_rows(batches(read_articles(file.path, options, recipe), schemas.PAGES), schemas.PAGES)
        tables = open_tables()
        with task_progress(tables.spark, "import"):
            outdated = F.col("input_file") == lake.stored_name(file.path) if file.path in read_files(lake) else None
            existing = surviving_pages(tables, outdated)
            rows = with_ids(read_parquet(tables.spark, schemas.PAGES, lake.path(STAGING)), existing)
            rows = rows.withColumn("input_file", F.lit(lake.stored_name(file.path)))
            tasks = max(tables.spark.sparkContext.defaultParallelism, count // ROWS_PER_TASK)
            pages = append_unseen(tables, finished(rows.repartition(tasks), recipe, as_is=options.as_is), existing)
    finally:
        lake.remove(STAGING)
    described = options.model_dump_json()
    read = ReadFile(**vars(file), import_options=described, settings=reading_settings(recipe, described), records=count)
    publish_pages(lake, [read], pages)


def _hash(*parts: Column) -> Column:
    return F.substring(F.sha2(F.concat_ws(":", *(part.cast("string") for part in parts)), 256), 1, 32)
