"""Time and peak memory of `curate`, `leaks`, `split` and `baseline` at the size of CZE-NEC, and at a tenth of it.

python benchmarks/scale.py CORPUS.parquet
"""

import argparse
import tempfile

import pyarrow as pa
import pyarrow.compute as pc
from corpus import CLASSES, Writer
from deltalake import write_deltalake
from table import NEWSMILL, record, timed

from newsmill.lake import schemas
from newsmill.lake.lake import Lake
from newsmill.lake.sources import ReadFile, publish_pages, reading_settings
from newsmill.recipe.loading import load_recipe

SITES = ("aktualne.cz", "denik.cz", "idnes.cz", "irozhlas.cz", "novinky.cz", "seznamzpravy.cz")
STAGES = (["curate"], ["leaks", "--apply"], ["split"], ["baseline"])


def as_pages(table):
    """Each source signs its articles, so that every one of them has something to mask."""
    source = pa.array(SITES).take(pc.cast(pc.utf8_slice_codeunits(table["source"], -1), pa.int8()))
    content = pc.binary_join_element_wise(table["content"], ".\nVíce čtěte na ", source, "")
    columns = {name: table[name] for name in table.column_names} | {"source": source, "content": content}
    columns |= {
        "content_length": pc.utf8_length(content),
        "as_is": pa.repeat(False, len(table)),
        "language": pa.repeat("cs", len(table)),
    }
    return pa.table({field.name: columns.get(field.name, pa.nulls(len(table))) for field in schemas.PAGES}).cast(
        schemas.PAGES
    )


def measure(corpus, articles):
    with tempfile.TemporaryDirectory() as folder:
        # `pages` is written directly: reading is measured elsewhere. A tenth of the pages are duplicates.
        lake, count = Lake(folder), articles * 10 // 9
        with lake.writing():
            for table in Writer(corpus).articles(count):
                write_deltalake(lake.table_path("pages"), as_pages(table), mode="append")
            made = ReadFile(path="made", size=0, stamp="", settings=reading_settings(load_recipe()), records=count)
            publish_pages(lake, [made])
        flags = ["--lake", folder, "--set", f"tasks=[{','.join(CLASSES)}]"]
        runs = {}
        for stage in STAGES:
            runs[stage[0]] = run = timed(*NEWSMILL, *stage, *flags)
            print(f"{articles:,} articles, {stage[0]}: {run.seconds:.0f} s, {run.gigabytes:.1f} GB", flush=True)
    times = ", ".join(f"{name} {run.seconds:.0f} s" for name, run in runs.items())
    return sum(run.seconds for run in runs.values()), f"{times}; {max(run.gigabytes for run in runs.values()):.1f} GB"


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("corpus")
    parser.add_argument("--articles", type=int, default=1_600_000)
    args = parser.parse_args()
    (small, of_small), (large, of_large) = (
        measure(args.corpus, articles) for articles in (args.articles // 10, args.articles)
    )
    record(
        "Curate to baseline",
        f"{args.articles:,} articles: {of_large}",
        f"a tenth: {of_small}",
        f"{large / small:.1f} times as long",
    )


if __name__ == "__main__":
    main()
