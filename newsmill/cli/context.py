"""From a command's arguments to its lake and recipe."""

from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from newsmill.cli.pipeline import Pipeline
from newsmill.commoncrawl.catalogue import LISTING_SUFFIX, recipe_listings
from newsmill.errors import IncompleteDownloadError, NewsmillError
from newsmill.lake.lake import Lake


@contextmanager
def open_pipeline(
    args: Namespace, *, must_exist: bool = False, before: Sequence[str] = (), after: Sequence[str] = ()
) -> Iterator[Pipeline]:
    """`before` and `after` are overrides that go before and after the user's own."""
    lake = Lake.existing(args.lake) if must_exist else Lake(args.lake)
    limit = [f"crawl.limit={args.limit}"] if getattr(args, "limit", None) else []
    # A dry run asks "what if", so its limit must not stay with the lake.
    lasting, one_off = ([], limit) if getattr(args, "dry_run", False) else (limit, [])
    pipeline = Pipeline(lake, args.recipe, [*before, *args.set, *after, *lasting], one_off)
    try:
        yield pipeline
    except (IncompleteDownloadError, BrokenPipeError):
        # Like an interrupted command, this one is unfinished and not wrong, so its settings stay for the next.
        raise
    except Exception as error:
        if _follows_interruption(error):
            raise
        # The first failure, such as a full disk, is the one to report.
        with suppress(NewsmillError, OSError):
            pipeline.forget_settings()
        if not type(error).__module__.startswith(("pyspark", "py4j")):
            raise
        from newsmill.spark.session import explain_failure

        raise NewsmillError(explain_failure(error)) from error


def _follows_interruption(error: BaseException | None) -> bool:
    return error is not None and (isinstance(error, KeyboardInterrupt) or _follows_interruption(error.__context__))


def recipe_inputs(pipeline: Pipeline, command: str) -> list[str]:
    """Only `run` and `ingest` look for new files or go to the network. Other commands need the inputs at most once."""
    inputs = [*pipeline.recipe.inputs, *recipe_listings(pipeline.recipe.crawl)]
    if command in ("run", "ingest"):
        return inputs
    local = [entry for entry in inputs if not ("://" in entry or entry.endswith(LISTING_SUFFIX))]
    return [] if "pages" in pipeline.lake.state.tables else local
