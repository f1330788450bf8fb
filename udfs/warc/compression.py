"""The compressions of an archive: gzip, and Zstandard as the IIPC specifies it for WARC files."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import BinaryIO, Protocol, cast

from isal import igzip_lib

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

# isal's stub declares its error as an instance.
DECOMPRESSION_ERRORS = (cast(type[Exception], igzip_lib.IsalError), zstd.ZstdError)
DICTIONARY_MAGIC = b"\x5d\x2a\x4d\x18"
MAX_DICTIONARY_BYTES = 8 << 20
"""What the specification asks a reader to support."""


class Decompressor(Protocol):
    """Of one member, which Zstandard calls a frame."""

    @property
    def eof(self) -> bool: ...

    @property
    def needs_input(self) -> bool: ...

    @property
    def unused_data(self) -> bytes: ...

    def decompress(self, data: bytes, max_length: int, /) -> bytes: ...


@dataclass(frozen=True)
class Compression:
    name: str
    magic: bytes
    """The bytes with which every member begins."""
    decompressor: Callable[[], Decompressor]
    first_member: int = 0
    """Its offset. Anything before it is a dictionary, without which no member can be read."""


GZIP = Compression("gzip", b"\x1f\x8b\x08", partial(igzip_lib.IgzipDecompressor, flag=igzip_lib.DECOMP_GZIP))
ZSTD = Compression("zstd", b"\x28\xb5\x2f\xfd", zstd.ZstdDecompressor)


def compression_by_content(file: BinaryIO) -> Compression | None:
    file.seek(0)
    head = file.read(8)
    if head.startswith(DICTIONARY_MAGIC):
        return _with_dictionary(file, size=int.from_bytes(head[4:], "little"))
    return next((compression for compression in (GZIP, ZSTD) if head.startswith(compression.magic)), None)


def compression_by_name(name: str) -> Compression | None:
    return GZIP if name.endswith(".gz") else ZSTD if name.endswith(".zst") else None


def _with_dictionary(file: BinaryIO, size: int) -> Compression:
    """If the dictionary is damaged, the members that need it are reported as corrupt."""
    content = file.read(min(size, MAX_DICTIONARY_BYTES))
    try:
        if content.startswith(ZSTD.magic):
            content = zstd.ZstdDecompressor().decompress(content, MAX_DICTIONARY_BYTES)
        decompressor = partial(zstd.ZstdDecompressor, zstd.ZstdDict(content))
        decompressor()
    except (ValueError, zstd.ZstdError):
        return ZSTD
    return Compression(ZSTD.name, ZSTD.magic, decompressor, first_member=file.tell())
