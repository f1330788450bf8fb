import csv
import gzip
import io
import json
from datetime import datetime

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsmill.errors import NewsmillError
from newsmill.io.spreadsheets import write_csv
from newsmill.io.tables import json_files
from newsmill.io.tables.delimited import delimited_rows
from newsmill.recipe.loading import load_recipe
from newsmill.udfs.imported_articles import Converter, ImportOptions, read_values

RECIPE = load_recipe("cze-nec")
CLEAN = 'id,url,content,published,authors,comments\n7,http://auto.idnes.cz/a,"Žluť, ""kůň""\nb",2024-01-31,"A, B",3\n'
EXPECTED = {
    "external_id": "7",
    "source": "idnes.cz",
    "content": 'Žluť, "kůň"\nb',
    "published": datetime(2024, 1, 31),
    "authors": ["A", "B"],
    "comments": 3,
}


def read_articles(path, options, recipe):
    convert = Converter(path, options, recipe)
    return [convert(place, values) for place, values in read_values(path, options)]


def read(tmp_path, content, name="a.csv", **options):
    (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    rows = read_articles(str(tmp_path / name), ImportOptions(**options), RECIPE)
    return [{key: row[key] for key in EXPECTED} for row in rows]


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace("2024-01-31", "31 Jan 2024").replace("A, B", "A&nbsp;, B"),
        CLEAN.replace("2024-01-31", "2024/01/31"),
        "\ufeffExport of 2024\n\n" + CLEAN + ",,,,,\n\n",
        'ID; URL ;Content;Published;Authors;Comments\r\n7;http://idnes.cz;"Žluť, ""kůň""\nb";31. 1. 2024;A, B;3,0',
        CLEAN.replace('"A, B"', "\"['A', 'B']\"").replace("2024-01-31", "2024-01-30T23:00:00Z"),
    ],
)
def test_csv_as_people_save_it(tmp_path, content):
    assert read(tmp_path, content) == [EXPECTED]


def test_options_and_json_lines(tmp_path):
    row = {"id": 7, "url": "http://idnes.cz", "body": EXPECTED["content"], "published": "01/31/2024"}
    line = json.dumps(row | {"authors": ["A", "B"], "comments": 3.0}, ensure_ascii=False).encode("cp1250")
    options = {"columns": {"content": "body"}, "encoding": "cp1250", "date_format": "%m/%d/%Y"}
    assert read(tmp_path, gzip.compress(line), "a [1].jsonl.gz", **options) == [EXPECTED]


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        (CLEAN.encode("cp1250"), "a.csv", "--encoding"),
        (CLEAN.encode("utf-16-le"), "a.csv", "--encoding"),
        (CLEAN.replace("2024-01-31", "01/02/2024"), "a.csv", "line 3: published '01/02/2024'.*--date-format"),
        (CLEAN.replace("content", "body"), "a.csv", "--column content=NAME.*body"),
        (CLEAN.replace("url", "Content"), "a.csv", "twice"),
        (CLEAN + '8,,"never closed\n', "a.csv", "line 4 is not valid CSV"),
        ("id,content\n1,one, two\n", "a.csv", "line 2 has more values"),
        ("content,split\nx,holdout\n", "a.csv", "not train, validation or test"),
        ("content\n", "a.csv", "no rows"),
        ('{"content": "a"}\n{"content"\n', "a.jsonl", "line 2"),
        ("not parquet", "a.parquet", "Cannot read"),
        ("", "a.doc", "must end in"),
        ('[{"content": "a"}, {"content"', "a.json", "item 2"),
        ('[{"content": "a"}, 7]', "a.json", "item 2 of the array is not a JSON object"),
        ('[{"content": "a"}]\n[{"content": "b"}]', "a.json", "item 1 is followed by"),
        (" [ ] ", "a.json", "no rows"),
        ('id\tcontent\n1\t"First paragraph\nand the file is cut', "a.tsv", "line 3 is not a whole row"),
        ('content\n"One text\nor two"\n', "a.tsv", "one text or several"),
    ],
    ids=range(18),
)
def test_faults_are_named(tmp_path, content, name, message):
    with pytest.raises(NewsmillError, match=message):
        read(tmp_path, content, name)


