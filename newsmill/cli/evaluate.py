"""`newsmill evaluate` and `newsmill annotate`: the papers' tables for runs, outside predictions and people."""

import sys
from argparse import Namespace
from collections.abc import Sequence
from dataclasses import replace
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

import pyarrow as pa
from tabulate import tabulate

from newsmill.cli.output import print_json, printable
from newsmill.dataset.completions import CompletionParser
from newsmill.dataset.rows import labelled_tasks, read_batches
from newsmill.errors import NewsmillError
from newsmill.evaluation import board
from newsmill.evaluation.entries import OUTSIDE, PERSON, Entry, Subset, self_contained_entries, with_distinct_titles
from newsmill.evaluation.statistics import paired_test
from newsmill.lake import schemas
from newsmill.lake.lake import Lake
from newsmill.lake.runs import RunResult, stored_results
from newsmill.recipe.model import LABELS
from newsmill.io.spreadsheets import write_annotation_sheet
from newsmill.evaluation.answers import read_answers, read_completions, with_class_spellings

TABLE_FORMATS = {"text": "simple", "markdown": "github", "latex": "latex_booktabs"}
MARKDOWN_ESCAPES = str.maketrans({"<": "&lt;", "&": "&amp;"} | {mark: f"\\{mark}" for mark in "\\|*`[]"})


def evaluate(args: Namespace, lake: Lake | None, tasks: Sequence[str]) -> None:
    files = [row for path in args.predictions for row in read_answers(path, args.encoding, tasks or LABELS)]
    if files and all(row["truth"] for row in files) and not args.runs:
        classes = {
            task: {row["truth"] for row in files if row["task"] == task} for task in {row["task"] for row in files}
        }
        entries = self_contained_entries(
            with_class_spellings([row for row in files if args.task in (None, row["task"])], classes, strict=False)
        )
    elif lake:
        entries = _lake_entries(args, lake, tasks, files)
    else:
        raise NewsmillError("Give --lake, or --predictions with a `truth` column.")
    entries = [
        replace(entry, kind=PERSON)
        if entry.kind == OUTSIDE and args.raters and fnmatch(entry.title, args.raters)
        else entry
        for entry in entries
    ]
    entries = with_distinct_titles(entries, across_settings=args.four_settings)
    if args.compare:
        return _print_comparison(entries, args)
    return print_board(board.leaderboard(entries, true_labels_only=args.true_labels_only), args)


def write_sheet(lake: Lake, tasks: Sequence[str], text: str, output: Path) -> dict[str, Any]:
    """Blind: the rows come in the order of their ids, with nothing but the text that the models see."""
    subset = Subset.current(lake, "test_human")
    rows = [
        (row["id"], row[text] or "") for batch in read_batches(subset.folder, ["id", text]) for row in batch.to_pylist()
    ]
    if not rows:
        raise NewsmillError(
            "test_human is empty: no test row has a label for each of the recipe's tasks. Choose fewer tasks."
        )
    if output.exists() or output.suffix.lower() != ".xlsx":
        raise NewsmillError(f"{output} exists, or does not end in .xlsx. Name a new workbook with --output.")
    write_annotation_sheet(output, text, rows, subset.classes(labelled_tasks(subset.dataset_folder, tasks)))
    return {"sheet": str(output), "rows": len(rows)}


def read_sheets(lake: Lake, tasks: Sequence[str], paths: Sequence[str], encoding: str) -> None:
    """A rater is named after the file, and a rater's new sheet replaces the old one."""
    subset, rows = Subset.current(lake, "test_human"), list[dict[str, Any]]()
    for path in paths:
        own = read_answers(path, encoding, tasks)
        if twice := {row["rater"] for row in own} & {row["rater"] for row in rows}:
            raise NewsmillError(f"Two files are from the rater {min(twice)!r}. Name each file after its rater.")
        rows += own
    rows = with_class_spellings(
        subset.with_own_ids(rows, strict=True), subset.classes({row["task"] for row in rows}), strict=True
    )
    raters = {row["rater"] for row in rows}
    earlier = [row for row in lake.read_rows("annotations") if row["rater"] not in raters]
    lake.write_rows("annotations", pa.Table.from_pylist(earlier + rows, schemas.ANNOTATIONS))


def print_four_settings(lake: Lake, runs: Sequence[RunResult]) -> None:
    subset = Subset.current(lake, "test")
    entries = with_distinct_titles(subset.with_floors(subset.entries(runs)), across_settings=True)
    print(_formatted("", board.by_setting(board.leaderboard(entries)), "text"))


