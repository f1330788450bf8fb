"""Finds repeated captures and exact duplicates among the pages that passed the filters.

Every function here returns rows of the `duplicates` table. Text is read only to hash it and to compare suspects.
"""

from collections.abc import Iterable, Iterator

import pyarrow as pa
from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F

from newsmill.udfs.shingles import shingle_hashes

METADATA = ("headline", "brief", "category", "authors", "published", "keywords", "comments")
BUCKETS_PER_ARTICLE = 8
"""Two texts that share half their shingles miss each other in all of these with a chance of 1 in 256 at most."""


def find_duplicates(pages: DataFrame, min_similarity: float) -> DataFrame:
    keys = _keys(pages).localCheckpoint()
    first_capture = F.struct(F.col("captured_at").isNull(), "captured_at", "id")
    captures = _losers(keys, "article_key", first_capture, "url", None)
    keys = _without(keys, captures)
    copies = _losers(keys, "content", F.col("rank"), "content", 1.0)
    exact = _followed_by(captures, copies).localCheckpoint()
    suspects = _suspects(_without(keys, copies))
    pairs = _similar_pairs(suspects, pages, min_similarity) if min_similarity else _pairs(suspects, ["kind", "key"])
    return _followed_by(exact, _against_survivors(pairs.localCheckpoint()))


def _keys(pages: DataFrame) -> DataFrame:
    metadata = sum((F.col(name).isNotNull().cast("int") for name in METADATA), F.lit(0))
    # The lowest rank stays: most metadata, then the longest, then the lowest id.
    rank = F.struct((-metadata).alias("metadata"), (-F.col("content_length")).alias("length"), "id")
    hashes = (F.unhex(F.md5(F.translate(name, "\n", " "))).alias(name) for name in ("headline", "brief", "content"))
    return pages.select("id", "article_key", "captured_at", rank.alias("rank"), *hashes)


def _losers(keys: DataFrame, key: str, rank: Column, kind: str, similarity: float | None) -> DataFrame:
    kept_id = F.min_by("id", rank).over(Window.partitionBy(key))
    return (
        keys.where(F.col(key).isNotNull())
        .select("id", kept_id.alias("kept_id"))
        .where("id != kept_id")
        .withColumns({"kind": F.lit(kind), "similarity": F.lit(similarity).cast("double")})
    )


def _suspects(keys: DataFrame) -> DataFrame:
    """One row for each article and each field that it shares with another."""
    return (
        keys.unpivot(["id", "rank"], ["headline", "brief"], "kind", "key")
        .where(F.col("key").isNotNull())
        .withColumn("sharers", F.count("*").over(Window.partitionBy("kind", "key")))
        .where("sharers > 1")
    )


def _pairs(suspects: DataFrame, bucket: list[str]) -> DataFrame:
    """Each article beside the best of its bucket, which keeps the work linear in the size of a group."""
    kept_rank = F.min("rank").over(Window.partitionBy(*bucket))
    return (
        suspects.select("id", "kind", kept_rank.alias("kept_rank"))
        .where("id != kept_rank.id")
        .groupBy("id", "kept_rank")
        .agg(F.max("kind").alias("kind"))
        .withColumns({"kept_id": F.col("kept_rank.id"), "similarity": F.lit(None).cast("double")})
    )


def _similar_pairs(suspects: DataFrame, pages: DataFrame, min_similarity: float) -> DataFrame:
    # "Počasí" heads thousands of different articles, so a group is split by the text's smallest shingles.
    suspects = suspects.localCheckpoint()
    texts = pages.select("id", "content").join(suspects, "id", "left_semi")
    shingles = texts.mapInArrow(_shingle_batches, "id string, shingles array<bigint>").localCheckpoint()
    buckets = shingles.select("id", F.explode(F.slice("shingles", 1, BUCKETS_PER_ARTICLE)).alias("bucket"))
    shared = F.size(F.array_intersect("shingles", "kept_shingles"))
    return (
        _pairs(suspects.join(buckets, "id"), ["kind", "key", "bucket"])
        .join(shingles, "id")
        .join(shingles.toDF("kept_id", "kept_shingles"), "kept_id")
        .withColumn("similarity", shared / (F.size("shingles") + F.size("kept_shingles") - shared))
        .where(F.col("similarity") >= min_similarity)
        .drop("shingles", "kept_shingles")
    )


def _shingle_batches(parts: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    for part in parts:
        shingles = pa.array(map(shingle_hashes, part["content"].to_pylist()), pa.list_(pa.int64()))
        yield pa.record_batch({"id": part["id"], "shingles": shingles})


def _against_survivors(pairs: DataFrame) -> DataFrame:
    """Drop an article only for one that stays: if A beats B and B beats C, then C is no duplicate of A."""
    columns = ("kept_id", "kind", "similarity")
    dropped = pairs.select("id", *columns).limit(0)
    while not pairs.isEmpty():
        decided = (
            pairs.join(pairs.select(F.col("id").alias("kept_id")), "kept_id", "left_anti")
            .groupBy("id")
            .agg(*(F.min_by(name, "kept_rank").alias(name) for name in columns))
            .localCheckpoint()
        )
        dropped = dropped.unionByName(decided)
        gone = decided.select(F.col("id").alias("kept_id"))
        pairs = _without(pairs, decided).join(gone, "kept_id", "left_anti").localCheckpoint()
    return dropped


def _followed_by(earlier: DataFrame, later: DataFrame) -> DataFrame:
    """Both steps' duplicates, with `kept_id` moved on where the later step dropped what the earlier one kept."""
    successors = later.select(F.col("id").alias("kept_id"), F.col("kept_id").alias("successor"))
    redirected = earlier.join(successors, "kept_id", "left").withColumn("kept_id", F.coalesce("successor", "kept_id"))
    return redirected.drop("successor").unionByName(later)


def _without(rows: DataFrame, dropped: DataFrame) -> DataFrame:
    return rows.join(dropped.select("id"), "id", "left_anti")
