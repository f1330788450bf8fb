"""Which pages of archives leave the lake when more records have been read.

A page leaves only when its own record has just been read, from whichever file. So a file that is gone, shorter or
cannot be downloaded takes nothing with it, and a renamed one brings its pages up to date.
"""

from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F

from newsmill.jobs.crawl.choose import segment_of
from newsmill.spark.tables import broadcast_if_small
from newsmill.udfs.warc.captures import OTHER_HOST

RECORD_BYTES = 500
"""About what a URL, a time and a file's name take."""


def arriving_pages(records: DataFrame, earlier: DataFrame | None = None) -> DataFrame:
    """One row for each capture. A downloaded one goes first, since manifests know it by its place in Common Crawl."""
    is_download = segment_of("input_file").isNotNull()
    place = F.row_number().over(Window.partitionBy("id").orderBy(~is_download, "warc_file", "warc_offset"))
    pages = records.where(~_is_unwanted()).withColumn("place", place).where("place = 1").drop("place")
    if earlier is None:
        return pages
    downloads = earlier.where(is_download).select("id", F.lit(True).alias("was_downloaded"))
    return (
        pages.join(downloads, "id", "left").where(is_download | F.col("was_downloaded").isNull()).select(pages.columns)
    )


def with_is_replaced(earlier: DataFrame, records: DataFrame, arriving: DataFrame, reread: DataFrame) -> DataFrame:
    """The `id`, `input_file` and `is_replaced` of each earlier page. `reread` names the files that were read whole."""
    # Damage hides a record's payload and so its id, and an unwanted record is not decoded. Both still have these.
    record = F.when(F.col("url").isNotNull(), F.struct("url", "captured_at")).alias("record")
    is_damage = F.col("problem_stage").eqNullSafe("ingest")
    count = records.count()

    def flag(keys: DataFrame, name: str) -> DataFrame:
        return broadcast_if_small(keys.distinct().withColumn(name, F.lit(True)), count, RECORD_BYTES)

    pages = (
        earlier.select("id", "input_file", record, is_damage.alias("is_damage"))
        .join(flag(arriving.select("id"), "arrives"), "id", "left")
        .join(flag(records.where(_is_unwanted()).select(record), "is_unwanted"), "record", "left")
        .join(flag(records.select("input_file", record), "has_record"), ["input_file", "record"], "left")
        .join(flag(reread, "is_reread"), "input_file", "left")
    )
    # Damage without a URL is a fact about a file, which a new reading of the whole file reports afresh.
    is_reassessed = F.col("has_record") | (F.col("record").isNull() & F.col("is_reread"))
    is_replaced = F.col("arrives") | F.col("is_unwanted") | (F.col("is_damage") & is_reassessed)
    return pages.select("id", "input_file", F.coalesce(is_replaced, F.lit(False)).alias("is_replaced"))


def _is_unwanted() -> Column:
    return F.col("problem").eqNullSafe(OTHER_HOST)
