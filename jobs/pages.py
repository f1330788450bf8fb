"""What several jobs do with `pages`: add rows to it, or read it with what a manifest says."""

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from newsmill.lake import schemas
from newsmill.spark.tables import Tables


def surviving_pages(tables: Tables, outdated: Column | None) -> DataFrame:
    """Ready the table for new rows: undo a killed run, delete the outdated rows, and return what is left."""
    tables.discard_unpublished("pages")
    if "pages" not in tables.lake.state.tables:
        return tables.read_or_empty("pages", schemas.PAGES)
    if outdated is not None:
        tables.delete("pages", tables.read("pages").where(outdated).select("id"))
    return tables.read_latest("pages")


def with_manifest(tables: Tables) -> DataFrame:
    """`pages` with the `sets` and `labels` that a manifest gives. Its records are taken as they are."""
    listed = tables.read_or_empty("manifest", schemas.MANIFEST).select("warc_file", "warc_offset", "sets", "labels")
    split = F.try_element_at(F.array_intersect("sets", F.lit(list(schemas.SPLITS))), F.lit(1))
    return (
        tables.read("pages")
        .join(listed, ["warc_file", "warc_offset"], "left")
        .withColumns({"as_is": F.col("as_is") | split.isNotNull(), "given_split": F.coalesce(split, "given_split")})
    )


def append_unseen(tables: Tables, rows: DataFrame, existing: DataFrame) -> int:
    """Returns the number of pages now in the table."""
    tables.append("pages", rows.join(existing.select("id"), "id", "left_anti"), schemas.PAGES)
    return tables.read_latest("pages").count()
