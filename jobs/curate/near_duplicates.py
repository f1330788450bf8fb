"""Decides by their texts which of the suggested pairs tell one story, and keeps the better article of each."""

from array import array
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from functools import reduce

import pyarrow as pa
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from newsmill.dataset.masks import Masks
from newsmill.jobs.curate.candidates import lookalike_groups, lookalike_pairs, overlapping_pairs
from newsmill.recipe.model import Dedup
from newsmill.spark.tables import broadcast_if_small, checkpoint
from newsmill.udfs.dedup.shingles import shingle_sets, subjects_and_words
from newsmill.udfs.leaks.masker import cached_masker

OPENING_CHARACTERS, MIN_SHARED_OPENING, BEYOND_DOUBT = 200, 0.3, 0.85
MIN_OVERLAP = 0.6
MIN_CONTAINED_SHINGLES = 12
"""A shorter text is found by chance in a long one."""
MAX_PASSES = 12
MAX_PAIRS_IN_ONE_TASK, MAX_SPREAD_ROUNDS = 200_000, 8
FEATURES = (
    *("number long", "headline_hash long", "brief_hash long"),
    *("shingles array<int>", "opening array<int>", "subjects array<int>", "words array<int>"),
)


def near_duplicates(
    keys: DataFrame, pages: DataFrame, signatures: DataFrame, settings: Dedup, boilerplate: Masks
) -> DataFrame:
    """Rows of the `duplicates` table. No two of `keys` have the same content."""
    rows, fields = keys.count(), keys.select("content_hash", "number", "headline_hash", "brief_hash", "source_hash")
    signed = signatures.join(broadcast_if_small(fields, rows), "content_hash")
    members = lookalike_groups(signed, rows, settings).transform(checkpoint)
    candidates, numbers = lookalike_pairs(members, None).withColumn("overlap", F.lit(0.0)), members.select("number")
    if settings.near_similarity and settings.containment:
        overlapping = overlapping_pairs(signed, rows).transform(checkpoint)
        candidates = candidates.union(overlapping).groupBy("number", "partner").agg(F.max("overlap").alias("overlap"))
        numbers = numbers.union(overlapping.select(F.explode(F.array("number", "partner"))))
    suspects = keys.join(numbers, "number", "left_semi").select("id", "number", "headline_hash", "brief_hash")
    suspects = suspects.transform(checkpoint)
    texts = pages.select("id", "headline", "content").join(broadcast_if_small(suspects, suspects.count()), "id")
    shingles = _with_shingles(texts, boilerplate).transform(checkpoint)

    # Whoever was compared only with articles that were then dropped gets new partners in the next pass.
    compared = _compared(candidates, shingles, settings).transform(checkpoint)
    dropped = _against_survivors(compared)
    for _ in range(MAX_PASSES - 1):
        candidates = lookalike_pairs(members.join(dropped, "number", "left_anti"), compared)
        candidates = candidates.transform(checkpoint)
        if candidates.isEmpty():
            break
        further = _compared(candidates.withColumn("overlap", F.lit(0.0)), shingles, settings).transform(checkpoint)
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


