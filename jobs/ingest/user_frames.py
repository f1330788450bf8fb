"""Saves a DataFrame of the user's as Parquet, from where it is imported like any folder."""

from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import TimestampType

from newsmill.hashing import fingerprint
from newsmill.spark.tables import spark_path


def with_times_as_shown(frame: DataFrame) -> DataFrame:
    """Parquet would hold each time in UTC, and so move some to another day than the user's session shows."""
    times = [field.name for field in frame.schema if isinstance(field.dataType, TimestampType)]
    return frame.withColumns({name: frame[f"`{name}`"].cast("timestamp_ntz") for name in times})


def write_frame(frame: DataFrame, folder: str) -> str:
    """Returns a digest of the rows, whatever their order."""
    frame.write.parquet(spark_path(folder), mode="overwrite")
    # A sum, because equal rows would cancel out in an exclusive or.
    row_hash = F.xxhash64(F.to_json(F.struct("*"))).cast("decimal(38, 0)")
    [[total]] = frame.sparkSession.read.parquet(spark_path(folder)).agg(F.sum(row_hash)).collect()
    return fingerprint(total)[:12]
