import gzip
import random
import shutil

import pytest

from newsmill.jobs.ingest import archives as ingest
from newsmill.lake.lake import Lake
from support import article_html, cli, cli_error, cli_json, real, table, warc_record

pytestmark = pytest.mark.usefixtures("spark")


def crawl(*numbers, padding=0):
    def head(number):
        return f"<!-- {random.Random(number).randbytes(padding).hex()} -->"

    return b"".join(warc_record(f"http://a.example/{n}", article_html(f"Story {n}", head=head(n))) for n in numbers)


def urls(lake):
    return sorted(int(page["url"].rpartition("/")[2]) for page in table(lake, "pages") if not page["problem"])


@pytest.mark.slow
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


@pytest.mark.slow
def test_a_stage_killed_before_publishing_leaves_the_last_good_state(tmp_path, monkeypatch):
    lake, files = tmp_path / "lake", [tmp_path / f"{n}.warc.gz" for n in range(3)]
    for number, file in enumerate(files):
        file.write_bytes(crawl(number))
    publish = ingest.publish_pages

    def die_on_second_file(lake, read, **options):
        if read[0].path == str(files[1]):
            raise KeyboardInterrupt
        publish(lake, read, **options)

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


def with_rules(tmp_path, layout="x"):
    (tmp_path / "a.yaml").write_text(
        f"{{source: A, hosts: [a.example], layouts: [{{name: {layout}, content: article}}]}}"
    )
    return ["--lake", tmp_path / "lake", "--set", f"sites=[{tmp_path / 'a.yaml'}]"]


@pytest.mark.slow
def test_a_shortened_archive_keeps_its_pages_and_its_old_copy_brings_them_up_to_date(tmp_path):
    lake, archive = tmp_path / "lake", tmp_path / "a.warc.gz"
    archive.write_bytes(crawl(0, 1, 2))
    cli("ingest", "--lake", lake, "--input", archive)
    archive.write_bytes(crawl(0))
    cli("ingest", "--lake", lake, "--input", archive)
    [status] = cli_json("ingest", *with_rules(tmp_path))
    assert sorted(page["rule"] for page in table(lake, "pages")) == ["A/x", "generic", "generic"]
    assert (status["records"], status["skipped"]) == (3, {})

    (tmp_path / "backup.warc.gz").write_bytes(crawl(0, 1, 2))
    cli("ingest", "--lake", lake, "--input", tmp_path / "backup.warc.gz")
    assert [page["rule"] for page in table(lake, "pages")] == ["A/x"] * 3


def test_a_renamed_archive_gets_new_rules_and_is_counted_once(tmp_path):
    lake, archive = tmp_path / "lake", tmp_path / "a.warc.gz"
    archive.write_bytes(crawl(0, 1) + warc_record("http://b.example/2", article_html()))
    cli("ingest", "--lake", lake, "--input", archive)
    [status] = cli_json("ingest", "--input", archive.rename(tmp_path / "b.warc.gz"), *with_rules(tmp_path))
    assert (status["files"], status["records"], status["skipped"]) == (1, 3, {"other_host": 1})
    cli("ingest", *with_rules(tmp_path, "y"))
    assert [page["rule"] for page in table(lake, "pages")] == ["A/y"] * 2


@pytest.mark.slow
def test_a_folder_of_saved_pages_with_the_lake_inside(tmp_path):
    def saved(number, address):
        return article_html(f"The story number {number}", head=f'<link rel="canonical" href="{address}">').encode()

    (tmp_path / "more").mkdir()
    (tmp_path / "1.html").write_bytes(saved(1, "https://a.example/news/1"))
    (tmp_path / "more/2.HTML.gz").write_bytes(gzip.compress(saved(2, "https://a.example/")))
    (tmp_path / "more/3.htm").write_bytes(saved(3, "https://a.example/"))
    (tmp_path / "4.html").write_bytes(saved(4, "https://b.example/4"))
    (tmp_path / "5.html").write_text(article_html("The story number 5"))
    (tmp_path / "._1.html").write_bytes(b"\0\5\26\7")
    command = ["run", "--lake", tmp_path / "lake", "--input", tmp_path, "--until", "curate"]
    [status] = cli_json(*command)
    assert sorted((row["headline"], row["source"] or "") for row in table(tmp_path / "lake", "articles")) == [
        ("The story number 1", "a.example"),
        ("The story number 2", "a.example"),
        ("The story number 3", "a.example"),
        ("The story number 4", "b.example"),
        ("The story number 5", ""),
    ]
    assert cli_json(*command) == [status]

    (tmp_path / "5.html").rename(tmp_path / "6.html")
    [status] = cli_json(*command, "--set", "sites=[a.example]")
    assert (status["files"], status["skipped"], status["articles"]) == (5, {"other_host": 1}, 4)
