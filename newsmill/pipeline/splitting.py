"""The stages `assign` and `split`: which split each article is in, and the dataset's folder."""

import sys

from newsmill.errors import NewsmillError
from newsmill.lake import datasets
from newsmill.pipeline.auditing import masks_to_apply
from newsmill.pipeline.workspace import Workspace
from newsmill.rows import Result


def assign(work: Workspace) -> Result:
    if not work.summary_of("curate")["articles"]:
        raise NewsmillError("No page became an article, so there is nothing to split. `newsmill status` says why.")
    from newsmill.jobs.dataset import assign

    summary = assign.run(work.tables(), work.recipe)
    if summary["note"]:
        print(summary["note"], file=sys.stderr)
    return summary


def write_dataset(work: Workspace) -> Result:
    from newsmill.jobs.dataset import split

    work.lake.state.dataset = split.run(work.tables(), work.recipe, masks_to_apply(work))
    return {}


def restore_and_link_dataset(work: Workspace) -> None:
    """Writes the dataset again if its folder was deleted, and points the lake's `dataset` at it."""
    if not datasets.is_written(work.lake, current_dataset(work)):
        work.redo("split")
    datasets.link_current(work.lake)


def current_dataset(work: Workspace) -> str:
    assert work.lake.state.dataset, "`split` comes first"
    return work.lake.state.dataset
