"""Labels a Delta table with trained models, and writes the predictions as another."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping

import pyarrow as pa
from pyspark.sql import functions as F

from newsmill.errors import NewsmillError
from newsmill.io.batching import batches
from newsmill.lake.schemas import PREDICTED
from newsmill.rows import Row
from newsmill.spark.session import task_progress
from newsmill.spark.tables import Tables, spark_path, spark_schema
from newsmill.udfs.imported_values import to_names, to_text


def run(
    tables: Tables,
    table: str,
    output: str,
    label: Callable[[Iterable[Row]], Iterator[Row]],
    text_fields: Collection[str],
    columns: Mapping[str, str],
) -> None:
    """`table` is one of the lake's, or the path of any Delta table. `label` runs on the executors."""
    source, target = spark_path(table), spark_path(output)
    rows = tables.read(table) if table in tables.lake.versions() else tables.spark.read.format("delta").load(source)
    theirs = {name: columns.get(name, name) for name in ("id", *text_fields, "authors")}
    if lacking := [name for name, column in theirs.items() if column not in rows.columns and name != "authors"]:
        raise NewsmillError(
            f"{table} has no column `{theirs[lacking[0]]}`. Name yours with --column {lacking[0]}=NAME."
        )
    chosen = [F.col(f"`{column}`").alias(name) for name, column in theirs.items() if column in rows.columns]

    def predict(parts: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        articles = (
            row | {"id": to_text(row["id"]), "authors": to_names(row.get("authors"))}
            for part in parts
            for row in part.to_pylist()
        )
        return batches(label(articles), PREDICTED)

    with task_progress(tables.spark, "predict"):
        rows.select(chosen).mapInArrow(predict, spark_schema(PREDICTED)).write.format("delta").save(target)
