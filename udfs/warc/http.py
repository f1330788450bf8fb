"""Undoes HTTP's transfer and content encodings, within the payload limit and never in part."""

import re
import zlib
from collections.abc import Mapping

import pyarrow as pa

from newsmill.udfs.limits import MAX_PAYLOAD_BYTES, UnusablePageError

CHUNK_SIZE = re.compile(rb"(?:\r?\n)?([0-9a-fA-F]{1,8})[ \t]*(?:;[^\n]*)?\r?\n")
MARKUP_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*<[!?a-zA-Z]")
CRAWLER_CUTOFFS = (1 << 20, 5 << 20)
"""Common Crawl has cut payloads at these sizes, and for years did not always say so."""
LENGTH_SLACK = 2
"""CC-MAIN-2018-34 has a stray line break that puts its lengths off by this much."""
PAGE_END = re.compile(rb"</(?:body|html)\s*>?", re.IGNORECASE)
TAIL_BYTES = 16 << 10
NOT_TEXT = re.compile(rb"<!--.*?-->|<(script|style)\b.*?</\1\s*>|<[^<>]*>|[\s\x00]", re.IGNORECASE | re.DOTALL)
ZLIB_WINDOWS = {"gzip": (47,), "deflate": (47, -15)}
ARROW_CODECS = {"br": "brotli", "zstd": "zstd"}


def decode_payload(body: bytes, headers: Mapping[str, str]) -> bytes:
    """Crawlers often decode a body and keep the headers that say otherwise, so the bytes have the last word."""
    if len(body) in CRAWLER_CUTOFFS or "x-commoncrawl-contenttruncated" in headers:
        raise UnusablePageError("truncated")
    encoding = headers.get("content-encoding", "").lower()
    declared_length = headers.get("content-length", "")
    if "chunked" in headers.get("transfer-encoding", "").lower():
        body = _join_chunks(body) if CHUNK_SIZE.match(body) else body
    elif not encoding and declared_length.isdecimal() and len(body) + LENGTH_SLACK < int(declared_length[:18]):
        raise UnusablePageError("truncated")
    return decompressed(body, encoding)


def decompressed(body: bytes, encoding: str = "") -> bytes:
    """gzip is known by its first bytes. Other encodings must be named."""
    if body.startswith(b"\x1f\x8b"):
        body = _decompress(body, "gzip")
    elif encoding in ("deflate", *ARROW_CODECS) and not MARKUP_START.match(body):
        body = _decompress(body, encoding)
    if len(body) > MAX_PAYLOAD_BYTES:
        raise UnusablePageError("too_large")
    return body


def ends_like_a_page(payload: bytes) -> bool:
    """No text follows the last `</body>` or `</html>`. Servers often add comments, scripts and stray tags there."""
    *before, after = PAGE_END.split(payload[-TAIL_BYTES:])
    return bool(before) and not NOT_TEXT.sub(b"", after)


def _join_chunks(body: bytes) -> bytes:
    joined, position = bytearray(), 0
    while chunk := CHUNK_SIZE.match(body, position):
        size = int(chunk[1], 16)
        if not size:
            return bytes(joined)
        position = chunk.end() + size
        joined += body[chunk.end() : position]
    raise UnusablePageError("truncated")


def _decompress(body: bytes, encoding: str) -> bytes:
    if codec := ARROW_CODECS.get(encoding):
        try:
            return bytes(pa.CompressedInputStream(pa.BufferReader(body), codec).read(MAX_PAYLOAD_BYTES + 1))
        except OSError as error:
            raise UnusablePageError("bad_encoding") from error
    # Servers disagree on whether "deflate" has a zlib header.
    for window in ZLIB_WINDOWS[encoding]:
        inflater = zlib.decompressobj(window)
        try:
            payload = inflater.decompress(body, MAX_PAYLOAD_BYTES + 1)
        except zlib.error:
            continue
        if not inflater.eof and len(payload) <= MAX_PAYLOAD_BYTES:
            raise UnusablePageError("truncated")
        return payload
    raise UnusablePageError("bad_encoding")
