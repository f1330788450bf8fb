"""Learns each source's boilerplate and declared names from a sample of its pages, and rejects its teasers."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, islice

import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from newsmill.dataset.masks import NAME_REASON, Masks, is_template
from newsmill.lake import schemas
from newsmill.rows import TEXTS, Row
from newsmill.spark.sampling import about_so_many_of_each
from newsmill.spark.tables import broadcast_if_small, checkpoint, spark_schema
from newsmill.udfs.leaks.boilerplate import MIN_ARTICLES, learn, without_copies
from newsmill.udfs.leaks.teasers import TEASER_REASON, holds, paywall_notices
from newsmill.udfs.leaks.templates import TemplateFinder

PAGES_PER_SOURCE, MIN_SHARE = 1000, 0.015
CHARACTERS_PER_SOURCE = 8_000_000
"""Time and memory go by the text, so a source of long reads gives fewer pages, though enough to show MIN_SHARE."""
SOURCES_PER_TASK = 20


def find_boilerplate(pages: DataFrame) -> list[Row]:
    """Rows of the `boilerplate` table."""
    columns = pages.select("id", F.coalesce("source", F.lit("")).alias("source"), "site_names", *TEXTS)
    sample, sources = about_so_many_of_each(columns, ["source"], PAGES_PER_SOURCE, MIN_ARTICLES)
    if not sources:
        return []
    # Twice the cores, because sources fall to tasks by their hash.
    tasks = max(min(sources, 2 * pages.sparkSession.sparkContext.defaultParallelism), sources // SOURCES_PER_TASK)

    def learn_each(parts: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        rows = (row for part in parts for row in part.to_pylist())
        for source, own in groupby(rows, key=lambda row: row["source"]):
            found = _of_one_source(enough_pages(own))
            yield pa.RecordBatch.from_pylist([row | {"source": source or None} for row in found], schemas.BOILERPLATE)

    in_order = sample.repartition(tasks, "source").sortWithinPartitions("source", F.xxhash64("id"), "id")
    found = [row.asDict() for row in in_order.mapInArrow(learn_each, spark_schema(schemas.BOILERPLATE)).collect()]
    return sorted(found, key=lambda row: (row["source"] or "", -row["documents"], row["phrase"]))


def enough_pages(pages: Iterable[Row]) -> list[Row]:
    taken, characters = list[Row](), 0
    for page in islice(pages, PAGES_PER_SOURCE):
        if characters >= CHARACTERS_PER_SOURCE and len(taken) * MIN_SHARE >= MIN_ARTICLES:
            break
        taken.append(page)
        characters += len(page["content"] or "")
    return taken


def boilerplate_masks(boilerplate: Sequence[Row]) -> Masks:
    return Masks(templates=tuple(sorted({row["phrase"] for row in boilerplate if is_template(row["phrase"])})))


def with_teasers_rejected(judged: DataFrame, boilerplate: Sequence[Row]) -> DataFrame:
    """Only the pages of sources that have a paywall's notice are read."""
    notices: dict[str, list[str]] = {}
    for row in boilerplate:
        if row["reason"] == TEASER_REASON:
            notices.setdefault(row["source"] or "", []).append(row["phrase"])
    if not notices:
        return judged

    def find_teasers(parts: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for part in parts:
            for source in part["source"].unique().to_pylist():
                own = part.filter(pc.field("source") == source)
                yield own.select(["id"]).filter(holds(TemplateFinder(notices[source]), own["content"].to_pylist()))

    source = F.coalesce("source", F.lit(""))
    suspects = judged.where(F.col("reason").isNull() & ~F.col("as_is") & source.isin(*notices))
    teasers = suspects.select("id", source.alias("source"), "content").mapInArrow(find_teasers, "id string")
    teasers = teasers.withColumn("has_notice", F.lit(True)).transform(checkpoint)
    verdict = {"reason": "paywall_teaser", "stage": "filter"}
    return (
        judged.join(broadcast_if_small(teasers, teasers.count()), "id", "left")
        .withColumns(
            {name: F.when(F.col("has_notice"), value).otherwise(F.col(name)) for name, value in verdict.items()}
        )
        .drop("has_notice")
    )


def _of_one_source(pages: Sequence[Row]) -> Iterator[Row]:
    declared = Counter(name for page in pages for name in page["site_names"] or ())
    for name, count in declared.items():
        if 2 * count >= len(pages) and not is_template(name):
            yield {"phrase": name, "reason": NAME_REASON, "documents": count, "share": count / len(pages)}
    pages = without_copies(pages)
    findings = learn(pages, MIN_SHARE)
    templates = tuple(str(finding.template) for finding in findings)
    notices = paywall_notices(templates, [page["content"] or "" for page in pages])
    for template, reason, articles, example in findings:
        reason = TEASER_REASON if str(template) in notices else reason
        counts = {"documents": articles, "share": articles / len(pages)}
        yield {"phrase": str(template), "reason": reason, "example": example} | counts
