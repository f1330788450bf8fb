import gzip
import json
import random
import signal
import subprocess
import sys
import time
from bisect import bisect_left
from collections import Counter
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import pyarrow.parquet as pq
import pytest

from newsmill.commoncrawl.calls import serving
from newsmill.jobs.crawl import budgeted
from newsmill.lake.lake import Lake
from servers import free_ports
from standin import old_columnar_index
from support import article_html, cli, cli_error, cli_json, real, table, warc_record

pytestmark = pytest.mark.usefixtures("spark")
SITE = "http://www.a.example"


def story(number, year=2020, site=SITE, **record):
    html = article_html(f"Story {number} of {site}", published=f"2019-{number % 12 + 1:02}-{number % 28 + 1:02}")
    return warc_record(f"{site}/news/{number}", html, date=f"{year}-03-02T00:00:00Z", **record)


def flags(standin, lake, *settings):
    fast = ["crawl.requests_per_second=5000", "crawl.backoff_seconds=0.005"]
    return ["--lake", lake, "--set", "sites=[a.example]", f"crawl.base_url={standin.url}", *fast, *settings]


def numbers(lake):
    return sorted(int(page["url"].split("/")[-1]) for page in table(lake, "pages") if not page["problem"])


@pytest.mark.slow
def test_from_a_sites_name_to_a_dataset_and_through_a_manifest_to_the_same_dataset(standin, tmp_path):
    html = article_html("From an old crawl", published="2009-01-01").encode()
    block = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n" + html
    arc = gzip.compress(b"http://a.example/news/100 192.0.2.1 20100302000000 text/html %d\n%s\n" % (len(block), block))
    standin.add_crawl("CC-MAIN-2009-2010", 2010, [arc], suffix="arc.gz")
    cut = {"warc_headers": {"WARC-Truncated": "length"}}
    unwanted = [story(50, site="http://xa.example"), story(51, site="http://a.example.org"), story(52, status="404 No")]
    unwanted += [story(53, headers={"Content-Type": "image/png"}), warc_record(f"{SITE}/tag/x", "x"), story(54)]
    first = [*map(story, range(20)), story(20, **cut), story(21, **cut), story(22, site="http://sport.a.example")]
    changes = {f"{SITE}/news/21": {"truncated": "length"}, f"{SITE}/news/54": {"filename": "crawl-data/robotstxt/a.gz"}}
    standin.add_crawl("CC-MAIN-2020-10", 2020, first + unwanted, per_file=15, changes=changes)
    standin.add_crawl(
        "CC-MAIN-2021-10",
        2021,
        [
            story(0, 2021),
            story(21, 2021),
            warc_record(
                f"{SITE}/news/20",
                article_html("The whole story at last", published="2019-01-01"),
                date="2021-03-02T00:00:00Z",
            ),
        ],
    )
    lake = tmp_path / "lake"

    [plan] = cli_json("fetch", "--dry-run", *flags(standin, lake))
    assert (plan["records"], plan["requests"], standin.record_requests()) == (24, 4, [])
    assert "not fetched" in cli("why", "--lake", lake, f"{SITE}/news/3")
    cli("run", "--lake", lake, "--until", "ingest")
    sizes = [len(range(*map(int, request.range[6:].split("-")))) + 1 for request in standin.record_requests()]
    assert (len(sizes), sum(sizes)) == (plan["requests"], plan["bytes"])
    assert numbers(lake) == [*range(20), 21, 22, 100]
    for fetch in table(lake, "fetches"):
        original = standin.files[fetch["warc_file"]][fetch["warc_offset"] :][: fetch["warc_length"]]
        assert (lake / fetch["segment"]).read_bytes()[fetch["segment_offset"] :].startswith(original)

    standin.requests.clear()
    standin.age_crawl_list()
    standin.add_crawl("CC-MAIN-2022-10", 2022, [story(1, 2022), story(23, 2022)])
    [status] = cli_json("run", "--lake", lake, "--until", "split")
    assert numbers(lake) == [*range(24), 100]
    assert len(standin.record_requests()) == 2, "the new article, and another capture of the truncated one"
    assert all("2022" in request.path for request in standin.requests if "cc-index" in request.path)

    [written] = cli_json("manifest", "--lake", lake, "--output", tmp_path / "m.jsonl.gz")
    assert written["records"] == 25
    assert b"Story" not in gzip.decompress((tmp_path / "m.jsonl.gz").read_bytes())
    other = flags(standin, tmp_path / "rebuilt", "filters.min_content_length=9999", "split.method=stratified")
    cli("fetch", "--manifest", tmp_path / "m.jsonl.gz", *other)
    [rebuilt] = cli_json("split", "--lake", tmp_path / "rebuilt")
    assert Path(rebuilt["dataset"]).name == Path(status["dataset"]).name


