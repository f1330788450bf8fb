"""Clusters similar articles: MinHash buckets suggest pairs, the texts decide, and the best article of a pair stays.

Articles go by their `number`, the lowest being the best. Each is compared with a few others in a pass, whatever the
size of its buckets, so the work is linear even in a cluster of 100,000 copies.
"""

from array import array
from bisect import bisect_left
from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa
from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F

from newsmill.recipe.model import Dedup
from newsmill.spark.tables import broadcast_if_small, checkpoint, spark_schema
from newsmill.udfs.dedup.buckets import MEMBERS, NEIGHBOURS, PLACEMENT, groups, placements
from newsmill.udfs.dedup.shingles import shingle_sets

ARTICLES_PER_TASK = 25_000
"""Their places in the buckets take 50 MB."""
SHARES_PER_TASK = 8
"""Spark partitions shares by their hash, so with one for each task some would get several and others none."""
OPENING_CHARACTERS, MIN_SHARED_OPENING, BEYOND_DOUBT = 200, 0.3, 0.85
PARTNERS_PER_PASS = 4
MAX_PASSES = 12


def near_duplicates(keys: DataFrame, pages: DataFrame, signatures: DataFrame, settings: Dedup) -> DataFrame:
    """Rows of the `duplicates` table. No two of `keys` have the same content."""
    members = _groups(keys, signatures, settings).transform(checkpoint)
    suspects = keys.join(members, "number", "left_semi").select("id", "number", "headline_hash", "brief_hash")
    suspects = suspects.transform(checkpoint)
    shingles = _with_shingles(pages.select("id", "content").join(broadcast_if_small(suspects, suspects.count()), "id"))
    shingles = shingles.transform(checkpoint)

    # Whoever was compared only with articles that were then dropped gets new partners in the next pass.
    compared = _compared(_candidates(members, None), shingles, settings).transform(checkpoint)
    dropped = _against_survivors(compared)
    for _ in range(MAX_PASSES - 1):
        candidates = _candidates(members.join(dropped, "number", "left_anti"), compared).transform(checkpoint)
        if candidates.isEmpty():
            break
        further = _compared(candidates, shingles, settings).transform(checkpoint)
        if further.where("is_duplicate").isEmpty():
            break
        compared = compared.unionByName(further)
        dropped = _against_survivors(compared)
    ids = suspects.select("id", "number")
    return (
        dropped.join(ids, "number")
        .join(ids.toDF("kept_id", "partner"), "partner")
        .select("id", "kept_id", "kind", "similarity")
    )


