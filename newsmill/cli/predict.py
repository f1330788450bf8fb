"""`newsmill predict`: labels for a file, standard input or a Delta table."""

import io
import json
import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from newsmill.app.predictor import PREDICTED, Predictor
from newsmill.batching import batches
from newsmill.cli.extract import HTML_SUFFIXES, extracted_pages
from newsmill.cli.output import new_file, print_json, text_output
from newsmill.cli.pipeline import Pipeline
from newsmill.errors import NewsmillError
from newsmill.recipe.model import Recipe
from newsmill.rows import TEXTS, Row
from newsmill.spreadsheets import write_csv
from newsmill.udfs.imports.tabular import MAX_LINE_LENGTH, column_key, read_rows
from newsmill.udfs.imports.values import to_names, to_text

CSV_COLUMNS = ("id", "task", "prediction", "probability")
JSON_OBJECT = re.compile(r'\s*\{\s*"')
JSON_DOCUMENT = re.compile(r'\s*(?:(?:\[\s*\{|[\[{])\s*$|\[\s*\{\s*")')
"""The start of an array, or of an object that is spread over lines. Read as text, each line would get a prediction."""


def read_articles(
    path: str, text_fields: set[str], columns: Mapping[str, str], encoding: str, recipe: Recipe
) -> Iterator[Row]:
    """A row without an id gets its number."""
    theirs = {name: column_key(columns.get(name, name)) for name in ("id", *TEXTS, "authors")}
    rows: Iterable[tuple[str, Row]]
    if path == "-":
        rows = _standard_input(encoding, [theirs[name] for name in text_fields])
    elif path.lower().endswith(HTML_SUFFIXES):
        rows = ((path, page | {"id": path}) for page in extracted_pages([path], recipe, use_rules=True))
    else:
        rows = read_rows(path, encoding, lambda name: column_key(name) in theirs.values())
    seen = set[str]()
    for number, (place, original) in enumerate(rows, 1):
        values = {column_key(name): value for name, value in original.items()}
        seen.update(values)
        if number == 1 and (lacking := [name for name in sorted(text_fields) if theirs[name] not in seen]):
            raise NewsmillError(
                f"{place} has no `{theirs[lacking[0]]}`, which the model reads. "
                f"Name yours with --column {lacking[0]}=NAME."
            )
        try:
            row: Row = {
                name: (to_names if name == "authors" else to_text)(values.get(column))
                for name, column in theirs.items()
            }
        except ValueError as error:
            raise NewsmillError(f"{path}, {place}: a value {error}.") from error
        yield row | {"id": row["id"] or str(number)}
    if not seen and path != "-":
        raise NewsmillError(f"{path} has no rows.")


def write_predictions(predictor: Predictor, articles: Iterable[Row], output: str | None) -> None:
    rows, suffix = predictor.predict(articles), Path(output or "").suffix.lower()
    if output and suffix not in (".parquet", ".csv", ".jsonl"):
        raise NewsmillError("--output must end in .jsonl, .csv or .parquet.")
    if output and suffix == ".parquet":
        with new_file(output) as path, pq.ParquetWriter(path, PREDICTED) as writer:
            for batch in batches(rows, PREDICTED, 10_000):
                writer.write_batch(batch)
        return
    with text_output(output) as file:
        if suffix == ".csv":
            write_csv(file, CSV_COLUMNS, ([row[name] for name in CSV_COLUMNS] for row in rows))
        else:
            for row in rows:
                print_json(row, file)


def predict_table(
    pipeline: Pipeline, predictor: Predictor, table: str, columns: Mapping[str, str], output: str | None
) -> None:
    """`table` is one of the lake's, or the path of any Delta table."""
    from pyspark.sql import functions as F

    from newsmill.spark.session import task_progress
    from newsmill.spark.tables import spark_path, spark_schema

    if not output:
        raise NewsmillError("Name the Delta table to write with --output.")
    tables = pipeline.tables(large=True)
    source, target = (spark_path(path if "://" in path else str(Path(path).resolve())) for path in (table, output))
    rows = tables.read(table) if table in pipeline.lake.versions() else tables.spark.read.format("delta").load(source)
    theirs = {name: columns.get(name, name) for name in ("id", *predictor.text_fields, "authors")}
    if lacking := [name for name, column in theirs.items() if column not in rows.columns and name != "authors"]:
        raise NewsmillError(
            f"{table} has no column `{theirs[lacking[0]]}`. Name yours with --column {lacking[0]}=NAME."
        )
    chosen = [F.col(f"`{column}`").alias(name) for name, column in theirs.items() if column in rows.columns]

    def predict(parts: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        articles = (
            row | {"id": to_text(row["id"]), "authors": to_names(row.get("authors"))}
            for part in parts
            for row in part.to_pylist()
        )
        return batches(predictor.predict(articles), PREDICTED)

    with task_progress(tables.spark, "predict"):
        rows.select(chosen).mapInArrow(predict, spark_schema(PREDICTED)).write.format("delta").save(target)


def _standard_input(encoding: str, text_columns: list[str]) -> Iterator[tuple[str, Row]]:
    """Each line is a JSON object, or else the text of one article."""
    stream = io.TextIOWrapper(sys.stdin.buffer, encoding)
    try:
        for number, line in enumerate(iter(lambda: stream.readline(MAX_LINE_LENGTH), ""), 1):
            if len(line) == MAX_LINE_LENGTH:
                raise NewsmillError(f"Line {number} is longer than {MAX_LINE_LENGTH:,} characters.")
            if number == 1 and JSON_DOCUMENT.match(line):
                raise NewsmillError("Standard input takes one JSON object a line. `jq -c` writes that.")
            yield f"line {number}", json.loads(line) if JSON_OBJECT.match(line) else dict.fromkeys(text_columns, line)
    except (UnicodeError, json.JSONDecodeError) as error:
        raise NewsmillError(f"Standard input must be UTF-8 lines of text or of JSON objects: {error}") from error
