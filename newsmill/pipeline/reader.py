"""A lake's published tables and runs, for your own Spark session or notebook."""

from typing import TYPE_CHECKING

import pyarrow.dataset as ds

from newsmill.errors import NewsmillError
from newsmill.lake.lake import Lake
from newsmill.lake.runs import RunResult, stored_results

if TYPE_CHECKING:
    from pyspark.sql import DataFrame, SparkSession


class OpenLake:
    """Reads see the lake as it was published when it was opened. Nothing here writes."""

    def __init__(self, location: object) -> None:
        self._lake = Lake.existing(str(location))

    @property
    def tables(self) -> dict[str, int]:
        """Each table's published version."""
        return self._lake.versions()

    @property
    def dataset(self) -> str | None:
        """The current dataset's folder."""
        return self._lake.state.dataset and self._lake.path("datasets", self._lake.state.dataset)

    def runs(self) -> list[RunResult]:
        return stored_results(self._lake)

    def arrow(self, table: str, version: int | None = None) -> ds.Dataset:
        """Without Spark. pandas, Polars and DuckDB all read the result."""
        return self._lake.arrow_dataset(table, self._checked(table, version))

    def frame(self, table: str, version: int | None = None, spark: "SparkSession | None" = None) -> "DataFrame":
        """In your session, which must have Delta, and whose settings stay. Without one, a session is started."""
        from pyspark.sql import SparkSession

        from newsmill.spark.needs import needed_jars
        from newsmill.spark.session import start_spark
        from newsmill.spark.tables import Tables

        spark = spark or SparkSession.getActiveSession() or start_spark(jars=needed_jars([self._lake.location]))
        return Tables(spark, self._lake).read(table, self._checked(table, version))

    def register(self, spark: "SparkSession | None" = None) -> None:
        """Makes each table a temporary view of its own name."""
        for table in self.tables:
            self.frame(table, spark=spark).createOrReplaceTempView(table)

    def _checked(self, table: str, version: int | None) -> int:
        if table not in (tables := self.tables):
            raise NewsmillError(f"The lake has no table {table!r}. It has: {', '.join(tables)}.")
        if version is not None and not 0 <= version <= tables[table]:
            raise NewsmillError(f"The table {table} has the versions 0 to {tables[table]}.")
        return tables[table] if version is None else version


def open_lake(location: object) -> OpenLake:
    """A lake's tables and runs, for your own Spark session or notebook."""
    return OpenLake(location)
