"""How WARC and ARC records begin, how long they are, and what their headers say."""

import base64
import hashlib
import io
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

from warcio.exceptions import ArchiveLoadFailed
from warcio.recordloader import ArcWarcRecordLoader

BLANK_LINE = re.compile(rb"\r?\n\r?\n")


@dataclass(frozen=True)
class Format:
    start: re.Pattern[bytes]
    header_end: re.Pattern[bytes]
    block_length: re.Pattern[bytes]
    parse_header: Callable[[bytes], dict[str, str]]
    """Gives WARC's field names, in lower case."""


@lru_cache(maxsize=1)
def parse_fields(header: bytes) -> dict[str, str]:
    """The `Name: value` lines that follow the first line of a WARC or HTTP header. Callers share the result."""
    lines = (line.partition(":") for line in header.decode(errors="replace").split("\n")[1:])
    return {name.lower(): value.strip() for name, colon, value in lines if colon}


def sha1_base32(data: bytes) -> str:
    """The form of digest that WARC headers and Common Crawl's index use."""
    return base64.b32encode(hashlib.sha1(data).digest()).decode()


def has_block_digest(header: bytes, block: bytes) -> bool:
    return parse_fields(header).get("warc-block-digest") == f"sha1:{sha1_base32(block)}"


def _parse_arc_header(header: bytes) -> dict[str, str]:
    if header.startswith(b"filedesc:"):
        return {"warc-type": "warcinfo"}
    loader = ArcWarcRecordLoader(arc2warc=True)
    try:
        record = loader.parse_record_stream(io.BytesIO(header), known_format="arc", no_record_parse=True)
    except (ValueError, ArchiveLoadFailed):
        return {"warc-type": "response", "warc-target-uri": header.partition(b" ")[0].decode(errors="replace")}
    return {name.lower(): value for name, value in record.rec_headers.headers}


WARC = Format(
    start=re.compile(rb"WARC/[01]\.\d\d?\r?\n[\w-]+:"),
    header_end=BLANK_LINE,
    block_length=re.compile(rb"\nContent-Length:[ \t]*(\d{1,15})\s*\n", re.IGNORECASE),
    parse_header=parse_fields,
)
ARC = Format(
    start=re.compile(rb"(?:https?|ftp|dns|filedesc):[^\n]{1,1900} [\d.]+ \d{14} \S+ \d{1,15}\r?\n"),
    header_end=re.compile(rb"\n"),
    block_length=re.compile(rb" (\d+)\r?\n"),
    parse_header=_parse_arc_header,
)
