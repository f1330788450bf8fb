"""Cuts archives into byte ranges, and deals the ranges into tasks of about equal bytes."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from newsmill.files import InputFile

RANGES_PER_FILE = 64
MIN_RANGE_BYTES = 512 << 10
MAX_TASK_BYTES = 64 << 20
TASKS_PER_CORE = 4


class ByteRange(NamedTuple):
    path: str
    start: int
    end: int


def byte_ranges(file: InputFile) -> Iterator[ByteRange]:
    """The cuts depend on the file alone, so the number of cores cannot change what is read."""
    step = min(max(file.size // RANGES_PER_FILE, MIN_RANGE_BYTES), MAX_TASK_BYTES)
    return (ByteRange(file.path, start, min(start + step, file.size)) for start in range(0, file.size, step))


def plan_tasks(files: Iterable[InputFile], cores: int) -> list[list[ByteRange]]:
    ranges = [part for file in files for part in byte_ranges(file)]
    total = sum(part.end - part.start for part in ranges)
    # Each task costs a fraction of a second to start, so small inputs get one a core.
    waves = max(min(TASKS_PER_CORE, total // (cores * 8 * MIN_RANGE_BYTES)), total // (cores * MAX_TASK_BYTES)) + 1
    tasks: list[list[ByteRange]] = [[] for _ in range(waves * cores)]
    position = 0
    for part in ranges:
        size = part.end - part.start
        tasks[(position + size // 2) * len(tasks) // total].append(part)
        position += size
    return [task for task in tasks if task] or [[]]
