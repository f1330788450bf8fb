"""Common Crawl's bucket and the lake, both on a real S3 server."""

import json
import os
import subprocess
import sys
from datetime import UTC, datetime

import pyarrow as pa
import pyarrow.parquet as pq

from standin import surt
from support import article_html, warc_record


def old_columnar_index(entries):
    """Without the columns that came after 2018."""
    columns = {"url": "url", "content_digest": "digest", "content_mime_type": "mime", "warc_filename": "filename"}
    numbers = {"fetch_status": "status", "warc_record_offset": "offset", "warc_record_length": "length"}
    return pa.table(
        {name: [entry[key] for entry in entries] for name, key in columns.items()}
        | {
            name: pa.array([entry[key] for entry in entries]).cast("int16" if key == "status" else "int32")
            for name, key in numbers.items()
        }
        | {"url_surtkey": [surt(entry["url"]) for entry in entries]}
        | {"fetch_time": [datetime(2020, 3, 2, tzinfo=UTC)] * len(entries)}
    )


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
