"""A dataset as record locations, labels and splits, without its text; and the way back."""

from collections.abc import Iterator

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from newsmill.errors import NewsmillError
from newsmill.jobs.crawl.choose import LOCATION
from newsmill.jobs.dataset.split import assigned_articles
from newsmill.lake import schemas
from newsmill.recipe.model import LABELS, OFFICIAL_BASES, Recipe
from newsmill.rows import SUBSETS, TEXTS
from newsmill.spark.tables import Tables, checkpoint


def merged(earlier: DataFrame, listed: DataFrame) -> DataFrame:
    """CZE-NEC comes in several files, and a record may be listed once for each of its sets."""
    rows = listed.groupBy(*LOCATION).agg(
        *(F.max(name).alias(name) for name in ("warc_length", "url", "digest")),
        F.array_sort(F.array_distinct(F.flatten(F.collect_list("sets")))).alias("sets"),
        F.max_by("labels", F.size("labels")).alias("labels"),
    )
    return earlier.join(rows, LOCATION, "left_anti").unionByName(rows).select(schemas.MANIFEST.names)


def manifest_lines(tables: Tables, recipe: Recipe) -> Iterator[str]:
    articles = assigned_articles(tables.read("articles"), tables.read("assignments"))
    origins = tables.read("pages").select("id", *LOCATION, "warc_length", "digest", "captured_at")
    rows = articles.drop(*TEXTS).join(origins, "id").transform(checkpoint)
    if unplaced := rows.where(F.col("warc_length").isNull()).count():
        raise NewsmillError(
            f"{unplaced:,} articles were imported, or lie in a file gzipped as a whole, "
            "so no manifest can point to them."
        )
    filename = F.col("warc_file")
    for base in {recipe.crawl.base_url, *OFFICIAL_BASES}:
        filename = F.replace(filename, F.lit(f"{base}/"), F.lit(""))
    # A local copy of one of Common Crawl's files is named by its path there; any other file by its name alone.
    filename = F.regexp_replace(filename, r"^(?:/|\w+://)(?:.*/(?=crawl-data/)|.*/)?", "")
    record = F.struct(
        filename.alias("filename"),
        "url",
        F.col("warc_offset").alias("offset"),
        F.col("warc_length").alias("length"),
        "digest",
        F.lit(None).cast("string").alias("encoding"),
        F.date_format("captured_at", "yyyy-MM-dd HH:mm:ss").alias("timestamp"),
    )
    sets = F.array_compact(F.array("split", *(F.when(F.col(name), name) for name in SUBSETS)))
    info = F.struct(sets.alias("sets"), F.struct(*LABELS).alias("labels"))
    line = F.to_json(
        F.struct(record.alias("domain_record"), info.alias("additional_info")), {"ignoreNullFields": "false"}
    )
    return (text for [text] in rows.orderBy("id").select(line).toLocalIterator())
