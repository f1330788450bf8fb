"""Printing text from the web, so that it stays text in a terminal and one line in JSON Lines."""

import json
import re
from datetime import date
from typing import TextIO

CONTROL_CHARACTERS = re.compile(r"[\x00-\x1f\x7f-\x9f]")
# Valid inside a JSON string, but many readers of JSON Lines take them for the end of a line.
LINE_SEPARATORS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}


def print_json(value: object, file: TextIO | None = None) -> None:
    print(json.dumps(value, ensure_ascii=False, default=_as_text).translate(LINE_SEPARATORS), file=file)


def printable(value: object, width: int | None = None) -> str:
    """One line, without the escape codes by which a page could command the terminal."""
    text = CONTROL_CHARACTERS.sub(" ", str(value))
    return text if width is None or len(text) <= width else f"{text[: width - 1]}…"


def _as_text(value: object) -> str:
    return value.isoformat() if isinstance(value, date) else str(value)