def _groups(keys: DataFrame, signatures: DataFrame, settings: Dedup) -> DataFrame:
    """One row for each article and each group of lookalikes that it is in."""
    rows = keys.count()
    tasks = max(keys.sparkSession.sparkContext.defaultParallelism, rows // ARTICLES_PER_TASK)

    # An article has dozens of buckets. They travel packed, which is several times faster than a row for each.
    def scatter(parts: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for part in filter(len, parts):
            placed = placements(part, settings)
            targets = (placed["bucket"] % np.uint64(tasks * SHARES_PER_TASK)).astype(np.int32)
            order = np.argsort(targets)
            shares, starts = np.unique(targets[order], return_index=True)
            packed = [piece.tobytes() for piece in np.split(placed.take(order), starts)[1:]]
            yield pa.record_batch({"share": shares, "placed": pa.array(packed, pa.binary())})

    def gather(parts: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        packed = b"".join(piece for part in parts for piece in part["placed"].to_pylist())
        yield groups(np.frombuffer(packed, PLACEMENT), settings)

    fields = keys.select("content_hash", "number", "headline_hash", "brief_hash")
    return (
        signatures.join(broadcast_if_small(fields, rows), "content_hash")
        .mapInArrow(scatter, "share int, placed binary")
        .repartition(tasks, "share")
        .mapInArrow(gather, spark_schema(MEMBERS))
        .groupBy("group", "number")
        .agg(F.sum("buckets").alias("buckets"))
    )


def _candidates(members: DataFrame, compared: DataFrame | None) -> DataFrame:
    """For each article, the better ones that it meets most often as the best of a group or as its neighbours there."""
    in_order = Window.partitionBy("group").orderBy("number")
    ahead = [F.first("number"), *(F.lag("number", distance) for distance in range(1, NEIGHBOURS + 1))]
    meetings = (
        members.select("number", "buckets", F.array(*(partner.over(in_order) for partner in ahead)).alias("partners"))
        .select("number", "buckets", F.explode(F.array_distinct("partners")).alias("partner"))
        .where("partner < number")
        .repartition("number")
        .groupBy("number", "partner")
        .agg(F.sum("buckets").alias("count"))
    )
    if compared:
        meetings = meetings.join(compared, ["number", "partner"], "left_anti")
    place = F.row_number().over(Window.partitionBy("number").orderBy(F.desc("count"), "partner"))
    return meetings.withColumn("place", place).where(F.col("place") <= PARTNERS_PER_PASS).select("number", "partner")


def _with_shingles(texts: DataFrame) -> DataFrame:
    def add(parts: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for part in parts:
            contents = part["content"].to_pylist()
            part = part.drop_columns("content").append_column("shingles", shingle_sets(contents))
            yield part.append_column("opening", shingle_sets([text[:OPENING_CHARACTERS] for text in contents]))

    schema = "number long, headline_hash long, brief_hash long, shingles array<int>, opening array<int>"
    return texts.select("number", "headline_hash", "brief_hash", "content").mapInArrow(add, schema)


def _compared(candidates: DataFrame, shingles: DataFrame, settings: Dedup) -> DataFrame:
    def shared(first: str, second: str) -> Column:
        return F.size(F.array_intersect(first, second))

    kind = (
        F.when(F.col("headline_hash") == F.col("its_headline"), "headline")
        .when(F.col("brief_hash") == F.col("its_brief"), "brief")
        .otherwise("near")
    )
    similarity = F.col("shared") / (F.size("shingles") + F.size("its_shingles") - F.col("shared"))
    # Two short stories above one long footer are similar too, but neither holds the other's opening.
    tells_one_story = (
        (similarity >= BEYOND_DOUBT)
        | (shared("opening", "its_shingles") >= MIN_SHARED_OPENING * F.size("opening"))
        | (shared("its_opening", "shingles") >= MIN_SHARED_OPENING * F.size("its_opening"))
    )
    is_near = (similarity >= settings.near_similarity) & tells_one_story if settings.near_similarity else F.lit(False)
    is_duplicate = is_near | ((kind != "near") & (similarity >= settings.min_similarity))
    return (
        candidates.join(shingles, "number")
        .join(shingles.toDF("partner", "its_headline", "its_brief", "its_shingles", "its_opening"), "partner")
        .withColumn("shared", shared("shingles", "its_shingles"))
        .select(
            "number", "partner", kind.alias("kind"), similarity.alias("similarity"), is_duplicate.alias("is_duplicate")
        )
    )


def _against_survivors(compared: DataFrame) -> DataFrame:
    """Drop an article only for one that stays: if A beats B and B beats C, then C is no duplicate of A.

    That is one walk from best to worst, whatever the length of such chains. It holds 8 bytes for each dropped article.
    """

    def walk(parts: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        dropped = array("q", [-1])
        for part in parts:
            chosen = []
            for place, (number, partner) in enumerate(
                zip(part["number"].to_pylist(), part["partner"].to_pylist(), strict=True)
            ):
                if number != dropped[-1] and (
                    partner > dropped[-1] or dropped[bisect_left(dropped, partner)] != partner
                ):
                    dropped.append(number)
                    chosen.append(place)
            yield part.take(pa.array(chosen, pa.int64()))

    pairs = compared.where("is_duplicate").drop("is_duplicate")
    return (
        pairs.repartition(1)
        .sortWithinPartitions("number", "partner")
        .mapInArrow(walk, pairs.schema)
        .transform(checkpoint)
    )
