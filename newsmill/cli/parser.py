"""Commands and their flags. This file imports nothing slow."""

import argparse
import codecs
from collections.abc import Callable
from functools import partial
from typing import Any

from newsmill import __version__
from newsmill.rows import TEXTS

STAGES = ("discover", "fetch", "ingest", "curate", "leaks", "split", "baseline", "finetune")
Command = Callable[..., argparse.ArgumentParser]


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="newsmill",
        description="Turn web archives into clean news datasets, and train classifiers on them.",
        epilog="Try: newsmill run --recipe sample --lake lakes/sample",
    )
    parser.add_argument("--version", action="version", version=f"newsmill {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    command = partial(_command, commands)
    _add_page_commands(command)
    _add_dataset_commands(command)
    _add_training_commands(command)
    _add_scoring_commands(command)
    _add_reading_commands(command)
    return parser


def _command(
    commands: Any, name: str, summary: str, *, lake: bool | None = True, recipe: bool = True
) -> argparse.ArgumentParser:
    """With `lake=None` the lake is optional."""
    added: argparse.ArgumentParser = commands.add_parser(name, help=summary, description=summary)
    if lake is not False:
        added.add_argument(
            "--lake", required=bool(lake), metavar="DIR", help="a folder, or a path that Spark can write"
        )
    if recipe:
        added.add_argument("--recipe", metavar="NAME|FILE", help="default: the lake's own, or else generic")
        _add_list(added, "--set", "KEY=VALUE", "override a recipe setting")
    added.add_argument("--json", action="store_true", help="print results as JSON")
    return added


def _add_page_commands(command: Command) -> None:
    run = command("run", "run every stage that is out of date")
    run.add_argument("--until", choices=STAGES, default="baseline", help="the last stage (default: %(default)s)")
    for reader in (run, command("ingest", "read web archives and saved pages into `pages`")):
        _add_list(reader, "--input", "PATH", "files, folders, globs, URLs or *.paths.gz listings")

    discover = command("discover", "look the recipe's sites up in Common Crawl's index")
    fetch = command("fetch", "download one capture of each article from Common Crawl")
    _add_list(fetch, "--manifest", "FILE", "download these records instead")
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
    importer.add_argument("files", nargs="+", metavar="FILE", help="Parquet, CSV, JSON or xlsx; folders or globs")
    importer.add_argument(
        "--as-is", action="store_true", help="no filters, dedup or masks; keep the file's labels and split"
    )
    _add_columns(importer)
    importer.add_argument("--date-format", metavar="FORMAT", help="of `published`, such as %%m/%%d/%%Y")
    _add_ranks(run)


def _add_dataset_commands(command: Command) -> None:
    command("curate", "filter and deduplicate `pages` into `articles`")
    leaks = command("leaks", "find what gives the labels away, and propose masks")
    choice = leaks.add_mutually_exclusive_group()
    choice.add_argument(
        "--apply", action="store_const", const=True, help="accept the proposals, now and in later audits"
    )
    choice.add_argument("--undo", dest="apply", action="store_const", const=False, help="take that back")
    command("split", "assign splits and write the Parquet dataset")
    manifest = command("manifest", "write the dataset without its text, so that others can rebuild it")
    manifest.add_argument("--output", metavar="FILE", help="default: manifest.jsonl in the lake")
    export = command("export", "write the dataset as a Kaggle competition, or for OpenAI's fine-tuning")
    export.add_argument("--format", choices=["kaggle", "openai"], default="kaggle")
    export.add_argument("--output", required=True, metavar="DIR", help="a new folder")
    export.add_argument(
        "--model", default="YOUR-MODEL", metavar="NAME", help="the model that OpenAI's test requests name"
    )
    _add_list(export, "--task", "COLUMN", "default: each task of the recipe")
    compact = command("compact", "merge small files, and delete table versions that no dataset cites")
    compact.add_argument("--keep-hours", type=_count, default=1, metavar="N", help="spare newer versions (default: 1)")
    command("recover", "rebuild a lost state.json from the lake's tables")


def _add_training_commands(command: Command) -> None:
    baseline = command("baseline", "train a linear model on TF-IDF in Spark")
    baseline.add_argument("--model", choices=["lr", "nbsvm"], help="default: lr")
    pretrain = command("pretrain", "continue an encoder's masked language modelling on the training rows")
    pretrain.set_defaults(four_settings=False)
    finetune = command("finetune", "fine-tune a Hugging Face model")
    finetune.add_argument("--multitask", action="store_true", help="train one encoder with a head for each task")
    for trainer in (baseline, pretrain, finetune):
        trainer.add_argument("--experiment", metavar="NAME|FILE", help="a preset of settings, such as lr-50 or final")
        trainer.add_argument("--text", choices=TEXTS, default="content")
        trainer.add_argument("--train-set", choices=["train", "train_small"], help="default: train")
    for trainer in (baseline, finetune):
        _add_list(trainer, "--task", "COLUMN", "default: each task of the recipe")
        trainer.add_argument("--four-settings", action="store_true", help="headline and content, on both training sets")
    for trainer in (pretrain, finetune):
        trainer.add_argument(
            "--model", metavar="NAME|DIR", help="a hub name, a folder, or `scratch` (default: the recipe's)"
        )
        trainer.add_argument("--max-steps", type=_positive, metavar="N", help="stop after this many optimiser steps")
        trainer.add_argument("--launcher", metavar="COMMAND", help="start the ranks with this, such as mpirun or srun")
        _add_ranks(trainer)


def _add_scoring_commands(command: Command) -> None:
    evaluate = command("evaluate", "print the papers' tables for runs or outside predictions", lake=None)
    evaluate.add_argument("runs", nargs="*", metavar="RUN", help="default: every run on the current dataset")
    evaluate.add_argument("--task", metavar="COLUMN")
    evaluate.add_argument("--subset", choices=["test", "validation", "test_small", "test_human"], default="test")
    evaluate.add_argument("--dataset", metavar="VERSION", help="default: the current one")
    evaluate.add_argument("--mix-datasets", action="store_true", help="allow runs from different datasets")
    evaluate.add_argument("--four-settings", action="store_true", help="the Ukrainian paper's table")
    evaluate.add_argument("--intervals", action="store_true", help="add 95%% bootstrap intervals")
    evaluate.add_argument("--details", action="store_true", help="add per-class reports and confusion matrices")
    evaluate.add_argument("--compare", nargs=2, metavar="RUN", help="a paired test between two runs")
    _add_list(evaluate, "--predictions", "FILE", "score outside predictions: `id` and `prediction`")
    _add_list(evaluate, "--completions", "FILE", "score a generative model's completions, as JSON Lines")
    evaluate.add_argument(
        "--raters", metavar="PATTERN", help="which raters in the files are people, such as 'evaluator*'"
    )
    annotate = command("annotate", "write a blind spreadsheet of test_human, or score filled ones")
    annotate.add_argument("--output", default="test_human.xlsx", metavar="FILE", help="default: %(default)s")
    annotate.add_argument("--text", choices=TEXTS, default="content")
    _add_list(annotate, "--read", "FILE", "filled sheets, each named after its rater")
    for scorer in (evaluate, annotate):
        scorer.add_argument("--format", choices=["text", "markdown", "latex"], default="text")
        scorer.add_argument(
            "--true-labels-only", action="store_true", help="ignore classes that are never true, as the thesis does"
        )
        _add_encoding(scorer)


def _add_reading_commands(command: Command) -> None:
    predict = command("predict", "label files, standard input or a Delta table")
    predict.add_argument("files", nargs="*", default=["-"], metavar="FILE", help="as for `import`, or saved pages")
    predict.add_argument("--table", metavar="NAME|PATH", help="a Delta table, labelled in Spark")
    predict.add_argument("--task", metavar="COLUMN", help="default: each task that has a model")
    predict.add_argument("--output", metavar="PATH", help="a new .jsonl, .csv or .parquet file, or Delta table")
    _add_columns(predict)
    serve = command("serve", "try the models in a browser, or over HTTP")
    serve.add_argument("--host", default="127.0.0.1", help="default: %(default)s")
    serve.add_argument("--port", type=_count, default=7860, help="default: %(default)s")
    for user in (predict, serve):
        user.add_argument("--run", action="append", default=[], metavar="RUN", help="default: each task's best")
    report = command("report", "write a self-contained HTML report")
    report.add_argument("--no-text", action="store_true", help="leave out article text, for sharing")
    report.add_argument("--output", metavar="FILE", help="a new file (default: report.html in the lake)")
    sql = command("sql", "query the lake's tables with Spark SQL")
    sql.add_argument("query", metavar="QUERY")
    sql.add_argument(
        "--format", choices=["table", "csv", "json", "parquet"], help="default: table, or as --output is named"
    )
    sql.add_argument("--output", metavar="FILE", help="a new file (default: standard output)")
    sql.add_argument(
        "--as-of",
        action="append",
        type=_table_version,
        default=[],
        metavar="TABLE=VERSION",
        help="read an earlier version",
    )
    command("status", "show the funnel, the dataset and the scores")
    command("why", "tell what became of a page").add_argument("url", metavar="URL", help="or a page's id")


def _add_list(parser: argparse.ArgumentParser, flag: str, metavar: str, summary: str) -> None:
    parser.add_argument(flag, action="extend", nargs="+", default=[], metavar=metavar, help=summary)


def _add_columns(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--column", action="append", type=_pair, default=[], metavar="OURS=THEIRS", help="such as content=body"
    )
    _add_encoding(parser)


def _add_encoding(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--encoding", type=_encoding, default="utf-8", help="of a text file (default: %(default)s)")


def _add_ranks(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--np", type=_positive, default=1, metavar="N", help="training processes (default: 1)")


def _count(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number")
    return int(text)


def _table_version(text: str) -> tuple[str, int]:
    table, _, version = text.partition("=")
    if not version.isdecimal():
        raise argparse.ArgumentTypeError("write TABLE=VERSION, such as articles=3")
    return table, int(version)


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
