import json

import pytest
import yaml

from support import cli, cli_error, cli_json, prose, table

pytestmark = pytest.mark.usefixtures("spark")


def write(path, *rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def test_no_row_is_lost_to_a_shared_id_and_a_second_import_replaces_the_first(tmp_path):
    lake = tmp_path / "lake"
    rows = [{"id": 1, "content": "a"}, {"id": 2, "content": "b"}, {"id": 2, "content": "c"}, *[{"content": "d"}] * 2]
    cli("import", write(tmp_path / "a.jsonl", *rows), "--lake", lake)
    cli("import", write(tmp_path / "b.jsonl", {"id": 1, "content": "e"}, rows[0] | {"id": 9}), "--lake", lake)
    before = {page["id"]: page["content"] for page in table(lake, "pages")}
    assert sorted(before.values()) == list("aabcdde")

    cli("import", write(tmp_path / "a.jsonl", {"id": 1, "content": "edited"}), "--lake", lake)
    after = {page["content"]: page["id"] for page in table(lake, "pages")}
    assert after.keys() == {"edited", "e", "a"}
    assert before[after["edited"]] == "a"


def test_as_is_keeps_short_and_repeated_rows_with_their_labels_and_split(tmp_path):
    rows = [
        {"headline": "Same", "split": "train", "category": "A", "weekday": "Friday", "published": "2024-01-01"},
        {"headline": "Same", "split": "dev", "category": "B"},
        {"content": prose(1), "split": "test"},
        {"content": prose(1)},
    ]
    cli("import", write(tmp_path / "a.jsonl", *rows), "--as-is", "--lake", tmp_path)
    [status] = cli_json("split", "--lake", tmp_path)
    assert (status["articles"], status["split"]["method"]) == (4, "given")
    assert list(status["split"]["rows"].values())[:3] == [1, 1, 1]
    assert status["split"]["unassigned"] == {"no_given_split": 1}
    assert [row["weekday"] for row in table(tmp_path, "articles") if row["weekday"]] == ["Friday"]

    cli("import", tmp_path / "a.jsonl", "--lake", tmp_path)
    assert cli_json("curate", "--lake", tmp_path)[0]["articles"] == 1


def test_any_column_can_be_a_task_and_the_lake_drafts_its_category_map(tmp_path):
    topics = ["Sport", "Science", "SPORT", "no"]
    rows = [
        {"content": prose(n, "Sport" if n % 2 else "Science"), "Reader Mood": n % 2, "category": topics[n % 4]}
        for n in range(60)
    ]
    lake = ["--lake", tmp_path / "lake"]
    cli("import", write(tmp_path / "a.jsonl", *rows), *lake)
    assert "no column" in cli_error("curate", *lake, "--set", "tasks=[reader_mod]")

    cli("categories", *lake, "--output", tmp_path / "map.yaml", "--set", "tasks=[reader_mood]")
    draft = (tmp_path / "map.yaml").read_text()
    assert len(yaml.safe_load(draft)["classes"]) == 3
    (tmp_path / "map.yaml").write_text(draft.replace('  "no": []', ""))
    [result] = cli_json(
        "baseline", *lake, "--set", f"labels.category_map={tmp_path / 'map.yaml'}", "baseline.c_grid=[10]"
    )
    assert (result["task"], result["details"]["labels"]) == ("reader_mood", ["0", "1"])
    assert "the map lacks: no (15)" in cli("status", *lake)
