"""Quality and CPU time without rules on public benchmarks, beside two peers, and with learnt rules.

python benchmarks/extraction_quality.py DATA/pages SCORE_PAGES.py
"""

import argparse
import runpy
import time
from collections import Counter, defaultdict
from pathlib import Path

import rs_trafilatura
import trafilatura
from tabulate import tabulate

from newsmill.recipe.loading import load_recipe
from newsmill.recipe.sites import Site
from newsmill.udfs.extraction.charset import to_utf8
from newsmill.udfs.extraction.extractor import Extractor
from newsmill.udfs.layouts.learning import learn_layouts
from newsmill.udfs.layouts.readings import Reading
from newsmill.udfs.urls.keys import host_of
from newsmill.udfs.warc.inputs import read_input

MEASURES = {
    "newspaper": ("content_f1", "recall"),
    "daniel": ("content_f1", "recall"),
    "eras": ("content_f1", "recall"),
    "snippets": ("snippets_f1", "published"),
    "dates": ("published",),
}
WITHOUT_VERDICT = ("snippets", "dates")
RECIPE = load_recipe("generic", ["sites=[]"])
MIN_SITE_PAGES = 20


def newsmill_with(extractor, read_rejected=False):
    def read(capture):
        found = extractor.extract(capture, read_rejected=read_rejected)
        return vars(found) if read_rejected or not found.problem else None

    return read


def by_trafilatura(capture):
    found = trafilatura.bare_extraction(capture.payload, url=capture.url, with_metadata=True, include_comments=False)
    return found and {
        "headline": found.title,
        "brief": found.description,
        "content": found.text,
        "published": found.date,
    }


def by_rs_trafilatura(capture):
    found = rs_trafilatura.extract(to_utf8(capture.payload, capture.content_type).decode(), url=capture.url)
    return {"headline": found.title, "brief": found.description, "content": found.main_content, "published": found.date}


def measure(read, captures, expected, scorer):
    start = time.process_time()
    got = {capture.url: found for capture in captures if (found := read(capture))}
    milliseconds = 1000 * (time.process_time() - start) / len(captures)
    return scorer["score"]([expected[capture.url] for capture in captures], got), milliseconds


def learnt_from_half(captures):
    """An extractor with the rules of every other page of each larger site, and the rest of those sites' pages."""
    by_host = defaultdict(list)
    for capture in captures:
        by_host[host_of(capture.url)].append(capture)
    sites, others = [], []
    for host, own in by_host.items():
        if len(own) >= MIN_SITE_PAGES:
            learnt = learn_layouts([Reading.of(capture, Extractor(RECIPE)) for capture in own[::2]])
            sites.append(Site(source=host, hosts=[host], layouts=[each.layout for each in learnt]))
            others += own[1::2]
    return Extractor(RECIPE.model_copy(update={"sites": sites})), others


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", type=Path)
    parser.add_argument("scorer")
    args = parser.parse_args()
    scorer, rows = runpy.run_path(args.scorer), []

    def add(title, measures, readers, captures, expected):
        results = (measure(read, captures, expected, scorer) for read in readers)
        cells = (f"{', '.join(f'{scores[key]:.3f}' for key in measures)}; {ms:.1f} ms" for scores, ms in results)
        rows.append([f"{title}: {', '.join(measures)}", *cells])

    for name, measures in MEASURES.items():
        with (args.pages / name / "pages.warc.gz").open("rb") as file:
            captures = list(read_input(file, file.name, bool, Counter()))
        expected, peers = scorer["load"](args.pages / name / "expected.jsonl"), (by_trafilatura, by_rs_trafilatura)
        without_rules = newsmill_with(Extractor(RECIPE), name in WITHOUT_VERDICT)
        add(name, measures, (without_rules, *peers), captures, expected)
        if name in ("daniel", "eras"):
            extractor, others = learnt_from_half(captures)
            readers = (without_rules, *peers, newsmill_with(extractor))
            add(f"{name}, half of each larger site", measures[:1], readers, others, expected)
    print(tabulate(rows, ["Set", "newsmill", "trafilatura", "rs-trafilatura", "newsmill, learnt rules"], "github"))


if __name__ == "__main__":
    main()
