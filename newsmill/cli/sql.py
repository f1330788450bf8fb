"""`newsmill sql`: a read-only query on the published tables."""

import re
import sys

from pyspark.errors import AnalysisException
from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from tabulate import tabulate

from newsmill.cli.output import LINE_SEPARATORS, printable
from newsmill.errors import NewsmillError
from newsmill.spark.tables import Tables

SHOWN_ROWS = 200
SHOWN_WIDTH = 100
JSON_OPTIONS = {"ignoreNullFields": "false", "timestampNTZFormat": "yyyy-MM-dd'T'HH:mm:ss"}


def print_query(tables: Tables, query: str, *, as_json: bool) -> None:
    result = _query(tables, query)
    if as_json:
        for [line] in result.select(F.to_json(F.struct("*"), JSON_OPTIONS)).toLocalIterator(prefetchPartitions=True):
            print(line.translate(LINE_SEPARATORS))
        return
    # Spark formats the values, so that times do not pass through this machine's time zone.
    numbered = result.toDF(*map(str, range(len(result.columns))))
    rows = numbered.select([F.col(name).cast("string") for name in numbered.columns]).take(SHOWN_ROWS + 1)
    cells = [["NULL" if value is None else printable(value, SHOWN_WIDTH) for value in row] for row in rows[:SHOWN_ROWS]]
    print(tabulate(cells, result.columns, disable_numparse=True))
    if len(rows) > SHOWN_ROWS:
        print(f"These are the first {SHOWN_ROWS} rows. --json prints all of them, uncut.", file=sys.stderr)


def _query(tables: Tables, query: str) -> DataFrame:
    names = tables.lake.versions()
    # Opening a table takes a second or so, and most queries name one or two.
    for name in names.keys() & set(re.findall(r"\w+", query.lower())):
        tables.read(name).createOrReplaceTempView(name)
    try:
        if not re.match(r"\s*(describe|desc|explain)\s", query, re.IGNORECASE):
            # Spark runs a statement such as DELETE as soon as it sees it. This parser accepts queries alone.
            tables.spark._jsparkSession.sessionState().sqlParser().parseQuery(query.rstrip("; \n"))
        return tables.spark.sql(query)
    except AnalysisException as error:
        cause = str(error).strip().splitlines()[0]
        raise NewsmillError(f"{cause} `sql` takes one SELECT on the tables {', '.join(names)}.") from error
