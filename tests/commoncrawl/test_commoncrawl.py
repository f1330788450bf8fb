import json
import os
import random
import socket
import sys
import threading
import time
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from newsmill.commoncrawl import stream, zipnum
from newsmill.commoncrawl.budget import Budget, StoppedError
from newsmill.commoncrawl.calls import Driver, DriverUnreachableError, serving
from newsmill.commoncrawl.catalogue import crawl_ids, listed_files
from newsmill.commoncrawl.client import Client, RequestError
from newsmill.errors import NewsmillError
from newsmill.io import remote_files
from newsmill.io.proxies import export_system_proxies
from newsmill.recipe.loading import load_recipe
from newsmill.recipe.model import Crawl
from servers import free_ports
from standin import FAULTS, surt
from support import real

pytestmark = pytest.mark.paced
HOSTS = [
    "idnes.cz",
    "www.idnes.cz",
    "auto.idnes.cz",
    "xidnes.cz",
    "idnes.cz.example.com",
    "idnes-tv.cz",
    "idnesx.cz",
    "a.at",
    "z.zw",
]


def client_of(standin, **changes):
    return Client.alone(Crawl(base_url=standin.url, requests_per_second=1e6, backoff_seconds=0.001, **changes))


def look_up(client, host, path=""):
    keys = zipnum.KeyRange.of_host(host, path)
    spans = zipnum.ClusterIndex(client, "C").spans(keys)
    return sorted(entry["url"] for span in spans for entry in zipnum.read_entries(client, span, keys))


def index_lines(urls):
    return [f"{surt(url)} 20200101000000 {json.dumps({'url': url})}\n".encode() for url in urls]


@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(st.tuples(st.sampled_from(HOSTS), st.sampled_from(["", "1", "2", "a/b", "č"])), min_size=1, max_size=60),
    st.integers(1, 5),
    st.integers(100, 400),
    st.sampled_from(["idnes.cz", "a.at", "z.zw", "absent.cz"]),
)
def test_look_up_across_pages_blocks_and_shards(standin, monkeypatch, pages, block_lines, page_bytes, host):
    monkeypatch.setattr(zipnum, "PAGE_BYTES", page_bytes)
    monkeypatch.setattr(zipnum, "LINE_BYTES", 100)
    standin.add_index("C", index_lines(f"http://{name}/{path}" for name, path in pages), block_lines)
    expected = sorted(f"http://{name}/{path}" for name, path in pages if f".{name}".endswith(f".{host}"))
    assert look_up(client_of(standin), host) == expected


def test_a_site_under_a_path(standin):
    standin.add_index(
        "C", index_lines(f"http://a.cz/{path}" for path in ("en/1", "uk/1", "uk/z/2", "uk-x/1", "ukr/1")), 2
    )
    assert look_up(client_of(standin), "a.cz", "/uk") == ["http://a.cz/uk/1", "http://a.cz/uk/z/2"]


def test_a_look_up_reads_little_of_a_large_index_despite_faults(standin):
    standin.add_index("C", index_lines(f"http://h{n // 10}.cz/{n}" for n in range(100_000)), 1, blocks_per_shard=9999)
    assert len(look_up(client_of(standin), "h777.cz")) == 10
    assert len(standin.requests) <= 16
    standin.fail_at_random(0.3)
    assert len(look_up(client_of(standin), "h777.cz")) == 10


@pytest.mark.parametrize("fault", ["503", "reset", "garbled", "404", "whole file"])
@pytest.mark.parametrize("where", ["cluster.idx", ".gz"])
def test_an_outage_is_never_no_captures(standin, fault, where):
    standin.add_index("C", index_lines(["http://idnes.cz/1"]), 1)
    standin.fault = lambda path: fault if path.endswith(where) else None
    with pytest.raises((RequestError, StoppedError)):
        look_up(client_of(standin, outage_retries=9), "idnes.cz")


@pytest.mark.parametrize("fault", [fault for fault in FAULTS if fault != "garbled"])
def test_each_fault_is_retried_after_a_pause(standin, fault):
    standin.files["f"], faults = b"0123456789", iter([fault])
    standin.fault = lambda path: next(faults, None)
    client = Client.alone(
        Crawl(base_url=standin.url, requests_per_second=1e6, backoff_seconds=0.05, contact="me@a.example")
    )
    assert client.read("f", bytes, 2, 4) == b"2345"
    failed, retried = standin.requests
    assert retried.time - failed.time >= 0.05
    assert retried.agent.startswith("newsmill/")
    assert "me@a.example" in retried.agent


def test_a_block_stops_everything_and_shows_the_servers_words(standin):
    standin.fault, client = lambda path: "403", client_of(standin)
    for _ in range(2):
        with pytest.raises(StoppedError, match=r"blocking.*Write to the operators"):
            client.read("f", bytes)
    assert len(standin.requests) == 6


def test_failures_in_flight_together_count_once_and_retry_after_pauses_all():
    budget = Budget(1e6, 0.001)
    for round_number in [budget.acquire() for _ in range(50)]:
        budget.failed(round_number, "http_429", "", retry_after=0.2)
    start = time.monotonic()
    assert budget.acquire() == 1
    assert time.monotonic() - start > 0.15


def test_the_driver_shares_its_budget_and_answers_no_stranger():
    called = threading.Event()
    with serving("127.0.0.1", "127.0.0.1", Budget(100, 1), mark=called.set) as address:
        driver, start = Driver(address), time.monotonic()
        with ThreadPoolExecutor(8) as pool:
            list(pool.map(lambda _: driver.acquire(), range(31)))
        assert time.monotonic() - start >= 0.3
        with socket.create_connection(address[:2]) as stranger:
            stranger.sendall(b"0" * 32 + b'\n["mark", []]\n')
            assert stranger.recv(100) == b""
    assert not called.is_set()


