"""Seeded damage to everything that newsmill parses itself. Nothing may raise, hang or take much memory."""

import gzip
import random
import time
import tracemalloc
from datetime import datetime

import pytest

from newsmill.errors import NewsmillError
from newsmill.recipe.loading import load_recipe
from newsmill.udfs.extraction.dates import Calendar
from newsmill.udfs.extraction.extractor import Extractor
from newsmill.udfs.labels.labeller import Labeller
from newsmill.udfs.warc.captures import Capture
from support import article_html, captures, warc_record

CASES, MAX_SECONDS, MAX_BYTES = 300, 3, 100 << 20
SPLINTERS = [
    b"<",
    b"\0",
    b"\r\n\r\n",
    b"WARC/1.0\r\n",
    b"9" * 30,
    b"-1",
    b"<div>",
    b"<!--",
    b'"',
    b"&#x",
    b"\xff\xfe",
    b"[{",
    b"(",
    b", ",
    b" a ",
]
METADATA = '{"@type": "NewsArticle", "author": [{"name": "A B"}], "datePublished": "2024-04-30"}'
HEAD = f'<script type="application/ld+json">{METADATA}</script>'
PAGE = article_html(head=HEAD).encode()
ARCHIVE = b"".join(warc_record(f"http://a.example/{number}", PAGE, gzip=False) for number in range(3))
RECIPE = load_recipe("generic")
EXTRACTOR, LABELLER = Extractor(RECIPE), Labeller(RECIPE)


def read_archive(data):
    try:
        return [capture.payload for capture in captures(data)]
    except NewsmillError:
        return None


def read_headline(data):
    page = EXTRACTOR.extract(Capture("http://a.example/news/1", payload=data))
    # The extractor turns any exception into this reason, so that one page cannot end a job.
    assert page.problem != "extraction_failed"
    return page.headline


# A sound input, its parser, and what that must find in it.
TARGETS = {
    "warc": (ARCHIVE, read_archive, [PAGE] * 3),
    "gzip": (gzip.compress(ARCHIVE, mtime=0), read_archive, [PAGE] * 3),
    "html": (PAGE, read_headline, "A headline that is long enough"),
    "date": (
        b"st 31. ledna 2024, 14:05 +01:00",
        lambda data: Calendar(language="cs").full_date(data.decode(errors="replace")),
        datetime(2024, 1, 31, 14, 5),
    ),
    "byline": (
        "MUDr. Jana Nováková, ČTK a Jan Malý (jm)".encode(),
        lambda data: LABELLER.authors_and_gender([data.decode(errors="replace")], "cs"),
        (["Jana Nováková", "Jan Malý"], "mixed"),
    ),
}


def damaged(data, rng):
    for _ in range(rng.randint(1, 5)):
        start = rng.randrange(len(data) + 1)
        end = start + rng.choice([0, 1, 8, 200])
        data = (
            data[:start]
            + rng.choice([b"", rng.randbytes(3), rng.choice(SPLINTERS) * rng.choice([1, 2000]), data[start:end] * 50])
            + data[end:]
        )
    return data


@pytest.mark.parametrize("name", TARGETS)
def test_damage_is_survived(name):
    sound, parse, expected = TARGETS[name]
    assert parse(sound) == expected
    tracemalloc.start()
    try:
        for seed in range(CASES):
            start = time.process_time()
            parse(damaged(sound, random.Random(seed)))
            assert time.process_time() - start < MAX_SECONDS, seed
        assert tracemalloc.get_traced_memory()[1] < MAX_BYTES
    finally:
        tracemalloc.stop()
