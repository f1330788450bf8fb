import gzip
import os
import re
import shutil
import subprocess
import sys
from datetime import datetime

import polars
import pytest
from datasets import load_dataset

from newsmill import code_version
from newsmill.lake import schemas
from newsmill.sample.crawl import ARTICLES, PLANTED
from support import ROOT, article_html, baseline_run, cli, cli_error, cli_json, real, snapshot, table, warc_record

HEAVY = {"pyspark", "torch", "transformers"}


def imported_by(*arguments):
    command = [sys.executable, "-X", "importtime", "-m", "newsmill", *map(str, arguments)]
    log = subprocess.run(command, input="News", capture_output=True, text=True, check=True).stderr
    return {line.rpartition("|")[2].strip().partition(".")[0] for line in log.splitlines()}


def test_the_sample_funnel_finds_each_planted_fault(sample_lake):
    [status] = cli_json("status", "--lake", sample_lake)
    reasons = ["not_article_url", "paywall", "non_news_headline", "short_content", "wrong_language"]
    reasons += ["duplicate_url", "duplicate_content", "duplicate_headline"]
    assert {row["reason"]: row["count"] for row in status["rejects"]} == dict.fromkeys(reasons, PLANTED)
    assert status["articles"] == ARTICLES == status["pages"] - len(reasons) * PLANTED
    assert {(row["year"], row["by_rules"], row["headline"], row["keywords"]) for row in status["coverage"]} == {
        (2023, 1, 1, 0)
    }
    assert "Field coverage" in cli("status", "--lake", sample_lake)


def test_other_tools_open_the_dataset_and_the_tables(sample_lake, tmp_path):
    rows = cli_json("status", "--lake", sample_lake)[0]["split"]["rows"]
    dataset = load_dataset(str(sample_lake / "dataset"), cache_dir=str(tmp_path))
    assert dataset.num_rows == rows
    assert dataset["train"].column_names == schemas.ARTICLES.names
    assert "synthetic" in (sample_lake / "dataset/README.md").read_text()
    copy = shutil.copytree(sample_lake / "tables/articles", tmp_path / "articles")
    assert polars.read_delta(str(copy)).height == ARTICLES


def test_commands_import_only_what_they_need(sample_lake):
    assert not imported_by("--help") & (HEAVY | {"pyarrow", "pydantic", "numpy"})
    assert not imported_by("run", "--lake", sample_lake) & HEAVY
    assert not imported_by("evaluate", "--lake", sample_lake) & HEAVY
    assert not imported_by("predict", "--lake", sample_lake, "--run", baseline_run(sample_lake), "-") & HEAVY
    assert not imported_by("why", "--lake", sample_lake, "harbour-herald.example/news/1000") & HEAVY
    assert not imported_by("extract", sample_lake / "raw") & HEAVY


def test_sql_reads_and_never_writes(sample_lake):
    query = "SELECT count(*) AS n, min(published) AS first, NULL AS gap FROM articles JOIN assignments USING (id);"
    assert cli_json("sql", "--lake", sample_lake, query) == [
        {"n": ARTICLES, "first": "2023-01-02T07:30:00", "gap": None}
    ]
    assert "a [2Jb" in cli("sql", "--lake", sample_lake, "SELECT 'a\x1b[2Jb' AS text")
    assert "content" in cli("sql", "--lake", sample_lake, "DESCRIBE articles")
    assert "articles" in cli_error("sql", "--lake", sample_lake, "SELECT * FROM nothing")
    assert "one SELECT" in cli_error("sql", "--lake", sample_lake, f"DELETE FROM delta.`{sample_lake}/tables/articles`")
    assert "versions 0 to" in cli_error("sql", "--lake", sample_lake, "--as-of", "articles=9", "SELECT 1")
    assert "DIVIDE_BY_ZERO" in cli_error("sql", "--lake", sample_lake, "SELECT 1 / 0")


def test_sql_writes_csv_and_parquet_in_which_text_stays_text(sample_lake, tmp_path):
    query = "SELECT '=1+1' AS formula, -2 AS n, authors, published FROM articles ORDER BY published LIMIT 3"
    cli("sql", "--lake", sample_lake, query, "--output", tmp_path / "a.parquet")
    assert polars.read_parquet(tmp_path / "a.parquet").row(0) == ("=1+1", -2, None, datetime(2023, 1, 2, 7, 30))
    assert (
        cli("sql", "--lake", sample_lake, query, "--format", "csv").split("\r\n")[1] == "'=1+1,-2,,2023-01-02 07:30:00"
    )
    assert "exists" in cli_error("sql", "--lake", sample_lake, query, "--output", tmp_path / "a.parquet")


def test_the_examples_in_the_docs_run(sample_lake, spark):
    page = (ROOT / "docs/python.md").read_text().partition("## Reading a lake")[2]
    page = page.replace('"lakes/sample"', repr(str(sample_lake))) + (ROOT / "docs/analysis.md").read_text()
    scope = {"spark": spark}
    for example in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
        exec(example, scope)
    assert scope["per_source"].sum() == scope["by_duckdb"][0][0] == ARTICLES
    for query in re.findall(r"```sql\n(.*?)```", page, re.DOTALL):
        assert spark.sql(query).count()


def test_why_follows_every_capture_of_a_url(sample_lake):
    first, later = cli_json("why", "--lake", sample_lake, "http://harbour-herald.example/news/1000?utm_medium=x")
    assert (first["fate"], first["split"]) == ("kept", "train")
    assert (later["reason"], later["kept_id"]) == ("duplicate_url", first["id"])
    assert "rejected by dedup: duplicate_url" in cli("why", "--lake", sample_lake, later["id"])
    assert "no page" in cli_error("why", "--lake", sample_lake, "https://harbour-herald.example/news/1")


