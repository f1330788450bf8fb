"""Adding rows to `pages`, which `ingest` and `import` both do."""

from pyspark.sql import Column, DataFrame

from newsmill.lake import schemas
from newsmill.spark.tables import Tables, spark_schema


def surviving_pages(tables: Tables, outdated: Column | None) -> DataFrame:
    """Ready the table for new rows: undo a killed run, delete the outdated rows, and return what is left."""
    tables.discard_unpublished("pages")
    if "pages" not in tables.lake.state.tables:
        return tables.spark.range(0).selectExpr(
            *(f"CAST(NULL AS {field.dataType.simpleString()}) {field.name}" for field in spark_schema(schemas.PAGES))
        )
    if outdated is not None:
        tables.delete("pages", tables.read("pages").where(outdated).select("id"))
    return tables.read_latest("pages")


def append_unseen(tables: Tables, rows: DataFrame, existing: DataFrame) -> int:
    """Returns the number of pages now in the table."""
    tables.append("pages", rows.join(existing.select("id"), "id", "left_anti"), schemas.PAGES)
    return tables.read_latest("pages").count()
