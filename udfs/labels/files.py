"""Reads a user's table of labels, whose rows name a source, a URL, an id or an author."""

import re
from collections.abc import Callable
from typing import NamedTuple

from newsmill.errors import NewsmillError
from newsmill.io.tables.tabular import read_rows
from newsmill.recipe.sites import source_named_by
from newsmill.udfs.imported_values import to_text
from newsmill.udfs.text.normalize import normalize_line
from newsmill.udfs.urls.keys import article_key

MAX_ROWS = 1_000_000
KEYS: dict[str, Callable[[str], str]] = {
    "id": str,
    "url": article_key,
    "author": str.lower,
    "source": source_named_by,
}
"""From the narrowest to the widest, each with what makes two spellings of a key the same."""


class LabelFile(NamedTuple):
    key: str
    columns: list[str]
    rows: dict[str, dict[str, str | None]]


def read_label_file(path: str) -> LabelFile:
    rows: dict[str, dict[str, str | None]] = {}
    key, columns, spellings = None, dict[str, None](), dict[tuple[str, str], str]()
    for place, original in read_rows(path, "utf-8-sig", lambda column: _column_name(column) in KEYS):
        values = {_column_name(name): normalize_line(to_text(value)) for name, value in original.items() if name}
        if not (key := key or next((name for name in KEYS if name in values), None)):
            break
        # "Left" and "left" are one class, under its first spelling.
        labels = {
            name: value and spellings.setdefault((name, value.lower()), value)
            for name, value in values.items()
            if name != key
        }
        columns |= dict.fromkeys(labels)
        if not (named := values.get(key)):
            raise NewsmillError(f"{path}, {place}: the {key} is missing.")
        if rows.setdefault(KEYS[key](named), labels) != labels:
            raise NewsmillError(f"{path}, {place}: {named} is listed earlier with other labels.")
        if len(rows) > MAX_ROWS:
            raise NewsmillError(f"{path} has over {MAX_ROWS:,} rows. Import its labels as columns of the articles.")
    if not (key and columns):
        raise NewsmillError(f"{path} needs rows with one of the columns {', '.join(KEYS)}, and a column of labels.")
    return LabelFile(key, list(columns), rows)


def _column_name(header: str) -> str:
    return re.sub(r"\W+", "_", header.strip().lower())
