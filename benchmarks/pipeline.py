"""From WARCs to a filtered, near-deduplicated table: beside datatrove, with 1% more pages, or on one core and two.

python benchmarks/pipeline.py speed|learnt|more|cores CORPUS.parquet PAGES.warc.gz [--datatrove ENV/bin/python]
"""

import argparse
import json
import os
import shutil
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from statistics import mean

import pyarrow.parquet as pq
from corpus import Writer, layouts, write_pages
from table import NEWSMILL, medians, record, timed

from newsmill.io.language_model import language_model_path
from newsmill.recipe.loading import load_recipe

PAGES_PER_FILE = 5000
PEER_PAGES = 1000
EXAMPLES = range(10**7, 10**7 + 3000)
CORES = ("0", "0-1")


class Bench:
    def __init__(self, args, work):
        self.args, self.work, self.recipe = args, work, args.recipe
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

    def new_lake(self):
        shutil.rmtree(self.work / "lake", ignore_errors=True)
        return self.work / "lake"

    def flags(self, lake, folder):
        return "--lake", lake, "--input", folder, "--recipe", self.recipe, "--set", "language=cs"

    def curated(self, lake, folder):
        run = timed(*NEWSMILL, "run", "--until", "curate", "--json", *self.flags(lake, folder))
        status = json.loads(run.output)
        print(status["rejects"], f"{run.seconds:.0f} s, {run.gigabytes:.1f} GB", flush=True)
        return run.seconds, status["articles"]

    def learn_rules(self):
        """From other pages than those that are timed. Later runs use the rules."""
        lake, learnt = self.new_lake(), self.work / "learnt.yaml"
        timed(*NEWSMILL, "ingest", *self.flags(lake, self.archives("examples", EXAMPLES)))
        timed(*NEWSMILL, "learn", "--lake", lake, "--output", learnt)
        self.recipe = learnt


def write_archive(folder, corpus, pages, numbers):
    write_pages(folder / f"{numbers.start}.warc.gz", pages, numbers, Writer(corpus, numbers.start))


def speed(bench, pages=100_000, rules=None):
    rules = rules or ("without rules" if bench.recipe == "generic" else "with rules")
    whole = bench.archives("all", range(pages))
    part = bench.archives("part", range(PEER_PAGES), PEER_PAGES // os.cpu_count())

    def with_datatrove():
        peer, work = Path(__file__).with_name("datatrove_peer.py"), Path(tempfile.mkdtemp(dir=bench.work))
        seconds = float(timed(bench.args.datatrove, peer, "pages", part, work, language_model_path()).output)
        return seconds, pq.read_table(work / "kept", columns=["id"]).num_rows

    (seconds, articles), (theirs, kept) = medians(
        bench.args.rounds, lambda: bench.curated(bench.new_lake(), whole), with_datatrove
    )
    rate = PEER_PAGES / theirs
    record(
        f"WARCs to articles, {pages:,} pages {rules}",
        f"{pages / seconds:.0f} pages/s; {articles / pages:.0%} stay",
        f"datatrove: {rate:.1f} on {PEER_PAGES:,}; {kept / PEER_PAGES:.0%} stay",
        f"{pages / seconds / rate:.1f}x",
    )


def learnt(bench, pages=40_000):
    bench.learn_rules()
    speed(bench, pages, "with learnt rules")


def more(bench, pages=200_000):
    first, further = bench.archives("all", range(pages)), bench.archives("more", range(pages, pages + pages // 100))
    (whole, _), (added, _) = medians(
        bench.args.rounds,
        lambda: bench.curated(bench.new_lake(), first),
        lambda: bench.curated(bench.work / "lake", further),
    )
    record("Adding 1% more pages", f"{added:.0f} s", f"{whole:.0f} s for all {pages:,}", f"{added / whole:.1%}")


def cores(bench, pages=30_000):
    folder = bench.archives("all", range(pages))

    def ingest(own):
        return timed("taskset", "-c", own, *NEWSMILL, "ingest", *bench.flags(bench.new_lake(), folder)).seconds

    one, two = medians(bench.args.rounds, *(partial(ingest, own) for own in CORES))
    record("Ingest on two cores", f"{two:.0f} s for {pages:,} pages", f"{one:.0f} s on one core", f"{one / two:.2f}x")


def main():
    measures = {measure.__name__: measure for measure in (speed, learnt, more, cores)}
    parser = argparse.ArgumentParser()
    parser.add_argument("measure", choices=measures)
    parser.add_argument("corpus")
    parser.add_argument("layouts")
    parser.add_argument("--recipe", default="cze-nec")
    parser.add_argument("--pages", type=int)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--datatrove", metavar="PYTHON")
    args = parser.parse_args()
    if args.measure in ("speed", "learnt") and not args.datatrove:
        parser.error(f"{args.measure} needs --datatrove")
    with tempfile.TemporaryDirectory() as work:
        measures[args.measure](Bench(args, Path(work)), *filter(None, [args.pages]))


if __name__ == "__main__":
    main()
