"""From an imported file's rows to rows of `pages`."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any
from zoneinfo import ZoneInfo

from pydantic import BaseModel, Field

from newsmill.errors import NewsmillError
from newsmill.hashing import fingerprint
from newsmill.io.tables.headers import column_key
from newsmill.io.tables.tabular import read_rows
from newsmill.recipe.model import Recipe, UnicodeForm
from newsmill.rows import NumberedRow, Row
from newsmill.udfs.extraction.extractor import Extractor
from newsmill.udfs.imported_values import to_count, to_names, to_published, to_split, to_text
from newsmill.udfs.pages import Measurer
from newsmill.udfs.text.normalize import normalize_line, normalize_text, row_in_form
from newsmill.udfs.urls.keys import article_key

SHORT_TEXTS = ("source", "headline", "brief", "category", "gender", "weekday")
CONVERTERS: dict[str, Callable[[Any], Any]] = {
    **dict.fromkeys(("id", "url", "content", *SHORT_TEXTS), to_text),
    "authors": to_names,
    "keywords": to_names,
    "comments": to_count,
    "split": to_split,
}
MAX_LABEL_LENGTH = 100
COLUMNS = (*CONVERTERS, "published")


class ImportOptions(BaseModel):
    as_is: bool = False
    columns: dict[str, str] = Field(default={})
    """Our name for a column, and the file's."""
    encoding: str = "utf-8-sig"
    date_format: str | None = None


def read_values(path: str, options: ImportOptions) -> Iterator[NumberedRow]:
    """Each row's place in the file, and its values by `column_key`."""
    theirs, seen = _their_columns(options), set[str]()
    wanted = set(theirs.values())
    for place, original in read_rows(path, options.encoding, lambda name: column_key(name) in wanted):
        values = {column_key(name): value for name, value in original.items()}
        seen.update(values)
        yield place, {name: value for name, value in values.items() if name in wanted or _may_be_label(value)}
    _check_columns(path, options, theirs, seen)


class Converter:
    """Gives the values of one file's rows the names and types of `pages`. A fault is named with its place."""

    def __init__(self, path: str, options: ImportOptions, recipe: Recipe) -> None:
        self._path, self._options, self._timezone = path, options, recipe.timezone
        self._theirs, self._sites = _their_columns(options), Extractor(recipe)

    def __call__(self, place: str, values: Row) -> Row:
        theirs, convert = self._theirs, partial(_convert, values, f"{self._path}, {place}")
        row: Row = dict.fromkeys(CONVERTERS)
        row |= {ours: convert(theirs[ours], CONVERTERS[ours]) for ours in row if theirs[ours] in values}
        site = self._sites.site_of(row["url"] or row["source"] or "")
        timezone = (site and site.timezone) or self._timezone
        zone = ZoneInfo(timezone) if timezone else None
        row["published"] = convert(
            theirs["published"], partial(to_published, zone=zone, date_format=self._options.date_format)
        )
        row["other_columns"] = _other_columns(values, theirs)
        row["digest"] = fingerprint(row)
        row["source"] = row["source"] or self._sites.source_of(row["url"] or "")
        return row | {"external_id": row["id"], "given_split": row["split"], "as_is": self._options.as_is}


def finish_row(row: Row, measure: Measurer | None, form: UnicodeForm) -> Row:
    """Normalise and measure a row. Rows taken as they are meet no filter, so they need no measuring."""
    row |= {name: normalize_line(row[name]) for name in SHORT_TEXTS}
    for name in ("authors", "keywords"):
        row[name] = list(filter(None, map(normalize_line, row[name] or ()))) or None
    row["content"] = normalize_text(row["content"])
    row = row_in_form(row, form)
    row["article_key"] = article_key(row["url"]) if row["url"] else None
    return row | measure(row["content"]) if measure else row


def _their_columns(options: ImportOptions) -> dict[str, str]:
    if unknown := options.columns.keys() - set(COLUMNS):
        raise NewsmillError(f"--column {min(unknown)}=...: the name on the left must be one of {', '.join(COLUMNS)}.")
    return {ours: column_key(options.columns.get(ours, ours)) for ours in COLUMNS}


def _may_be_label(value: object) -> bool:
    return not isinstance(value, dict | list | bytes)


def _other_columns(values: Row, theirs: dict[str, str]) -> dict[str, str] | None:
    """Short values of the columns that are not ours, so that a recipe can make a task of one."""
    others = ((name, value) for name, value in values.items() if name and name not in theirs.values())
    texts = ((re.sub(r"\W+", "_", name), to_text(value)) for name, value in others)
    return {name: text for name, text in texts if text and len(text) <= MAX_LABEL_LENGTH} or None


def _convert(values: Row, place: str, column: str, converter: Callable[[Any], Any]) -> Any:
    try:
        return converter(values.get(column))
    except ValueError as error:
        raise NewsmillError(f"{place}: {column} {str(values[column])[:60]!r} {error}.") from error


def _check_columns(path: str, options: ImportOptions, theirs: dict[str, str], seen: set[str]) -> None:
    if not seen:
        raise NewsmillError(f"{path} has no rows.")
    found = f"Its columns are: {', '.join(sorted(filter(None, seen)))}."
    for ours, named in options.columns.items():
        if theirs[ours] not in seen:
            raise NewsmillError(f"{path} has no column {named!r}. {found}")
    if theirs["content"] not in seen and not (options.as_is and {theirs["headline"], theirs["brief"]} & seen):
        raise NewsmillError(f"{path} has no `content` column. Name yours with --column content=NAME. {found}")
