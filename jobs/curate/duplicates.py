"""Finds repeated captures, exact duplicates and near-duplicates among the pages that passed the filters."""

from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F

from newsmill.jobs.curate.near_duplicates import near_duplicates
from newsmill.jobs.curate.signatures import Signer, computed_signatures, text_hash
from newsmill.recipe.model import Dedup
from newsmill.rows import TEXTS
from newsmill.spark.tables import checkpoint

METADATA = ("headline", "brief", "category", "authors", "published", "keywords", "comments")


def find_duplicates(pages: DataFrame, settings: Dedup, sign: Signer = computed_signatures) -> DataFrame:
    """Rows of the `duplicates` table."""
    keys = _keys(pages).transform(checkpoint)
    signatures = sign(pages, keys.select("id", "input_file", "content_hash"))
    first_capture = F.struct(F.col("captured_at").isNull(), "captured_at", "id")
    keys = _with_winner(keys.drop("input_file"), "same_url", F.col("article_key"), first_capture)
    is_first = F.col("same_url") == F.col("id")
    # The length guards the hash against collisions, which a corpus of billions would have.
    content = F.when(is_first, F.struct("content_hash", "content_length"))
    keys = _with_winner(keys, "same_content", content, F.col("rank"))
    # Numbered by rank, so that the best of any group is its smallest number.
    keys = keys.transform(checkpoint).orderBy("rank").withColumn("number", F.monotonically_increasing_id())
    keys = keys.drop("rank", "article_key", "captured_at").transform(checkpoint)

    captures = _losers(keys, "same_url", "url", None)
    copies = _losers(keys, "same_content", "content", 1.0)
    distinct = keys.where(is_first & (F.col("same_content") == F.col("id")))
    return _followed_by(_followed_by(captures, copies), near_duplicates(distinct, pages, signatures, settings))


def _keys(pages: DataFrame) -> DataFrame:
    metadata = sum((F.col(name).isNotNull().cast("int") for name in METADATA), F.lit(0))
    # The lowest rank stays: most metadata, then the longest, then the lowest id.
    rank = F.struct((-metadata).alias("metadata"), (-F.col("content_length")).alias("length"), "id")
    hashes = (text_hash(name).alias(f"{name}_hash") for name in TEXTS)
    return pages.select("id", "input_file", "article_key", "captured_at", "content_length", rank.alias("rank"), *hashes)


def _with_winner(keys: DataFrame, name: str, key: Column, rank: Column) -> DataFrame:
    """The id of the best row with the same key. A row without a key is alone in its group."""
    group = Window.partitionBy(key, F.when(key.isNull(), F.col("id")))
    return keys.withColumn(name, F.min_by("id", rank).over(group))


def _losers(keys: DataFrame, winner: str, kind: str, similarity: float | None) -> DataFrame:
    return keys.where(F.col(winner) != F.col("id")).select(
        "id",
        F.col(winner).alias("kept_id"),
        F.lit(kind).alias("kind"),
        F.lit(similarity).cast("double").alias("similarity"),
    )


def _followed_by(earlier: DataFrame, later: DataFrame) -> DataFrame:
    """Both steps' duplicates, with `kept_id` moved on where the later step dropped what the earlier one kept."""
    successors = later.select(
        F.col("id").alias("kept_id"), F.col("kept_id").alias("next"), F.col("similarity").alias("share")
    )
    # An exact copy is as similar to the successor as its original is.
    moved = {
        "kept_id": F.coalesce("next", "kept_id"),
        "similarity": F.col("similarity") * F.coalesce("share", F.lit(1)),
    }
    return earlier.join(successors, "kept_id", "left").withColumns(moved).select(later.columns).unionByName(later)
