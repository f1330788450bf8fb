"""The objects of JSON Lines, or of one JSON array, without holding the file in memory."""

import json
import re
from collections.abc import Iterator
from itertools import count
from typing import TextIO

from newsmill.rows import NumberedRow

MAX_LINE_LENGTH = 16 << 20
"""Also the most that one item of an array may have."""
CHUNK_LENGTH = 1 << 20
SPACE = re.compile(r"\s*")


def json_lines(lines: Iterator[str]) -> Iterator[NumberedRow]:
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


def json_array(file: TextIO, already_read: str = "") -> Iterator[NumberedRow]:
    """Python's own decoder reads each item, because the streaming libraries refuse the NaN that pandas users write."""
    text = _Text(file, already_read)
    text.take_mark()
    if text.peek() == "]":
        return
    for number in count(1):
        try:
            row = text.take_value()
        except (json.JSONDecodeError, RecursionError) as error:
            raise ValueError(
                f"item {number} of the array is not valid JSON of at most {MAX_LINE_LENGTH:,} characters"
            ) from error
        if not isinstance(row, dict):
            raise ValueError(f"item {number} of the array is not a JSON object")
        yield f"item {number}", row
        mark = text.take_mark()
        if mark == "]" and not text.peek():
            return
        if mark != ",":
            raise ValueError(f"item {number} is followed by neither a comma nor the end of the array and the file")


class _Text:
    """A position in a text that is read a chunk at a time."""

    def __init__(self, file: TextIO, already_read: str) -> None:
        self._file, self._chunk, self._position = file, already_read, 0
        self._decoder = json.JSONDecoder()

    def peek(self) -> str:
        """The next character that is not white space, or nothing at the end."""
        while True:
            space = SPACE.match(self._chunk, self._position)
            self._position = space.end() if space else self._position
            if self._position < len(self._chunk) or not self._read_more():
                return self._chunk[self._position : self._position + 1]

    def take_mark(self) -> str:
        mark = self.peek()
        self._position += len(mark)
        return mark

    def take_value(self) -> object:
        self.peek()
        while True:
            try:
                value, self._position = self._decoder.raw_decode(self._chunk, self._position)
                return value
            except json.JSONDecodeError:
                if len(self._chunk) - self._position > MAX_LINE_LENGTH or not self._read_more():
                    raise

    def _read_more(self) -> bool:
        more = self._file.read(CHUNK_LENGTH)
        self._chunk, self._position = self._chunk[self._position :] + more, 0
        return bool(more)
