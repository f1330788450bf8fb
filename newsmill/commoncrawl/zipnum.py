"""Looks hosts up in a crawl's static index files, with range requests and without the index server.

`cluster.idx` lists, in order, the first key of every block of index lines. Keys are compared as bytes.
"""

import json
import re
from collections.abc import Iterator
from itertools import count, takewhile
from typing import Any, NamedTuple

from newsmill.commoncrawl.catalogue import gunzip
from newsmill.commoncrawl.client import PAST_END, Client, RequestError

PAGE_BYTES = 128 << 10
LINE_BYTES = 32 << 10
"""A page is read with this much of the next, so that it holds every line that starts in it."""
LIKELY_PAGES = 2048
MAX_SPAN_BYTES = 4 << 20
CLUSTER_LINE = re.compile(rb"([^\t]+)\t([\w.-]+)\t(\d+)\t(\d+)\t\d+\r?")


class KeyRange(NamedTuple):
    start: str
    end: str

    @classmethod
    def of_host(cls, host: str, path: str = "") -> "KeyRange":
        """The host and its subdomains: "cz,idnes)" and "cz,idnes," sort before "cz,idnes-" and "cz,idnesx"."""
        name = ",".join(reversed(re.sub(r"^www\d*\.", "", host).split(".")))
        return cls(f"{name}){path.lower()}/", f"{name}){path.lower()}0") if path else cls(f"{name})/", f"{name}-")


class Span(NamedTuple):
    """Adjacent blocks of one shard."""

    path: str
    offset: int
    length: int


class Block(NamedTuple):
    first_key: bytes
    shard: str
    offset: int
    length: int


class ClusterIndex:
    def __init__(self, client: Client, crawl: str) -> None:
        self._client = client
        self._folder = f"cc-index/collections/{crawl}/indexes"
        self._pages: dict[int, list[Block]] = {}

    def spans(self, keys: KeyRange) -> list[Span]:
        spans: list[Span] = []
        for block in self._blocks(keys.start.encode(), keys.end.encode()):
            span, last = Span(f"{self._folder}/{block.shard}", block.offset, block.length), spans and spans[-1]
            if last and (last.path, last.offset + last.length) == span[:2] and last.length < MAX_SPAN_BYTES:
                spans[-1] = last._replace(length=last.length + span.length)
            else:
                spans.append(span)
        return spans

    def _blocks(self, start: bytes, end: bytes) -> list[Block]:
        """The last block that starts before `start`, and all later ones that start before `end`."""
        pages = takewhile(bool, map(self._page, count(self._last_page_before(start))))
        blocks = list(takewhile(lambda block: block.first_key < end, (block for page in pages for block in page)))
        return blocks[max(0, sum(block.first_key < start for block in blocks) - 1) :]

    def _last_page_before(self, key: bytes) -> int:
        def is_before(number: int) -> bool:
            page = self._page(number)
            return bool(page) and page[0].first_key < key

        if not is_before(0):
            return 0
        # The file's size is not known. Probes fall on the same pages for every host, so most are read once.
        low, high = 0, LIKELY_PAGES if is_before(1) else 1
        while is_before(high):
            low, high = high, 2 * high
        while high - low > 1:
            middle = (low + high) // 2
            low, high = (middle, high) if is_before(middle) else (low, middle)
        return low

    def _page(self, number: int) -> list[Block]:
        if number not in self._pages:
            start = max(0, number * PAGE_BYTES - 1)
            length = (number + 1) * PAGE_BYTES - start
            try:
                self._pages[number] = self._client.read(
                    f"{self._folder}/cluster.idx",
                    lambda data: _parse_page(data, number, length),
                    start,
                    length + LINE_BYTES,
                )
            except RequestError as error:
                if error.cause != PAST_END or not number:
                    raise
                self._pages[number] = []
        return self._pages[number]


def read_entries(client: Client, span: Span, keys: KeyRange) -> Iterator[dict[str, Any]]:
    """The index entries of a span that lie in the key range, each with its `timestamp`."""

    def parse(data: bytes) -> bytes:
        if len(data) != span.length:
            raise RequestError("short_reply", span.path)
        return gunzip(data)

    start, end = keys.start.encode(), keys.end.encode()
    for line in client.read(span.path, parse, span.offset, span.length).split(b"\n"):
        if start <= line < end:
            _, timestamp, fields = line.decode(errors="replace").split(" ", 2)
            yield json.loads(fields, strict=False) | {"timestamp": timestamp}


def _parse_page(data: bytes, number: int, length: int) -> list[Block]:
    """The lines that start in this page. Later pages are read from one byte early, to tell where they do."""
    line_end = data.find(b"\n", length - 1)
    lines = data[: line_end if line_end >= 0 else None].split(b"\n")[1 if number else 0 :]
    fields = [CLUSTER_LINE.fullmatch(line) for line in lines if line]
    if not all(fields) or not (fields or number):
        raise RequestError("corrupt", "cluster.idx is not an index of blocks")
    return [Block(found[1], found[2].decode(), int(found[3]), int(found[4])) for found in fields if found]
