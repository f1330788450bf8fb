"""Samples groups of any size without sorting one."""

from collections.abc import Sequence

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from newsmill.spark.tables import checkpoint


def about_so_many_of_each(rows: DataFrame, keys: Sequence[str], size: int, min_size: int = 1) -> tuple[DataFrame, int]:
    """Each group's rows with the lowest `xxhash64(id)`, all but surely `size` or more, and the number of groups."""
    wanted = size + 6 * size**0.5 + 6
    groups = rows.groupBy(*keys).count().where(F.col("count") >= min_size).transform(checkpoint)
    place = F.xxhash64("id") / 2.0**64 + 0.5
    chosen = rows.join(F.broadcast(groups), list(keys)).where(place * F.col("count") <= wanted)
    return chosen.drop("count"), groups.count()
