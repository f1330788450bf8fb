"""A lake that release 0.1 made from the sample, with a baseline and a fine-tuned model, must always open whole."""

import shutil

import pyarrow.parquet as pq
import pytest

from newsmill import open_lake
from support import ROOT, cli, cli_json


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
