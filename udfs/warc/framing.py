"""Finds the records that start within a byte range of an archive, and finds its way back after damage.

Archive libraries stop at the first bad record, or hand over the part of it that they could read. Here a record is
whole only if its length leads exactly to the next record or to the end of its member, whose checksum then holds.
Adjacent ranges give each record once: a range reads on until the first record start at or past its end.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import BinaryIO

from newsmill.udfs.limits import MAX_HEADER_BYTES, MAX_PAYLOAD_BYTES
from newsmill.udfs.warc import containers
from newsmill.udfs.warc.compression import GZIP, compression_by_content, compression_by_name
from newsmill.udfs.warc.containers import (
    HEAD_BYTES,
    READ_BYTES,
    START_BYTES,
    CompressedRun,
    DamagedRunError,
    PlainRun,
    Run,
)
from newsmill.udfs.warc.formats import ARC, WARC, Format, has_block_digest

LINE_BREAKS = re.compile(rb"[\r\n]*")
MAX_PASSED_BYTES = 2 << 20
TOO_LARGE = "too_large"


@dataclass(slots=True)
class Frame:
    offset: int
    length: int | None = None
    header: bytes = b""
    block: bytes = b""
    """Only the beginning, if the record is too large."""
    damage: str | None = None


class Archive:
    def __init__(self, file: BinaryIO, name: str = "") -> None:
        self._file = file
        self.size = file.seek(0, 2)
        head = containers.read_at(file, 0, START_BYTES)
        # The name decides only where the first bytes are damaged.
        is_plain = bool(WARC.start.match(head) or ARC.start.match(head))
        self._compression = None if is_plain else compression_by_content(file) or compression_by_name(name)
        if self._compression:
            head = containers.member_head(file, self._compression.first_member, self._compression)
        is_arc = ARC.start.match(head) or (not WARC.start.match(head) and name.removesuffix(".gz").endswith(".arc"))
        self.format = ARC if is_arc else WARC
        self.starts_with_record = bool(self.format.start.match(head))

    def frames(
        self, start: int = 0, end: int | None = None, is_wanted: Callable[[bytes], bool] = bool
    ) -> Iterator[Frame]:
        """A record whose header `is_wanted` declines may come without its block."""
        end = self.size if end is None else min(end, self.size)
        if (start or end < self.size) and self._is_compressed_as_a_whole:
            # The first range has to read it all, and the others would search it in vain.
            end = 0 if start else self.size
        offset = self._next_start(start, end) if start else 0
        while offset < end:
            if self._compression is GZIP and self.format is WARC and (unwanted := self._pass_over(offset, is_wanted)):
                yield unwanted
                offset += unwanted.length or 0
                continue
            run = self._run_at(offset)
            reader = _RunReader(run, self.format, self.size)
            # Records inside a compressed run cannot be reached from anywhere else, so they are all ours.
            yield from reader.frames(stop=self.size if self._compression else end)
            if not self._compression:
                return
            offset = self._next_start(run.position(0) + 1, end) if reader.broken else run.consumed

    def _run_at(self, offset: int) -> Run:
        if self._compression:
            return CompressedRun(self._file, offset, self.format.start, self._compression)
        return PlainRun(self._file, offset)

    @cached_property
    def _is_compressed_as_a_whole(self) -> bool:
        """The first record is sound, and its member goes on after it."""
        if not self._compression:
            return False
        first = next(_RunReader(self._run_at(0), self.format, self.size).frames(stop=self.size), None)
        return bool(first and not first.damage and first.length is None)

    def _pass_over(self, offset: int, is_wanted: Callable[[bytes], bool]) -> Frame | None:
        """Step over an unwanted record without inflating it, which is most of the cost of scanning a crawl.

        A gzip member ends with its inflated size. If that of this record stands right before the next gzip header,
        the member holds nothing else.
        """
        head = containers.member_head(self._file, offset, GZIP)
        header_end = WARC.start.match(head) and WARC.header_end.search(head)
        if not header_end or is_wanted(header := head[: header_end.end()]):
            return None
        declared = WARC.block_length.search(header)
        size = len(header) + int(declared[1]) + len(b"\r\n\r\n") if declared else 0
        compressed = containers.read_at(self._file, offset, READ_BYTES)
        following = compressed.find(GZIP.magic, 1)
        if following < 0:
            compressed = containers.read_at(self._file, offset, min(size + START_BYTES, MAX_PASSED_BYTES))
            following = compressed.find(GZIP.magic, READ_BYTES - len(GZIP.magic))
        if size and following > 0 and int.from_bytes(compressed[following - 4 : following], "little") == size:
            return Frame(offset, following, header)
        return None

    def _next_start(self, start: int, end: int) -> int:
        if not (compression := self._compression):
            return containers.scan(self._file, start, end, self.format.start, lambda _: True)

        def starts_record(offset: int) -> bool:
            return bool(self.format.start.match(containers.member_head(self._file, offset, compression)))

        return containers.scan(self._file, start, end, re.compile(re.escape(compression.magic)), starts_record)


class _RunReader:
    def __init__(self, run: Run, record_format: Format, file_size: int) -> None:
        self._run = run
        self._format = record_format
        self._file_size = file_size
        self._buffer = bytearray()
        self.broken = False

    def frames(self, stop: int) -> Iterator[Frame]:
        frame = None
        try:
            while self._skip_line_breaks():
                frame = Frame(self._run.position(len(self._buffer)))
                if frame.offset >= stop:
                    return
                frame.damage = self._read_record(frame)
                if frame.damage:
                    self._skip_to_next_start()
                yield frame
                frame = None
        except DamagedRunError as error:
            self.broken = True
            frame = frame or Frame(self._run.position(0))
            frame.block, frame.damage = b"", str(error)
            yield frame

    def _read_record(self, frame: Frame) -> str | None:
        """Fill in the frame and consume its record, or name what is wrong with it."""
        buffer, record_format = self._buffer, self._format
        # Reading no further than needed keeps damage in the next member from being blamed on this record.
        while not record_format.start.match(buffer):
            if len(buffer) >= HEAD_BYTES or not self._fill(len(buffer) + 1):
                return "not_a_record"
        while not (header_end := record_format.header_end.search(buffer, 0, MAX_HEADER_BYTES)):
            if len(buffer) >= MAX_HEADER_BYTES or not self._fill(len(buffer) + 1):
                return "bad_header"
        block_start = header_end.end()
        if record_format is WARC and WARC.start.search(buffer, 1, block_start):
            return "bad_header"
        frame.header = bytes(buffer[:block_start])
        if not (declared := record_format.block_length.search(frame.header)):
            return "bad_header"
        block_end = block_start + int(declared[1])
        if block_end - block_start > MAX_PAYLOAD_BYTES + MAX_HEADER_BYTES:
            self._fill(block_start + MAX_HEADER_BYTES)
            frame.block = bytes(buffer[block_start : block_start + MAX_HEADER_BYTES])
            return TOO_LARGE
        if not self._fill(block_end):
            return "cut_file" if self._run.consumed >= self._file_size else "wrong_length"
        self._fill(block_end + HEAD_BYTES, across_members=False)
        record_end = self._past_line_breaks(block_end)
        block = bytes(memoryview(buffer)[block_start:block_end])
        # Where no record follows, it may be that one which is damaged. The digest tells.
        if not (self._is_boundary(record_end) or has_block_digest(frame.header, block)):
            return "wrong_length"
        frame.block = block
        del buffer[:record_end]
        frame.length = self._run.length_since(frame.offset, len(buffer))
        return None

    def _is_boundary(self, offset: int) -> bool:
        if offset == len(self._buffer):
            return True
        self._fill(offset + HEAD_BYTES)
        return bool(self._format.start.match(self._buffer, offset))

    def _fill(self, size: int, *, across_members: bool = True) -> bool:
        while len(self._buffer) < size:
            if data := self._run.read():
                self._buffer += data
            elif not (across_members and self._run.advance()):
                return False
        return True

    def _past_line_breaks(self, start: int) -> int:
        breaks = LINE_BREAKS.match(self._buffer, start)
        return breaks.end() if breaks else start

    def _skip_line_breaks(self) -> bool:
        while self._fill(1):
            del self._buffer[: self._past_line_breaks(0)]
            if self._buffer:
                return True
        return False

    def _skip_to_next_start(self) -> None:
        del self._buffer[:1]
        while not (found := self._format.start.search(self._buffer)):
            del self._buffer[:-HEAD_BYTES]
            if not self._fill(len(self._buffer) + 1):
                self._buffer.clear()
                return
        del self._buffer[: found.start()]
