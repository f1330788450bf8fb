"""A WACZ package: a ZIP file with WARCs, or further packages, inside."""

import io
import shutil
import struct
import tempfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import BinaryIO, cast
from zipfile import ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from newsmill.io.files import ARCHIVE_SUFFIXES
from newsmill.io.remote_files import SeekableFile
from newsmill.udfs.warc.captures import Capture
from newsmill.udfs.warc.containers import read_at

ENTRY_HEADER = struct.Struct("<26xHH")
"""It ends with the lengths of the name and of the extra field, which stand between it and the entry's bytes."""
ZIP_ERRORS = (BadZipFile, EOFError, RuntimeError, UnicodeError, zlib.error)
BAD_PACKAGE = "bad_package"
ArchiveReader = Callable[[BinaryIO, str, int, int | None], Iterator[Capture]]
"""Takes a file, its name, and the start and end of a range in it."""


def is_package(name: str) -> bool:
    return name.lower().endswith(".wacz")


def package_captures(file: BinaryIO, start: int, end: int | None, read_archive: ArchiveReader) -> Iterator[Capture]:
    """The captures that lie in this byte range of the package, with their offsets in it."""
    size = file.seek(0, io.SEEK_END)
    end = size if end is None else end
    if not (package := _open_package(file, size)):
        if start == 0:
            yield Capture(None, offset=0, problem=BAD_PACKAGE)
        return
    for entry in _archives_in(package):
        if entry.compress_type == ZIP_STORED:
            yield from _stored_captures(file, entry, start, end, read_archive)
        elif start <= entry.header_offset < end:
            yield from _deflated_captures(package, entry, read_archive)


def _open_package(file: BinaryIO, size: int) -> ZipFile | None:
    try:
        package = ZipFile(file)
    except ZIP_ERRORS:
        return None
    last_start = size - ENTRY_HEADER.size
    fits = all(0 <= entry.header_offset <= last_start - entry.compress_size for entry in package.infolist())
    return package if fits and _archives_in(package) else None


def _archives_in(package: ZipFile) -> list[ZipInfo]:
    return [entry for entry in package.infolist() if entry.filename.lower().endswith(ARCHIVE_SUFFIXES)]


def _stored_captures(
    file: BinaryIO, entry: ZipInfo, start: int, end: int, read_archive: ArchiveReader
) -> Iterator[Capture]:
    """The usual kind. Its bytes lie in the package as they are, so any range of them can be read."""
    longest_header = ENTRY_HEADER.size + 2 * 0xFFFF
    if entry.header_offset >= end or entry.header_offset + longest_header + entry.file_size <= start:
        return
    name_length, extra_length = ENTRY_HEADER.unpack(read_at(file, entry.header_offset, ENTRY_HEADER.size))
    first = entry.header_offset + ENTRY_HEADER.size + name_length + extra_length
    if end <= first:
        return
    inner = cast(BinaryIO, _Slice(file, first, entry.file_size))
    for capture in read_archive(inner, entry.filename, max(0, start - first), end - first):
        yield replace(capture, offset=first + (capture.offset or 0))


def _deflated_captures(package: ZipFile, entry: ZipInfo, read_archive: ArchiveReader) -> Iterator[Capture]:
    """ZIP's own compression allows no seeking, so the entry is unpacked to disk."""
    if is_package(entry.filename):
        # A ZIP file can be made to unpack to itself.
        yield Capture(None, offset=entry.header_offset, problem=BAD_PACKAGE)
        return
    with tempfile.TemporaryFile() as unpacked:
        try:
            with package.open(entry) as packed:
                shutil.copyfileobj(packed, unpacked)
        except ZIP_ERRORS:
            yield Capture(None, offset=entry.header_offset, problem=BAD_PACKAGE)
        for capture in read_archive(cast(BinaryIO, unpacked), entry.filename, 0, None):
            yield replace(capture, offset=entry.header_offset, length=None)


class _Slice(SeekableFile):
    """A part of a file, as a file of its own."""

    def __init__(self, file: BinaryIO, start: int, size: int) -> None:
        self._file, self._start, self._size = file, start, size

    def read(self, size: int = -1) -> bytes:
        left = max(0, self._size - self._position)
        data = read_at(self._file, self._start + self._position, left if size < 0 else min(size, left))
        self._position += len(data)
        return data
