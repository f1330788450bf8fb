"""Cuts archives into byte ranges, and partitions the ranges into tasks of about equal bytes."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from newsmill.io.files import InputFile

RANGES_PER_FILE = 64
MIN_RANGE_BYTES = 512 << 10
MIN_REMOTE_RANGE_BYTES = 8 << 20
"""A range's reader also downloads the file's head and the end of its last record, which must add little."""
MAX_TASK_BYTES = 64 << 20
TASKS_PER_CORE = 4
STREAMED_BYTES = 1 << 30
"""Common Crawl's files are about this large."""


class ByteRange(NamedTuple):
    path: str
    start: int
    end: int | None
    """None for a streamed file, which is read whole."""

    @property
    def size(self) -> int:
        return STREAMED_BYTES if self.end is None else self.end - self.start


def byte_ranges(file: InputFile) -> Iterator[ByteRange]:
    """The cuts depend on the file alone, so the number of cores cannot change what is read."""
    if file.is_streamed:
        return iter([ByteRange(file.path, 0, None)])
    shortest = MIN_REMOTE_RANGE_BYTES if "://" in file.path else MIN_RANGE_BYTES
    step = min(max(file.size // RANGES_PER_FILE, shortest), MAX_TASK_BYTES)
    return (ByteRange(file.path, start, min(start + step, file.size)) for start in range(0, file.size, step))


def plan_tasks(files: Iterable[InputFile], cores: int) -> list[list[ByteRange]]:
    ranges = [part for file in files for part in byte_ranges(file)]
    total = sum(part.size for part in ranges)
    # Each task costs a fraction of a second to start, so small inputs get one a core.
    waves = max(min(TASKS_PER_CORE, total // (cores * 8 * MIN_RANGE_BYTES)), total // (cores * MAX_TASK_BYTES)) + 1
    tasks: list[list[ByteRange]] = [[] for _ in range(waves * cores)]
    position = 0
    for part in ranges:
        tasks[(position + part.size // 2) * len(tasks) // total].append(part)
        position += part.size
    return [task for task in tasks if task] or [[]]
