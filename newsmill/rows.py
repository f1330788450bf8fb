"""What every layer calls a row, and which of its fields hold an article's text."""

from typing import Any

Row = dict[str, Any]
TEXTS = ("content", "headline", "brief")
