"""What each command does with its arguments."""

import io
import sys
from argparse import Namespace
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING

from newsmill.cli.output import print_result
from newsmill.cli.parser import STAGES
from newsmill.errors import NewsmillError, UntrainableTaskError

if TYPE_CHECKING:
    from newsmill.cli.pipeline import Pipeline
    from newsmill.lake.runs import RunResult


def run_until(stage: str | None, args: Namespace) -> None:
    from newsmill.cli import crawling

    stages, inputs = STAGES[: STAGES.index(stage or args.until) + 1], getattr(args, "input", ())
    if args.command == "run" and (args.dry_run or "ingest" not in stages):
        if inputs:
            raise NewsmillError("--dry-run, --until discover and --until fetch are for downloads. Leave out --input.")
        return crawl(stages[-1], args)
    with _pipeline(args) as pipeline:
        downloads = args.command == "run" and not inputs and crawling.downloads_by_default(pipeline)
        fetched = crawling.fetch(pipeline) if downloads else {}
        if fetched.get("records") and not fetched["fetched"] and "pages" not in pipeline.lake.state.tables:
            crawling.require_complete(fetched)
        if downloads and not {"pages", "fetches"} & pipeline.lake.versions().keys():
            raise NewsmillError(
                "These crawls have no article of the recipe's sites. Check the hosts, URL rules and years."
            )
        pipeline.ingest(inputs or _recipe_inputs(pipeline, args.command))
        if "curate" in stages:
            pipeline.curate()
        if "split" in stages:
            pipeline.split()
        if "baseline" in stages:
            list(_each_task(pipeline.recipe.tasks, pipeline.baseline))
        if "finetune" in stages:
            finetune = partial(pipeline.finetune, settings=pipeline.recipe.training, ranks=args.np)
            list(_each_task(pipeline.recipe.tasks, finetune))
        _print_status(pipeline, args)
    return crawling.require_complete(fetched)


def crawl(stage: str, args: Namespace) -> None:
    from newsmill.cli import crawling

    with _pipeline(args) as pipeline:
        if stage == "discover" and not args.dry_run:
            crawling.discover(pipeline)
            return _print_status(pipeline, args)
        result = crawling.fetch(pipeline, getattr(args, "manifest", ()), dry_run=args.dry_run)
    print_result(result, crawling.format_fetch, args.json)
    return crawling.require_complete(result)


def manifest(args: Namespace) -> None:
    from newsmill.cli.crawling import write_manifest

    with _pipeline(args, must_exist=True) as pipeline:
        result = write_manifest(pipeline, args.output)
    print_result(result, "Wrote {records:,} records to {manifest}".format_map, args.json)


def import_file(args: Namespace) -> None:
    from newsmill.udfs.imports.articles import ImportOptions

    options = ImportOptions(
        as_is=args.as_is, columns=dict(args.column), encoding=args.encoding, date_format=args.date_format
    )
    with _pipeline(args) as pipeline:
        pipeline.import_file(args.file, options)
        _print_status(pipeline, args)


def train(args: Namespace) -> None:
    from newsmill.cli.status import format_result

    with _pipeline(args) as pipeline:
        if args.command == "baseline":
            train_task = partial(pipeline.baseline, text=args.text)
        else:
            flags = {"model": args.model, "max_steps": args.max_steps}
            settings = pipeline.recipe.training.model_copy(update={key: value for key, value in flags.items() if value})
            train_task = partial(pipeline.finetune, settings=settings, text=args.text, ranks=args.np)
        pipeline.ingest(_recipe_inputs(pipeline, args.command))
        results = [train_task(args.task)] if args.task else _each_task(pipeline.recipe.tasks, train_task, required=True)
        for result in results:
            print(result.model_dump_json() if args.json else format_result(result))


def extract(args: Namespace) -> None:
    from newsmill.cli.extract import explain, extracted_pages
    from newsmill.recipe.loading import DEFAULT_RECIPE, load_recipe

    for page in extracted_pages(args.files, load_recipe(args.recipe or DEFAULT_RECIPE, args.set), not args.no_rules):
        print_result(page, explain, args.json or not args.explain)


def init(args: Namespace) -> None:
    from newsmill.cli.drafts import draft_recipe, write_draft

    sites = [site for entry in (*args.sites, *args.more_sites) for site in entry.split(",")]
    write_draft(draft_recipe(sites, args.language, args.timezone), args.output)


