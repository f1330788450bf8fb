"""Records a second when 1% of a WARC is wanted: newsmill's reader beside a warcio loop.

python benchmarks/scan.py WANTED.warc.gz OTHERS.warc.gz
"""

import io
import sys
import time
from collections import Counter
from itertools import cycle
from pathlib import Path

from table import medians, record
from warcio import ArchiveIterator

from newsmill.recipe.loading import load_recipe
from newsmill.udfs.extraction.extractor import Extractor
from newsmill.udfs.warc.captures import read_captures
from newsmill.udfs.warc.framing import Archive

RECORDS = 5000


def members(path, wants_url, wanted):
    warc = Path(path).read_bytes()
    captures = read_captures(Archive(io.BytesIO(warc)), bool, Counter())
    return cycle([warc[page.offset :][: page.length] for page in captures if wants_url(page.url) == wanted])


def with_newsmill(warc, wants_url):
    return [capture.payload for capture in read_captures(Archive(io.BytesIO(warc)), wants_url, Counter())]


def with_warcio(warc, wants_url):
    records = ArchiveIterator(io.BytesIO(warc))
    return [found.content_stream().read() for found in records if wants_url(found.rec_headers["WARC-Target-URI"])]


def main():
    wants_url = Extractor(load_recipe("cze-nec")).wants_url
    wanted, others = members(sys.argv[1], wants_url, True), members(sys.argv[2], wants_url, False)
    warc = b"".join(next(others if number % 100 else wanted) for number in range(RECORDS))

    def timed(reader):
        start = time.process_time()
        payloads = reader(warc, wants_url)
        return time.process_time() - start, payloads

    ours, theirs = medians(3, lambda: timed(with_newsmill), lambda: timed(with_warcio))
    assert ours[1] == theirs[1]
    rates = RECORDS / ours[0], RECORDS / theirs[0]
    record(
        "Scanning, 1% wanted", f"{rates[0]:,.0f} records/s", f"warcio: {rates[1]:,.0f}", f"{rates[0] / rates[1]:.1f}x"
    )


if __name__ == "__main__":
    main()
