"""The `files` table: which files the lake has read, with what settings, and what was in them."""

from collections import Counter
from collections.abc import Iterable

import pyarrow as pa
from pydantic import BaseModel, Field

from newsmill.files import InputFile
from newsmill.hashing import fingerprint
from newsmill.lake import schemas
from newsmill.lake.lake import Lake
from newsmill.lake.state import StageRecord
from newsmill.recipe.model import Recipe

READER_REVISION = 1
"""Raise it when the code gives different `pages` for the same files and recipe; lakes then read their files again."""
UNFINISHED = "unfinished"
"""In place of the settings of a file whose download broke off. It is read again when it is next named."""


class ReadFile(BaseModel):
    path: str
    size: int
    stamp: str
    import_options: str | None = None
    """None for an archive."""
    settings: str
    records: int
    skipped: dict[str, int] = Field(default={})

    def is_current(self, file: InputFile, settings: str) -> bool:
        return (self.stamp, self.settings) == (file.stamp, settings)


def reading_settings(recipe: Recipe, import_options: str | None = None) -> str:
    """A fingerprint of the settings that shape a file's rows in `pages`."""
    if import_options:
        sites = [(site.source, site.hosts, site.timezone) for site in recipe.sites]
        return fingerprint(READER_REVISION, recipe.timezone, recipe.text.tokenizer, sites, import_options)
    shaping = recipe.model_dump(
        mode="json",
        include={"sites", "other_hosts", "language", "timezone"},
        exclude={"sites": {"__all__": {"names", "everyday_names"}}},
    )
    return fingerprint(READER_REVISION, recipe.text.tokenizer, shaping)


def read_files(lake: Lake) -> dict[str, ReadFile]:
    files = (ReadFile.model_validate(row | {"path": lake.locate(row["path"])}) for row in lake.read_rows("files"))
    return {file.path: file for file in files}


def publish_pages(lake: Lake, newly_read: Iterable[ReadFile], pages: int) -> None:
    files = read_files(lake) | {file.path: file for file in newly_read}
    rows = [file.model_dump() | {"path": lake.stored_name(file.path)} for file in files.values()]
    lake.write_rows("files", pa.Table.from_pylist(rows, schemas.FILES))
    records = sum(file.records for file in files.values())
    skipped = sum((Counter(file.skipped) for file in files.values()), Counter[str]())
    skipped["repeated"] = records - skipped.total() - pages
    unfinished = sum(file.settings == UNFINISHED for file in files.values())
    summary = {
        "files": len(files),
        "unfinished_files": unfinished,
        "records": records,
        "skipped": dict((+skipped).most_common()),
        "pages": pages,
    }
    lake.publish("pages", "files", stages={"ingest": StageRecord(inputs="", summary=summary)})
