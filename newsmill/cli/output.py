"""Printing results that hold text from the web."""

import json
import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import date
from pathlib import Path
from typing import Any, TextIO

from newsmill.errors import NewsmillError

CONTROL_CHARACTERS = re.compile(r"[\x00-\x1f\x7f-\x9f]")
# Valid inside a JSON string, but many readers of JSON Lines take them for the end of a line.
LINE_SEPARATORS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}


@contextmanager
def new_file(name: str) -> Iterator[Path]:
    """A file that appears whole or not at all, and never in place of another."""
    path = Path(name)
    if path.exists():
        raise NewsmillError(f"{path} exists. Remove it, or name another file.")
    draft = path.with_name(f"{path.name}.{os.getpid()}.tmp")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def text_output(name: str | None) -> Iterator[TextIO]:
    """A new file, or else standard output."""
    if not name:
        yield sys.stdout
        return
    with new_file(name) as path, path.open("w", encoding="utf-8", newline="") as file:
        yield file


def print_json(value: object, file: TextIO | None = None) -> None:
    print(json.dumps(value, ensure_ascii=False, default=_as_text).translate(LINE_SEPARATORS), file=file)


def print_result(result: dict[str, Any], as_text: Callable[[dict[str, Any]], str], as_json: bool) -> None:
    if as_json:
        print_json(result)
    else:
        print(as_text(result))


def printable(value: object, width: int | None = None) -> str:
    """One line, without the escape codes by which a page could command the terminal."""
    text = CONTROL_CHARACTERS.sub(" ", str(value))
    return text if width is None or len(text) <= width else f"{text[: width - 1]}…"


def _as_text(value: object) -> str:
    return value.isoformat() if isinstance(value, date) else str(value)
