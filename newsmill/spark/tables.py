"""A lake's Delta tables as DataFrames. Reads see the published versions; writes wait for `Lake.publish`."""

from collections.abc import Iterator
from contextlib import contextmanager

import pyarrow as pa
from pyspark import StorageLevel
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.pandas.types import from_arrow_schema
from pyspark.sql.types import StructType

from newsmill.lake.lake import Lake

ROWS_PER_FILE = 100_000


def spark_schema(schema: pa.Schema) -> StructType:
    return from_arrow_schema(schema, prefer_timestamp_ntz=True)


def read_parquet(spark: SparkSession, schema: pa.Schema, folder: str) -> DataFrame:
    return spark.read.schema(spark_schema(schema)).parquet(folder)


@contextmanager
def kept(frame: DataFrame) -> Iterator[DataFrame]:
    """Compute a frame once, for several uses."""
    frame.persist(StorageLevel.MEMORY_AND_DISK)
    try:
        yield frame
    finally:
        frame.unpersist()


class Tables:
    def __init__(self, spark: SparkSession, lake: Lake) -> None:
        self.spark, self.lake = spark, lake

    def read(self, name: str, version: int | None = None) -> DataFrame:
        version = self.lake.versions()[name] if version is None else version
        return self.spark.read.format("delta").option("versionAsOf", version).load(self.lake.table_path(name))

    def read_latest(self, name: str) -> DataFrame:
        """The table with what this stage has written but not yet published."""
        return self.read(name, self.lake.latest_version(name))

    def overwrite(self, name: str, rows: DataFrame, schema: pa.Schema) -> None:
        self._write(name, rows.select(schema.names), "overwrite")

    def append(self, name: str, rows: DataFrame, schema: pa.Schema) -> None:
        self._write(name, rows.select(schema.names), "append")

    def delete(self, name: str, ids: DataFrame) -> None:
        self.spark.sql(
            f"MERGE INTO {self._identifier(name)} target USING {{ids}} gone ON target.id = gone.id "
            "WHEN MATCHED THEN DELETE",
            ids=ids,
        )

    def discard_unpublished(self, name: str) -> None:
        """Undo what a killed stage committed, before adding to a table."""
        published = self.lake.state.tables.get(name)
        if published is None:
            self.lake.remove("tables", name)
        elif published != self.lake.latest_version(name):
            self.spark.sql(f"RESTORE TABLE {self._identifier(name)} TO VERSION AS OF {published}")

    def _write(self, name: str, rows: DataFrame, mode: str) -> None:
        writer = rows.write.format("delta").mode(mode).option("maxRecordsPerFile", ROWS_PER_FILE)
        writer.option("overwriteSchema", mode == "overwrite").save(self.lake.table_path(name))

    def _identifier(self, name: str) -> str:
        return f"delta.`{self.lake.table_path(name)}`"
