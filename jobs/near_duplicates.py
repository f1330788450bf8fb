"""Clusters similar articles: MinHash buckets suggest pairs, the texts decide, and the best article of a pair stays.

Articles go by their `number`, the lowest being the best. Each is compared with a few others in a pass, whatever the
size of its buckets, so the work is linear even in a cluster of 100,000 copies.
"""

from array import array
from bisect import bisect_left
from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F

from newsmill.recipe.model import Dedup
from newsmill.spark.tables import settled, small_side, spark_schema
from newsmill.udfs.shingles import BANDS, SINGLE_MINHASHES, shingle_sets

BUCKET_ROWS_PER_TASK = 2_000_000
PLACED = pa.schema({"number": pa.int64(), "bucket": pa.int64()})
OPENING_CHARACTERS, MIN_SHARED_OPENING, BEYOND_DOUBT = 200, 0.3, 0.85
NEIGHBOURS = 2
PARTNERS_PER_PASS = 4
MAX_PASSES = 12


def near_duplicates(keys: DataFrame, pages: DataFrame, signatures: DataFrame, settings: Dedup) -> DataFrame:
    """Rows of the `duplicates` table. No two of `keys` have the same content."""
    members = _shared_buckets(keys, signatures, settings).transform(settled)
    suspects = keys.join(members, "number", "left_semi").select("id", "number", "headline_hash", "brief_hash")
    suspects = suspects.transform(settled)
    shingles = _with_shingles(pages.select("id", "content").join(small_side(suspects, suspects.count()), "id"))
    shingles = shingles.transform(settled)

    # Whoever was compared only with articles that were then dropped gets new partners in the next pass.
    compared = _compared(_candidates(members, None), shingles, settings).transform(settled)
    dropped = _against_survivors(compared)
    for _ in range(MAX_PASSES - 1):
        candidates = _candidates(members.join(dropped, "number", "left_anti"), compared).transform(settled)
        if candidates.isEmpty():
            break
        further = _compared(candidates, shingles, settings).transform(settled)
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


def _shared_buckets(keys: DataFrame, signatures: DataFrame, settings: Dedup) -> DataFrame:
    """One row for each article and each bucket in which it is not alone."""
    bands = F.slice("buckets", 1, BANDS if settings.near_similarity else 0)
    # "Počasí" heads thousands of different articles, so a group of equal headlines is split by single minhashes.
    singles = F.slice("buckets", BANDS + 1, SINGLE_MINHASHES) if settings.min_similarity else F.array(F.lit(0))
    fields = keys.unpivot("number", ["headline_hash", "brief_hash"], "field", "bucket").dropna()
    rows = keys.count()
    sharing = (
        _not_alone(fields.select("number", "bucket"), 2 * rows)
        .groupBy("number")
        .agg(F.collect_list("bucket").alias("shared"))
    )
    by_field = F.flatten(
        F.transform("shared", lambda key: F.transform(singles, lambda single: F.xxhash64(key, single)))
    )
    signed = signatures.join(small_side(keys.select("content_hash", "number"), rows), "content_hash").join(
        sharing, "number", "left"
    )
    return _not_alone(
        signed.select("number", F.explode(F.concat(bands, F.coalesce(by_field, F.array()))).alias("bucket")),
        BANDS * rows,
    )


def _not_alone(placed: DataFrame, rows: int) -> DataFrame:
    """Nearly every bucket has one member. NumPy finds the others many times faster than a window over each would."""

    def keep(parts: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        table = pa.Table.from_batches((part.cast(PLACED) for part in parts), PLACED)
        buckets = np.sort(table["bucket"].to_numpy())
        shared = pa.array(np.unique(buckets[1:][buckets[1:] == buckets[:-1]]))
        yield from table.filter(pc.is_in(table["bucket"], shared)).to_batches()

    tasks = max(placed.sparkSession.sparkContext.defaultParallelism, rows // BUCKET_ROWS_PER_TASK)
    return placed.repartition(tasks, "bucket").mapInArrow(keep, spark_schema(PLACED))


def _candidates(members: DataFrame, compared: DataFrame | None) -> DataFrame:
    """For each article, the better ones that it meets most often as the best of a bucket or as its neighbours there."""
    in_order = Window.partitionBy("bucket").orderBy("number")
    ahead = [F.first("number"), *(F.lag("number", distance) for distance in range(1, NEIGHBOURS + 1))]
    meetings = (
        members.select("number", F.array(*(partner.over(in_order) for partner in ahead)).alias("partners"))
        .select("number", F.explode(F.array_distinct("partners")).alias("partner"))
        .where("partner < number")
        .repartition("number")
        .groupBy("number", "partner")
        .count()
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
        pairs.repartition(1).sortWithinPartitions("number", "partner").mapInArrow(walk, pairs.schema).transform(settled)
    )
