import csv
import json

import pyarrow.parquet as pq
import pytest

from newsmill.dataset.residuals import residuals
from newsmill.jobs.dataset.leaks import class_samples
from newsmill.lake.lake import Lake
from newsmill.recipe.loading import load_recipe
from newsmill.spark.tables import Tables
from support import cli, cli_error, cli_json, table

GIVEAWAYS = ("Share this story", "Sign up for", "Photographs courtesy", "Valley Voice")


def text_of(lake):
    return "\n".join(
        text for split in ("train", "test") for text in pq.read_table(lake / "dataset" / split)["content"].to_pylist()
    )


def test_run_cleans_the_dataset_from_training_rows_and_articles_keep_their_text(sample_lake, spark):
    assert not [phrase for phrase in GIVEAWAYS if phrase in text_of(sample_lake)]
    assert all(any(phrase in row["content"] for row in table(sample_lake, "articles")) for phrase in GIVEAWAYS)
    [audit] = cli_json("leaks", "--lake", sample_lake)
    assert audit["probes"]["source"]["f1_after"] < audit["probes"]["source"]["f1_before"] - 0.03
    assert audit["probes"]["category"]["words_kept"] > 0.9
    strongest = residuals(audit["leaks"])[0]
    assert strongest["share"] > strongest["other_share"]
    assert strongest["phrase"] in (sample_lake / "dataset/README.md").read_text()

    tables = Tables(spark, Lake(str(sample_lake)))
    samples = class_samples(tables.read("articles"), tables.read("assignments"), load_recipe("sample"))
    assert {row.id for row in samples.collect()} == {
        row["id"] for row in table(sample_lake, "assignments") if row["split"] == "train"
    }


@pytest.mark.slow
def test_decisions_outlast_audits_and_every_mask_can_be_undone(own_lake):
    file = own_lake / "leaks.yaml"
    edited = (
        file.read_text().replace('morning letter. </s>": remove', 'morning letter. </s>": Keep')
        + '"the local office": mask\n'
    )
    file.write_text(edited, encoding="utf-8-sig", newline="\r\n")
    cli("split", "--lake", own_lake)
    assert all(phrase in text_of(own_lake) for phrase in (" morning letter.", "written to [SOURCE]."))
    assert "Share this story" not in text_of(own_lake)

    file.unlink()
    assert "not applied" in cli("leaks", "--lake", own_lake, "--undo")
    assert '"the local office": mask' in file.read_text()
    cli("split", "--lake", own_lake)
    assert "Share this story with the [SOURCE] community." in text_of(own_lake)
    assert "the local office" not in text_of(own_lake)

    for content, message in (
        (b'"a": delete', "mask, remove or keep"),
        (b"[SOURCE]: keep", '"phrase": action'),
        ('"č": keep'.encode("cp1250"), "UTF-8"),
    ):
        file.write_bytes(content)
        assert message in cli_error("split", "--lake", own_lake)


def test_the_kaggle_export_hides_the_test_labels(sample_lake, tmp_path):
    cli("export", "--lake", sample_lake, "--task", "source", "--output", tmp_path)
    files = {file.stem: list(csv.DictReader(file.read_text().splitlines(keepends=True))) for file in tmp_path.iterdir()}
    assert {name: len(rows) for name, rows in files.items()} == {
        "train": 443,
        "train_small": 100,
        "test": 37,
        "solution": 37,
        "sample_submission": 37,
    }
    assert list(files["test"][0]) == ["id", "headline", "brief", "content"]
    scores = {
        row["model"]: row["f1_micro"]
        for row in cli_json(
            "evaluate",
            "--lake",
            sample_lake,
            "--task",
            "source",
            "--predictions",
            tmp_path / "solution.csv",
            tmp_path / "sample_submission.csv",
        )
    }
    assert (scores["solution"], scores["sample_submission"]) == (1, pytest.approx(1 / 3, abs=0.05))
    assert "not empty" in cli_error("export", "--lake", sample_lake, "--output", tmp_path)


def test_completions_come_back_from_openais_format_and_an_unreadable_one_is_wrong(sample_lake, tmp_path):
    cli("export", "--lake", sample_lake, "--format", "openai", "--output", tmp_path)
    example = json.loads((tmp_path / "train.jsonl").read_text().splitlines()[0])
    assert [message["role"] for message in example["messages"]] == ["user", "assistant"]
    truth = {row["id"]: f"{row['source']} {row['category']}" for row in table(sample_lake, "articles")}
    ids = [json.loads(line)["custom_id"] for line in (tmp_path / "test.jsonl").read_text().splitlines()]
    lines = [
        {"custom_id": name, "response": {"body": {"choices": [{"message": {"content": truth[name]}}]}}}
        for name in ids[2:]
    ]
    lines += [{"id": ids[0], "completion": f"{truth[ids[0]]} and more"}, {"custom_id": ids[1], "response": None}]
    (tmp_path / "gpt.jsonl").write_text("\n".join(map(json.dumps, lines)))
    rows = cli_json(
        "evaluate", "--lake", sample_lake, "--subset", "test_small", "--completions", tmp_path / "gpt.jsonl"
    )
    assert [(row["f1_micro"], row["unanswered"]) for row in rows if row["model"] == "gpt"] == [(0.9, 2)] * 2
