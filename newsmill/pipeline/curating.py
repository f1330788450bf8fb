"""The stage `curate`."""

from newsmill.jobs.curate import curate as job
from newsmill.lake.freshness import has_same_code
from newsmill.pipeline.workspace import Workspace
from newsmill.rows import Result


def curate(work: Workspace) -> Result:
    reuse_signatures = has_same_code("curate", work.lake.state)
    return job.run(work.tables(), work.recipe, work.functions, reuse_signatures=reuse_signatures)