def categories(args: Namespace) -> None:
    from newsmill.cli.drafts import draft_category_map, write_draft

    with _pipeline(args, must_exist=True) as pipeline:
        pipeline.curate()
        write_draft(draft_category_map(pipeline.lake, pipeline.recipe.labels), args.output)


def gender(args: Namespace) -> None:
    from newsmill.recipe.loading import DEFAULT_RECIPE, load_recipe
    from newsmill.udfs.labels.labeller import Labeller

    labeller = Labeller(load_recipe(args.recipe or DEFAULT_RECIPE, args.set))
    try:
        for byline in io.TextIOWrapper(sys.stdin.buffer, "utf-8-sig"):
            authors, label = labeller.authors_and_gender([byline], args.language)
            print_result({"authors": authors, "gender": label or "unknown"}, "{gender}".format_map, args.json)
    except UnicodeError as error:
        raise NewsmillError("The bylines are not UTF-8 text. Save them as UTF-8.") from error


def sql(args: Namespace) -> None:
    from newsmill.cli.sql import print_query

    with _pipeline(args, must_exist=True) as pipeline:
        print_query(pipeline.tables(), args.query, as_json=args.json)


def status(args: Namespace) -> None:
    with _pipeline(args, must_exist=True) as pipeline:
        _print_status(pipeline, args)


def why(args: Namespace) -> None:
    from newsmill.cli.why import fates, format_fate
    from newsmill.lake.lake import Lake

    for fate in fates(Lake.existing(args.lake), args.url):
        print_result(fate, format_fate, args.json)


COMMANDS: dict[str, Callable[[Namespace], None]] = {
    "run": partial(run_until, None),
    **{stage: partial(run_until, stage) for stage in ("ingest", "curate", "split")},
    **{stage: partial(crawl, stage) for stage in ("discover", "fetch")},
    "manifest": manifest,
    "import": import_file,
    "baseline": train,
    "finetune": train,
    "extract": extract,
    "init": init,
    "categories": categories,
    "gender": gender,
    "sql": sql,
    "status": status,
    "why": why,
}


@contextmanager
def _pipeline(args: Namespace, *, must_exist: bool = False) -> Iterator["Pipeline"]:
    from newsmill.cli.pipeline import Pipeline
    from newsmill.lake.lake import Lake

    lake = Lake.existing(args.lake) if must_exist else Lake(args.lake)
    limit = [f"crawl.limit={args.limit}"] if getattr(args, "limit", None) else []
    # A dry run asks "what if", so its limit must not stay with the lake.
    lasting, one_off = ([], limit) if getattr(args, "dry_run", False) else (limit, [])
    try:
        yield Pipeline(lake, args.recipe, [*args.set, *lasting], one_off)
    except Exception as error:
        if not type(error).__module__.startswith(("pyspark", "py4j")):
            raise
        from newsmill.spark.session import explain_failure

        raise NewsmillError(explain_failure(error)) from error


def _recipe_inputs(pipeline: "Pipeline", command: str) -> list[str]:
    """Only `run` and `ingest` look for new files or go to the network. Other commands need the inputs at most once."""
    from newsmill.commoncrawl.catalogue import LISTING_SUFFIX, recipe_listings

    inputs = [*pipeline.recipe.inputs, *recipe_listings(pipeline.recipe.crawl)]
    if command in ("run", "ingest"):
        return inputs
    local = [entry for entry in inputs if not ("://" in entry or entry.endswith(LISTING_SUFFIX))]
    return [] if "pages" in pipeline.lake.state.tables else local


def _each_task(
    tasks: Sequence[str], train_task: Callable[[str], "RunResult"], *, required: bool = False
) -> Iterator["RunResult"]:
    """A task that cannot be trained is reported, and does not stop the others."""
    trained = False
    for task in tasks:
        try:
            yield train_task(task)
            trained = True
        except UntrainableTaskError as error:
            print(f"Skipped: {error}", file=sys.stderr)
    if required and not trained:
        raise NewsmillError("None of the recipe's tasks can be trained. Choose another with --task.")


def _print_status(pipeline: "Pipeline", args: Namespace) -> None:
    from newsmill.cli.status import format_status, lake_status

    print_result(
        lake_status(pipeline.lake, pipeline.recipe), partial(format_status, details=args.command == "status"), args.json
    )
