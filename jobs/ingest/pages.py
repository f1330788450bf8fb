"""What several jobs do with `pages`: add rows to it, or read it with what a manifest says."""

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from newsmill.lake import schemas
from newsmill.spark.tables import Tables


def published_rows(tables: Tables, name: str) -> DataFrame:
    """The rows of `pages` or `repeats`, having undone what a killed run left there, so that more can be added."""
    tables.discard_unpublished(name)
    return tables.read_or_empty(name, schemas.PAGES)


def with_manifest(tables: Tables) -> DataFrame:
    """`pages` with the `sets` and `labels` that a manifest gives. Its records are taken as they are."""
    listed = tables.read_or_empty("manifest", schemas.MANIFEST).select("warc_file", "warc_offset", "sets", "labels")
    split = F.try_element_at(F.array_intersect("sets", F.lit(list(schemas.SPLITS))), F.lit(1))
    return (
        tables.read("pages")
        .join(listed, ["warc_file", "warc_offset"], "left")
        .withColumns({"as_is": F.col("as_is") | split.isNotNull(), "given_split": F.coalesce(split, "given_split")})
    )
