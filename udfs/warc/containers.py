"""The two ways that records are stored in a file: as they are, or in gzip members.

A *run* is the stretch of a file that can be read from one known record start without needing another. In an ordinary
`.warc.gz` it is one gzip member; in a file gzipped as a whole, or not at all, it is everything that follows.
"""

import re
from collections.abc import Callable
from typing import BinaryIO, Protocol, cast

from isal import igzip_lib

IsalError = cast(type[Exception], igzip_lib.IsalError)  # Its stub declares an instance.
GZIP_MAGIC = b"\x1f\x8b\x08"
READ_BYTES = 32 << 10
INFLATE_BYTES = 1 << 20
SCAN_BYTES = 256 << 10
HEAD_BYTES = 2 << 10
START_BYTES = 8 << 10
"""Enough of a record to recognise its start."""


class DamagedRunError(Exception):
    """Nothing more can be read from this run. The message is the reason to record."""


class Run(Protocol):
    def read(self) -> bytes:
        """More bytes, or none at the end of the current gzip member or of the file."""

    def advance(self) -> bool:
        """Move past such an end, unless the run stops there."""

    def position(self, unread: int) -> int:
        """The file offset from which to read the record that begins `unread` bytes before what `read` gives next."""

    def length_since(self, offset: int, unread: int) -> int | None:
        """The stored length of the record that began at `offset` and has just ended, if it can be read alone."""

    @property
    def consumed(self) -> int:
        """The file offset up to which the run has been read."""


class PlainRun:
    def __init__(self, file: BinaryIO, offset: int) -> None:
        self._file = file
        self.consumed = offset

    def read(self) -> bytes:
        data = read_at(self._file, self.consumed, SCAN_BYTES)
        self.consumed += len(data)
        return data

    def advance(self) -> bool:
        return False

    def position(self, unread: int) -> int:
        return self.consumed - unread

    def length_since(self, offset: int, unread: int) -> int | None:
        return self.position(unread) - offset


class GzipRun:
    def __init__(self, file: BinaryIO, offset: int, record_start: re.Pattern[bytes]) -> None:
        self._file = file
        self._record_start = record_start
        self._start = self._member_start = self.consumed = offset
        self._member = _inflater()

    def read(self) -> bytes:
        while not self._member.eof:
            needs_input = self._member.needs_input
            compressed = read_at(self._file, self.consumed, READ_BYTES) if needs_input else b""
            try:
                data = self._member.decompress(compressed, INFLATE_BYTES)
            except IsalError as error:
                raise DamagedRunError("corrupt_gzip") from error
            self.consumed += len(compressed) - len(self._member.unused_data)
            if data:
                return data
            if needs_input and not compressed and not self._member.eof:
                raise DamagedRunError("cut_file")
        return b""

    def advance(self) -> bool:
        following = read_at(self._file, self.consumed, START_BYTES)
        if not following or self._record_start.match(inflate_start(following)):
            return False
        self._member_start = self.consumed
        self._member = _inflater()
        return True

    def position(self, unread: int) -> int:
        return self._member_start

    def length_since(self, offset: int, unread: int) -> int | None:
        return self.consumed - offset if self._member.eof and not unread and offset == self._start else None


def read_at(file: BinaryIO, offset: int, size: int) -> bytes:
    file.seek(offset)
    return file.read(size)


def inflate_start(compressed: bytes) -> bytes:
    """The first bytes of a gzip member, or none if this is not one."""
    try:
        return _inflater().decompress(compressed, HEAD_BYTES)
    except IsalError:
        return b""


def scan(file: BinaryIO, start: int, end: int, pattern: re.Pattern[bytes], accept: Callable[[int], bool]) -> int:
    """The first offset in [start, end) where `pattern` matches and `accept` agrees, or else `end`."""
    for block_start in range(start, end, SCAN_BYTES):
        block = read_at(file, block_start, SCAN_BYTES + START_BYTES)
        for match in pattern.finditer(block):
            offset = block_start + match.start()
            if offset < min(end, block_start + SCAN_BYTES) and accept(offset):
                return offset
    return end


def _inflater() -> igzip_lib.IgzipDecompressor:
    return igzip_lib.IgzipDecompressor(flag=igzip_lib.DECOMP_GZIP)
