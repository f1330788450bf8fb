"""What the benchmarks share: timing a process, and the one table of results in docs/benchmarks.md."""

import os
import re
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from statistics import median_low
from typing import NamedTuple

import psutil

PAGE = Path(__file__).parents[1] / "docs/benchmarks.md"
NEWSMILL = (sys.executable, "-m", "newsmill")


class Timed(NamedTuple):
    seconds: float
    gigabytes: float
    """The peak over the process and all its children, with shared pages counted once."""
    output: str


def timed(*command):
    start, peak = time.perf_counter(), 0
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, text=True) as process:
        while True:
            with suppress(subprocess.TimeoutExpired):
                output = process.communicate(timeout=3)[0]
                break
            with suppress(psutil.Error):
                root = psutil.Process(process.pid)
                peak = max(peak, sum(member.memory_full_info().pss for member in (root, *root.children(True))))
    if process.returncode:
        sys.exit(f"{command} failed")
    return Timed(time.perf_counter() - start, peak / 1e9, output)


def medians(rounds, *sides):
    """Each side returns its seconds, or a tuple that begins with them. They take turns, since speeds drift."""
    turns = [[side() for side in sides] for _ in range(rounds)]
    if rounds > 1:
        seconds = [[round(result[0] if isinstance(result, tuple) else result, 1) for result in turn] for turn in turns]
        print("Seconds in each turn:", *seconds, flush=True)
    return [median_low(own) for own in zip(*turns, strict=True)]


def record(name, ours, other, result):
    """Prints a row. Under bin/benchmark it also replaces the row of that name in the docs."""
    row = f"| {name} | {ours} | {other} | {result} |"
    print(row, flush=True)
    if os.environ.get("NEWSMILL_RECORD"):
        page, replaced = re.subn(
            rf"(?m)^\| {re.escape(name)}(?: †)? \|.*$", lambda _: row, PAGE.read_text(encoding="utf-8")
        )
        PAGE.write_text(
            page if replaced else page.replace("\n\n<!-- end of results -->", f"\n{row}\n\n<!-- end of results -->"),
            encoding="utf-8",
        )
