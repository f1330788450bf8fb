import json
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsmill.dataset.groups import is_fixed_by_group, splits_of_groups
from newsmill.errors import NewsmillError
from newsmill.udfs.labels.files import read_label_file
from support import cli, cli_json, prose, table


def test_a_label_that_goes_with_the_outlet_is_tested_on_outlets_that_training_never_saw(spark, tmp_path):
    rows = [
        {"id": n, "source": f"s{n % 8}.example", "content": prose(n), "authors": ["Eva Nová"] * (n == 0)}
        for n in range(48)
    ]
    (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, rows)))
    outlets = [f"https://www.S{n}.example/;{('left', 'right')[n % 2]}" for n in range(9)]
    (tmp_path / "outlets.csv").write_text("\n".join(["Source;Political Leaning", *outlets]))
    (tmp_path / "people.csv").write_text("author,category\nEva Nová,Opinion")
    files, lake = f"labels.files=[{tmp_path}/outlets.csv, {tmp_path}/people.csv]", tmp_path / "lake"
    cli("import", tmp_path / "a.jsonl", "--lake", lake, "--set", "tasks=[political_leaning]", files)
    [status] = cli_json("run", "--lake", lake, "--until", "assign")
    assert [(file["unmatched"], file["examples"]) for file in status["label_files"]] == [(1, ["s8.example"]), (0, [])]
    assert status["split"]["method"] == "group"
    assert "s8.example" in cli("status", "--lake", lake)

    splits = {row["id"]: row["split"] for row in table(lake, "assignments")}
    articles = table(lake, "articles")
    assert len({(row["source"], splits[row["id"]]) for row in articles}) == 8
    assert len({(row["political_leaning"], splits[row["id"]]) for row in articles}) == 6
    assert [row["external_id"] for row in articles if row["category"] == "Opinion"] == ["0"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("source,a\nx,1\nX,2", "listed earlier"),
        ("source,a\n,1", "source is missing"),
        ("source\nx", "column of labels"),
    ],
)
def test_a_faulty_file_is_named(tmp_path, content, message):
    (tmp_path / "a.csv").write_text(content)
    with pytest.raises(NewsmillError, match=message):
        read_label_file(str(tmp_path / "a.csv"))


@given(st.lists(st.lists(st.integers(1, 5000), min_size=3, max_size=30), min_size=2, max_size=4), st.integers(0, 9))
def test_every_class_reaches_every_split(classes, seed):
    sizes = {(f"{label} {n}", str(label)): size for label, own in enumerate(classes) for n, size in enumerate(own)}
    splits = splits_of_groups(sizes, (34, 3, 3), seed)
    assert is_fixed_by_group(sizes)
    assert len(Counter((label, splits[group]) for group, label in sizes)) == 3 * len(classes)


def test_a_label_that_every_outlet_has_is_not_fixed():
    assert not is_fixed_by_group({(str(n), label): 9 + (n % 2 == (label == "a")) for n in range(8) for label in "ab"})
