"""A read-only query on the published tables, and writing its result."""

import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import nullcontext
from pathlib import Path
from typing import TextIO

import pyarrow as pa
import pyarrow.parquet as pq
from pyspark.errors import AnalysisException
from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import to_arrow_schema
from tabulate import tabulate

from newsmill.errors import NewsmillError
from newsmill.io.atomic import new_file, new_text_file
from newsmill.io.printing import LINE_SEPARATORS, printable
from newsmill.io.spreadsheets import write_csv
from newsmill.pipeline.reader import OpenLake
from newsmill.pipeline.workspace import Workspace

SHOWN_ROWS = 200
SHOWN_WIDTH = 100
JSON_OPTIONS = {"ignoreNullFields": "false", "timestampNTZFormat": "yyyy-MM-dd'T'HH:mm:ss"}
FORMATS_BY_SUFFIX = {".csv": "csv", ".json": "json", ".jsonl": "json", ".parquet": "parquet"}


def run_query(work: Workspace, text: str, versions: Mapping[str, int]) -> DataFrame:
    """The tables that the query names become temporary views of the session."""
    spark, lake = work.tables().spark, OpenLake(work.lake.location)
    # Opening a table takes a second or so, and most queries name one or two.
    for name in lake.tables.keys() & set(re.findall(r"\w+", text.lower())) | versions.keys():
        lake.frame(name, versions.get(name), spark).createOrReplaceTempView(name)
    try:
        if not re.match(r"\s*(describe|desc|explain)\s", text, re.IGNORECASE):
            # Spark runs a statement such as DELETE as soon as it sees it. This parser accepts queries alone.
            spark._jsparkSession.sessionState().sqlParser().parseQuery(text.rstrip("; \n"))
        return spark.sql(text)
    except AnalysisException as error:
        cause = str(error).strip().splitlines()[0]
        raise NewsmillError(f"{cause} `sql` takes one SELECT on the tables {', '.join(lake.tables)}.") from error


def write_result(result: DataFrame, style: str | None, output: str | None) -> None:
    """To a new file, or else to standard output."""
    style = style or FORMATS_BY_SUFFIX.get(Path(output or "").suffix.lower(), "csv" if output else "table")
    if style not in ("table", *FORMATS_BY_SUFFIX.values()):
        raise NewsmillError(f"The format must be table, csv, json or parquet, not {style!r}.")
    if style != "parquet":
        with new_text_file(output) if output else nullcontext(sys.stdout) as file:
            return {"table": _write_table, "csv": _write_csv, "json": _write_json}[style](result, file)
    if not output:
        raise NewsmillError("Parquet goes to a file. Name one with --output.")
    with new_file(output) as path:
        return _write_parquet(result, path)


def _write_json(result: DataFrame, file: TextIO) -> None:
    for [line] in result.select(F.to_json(F.struct("*"), JSON_OPTIONS)).toLocalIterator(prefetchPartitions=True):
        print(line.translate(LINE_SEPARATORS), file=file)


def _write_csv(result: DataFrame, file: TextIO) -> None:
    write_csv(file, result.columns, _as_text(result).toLocalIterator(prefetchPartitions=True))


def _write_table(result: DataFrame, file: TextIO) -> None:
    rows = _as_text(result).take(SHOWN_ROWS + 1)
    cells = [["NULL" if value is None else printable(value, SHOWN_WIDTH) for value in row] for row in rows[:SHOWN_ROWS]]
    print(tabulate(cells, result.columns, disable_numparse=True), file=file)
    if len(rows) > SHOWN_ROWS:
        print(f"These are the first {SHOWN_ROWS} rows. The other formats have all of them, uncut.", file=sys.stderr)


def _write_parquet(result: DataFrame, path: Path) -> None:
    """Through the driver, a batch at a time, because the executors may not see the file."""

    def pack(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            yield pa.record_batch({"batch": [batch.cast(schema).serialize().to_pybytes()]})

    schema = to_arrow_schema(result.schema)
    with pq.ParquetWriter(path, schema) as writer:
        for [packed] in result.mapInArrow(pack, "batch binary").toLocalIterator():
            writer.write_batch(pa.ipc.read_record_batch(pa.py_buffer(packed), schema))


def _as_text(result: DataFrame) -> DataFrame:
    """Spark formats the values, so that times do not pass through this machine's time zone."""
    numbered = result.toDF(*map(str, range(len(result.columns))))
    return numbered.select([F.col(name).cast("string") for name in numbered.columns])
