"""Suggests pairs of articles to compare: by MinHash where they are alike, by passages where one holds the other.

Articles go by their `number`, the lowest being the best. Each gets a few partners in a pass, whatever the size of its
buckets, so the work is linear even in a cluster of 100,000 copies.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

import numpy as np
import numpy.typing as npt
import pyarrow as pa
from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F

from newsmill.recipe.model import Dedup
from newsmill.spark.tables import checkpoint, spark_schema
from newsmill.udfs.dedup.buckets import MEMBERS, NEIGHBOURS, PLACEMENT, groups, placements
from newsmill.udfs.dedup.passages import HOLDING, MEETINGS, holdings, meetings

Records = npt.NDArray[np.void]
ARTICLES_PER_TASK = 25_000
"""Their places in the buckets take 50 MB."""
SHARES_PER_TASK = 8
"""Spark partitions shares by their hash, so with one for each task some would get several and others none."""
PARTNERS_PER_PASS = 4
MIN_SHARED_PASSAGES = 0.3
"""Of those of the shorter article, boilerplate aside."""
FEW_PASSAGES = 6
"""An article with fewer counts as having this many, since one or two are shared by chance."""


def lookalike_groups(signed: DataFrame, rows: int, settings: Dedup) -> DataFrame:
    """One row for each article and each group of lookalikes that it is in."""
    place, examine = partial(placements, settings=settings), partial(groups, settings=settings)
    members = _by_bucket(signed.drop("passages"), rows, place, PLACEMENT, examine, MEMBERS)
    return members.groupBy("group", "number").agg(F.sum("buckets").alias("buckets"))


def lookalike_pairs(members: DataFrame, compared: DataFrame | None) -> DataFrame:
    """For each article, the better ones that it meets most often as the best of a group or as its neighbours there."""
    in_order = Window.partitionBy("group").orderBy("number")
    ahead = [F.first("number"), *(F.lag("number", distance) for distance in range(1, NEIGHBOURS + 1))]
    met = (
        members.select("number", "buckets", F.array(*(partner.over(in_order) for partner in ahead)).alias("partners"))
        .select("number", "buckets", F.explode(F.array_distinct("partners")).alias("partner"))
        .where("partner < number")
        .repartition("number")
        .groupBy("number", "partner")
        .agg(F.sum("buckets").alias("count"))
    )
    return _best_partners(met.join(compared, ["number", "partner"], "left_anti") if compared else met)


def overlapping_pairs(signed: DataFrame, rows: int) -> DataFrame:
    """For each article, the better ones that have much of it, or of which it has much: the `overlap`."""
    met = _by_bucket(signed.select("number", "source_hash", "passages"), rows, holdings, HOLDING, meetings, MEETINGS)
    met = met.groupBy("number", "partner", "size", "its_size").agg(F.sum("count").alias("count")).transform(checkpoint)
    boilerplate = met.where("partner IS NULL").select("number", F.col("count").alias("common"))
    pairs = (
        met.where("partner IS NOT NULL")
        .join(boilerplate, "number", "left")
        .join(boilerplate.toDF("partner", "its_common"), "partner", "left")
        .fillna(0)
    )
    smaller = F.least(F.col("size") - F.col("common"), F.col("its_size") - F.col("its_common"))
    pairs = pairs.select(
        "number", "partner", "count", (F.col("count") / F.greatest(smaller, F.lit(FEW_PASSAGES))).alias("overlap")
    )
    return _best_partners(pairs.where(F.col("overlap") >= MIN_SHARED_PASSAGES))


def _best_partners(met: DataFrame) -> DataFrame:
    place = F.row_number().over(Window.partitionBy("number").orderBy(F.desc("count"), "partner"))
    return met.withColumn("place", place).where(F.col("place") <= PARTNERS_PER_PASS).drop("place", "count")


def _by_bucket(
    signed: DataFrame,
    rows: int,
    place: Callable[[pa.RecordBatch], Records],
    record: np.dtype[np.void],
    examine: Callable[[Records], pa.RecordBatch],
    result: pa.Schema,
) -> DataFrame:
    """Brings the records of each bucket together in one task."""
    tasks = max(signed.sparkSession.sparkContext.defaultParallelism, rows // ARTICLES_PER_TASK)

    # An article has dozens of buckets. They travel packed, which is several times faster than a row for each.
    def scatter(parts: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for part in filter(len, parts):
            placed = place(part)
            targets = (placed["bucket"] % np.uint64(tasks * SHARES_PER_TASK)).astype(np.int32)
            order = np.argsort(targets)
            shares, starts = np.unique(targets[order], return_index=True)
            packed = [piece.tobytes() for piece in np.split(placed.take(order), starts)[1:]]
            yield pa.record_batch({"share": shares, "placed": pa.array(packed, pa.binary())})

    def gather(parts: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        yield examine(np.frombuffer(b"".join(piece for part in parts for piece in part["placed"].to_pylist()), record))

    scattered = signed.mapInArrow(scatter, "share int, placed binary").repartition(tasks, "share")
    return scattered.mapInArrow(gather, spark_schema(result))
