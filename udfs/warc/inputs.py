"""The captures in any file that `ingest` and `extract` take: a WARC or ARC, a WACZ package, or one saved page."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import BinaryIO

from newsmill.errors import NewsmillError
from newsmill.io.files import ARCHIVE_SUFFIXES, PAGE_SUFFIXES, InputFile, is_saved_page, open_binary
from newsmill.udfs.limits import MAX_PAYLOAD_BYTES, UnusablePageError
from newsmill.udfs.warc.captures import Capture, read_captures
from newsmill.udfs.warc.containers import read_at
from newsmill.udfs.warc.framing import Archive
from newsmill.udfs.warc.http import decompressed
from newsmill.udfs.warc.wacz import is_package, package_captures


def read_input(
    file: BinaryIO,
    name: str,
    wants_url: Callable[[str], bool],
    skipped: Counter[str],
    start: int = 0,
    end: int | None = None,
    *,
    with_other_hosts: bool = False,
) -> Iterator[Capture]:
    """As `read_captures`, for a file of any kind. A saved page has no URL yet, so it is always wanted."""

    def read_archive(file: BinaryIO, name: str, start: int, end: int | None) -> Iterator[Capture]:
        if is_package(name):
            return package_captures(file, start, end, read_archive)
        return read_captures(Archive(file, name), wants_url, skipped, start, end, with_other_hosts=with_other_hosts)

    if not is_saved_page(name):
        yield from read_archive(file, name, start, end)
    elif start == 0:
        yield _saved_page(file)


def require_archives(files: Iterable[InputFile]) -> None:
    """A file named like an archive or a page is read whatever its state; any other must begin like an archive."""
    for file in files:
        if not (file.is_streamed or file.path.lower().endswith(ARCHIVE_SUFFIXES + PAGE_SUFFIXES)):
            with open_binary(file.path) as stream:
                if not Archive(stream).starts_with_record:
                    raise NewsmillError(
                        f"{file.path} is not a WARC, ARC, WACZ or HTML file. "
                        "For Parquet, CSV or JSON use `newsmill import`."
                    )


def _saved_page(file: BinaryIO) -> Capture:
    try:
        return Capture(None, payload=decompressed(read_at(file, 0, MAX_PAYLOAD_BYTES + 1)))
    except UnusablePageError as error:
        return Capture(None, problem=str(error))
