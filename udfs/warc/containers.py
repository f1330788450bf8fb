"""The two ways that records are stored in a file: as they are, or in compressed members.

A *run* is the stretch of a file that can be read from one known record start without needing another. In an ordinary
`.warc.gz` it is one gzip member; in a file compressed as a whole, or not at all, it is everything that follows.
"""

import re
from collections.abc import Callable
from typing import BinaryIO, Protocol

from newsmill.udfs.warc.compression import DECOMPRESSION_ERRORS, Compression

READ_BYTES = 32 << 10
DECOMPRESS_BYTES = 1 << 20
SCAN_BYTES = 256 << 10
HEAD_BYTES = 2 << 10
START_BYTES = 8 << 10
"""Enough of a record to recognise its start."""
MAX_BYTES_BEFORE_OUTPUT = 136 << 10
"""Zstandard gives nothing until it has a whole block, which is at most 128 KiB."""


class DamagedRunError(Exception):
    """Nothing more can be read from this run. The message is the reason to record."""


class Run(Protocol):
    def read(self) -> bytes:
        """More bytes, or none at the end of the current member or of the file."""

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


class CompressedRun:
    def __init__(self, file: BinaryIO, offset: int, record_start: re.Pattern[bytes], compression: Compression) -> None:
        self._file = file
        self._compression = compression
        self._record_start = record_start
        self._start = self._member_start = self.consumed = offset
        self._member = compression.decompressor()

    def read(self) -> bytes:
        while not self._member.eof:
            needs_input = self._member.needs_input
            compressed = read_at(self._file, self.consumed, READ_BYTES) if needs_input else b""
            try:
                data = self._member.decompress(compressed, DECOMPRESS_BYTES)
            except DECOMPRESSION_ERRORS as error:
                raise DamagedRunError(f"corrupt_{self._compression.name}") from error
            self.consumed += len(compressed) - len(self._member.unused_data)
            if data:
                return data
            if needs_input and not compressed and not self._member.eof:
                raise DamagedRunError("cut_file")
        return b""

    def advance(self) -> bool:
        is_at_end = not read_at(self._file, self.consumed, 1)
        if is_at_end or self._record_start.match(member_head(self._file, self.consumed, self._compression)):
            return False
        self._member_start = self.consumed
        self._member = self._compression.decompressor()
        return True

    def position(self, unread: int) -> int:
        return self._member_start

    def length_since(self, offset: int, unread: int) -> int | None:
        is_alone = self._member.eof and not unread and offset == self._start and not self._compression.first_member
        return self.consumed - offset if is_alone else None


def read_at(file: BinaryIO, offset: int, size: int) -> bytes:
    file.seek(offset)
    return file.read(size)


def member_head(file: BinaryIO, offset: int, compression: Compression) -> bytes:
    """The first bytes of the compressed member at this offset, or none if there is no such member."""
    member = compression.decompressor()
    try:
        # ISA-L inflates all that it is given, however little is asked for.
        for start in range(offset, offset + MAX_BYTES_BEFORE_OUTPUT, HEAD_BYTES):
            compressed = read_at(file, start, HEAD_BYTES)
            if (head := member.decompress(compressed, HEAD_BYTES)) or member.eof or not compressed:
                return head
    except DECOMPRESSION_ERRORS:
        pass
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
