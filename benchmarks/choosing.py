"""Time and memory to choose what to fetch, and to commit progress, with 100,000 and with 10 million captures.

python benchmarks/choosing.py
"""

import os
import tempfile
import threading
import time
from statistics import median

import psutil
import table
from pyspark.sql import functions as F

from newsmill.jobs.crawl import fetch
from newsmill.lake import schemas
from newsmill.lake.fetches import SEGMENTS, FetchLog
from newsmill.lake.lake import Lake
from newsmill.recipe.loading import load_recipe
from newsmill.spark.session import start_spark
from newsmill.spark.tables import Tables
from newsmill.spark.tuning import size_settings

CAPTURES_PER_ARTICLE = 4
peak_bytes = 0


def watch_memory():
    global peak_bytes
    own = psutil.Process()
    while True:
        try:
            peak_bytes = max(peak_bytes, sum(part.memory_info().rss for part in (own, *own.children(recursive=True))))
        except psutil.NoSuchProcess:
            continue
        time.sleep(0.2)


def fill(tables, count):
    """Half of the articles are already fetched."""
    articles = count // CAPTURES_PER_ARTICLE
    rows = tables.spark.range(count).selectExpr(
        "id",
        f"concat('idnes.cz/zpravy/domaci/', md5(string(id % {articles}))) AS article_key",
        "concat('https://www.', article_key) AS url",
        "concat('crawl-data/C/segments/1679296950528.96/warc/', md5(string(id % 90001)), '.warc.gz') AS warc_file",
        "id * 97 AS warc_offset",
        "30000L AS warc_length",
        "md5(string(-id)) AS digest",
        "timestamp_seconds(1400000000 + id * 20) AS captured_at",
        "'idnes.cz' AS source",
        "'C' AS crawl",
        "false AS truncated",
    )
    tables.append("captures", rows, schemas.CAPTURES)
    tables.lake.publish("captures")
    outcome = {
        "fetched_at": F.current_timestamp(),
        "segment": F.lit(f"{SEGMENTS}/a.warc.gz"),
        "segment_offset": F.col("id"),
    }
    outcome |= dict.fromkeys(("failure", "detail"), F.lit(None).cast("string"))
    tables.append("fetches", rows.where(F.col("id") < articles // 2).withColumns(outcome), schemas.FETCHES)


def commit_seconds(lake):
    log, times = FetchLog(lake), []
    for _ in range(50):
        start = time.monotonic()
        log.append([{"url": f"http://a.example/{n}", "warc_file": "a", "warc_offset": n} for n in range(150)])
        times.append(time.monotonic() - start)
    return median(times)


def main():
    threading.Thread(target=watch_memory, daemon=True).start()
    spark, recipe = start_spark(size_settings(os.cpu_count(), is_small=False)), load_recipe("cze-nec")
    for count in (100_000, 10_000_000):
        with tempfile.TemporaryDirectory() as folder, (lake := Lake(folder)).writing():
            fill(tables := Tables(spark, lake), count)
            start = time.monotonic()
            fetch.plan(tables, fetch.wanted_captures(tables, recipe, ["C"], None))
            seconds = time.monotonic() - start
            table.record(
                f"Choosing from {count:,} captures",
                f"{seconds:.0f} s, {peak_bytes / 1e9:.1f} GB",
                "",
                f"{1000 * commit_seconds(lake):.0f} ms a commit",
            )


if __name__ == "__main__":
    main()
