import random
import shutil

import pytest

from newsmill.jobs import ingest
from newsmill.lake.lake import Lake
from support import article_html, cli, cli_error, cli_json, real, table, warc_record

pytestmark = pytest.mark.usefixtures("spark")


def crawl(*numbers, padding=0):
    def head(number):
        return f"<!-- {random.Random(number).randbytes(padding).hex()} -->"

    return b"".join(warc_record(f"http://a.example/{n}", article_html(f"Story {n}", head=head(n))) for n in numbers)


def urls(lake):
    return sorted(int(page["url"].rpartition("/")[2]) for page in table(lake, "pages") if not page["problem"])


def test_every_real_variant_is_read_or_recorded(tmp_path):
    folders = [real("data/warc/variants"), real("data/warc/commoncrawl/whirlwind.warc").parent / "*"]
    [status] = cli_json("run", "--lake", tmp_path, "--input", *folders, "--until", "curate")
    assert status["files"] == 23
    assert status["records"] == sum(status["skipped"].values()) + status["pages"]
    damage = {row["reason"]: row["count"] for row in status["rejects"] if row["stage"] == "ingest"}
    assert damage == {"cut_file": 2, "truncated": 1, "wrong_length": 1}
    ids = [page["id"] for page in table(tmp_path, "pages")]
    assert len(set(ids)) == len(ids) == len(table(tmp_path, "articles")) + len(table(tmp_path, "rejects"))


def test_files_are_read_once_and_again_only_when_they_or_the_rules_change(tmp_path):
    lake, first, second = tmp_path / "lake", tmp_path / "first.warc.gz", tmp_path / "second [1].warc.gz"
    first.write_bytes(crawl(*range(30), padding=50_000)[:-5000])
    cli("ingest", "--lake", lake, "--input", first)
    assert urls(lake) == list(range(29))
    assert [page["problem"] for page in table(lake, "pages") if page["problem"]] == ["cut_file"]

    first.write_bytes(crawl(*range(30), padding=50_000))
    second.write_bytes(crawl(29, padding=50_000) + crawl(30))
    [status] = cli_json("ingest", "--lake", lake, "--input", tmp_path / "*.warc.gz")
    assert (status["records"], status["skipped"], status["pages"]) == (32, {"repeated": 1}, 31)
    ids = [page["id"] for page in table(lake, "pages")]

    assert cli_json("ingest", "--lake", lake, "--input", first, second)[0]["tables"] == status["tables"]

    second.unlink()
    (tmp_path / "a.yaml").write_text("{source: A, hosts: [a.example], layouts: [{name: x, content: article}]}")
    cli("ingest", "--lake", lake, "--set", f"sites=[{tmp_path / 'a.yaml'}]")
    pages = table(lake, "pages")
    assert [page["id"] for page in pages] == ids
    assert sorted(page["rule"] for page in pages) == ["A/x"] * 30 + ["generic"], "the missing file's page stays"


def test_a_stage_killed_before_publishing_leaves_the_last_good_state(tmp_path, monkeypatch):
    lake, files = tmp_path / "lake", [tmp_path / f"{n}.warc.gz" for n in range(3)]
    for number, file in enumerate(files):
        file.write_bytes(crawl(number))
    publish = ingest.publish_pages

    def die_on_second_file(lake, read, pages):
        if read[0].path == str(files[1]):
            raise KeyboardInterrupt
        publish(lake, read, pages)

    with monkeypatch.context() as patch:
        patch.setattr(ingest, "COMMIT_BYTES_PER_CORE", 1)
        patch.setattr(ingest, "publish_pages", die_on_second_file)
        assert cli_error("ingest", "--lake", lake, "--input", *files) == 130
    assert urls(lake) == [0]
    assert Lake(str(lake)).latest_version("pages") > Lake(str(lake)).state.tables["pages"]

    cli("ingest", "--lake", lake, "--input", files[0], files[2])
    assert urls(lake) == [0, 2]


def test_inputs_that_are_no_archives_are_refused_before_anything_is_written(tmp_path):
    shutil.copy(__file__, tmp_path / "notes.txt")
    assert "Found nothing" in cli_error("ingest", "--lake", tmp_path / "lake", "--input", tmp_path)
    assert "not a WARC" in cli_error("ingest", "--lake", tmp_path / "lake", "--input", tmp_path / "notes.txt")
    assert not (tmp_path / "lake").exists()


def test_an_empty_archive_gives_an_empty_lake_and_a_clear_end(tmp_path):
    (tmp_path / "a.warc.gz").touch()
    assert "nothing to split" in cli_error("run", "--lake", tmp_path / "lake", "--input", tmp_path / "a.warc.gz")
    assert cli_json("status", "--lake", tmp_path / "lake")[0]["articles"] == 0
