"""A lake that release 0.1 made from the sample, with a baseline and a fine-tuned model, must always open whole."""

import shutil

import pyarrow.parquet as pq
import pytest
from deltalake import write_deltalake

from newsmill import open_lake
from newsmill.lake.lake import Lake
from newsmill.lake.state import FORMAT_VERSION
from newsmill.udfs.shingles import SKETCH_BYTES
from support import ROOT, cli, cli_json, table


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
    assert (status["articles"], status["tables"]["pages"]) == (480, lake.tables["pages"])
    assert Lake(str(old_lake)).state.format == FORMAT_VERSION


def test_the_signatures_of_format_1_which_lack_sketches_are_made_anew(own_lake, sample_lake):
    older = open_lake(own_lake).arrow("signatures").to_table(["content_hash", "buckets"])
    write_deltalake(own_lake / "tables/signatures", older, mode="overwrite", schema_mode="overwrite")
    cli("curate", "--lake", own_lake, "--set", "filters.published_from=1900-01-01")
    assert table(own_lake, "duplicates") == table(sample_lake, "duplicates")
    assert [len(row["sketch"]) for row in table(own_lake, "signatures")] == [SKETCH_BYTES] * len(older)