def rows_of(text):
    lines = lambda: iter(io.StringIO(text, newline=""))  # noqa: E731
    return [list(row.values()) for _, row in delimited_rows(lines, lambda name: name in ("id", "content", "label"))]


WORDS = st.lists(st.sampled_from(['"Yes', 'no"', 'say "so"', "a,b", "word"]), min_size=1, max_size=3).map(" ".join)


@given(st.lists(WORDS, min_size=1, max_size=6), st.sampled_from("\t|"), st.booleans())
def test_unquoted_rows_are_never_merged(texts, delimiter, text_is_last):
    rows = [[str(number), text, *["x"] * (not text_is_last)] for number, text in enumerate(texts)]
    lines = [["id", "content", "label"][: len(rows[0])], *rows]
    found = rows_of("".join(delimiter.join(line) + "\n" for line in lines))
    # One text that is wholly in quotation marks cannot be told from one that a writer has quoted.
    assert [[value.strip('"') for value in row] for row in found] == [
        [value.strip('"') for value in row] for row in rows
    ]


def test_quotation_marks_in_an_unquoted_file_stay():
    assert rows_of('id\tcontent\n1\t"We won, he said\n2\tPlain\n3\tIt is 5"\n') == [
        ["1", '"We won, he said'],
        ["2", "Plain"],
        ["3", 'It is 5"'],
    ]


@given(st.lists(st.lists(WORDS, min_size=1, max_size=3).map("\n".join), min_size=1, max_size=6))
def test_a_tsv_that_its_writer_has_quoted(texts):
    rows, file = [[str(number), text] for number, text in enumerate(texts)], io.StringIO()
    csv.writer(file, delimiter="\t").writerows([["id", "content"], *rows])
    assert rows_of(file.getvalue()) == rows


@given(st.lists(st.text("=+-@'\t\"(|!a1", min_size=1, max_size=5), min_size=1, max_size=5))
def test_any_value_survives_our_csv_and_none_can_call_anything(values):
    file = io.StringIO()
    write_csv(file, ["id", "content"], [["x", value] for value in values])
    assert rows_of(file.getvalue()) == [["x", value] for value in values]
    for _, cell in csv.reader(io.StringIO(file.getvalue())):
        assert not cell.startswith(("=", "\t"))
        assert not (cell.startswith(("+", "-", "@")) and set(cell[1:]) & set("=+@(|!"))


@given(
    st.lists(st.dictionaries(st.text(max_size=3), st.text() | st.integers(), max_size=2)), st.sampled_from([None, 2])
)
def test_a_json_array_is_read_across_chunks(rows, indent):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(json_files, "CHUNK_LENGTH", 5)
        assert [row for _, row in json_files.json_array(io.StringIO(json.dumps(rows, indent=indent)))] == rows


def test_a_json_array_as_pandas_users_write_it(tmp_path):
    rows = [{"content": "a", "comments": float("nan")}, {"content": "b", "comments": 3.0}]
    found = read(tmp_path, "\ufeff" + json.dumps(rows, indent=2), "a.json")
    assert [(row["content"], row["comments"]) for row in found] == [("a", None), ("b", 3)]


def test_a_partitioned_folder_gives_back_its_partition_columns(tmp_path):
    rows = pa.table({"content": ["a", "b", "c"], "category": ["Věda/technika", "Sport", None]})
    pq.write_to_dataset(rows, tmp_path, partition_cols=["category"])
    (tmp_path / "_SUCCESS").touch()
    (tmp_path / "_temporary").mkdir()
    pq.write_table(rows, tmp_path / "_temporary/part.parquet")
    found = read_articles(str(tmp_path), ImportOptions(), RECIPE)
    assert sorted((row["content"], row["category"]) for row in found) == [
        ("a", "Věda/technika"),
        ("b", "Sport"),
        ("c", None),
    ]

    (tmp_path / "_delta_log").mkdir()
    (tmp_path / "_delta_log/0.json").touch()
    with pytest.raises(NewsmillError, match="Delta table"):
        read_articles(str(tmp_path), ImportOptions(), RECIPE)
