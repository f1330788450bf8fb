"""From WARCs to a filtered, near-deduplicated table, beside datatrove. Also 1% more pages, and one core against two.

python benchmarks/pipeline.py CORPUS.parquet PAGES.warc.gz --recipe cze-nec --datatrove ENV/bin/python
"""

import argparse
import json
import os
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import pyarrow.parquet as pq
from corpus import Writer, layouts, write_pages
from table import NEWSMILL, record, timed

from newsmill.language_model import language_model_path
from newsmill.recipe.loading import load_recipe

PAGES_PER_FILE = 5000


def write_archives(folder, args, pages, first, count, per_file=PAGES_PER_FILE):
    folder.mkdir()
    with ProcessPoolExecutor() as pool:
        parts = [range(start, min(start + per_file, first + count)) for start in range(first, first + count, per_file)]
        for done in [pool.submit(write_archive, folder, args.corpus, pages, part) for part in parts]:
            done.result()
    return folder


def write_archive(folder, corpus, pages, numbers):
    write_pages(folder / f"{numbers.start}.warc.gz", pages, numbers, Writer(corpus, numbers.start))


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("corpus")
    parser.add_argument("layouts")
    parser.add_argument("--recipe", default="cze-nec")
    parser.add_argument("--pages", type=int, default=100_000)
    parser.add_argument("--datatrove")
    parser.add_argument("--peer-pages", type=int, default=1000)
    parser.add_argument("--more", action="store_true", help="also time adding 1%")
    parser.add_argument(
        "--core-pages", type=int, default=0, help="also time ingest of so many pages on one core and two"
    )
    args = parser.parse_args()
    pages, kind = (
        layouts(args.layouts, load_recipe(args.recipe)),
        "without rules" if args.recipe == "generic" else "with rules",
    )
    size = sum(len(piece) for _, pieces, _ in pages for piece in pieces) / len(pages)
    print(f"{len(pages)} layouts of {size / 1000:.0f} KB")

    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        recipe = ["--recipe", args.recipe, "--set", "language=cs"]

        def run(folder):
            return timed(
                *NEWSMILL, "run", "--until", "curate", "--json", "--lake", work / "lake", "--input", folder, *recipe
            )

        whole = run(write_archives(work / "all", args, pages, 0, args.pages))
        status = json.loads(whole.output)
        print(status["rejects"], f"{whole.seconds:.0f} s, {whole.gigabytes:.1f} GB")
        if args.datatrove:
            part = write_archives(work / "part", args, pages, 0, args.peer_pages, args.peer_pages // os.cpu_count())
            peer = Path(__file__).with_name("datatrove_peer.py")
            rate = args.peer_pages / float(
                timed(args.datatrove, peer, "pages", part, work / "peer", language_model_path()).output
            )
            kept = pq.read_table(work / "peer/kept", columns=["id"]).num_rows / args.peer_pages
            own, share = args.pages / whole.seconds, status["articles"] / args.pages
            record(
                f"WARCs to articles, {kind}",
                f"{own:.0f} pages/s on {args.pages:,}; {share:.0%} stay",
                f"datatrove: {rate:.1f} on {args.peer_pages:,}; {kept:.0%} stay",
                f"{own / rate:.1f}x",
            )
        if args.more:
            added = run(write_archives(work / "more", args, pages, args.pages, args.pages // 100)).seconds
            record(
                "Adding 1% more pages",
                f"{added:.0f} s",
                f"{whole.seconds:.0f} s for all {args.pages:,}",
                f"{added / whole.seconds:.0%}",
            )
        if args.core_pages:
            files = sorted((work / "all").iterdir())[: args.core_pages // PAGES_PER_FILE]
            one, two = (
                timed(
                    "taskset", "-c", cores, *NEWSMILL, "ingest", "--lake", work / cores, "--input", *files, *recipe
                ).seconds
                for cores in ("0", "0-1")
            )
            record(
                "Ingest on two cores",
                f"{two:.0f} s for {args.core_pages:,} pages",
                f"{one:.0f} s on one core",
                f"{one / two:.2f}x",
            )


if __name__ == "__main__":
    main()
