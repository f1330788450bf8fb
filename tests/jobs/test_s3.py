"""Common Crawl's bucket and the lake, both on a real S3 server."""

import json
import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import ExitStack
from datetime import UTC, datetime

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyarrow.fs import S3FileSystem

from standin import surt
from support import article_html, warc_record

KEYS = {"accessKey": "test", "secretKey": "test-secret"}


def free_ports(count):
    with ExitStack() as held:
        return [held.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]


@pytest.fixture
def s3(tmp_path):
    """The server's file system, and the environment that leads every client to it and nowhere else."""
    if not shutil.which("weed"):
        pytest.skip("SeaweedFS's `weed` is not on the PATH")
    identity = {"name": "test", "credentials": [KEYS], "actions": ["Admin", "Read", "Write", "List"]}
    (tmp_path / "keys.json").write_text(json.dumps({"identities": [identity]}))
    names = [f"{service}.port{kind}" for service in ("s3", "master", "volume", "filer") for kind in ("", ".grpc")]
    ports = dict(zip(names, free_ports(len(names)), strict=True))
    command = [
        "weed",
        "server",
        f"-dir={tmp_path}",
        "-ip=127.0.0.1",
        "-ip.bind=127.0.0.1",
        "-s3",
        "-s3.config=keys.json",
    ]
    command += ["-master.volumeSizeLimitMB=64", "-volume.max=50", "-master.telemetry=false", "-s3.port.iceberg=0"]
    command += [f"-{name}={port}" for name, port in ports.items()]
    endpoint = f"http://127.0.0.1:{ports['s3.port']}"
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            while server.poll() is None:
                with socket.socket() as probe:
                    if not probe.connect_ex(("127.0.0.1", ports["s3.port"])):
                        break
                time.sleep(0.2)
            keys = {"access_key": KEYS["accessKey"], "secret_key": KEYS["secretKey"], "region": "us-east-1"}
            yield (
                S3FileSystem(**keys, endpoint_override=endpoint, allow_bucket_creation=True),
                {
                    "AWS_ENDPOINT_URL": endpoint,
                    "AWS_ACCESS_KEY_ID": KEYS["accessKey"],
                    "AWS_SECRET_ACCESS_KEY": KEYS["secretKey"],
                    "AWS_REGION": "us-east-1",
                    "AWS_DEFAULT_REGION": "us-east-1",
                    "AWS_ALLOW_HTTP": "true",
                    "AWS_EC2_METADATA_DISABLED": "true",
                },
            )
        finally:
            server.kill()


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
