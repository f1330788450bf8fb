"""Lakes that earlier releases made from the sample must always open whole.

That of 0.1 (format 1) has a baseline and a fine-tuned model. That of 0.3 (format 2) has a baseline, two datasets, a
whole page of 2016 that is flagged as truncated, and two imported files with the ids 0-2 and 0-4.
"""

import json
import shutil

import pyarrow.parquet as pq
import pytest
from deltalake import write_deltalake

from newsmill import open_lake
from newsmill.lake import datasets
from newsmill.lake.lake import Lake
from newsmill.lake.lookups import looked_up
from newsmill.lake.state import FORMAT_VERSION
from newsmill.udfs.dedup.shingles import SKETCH_BYTES
from support import ROOT, cli, cli_error, cli_json, snapshot, table


@pytest.fixture
def old_lake(tmp_path):
    shutil.unpack_archive(ROOT / "tests/data/lake-0.1.tar.xz", tmp_path, filter="data")
    return tmp_path / "lake"


def test_its_tables_and_models_open_and_a_run_goes_on_from_it(old_lake, spark):
    lake = open_lake(old_lake)
    assert {name: lake.arrow(name).count_rows() for name in ("pages", "articles", "metrics")} == {
        "pages": 528,
        "articles": 480,
        "metrics": 4,
    }
    [test] = (old_lake / "dataset/test").glob("*.parquet")
    scores = {row.get("run"): row["f1_macro"] for row in cli_json("evaluate", "--lake", old_lake)}
    assert len(lake.runs()) == 2
    for run in lake.runs():
        stored = pq.read_table(old_lake / "runs" / run.run / "predictions/test").to_pylist()
        predicted = cli_json("predict", "--lake", old_lake, "--run", run.run, test)
        assert {row["id"]: row["prediction"] for row in predicted} == {row["id"]: row["prediction"] for row in stored}
        assert scores[run.run] == pytest.approx(run.test.f1_macro)

    cli("report", "--lake", old_lake)
    [status] = cli_json("curate", "--lake", old_lake)
    assert (status["articles"], status["pages"]) == (480, 528)
    assert Lake(str(old_lake)).state.format == FORMAT_VERSION


@pytest.mark.slow
def test_the_signatures_of_format_1_which_lack_sketches_are_made_anew(own_lake, sample_lake):
    older = open_lake(own_lake).arrow("signatures").to_table(["content_hash", "buckets"])
    write_deltalake(own_lake / "tables/signatures", older, mode="overwrite", schema_mode="overwrite")
    cli("curate", "--lake", own_lake, "--set", "filters.published_from=1900-01-01")
    assert table(own_lake, "duplicates") == table(sample_lake, "duplicates")
    assert [len(row["sketch"]) for row in table(own_lake, "signatures")] == [SKETCH_BYTES] * len(older)


@pytest.fixture
def lake_of_format_2(tmp_path):
    shutil.unpack_archive(ROOT / "tests/data/lake-0.3.tar.xz", tmp_path, filter="data")
    return tmp_path / "lake"


def test_format_2_is_read_as_it_is_and_its_model_predicts_as_it_did(lake_of_format_2):
    lake, state = lake_of_format_2, (lake_of_format_2 / "state.json").read_text()
    [status] = cli_json("status", "--lake", lake)
    assert (status["pages"], status["articles"], status["split"]["rows"]["test"]) == (534, 491, 37)
    [run] = open_lake(lake).runs()
    stored = pq.read_table(lake / "runs" / run.run / "predictions/test").to_pylist()
    predicted = cli_json("predict", "--lake", lake, lake / "dataset/test")
    assert {row["id"]: row["prediction"] for row in predicted} == {row["id"]: row["prediction"] for row in stored}
    assert (lake / "state.json").read_text() == state


@pytest.mark.slow
def test_format_2_is_mended_by_the_first_command_that_writes(lake_of_format_2, spark):
    lake, state = lake_of_format_2, json.loads((lake_of_format_2 / "state.json").read_text())
    state["stages"]["discover"] = {"inputs": "", "summary": {crawl: {"a": "1"} for crawl in ("CC-MAIN-2015-11", "B")}}
    (lake / "state.json").write_text(json.dumps(state))
    (lake / "datasets/6d51a94762cb/README.md").write_text("A card in my own words.")
    sound = {page["id"] for page in table(lake, "pages") if page["problem"] != "truncated"}

    (lake / "raw/a.jsonl").write_text('{"id": 9, "content": "Other rows"}')
    cli("import", lake / "raw/a.jsonl", "--lake", lake)
    [status] = cli_json("ingest", "--lake", lake)
    pages = table(lake, "pages")
    assert sound < {page["id"] for page in pages} and status["pages"] == 535
    assert "A whole page that the crawler flagged" in {page["headline"] for page in pages}
    assert looked_up(Lake(str(lake))) == {"CC-MAIN-2015-11": {}, "B": {"a": "1"}}
    assert [datasets.cited_by(Lake(str(lake)), version) for version in ("6c2ea3009286", "6d51a94762cb")] == [
        [0],
        [0, 1],
    ]


@pytest.mark.slow
def test_an_old_lake_that_lost_its_state_is_left_alone_until_it_is_recovered(old_lake, tmp_path, spark):
    (old_lake / "state.json").unlink()
    (tmp_path / "a.jsonl").write_text('{"content": "One more"}')
    before = snapshot(old_lake)
    assert "newsmill recover" in cli_error("import", tmp_path / "a.jsonl", "--lake", old_lake)
    assert "--recipe" in cli_error("recover", "--lake", old_lake)
    assert snapshot(old_lake) == before

    assert cli_json("recover", "--lake", old_lake, "--recipe", "sample")[0]["pages"] == 528
    assert cli_json("import", tmp_path / "a.jsonl", "--lake", old_lake)[0]["pages"] == 529
    assert cli_json("curate", "--lake", old_lake)[0]["articles"] == 480
