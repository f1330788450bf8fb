"""Limits on one page, each well above what real pages bring. docs/ingest.md lists them with their reasons."""

MAX_HEADER_BYTES = 64 << 10
MAX_PAYLOAD_BYTES = 16 << 20
"""Before and after HTTP decompression. Common Crawl itself stops at 5 MiB."""

MAX_TAGS = 250_000
MAX_NESTING = 3_000
MAX_ATTRIBUTES = 1_000
MAX_REOPENED_ELEMENTS = 5_000_000
"""The parser copies each unclosed <b>, <font> and the like into every later block."""


class UnusablePageError(Exception):
    """The message is the reason to record."""
