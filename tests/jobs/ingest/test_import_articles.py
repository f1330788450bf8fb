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


def test_a_fault_that_only_a_task_meets_is_named_with_its_line_and_changes_nothing(tmp_path):
    lake, rows = tmp_path / "lake", [{"content": f"text {number}", "comments": number} for number in range(300)]
    cli("import", write(tmp_path / "a.jsonl", *rows), "--lake", lake)
    assert sorted(page["comments"] for page in table(lake, "pages")) == list(range(300))

    error = cli_error("import", write(tmp_path / "a.jsonl", *rows, {"content": "x", "comments": "pět"}), "--lake", lake)
    assert "a.jsonl, line 301: comments 'pět' is not a whole number" in error
    assert "Spark failed" not in error
    assert len(table(lake, "pages")) == 300
    assert not (lake / "_staging").exists()


@pytest.mark.slow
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


@pytest.mark.slow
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


def numbered(ids):
    return [{"id": number, "content": f"Text {number}"} for number in ids]


def external_ids(lake):
    return sorted(int(page["external_id"]) for page in table(lake, "pages"))


@pytest.mark.slow
def test_a_row_stays_while_any_file_that_brought_it_holds_it(tmp_path):
    lake, first, second = tmp_path / "lake", tmp_path / "a.jsonl", tmp_path / "b.jsonl"
    cli("import", write(first, *numbered(range(10))), "--lake", lake, "--as-is")
    [status] = cli_json("import", write(second, *numbered(range(20))), "--lake", lake)
    assert (status["pages"], status["skipped"]) == (20, {"repeated": 10})
    ids = {page["id"] for page in table(lake, "pages")}

    [status] = cli_json("import", write(first, *numbered([30])), "--lake", lake)
    assert (external_ids(lake), status["skipped"]) == ([*range(20), 30], {})
    assert ids < {page["id"] for page in table(lake, "pages")}
    assert not any(page["as_is"] for page in table(lake, "pages")), "they are now the second file's rows"

    cli("import", renamed := second.rename(tmp_path / "c.jsonl"), "--lake", lake)
    [status] = cli_json("import", write(renamed, *numbered([5])), "--lake", lake)
    assert (external_ids(lake), status["files"]) == ([5, 30], 2)


def test_several_files_a_glob_and_the_folder_of_our_own_dataset(tmp_path, sample_lake):
    write(tmp_path / "1.jsonl", *numbered([1, 2]))
    write(tmp_path / "2.jsonl", *numbered([2, 3]))
    (tmp_path / "3.json").write_text(json.dumps(numbered([4]), indent=1))
    lake = ["--lake", tmp_path / "lake"]
    assert "no file" in cli_error("import", tmp_path / "1.jsonl", tmp_path / "*.csv", *lake)
    assert "several tables (test, test_human" in cli_error("import", sample_lake / "dataset", *lake)
    [status] = cli_json("import", tmp_path / "*.jsonl", tmp_path / "3.json", sample_lake / "dataset/test_human", *lake)
    assert (status["files"], status["pages"], status["skipped"]) == (4, 14, {"repeated": 1})
    assert cli_json("import", sample_lake / "dataset/test_human/", *lake) == [status]


@pytest.mark.slow
def test_a_change_of_time_zone_keeps_a_row_that_two_files_hold_single(tmp_path):
    row = {"id": 1, "content": "Text", "published": "2024-01-31T23:30:00Z"}
    cli("import", write(tmp_path / "a.jsonl", row), write(tmp_path / "b.jsonl", row), "--lake", tmp_path / "lake")
    [before] = table(tmp_path / "lake", "pages")
    cli("ingest", "--lake", tmp_path / "lake", "--set", "timezone=Asia/Tokyo")
    [after] = table(tmp_path / "lake", "pages")
    assert (after["id"], after["published"].day) == (before["id"], 1)
