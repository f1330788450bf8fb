"""What several jobs do with `pages`: add rows to it, or read it with what a manifest says."""

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from newsmill.lake import schemas
from newsmill.rows import SPLITS
from newsmill.spark.tables import Tables, spark_schema


def published_rows(tables: Tables, name: str) -> DataFrame:
    """The rows of `pages` or `repeats`, having undone what a killed run left there, so that more can be added."""
    tables.discard_unpublished(name)
    return _with_every_measurement(tables.read_or_empty(name, schemas.PAGES))


def with_manifest(tables: Tables) -> DataFrame:
    """`pages` with the `sets` and `labels` that a manifest gives. Its records are taken as they are."""
    listed = tables.read_or_empty("manifest", schemas.MANIFEST).select("warc_file", "warc_offset", "sets", "labels")
    split = F.try_element_at(F.array_intersect("sets", F.lit(list(SPLITS))), F.lit(1))
    return (
        _with_every_measurement(tables.read("pages"))
        .join(listed, ["warc_file", "warc_offset"], "left")
        .withColumns({"as_is": F.col("as_is") | split.isNotNull(), "given_split": F.coalesce(split, "given_split")})
    )


def _with_every_measurement(pages: DataFrame) -> DataFrame:
    """Pages that were read before a measurement was added have null for it, and so pass its filter."""
    lacking = [field for field in spark_schema(schemas.PAGES) if field.name not in pages.columns]
    return pages.withColumns({field.name: F.lit(None).cast(field.dataType) for field in lacking})
