"""The ids of imported rows. Equal rows get the same id in any file, and different rows never do."""

from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F


def with_ids(rows: DataFrame, stored: DataFrame) -> DataFrame:
    """The `position`, `input_file` and `id` of each row. `stored` has the earlier rows, with `is_leaving` for those
    of the files that are now read again.

    A row that the lake has keeps its id. Otherwise the file's own id decides, unless it is missing or also names a
    different row. Then the row's digest and its occurrence in the file do.
    """
    holders = stored.groupBy(F.col("id").alias("own_id")).agg(
        F.min("digest").alias("holder_digest"),
        F.min("input_file").alias("holder_file"),
        F.min("is_leaving").alias("holder_leaves"),
    )
    used_row_ids = holders.select(F.col("own_id").alias("row_id"), F.lit(True).alias("has_row_id"))
    occurrence = F.row_number().over(Window.partitionBy("input_file", "digest").orderBy("position"))
    # Rows without an id each get a partition of their own, instead of all sharing the null one.
    own_id = _hash(F.lit("id"), F.coalesce("external_id", "digest"))
    rows = (
        rows.select("position", "input_file", "digest", "external_id", occurrence.alias("occurrence"))
        .withColumns({"own_id": own_id, "row_id": _hash(F.lit("row"), F.col("digest"), F.col("occurrence"))})
        .withColumn("namesakes", F.count("*").over(Window.partitionBy("input_file", "own_id")))
        .join(holders, "own_id", "left")
        .join(used_row_ids, "row_id", "left")
    )
    is_first, is_holder = F.col("occurrence") == 1, F.col("holder_digest").eqNullSafe(F.col("digest"))
    is_free = F.coalesce("holder_leaves", F.lit(True)) & (F.col("namesakes") == 1) & F.col("has_row_id").isNull()
    claims = F.col("external_id").isNotNull() & is_first & (is_holder | is_free)
    # Of several files that claim one id for different rows, the one that had it goes first, then the first named.
    precedence = F.struct(~is_holder, ~F.col("holder_file").eqNullSafe(F.col("input_file")), "position")
    winner = F.min_by("digest", F.when(claims, precedence)).over(Window.partitionBy("own_id"))
    row_id = F.when(is_first & (winner == F.col("digest")), F.col("own_id")).otherwise(F.col("row_id"))
    return rows.select("position", "input_file", row_id.alias("id"))


def _hash(*parts: Column) -> Column:
    return F.substring(F.sha2(F.concat_ws(":", *(part.cast("string") for part in parts)), 256), 1, 32)
