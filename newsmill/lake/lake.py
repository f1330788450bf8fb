"""A lake: where its parts lie, and how a stage publishes its result."""

import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.dataset as ds
import pyarrow.parquet as pq
from deltalake import DeltaTable, write_deltalake
from pyarrow.fs import LocalFileSystem, SubTreeFileSystem

from newsmill.errors import NewsmillError
from newsmill.io import s3
from newsmill.io.files import filesystem, is_s3, replace_local_file
from newsmill.lake.lease import Lease
from newsmill.lake.state import StageRecord, State
from newsmill.lake.state_files import KEPT_COPIES, STATE_FILE, StateFiles, copy_name
from newsmill.progress import progress_bar

REPORT = "report.html"
STAGING, CHECKPOINTS = "_staging", "_checkpoints"
STAGED_ROWS = f"{STAGING}/rows.parquet"
UNPINNED_TABLES = ("fetches", "metrics", "signatures", "annotations")
"""Each commit to these is complete in itself, so it needs no publishing."""
SCHEMES = ("file", "s3", "s3a", "hdfs")
UNUSABLE_IN_PATH = re.compile(r"[][{}*?|`]")


class Lake:
    def __init__(self, location: str) -> None:
        scheme, has_scheme, _ = location.partition("://")
        if has_scheme and scheme not in SCHEMES:
            raise NewsmillError(f"A lake cannot be at {scheme}://. Give a local or mounted folder, s3:// or hdfs://.")
        self.fs, self._root = filesystem(location)
        self.is_local = "file" in self.fs.protocol
        self.location = self._root if self.is_local else location.rstrip("/").replace("s3a://", "s3://")
        if unusable := UNUSABLE_IN_PATH.search(self.location):
            raise NewsmillError(f"Spark and Delta cannot use a path with {unusable[0]!r} in it: {self.location}")
        self.state_files = StateFiles(self.fs, self.location)
        self.state, is_from_copy = self._read_state()
        if is_from_copy:
            print(f"{self.path(STATE_FILE)} is missing, damaged or old, so its newest copy is used.", file=sys.stderr)
        self._lease: Lease | None = None

    @classmethod
    def existing(cls, location: str) -> "Lake":
        lake = cls(location)
        if not lake.versions():
            raise NewsmillError(f"There is no lake at {location}. Start one with `newsmill run` or `newsmill import`.")
        return lake

    def path(self, *parts: str) -> str:
        """An address that Spark, delta-rs and `self.fs` all accept."""
        return "/".join((self.location, *parts))

    def stored_name(self, path: str) -> str:
        """Tables name the lake's own files relative to it, so that it can be moved."""
        return path.removeprefix(f"{self.location}/")

    def locate(self, stored_name: str) -> str:
        return stored_name if stored_name.startswith("/") or "://" in stored_name else self.path(stored_name)

    def table_path(self, name: str) -> str:
        return self.path("tables", name)

    def latest_version(self, table: str) -> int | None:
        """The table's newest commit, which is ahead of the published one if a stage was killed."""
        log = f"{self.table_path(table)}/_delta_log"
        self.fs.invalidate_cache()
        names = [path.rpartition("/")[2] for path in self.fs.ls(log, detail=False)] if self.fs.exists(log) else []
        return max((int(name[:20]) for name in names if name[:20].isdigit() and name[20:] == ".json"), default=None)

    def versions(self) -> dict[str, int]:
        """Every table that readers can see."""
        latest = {table: self.latest_version(table) for table in UNPINNED_TABLES}
        return self.state.tables | {table: version for table, version in latest.items() if version is not None}

    def delta_options(self) -> dict[str, str] | None:
        """What delta-rs needs to reach the lake. It may hold credentials that end within minutes."""
        return s3.delta_options(self.location) if is_s3(self.location) else None

    def delta_table(self, table: str, version: int | None = None) -> DeltaTable:
        """Without a version, at its newest commit."""
        return DeltaTable(self.table_path(table), version=version, storage_options=self.delta_options())

    def arrow_dataset(self, table: str, version: int | None = None) -> ds.Dataset:
        # A file system in Python, such as delta-rs's own, is called from Arrow's threads, which can abort or hang the
        # process at exit. So Arrow's are used where it has one.
        if self.is_local:
            fs = LocalFileSystem()
        elif is_s3(self.location):
            fs = s3.arrow_filesystem(self.location)
        else:
            from newsmill.io import hdfs

            fs = hdfs.arrow_filesystem(self.fs)
        published = self.delta_table(table, self.versions()[table] if version is None else version)
        return published.to_pyarrow_dataset(
            filesystem=SubTreeFileSystem(f"{self._root.rstrip('/')}/tables/{table}", fs)
        )

    def read_rows(
        self, table: str, where: pc.Expression | None = None, columns: list[str] | None = None
    ) -> list[dict[str, Any]]:
        """A few rows of a published table, without Spark."""
        if table not in self.versions():
            return []
        rows: list[dict[str, Any]] = (
            self.arrow_dataset(table).to_table(columns, where).to_pylist(maps_as_pydicts="strict")
        )
        return rows

    def stage_rows(self, batches: Iterable[pa.RecordBatch], schema: pa.Schema) -> int:
        """Put rows that the driver reads where Spark's tasks can get them. Returns their number."""
        self.remove(STAGING)
        self.fs.makedirs(self.path(STAGING), exist_ok=True)
        with (
            self.fs.open(self.path(STAGED_ROWS), "wb") as target,
            pq.ParquetWriter(target, schema, use_dictionary=False, write_statistics=False) as writer,
            progress_bar("read", None, " rows") as bar,
        ):
            for batch in batches:
                writer.write_batch(batch)
                bar.update(len(batch))
            return int(bar.n)

    def write_rows(self, table: str, rows: pa.Table, replacing: str | None = None) -> None:
        """Overwrite a small table, or the part of it that matches `replacing`, without Spark."""
        write_deltalake(
            self.table_path(table),
            rows,
            mode="overwrite",
            schema_mode=None if replacing else "overwrite",
            predicate=replacing,
            storage_options=self.delta_options(),
        )

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Hold the lease. Nested uses share it."""
        if self._lease:
            yield
            return
        self.fs.invalidate_cache()
        self.fs.makedirs(self._root, exist_ok=True)
        lease = Lease(self.fs, self.path("lease.json"))
        with lease.held():
            self.state, is_from_copy = self._read_state()
            self._lease = lease
            try:
                if is_from_copy:
                    self.replace_file(STATE_FILE, self.state.model_dump_json(indent=1).encode())
                yield
            finally:
                self._lease = None
                self.remove(CHECKPOINTS)

    @property
    def is_writing(self) -> bool:
        return self._lease is not None

    def publish(self, *tables: str, stages: dict[str, StageRecord] | None = None, **changes: Any) -> None:
        """Make the newest commits of these tables, and the other changes, visible in one step."""
        assert self._lease, "publish() needs writing()"
        state = self.state.model_copy(
            update={
                "number": self.state.number + 1,
                "tables": self.state.tables | {table: self.latest_version(table) for table in tables},
                "stages": self.state.stages | (stages or {}),
                **changes,
            }
        )
        self._lease.require()
        # The copy goes first, so that the newest one never lags behind what was published.
        for name in (copy_name(state.number), STATE_FILE):
            self.replace_file(name, state.model_dump_json(indent=1).encode())
        self.state = state
        if state.number > KEPT_COPIES:
            self.remove(copy_name(state.number - KEPT_COPIES))

    def replace_file(self, name: str, content: bytes) -> None:
        """Readers see the old content or the new, never a part."""
        if self.is_local:
            replace_local_file(Path(self.path(name)), content)
        else:
            self.fs.pipe_file(self.path(name), content)

    def remove(self, *parts: str) -> None:
        self.fs.invalidate_cache()
        if self.fs.exists(self.path(*parts)):
            self.fs.rm(self.path(*parts), recursive=True)

    def _read_state(self) -> tuple[State, bool]:
        return self.state_files.newest()