@pytest.mark.slow
def test_a_changed_threshold_parses_nothing_and_is_remembered(own_lake):
    [before] = cli_json("status", "--lake", own_lake)
    [after] = cli_json("split", "--lake", own_lake, "--set", "filters.headline_prefixes=[]")
    assert after["tables"]["pages"] == before["tables"]["pages"]
    assert after["articles"] == ARTICLES + PLANTED
    assert cli_json("split", "--lake", own_lake) == [after]
    assert (own_lake / "dataset").resolve() == own_lake / after["dataset"] != own_lake / before["dataset"]
    assert (own_lake / before["dataset"] / "README.md").exists()

    (own_lake / before["dataset"] / "README.md").write_text("A card in my own words.")
    compacted = cli_json("compact", "--lake", own_lake, "--keep-hours", 0)[0]
    assert compacted["files"] < compacted["files_before"]
    assert cli_json("status", "--lake", own_lake)[0]["outdated"] == []
    count = ["sql", "--lake", own_lake, "SELECT count(content) AS n FROM articles"]
    assert cli_json(*count, "--as-of", "articles=0") == [{"n": ARTICLES}]
    assert cli_json(*count) == [{"n": ARTICLES + PLANTED}]


def test_reading_commands_create_no_lake(tmp_path):
    assert "no lake" in cli_error("status", "--lake", tmp_path / "typo")
    assert "no pages" in cli_error("curate", "--lake", tmp_path / "typo")
    assert not (tmp_path / "typo").exists()


@pytest.mark.slow
def test_real_czech_pages_from_a_fresh_process_quietly_and_only_once(tmp_path):
    command = [sys.executable, "-m", "newsmill", "run", "--recipe", "cze-nec", "--lake", "lake", "--until", "split"]
    command += ["--input", real("data/pages/cze-nec/pages.warc.gz")]
    first = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert {line.partition(":")[0] for line in first.stderr.split("\n") if line} == {
        "ingest",
        "curate",
        "assign",
        "leaks",
        "split",
        "report",
    }
    assert len(table(tmp_path / "lake", "articles")) >= 55
    before = snapshot(tmp_path)
    second = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert (second.stdout, second.stderr, snapshot(tmp_path)) == (first.stdout, "", before)


def test_the_scripts_name_a_missing_prerequisite(tmp_path):
    for variable, expected in (("JAVA_HOME", "needs Java"), ("PYTHON", "needs Python")):
        done = subprocess.run(
            [ROOT / "bin/demo"], env=os.environ | {variable: str(tmp_path)}, capture_output=True, text=True
        )
        assert (done.returncode, expected in done.stderr) == (1, True)


@pytest.mark.parametrize("script", sorted(path.name for path in (ROOT / "bin").iterdir()))
def test_the_scripts_are_posix_shell_which_macoss_bash_3_runs(script):
    if not shutil.which("dash"):
        pytest.skip("dash, a strictly POSIX shell, is not on the PATH")
    text = (ROOT / "bin" / script).read_text()
    assert text.startswith("#!/bin/sh\n") and not re.search(r"\[\[|\$\{@:|compgen|%q", text)
    subprocess.run(["dash", "-n", ROOT / "bin" / script], check=True)


def test_a_failed_command_leaves_no_override_and_status_shows_the_others(own_lake):
    lake = ["--lake", own_lake]
    cli("ingest", *lake, "--set", "split.seed=4")
    assert "no column" in cli_error("curate", *lake, "--set", "tasks=[typo]")
    assert "nothing to split" in cli_error("split", *lake, "--set", "filters.min_content_length=99999")
    [status] = cli_json("status", *lake)
    assert (status["overrides"], status["outdated"][0]) == (["split.seed=4"], "curate")
    assert "--set split.seed=4" in cli("status", *lake)


@pytest.mark.slow
def test_an_upgrade_redoes_curate_the_audit_and_split_but_reads_and_trains_nothing(own_lake, tmp_path, monkeypatch):
    [before] = cli_json("status", "--lake", own_lake)
    installed = dict(code_version.source_files())
    (tmp_path / "filters.py").write_text(installed["newsmill/jobs/curate/filters.py"].read_text() + "CHANGED = True\n")
    upgraded = installed | {"newsmill/jobs/curate/filters.py": tmp_path / "filters.py"}
    monkeypatch.setattr(code_version, "source_files", upgraded.items)
    code_version.code_version.cache_clear()
    try:
        assert cli_json("status", "--lake", own_lake) == [before | {"outdated": ["curate", "assign", "split"]}]
        [after] = cli_json("run", "--lake", own_lake)
    finally:
        code_version.code_version.cache_clear()
    redone = {name for name, version in after["tables"].items() if version != before["tables"][name]}
    assert redone == {"articles", "rejects", "duplicates", "boilerplate", "signatures", "assignments", "leaks"}
    assert (after["outdated"], after["dataset"]) == ([], before["dataset"])


def test_extract_keeps_the_order_of_its_arguments_and_names_each_file(tmp_path):
    (tmp_path / "z.html").write_text(article_html("The last letter"))
    (tmp_path / "m.warc.gz").write_bytes(warc_record("http://a.example/1", article_html("From an archive")))
    (tmp_path / "a.html.gz").write_bytes(gzip.compress(article_html("The first letter").encode()))
    files = [str(tmp_path / name) for name in ("z.html", "m.warc.gz", "a.html.gz")]
    assert [(page["file"], page["headline"]) for page in cli_json("extract", *files)] == list(
        zip(files, ("The last letter", "From an archive", "The first letter"), strict=True)
    )
    assert f"File: {files[0]}" in cli("extract", "--explain", files[0])
