"""The append-only `fetches` table, and the segments that it vouches for."""

import threading
from datetime import UTC, datetime
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from deltalake import DeltaTable, write_deltalake

from newsmill.lake import schemas
from newsmill.lake.lake import Lake

SEGMENTS = "raw/segments"


class FetchLog:
    """Each append is one atomic commit, and reads nothing that was written before."""

    def __init__(self, lake: Lake) -> None:
        lake.fs.makedirs(lake.path(SEGMENTS), exist_ok=True)
        self._lake, self._options = lake, lake.delta_options()
        self._table = DeltaTable.create(
            lake.table_path("fetches"), schemas.FETCHES, mode="ignore", storage_options=self._options
        )
        self._lock = threading.Lock()

    def append(self, outcomes: list[dict[str, Any]]) -> None:
        now = {"fetched_at": datetime.now(UTC)}
        rows = pa.Table.from_pylist([outcome | now for outcome in outcomes], schemas.FETCHES)
        with self._lock:
            # A download outlasts temporary credentials.
            if (options := self._lake.delta_options()) != self._options:
                self._table, self._options = self._lake.delta_table("fetches"), options
            write_deltalake(self._table, rows, mode="append")


def committed_segments(lake: Lake) -> list[str]:
    """A segment that a killed job wrote but never recorded is not among them."""
    if "fetches" not in lake.versions():
        return []
    batches = lake.arrow_dataset("fetches").to_batches(["segment"], pc.field("segment").is_valid())
    return sorted({lake.path(segment) for batch in batches for segment in batch["segment"].unique().to_pylist()})
