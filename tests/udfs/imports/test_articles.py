import gzip
import json
from datetime import datetime

import pytest

from newsmill.errors import NewsmillError
from newsmill.recipe.loading import load_recipe
from newsmill.udfs.imports.articles import ImportOptions, read_articles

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
    ],
    ids=range(12),
)
def test_faults_are_named(tmp_path, content, name, message):
    with pytest.raises(NewsmillError, match=message):
        read(tmp_path, content, name)
