import io
from collections import Counter
from itertools import pairwise
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

from hypothesis import given
from hypothesis import strategies as st

from newsmill.udfs.warc.inputs import read_input
from support import captures, cli_json, real, warc_record

URLS = [f"http://a.example/{number}" for number in range(6)]


def archive(urls, compressed=True):
    return b"".join(warc_record(url, f"<p>{url}</p>", gzip=compressed) for url in urls)


def package(entries, method=ZIP_STORED):
    with ZipFile(file := io.BytesIO(), "w", method) as zipped:
        for name, content in {"datapackage.json": "{}", **entries, "indexes/index.cdx.gz": "x"}.items():
            zipped.writestr(name, content)
    return file.getvalue()


def read(content, shares=()):
    bounds = sorted({0, len(content), *(int(share * len(content)) for share in shares)})
    parts = (read_input(io.BytesIO(content), "a.wacz", bool, Counter(), *ends) for ends in pairwise(bounds))
    return [capture for part in parts for capture in part]


ENTRIES = {"archive/a.warc.gz": archive(URLS[:4]), "archive/b.warc": archive(URLS[4:], compressed=False)}
PACKAGES = {
    "stored": package(ENTRIES),
    "deflated": package(ENTRIES, ZIP_DEFLATED),
    "nested": package({f"{number}.wacz": package(dict([entry])) for number, entry in enumerate(ENTRIES.items())}),
}


@given(st.sampled_from(list(PACKAGES)), st.lists(st.floats(0, 1), max_size=6))
def test_any_ranges_give_each_record_once(kind, shares):
    assert [(page.url, page.problem) for page in read(PACKAGES[kind], shares)] == [(url, None) for url in URLS]


def test_a_stored_record_can_be_read_from_its_place_in_the_package():
    content = PACKAGES["nested"]
    assert [captures(content[page.offset :][: page.length])[0].url for page in read(content)] == URLS


def test_a_cut_package_is_recorded_once():
    assert [page.problem for page in read(PACKAGES["stored"][:-200], [0.5])] == ["bad_package"]


@given(st.sampled_from(list(PACKAGES)), st.floats(0, 0.999), st.integers(1, 255))
def test_no_damaged_byte_stops_the_job(kind, where, bits):
    content = bytearray(PACKAGES[kind])
    content[int(where * len(content))] ^= bits
    assert read(bytes(content))


def test_the_shared_case():
    assert [page["is_article"] for page in cli_json("extract", real("data/cases/crawl.wacz"))] == [True]
