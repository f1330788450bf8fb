"""What the commands that make and inspect a lake do with their arguments."""

import io
import sys
from argparse import Namespace
from collections.abc import Callable
from functools import partial
from pathlib import Path

from newsmill.cli import model_commands
from newsmill.cli.context import open_pipeline, recipe_inputs
from newsmill.cli.output import print_result
from newsmill.cli.parser import STAGES
from newsmill.cli.pipeline import Pipeline
from newsmill.errors import NewsmillError, UnreadFilesError


def run_until(stage: str | None, args: Namespace) -> None:
    from newsmill.cli import crawling

    stages, inputs = STAGES[: STAGES.index(stage or args.until) + 1], getattr(args, "input", ())
    if args.command == "run" and (args.dry_run or "ingest" not in stages):
        if inputs:
            raise NewsmillError("--dry-run, --until discover and --until fetch are for downloads. Leave out --input.")
        return crawl(stages[-1], args)
    with open_pipeline(args) as pipeline:
        downloads = args.command == "run" and not inputs and crawling.downloads_by_default(pipeline)
        fetched = crawling.fetch(pipeline) if downloads else {}
        if fetched.get("records") and not fetched["fetched"] and "pages" not in pipeline.lake.state.tables:
            crawling.require_complete(fetched)
        if downloads and not {"pages", "fetches"} & pipeline.lake.versions().keys():
            raise NewsmillError(
                "These crawls have no article of the recipe's sites. Check the hosts, URL rules and years."
            )
        unread = None
        try:
            pipeline.ingest(inputs or recipe_inputs(pipeline, args.command), retry=True)
        except UnreadFilesError as error:
            if args.command != "run" or not pipeline.lake.state.stages["ingest"].summary["pages"]:
                raise
            # `run` builds what it can from the rest, and fails at its end.
            unread = error
        if "curate" in stages:
            pipeline.curate()
        if args.command == "run" and "leaks" in stages and pipeline.lacks_audit():
            pipeline.leaks(apply=True)
        if "split" in stages:
            pipeline.split()
        if "baseline" in stages:
            _train_each_task(pipeline, args.np if "finetune" in stages else None)
        if args.command == "run":
            from newsmill.cli.report import write_report

            write_report(pipeline)
        _print_status(pipeline, args)
    if unread:
        raise unread
    return crawling.require_complete(fetched)


def crawl(stage: str, args: Namespace) -> None:
    from newsmill.cli import crawling

    with open_pipeline(args) as pipeline:
        if stage == "discover" and not args.dry_run:
            crawling.discover(pipeline)
            return _print_status(pipeline, args)
        result = crawling.fetch(pipeline, getattr(args, "manifest", ()), dry_run=args.dry_run)
    print_result(result, crawling.format_fetch, args.json)
    return crawling.require_complete(result)


def manifest(args: Namespace) -> None:
    from newsmill.cli.crawling import write_manifest

    with open_pipeline(args, must_exist=True) as pipeline:
        result = write_manifest(pipeline, args.output)
    print_result(result, "Wrote {records:,} records to {manifest}".format_map, args.json)


def import_files(args: Namespace) -> None:
    from newsmill.udfs.imported_articles import ImportOptions

    options = ImportOptions(
        as_is=args.as_is, columns=dict(args.column), encoding=args.encoding, date_format=args.date_format
    )
    with open_pipeline(args) as pipeline:
        pipeline.import_files(args.files, options)
        _print_status(pipeline, args)


def leaks(args: Namespace) -> None:
    from newsmill.cli.leaks import audit_result, format_audit

    with open_pipeline(args) as pipeline:
        pipeline.ingest(recipe_inputs(pipeline, args.command))
        pipeline.leaks(apply=args.apply)
        print_result(audit_result(pipeline.lake), format_audit, args.json)
        if pipeline.lake.state.stages["assign"].summary["as_is"]:
            print("Rows imported with --as-is are never masked.", file=sys.stderr)


def export(args: Namespace) -> None:
    from newsmill.dataset.export import export

    with open_pipeline(args, must_exist=True) as pipeline:
        dataset = pipeline.lake.path("datasets", pipeline.split())
        result = export(dataset, args.task or pipeline.recipe.tasks, args.format, Path(args.output), args.model)
    print_result(result, lambda _: f"Wrote {', '.join(result['files'])} to {result['folder']}", args.json)


def report(args: Namespace) -> None:
    from newsmill.cli.report import write_report

    with open_pipeline(args, must_exist=True) as pipeline:
        path = write_report(pipeline, args.output, with_text=not args.no_text)
    print_result({"report": path}, "{report}".format_map, args.json)


def compact(args: Namespace) -> None:
    from newsmill.cli.compact import compact

    with open_pipeline(args, must_exist=True) as pipeline:
        result = compact(pipeline, args.keep_hours)
    summary = "The tables had {files_before:,} files of {bytes_before:,} bytes, and now have {files:,} of {bytes:,}."
    print_result(result, summary.format_map, args.json)


def recover(args: Namespace) -> None:
    from newsmill.lake.recovery import recover

    recover(args.lake, args.recipe, args.set)
    status(args)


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

    with open_pipeline(args, must_exist=True) as pipeline:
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
    from newsmill.lake.reader import OpenLake
    from newsmill.cli.sql import query, write_result

    with open_pipeline(args, must_exist=True) as pipeline:
        result = query(pipeline.tables().spark, OpenLake(args.lake), args.query, dict(args.as_of))
        write_result(result, "json" if args.json else args.format, args.output)


def status(args: Namespace) -> None:
    with open_pipeline(args, must_exist=True) as pipeline:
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
    "import": import_files,
    "leaks": leaks,
    "export": export,
    **dict.fromkeys(("baseline", "pretrain", "finetune"), model_commands.train),
    "evaluate": model_commands.evaluate,
    "annotate": model_commands.annotate,
    "predict": model_commands.predict,
    "serve": model_commands.serve,
    "report": report,
    "compact": compact,
    "recover": recover,
    "extract": extract,
    "init": init,
    "categories": categories,
    "gender": gender,
    "sql": sql,
    "status": status,
    "why": why,
}


def _train_each_task(pipeline: Pipeline, finetuning_ranks: int | None) -> None:
    from newsmill.cli import trainers

    recipe = pipeline.recipe
    list(trainers.reporting_skips(trainers.baselines(pipeline, recipe.tasks, recipe.baseline)))
    if finetuning_ranks:
        list(
            trainers.reporting_skips(
                trainers.finetuned(pipeline, recipe.tasks, recipe.training, ranks=finetuning_ranks)
            )
        )


def _print_status(pipeline: Pipeline, args: Namespace) -> None:
    from newsmill.cli.status import format_status, lake_status

    result = lake_status(pipeline.lake, pipeline.recipe, pipeline.overrides)
    print_result(result, partial(format_status, details=args.command == "status"), args.json)
