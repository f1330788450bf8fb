"""`discover`, `fetch` and `manifest`: the stages that talk to Common Crawl."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from newsmill.io.batching import batches
from newsmill.cli.pipeline import Pipeline
from newsmill.commoncrawl.catalogue import crawl_ids
from newsmill.commoncrawl.client import Client
from newsmill.errors import IncompleteDownloadError, NewsmillError
from newsmill.io.files import describe, filesystem
from newsmill.hashing import fingerprint
from newsmill.lake import schemas
from newsmill.lake.lake import STAGING
from newsmill.lake.lookups import missing_lookups
from newsmill.lake.migrations import upgrade
from newsmill.lake.state import StageRecord

if TYPE_CHECKING:
    from pyspark.sql import DataFrame

    from newsmill.spark.tables import Tables


def downloads_by_default(pipeline: Pipeline) -> bool:
    """A lake that was filled from files or imports never starts a download of days unasked."""
    recipe, tables = pipeline.recipe, pipeline.lake.state.tables
    names_only_sites = recipe.other_hosts == "skip" and not (
        recipe.inputs or recipe.crawl.news_months or recipe.crawl.listings
    )
    return bool({"captures", "manifest"} & tables.keys()) or (names_only_sites and not tables)


def discover(pipeline: Pipeline) -> list[str]:
    """Returns the crawls in the recipe's range, having looked up what was missing."""
    recipe = pipeline.recipe
    if recipe.other_hosts == "keep" or not recipe.sites:
        raise NewsmillError(f"Recipe {recipe.name} takes any site. Name those to look up: --set 'sites=[example.com]'.")
    crawls = crawl_ids(Client.alone(recipe.crawl), recipe)
    upgrade(pipeline.lake)
    if missing := missing_lookups(pipeline.lake, crawls, recipe):
        from newsmill.jobs.crawl import discover

        with pipeline.writing():
            discover.run(pipeline.tables(large=len(missing) > 3), missing, recipe)
    return crawls


def fetch(pipeline: Pipeline, manifests: Sequence[str] = (), *, dry_run: bool = False) -> dict[str, Any]:
    """Returns the plan and what came of it. Records that failed are the caller's to report."""
    lake, recipe = pipeline.lake, pipeline.recipe
    crawls = [] if manifests or "manifest" in lake.state.tables else discover(pipeline)
    chosen_by = recipe.crawl.model_dump(include={"limit", "per_site_and_year", "seed", "captures_per_article"})

    def inputs() -> str:
        versions = list(map(lake.versions().get, ("captures", "manifest", "fetches", "pages")))
        return fingerprint(versions, crawls, chosen_by, [site.source for site in recipe.sites])

    def publish(unfetched: int) -> None:
        lake.publish(
            stages={"fetch": StageRecord(inputs="" if unfetched else inputs(), summary={"unfetched": unfetched})}
        )

    result: dict[str, Any] = {"records": 0, "bytes": 0, "requests": 0, "hours": 0.0}
    if not manifests and "fetch" in lake.state.stages and lake.state.stages["fetch"].inputs == inputs():
        return result if dry_run else result | {"fetched": 0, "failures": {}}

    from newsmill.jobs.crawl import fetch

    with pipeline.writing():
        try:
            listed = _stage_manifests(pipeline, manifests)
            tables = pipeline.tables(large=listed > 100_000 or len(crawls) > 3)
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


def require_complete(result: dict[str, Any]) -> None:
    if failures := result.get("failures"):
        causes = ", ".join(f"{count:,} {cause}" for cause, count in failures.items())
        raise IncompleteDownloadError(
            f"{sum(failures.values()):,} of {result['records']:,} records were not fetched ({causes}). "
            "The `fetches` table has the details. Run the command again to retry them or to try other captures."
        )


def format_fetch(result: dict[str, Any]) -> str:
    plan = f"{result['records']:,} records, {result['bytes']:,} bytes, in {result['requests']:,} requests"
    if "fetched" in result:
        return f"Fetched {result['fetched']:,} of {plan}."
    return f"To fetch: {plan}. That takes {math.ceil(result['hours'] * 100) / 100:,} hours at this request rate."


def write_manifest(pipeline: Pipeline, output: str | None) -> dict[str, Any]:
    from newsmill.jobs.crawl.manifest import manifest_lines

    pipeline.ingest()
    pipeline.split()
    lines, count = manifest_lines(pipeline.tables(), pipeline.recipe), 0
    output = output or pipeline.lake.path("manifest.jsonl")
    fs, path = filesystem(output)
    # A manifest cut short would pass for a smaller dataset, so it gets its name last.
    with fs.open(f"{path}.tmp", "wb", compression="gzip" if path.endswith(".gz") else None) as file:
        for line in lines:
            file.write(f"{line}\n".encode())
            count += 1
    fs.mv(f"{path}.tmp", path)
    return {"manifest": output, "records": count}


def _stage_manifests(pipeline: Pipeline, locations: Sequence[str]) -> int:
    """Check every line before Spark starts."""
    from newsmill.commoncrawl.manifests import read_manifest

    if not locations:
        return 0
    if missing := [location for location in locations if not describe(location)]:
        raise NewsmillError(f"There is no file {missing[0]}.")
    rows = (row for location in locations for row in read_manifest(location))
    if count := pipeline.lake.stage_rows(batches(rows, schemas.MANIFEST, size=10_000), schemas.MANIFEST):
        return count
    raise NewsmillError(f"{locations[0]} lists no records.")


def _manifest(tables: "Tables", *, has_new: bool, keep: bool) -> "DataFrame":
    from newsmill.jobs.crawl.manifest import merged
    from newsmill.spark.tables import read_parquet, settled

    manifest = tables.read_or_empty("manifest", schemas.MANIFEST)
    if not has_new:
        return manifest
    # The plan is written to the same staging folder, so the rows must not be read from there lazily.
    new = merged(manifest, read_parquet(tables.spark, schemas.MANIFEST, tables.lake.path(STAGING))).transform(settled)
    if keep and not ("manifest" in tables.lake.state.tables and _same_rows(new, manifest)):
        tables.overwrite("manifest", new)
        tables.lake.publish("manifest")
    return new


def _same_rows(new: "DataFrame", old: "DataFrame") -> bool:
    from newsmill.jobs.dataset.split import content_version

    return content_version(new) == content_version(old)
