"""Finds the records that start within a byte range of an archive, and finds its way back after damage.

Archive libraries stop at the first bad record, or hand over the part of it that they could read. Here a record is
whole only if its length leads exactly to the next record or to the end of its gzip member, whose checksum then holds.
Adjacent ranges give each record once: a range reads on until the first record start at or past its end.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import BinaryIO

from newsmill.errors import NewsmillError
from newsmill.files import ARCHIVE_SUFFIXES, InputFile, open_binary
from newsmill.udfs.limits import MAX_HEADER_BYTES, MAX_PAYLOAD_BYTES
from newsmill.udfs.warc import containers
from newsmill.udfs.warc.containers import (
    GZIP_MAGIC,
    HEAD_BYTES,
    READ_BYTES,
    START_BYTES,
    DamagedRunError,
    GzipRun,
    PlainRun,
    Run,
)
from newsmill.udfs.warc.formats import ARC, WARC, Format, has_block_digest

GZIP_START = re.compile(re.escape(GZIP_MAGIC))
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
        self._gzipped = head.startswith(GZIP_MAGIC) or (not is_plain and name.endswith(".gz"))
        if self._gzipped:
            head = containers.inflate_start(head)
        is_arc = ARC.start.match(head) or (not WARC.start.match(head) and name.removesuffix(".gz").endswith(".arc"))
        self.format = ARC if is_arc else WARC
        self.starts_with_record = bool(self.format.start.match(head))

    def frames(
        self, start: int = 0, end: int | None = None, is_wanted: Callable[[bytes], bool] = bool
    ) -> Iterator[Frame]:
        """A record whose header `is_wanted` declines may come without its block."""
        end = self.size if end is None else min(end, self.size)
        offset = self._next_start(start, end) if start else 0
        while offset < end:
            if self._gzipped and self.format is WARC and (unwanted := self._pass_over(offset, is_wanted)):
                yield unwanted
                offset += unwanted.length or 0
                continue
            run = GzipRun(self._file, offset, self.format.start) if self._gzipped else PlainRun(self._file, offset)
            reader = _RunReader(run, self.format, self.size)
            # Records inside a gzip run cannot be reached from anywhere else, so they are all ours.
            yield from reader.frames(stop=self.size if self._gzipped else end)
            if not self._gzipped:
                return
            offset = self._next_start(run.position(0) + 1, end) if reader.broken else run.consumed

    def _pass_over(self, offset: int, is_wanted: Callable[[bytes], bool]) -> Frame | None:
        """Step over an unwanted record without inflating it, which is most of the cost of scanning a crawl.

        A gzip member ends with its inflated size. If that of this record stands right before the next gzip header,
        the member holds nothing else.
        """
        compressed = containers.read_at(self._file, offset, READ_BYTES)
        head = containers.inflate_start(compressed[:START_BYTES])
        header_end = WARC.start.match(head) and WARC.header_end.search(head)
        if not header_end or is_wanted(header := head[: header_end.end()]):
            return None
        declared = WARC.block_length.search(header)
        size = len(header) + int(declared[1]) + len(b"\r\n\r\n") if declared else 0
        following = compressed.find(GZIP_MAGIC, 1)
        if following < 0:
            compressed = containers.read_at(self._file, offset, min(size + START_BYTES, MAX_PASSED_BYTES))
            following = compressed.find(GZIP_MAGIC, READ_BYTES - len(GZIP_MAGIC))
        if size and following > 0 and int.from_bytes(compressed[following - 4 : following], "little") == size:
            return Frame(offset, following, header)
        return None

    def _next_start(self, start: int, end: int) -> int:
        if self._gzipped:
            return containers.scan(self._file, start, end, GZIP_START, self._member_starts_record)
        return containers.scan(self._file, start, end, self.format.start, lambda _: True)

    def _member_starts_record(self, offset: int) -> bool:
        compressed = containers.read_at(self._file, offset, START_BYTES)
        return bool(self.format.start.match(containers.inflate_start(compressed)))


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
        # Reading no further than needed keeps damage in the next gzip member from being blamed on this record.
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


def require_archives(files: Iterable[InputFile]) -> None:
    """A file named like an archive is read whatever its state; any other must at least begin like one."""
    for file in files:
        if not (file.is_streamed or file.path.lower().endswith(ARCHIVE_SUFFIXES)):
            with open_binary(file.path) as stream:
                if not Archive(stream).starts_with_record:
                    raise NewsmillError(
                        f"{file.path} is not a WARC or ARC file. For Parquet, CSV or JSON Lines use `newsmill import`."
                    )
