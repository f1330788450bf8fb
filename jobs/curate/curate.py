"""`pages` to `articles`, `rejects` and `duplicates`. Every page ends in exactly one of the first two."""

from collections.abc import Mapping
from functools import partial
from typing import Any, NamedTuple

import pyarrow as pa
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from newsmill.jobs.curate.boilerplate import boilerplate_masks, find_boilerplate, with_teasers_rejected
from newsmill.jobs.curate.coverage import field_coverage, unmapped_categories
from newsmill.jobs.curate.duplicates import find_duplicates, of_unknown_origin
from newsmill.jobs.curate.filters import with_verdict
from newsmill.jobs.curate.label_files import with_file_labels
from newsmill.jobs.curate.labels import require_columns, with_labels
from newsmill.jobs.curate.own_filters import with_own_verdicts
from newsmill.jobs.curate.signatures import Signer, computed_signatures, stored_signatures
from newsmill.jobs.ingest.pages import with_manifest
from newsmill.lake import schemas
from newsmill.recipe.model import Recipe, Text
from newsmill.rows import Row
from newsmill.spark.session import task_progress
from newsmill.spark.tables import Tables, broadcast_if_small, checkpoint, no_rows
from newsmill.udfs.labels.files import read_label_file


class Curated(NamedTuple):
    articles: DataFrame
    rejects: DataFrame
    duplicates: DataFrame
    boilerplate: list[Row]


def curate(
    pages: DataFrame, recipe: Recipe, sign: Signer = computed_signatures, functions: Mapping[str, bytes] | None = None
) -> Curated:
    """Filters, deduplicates and labels. `functions` are the user's filters that were handed to `Pipeline`."""
    judged = with_own_verdicts(with_verdict(pages, recipe), recipe.filters.reject, functions or {})
    judged = with_text_style(judged, recipe.text)
    is_compared = F.col("reason").isNull() & ~F.col("as_is")
    boilerplate = []
    if recipe.leaks.boilerplate:
        boilerplate = find_boilerplate(judged.where(is_compared))
        judged = with_teasers_rejected(judged, boilerplate)
    passed = judged.where(F.col("reason").isNull())
    compared = judged.where(is_compared)
    if compared.isEmpty():
        duplicates = no_rows(pages.sparkSession, schemas.DUPLICATES)
    else:
        duplicates = find_duplicates(compared, recipe.dedup, sign, boilerplate_masks(boilerplate)).transform(checkpoint)
    as_duplicate = duplicates.select(
        "id", F.lit("dedup").alias("stage"), F.concat(F.lit("duplicate_"), "kind").alias("reason")
    )
    rejects = (
        judged.where(F.col("reason").isNotNull())
        .select(schemas.REJECTS.names)
        .unionByName(pages.select("id", "url").join(as_duplicate, "id"))
    )
    count = duplicates.count()
    articles = with_labels(passed.join(broadcast_if_small(duplicates.select("id"), count), "id", "left_anti"), recipe)
    if count and recipe.dedup.keep == "earliest":
        shared = of_unknown_origin(pages, duplicates).withColumn("is_shared", F.lit(True))
        articles = articles.join(broadcast_if_small(shared, count), "id", "left")
        articles = articles.withColumn("source", F.when(F.col("is_shared").isNull(), F.col("source"))).drop("is_shared")
    return Curated(articles, rejects, duplicates.select(schemas.DUPLICATES.names), boilerplate)


def with_text_style(pages: DataFrame, style: Text) -> DataFrame:
    if not style.keep_paragraphs:
        pages = pages.withColumn("content", F.replace("content", F.lit("\n"), F.lit(" ")))
    if style.tidy_headlines:
        pages = pages.withColumns({name: _tidied(name) for name in ("headline", "brief")})
    return pages


def run(tables: Tables, recipe: Recipe, functions: Mapping[str, bytes], *, reuse_signatures: bool) -> dict[str, Any]:
    """Writes the four tables and returns what `status` says of them."""
    with task_progress(tables.spark, "curate"):
        pages = with_manifest(tables)
        files = {path: read_label_file(path) for path in recipe.labels.files}
        require_columns(pages, recipe, [name for file in files.values() for name in file.columns])
        curated = curate(pages, recipe, partial(stored_signatures, tables, reuse=reuse_signatures), functions)
        rejects = curated.rejects.transform(checkpoint)
        labelled, label_files = with_file_labels(curated.articles, pages, files, recipe.tasks)
        for name, rows in (("articles", labelled), ("rejects", rejects), ("duplicates", curated.duplicates)):
            tables.overwrite(name, rows)
        tables.lake.write_rows("boilerplate", pa.Table.from_pylist(curated.boilerplate, schemas.BOILERPLATE))
        reasons = rejects.groupBy("stage", "reason").count().orderBy(F.desc("count"), "reason").collect()
        articles = tables.read_latest("articles")
        return {
            "rejects": [row.asDict() for row in reasons],
            "articles": articles.count(),
            "label_files": label_files,
            "coverage": field_coverage(pages),
            "unmapped_categories": unmapped_categories(articles, recipe.labels.category_map),
        }


def _tidied(name: str) -> Column:
    """A capital first letter and no single final full stop."""
    capitalised = F.concat(F.upper(F.substring(name, 1, 1)), F.expr(f"substring({name}, 2)"))
    return F.regexp_replace(capitalised, r"(?<=[^.])\.$", "")
