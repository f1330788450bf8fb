"""A lake's Delta tables as DataFrames. Reads see the published versions; writes wait for `Lake.publish`."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa
from pyspark import StorageLevel
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_schema
from pyspark.sql.types import StructType

from newsmill.errors import NewsmillError
from newsmill.lake.lake import Lake
from newsmill.spark.session import is_local

ROWS_PER_FILE = 100_000
MAX_BROADCAST_BYTES = 64_000_000
"""A driver of spark-submit's default size, 1 GB, can hold this several times over."""


def spark_schema(schema: pa.Schema) -> StructType:
    return from_arrow_schema(schema, prefer_timestamp_ntz=True)


def spark_path(location: str) -> str:
    """Always with a scheme. Hadoop would look for a bare path in `fs.defaultFS`, which on a cluster is HDFS."""
    return re.sub("^s3://", "s3a://", location) if "://" in location else f"file://{Path(location).absolute()}"


def read_parquet(spark: SparkSession, schema: pa.Schema, folder: str) -> DataFrame:
    return spark.read.schema(spark_schema(schema)).parquet(spark_path(folder))


def no_rows(spark: SparkSession, schema: pa.Schema) -> DataFrame:
    """The optimiser knows that this is empty, and so drops any join with it."""
    return (
        spark.range(1)
        .select([F.lit(None).cast(field.dataType).alias(field.name) for field in spark_schema(schema)])
        .limit(0)
    )


def checkpoint(frame: DataFrame) -> DataFrame:
    """Compute a frame now, and cut off its plan. On a cluster it goes to the lake, where it outlives any executor."""
    context = frame.sparkSession.sparkContext
    return frame.localCheckpoint() if is_local(context.master) or not context.getCheckpointDir() else frame.checkpoint()


def broadcast_if_small(keys: DataFrame, rows: int, row_bytes: int = 64) -> DataFrame:
    """For a join with text: sending the keys to every task, where they fit, saves shuffling the text."""
    return F.broadcast(keys) if rows * row_bytes <= MAX_BROADCAST_BYTES else keys


@contextmanager
def persist(frame: DataFrame) -> Iterator[DataFrame]:
    """Compute a frame once, for several uses."""
    # A serialised partition would be read back from disk in one piece, however large.
    frame.persist(StorageLevel.MEMORY_AND_DISK_DESER)
    try:
        yield frame
    finally:
        frame.unpersist()


class Tables:
    def __init__(self, spark: SparkSession, lake: Lake) -> None:
        self.spark, self.lake = spark, lake
        if lake.is_writing and not lake.state.number:
            # The state comes before the first table, so that tables without one always mean that it was lost.
            lake.publish()

    def read(self, name: str, version: int | None = None) -> DataFrame:
        version = self.lake.versions()[name] if version is None else version
        return (
            self.spark.read.format("delta").option("versionAsOf", version).load(spark_path(self.lake.table_path(name)))
        )

    def read_or_empty(self, name: str, schema: pa.Schema) -> DataFrame:
        return self.read(name) if name in self.lake.versions() else no_rows(self.spark, schema)

    def read_latest(self, name: str) -> DataFrame:
        """The table with what this stage has written but not yet published."""
        return self.read(name, self.lake.latest_version(name))

    def overwrite(self, name: str, rows: DataFrame) -> None:
        self._write(name, rows, "overwrite")

    def append(self, name: str, rows: DataFrame, schema: pa.Schema) -> None:
        self._write(name, rows.select(schema.names), "append")

    def delete(self, name: str, keys: DataFrame) -> None:
        """Delete the rows that equal one of `keys` in its columns."""
        equal = " AND ".join(f"target.{column} = gone.{column}" for column in keys.columns)
        self.spark.sql(
            f"MERGE INTO {self._identifier(name)} target USING {{keys}} gone ON {equal} WHEN MATCHED THEN DELETE",
            keys=keys,
        )

    def optimize(self, name: str) -> None:
        self.spark.sql(f"OPTIMIZE {self._identifier(name)}")

    def discard_unpublished(self, name: str) -> None:
        """Undo what a killed stage committed, before adding to a table. Its files stay, as an earlier version."""
        published, latest = self.lake.state.tables.get(name), self.lake.latest_version(name)
        if published == latest:
            return
        if published is None:
            self.spark.sql(f"DELETE FROM {self._identifier(name)}")
        elif latest is None or latest < published:
            raise NewsmillError(f"{self.lake.table_path(name)} lacks its version {published}. Restore that folder.")
        else:
            self.spark.sql(f"RESTORE TABLE {self._identifier(name)} TO VERSION AS OF {published}")

    def _write(self, name: str, rows: DataFrame, mode: str) -> None:
        writer = rows.write.format("delta").mode(mode).option("maxRecordsPerFile", ROWS_PER_FILE)
        # Delta would forget versions after 30 days, and with them those that datasets cite.
        writer = writer.option("delta.enableExpiredLogCleanup", "false") if mode == "overwrite" else writer
        writer = writer.option("overwriteSchema" if mode == "overwrite" else "mergeSchema", True)
        writer.save(spark_path(self.lake.table_path(name)))

    def _identifier(self, name: str) -> str:
        return f"delta.`{spark_path(self.lake.table_path(name))}`"
