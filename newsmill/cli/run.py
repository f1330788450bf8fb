"""`run`, and the commands that each run one stage or import articles."""

import math
from argparse import Namespace
from collections.abc import Callable
from functools import partial

from newsmill.cli.shared import Commands, add_columns, add_command, add_list, add_ranks, pipeline_of, positive, show
from newsmill.cli.status import format_status
from newsmill.errors import IncompleteDownloadError
from newsmill.rows import Result
from newsmill.stages import STAGES


def add_commands(commands: Commands) -> None:
    run = add_command(commands, "run", _run, "run every stage that is out of date")
    run.add_argument("--until", choices=list(STAGES), default="baseline", help="the last stage (default: %(default)s)")
    add_ranks(run)
    discover = add_command(commands, "discover", _discover, "look the recipe's sites up in Common Crawl's index")
    fetch = add_command(commands, "fetch", _fetch, "download one capture of each article from Common Crawl")
    add_list(fetch, "--manifest", "FILE", "download these records instead")
    for crawler in (run, discover, fetch):
        crawler.add_argument("--limit", type=positive, metavar="N", help="download a seeded sample of N articles")
        crawler.add_argument("--dry-run", action="store_true", help="print the size of the download, and stop")
    ingest = add_command(commands, "ingest", _ingest, "read web archives and saved pages into `pages`")
    for reader in (run, ingest):
        add_list(reader, "--input", "PATH", "files, folders, globs, URLs or *.paths.gz listings")

    importer = add_command(commands, "import", _import, "read already extracted articles into `pages`")
    importer.add_argument("files", nargs="+", metavar="FILE", help="Parquet, CSV, JSON or xlsx; folders or globs")
    importer.add_argument("--as-is", action="store_true", help="no filters, dedup or masks; keep labels and split")
    add_columns(importer)
    importer.add_argument("--date-format", metavar="FORMAT", help="of `published`, such as %%m/%%d/%%Y")
    add_command(commands, "curate", _curate, "filter and deduplicate `pages` into `articles`")
    add_command(commands, "split", _split, "assign splits and write the Parquet dataset")


def _run(args: Namespace) -> None:
    run = pipeline_of(args).run
    _show_progress(args, partial(run, args.until, args.input, limit=args.limit, dry_run=args.dry_run, ranks=args.np))


def _discover(args: Namespace) -> None:
    show(args, pipeline_of(args).discover(limit=args.limit, dry_run=args.dry_run), _format)


def _fetch(args: Namespace) -> None:
    _show_progress(args, partial(pipeline_of(args).fetch, args.manifest, limit=args.limit, dry_run=args.dry_run))


def _ingest(args: Namespace) -> None:
    show(args, pipeline_of(args).ingest(args.input), format_status)


def _import(args: Namespace) -> None:
    options = {"as_is": args.as_is, "encoding": args.encoding, "date_format": args.date_format}
    show(args, pipeline_of(args).import_articles(args.files, columns=dict(args.column), **options), format_status)


def _curate(args: Namespace) -> None:
    show(args, pipeline_of(args).curate(), format_status)


def _split(args: Namespace) -> None:
    show(args, pipeline_of(args).split(), format_status)


def _show_progress(args: Namespace, call: Callable[[], Result]) -> None:
    """What was done is shown, also if a download is incomplete."""
    try:
        show(args, call(), _format)
    except IncompleteDownloadError as error:
        if error.result:
            show(args, error.result, _format)
        raise


def _format(result: Result) -> str:
    """A lake's status, or a download's plan."""
    if "lake" in result:
        return format_status(result)
    plan = f"{result['records']:,} records, {result['bytes']:,} bytes, in {result['requests']:,} requests"
    if "fetched" in result:
        return f"Fetched {result['fetched']:,} of {plan}."
    return f"To fetch: {plan}. That takes {math.ceil(result['hours'] * 100) / 100:,} hours at this request rate."