@pytest.mark.slow
def test_cmoncrawl_record_files_decide_the_splits(standin, tmp_path):
    standin.add_crawl("C", 2020, map(story, range(3)))
    sets = [["train", "train_small"], ["validation"], ["test", "test_small", "test_human"]]
    for number, (entry, names) in enumerate(zip(standin.entries, sets, strict=True)):
        record = entry | {"encoding": "UTF-8", "timestamp": "2020-03-02 00:00:00"}
        (tmp_path / f"{number}.jsonl").write_text(
            json.dumps({"domain_record": record, "additional_info": {"sets": names}})
        )
    cli("fetch", "--manifest", *tmp_path.glob("*.jsonl"), *flags(standin, tmp_path / "lake", "split.method=date"))
    [status] = cli_json("run", "--lake", tmp_path / "lake", "--until", "split")
    assert (status["split"]["method"], set(status["split"]["rows"].values())) == ("manifest", {1})
    assert len(standin.requests) == 3


def test_a_sample_keeps_its_quota_and_grows_without_fetching_twice(standin, tmp_path):
    standin.add_crawl("A", 2020, map(story, range(30)))
    standin.add_crawl("B", 2021, [story(number, 2021) for number in range(30, 34)])
    assert cli_json("fetch", "--dry-run", "--limit", 2, *flags(standin, tmp_path))[0]["records"] == 2
    cli("fetch", "--lake", tmp_path, "--set", "crawl.per_site_and_year=3")
    assert Counter(request.path.split("/")[1] for request in standin.record_requests()) == {"A": 3, "B": 3}
    assert (
        cli_json("fetch", "--lake", tmp_path, "--limit", 20, "--set", "crawl.per_site_and_year=null")[0]["fetched"]
        == 14
    )
    assert len({request.path for request in standin.record_requests()}) == len(standin.record_requests()) == 20


@pytest.mark.slow
def test_failures_are_recorded_and_fail_the_command_until_they_are_made_good(standin, tmp_path):
    standin.add_crawl("A", 2020, map(story, range(4)), changes={f"{SITE}/news/1": {"digest": "A" * 32}})
    standin.add_crawl("B", 2021, [story(1, 2021)])
    gone = standin.files.pop(path := standin.entries[2]["filename"])
    assert "2 of 4 records were not fetched" in cli_error("run", "--until", "ingest", *flags(standin, tmp_path))
    assert Counter(row["failure"] for row in table(tmp_path, "fetches")) == {None: 2, "wrong_digest": 1, "not_found": 1}
    assert "incomplete" in cli("status", "--lake", tmp_path)
    assert "download failed: not_found" in cli("why", "--lake", tmp_path, f"{SITE}/news/2")

    standin.files[path], standin.fault = gone, lambda path: "403" if "segments" in path else None
    assert "blocking" in cli_error("fetch", "--lake", tmp_path)
    standin.fault = lambda path: None
    assert "incomplete" not in cli("run", "--lake", tmp_path, "--until", "ingest")
    assert numbers(tmp_path) == [0, 1, 2, 3]


def test_an_outage_of_the_index_keeps_earlier_crawls_and_a_changed_rule_looks_up_again(standin, tmp_path):
    standin.add_crawl("A", 2020, [story(1), story(2)])
    standin.add_crawl("B", 2021, [story(3, 2021)])
    standin.fault = lambda path: "503" if "B/indexes/cdx" in path else None
    assert "503" in cli_error("discover", *flags(standin, tmp_path, "crawl.outage_retries=3"))
    assert len(table(tmp_path, "captures")) == 2
    standin.fault = lambda path: None
    [status] = cli_json(
        "discover", "--lake", tmp_path, "--set", "sites=[{source: a.example, hosts: [a.example], article_url: '[13]$'}]"
    )
    assert status["captures"] == 2
    assert sorted(row["url"][-1] for row in table(tmp_path, "captures")) == ["1", "3"]


