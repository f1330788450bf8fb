"""Whole deduplication, from Parquet to the Parquet that stays, beside text-dedup's and datatrove's MinHash.

python benchmarks/dedup.py CORPUS.parquet --text-dedup ENV/bin/python --datatrove ENV/bin/python
"""

import argparse
import os
import shutil
import sys
import tempfile
from collections import Counter
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from corpus import Writer
from table import record, timed


def deduplicate(folder, target):
    from pyspark.sql import functions as F

    from newsmill.jobs.duplicates import METADATA, find_duplicates
    from newsmill.recipe.model import Dedup
    from newsmill.spark.session import start_spark

    rows = start_spark().read.parquet(folder)
    absent = {name: F.lit(None).cast("string") for name in (*METADATA, "article_key", "captured_at")}
    pages = rows.withColumns(absent | {"content_length": F.octet_length("content")})
    dropped = find_duplicates(pages, Dedup()).select("id")
    rows.join(F.broadcast(dropped), "id", "left_anti").write.parquet(target)


def quality(folder, kept_ids):
    """Of each story, all but one article should go."""
    rows = pq.read_table(folder, columns=["id", "story"]).to_pydict()
    sizes, kept = Counter(rows["story"]), set(kept_ids)
    dropped = Counter(story for name, story in zip(rows["id"], rows["story"], strict=True) if name not in kept)
    right = sum(min(count, sizes[story] - 1) for story, count in dropped.items())
    return f"precision {right / dropped.total():.4f}, recall {right / (sizes.total() - len(sizes)):.4f}"


def write(folder, tables):
    folder.mkdir()
    for number, table in enumerate(tables):
        pq.write_table(table.select(["id", "story", "content"]), folder / f"{number:04}.parquet", row_group_size=2000)
    return folder


def ours(folder):
    target = folder.with_suffix(".kept")
    seconds = timed(sys.executable, __file__, folder, "--into", target).seconds
    return seconds, pq.read_table(target, columns=["id"])["id"].to_pylist()


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("corpus")
    parser.add_argument("--articles", type=int, default=200_000)
    for flag in ("--text-dedup", "--datatrove", "--into"):
        parser.add_argument(flag)
    args = parser.parse_args()
    if args.into:
        return deduplicate(args.corpus, args.into)

    with tempfile.TemporaryDirectory() as name:
        work, writer = Path(name), Writer(args.corpus)
        whole, tenth = (
            write(work / "whole", writer.articles(args.articles)),
            write(work / "tenth", writer.articles(args.articles // 10)),
        )
        seconds, kept = ours(whole)
        own = f"{seconds:.0f} s; {quality(whole, kept)}"
        small = ours(tenth)[0]
        record(
            "Dedup, ten times the input",
            f"{seconds:.0f} s for {args.articles:,}",
            f"{small:.0f} s for a tenth",
            f"{seconds / small:.1f} times as long",
        )
        if args.text_dedup:
            flags = [
                "--path",
                "parquet",
                "--data_dir",
                whole,
                "--split",
                "train",
                "--cache_dir",
                work / "cache",
                "--output",
                work / "out",
            ]
            flags += [
                "--column",
                "content",
                "--ngram",
                3,
                "--num_perm",
                128,
                "--threshold",
                0.6,
                "--hash_func",
                "xxh3",
                "--hash_bits",
                32,
            ]
            theirs = timed(
                "env",
                "HF_HUB_OFFLINE=1",
                args.text_dedup,
                "-m",
                "text_dedup.minhash",
                *flags,
                "--num_proc",
                os.cpu_count(),
            ).seconds
            kept = [
                name
                for file in work.glob("out/*.arrow")
                for name in pa.ipc.open_stream(file).read_all()["id"].to_pylist()
            ]
            record(
                "Dedup, against text-dedup", own, f"{theirs:.0f} s; {quality(whole, kept)}", f"{theirs / seconds:.1f}x"
            )
        if args.datatrove:
            part = write(
                work / "part", (table for _ in range(os.cpu_count()) for table in Writer(args.corpus, _).articles(2000))
            )
            rate = (
                2000
                * os.cpu_count()
                / float(
                    timed(args.datatrove, Path(__file__).with_name("datatrove_peer.py"), "dedup", part, work).output
                )
            )
            record(
                "Dedup, against datatrove",
                f"{args.articles / seconds:,.0f} articles/s",
                f"{rate:,.0f} on {2000 * os.cpu_count():,}",
                f"{args.articles / seconds / rate:.1f}x",
            )

        shutil.rmtree(whole)
        [text], size = writer.texts([300]), args.articles // 2
        copies = {
            "id": list(map(str, range(size))),
            "story": [0] * size,
            "content": [f"{text} {extra}" for extra in writer.texts([9] * size)],
        }
        seconds, kept = ours(write(work / "copies", [pa.table(copies)]))
        return record("Dedup, one cluster", f"{seconds:.0f} s for {size:,} differing copies", "", f"{len(kept)} stays")


if __name__ == "__main__":
    main()
