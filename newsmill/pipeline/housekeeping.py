"""`compact`: merges small files, and deletes what no published table or dataset needs."""

from typing import Any

from newsmill.lake import datasets
from newsmill.lake.freshness import has_same_inputs, stage_inputs
from newsmill.lake.lake import CHECKPOINTS, STAGING, UNPINNED_TABLES
from newsmill.pipeline.workspace import Workspace

GROWING_TABLES = ("captures", "fetches", "pages", "repeats", "signatures")
"""The others are written whole each time."""


def compact(work: Workspace, keep_hours: int) -> dict[str, Any]:
    lake = work.lake
    with work.writing():
        before, tables = _files(work), work.tables()
        was_curated = has_same_inputs("curate", lake.state, work.recipe)
        merged = [name for name in GROWING_TABLES if name in lake.versions()]
        pinned = [name for name in merged if name not in UNPINNED_TABLES]
        for name in merged:
            if name in pinned:
                tables.discard_unpublished(name)
            tables.optimize(name)
        # The rows are the same under new version numbers, so what was up to date stays so.
        after = lake.state.tables | {name: lake.latest_version(name) or 0 for name in pinned}
        restamped = {"inputs": stage_inputs("curate", after, work.recipe)}
        lake.publish(
            *pinned, stages={"curate": lake.state.stages["curate"].model_copy(update=restamped)} if was_curated else {}
        )

        cited = datasets.cited_versions(lake)
        for name, published in lake.versions().items():
            kept = sorted({published, *(cited if name == "articles" else ())})
            lake.delta_table(name).vacuum(
                keep_hours, dry_run=False, enforce_retention_duration=False, full=True, keep_versions=kept
            )
        for leftover in (STAGING, CHECKPOINTS):
            lake.remove(leftover)
        return {
            "files_before": len(before),
            "bytes_before": sum(before),
            "files": len(now := _files(work)),
            "bytes": sum(now),
        }


def _files(work: Workspace) -> list[int]:
    work.lake.fs.invalidate_cache()
    found = work.lake.fs.find(work.lake.path("tables"), detail=True)
    return [info["size"] for name, info in found.items() if name.endswith(".parquet") and "_delta_log" not in name]
