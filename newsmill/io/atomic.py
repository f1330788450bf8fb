"""Writing a file so that readers see the old content or the new, never a part."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from newsmill.errors import NewsmillError

if TYPE_CHECKING:
    from fsspec import AbstractFileSystem


@contextmanager
def atomic_write(path: str | Path, fs: "AbstractFileSystem | None" = None) -> Iterator[str]:
    """Yields the name of a draft to write, which then takes the place of `path`. Without `fs` the path is local."""
    draft = f"{path}.{uuid.uuid4().hex}.tmp"
    remote = fs if fs and "file" not in fs.protocol else None
    try:
        yield draft
        if remote:
            remote.mv(draft, str(path))
        else:
            _flush_to_disk(Path(draft))
            Path(draft).replace(path)
    except BaseException:
        if not remote:
            Path(draft).unlink(missing_ok=True)
        elif remote.exists(draft):
            remote.rm_file(draft)
        raise


@contextmanager
def new_file(path: str | Path) -> Iterator[Path]:
    """A local file that appears whole or not at all, and never in place of another."""
    if Path(path).exists():
        raise NewsmillError(f"{path} exists. Remove it, or name another file.")
    if not Path(path).parent.is_dir():
        raise NewsmillError(f"There is no folder {Path(path).parent}.")
    with atomic_write(path) as draft:
        yield Path(draft)


@contextmanager
def new_text_file(path: str | Path) -> Iterator[TextIO]:
    with new_file(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        yield file


def _flush_to_disk(path: Path) -> None:
    """Otherwise a power cut can leave the new name on an empty file."""
    if not path.is_symlink():
        with path.open("rb") as file:
            os.fsync(file.fileno())
