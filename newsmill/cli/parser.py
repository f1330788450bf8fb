"""Commands and their flags. This file imports nothing slow."""

import argparse
import codecs

from newsmill import __version__

STAGES = ("discover", "fetch", "ingest", "curate", "split", "baseline", "finetune")


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="newsmill",
        description="Turn web archives into clean news datasets, and train classifiers on them.",
        epilog="Try: newsmill run --recipe sample --lake lakes/sample",
    )
    parser.add_argument("--version", action="version", version=f"newsmill {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str, *, lake: bool = True, recipe: bool = True) -> argparse.ArgumentParser:
        added = commands.add_parser(name, help=summary, description=summary)
        if lake:
            added.add_argument("--lake", required=True, metavar="DIR", help="a folder, or a path that Spark can write")
        if recipe:
            added.add_argument("--recipe", metavar="NAME|FILE", help="default: the lake's own, or else generic")
            added.add_argument(
                "--set", action="extend", nargs="+", default=[], metavar="KEY=VALUE", help="override a recipe setting"
            )
        added.add_argument("--json", action="store_true", help="print results as JSON")
        return added

    run = command("run", "run every stage that is out of date")
    run.add_argument("--until", choices=STAGES, default="baseline", help="the last stage (default: %(default)s)")
    for reader in (run, command("ingest", "read WARC and ARC files into `pages`")):
        reader.add_argument(
            "--input",
            action="extend",
            nargs="+",
            default=[],
            metavar="PATH",
            help="files, folders, globs, URLs or *.paths.gz listings",
        )

    discover = command("discover", "look the recipe's sites up in Common Crawl's index")
    fetch = command("fetch", "download one capture of each article from Common Crawl")
    fetch.add_argument(
        "--manifest", action="extend", nargs="+", default=[], metavar="FILE", help="download these records instead"
    )
    for crawler in (run, discover, fetch):
        crawler.add_argument("--limit", type=_positive, metavar="N", help="download a seeded sample of N articles")
        crawler.add_argument("--dry-run", action="store_true", help="print the size of the download, and stop")

    extract = command("extract", "print each page's fields as a JSON line, without Spark", lake=False)
    extract.add_argument("files", nargs="+", metavar="FILE", help="archives, or pages saved as .html")
    extract.add_argument("--no-rules", action="store_true", help="ignore the site rules")

    extract.add_argument("--explain", action="store_true", help="show which rule or source gave each field")

    init = command("init", "write a commented recipe for new sites", lake=False, recipe=False)
    init.add_argument("sites", nargs="*", metavar="SITE", help="a host such as example.com, or example.com/news")
    init.add_argument("--sites", dest="more_sites", action="extend", nargs="+", default=[], help=argparse.SUPPRESS)
    init.add_argument("--language", required=True, metavar="CODE", help="such as de")
    init.add_argument("--timezone", metavar="ZONE", help="default: the usual one for the language")
    gender = command("gender", "print the textual gender of each byline on standard input", lake=False)
    gender.add_argument("--language", required=True, choices=["cs", "uk"])
    categories = command("categories", "draft a category map from the sections in the lake")
    for writer in (init, categories):
        writer.add_argument("--output", metavar="FILE", help="a new file (default: standard output)")

    importer = command("import", "read already extracted articles into `pages`")
    importer.add_argument("file", metavar="FILE", help="Parquet, CSV or JSON Lines")
    importer.add_argument("--as-is", action="store_true", help="no filters or dedup; keep the file's labels and split")
    importer.add_argument(
        "--column", action="append", type=_pair, default=[], metavar="OURS=THEIRS", help="such as content=body"
    )
    importer.add_argument("--encoding", type=_encoding, default="utf-8", help="of a text file (default: %(default)s)")
    importer.add_argument("--date-format", metavar="FORMAT", help="of `published`, such as %%m/%%d/%%Y")

    command("curate", "filter and deduplicate `pages` into `articles`")
    command("split", "assign splits and write the Parquet dataset")

    manifest = command("manifest", "write the dataset without its text, so that others can rebuild it")
    manifest.add_argument("--output", metavar="FILE", help="default: manifest.jsonl in the lake")

    baseline = command("baseline", "train TF-IDF and logistic regression in Spark ML")
    baseline.add_argument("--model", choices=["lr"], default="lr")
    finetune = command("finetune", "fine-tune a Hugging Face encoder")
    finetune.add_argument(
        "--model", metavar="NAME|DIR", help="a hub name, a folder, or `scratch` (default: the recipe's)"
    )
    finetune.add_argument("--max-steps", type=_positive, metavar="N", help="stop after this many optimiser steps")
    for trainer in (baseline, finetune):
        trainer.add_argument("--task", metavar="COLUMN", help="default: each task of the recipe")
        trainer.add_argument("--text", choices=["content", "headline", "brief"], default="content")
    for launcher in (run, finetune):
        launcher.add_argument("--np", type=_positive, default=1, metavar="N", help="fine-tuning processes (default: 1)")

    command("sql", "query the lake's tables with Spark SQL").add_argument("query", metavar="QUERY")
    command("status", "show the funnel, the dataset and the scores")
    command("why", "tell what became of a page").add_argument("url", metavar="URL", help="or a page's id")
    return parser


def _positive(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"{text!r} is not a positive whole number")
    return int(text)


def _pair(text: str) -> tuple[str, str]:
    ours, _, theirs = text.partition("=")
    if not theirs:
        raise argparse.ArgumentTypeError("write OURS=THEIRS, such as content=body")
    return ours, theirs


def _encoding(name: str) -> str:
    try:
        return "utf-8-sig" if codecs.lookup(name).name == "utf-8" else name
    except LookupError as error:
        raise argparse.ArgumentTypeError(f"{name!r} is not an encoding") from error
