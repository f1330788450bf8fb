"""Importing a table that a program holds. The lake keeps a copy, which it reads again when the recipe changes."""

import hashlib
import re
from typing import TYPE_CHECKING, Any

import pyarrow.parquet as pq

from newsmill.errors import NewsmillError
from newsmill.io.tables.in_memory import arrow_batches, is_spark_frame
from newsmill.lake.sources import read_files
from newsmill.pipeline.ingesting import import_files
from newsmill.pipeline.workspace import Workspace
from newsmill.udfs.imported_articles import ImportOptions

if TYPE_CHECKING:
    from pyspark.sql import DataFrame

FOLDER = "imports"
DRAFT, REPLACED = f"{FOLDER}/_draft", f"{FOLDER}/_replaced"


def import_table(work: Workspace, table: Any, name: str | None, options: ImportOptions) -> None:
    """Without a name the copy is named after its rows, so it replaces no other table."""
    if name is not None and not re.fullmatch(r"[^\W_][\w-]*", name):
        raise NewsmillError(f"A table's name is made of letters, digits, - and _, unlike {name!r}.")
    lake = work.lake
    with work.writing():
        for leftover in (DRAFT, REPLACED):
            lake.remove(leftover)
        lake.fs.makedirs(lake.path(DRAFT), exist_ok=True)
        digest = _write_spark(work, table) if is_spark_frame(table) else _write_arrow(work, table)
        stored = f"{FOLDER}/{name or digest}"
        if not name and lake.path(stored) in read_files(lake) and lake.fs.exists(lake.path(stored)):
            lake.remove(DRAFT)
            return import_files(work, [lake.path(stored)], options)
        _move(work, stored, REPLACED)
        _move(work, DRAFT, stored)
        try:
            import_files(work, [lake.path(stored)], options)
        except Exception:
            # A table that cannot be read must not take the place of one that could.
            lake.remove(stored)
            _move(work, REPLACED, stored)
            raise
        return lake.remove(REPLACED)


def _write_arrow(work: Workspace, table: Any) -> str:
    path, batches = work.lake.path(DRAFT, "rows.parquet"), arrow_batches(table)
    with work.lake.fs.open(path, "wb") as file, pq.ParquetWriter(file, batches.schema) as writer:
        for batch in batches:
            writer.write_batch(batch)
    with work.lake.fs.open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:12]


def _write_spark(work: Workspace, frame: "DataFrame") -> str:
    from newsmill.jobs.ingest.user_frames import with_times_as_shown, write_frame

    # Before newsmill sets the session's time zone.
    frame = frame if work.recipe.timezone else with_times_as_shown(frame)
    work.tables(is_large=True)
    return write_frame(frame, work.lake.path(DRAFT))


def _move(work: Workspace, source: str, target: str) -> None:
    lake = work.lake
    lake.fs.invalidate_cache()
    if lake.fs.exists(lake.path(source)):
        lake.fs.mv(lake.path(source), lake.path(target), recursive=True)
