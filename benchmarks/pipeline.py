"""From WARCs to a filtered, near-deduplicated table: beside datatrove, with 1% more pages, or on one core and two.

python benchmarks/pipeline.py speed|more|cores CORPUS.parquet PAGES.warc.gz [--datatrove ENV/bin/python]
"""

import argparse
import json
import os
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from statistics import mean

import pyarrow.parquet as pq
from corpus import Writer, layouts, write_pages
from table import NEWSMILL, record, timed

from newsmill.io.language_model import language_model_path
from newsmill.recipe.loading import load_recipe

PAGES_PER_FILE = 5000
PEER_PAGES = 1000
CORES = ("0", "0-1")


class Bench:
    def __init__(self, args, work):
        self.args, self.work = args, work
        self.layouts = layouts(args.layouts, load_recipe(args.recipe))
        size = mean(sum(map(len, pieces)) for _, pieces, _ in self.layouts)
        print(f"{len(self.layouts)} layouts of {size / 1000:.0f} KB")

    def archives(self, name, numbers, per_file=PAGES_PER_FILE):
        folder = self.work / name
        folder.mkdir()
        parts = [numbers[start : start + per_file] for start in range(0, len(numbers), per_file)]
        with ProcessPoolExecutor() as pool:
            list(pool.map(partial(write_archive, folder, self.args.corpus, self.layouts), parts))
        return folder

    def flags(self, lake, folder):
        return "--lake", self.work / lake, "--input", folder, "--recipe", self.args.recipe, "--set", "language=cs"

    def curated(self, name, numbers):
        flags = self.flags("lake", self.archives(name, numbers))
        run = timed(*NEWSMILL, "run", "--until", "curate", "--json", *flags)
        status = json.loads(run.output)
        print(status["rejects"], f"{run.seconds:.0f} s, {run.gigabytes:.1f} GB", flush=True)
        return run.seconds, status["articles"]


def write_archive(folder, corpus, pages, numbers):
    write_pages(folder / f"{numbers.start}.warc.gz", pages, numbers, Writer(corpus, numbers.start))


def speed(bench, pages=100_000):
    seconds, articles = bench.curated("all", range(pages))
    part, work = bench.archives("part", range(PEER_PAGES), PEER_PAGES // os.cpu_count()), bench.work / "peer"
    peer = Path(__file__).with_name("datatrove_peer.py")
    rate = PEER_PAGES / float(timed(bench.args.datatrove, peer, "pages", part, work, language_model_path()).output)
    kept = pq.read_table(work / "kept", columns=["id"]).num_rows
    record(
        f"WARCs to articles, {'without' if bench.args.recipe == 'generic' else 'with'} rules",
        f"{pages / seconds:.0f} pages/s on {pages:,}; {articles / pages:.0%} stay",
        f"datatrove: {rate:.1f} on {PEER_PAGES:,}; {kept / PEER_PAGES:.0%} stay",
        f"{pages / seconds / rate:.1f}x",
    )


def more(bench, pages=200_000):
    whole, _ = bench.curated("all", range(pages))
    added, _ = bench.curated("more", range(pages, pages + pages // 100))
    record("Adding 1% more pages", f"{added:.0f} s", f"{whole:.0f} s for all {pages:,}", f"{added / whole:.1%}")


def cores(bench, pages=30_000):
    folder = bench.archives("all", range(pages))
    one, two = (timed("taskset", "-c", own, *NEWSMILL, "ingest", *bench.flags(own, folder)).seconds for own in CORES)
    record("Ingest on two cores", f"{two:.0f} s for {pages:,} pages", f"{one:.0f} s on one core", f"{one / two:.2f}x")


def main():
    measures = {measure.__name__: measure for measure in (speed, more, cores)}
    parser = argparse.ArgumentParser()
    parser.add_argument("measure", choices=measures)
    parser.add_argument("corpus")
    parser.add_argument("layouts")
    parser.add_argument("--recipe", default="cze-nec")
    parser.add_argument("--pages", type=int)
    parser.add_argument("--datatrove", metavar="PYTHON")
    args = parser.parse_args()
    if args.measure == "speed" and not args.datatrove:
        parser.error("speed needs --datatrove")
    with tempfile.TemporaryDirectory() as work:
        measures[args.measure](Bench(args, Path(work)), *filter(None, [args.pages]))


if __name__ == "__main__":
    main()
