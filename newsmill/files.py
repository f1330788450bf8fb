"""Input files, wherever they lie: expanding what the user named, and opening it."""

import glob
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, BinaryIO, cast

from fsspec import AbstractFileSystem, url_to_fs

from newsmill.errors import NewsmillError

ARCHIVE_SUFFIXES = (".warc", ".warc.gz", ".arc", ".arc.gz")
STREAMED = "streamed"


@dataclass(frozen=True)
class InputFile:
    path: str
    size: int
    stamp: str
    """Changes when the file does."""

    @classmethod
    def streamed(cls, url: str) -> "InputFile":
        """A remote file that never changes, and whose size is not worth a request of its own."""
        return cls(url, 0, STREAMED)

    @property
    def is_streamed(self) -> bool:
        return self.stamp == STREAMED


def is_http(location: str) -> bool:
    return location.startswith(("http://", "https://"))


def filesystem(location: str) -> tuple[AbstractFileSystem, str]:
    if is_http(location):
        raise NewsmillError(f"Only `ingest` and `run` read from the web. Download {location} first.")
    try:
        return cast(tuple[AbstractFileSystem, str], url_to_fs(location))
    except (ImportError, ValueError) as error:
        remedy = ' In the checkout: pip install ".[s3]"' if location.startswith("s3") else ""
        raise NewsmillError(f"Cannot open {location}: {error}.{remedy}") from error


def open_binary(location: str) -> BinaryIO:
    fs, path = filesystem(location)
    return cast(BinaryIO, fs.open(path, "rb"))


@contextmanager
def local_folder(location: str) -> Iterator[str]:
    """The folder itself, or a temporary copy of a remote one."""
    fs, path = filesystem(location)
    if "file" in fs.protocol:
        yield path
        return
    with tempfile.TemporaryDirectory(prefix="newsmill-") as copy:
        fs.get(f"{path}/", copy, recursive=True)
        yield copy


def describe(location: str) -> InputFile | None:
    """The file as it is now, or None if there is no such file."""
    fs, path = filesystem(location)
    return _input_file(fs, fs.info(path)) if fs.isfile(path) else None


def find_archives(locations: Iterable[str]) -> list[InputFile]:
    """Expand files, folders and globs. A file is taken whatever its name; in a folder only archives are."""
    found: dict[str, InputFile] = {}
    for location in locations:
        if is_http(location):
            found[location] = InputFile.streamed(location)
            continue
        fs, path = filesystem(location)
        is_pattern = glob.has_magic(path) and not fs.exists(path)
        files = [file for match in (fs.glob(path) if is_pattern else [path]) for file in _archives_at(fs, match)]
        if not files:
            raise NewsmillError(
                f"Found nothing to read at {location}. Name a file, a glob, "
                f"or a folder that holds {', '.join(ARCHIVE_SUFFIXES)} files."
            )
        found |= {file.path: file for file in files}
    return [found[path] for path in sorted(found)]


def _archives_at(fs: AbstractFileSystem, path: str) -> list[InputFile]:
    if fs.isfile(path):
        return [_input_file(fs, fs.info(path))]
    listing = fs.find(path, detail=True)
    return [_input_file(fs, info) for name, info in listing.items() if name.lower().endswith(ARCHIVE_SUFFIXES)]


def _input_file(fs: AbstractFileSystem, info: dict[str, Any]) -> InputFile:
    path = info["name"] if "file" in fs.protocol else fs.unstrip_protocol(info["name"])
    return InputFile(path, info["size"], f"{info['size']}:{info.get('ETag') or info.get('mtime')}")