def test_the_recorded_columnar_index(tmp_path):
    base = tmp_path / "base/cc-index/table/cc-main"
    base.mkdir(parents=True)
    (base / "warc").symlink_to(real("data/warc/index/table"))
    settings = ["sites=[commoncrawl.org]", f"crawl.base_url=file://{tmp_path}/base", "crawl.index=columnar"]
    sites = "sites=[{source: cc, hosts: [commoncrawl.org], article_url: .}]"
    cli("discover", "--lake", tmp_path / "lake", "--set", *settings, sites, "crawl.crawls=[CC-MAIN-2025-33]")
    lines = real("data/warc/index/captures.cdxj").read_text().splitlines()
    entries = [json.loads(line.split(" ", 2)[2]) for line in lines if line.startswith("org,commoncrawl)/ 2025")]
    expected = {(int(entry["offset"]), entry["digest"]) for entry in entries if entry["status"] == "200"}
    assert {(row["warc_offset"], row["digest"]) for row in table(tmp_path / "lake", "captures")} == expected != set()


@pytest.mark.parametrize("tasks", [1, 2, 8])
@pytest.mark.paced
def test_the_server_never_sees_more_than_the_budget(standin, tmp_path, tasks):
    standin.add_crawl("A", 2020, map(story, range(80)), block_lines=100)
    standin.latency = 0.1
    cli("fetch", *flags(standin, tmp_path, "crawl.requests_per_second=20", f"crawl.tasks={tasks}"))
    times = sorted(request.time for request in standin.record_requests())
    # On a busy machine the stand-in notes a request late now and then, hence the allowance.
    assert max(bisect_left(times, start + 2) - index for index, start in enumerate(times)) <= 40 + 2
    assert len({request.port for request in standin.record_requests()}) < len(times) / 2 == 40


