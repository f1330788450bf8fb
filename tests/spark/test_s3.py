"""Common Crawl's bucket and the lake, both on a real S3 server."""

import gzip
import json
import os
import random
import subprocess
import sys

import pyarrow.parquet as pq
import pytest

from servers import counting_relay, java_for_spark_3, through_a_profile
from standin import old_columnar_index
from support import ROOT, article_html, newsmill, warc_record


@pytest.mark.slow
def test_both_indexes_the_records_and_the_lake_on_s3(s3, standin, tmp_path):
    fs, environment = s3
    for crawl, host in (("A", "a.example"), ("B", "sport.a.example")):
        urls = [*(f"http://{host}/{n}" for n in range(5)), "http://xa.example/1"]
        standin.add_crawl(crawl, 2020, [warc_record(url, article_html(url)) for url in urls], per_file=3)
    for bucket in ("crawl", "lakes"):
        fs.create_dir(bucket)
    for path, content in standin.files.items():
        if "collections/A" not in path:
            with fs.open_output_stream(f"crawl/{path}", compression=None) as file:
                file.write(content)
    index = old_columnar_index([entry for entry in standin.entries if entry["crawl"] == "A"])
    pq.write_table(index, "crawl/cc-index/table/cc-main/warc/crawl=A/subset=warc/part-0.parquet", filesystem=fs)

    program = """if True:
        from newsmill.cli.main import main
        lake = ["--lake", "s3a://lakes/news", "--json", "--set"]
        main(["discover", *lake, "sites=[a.example]", "crawl.base_url=s3://crawl", "crawl.crawls=[A]"])
        main(["run", "--until", "split", *lake, "crawl.crawls=[A, B]", "crawl.index=static"])
    """
    done = subprocess.run([sys.executable, "-c", program], env=os.environ | environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    status = json.loads(done.stdout.splitlines()[-1])
    assert (status["captures"], status["fetched"], status["articles"]) == (10, 10, 10)
    assert pq.read_table(f"{status['dataset'].partition('://')[2]}/train", filesystem=fs).num_rows == 8


@pytest.mark.slow
def test_ranges_download_little_more_than_the_file(s3, tmp_path):
    fs, environment = s3
    padding = (f"<!-- {random.Random(n).randbytes(60_000).hex()} -->" for n in range(300))
    records = [warc_record(f"http://{'ab'[n % 2]}.example/{n}", text, gzip=False) for n, text in enumerate(padding)]
    archives = {
        "members.warc.gz": b"".join(gzip.compress(record, 1) for record in records),
        "plain.warc": b"".join(records),
        "whole.warc.gz": gzip.compress(b"".join(records), 1),
        "small.warc": b"".join(records[:10]),
    }
    fs.create_dir("input")
    program = """if True:
        import sys
        from newsmill.cli.main import main
        for line in sys.stdin:
            main(["ingest", "--lake", sys.argv[1], "--input", line.strip(), "--set", "sites=[a.example]", "--json"])
    """
    with counting_relay(environment["AWS_ENDPOINT_URL"]) as (relay, sent):
        for name, content in archives.items():
            with fs.open_output_stream(f"input/{name}", compression=None) as file:
                file.write(content)
        with subprocess.Popen(
            [sys.executable, "-c", program, tmp_path / "lake"],
            env=os.environ | environment | {"AWS_ENDPOINT_URL": relay},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        ) as reader:
            for name, content in archives.items():
                sent.clear()
                print(f"s3://input/{name}", file=reader.stdin, flush=True)
                assert json.loads(reader.stdout.readline())["pages"] == 150
                assert 1 <= sum(sent) / len(content) <= 1.2, name


@pytest.mark.parametrize("profile", ["keys", "process"])
@pytest.mark.slow
def test_every_client_finds_the_server_and_the_keys_of_a_profile(s3, tmp_path, profile):
    fs, environment = s3
    fs.create_dir("lakes")
    environment = through_a_profile(environment, tmp_path, profile)
    (tmp_path / "a.jsonl").write_text('{"id": "x", "content": "A text"}')
    newsmill("import", tmp_path / "a.jsonl", "--lake", "s3://lakes/news", environment=environment)
    assert "not curated yet" in newsmill("why", "x", "--lake", "s3://lakes/news", environment=environment).stdout


@pytest.mark.slow
def test_spark_3_whose_sdk_reads_no_config_file_gets_them_from_python(s3, tmp_path):
    if not (program := ROOT / ".venv-spark3/bin/newsmill").exists():
        pytest.skip("the Spark 3.5 environment that .ci/run makes is absent")
    fs, environment = s3
    fs.create_dir("lakes")
    environment = os.environ | through_a_profile(environment, tmp_path, "process")
    environment.pop("PYSPARK_PYTHON", None)
    environment |= java_for_spark_3()
    command = [program, "ingest", "--recipe", "sample", "--lake", "s3://lakes/news", "--json"]
    assert json.loads(subprocess.check_output(command, env=environment))["pages"] == 528


def test_missing_credentials_are_named(s3, tmp_path):
    environment = {name: value for name, value in s3[1].items() if "KEY" not in name}
    environment |= dict.fromkeys(("AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE"), str(tmp_path / "absent"))
    done = newsmill("status", "--lake", "s3://lakes/news", environment=environment, check=False)
    assert (done.returncode, done.stderr) == (1, "newsmill: Unable to locate credentials\n")
