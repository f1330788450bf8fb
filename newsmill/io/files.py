"""Input files, wherever they lie: expanding what the user named, and opening it."""

import glob
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO, cast
from urllib.parse import urlsplit

from fsspec import AbstractFileSystem, url_to_fs

from newsmill.errors import NewsmillError
from newsmill.hashing import fingerprint
from newsmill.io.atomic import atomic_write
from newsmill.io.remote_files import StoredFile

ARCHIVE_SUFFIXES = (".warc", ".warc.gz", ".warc.zst", ".arc", ".arc.gz", ".wacz")
PAGE_SUFFIXES = (".html", ".htm", ".xhtml", ".html.gz", ".htm.gz", ".xhtml.gz")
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


def is_s3(location: str) -> bool:
    return location.startswith(("s3://", "s3a://"))


def is_hdfs(location: str) -> bool:
    return location.startswith("hdfs://")


def is_saved_page(location: str) -> bool:
    return location.lower().endswith(PAGE_SUFFIXES)


def filesystem(location: str) -> tuple[AbstractFileSystem, str]:
    if is_http(location):
        raise NewsmillError(f"Only `ingest` and `run` read from the web. Download {location} first.")
    try:
        if is_hdfs(location):
            from newsmill.io.hdfs import LakeHdfs

            address = urlsplit(location)
            return LakeHdfs(address.hostname, address.port), address.path or "/"
        return cast(tuple[AbstractFileSystem, str], url_to_fs(location))
    except (ImportError, ValueError) as error:
        extra = "s3" if is_s3(location) else "hdfs" if is_hdfs(location) else None
        remedy = f' In the checkout: pip install ".[{extra}]"' if extra else ""
        raise NewsmillError(f"Cannot open {location}: {error}.{remedy}") from error


def open_binary(location: str, read_ahead: range = range(0)) -> BinaryIO:
    """`read_ahead` names the bytes that will all be read, so that a remote file can fetch them in few requests."""
    fs, path = filesystem(location)
    return cast(BinaryIO, fs.open(path, "rb") if "file" in fs.protocol else StoredFile(fs, path, read_ahead))


def replace_local_file(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with atomic_write(path) as draft:
        Path(draft).write_bytes(content)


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
    """The file as it is now, or None if there is no such file. A folder counts as one file, made of all in it."""
    fs, path = filesystem(location)
    fs.invalidate_cache()
    if fs.isfile(path):
        return _input_file(fs, fs.info(path))
    if not (parts := files_in(location)):
        return None
    folder = _full_name(fs, path.rstrip("/"))
    stamps = [(part.path.removeprefix(folder), part.stamp) for part in parts]
    return InputFile(folder, sum(part.size for part in parts), fingerprint(stamps))


def matches(location: str) -> list[str]:
    """The files and folders that a name or a glob stands for, in order."""
    fs, path = filesystem(location)
    fs.invalidate_cache()
    found = [path] if fs.exists(path) else fs.glob(path) if glob.has_magic(path) else []
    return [_full_name(fs, name) for name in sorted(found)]


def files_in(folder: str) -> list[InputFile]:
    """At any depth and in order, but for hidden ones, such as the checksums and `._` files that systems leave."""
    fs, path = filesystem(folder)
    listing = sorted(fs.find(path, detail=True).items())
    return [_input_file(fs, info) for name, info in listing if "/." not in name.removeprefix(path.rstrip("/"))]


def find_archives(locations: Iterable[str]) -> list[InputFile]:
    """Expand files, folders and globs, in the order given. A named file is taken whatever its suffix."""
    found: dict[str, InputFile] = {}
    for location in locations:
        if is_http(location):
            found[location] = InputFile.streamed(location)
            continue
        if not (files := [file for match in matches(location) for file in _archives_at(match)]):
            raise NewsmillError(
                f"Found nothing to read at {location}. Name a file, a glob, "
                f"or a folder that holds {', '.join(ARCHIVE_SUFFIXES)} or .html files."
            )
        found |= {file.path: file for file in files}
    return list(found.values())


def _archives_at(location: str) -> list[InputFile]:
    fs, path = filesystem(location)
    if fs.isfile(path):
        return [_input_file(fs, fs.info(path))]
    return [file for file in files_in(location) if file.path.lower().endswith(ARCHIVE_SUFFIXES + PAGE_SUFFIXES)]


def _full_name(fs: AbstractFileSystem, path: str) -> str:
    return path if "file" in fs.protocol else str(fs.unstrip_protocol(path))


def _input_file(fs: AbstractFileSystem, info: dict[str, Any]) -> InputFile:
    stamp = f"{info['size']}:{info.get('ETag') or info.get('mtime') or info.get('modification_time')}"
    return InputFile(_full_name(fs, info["name"]), info["size"], stamp)