@pytest.mark.slow
def test_faults_and_two_kills_give_the_pages_of_a_clean_run(standin, tmp_path):
    standin.add_crawl("A", 2020, map(story, range(240)), block_lines=50)
    cli("run", "--until", "ingest", *flags(standin, tmp_path / "clean"))
    standin.fail_at_random(0.2)
    lake = tmp_path / "lake"
    cli("discover", *flags(standin, lake, "crawl.requests_per_second=30", "crawl.commit_seconds=0.5"))
    standin.requests.clear()
    for goal in (90, 180):
        job = psutil.Popen([sys.executable, "-m", "newsmill", "fetch", "--lake", lake], stderr=subprocess.DEVNULL)
        while len(standin.record_requests()) < goal and job.poll() is None:
            time.sleep(0.02)
        for process in [job, *job.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        assert job.wait() == -signal.SIGKILL
    assert 0 < len(table(lake, "fetches")) < 240
    cli("run", "--lake", lake, "--until", "ingest")

    faulty, clean = (
        [page | {"input_file": None} for page in table(path, "pages")] for path in (lake, tmp_path / "clean")
    )
    assert faulty == clean
    assert sum(not request.fault for request in standin.record_requests()) - 240 <= 2 * 30 * 2, "two seconds a kill"


def test_whole_files_are_streamed_resumed_and_filtered(standin, tmp_path):
    filler = [warc_record(f"http://other.example/{n}", random.Random(n).randbytes(9000).hex()) for n in range(50)]
    names = [f"crawl-data/CC-NEWS/2021/06/CC-NEWS-{number}.warc.gz" for number in range(3)]
    standin.files["crawl-data/CC-NEWS/2021/06/warc.paths.gz"] = gzip.compress("\n".join(names).encode())
    standin.files |= {name: b"".join([*filler, story(number), *filler]) for number, name in enumerate(names[:2])}
    faults = iter([None, "short", "503", "short", "reset"])
    standin.fault = lambda path: next(faults, None)
    error = cli_error("run", "--until", "ingest", *flags(standin, tmp_path, "crawl.news_months=[2021-06]"))
    assert "1 of 3 files could not be downloaded" in error
    assert any(request.range for request in standin.requests)

    standin.requests.clear()
    standin.files[names[2]] = story(2)
    [status] = cli_json("ingest", "--lake", tmp_path)
    assert (numbers(tmp_path), status["skipped"], status["unfinished_files"]) == ([0, 1, 2], {"other_host": 200}, 0)
    assert [request.path for request in standin.requests if request.path in names] == names[2:]


def test_a_lake_made_from_files_never_starts_a_download_unasked(standin, tmp_path):
    (tmp_path / "a.warc.gz").write_bytes(story(1))
    cli("ingest", "--input", tmp_path / "a.warc.gz", *flags(standin, tmp_path / "lake"))
    cli("run", "--lake", tmp_path / "lake", "--until", "ingest")
    assert "Leave out --input" in cli_error("run", "--lake", tmp_path / "lake", "--input", tmp_path, "--until", "fetch")
    assert standin.requests == []
    assert "captures" not in Lake(str(tmp_path / "lake")).versions()


def test_a_download_goes_on_by_itself_after_an_outage(standin, tmp_path, capsys):
    standin.add_crawl("A", 2020, map(story, range(6)))
    outage = iter([None, None, *["503"] * 40])
    standin.fault = lambda path: next(outage, None) if "segments" in path else None
    [result] = cli_json("fetch", *flags(standin, tmp_path, "crawl.backoff_seconds=0.0005", "crawl.connections=2"))
    assert (result["fetched"], result["failures"]) == (6, {})
    assert "Waiting" in capsys.readouterr().err


@pytest.mark.slow
def test_a_streamed_file_that_is_missing_after_a_rule_edit_keeps_its_pages_and_is_retried(standin, tmp_path, capsys):
    standin.files["a.warc.gz"] = archive = story(1) + story(2)
    cli("ingest", "--input", f"{standin.url}/a.warc.gz", *flags(standin, tmp_path))
    del standin.files["a.warc.gz"]
    rules = "sites=[{source: A, hosts: [a.example], layouts: [{name: x, content: article}]}]"
    assert "not_found" in cli_error("run", "--until", "curate", "--lake", tmp_path, "--set", rules)
    assert (numbers(tmp_path), len(table(tmp_path, "articles"))) == ([1, 2], 2)

    before = Lake(str(tmp_path)).state
    assert "1 files could not be downloaded" in cli("ingest", "--lake", tmp_path)
    assert "still cannot be downloaded" in capsys.readouterr().err
    assert Lake(str(tmp_path)).state == before

    standin.files["a.warc.gz"] = archive
    assert cli_json("ingest", "--lake", tmp_path)[0]["unfinished_files"] == 0
    assert [page["rule"] for page in table(tmp_path, "pages")] == ["A/x"] * 2


@pytest.mark.parametrize("index", ["static", "columnar"])
def test_a_crawl_of_2015_whose_index_has_no_status_and_an_arc_crawl_without_a_table(standin, tmp_path, index):
    records = [
        story(1, 2015, warc_headers={"WARC-Truncated": "length"}),
        story(2, 2015, headers={"Content-Type": "image/png"}),
    ]
    bare = {f"{SITE}/news/{number}": {"status": None, "mime": None} for number in (1, 2)}
    standin.add_crawl("CC-MAIN-2012", 2012, [story(3, 2012)])
    standin.add_crawl("CC-MAIN-2015-11", 2015, records, changes=bare)
    for path, content in standin.files.items():
        if index == "static" or "collections/CC-MAIN-2015-11" not in path:
            (tmp_path / "base" / path).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / "base" / path).write_bytes(content)
    (folder := tmp_path / "base/cc-index/table/cc-main/warc/crawl=CC-MAIN-2015-11/subset=warc").mkdir(parents=True)
    pq.write_table(old_columnar_index(standin.entries[1:]), folder / "part-0.parquet")

    settings = [
        f"crawl.base_url=file://{tmp_path}/base",
        f"crawl.index={index}",
        "crawl.crawls=[CC-MAIN-2012, CC-MAIN-2015-11]",
    ]
    [status] = cli_json("run", "--until", "ingest", *flags(standin, tmp_path / "lake", *settings))
    assert (status["captures"], status["skipped"], numbers(tmp_path / "lake")) == (3, {"not_html": 1}, [1, 3])


def test_an_executor_that_cannot_reach_the_driver_says_so(standin, tmp_path, monkeypatch):
    standin.add_crawl("A", 2020, [story(1)])
    port, closed = free_ports(2)
    cli("discover", *flags(standin, tmp_path, f"crawl.driver_port={port}"))

    @contextmanager
    def behind_a_firewall(*arguments, **functions):
        with serving(*arguments, **functions) as address:
            assert address.port == port
            yield address._replace(port=closed)

    monkeypatch.setattr(budgeted, "serving", behind_a_firewall)
    error = cli_error("fetch", "--lake", tmp_path)
    assert f"cannot reach the driver at 127.0.0.1, port {closed}" in error and "crawl.driver_port" in error


@pytest.mark.slow
def test_a_failure_after_a_download_keeps_its_sites_and_limit_and_no_other_override(standin, tmp_path):
    standin.add_crawl("A", 2020, map(story, range(3)))
    assert "no column" in cli_error("run", "--limit", 1, *flags(standin, tmp_path, "tasks=[typo]"))
    [status] = cli_json("run", "--lake", tmp_path, "--until", "curate")
    assert (status["fetched"], status["articles"], "crawl.limit=1" in status["overrides"]) == (1, 1, True)
