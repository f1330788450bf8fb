"""Brings a lake of an earlier format up to date before anything is added to it. Reading needs no migration."""

import re
from collections import Counter
from datetime import UTC, datetime

import pyarrow.compute as pc

from newsmill.lake import datasets
from newsmill.lake.lake import Lake
from newsmill.lake.sources import read_files, write_files
from newsmill.lake.state import FORMAT_VERSION

CRAWLS_WITHOUT_STATUS = ("CC-MAIN-2015-06", "CC-MAIN-2015-11")
"""Formats 1 and 2 recorded them as having no captures."""
TRUSTED_TRUNCATION_UNTIL = datetime(2018, 8, 1, tzinfo=UTC)
"""Formats 1 and 2 took `WARC-Truncated` at its word in earlier captures too."""


def upgrade(lake: Lake) -> None:
    if lake.state.format == FORMAT_VERSION:
        return
    with lake.writing():
        _record_what_datasets_cite(lake)
        if discovered := lake.state.stages.get("discover"):
            discovered.summary |= {crawl: {} for crawl in CRAWLS_WITHOUT_STATUS if crawl in discovered.summary}
        tables = ["files"] if _mark_files_to_read_again(lake) else []
        lake.publish(*tables, format=FORMAT_VERSION)


def _record_what_datasets_cite(lake: Lake) -> None:
    """Only their cards said so. If a card was edited, every version that the dataset may be from is kept."""
    for version in datasets.written_versions(lake):
        if datasets.cited_by(lake, version) is None:
            card = lake.fs.cat_file(lake.path("datasets", version, datasets.CARD)).decode(errors="replace")
            named = [int(number) for number in re.findall(r"from version (\d+) of the Delta", card)]
            datasets.record_origin(lake, version, named or datasets.all_article_versions(lake))


def _mark_files_to_read_again(lake: Lake) -> bool:
    """Those with pages wrongly refused as truncated, and those whose repeated rows were counted but not kept."""
    if not ("pages" in lake.state.tables and (files := read_files(lake))):
        return False
    refused = (pc.field("problem") == "truncated") & (pc.field("captured_at") < TRUSTED_TRUNCATION_UNTIL)
    pages, refusals = _pages_by_file(lake, None), _pages_by_file(lake, refused)
    marked = {
        path: file.model_copy(update={"settings": ""})
        for path, file in files.items()
        if refusals[path] or pages[path] < file.records - sum(file.skipped.values())
    }
    if marked:
        write_files(lake, files | marked)
    return bool(marked)


def _pages_by_file(lake: Lake, where: pc.Expression | None) -> Counter[str]:
    counts = Counter[str]()
    for batch in lake.arrow_dataset("pages").to_batches(["input_file"], where):
        for group in batch["input_file"].drop_null().value_counts().to_pylist():
            counts[lake.locate(group["values"])] += group["counts"]
    return counts
