"""Streams the rows of a Parquet, CSV, JSON Lines or Excel file as dictionaries."""

import csv
import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Any
from zipfile import BadZipFile

import pyarrow as pa
import pyarrow.parquet as pq

from newsmill.errors import NewsmillError
from newsmill.files import filesystem, open_binary

NumberedRow = tuple[str, dict[str, Any]]
"""Where the row stands ("line 7"), and its values."""
DELIMITERS = ",;\t|"
HEADER_SEARCH_LINES = 20
MAX_LINE_LENGTH = 16 << 20


def column_key(name: str) -> str:
    return name.strip().lower()


def read_rows(path: str, encoding: str, is_known_column: Callable[[str], bool]) -> Iterator[NumberedRow]:
    name = path.lower().removesuffix(".gz")
    with _naming_faults(path, encoding):
        if name.endswith((".parquet", ".pq")):
            yield from _parquet_rows(path)
        elif name.endswith((".jsonl", ".ndjson", ".json")):
            yield from _json_rows(_lines(path, encoding))
        elif name.endswith((".csv", ".tsv", ".txt")):
            yield from _csv_rows(_lines(path, encoding), is_known_column)
        elif name.endswith((".xlsx", ".xlsm")):
            yield from _sheet_rows(path, is_known_column)
        else:
            raise ValueError("the name must end in .parquet, .csv, .tsv, .jsonl or .xlsx")


def json_rows(path: str) -> Iterator[NumberedRow]:
    with _naming_faults(path, "utf-8"):
        yield from _json_rows(_lines(path, "utf-8-sig"))


@contextmanager
def _naming_faults(path: str, encoding: str) -> Iterator[None]:
    try:
        yield
    except UnicodeError as error:
        raise NewsmillError(
            f"{path} is not {encoding.removesuffix('-sig')} text. "
            "Save it as UTF-8, or give `import` its encoding, such as --encoding cp1250 or --encoding utf-16."
        ) from error
    except (ValueError, EOFError, OSError, KeyError, SyntaxError, BadZipFile, pa.ArrowException) as error:
        raise NewsmillError(f"Cannot read {path}: {error}") from error


def _lines(path: str, encoding: str) -> Iterator[str]:
    fs, name = filesystem(path)
    with fs.open(name, "rt", compression="infer", encoding=encoding, newline="") as file:
        while line := file.readline(MAX_LINE_LENGTH):
            if len(line) == MAX_LINE_LENGTH:
                raise ValueError(f"a line is longer than {MAX_LINE_LENGTH:,} characters")
            if "\0" in line:
                raise UnicodeError
            yield line


def _parquet_rows(path: str) -> Iterator[NumberedRow]:
    with open_binary(path) as file:
        rows = (row for batch in pq.ParquetFile(file).iter_batches(1000) for row in batch.to_pylist())
        yield from ((f"row {number}", row) for number, row in enumerate(rows, 1))


def _json_rows(lines: Iterator[str]) -> Iterator[NumberedRow]:
    for number, line in enumerate(lines, 1):
        if line.isspace():
            continue
        try:
            row = json.loads(line)
        except (ValueError, RecursionError) as error:
            raise ValueError(f"line {number} is not one JSON object ({error})") from error
        if not isinstance(row, dict):
            raise ValueError(f"line {number} is not one JSON object; JSON Lines has an object on each line")
        yield f"line {number}", row


def _sheet_rows(path: str, is_known_column: Callable[[str], bool]) -> Iterator[NumberedRow]:
    """Every visible sheet that has a header of ours."""
    from openpyxl import load_workbook

    with open_binary(path) as first, open_binary(path) as second:
        computed, written = (load_workbook(file, read_only=True, data_only=file is first) for file in (first, second))
        for sheet in (sheet for sheet in computed.worksheets if sheet.sheet_state == "visible"):
            # Many writers state a wrong size. A formula that was never computed is text that begins with "=".
            sheet.reset_dimensions()
            written[sheet.title].reset_dimensions()
            pairs = zip(sheet.values, written[sheet.title].values, strict=True)
            rows = enumerate(
                ([text if value is None else value for value, text in zip(*pair, strict=True)] for pair in pairs), 1
            )
            headers = ([str(value or "") for value in values] for _, values in islice(rows, HEADER_SEARCH_LINES))
            if not (header := next((names for names in headers if any(map(is_known_column, names))), None)):
                continue
            _require_distinct(header, is_known_column, f"of the sheet {sheet.title}")
            for number, values in rows:
                if any(value is not None and str(value).strip() for value in values) and values != header:
                    yield (
                        f"sheet {sheet.title}, row {number}",
                        dict(zip(header, values + [None] * len(header), strict=False)),
                    )


def _require_distinct(header: list[str], is_known_column: Callable[[str], bool], place: str) -> None:
    known = [column_key(name) for name in header if is_known_column(name)]
    if len(known) > len(set(known)):
        raise ValueError(f"the header {place} names a column twice")


def _csv_rows(lines: Iterator[str], is_known_column: Callable[[str], bool]) -> Iterator[NumberedRow]:
    csv.field_size_limit(sys.maxsize >> 32)
    header_line, delimiter, header = _find_header(lines, is_known_column)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        for values in reader:
            place = f"line {header_line + reader.line_num}"
            if not any(map(str.strip, values)) or values == header:
                continue
            if any(map(str.strip, values[len(header) :])):
                raise ValueError(
                    f"{place} has more values than the header. Put text that holds {delimiter!r} in quotes"
                )
            yield place, dict(zip(header, values + [""] * len(header), strict=False))
    except csv.Error as error:
        raise ValueError(f"line {header_line + reader.line_num} is not valid CSV ({error})") from error


def _find_header(lines: Iterator[str], is_known_column: Callable[[str], bool]) -> tuple[int, str, list[str]]:
    """The first line that names one of our columns: spreadsheets put titles above it, and vary the separator."""
    for number, line in zip(range(1, HEADER_SEARCH_LINES + 1), lines, strict=False):
        readings = {mark: next(csv.reader([line], delimiter=mark, skipinitialspace=True), []) for mark in DELIMITERS}
        delimiter = max(readings, key=lambda mark: sum(map(is_known_column, readings[mark])))
        _require_distinct(readings[delimiter], is_known_column, f"on line {number}")
        if any(map(is_known_column, readings[delimiter])):
            return number, delimiter, readings[delimiter]
    raise ValueError("found no header line that names the expected columns")
