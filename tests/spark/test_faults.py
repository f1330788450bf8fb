"""Whatever happens on the way, a rerun gives the tables and the dataset of a clean run."""

import os
import signal
import subprocess
import sys
import time

import psutil
import pyarrow.parquet as pq
import pytest

from newsmill.sample.crawl import ARTICLES, sample_crawl
from support import captures, cli, cli_error, table

RUN = ["run", "--recipe", "sample", "--lake"]


def assert_equal(lake, clean):
    for name in ("articles", "rejects", "duplicates", "assignments", "leaks"):
        assert table(lake, name) == table(clean, name), name
    assert (lake / "dataset").resolve().name == (clean / "dataset").resolve().name


def is_java_of(process, group):
    try:
        return os.getpgid(process.pid) == group and "java" in process.name() and process.status() != "zombie"
    except (ProcessLookupError, psutil.NoSuchProcess):
        return False


@pytest.mark.slow
@pytest.mark.exhaustive
def test_a_driver_killed_in_each_stage_and_a_second_writer(sample_lake, tmp_path):
    lake = tmp_path / "lake"
    signs = [
        "tables/pages/_delta_log",
        "tables/articles/_delta_log/*.json",
        "tables/assignments/*.parquet",
        "tables/leaks/_delta_log",
    ]
    for sign in (*signs, "datasets/*/train/*.parquet", "runs/*/predictions"):
        with subprocess.Popen(
            [sys.executable, "-m", "newsmill", *RUN, lake], stderr=subprocess.DEVNULL, start_new_session=True
        ) as job:
            while not any(lake.glob(sign)):
                assert job.poll() is None
                time.sleep(0.005)
            os.killpg(job.pid, signal.SIGSTOP)
            if sign == signs[1]:
                assert "is writing to this lake" in cli_error(*RUN, lake)
            os.killpg(job.pid, signal.SIGKILL)
        if (lake / "dataset").exists():
            assert (
                sum(pq.read_table(lake / "dataset" / split).num_rows for split in ("train", "validation", "test"))
                == ARTICLES
            )
    cli(*RUN, lake)
    assert_equal(lake, sample_lake)
    assert not list(lake.glob("_features/*"))


@pytest.mark.slow
def test_a_full_disk(sample_lake, tmp_path):
    def mount(options):
        return subprocess.run(
            ["mount", "-t", "tmpfs", "-o", options, "tmpfs", tmp_path], capture_output=True
        ).returncode

    if mount("size=700k"):
        pytest.skip("a small file system cannot be mounted here")
    try:
        for size in ("1400k", "100m"):
            assert "No space left" in cli_error(*RUN, tmp_path / "lake")
            assert not mount(f"remount,size={size}")
        cli(*RUN, tmp_path / "lake")
        assert_equal(tmp_path / "lake", sample_lake)
    finally:
        subprocess.run(["umount", "--lazy", tmp_path], check=True)


@pytest.mark.slow
def test_three_runs_equal_one_and_reuse_their_signatures(sample_lake, tmp_path):
    archive, lake = sample_crawl(), tmp_path / "lake"
    records = [archive[page.offset :][: page.length] for page in captures(archive)]
    for part in (2, 0, 1):
        (tmp_path / f"{part}.warc.gz").write_bytes(b"".join(records[part * 180 :][:180]))
        cli(*RUN, lake, "--input", tmp_path / f"{part}.warc.gz", "--until", "split")
    assert_equal(lake, sample_lake)
    assert len(table(lake, "signatures")) == len(table(sample_lake, "signatures"))


@pytest.mark.parametrize("sign", ["lease.json", "tables/pages/_delta_log/*.json", "state.json", "tables/signatures"])
@pytest.mark.slow
def test_ctrl_c_during_spark_prints_one_line(tmp_path, sign):
    command = [sys.executable, "-m", "newsmill", *RUN, tmp_path]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, start_new_session=True) as job:
        while not any(tmp_path.glob(sign)):
            assert job.poll() is None
            time.sleep(0.02)
        time.sleep(0.5)
        # A terminal sends it to every process of the group.
        os.killpg(job.pid, signal.SIGINT)
        lines = job.communicate()[1].splitlines()
    said = [line for line in lines if line and not line.startswith(("ingest:", "curate:"))]
    assert (job.returncode, [line[:21] for line in said]) == (130, ["newsmill: interrupted"]), said
    assert not (tmp_path / "lease.json").exists()
    left = [process for process in psutil.process_iter() if is_java_of(process, job.pid)]
    assert not psutil.wait_procs(left, timeout=60)[1]
