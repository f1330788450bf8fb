"""`discover`, `fetch` and `manifest`: the stages that talk to Common Crawl."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from newsmill.commoncrawl.catalogue import crawl_ids
from newsmill.commoncrawl.client import Client
from newsmill.errors import IncompleteDownloadError, NewsmillError
from newsmill.hashing import fingerprint
from newsmill.io.atomic import atomic_write
from newsmill.io.batching import batches
from newsmill.io.files import describe, filesystem
from newsmill.lake import schemas
from newsmill.lake.freshness import revision_of, stage_inputs
from newsmill.lake.lake import STAGING
from newsmill.lake.lookups import missing_lookups
from newsmill.lake.migrations import upgrade
from newsmill.lake.state import StageRecord
from newsmill.pipeline.workspace import Workspace
from newsmill.rows import Result

if TYPE_CHECKING:
    from pyspark.sql import DataFrame

    from newsmill.spark.tables import Tables

FEW_CRAWLS, FEW_RECORDS = 3, 100_000
"""Up to these, a look-up or a plan is small work."""


def downloads_by_default(work: Workspace) -> bool:
    """A lake that was filled from files or imports never starts a download of days unasked."""
    recipe, tables = work.recipe, work.lake.state.tables
    names_only_sites = recipe.other_hosts == "skip" and not (
        recipe.inputs or recipe.crawl.news_months or recipe.crawl.listings
    )
    return bool({"captures", "manifest"} & tables.keys()) or (names_only_sites and not tables)


def download(work: Workspace, manifests: Sequence[str] = (), *, dry_run: bool = False) -> Result:
    """Brings `fetch` up to date. A manifest says where its records lie, so a lake of manifests looks nothing up."""
    if manifests or "manifest" in work.lake.state.tables:
        work.done["discover"] = []
    else:
        # How many captures there will be to choose from is not yet known.
        work.expect_long_work()
    result: Result = work.bring_up_to_date("fetch", manifests=manifests, dry_run=dry_run)
    return result


def discover(work: Workspace) -> list[str]:
    """Returns the crawls in the recipe's range, having looked up what was missing."""
    recipe = work.recipe
    if recipe.other_hosts == "keep" or not recipe.sites:
        raise NewsmillError(f"Recipe {recipe.name} takes any site. Name those to look up: --set 'sites=[example.com]'.")
    crawls = crawl_ids(Client.alone(recipe.crawl), recipe)
    upgrade(work.lake)
    if missing := missing_lookups(work.lake, crawls, recipe):
        from newsmill.jobs.crawl import discover

        with work.writing():
            discover.run(work.tables(is_large=len(missing) > FEW_CRAWLS), missing, recipe)
    return crawls


def fetch(work: Workspace, manifests: Sequence[str] = (), *, dry_run: bool = False) -> Result:
    """Returns the plan and what came of it. Records that failed are the caller's to report."""
    lake, recipe = work.lake, work.recipe
    crawls = work.done["discover"]

    def inputs() -> str:
        return fingerprint(stage_inputs("fetch", lake.versions(), recipe), revision_of("fetch"), crawls)

    def publish(unfetched: int) -> None:
        lake.publish(
            stages={"fetch": StageRecord(inputs="" if unfetched else inputs(), summary={"unfetched": unfetched})}
        )

    result: Result = {"records": 0, "bytes": 0, "requests": 0, "hours": 0.0}
    if not manifests and "fetch" in lake.state.stages and lake.state.stages["fetch"].inputs == inputs():
        return result if dry_run else result | {"fetched": 0, "failures": {}}

    from newsmill.jobs.crawl import fetch

    with work.writing():
        try:
            listed = _stage_manifests(work, manifests)
            tables = work.tables(is_large=listed > FEW_RECORDS or len(crawls) > FEW_CRAWLS)
            manifest = None if crawls else _manifest(tables, has_new=bool(manifests), keep=not dry_run)
            plan = fetch.plan(tables, fetch.wanted_captures(tables, recipe, crawls, manifest))
            result |= vars(plan) | {"hours": plan.requests / recipe.crawl.requests_per_second / 3600}
            if dry_run:
                return result
            # Published first, so that `status` knows of the gap even if this process is killed.
            publish(plan.records)
            tally = fetch.run(tables, plan, recipe) if plan.records else fetch.Tally()
        finally:
            lake.remove(STAGING)
        publish(plan.records - tally.fetched)
    if tally.stop_reason:
        raise IncompleteDownloadError(tally.stop_reason)
    # A task that Spark lost takes its unsaved records with it.
    tally.failures["not_attempted"] = plan.records - tally.fetched - tally.failures.total()
    return result | {"fetched": tally.fetched, "failures": dict(+tally.failures)}


def require_complete(fetched: Result, result: Result | None = None) -> None:
    """`result` goes with the error."""
    if failures := fetched.get("failures"):
        causes = ", ".join(f"{count:,} {cause}" for cause, count in failures.items())
        error = IncompleteDownloadError(
            f"{sum(failures.values()):,} of {fetched['records']:,} records were not fetched ({causes}). "
            "The `fetches` table has the details. Run the command again to retry them or to try other captures."
        )
        error.result = result
        raise error


def write_manifest(work: Workspace, output: str | None) -> Result:
    from newsmill.jobs.crawl.manifest import manifest_lines

    work.bring_up_to_date("split")
    lines, count = manifest_lines(work.tables(), work.recipe), 0
    output = output or work.lake.path("manifest.jsonl")
    fs, path = filesystem(output)
    compression = "gzip" if path.endswith(".gz") else None
    # A manifest cut short would pass for a smaller dataset.
    with atomic_write(path, fs) as draft, fs.open(draft, "wb", compression=compression) as file:
        for line in lines:
            file.write(f"{line}\n".encode())
            count += 1
    return {"manifest": output, "records": count}


def _stage_manifests(work: Workspace, locations: Sequence[str]) -> int:
    """Check every line before Spark starts."""
    from newsmill.commoncrawl.manifests import read_manifest

    if not locations:
        return 0
    if missing := [location for location in locations if not describe(location)]:
        raise NewsmillError(f"There is no file {missing[0]}.")
    rows = (row for location in locations for row in read_manifest(location))
    if count := work.lake.stage_rows(batches(rows, schemas.MANIFEST, size=10_000), schemas.MANIFEST):
        return count
    raise NewsmillError(f"{locations[0]} lists no records.")


def _manifest(tables: "Tables", *, has_new: bool, keep: bool) -> "DataFrame":
    from newsmill.jobs.crawl.manifest import merged
    from newsmill.spark.tables import checkpoint, read_parquet

    manifest = tables.read_or_empty("manifest", schemas.MANIFEST)
    if not has_new:
        return manifest
    # The plan is written to the same staging folder, so the rows must not be read from there lazily.
    new = merged(manifest, read_parquet(tables.spark, schemas.MANIFEST, tables.lake.path(STAGING))).transform(
        checkpoint
    )
    if keep and not ("manifest" in tables.lake.state.tables and _same_rows(new, manifest)):
        tables.overwrite("manifest", new)
        tables.lake.publish("manifest")
    return new


def _same_rows(new: "DataFrame", old: "DataFrame") -> bool:
    from newsmill.jobs.dataset.split import content_version

    return content_version(new) == content_version(old)