def test_a_stream_resumes_where_it_dropped(standin, monkeypatch):
    monkeypatch.setattr(remote_files, "WINDOW_BYTES", 10_000)
    standin.files["f"] = data = random.Random(0).randbytes(1_000_000)
    faults = iter(["short", "503", "short", "whole file", "reset"])
    standin.fault = lambda path: next(faults, None)
    with stream.open_archive(f"{standin.url}/f", client_of(standin)) as file:
        for offset in range(0, len(data), 3000):
            file.seek(offset)
            assert file.read(5000) == data[offset : offset + 5000]
        assert [request.range for request in standin.requests][-1] == "bytes=750000-"
        file.seek(5)
        assert file.read(5) == data[5:10]


def test_dates_resolve_to_crawls_of_the_recorded_list(standin):
    standin.files["collinfo.json"] = real("data/warc/index/collinfo.json").read_bytes()

    def resolved(*overrides):
        return crawl_ids(client_of(standin), load_recipe("cze-nec", [f"crawl.base_url={standin.url}", *overrides]))

    assert len(resolved()) == 115
    assert resolved("crawl.crawled_to=2012") == ["CC-MAIN-2008-2009", "CC-MAIN-2009-2010", "CC-MAIN-2012"]
    later = resolved("filters.published_from=2024", "filters.published_to=2024")
    assert (later[0], later[-1]) == ("CC-MAIN-2024-10", "CC-MAIN-2025-33")
    with pytest.raises(NewsmillError, match="No crawl lies"):
        resolved("crawl.crawled_from=2040")
    standin.files["collinfo.json"] = b"[]"
    standin.crawl_list_cache.unlink()
    with pytest.raises(NewsmillError, match="list of crawls"):
        resolved()


def test_the_recorded_listing(standin):
    files = listed_files(client_of(standin), str(real("data/warc/index/CC-MAIN-2016-50.warc.paths.gz")))
    assert len(files) == 51_200
    assert files[0].path.startswith(f"{standin.url}/crawl-data/CC-MAIN-2016-50/")


def test_the_list_of_crawls_is_asked_for_once_a_day_and_outlasts_an_outage(standin, capsys):
    standin.add_crawl("A", 2020, [])
    recipe = load_recipe("generic", [f"crawl.base_url={standin.url}"])
    assert crawl_ids(client_of(standin), recipe) == crawl_ids(client_of(standin), recipe) == ["A"]
    assert len(standin.requests) == 1

    standin.add_crawl("B", 2021, [])
    standin.age_crawl_list()
    standin.fault = lambda path: "503"
    assert (crawl_ids(client_of(standin), recipe), len(standin.requests)) == (["A"], 2)
    assert "Using that of" in capsys.readouterr().err
    standin.fault = lambda path: None
    assert crawl_ids(client_of(standin), recipe) == ["A", "B"]


@pytest.mark.parametrize("fault", ["503", "reset"])
def test_an_outage_is_waited_out_with_growing_pauses_and_a_word_to_the_user(standin, capsys, fault):
    standin.files["f"], faults = b"data", iter([fault] * 14)
    standin.fault = lambda path: next(faults, None)
    assert client_of(standin).read("f", bytes) == b"data"
    pauses = [later.time - earlier.time for earlier, later in pairwise(standin.requests)]
    assert min(pauses[8:]) >= 256 * 0.001
    notes = capsys.readouterr().err
    assert "is not answering" in notes and notes.endswith("answering again.\n")


def test_by_default_an_outage_is_waited_out_for_hours(capsys):
    budget, rounds = Budget.of(Crawl()), 0
    while not budget.stop_reason:
        budget.failed(rounds, "http_503", "", 0)
        rounds += 1
    assert rounds == Crawl().outage_retries + 1
    assert "another 5.2 hours" in capsys.readouterr().err.splitlines()[0]


def test_one_file_that_always_fails_is_given_up_while_others_arrive(standin):
    standin.files["good"], client = b"data", client_of(standin)
    standin.fault = lambda path: "500" if path == "bad" else None

    def fail_after_a_success():
        client.read("good", bytes)
        return client.open(client.url("bad"))

    with pytest.raises(RequestError, match="http_500"):
        client.attempt(fail_after_a_success)


def test_the_drivers_port_can_be_set_and_a_closed_one_is_named():
    [port] = free_ports(1)
    with serving("127.0.0.1", "127.0.0.1", Budget(100, 1), port) as address:
        assert (address.port, Driver(address).acquire()) == (port, 0)
        with pytest.raises(NewsmillError, match="cannot listen"), serving("127.0.0.1", "", Budget(1, 1), port):
            pass
    with pytest.raises(DriverUnreachableError, match=rf"port {port} .*crawl\.driver_port"):
        Driver(address).acquire()


def test_workers_get_macos_proxies_from_the_environment_and_never_ask_the_system(standin, monkeypatch):
    monkeypatch.setattr(
        os, "environ", {name: value for name, value in os.environ.items() if "proxy" not in name.lower()}
    )
    with monkeypatch.context() as on_the_driver:
        on_the_driver.setattr(sys, "platform", "darwin")
        on_the_driver.setattr(urllib.request, "getproxies", lambda: {"http": standin.url})
        export_system_proxies()
    for name in ("getproxies", "proxy_bypass"):
        monkeypatch.setattr(urllib.request, name, lambda *_: pytest.fail("this crashes a forked worker"))
    # A proxy is asked for the whole address.
    standin.files["http://mirror.example/f"], standin.files["f"] = b"through the proxy", b"direct"
    assert client_of(standin).read("http://mirror.example/f", bytes) == b"through the proxy"
    assert client_of(standin).read("f", bytes) == b"direct"
