"""The `files` table: which files the lake has read, with what settings, and what was in them."""

from collections import Counter
from collections.abc import Collection, Iterable

import pyarrow as pa
from pydantic import BaseModel, Field

from newsmill.hashing import fingerprint
from newsmill.io.files import InputFile
from newsmill.lake import schemas
from newsmill.lake.lake import Lake
from newsmill.lake.state import StageRecord
from newsmill.recipe.model import Recipe
from newsmill.stages import STAGES

FIRST_MEASUREMENTS = 8
"""Every lake has this many. Later ones count as settings, so that a lake reads its files again to get them."""
UNFINISHED = "unfinished"
"""In place of the settings of a file whose download broke off."""


class ReadFile(BaseModel):
    path: str
    size: int
    stamp: str
    import_options: str | None = None
    """None for an archive."""
    settings: str
    records: int
    """Those of its last reading, and the pages that stay from earlier ones."""
    skipped: dict[str, int] = Field(default={})

    def is_current(self, file: InputFile, settings: str) -> bool:
        return (self.stamp, self.settings) == (file.stamp, settings)


def reading_settings(recipe: Recipe, import_options: str | None = None) -> str:
    """A fingerprint of the settings that shape a file's rows in `pages`."""
    stage, later_measurements = STAGES["ingest"], list(schemas.MEASUREMENTS)[FIRST_MEASUREMENTS:]
    shaping = recipe.values_of(stage.sections)
    text = shaping.pop("text")
    if import_options:
        sites = [(site.source, site.hosts, site.timezone) for site in recipe.sites]
        return fingerprint(stage.revision, recipe.timezone, text, sites, import_options, *later_measurements)
    for site in shaping["sites"]:
        del site["names"], site["everyday_names"]
    return fingerprint(stage.revision, text, shaping, *later_measurements)


def read_files(lake: Lake) -> dict[str, ReadFile]:
    files = (ReadFile.model_validate(row | {"path": lake.locate(row["path"])}) for row in lake.read_rows("files"))
    return {file.path: file for file in files}


def write_files(lake: Lake, files: dict[str, ReadFile]) -> None:
    rows = [file.model_dump() | {"path": lake.stored_name(file.path)} for file in files.values()]
    lake.write_rows("files", pa.Table.from_pylist(rows, schemas.FILES))


def publish_pages(
    lake: Lake,
    newly_read: Iterable[ReadFile],
    *,
    forgotten: Collection[str] = (),
    with_repeats: bool = False,
) -> None:
    """`forgotten` are the earlier paths of renamed files."""
    files = {path: file for path, file in read_files(lake).items() if path not in forgotten}
    files |= {file.path: file for file in newly_read}
    write_files(lake, files)
    records = sum(file.records for file in files.values())
    skipped = sum((Counter(file.skipped) for file in files.values()), Counter[str]())
    pages = lake.arrow_dataset("pages", lake.latest_version("pages")).count_rows()
    skipped["repeated"] = records - skipped.total() - pages
    unfinished = sum(file.settings == UNFINISHED for file in files.values())
    summary = {
        "files": len(files),
        "unfinished_files": unfinished,
        "records": records,
        "skipped": dict((+skipped).most_common()),
        "pages": pages,
    }
    repeats = ["repeats"] if with_repeats and lake.latest_version("repeats") is not None else []
    lake.publish("pages", "files", *repeats, stages={"ingest": StageRecord(inputs="", summary=summary)})
