"""What every layer calls a row, and which of its fields hold an article's text."""

from typing import Any

Row = dict[str, Any]
TEXTS = ("content", "headline", "brief")
NumberedRow = tuple[str, Row]
"""Where a row stands in its file ("line 7"), and its values."""