def _with_shingles(texts: DataFrame, boilerplate: Masks) -> DataFrame:
    """Of the text without its boilerplate, as the dataset will have it."""

    def add(parts: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for part in filter(len, parts):
            originals = part["content"].to_pylist()
            cleaned = cached_masker(boilerplate).apply(originals) if boilerplate else originals
            contents = [text or original for text, original in zip(cleaned, originals, strict=True)]
            features = (
                shingle_sets(contents),
                shingle_sets([text[:OPENING_CHARACTERS] for text in contents]),
                *subjects_and_words(part["headline"].fill_null("").to_pylist(), contents),
            )
            columns = [part["number"], part["headline_hash"], part["brief_hash"], *features]
            yield pa.record_batch(columns, [feature.split()[0] for feature in FEATURES])

    return texts.drop("id").mapInArrow(add, ", ".join(FEATURES))


def _compared(candidates: DataFrame, shingles: DataFrame, settings: Dedup) -> DataFrame:
    def shared(first: str, second: str) -> Column:
        return F.size(F.array_intersect(first, second))

    smaller = F.least(F.size("shingles"), F.size("its_shingles"))
    similarity = F.col("shared") / (F.size("shingles") + F.size("its_shingles") - F.col("shared"))
    # Two short stories above one long footer are similar too, but neither holds the other's opening.
    shares_opening = (shared("opening", "its_shingles") >= MIN_SHARED_OPENING * F.size("opening")) | (
        shared("its_opening", "shingles") >= MIN_SHARED_OPENING * F.size("its_opening")
    )
    is_near = is_contained = F.lit(False)
    if settings.near_similarity:
        is_near = (similarity >= settings.near_similarity) & ((similarity >= BEYOND_DOUBT) | shares_opening)
    if settings.near_similarity and settings.containment:
        is_contained = (F.col("shared") >= settings.containment * smaller) & (smaller >= MIN_CONTAINED_SHINGLES)
        # What they share is a story if it is nearly all of one, or if the outlet does not print it again and again.
        is_contained &= (F.col("overlap") >= MIN_OVERLAP) | (
            shares_opening & (F.col("shared") >= BEYOND_DOUBT * smaller)
        )
    # Notices about two products share a template, but each is headed by something that the other never mentions.
    has_two_subjects = (shared("subjects", "its_words") < F.size("subjects")) & (
        shared("its_subjects", "words") < F.size("its_subjects")
    )
    field = F.when(F.col("headline_hash") == F.col("its_headline_hash"), "headline").when(
        F.col("brief_hash") == F.col("its_brief_hash"), "brief"
    )
    is_duplicate = ((is_near | is_contained) & ~has_two_subjects) | (
        field.isNotNull() & (similarity >= settings.min_similarity)
    )
    kind = F.coalesce(field, F.when(is_near, "near"), F.lit("contained"))
    return (
        candidates.join(shingles, "number")
        .join(shingles.toDF("partner", *(f"its_{name}" for name in shingles.columns[1:])), "partner")
        .withColumn("shared", shared("shingles", "its_shingles"))
        .select(
            "number", "partner", kind.alias("kind"), similarity.alias("similarity"), is_duplicate.alias("is_duplicate")
        )
    )


def _against_survivors(compared: DataFrame) -> DataFrame:
    """Drop an article only for one that stays: if A beats B and B beats C, then C is no duplicate of A.

    An article that nothing beats stays, and those that it beats go. One such round settles nearly all pairs, spread
    over the cluster. What is left are chains, which would take a round for each link, so one task walks those.
    """
    pairs, settled = compared.where("is_duplicate").drop("is_duplicate"), []
    for _ in range(MAX_SPREAD_ROUNDS):
        if pairs.count() <= MAX_PAIRS_IN_ONE_TASK:
            break
        unbeaten = pairs.join(pairs.select(F.col("number").alias("partner")), "partner", "left_anti")
        best = F.min(F.struct("partner", "kind", "similarity")).alias("best")
        settled.append(unbeaten.groupBy("number").agg(best).select("number", "best.*").transform(checkpoint))
        gone = settled[-1].select("number")
        pairs = pairs.join(gone, "number", "left_anti").join(gone.toDF("partner"), "partner", "left_anti")
        pairs = pairs.transform(checkpoint)
    return reduce(lambda all_rows, rows: all_rows.unionByName(rows), settled, _walked(pairs))


def _walked(pairs: DataFrame) -> DataFrame:
    """From best to worst. It holds 8 bytes for each dropped article."""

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

    return (
        pairs.repartition(1)
        .sortWithinPartitions("number", "partner")
        .mapInArrow(walk, pairs.schema)
        .transform(checkpoint)
    )
