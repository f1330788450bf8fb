import json

import pytest

from newsmill.commoncrawl.manifests import read_manifest
from newsmill.commoncrawl.verify import record_fault
from newsmill.errors import NewsmillError
from newsmill.udfs.urls.article_urls import url_problem
from support import real, warc_record

pytestmark = pytest.mark.paced


@pytest.mark.parametrize(
    "path",
    ["", "/", "/index.html", "/?utm_source=x", "/tag/war", "/en/tags/war/", "/search?q=a", "/?s=a", "/sport/page/2/",
     "/sport?page=3", "/category/sport/", "/author/someone", "/story/feed/"],
)  # fmt: skip
def test_generic_rules_skip_listings(path):
    assert url_problem(f"https://a.example{path}", None) == "not_article_url"


@pytest.mark.parametrize(
    "path",
    ["/?p=123", "/index.php?id=7", "/category/sport/a-big-win", "/search-for-survivors-goes-on", "/tag/2020/05/story",
     "/news/123?page=1", "/a-long-story-in-parts?page=2", "/page/12345", "/#!/story/1", "/topic/123456"],
)  # fmt: skip
def test_generic_rules_keep_articles(path):
    assert url_problem(f"https://a.example{path}", None) is None


def test_generic_rules_keep_every_real_article():
    for name in ("world", "ukrainian", "cze-nec"):
        pages = map(json.loads, real(f"data/pages/{name}/expected.jsonl").read_text().strip().split("\n"))
        assert [page["url"] for page in pages if page["is_article"] and url_problem(page["url"], None)] == []


def test_recorded_replies_have_the_digests_of_the_recorded_index():
    folder = real("data/warc/index")
    entries = [json.loads(line.split(" ", 2)[2]) for line in (folder / "captures.cdxj").read_text().splitlines()]
    digests = {entry["offset"]: entry["digest"] for entry in entries}
    for path in folder.glob("ranges/*"):
        record, digest = path.read_bytes(), digests[path.name.partition("-")[0]]
        assert record_fault(record, digest) is None
        assert record_fault(record, "A" * 32) == "wrong_digest"
        assert record_fault(record[:-1], digest) == record_fault(record * 2, digest) == "corrupt"


def test_a_record_without_a_digest_is_still_checked_for_being_whole():
    record = warc_record("http://a.example/", "x")
    assert (record_fault(record, None), record_fault(b"<html>Sorry</html>", None)) == (None, "corrupt")


@pytest.mark.parametrize(
    ("record", "info", "message"),
    [
        ({"filename": "http://elsewhere.example/a"}, {}, "filename"),
        ({"filename": "../a"}, {}, "filename"),
        ({"length": 1 << 40}, {}, "length"),
        ({}, {"sets": ["train", "test_small"]}, "must be one of"),
        ({}, {"sets": ["holdout"]}, "must be one of"),
    ],
)
def test_bad_manifest_lines_are_named(tmp_path, record, info, message):
    good = {"filename": "crawl-data/a.warc.gz", "offset": "0", "length": 5, "digest": None}
    lines = [
        {"domain_record": good, "additional_info": None},
        {"domain_record": good | record, "additional_info": info},
    ]
    (tmp_path / "m").write_text("\n".join(map(json.dumps, lines)))
    with pytest.raises(NewsmillError, match=f"line 2.*{message}"):
        list(read_manifest(str(tmp_path / "m")))
