"""The report and the app in a real headless Chromium."""

import json
import shutil
import subprocess
import sys
from urllib.parse import urlsplit

import psutil
import pytest
import urllib3
from playwright.sync_api import expect, sync_playwright

from newsmill.sample.crawl import render, sample_pages
from support import cli, prose

HOSTILE = ("<script>document.title='run'</script>", "=1+1", "'; DROP TABLE articles; --")
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--no-proxy-server"]


@pytest.fixture
def page():
    """Any request to another host is refused, and like any console error fails the test."""
    if not (chromium := shutil.which("chromium")):
        pytest.skip("Chromium is not on the PATH")
    faults = []

    def route(request):
        if urlsplit(request.request.url).hostname in (None, "127.0.0.1"):
            return request.continue_()
        faults.append(request.request.url)
        return request.abort()

    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=chromium, args=QUIET) as browser:
        page = browser.new_page()
        page.route("**/*", route)
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("pageerror", faults.append)
        yield page
    assert faults == []


def test_the_report_fits_a_laptop_and_a_phone(sample_lake, page, tmp_path):
    page.goto((sample_lake / "report.html").as_uri())
    assert page.locator("section").evaluate_all("all => all.map(one => one.id)") == [
        "funnel",
        "sources",
        "labels",
        "duplicates",
        "leaks",
        "models",
    ]
    for width in (1280, 375):
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") == width
    cli("report", "--lake", sample_lake, "--no-text", "--output", tmp_path / "shared.html")
    for quoted in ("Gallery:", "Share this story", "aldermoor"):
        assert quoted in page.content() and quoted not in (tmp_path / "shared.html").read_text()


@pytest.mark.slow
def test_hostile_text_stays_text_in_a_lake_that_is_only_curated(spark, page, tmp_path):
    rows = [
        {"headline": text, "source": text, "content": content}
        for text in HOSTILE
        for content in (prose(text), prose(text), "Short.")
    ]
    (tmp_path / "rows.jsonl").write_text("\n".join(map(json.dumps, rows)))
    cli("import", tmp_path / "rows.jsonl", "--lake", tmp_path / "lake")
    cli("curate", "--lake", tmp_path / "lake")
    page.goto(f"file://{cli('report', '--lake', tmp_path / 'lake').strip()}")
    assert all(
        text in page.locator(f"#{section}").text_content()
        for text in HOSTILE
        for section in ("funnel", "sources", "duplicates")
    )
    assert (page.locator("script").count(), page.locator("#models").count()) == (0, 0)


def test_the_app_and_its_api(sample_lake, page, tmp_path):
    article = next(sample_pages())
    (tmp_path / "saved.html").write_text(render(article))
    with psutil.Popen(
        [sys.executable, "-m", "newsmill", "serve", "--lake", sample_lake, "--port", "0"],
        stdout=subprocess.PIPE,
        text=True,
    ) as server:
        try:
            address = server.stdout.readline().strip()
            page.goto(address)
            page.locator("input[type=file]").set_input_files(tmp_path / "saved.html")
            expect(page.get_by_role("heading", name=article.outlet.host)).to_be_visible(timeout=30_000)
            page.get_by_label("Article").fill(f"{HOSTILE[0]} {prose(1, 'Culture')}")
            page.get_by_role("button", name="Classify").click()
            expect(page.get_by_role("heading", name="Culture")).to_be_visible()
            assert page.locator(".words span").count() > 4 and page.title() == "newsmill"

            answer = urllib3.request("POST", f"{address}/api/predict", json={"content": prose(1, "Culture")}).json()
            assert (answer[0]["prediction"], sum(answer[0]["probabilities"].values())) == ("Culture", pytest.approx(1))
            assert urllib3.request("POST", f"{address}/api/predict", json={"runs": ["none"]}).status == 400
            assert urllib3.request("GET", address, headers={"Host": "other.example"}).status == 400
            assert {socket.laddr.ip for socket in server.net_connections()} == {"127.0.0.1"}
            assert not server.children()
        finally:
            server.kill()
