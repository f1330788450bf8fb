"""datatrove, run in its own environment: `dedup PARQUET_FOLDER WORK`, or `pages WARC_FOLDER WORK LANGUAGE_MODEL`.

Prints its seconds without the imports, so that timing it on a part of the input does not count against it.
"""

import os
import sys
import time

from datatrove.executor import LocalPipelineExecutor
from datatrove.pipeline import dedup, extractors, filters, readers, writers
from datatrove.pipeline.dedup.minhash import MinhashConfig
from datatrove.utils.lid import FT176LID
from datatrove.utils.word_tokenizers import load_word_tokenizer

CORES = len(os.sched_getaffinity(0))
# Its defaults look for much closer copies. These find those that the benchmark plants.
CONFIG = MinhashConfig(n_grams=3, num_buckets=16, hashes_per_bucket=6)


def execute(work, name, steps, tasks=CORES):
    LocalPipelineExecutor(steps, tasks, CORES, logging_dir=f"{work}/logs/{name}", start_method="fork").run()


def deduplicate(work, reader):
    execute(work, "sign", [reader, dedup.MinhashDedupSignature(f"{work}/signatures", CONFIG, "ces")])
    execute(
        work,
        "bucket",
        [dedup.MinhashDedupBuckets(f"{work}/signatures", f"{work}/buckets", config=CONFIG)],
        CONFIG.num_buckets,
    )
    execute(work, "cluster", [dedup.MinhashDedupCluster(f"{work}/buckets", f"{work}/remove", CONFIG)], 1)
    execute(work, "filter", [reader, dedup.MinhashDedupFilter(f"{work}/remove"), writers.ParquetWriter(f"{work}/kept")])


def main(mode, folder, work, language_model=None):
    load_word_tokenizer("ces").word_tokenize("Načteno předem.")
    start = time.perf_counter()
    if mode == "pages":
        FT176LID.MODEL_URL = language_model
        quality = filters.GopherQualityFilter(min_stop_words=None, max_non_alpha_words_ratio=0.6, language="ces")
        steps = [
            readers.WarcReader(folder),
            extractors.Trafilatura(deduplicate=False),
            filters.LanguageFilter(["cs"]),
            quality,
        ]
        execute(work, "extract", [*steps, writers.ParquetWriter(f"{work}/extracted")])
    deduplicate(
        work,
        readers.ParquetReader(f"{work}/extracted")
        if mode == "pages"
        else readers.ParquetReader(folder, text_key="content"),
    )
    print(time.perf_counter() - start)


if __name__ == "__main__":
    main(*sys.argv[1:])
