"""Whole deduplication, from Parquet to the Parquet that stays, beside text-dedup's and datatrove's MinHash.

python benchmarks/dedup.py CORPUS.parquet --text-dedup ENV/bin/python --datatrove ENV/bin/python
"""

import argparse
import os
import shutil
import sys
import tempfile
from collections import Counter
from functools import partial
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from corpus import Writer
from table import medians, record, timed

PEER_ARTICLES_PER_CORE = 2000


def deduplicate(folder, target):
    from pyspark.sql import functions as F

    from newsmill.jobs.curate.duplicates import METADATA, find_duplicates
    from newsmill.recipe.model import Dedup
    from newsmill.spark.session import start_spark
    from newsmill.spark.tuning import size_settings

    rows = start_spark(size_settings(os.cpu_count(), is_small=False)).read.parquet(folder)
    lacking = (*METADATA, "source", "input_file", "article_key", "captured_at")
    absent = {name: F.lit(None).cast("string") for name in lacking}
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
    shutil.rmtree(target, ignore_errors=True)
    seconds = timed(sys.executable, __file__, folder, "--into", target).seconds
    return seconds, pq.read_table(target, columns=["id"])["id"].to_pylist()


def with_text_dedup(python, folder):
    work = Path(tempfile.mkdtemp(dir=folder.parent))
    options = "--path parquet --split train --column content --ngram 3 --num_perm 128 --threshold 0.6"
    options += f" --hash_func xxh3 --hash_bits 32 --num_proc {os.cpu_count()}"
    places = "--data_dir", folder, "--cache_dir", work / "cache", "--output", work / "out"
    seconds = timed("env", "HF_HUB_OFFLINE=1", python, "-m", "text_dedup.minhash", *options.split(), *places).seconds
    tables = (pa.ipc.open_stream(file).read_all() for file in work.glob("out/*.arrow"))
    return seconds, [name for table in tables for name in table["id"].to_pylist()]


def with_datatrove(python, folder):
    peer = Path(__file__).with_name("datatrove_peer.py")
    return float(timed(python, peer, "dedup", folder, tempfile.mkdtemp(dir=folder.parent)).output)


def one_cluster(writer, size, work):
    [text] = writer.texts([300])
    contents = [f"{text} {extra}" for extra in writer.texts([9] * size)]
    copies = pa.table({"id": list(map(str, range(size))), "story": [0] * size, "content": contents})
    seconds, kept = ours(write(work / "copies", [copies]))
    record("Dedup, one cluster", f"{seconds:.0f} s for {size:,} differing copies", "", f"{len(kept)} stays")


def measure(args, work):
    writer, articles = Writer(args.corpus), args.articles
    whole = write(work / "whole", writer.articles(articles))
    sides = {
        "whole": partial(ours, whole),
        "tenth": partial(ours, write(work / "tenth", writer.articles(articles // 10))),
    }
    if args.text_dedup:
        sides["text-dedup"] = partial(with_text_dedup, args.text_dedup, whole)
    if args.datatrove:
        writers = (Writer(args.corpus, seed) for seed in range(os.cpu_count()))
        part = write(work / "part", (table for own in writers for table in own.articles(PEER_ARTICLES_PER_CORE)))
        sides["datatrove"] = partial(with_datatrove, args.datatrove, part)
    results = dict(zip(sides, medians(args.rounds, *sides.values()), strict=True))
    (seconds, kept), (small, _) = results["whole"], results["tenth"]
    record(
        "Dedup, ten times the input",
        f"{seconds:.0f} s for {articles:,}",
        f"{small:.0f} s for a tenth",
        f"{seconds / small:.1f} times as long",
    )
    if args.text_dedup:
        theirs, their_kept = results["text-dedup"]
        record(
            "Dedup, against text-dedup",
            f"{seconds:.0f} s; {quality(whole, kept)}",
            f"{theirs:.0f} s; {quality(whole, their_kept)}",
            f"{theirs / seconds:.1f}x",
        )
    if args.datatrove:
        count = PEER_ARTICLES_PER_CORE * os.cpu_count()
        own, rate = articles / seconds, count / results["datatrove"]
        record("Dedup, against datatrove", f"{own:,.0f} articles/s", f"{rate:,.0f} on {count:,}", f"{own / rate:.1f}x")
    one_cluster(writer, articles // 2, work)


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("corpus")
    parser.add_argument("--articles", type=int, default=200_000)
    parser.add_argument("--rounds", type=int, default=3)
    for flag in ("--text-dedup", "--datatrove", "--into"):
        parser.add_argument(flag)
    args = parser.parse_args()
    if args.into:
        return deduplicate(args.corpus, args.into)
    with tempfile.TemporaryDirectory() as work:
        return measure(args, Path(work))


if __name__ == "__main__":
    main()
