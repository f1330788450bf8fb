"""Rows to Arrow, a batch at a time."""

from collections.abc import Iterable, Iterator
from itertools import islice

import pyarrow as pa

from newsmill.rows import Row

ROWS_WITH_TEXT = 200


def batches(rows: Iterable[Row], schema: pa.Schema, size: int = ROWS_WITH_TEXT) -> Iterator[pa.RecordBatch]:
    remaining = iter(rows)
    while batch := list(islice(remaining, size)):
        yield pa.RecordBatch.from_pylist(batch, schema)
