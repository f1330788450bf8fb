"""`run`: every stage up to a last one, in the order of the table of stages."""

from collections.abc import Sequence
from typing import Any

from newsmill.errors import NewsmillError, UnreadFilesError
from newsmill.pipeline import downloads
from newsmill.pipeline.inputs import recipe_inputs
from newsmill.pipeline.reporting import write_report
from newsmill.pipeline.status import lake_status
from newsmill.pipeline.workspace import Workspace
from newsmill.rows import Result
from newsmill.stages import STAGES


def run_until(work: Workspace, until: str, inputs: Sequence[str], *, ranks: int, dry_run: bool) -> Result:
    """Builds what it can, also if some inputs or records could not be had, and only then fails."""
    if until not in STAGES:
        raise NewsmillError(f"There is no stage {until!r}. The stages are: {', '.join(STAGES)}.")
    if dry_run or STAGES[until].downloads:
        if inputs:
            raise NewsmillError("--dry-run, --until discover and --until fetch are for downloads. Leave out --input.")
        return download_only(work, until, dry_run=dry_run)

    fetched = _download_first(work) if not inputs and downloads.downloads_by_default(work) else {}
    options: dict[str, dict[str, Any]] = {
        "ingest": {"inputs": inputs or recipe_inputs(work.recipe), "retry": True},
        "leaks": {"follow_recipe": True},
        "finetune": {"ranks": ranks},
    }
    names, unread = list(STAGES), None
    for name in names[: names.index(until) + 1]:
        try:
            if not STAGES[name].downloads:
                work.bring_up_to_date(name, **options.get(name, {}))
        except UnreadFilesError as error:
            if not work.summary_of("ingest")["pages"]:
                raise
            work.done[name], unread = None, error
    write_report(work)
    status = lake_status(work)
    if unread:
        unread.result = status
        raise unread
    downloads.require_complete(fetched, status)
    return status


def download_only(work: Workspace, until: str, manifests: Sequence[str] = (), *, dry_run: bool) -> Result:
    if until == "discover" and not dry_run:
        work.bring_up_to_date("discover")
        return lake_status(work)
    fetched = downloads.download(work, manifests, dry_run=dry_run)
    downloads.require_complete(fetched, fetched)
    return fetched


def _download_first(work: Workspace) -> Result:
    # How many pages will come is not yet known.
    work.expect_long_work()
    fetched = downloads.download(work)
    if fetched["records"] and not fetched["fetched"] and "pages" not in work.lake.state.tables:
        downloads.require_complete(fetched)
    if not {"pages", "fetches"} & work.lake.versions().keys():
        raise NewsmillError("These crawls have no article of the recipe's sites. Check the hosts, URL rules and years.")
    return fetched
