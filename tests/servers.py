"""A real S3 server and a real Spark cluster, on loopback."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import psutil
import pytest
from pyarrow.fs import S3FileSystem

from newsmill.spark.jars import spark_submit

KEYS = {"accessKey": "test", "secretKey": "test-secret"}


def free_ports(count):
    with ExitStack() as held:
        return [held.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]


@contextmanager
def s3_server(tmp_path):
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


@contextmanager
def spark_cluster(folder):
    """A standalone master and two workers, whose Python has no packages. Gives its address and the workers."""
    (folder / "bin").mkdir(parents=True)
    (folder / f"bin/python3.{sys.version_info.minor}").write_text(
        f'#!/bin/sh\nexec {Path(sys.executable).resolve()} -S "$@"\n'
    )
    next((folder / "bin").iterdir()).chmod(0o755)
    environment = {
        "PATH": f"{folder}/bin:{Path(shutil.which('java')).parent}:/usr/bin:/bin",
        "HOME": str(folder),
        "SPARK_LOCAL_IP": "127.0.0.1",
    }
    environment |= {
        "SPARK_HOME": str(spark_submit().parents[1]),
        "SPARK_DAEMON_JAVA_OPTS": "-Dspark.master.rest.enabled=false -XX:TieredStopAtLevel=1",
    }
    [port] = free_ports(1)
    address, daemons = f"spark://127.0.0.1:{port}", [["master.Master", "--port", port]]
    daemons += [
        ["worker.Worker", address, "--cores", 1, "--memory", "2g", "--work-dir", folder / f"worker{number}"]
        for number in (1, 2)
    ]
    started = []
    try:
        for name, *flags in daemons:
            command = [
                spark_submit().with_name("spark-class"),
                f"org.apache.spark.deploy.{name}",
                "--host",
                "127.0.0.1",
                "--webui-port",
                0,
                *flags,
            ]
            started.append(
                psutil.Popen(
                    list(map(str, command)), env=environment, stderr=subprocess.DEVNULL, start_new_session=True
                )
            )
        yield address, started[1:]
    finally:
        for daemon in started:
            os.killpg(daemon.pid, signal.SIGKILL)
            daemon.wait()
