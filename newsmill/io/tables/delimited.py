"""The rows of a text file whose values are separated by commas, semicolons, tabs or bars."""

import csv
import sys
from collections.abc import Callable, Iterator
from itertools import islice

from newsmill.io.spreadsheets import unescape_formula
from newsmill.io.tables.headers import HEADER_SEARCH_LINES, IsKnownColumn, require_distinct
from newsmill.rows import NumberedRow

DELIMITERS = ",;\t|"
OFTEN_UNQUOTED = "\t|"
"""Many programs join values with these and quote nothing, so that a quotation mark is part of the text."""


def delimited_rows(
    open_lines: Callable[[], Iterator[str]], is_known_column: IsKnownColumn, delimiters: str = DELIMITERS
) -> Iterator[NumberedRow]:
    """Of `delimiters`, the first is taken if the header has just one column."""
    csv.field_size_limit(sys.maxsize >> 32)
    lines = open_lines()
    header_line, delimiter, header = _find_header(lines, is_known_column, delimiters)
    has_quoting = delimiter not in OFTEN_UNQUOTED or _has_quoting(
        islice(open_lines(), header_line, None), delimiter, len(header)
    )
    reader = csv.reader(
        lines,
        delimiter=delimiter,
        quoting=csv.QUOTE_MINIMAL if has_quoting else csv.QUOTE_NONE,
        skipinitialspace=True,
        strict=True,
    )
    try:
        for values in reader:
            place = f"line {header_line + reader.line_num}"
            if not any(map(str.strip, values)) or values == header:
                continue
            if any(map(str.strip, values[len(header) :])):
                raise ValueError(
                    f"{place} has more values than the header. Put text that holds {delimiter!r} in quotes"
                )
            if not has_quoting and len(values) == 1 < len(header):
                raise ValueError(f"{place} is not a whole row, and the quotation marks in the file do not pair up")
            yield place, dict(zip(header, [*map(unescape_formula, values), *[""] * len(header)], strict=False))
    except csv.Error as error:
        raise ValueError(f"line {header_line + reader.line_num} is not valid CSV ({error})") from error


def _has_quoting(lines: Iterator[str], delimiter: str, columns: int) -> bool:
    """Whether quotation marks enclose values. They do not if they fail to pair up, or only ever join whole rows."""
    record: list[str] = []

    def recorded() -> Iterator[str]:
        for line in lines:
            record.append(line)
            yield line

    joins_rows = has_paragraphs = has_doubled_marks = False
    try:
        for values in csv.reader(recorded(), delimiter=delimiter, skipinitialspace=True, strict=True):
            if len(record) > 1:
                ends_are_rows = all(line.count(delimiter) == columns - 1 for line in (record[0], record[-1]))
                joins_rows |= ends_are_rows
                has_paragraphs |= not ends_are_rows
            has_doubled_marks |= columns == 1 and record[0].startswith('"') and '"' in values[0]
            record.clear()
    except csv.Error:
        return False
    if joins_rows and columns == 1 and not has_doubled_marks:
        raise ValueError(
            "a quotation mark opens on one line and closes on a later one, which may be one text or several. "
            "If it is one, rename the file to .csv. If each line is a text, add an id column"
        )
    return has_paragraphs or has_doubled_marks or not joins_rows


def _find_header(lines: Iterator[str], is_known_column: IsKnownColumn, delimiters: str) -> tuple[int, str, list[str]]:
    """The first line that names one of our columns: spreadsheets put titles above it, and vary the separator."""
    for number, line in zip(range(1, HEADER_SEARCH_LINES + 1), lines, strict=False):
        readings = {mark: next(csv.reader([line], delimiter=mark, skipinitialspace=True), []) for mark in delimiters}
        delimiter = max(readings, key=lambda mark: sum(map(is_known_column, readings[mark])))
        require_distinct(readings[delimiter], is_known_column, f"on line {number}")
        if any(map(is_known_column, readings[delimiter])):
            return number, delimiter, list(map(unescape_formula, readings[delimiter]))
    raise ValueError("found no header line that names the expected columns")
