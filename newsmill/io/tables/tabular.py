"""Streams the rows of Parquet, CSV, JSON or Excel files as dictionaries."""

import codecs
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice
from typing import TextIO
from urllib.parse import unquote
from zipfile import BadZipFile

import pyarrow as pa
import pyarrow.parquet as pq

from newsmill.errors import NewsmillError
from newsmill.io.files import files_in, filesystem, matches, open_binary
from newsmill.io.tables.delimited import DELIMITERS, delimited_rows
from newsmill.io.tables.headers import HEADER_SEARCH_LINES, IsKnownColumn, require_distinct
from newsmill.io.tables.json_files import CHUNK_LENGTH, MAX_LINE_LENGTH, json_array, json_lines
from newsmill.rows import NumberedRow

PARQUET, JSON, WORKBOOKS = (".parquet", ".pq"), (".jsonl", ".ndjson", ".json"), (".xlsx", ".xlsm")
TABLE_SUFFIXES = (*PARQUET, *JSON, *WORKBOOKS, ".csv", ".tsv")
NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__"


def find_tables(locations: Iterable[str]) -> list[str]:
    """The files and folders that these names and globs stand for, each once and in the order given."""
    found: list[str] = []
    for location in locations:
        # What `folder/*` finds beside the data, such as Spark's _SUCCESS, was not meant.
        named = [path for path in matches(location) if "*" not in location or not _name(path).startswith((".", "_"))]
        if not named:
            raise NewsmillError(f"There is no file {location}.")
        found += named
    return list(dict.fromkeys(found))


def text_encoding(name: str) -> str:
    """The codec for an encoding that the user named. UTF-8 may begin with a byte order mark."""
    try:
        return "utf-8-sig" if codecs.lookup(name).name == "utf-8" else name
    except LookupError as error:
        raise NewsmillError(f"{name!r} is not an encoding. Name one such as cp1250 or utf-16.") from error


def read_rows(path: str, encoding: str, is_known_column: IsKnownColumn) -> Iterator[NumberedRow]:
    """`path` is a file, or a folder that holds the parts of one table."""
    fs, own_path = filesystem(path)
    if fs.isdir(own_path):
        yield from _folder_rows(matches(path)[0], encoding, is_known_column)
        return
    name = path.lower().removesuffix(".gz")
    with _naming_faults(path, encoding):
        if name.endswith(PARQUET):
            yield from _parquet_rows(path)
        elif name.endswith(JSON):
            yield from _json_rows(path, encoding)
        elif name.endswith((".csv", ".tsv", ".txt")):
            delimiters = "\t" + DELIMITERS if name.endswith(".tsv") else DELIMITERS
            yield from delimited_rows(partial(_lines, path, encoding), is_known_column, delimiters)
        elif name.endswith(WORKBOOKS):
            yield from _sheet_rows(path, is_known_column)
        else:
            raise ValueError("the name must end in .parquet, .csv, .tsv, .json, .jsonl or .xlsx")


def json_rows(path: str) -> Iterator[NumberedRow]:
    with _naming_faults(path, "utf-8"):
        yield from _json_rows(path, "utf-8-sig")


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


def _name(path: str) -> str:
    return path.rpartition("/")[2]


def _folder_rows(folder: str, encoding: str, is_known_column: IsKnownColumn) -> Iterator[NumberedRow]:
    """As Spark and Arrow write a table: in parts, under subfolders such as `year=2024` that hold a column's value."""
    names = [file.path.removeprefix(f"{folder}/") for file in files_in(folder)]
    if any(name.startswith("_delta_log/") for name in names):
        raise NewsmillError(f"{folder} is a Delta table, whose files hold deleted rows too. Save its rows as Parquet.")
    parts = [
        name for name in names if name.lower().removesuffix(".gz").endswith(TABLE_SUFFIXES) and "/_" not in f"/{name}"
    ]
    if not parts:
        raise NewsmillError(f"{folder} holds no Parquet, CSV, JSON or xlsx file.")
    subfolders = {name for part in parts for name in part.split("/")[:-1]}
    if others := sorted(name for name in subfolders if "=" not in name):
        raise NewsmillError(f"{folder} holds several tables ({', '.join(others[:8])}). Name the ones to read.")
    for part in parts:
        pairs = (name.split("=", 1) for name in part.split("/")[:-1])
        partition = {unquote(column): None if value == NULL_PARTITION else unquote(value) for column, value in pairs}
        for place, row in read_rows(f"{folder}/{part}", encoding, is_known_column):
            yield f"{part}, {place}", partition | row


@contextmanager
def _open_text(path: str, encoding: str) -> Iterator[TextIO]:
    fs, name = filesystem(path)
    with fs.open(name, "rt", compression="infer", encoding=encoding, newline="") as file:
        yield file


def _lines(path: str, encoding: str) -> Iterator[str]:
    with _open_text(path, encoding) as file:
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


def _json_rows(path: str, encoding: str) -> Iterator[NumberedRow]:
    with _open_text(path, encoding) as file:
        head = file.read(CHUNK_LENGTH)
        is_array = head.lstrip().startswith("[") and "\0" not in head
        yield from json_array(file, head) if is_array else json_lines(_lines(path, encoding))


def _sheet_rows(path: str, is_known_column: IsKnownColumn) -> Iterator[NumberedRow]:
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
            require_distinct(header, is_known_column, f"of the sheet {sheet.title}")
            for number, values in rows:
                if any(value is not None and str(value).strip() for value in values) and values != header:
                    yield (
                        f"sheet {sheet.title}, row {number}",
                        dict(zip(header, values + [None] * len(header), strict=False)),
                    )
