"""Tables that a program holds: pandas, Arrow, Polars, or anything else that Arrow can read."""

import sys
from typing import Any

import pyarrow as pa

from newsmill.errors import NewsmillError


def is_spark_frame(value: object) -> bool:
    return type(value).__module__.startswith("pyspark.sql")


def is_table(value: object) -> bool:
    return hasattr(value, "__arrow_c_stream__") and not is_spark_frame(value)


def arrow_batches(table: Any) -> pa.RecordBatchReader:
    """A pandas index is a column only if it has a name."""
    try:
        if (pandas := sys.modules.get("pandas")) and isinstance(table, pandas.DataFrame):
            has_own_index = any(name and name not in table.columns for name in table.index.names)
            table = pa.Table.from_pandas(table, preserve_index=has_own_index)
        return pa.RecordBatchReader.from_stream(table)
    except (pa.ArrowException, TypeError, ValueError) as error:
        raise NewsmillError(f"Cannot read the table. Each column must hold values of one type: {error}") from error
