"""Finds repeated captures, exact duplicates and near-duplicates among the pages that passed the filters."""

from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F

from newsmill.dataset.masks import Masks
from newsmill.jobs.curate.near_duplicates import near_duplicates
from newsmill.jobs.curate.signatures import Signer, computed_signatures, text_hash
from newsmill.recipe.model import Dedup
from newsmill.rows import TEXTS
from newsmill.spark.tables import checkpoint

METADATA = ("headline", "brief", "category", "authors", "published", "keywords", "comments")


def find_duplicates(
    pages: DataFrame, settings: Dedup, sign: Signer = computed_signatures, boilerplate: Masks | None = None
) -> DataFrame:
    """Rows of the `duplicates` table."""
    keys = _keys(pages, settings).transform(checkpoint)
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
    near = near_duplicates(distinct, pages, signatures, settings, boilerplate or Masks())
    return _followed_by(_followed_by(captures, copies), near)


def of_unknown_origin(pages: DataFrame, duplicates: DataFrame) -> DataFrame:
    """The `id` of each kept article that another outlet carries too, and may have published first."""
    facts = pages.select("id", "source", "published")
    pairs = duplicates.join(facts.toDF("id", "its_source", "its_published"), "id").drop("id")
    pairs = pairs.withColumnRenamed("kept_id", "id").join(facts, "id")
    ours, theirs = F.col("published"), F.col("its_published")
    # Midnight stands for a day without a time.
    is_timed = (ours > ours.cast("date").cast("timestamp_ntz")) & (theirs > ours)
    is_first = is_timed | (theirs.cast("date") > ours.cast("date"))
    is_unknown = (F.col("source") != F.col("its_source")) & ~F.coalesce(is_first, F.lit(False))
    return pairs.where(is_unknown).select("id").distinct()


def _keys(pages: DataFrame, settings: Dedup) -> DataFrame:
    metadata = sum((F.col(name).isNotNull().cast("int") for name in METADATA), F.lit(0))
    # The lowest rank stays: the earliest, then the one with most metadata, then the longest, then the lowest id.
    time = [F.col("published").isNull().alias("is_undated"), F.col("published")] if settings.keep == "earliest" else []
    rank = F.struct(*time, (-metadata).alias("metadata"), (-F.col("content_length")).alias("length"), F.col("id"))
    hashes = (text_hash(name).alias(f"{name}_hash") for name in TEXTS)
    columns = ("id", "input_file", "article_key", "captured_at", "content_length")
    return pages.select(*columns, rank.alias("rank"), F.hash("source").alias("source_hash"), *hashes)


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