def print_board(rows: list[dict[str, Any]], args: Namespace) -> None:
    if args.json:
        for row in rows:
            print_json(row)
        return
    layout = board.by_setting if args.four_settings else board.by_task
    tables = [("", layout(rows, intervals=args.intervals))]
    if pairs := [
        [row["task"], ", ".join(pair["raters"]), "-" if pair["kappa"] is None else f"{pair['kappa']:.3f}"]
        for row in rows
        for pair in row.get("pairs", ())
    ]:
        tables.append(("", (["task", "raters", "Cohen's kappa"], pairs)))
    for row in (row for row in rows if args.details and "classes" in row):
        tables += [(f"{row['model']} on {row['task']}", board.class_table(row)), ("", board.confusion_table(row))]
    print("\n\n".join(_formatted(title, table, args.format) for title, table in tables))
    for row in (row for row in rows if row.get("unanswered")):
        print(
            f"{printable(row['model'])} left {row['unanswered']:,} of {row['rows']:,} rows of {row['task']} open. "
            "They count as wrong.",
            file=sys.stderr,
        )


def _lake_entries(args: Namespace, lake: Lake, tasks: Sequence[str], files: list[dict[str, Any]]) -> list[Entry]:
    runs = _chosen_runs(args, lake)
    subset = (
        Subset(lake, runs[0].dataset, args.subset)
        if runs and not args.dataset
        else Subset.current(lake, args.subset, args.dataset)
    )
    if runs and (files or args.completions) and subset.dataset != lake.state.dataset and not args.dataset:
        raise NewsmillError(
            f"The runs are from the earlier dataset {subset.dataset}. If the file is too, say so with --dataset."
        )
    for path in args.completions:
        written = labelled_tasks(subset.dataset_folder, tasks)
        files += read_completions(path, written, CompletionParser(subset.classes(written)))
    entries = subset.entries(runs)
    if files:
        files = with_class_spellings(
            subset.with_own_ids(files, strict=False), subset.classes({row["task"] for row in files}), strict=False
        )
        entries += subset.answer_entries(files, OUTSIDE)
    entries = [entry for entry in entries if entry.truth and args.task in (None, entry.task)]
    if not entries:
        raise NewsmillError(
            f"Nothing has predictions for {args.subset} of the dataset {subset.dataset}. "
            "Train with `newsmill baseline`, or name another --dataset or --subset."
        )
    return subset.with_floors(entries)


def _chosen_runs(args: Namespace, lake: Lake) -> list[RunResult]:
    named = args.compare or args.runs
    runs = stored_results(lake, named)
    if not named and not args.mix_datasets:
        runs = [run for run in runs if run.dataset == (args.dataset or lake.state.dataset)]
    if len(versions := sorted({run.dataset for run in runs})) > 1 and not args.mix_datasets:
        raise NewsmillError(
            f"These runs are from different datasets ({', '.join(versions)}), "
            "so their scores are on different rows or texts. "
            "Train them on one, or say --mix-datasets."
        )
    return runs


def _print_comparison(entries: Sequence[Entry], args: Namespace) -> None:
    first, second = (
        next((entry for entry in entries if entry.run and entry.run.run == name), None) for name in args.compare
    )
    if (
        not (first and second)
        or first.task != second.task
        or not (shared := sorted(first.truth.keys() & second.truth.keys()))
    ):
        raise NewsmillError(f"A paired test needs two runs of one task that both predict rows of {args.subset}.")
    columns = ([column[row] for row in shared] for column in (first.truth, first.answers, second.answers))
    result = paired_test(*columns, true_labels_only=args.true_labels_only)
    if args.json:
        return print_json({"runs": args.compare, **result})
    low, high = map(board.percent, result["interval"])
    return print(
        f"{args.compare[0]} less {args.compare[1]}: {board.percent(result['difference'])} points of macro F1 "
        f"(95% interval {low} to {high}), p = {result['p_value']:.3f} on {result['rows']:,} rows."
    )


def _formatted(title: str, table: board.Table, style: str) -> str:
    escapes = MARKDOWN_ESCAPES if style == "markdown" else {}
    header, *lines = ([printable(cell).translate(escapes) for cell in line] for line in (table[0], *table[1]))
    caption = title and f"{'% ' * (style == 'latex')}{printable(title).translate(escapes)}\n\n"
    return caption + tabulate(lines, header, TABLE_FORMATS[style], disable_numparse=True)
