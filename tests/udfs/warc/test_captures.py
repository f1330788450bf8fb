import gzip
import zlib
from collections import Counter

import brotli
import pyarrow as pa
import pytest

from newsmill.udfs.limits import MAX_PAYLOAD_BYTES
from newsmill.udfs.warc.http import ends_like_a_page
from support import article_html, captures, real, warc_record

URL, PAGE = "http://a.example/1", article_html().encode()
ENCODERS = {
    "gzip": gzip.compress,
    "deflate": zlib.compress,
    "br": lambda data: brotli.compress(data, quality=1),
    "zstd": lambda data: pa.compress(data, "zstd", asbytes=True),
}


def read(body, **headers):
    named = {name.replace("_", "-"): value for name, value in headers.items()}
    [capture] = captures(warc_record(URL, body, headers=named))
    return capture.problem or capture.payload


@pytest.mark.parametrize("encoding", ENCODERS)
def test_content_encodings(encoding):
    encoded = ENCODERS[encoding](PAGE)
    assert read(encoded, Content_Encoding=encoding) == PAGE
    assert read(PAGE, Content_Encoding=encoding) == PAGE, "decoded by the crawler, header kept"
    assert read(encoded[: len(encoded) // 2], Content_Encoding=encoding) in ("truncated", "bad_encoding")
    assert read(ENCODERS[encoding](bytes(4 * MAX_PAYLOAD_BYTES)), Content_Encoding=encoding) == "too_large"


def test_deflate_without_a_zlib_header():
    assert read(zlib.compress(PAGE, wbits=-15), Content_Encoding="deflate") == PAGE


def test_chunks():
    chunked = b"a;x=1\r\n%s\r\n%x\r\n%s\r\n0\r\n\r\n" % (PAGE[:10], len(PAGE) - 10, PAGE[10:])
    assert read(chunked, Transfer_Encoding="chunked") == PAGE
    assert read(PAGE, Transfer_Encoding="chunked") == PAGE
    assert read(chunked[:-100], Transfer_Encoding="chunked") == "truncated"


def test_signs_of_truncation():
    assert read(PAGE, Content_Length=str(len(PAGE) + 500)) == "truncated"
    assert read(PAGE, Content_Length=str(len(PAGE) + 2)) == PAGE
    assert read(PAGE.ljust(1 << 20)) == "truncated"
    assert read(PAGE, x_commoncrawl_ContentTruncated="TruncatedInDownload") == "truncated"
    assert captures(warc_record(URL, PAGE, warc_headers={"WARC-Truncated": "time"}))[0].problem == "truncated"


def test_unwanted_records_are_counted_without_decoding_their_body():
    broken = {"body": b"\x1f\x8b not gzip", "headers": {"Content-Encoding": "gzip"}}
    archive = (
        warc_record("http://other.example/", **broken)
        + warc_record(URL, status="404 Not Found", **broken)
        + warc_record(URL, warc_headers={"WARC-Identified-Payload-Type": "application/pdf"}, **broken)
        + warc_record(URL, PAGE, headers={"Content-Type": "application/xhtml+xml"})
    )
    skipped = Counter()
    assert [c.payload for c in captures(archive, wants_url=URL.__eq__, skipped=skipped)] == [PAGE]
    assert skipped == {"other_host": 1, "http_status": 1, "not_html": 1}


def test_a_bad_capture_date_costs_only_the_date():
    [capture] = captures(warc_record(URL, PAGE, date="0001-13-45"))
    assert (capture.captured_at, capture.payload) == (None, PAGE)


def flagged(body, date="2016-03-01T00:00:00Z", flag="length"):
    [capture] = captures(warc_record(URL, body, date=date, warc_headers={"WARC-Truncated": flag}))
    return capture.problem


def test_common_crawls_false_truncation_flag_is_judged_by_the_body():
    assert flagged(PAGE) is None
    assert flagged(PAGE + b"\n<!-- cached in 0.2 s --><script>track('a')</script>\n") is None
    assert flagged(PAGE[: len(PAGE) // 2]) == "truncated"
    assert flagged(b"<script>write('</body></html>')</script>" + PAGE[:-100]) == "truncated"
    assert flagged(PAGE.ljust(1 << 20)) == "truncated"
    assert flagged(PAGE, flag="time") == flagged(PAGE, date="2018-08-14T00:00:00Z") == "truncated"


def test_real_pages_are_told_from_their_cut_copies():
    sets = ("eras", "daniel", "cze-nec", "world")
    pages = [page.payload for name in sets for page in captures(real(f"data/pages/{name}/pages.warc.gz").read_bytes())]
    assert sum(map(ends_like_a_page, pages)) >= 0.98 * len(pages)
    cut = [page[: len(page) * tenths // 10] for page in pages for tenths in range(1, 9)]
    assert sum(map(ends_like_a_page, cut)) <= 0.005 * len(cut)
