from pathlib import Path

import pyarrow.parquet as pq
import pytest
from pyspark.ml import PipelineModel
from sklearn.metrics import f1_score

from support import cli_error, cli_json, snapshot, table


def test_the_baseline_learns_and_its_model_and_predictions_bear_out_its_scores(sample_lake, spark):
    [result] = cli_json("baseline", "--lake", sample_lake, "--task", "source")
    assert result["test"]["f1_macro"] > 0.8
    stored = pq.read_table(Path(result["model"]).parent / "predictions/test").to_pydict()
    assert result["test"]["f1_macro"] == pytest.approx(f1_score(stored["label"], stored["prediction"], average="macro"))

    model = PipelineModel.load(result["model"])
    predicted = model.transform(spark.read.parquet(f"{sample_lake}/dataset/test")).select("id", "prediction").collect()
    assert dict(predicted) == dict(zip(stored["id"], stored["prediction"], strict=True))
    assert model.stages[4].numDocs == pq.read_table(sample_lake / "dataset/train").num_rows
    assert {row["split"] for row in table(sample_lake, "metrics") if row["run"] == result["run"]} == {
        "validation",
        "test",
    }

    before = snapshot(sample_lake)
    assert cli_json("baseline", "--lake", sample_lake, "--task", "source") == [result]
    assert snapshot(sample_lake) == before


def test_a_task_without_labels_is_explained(sample_lake):
    assert "'gender' has no labels" in cli_error("baseline", "--lake", sample_lake, "--task", "gender")
