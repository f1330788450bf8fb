"""The whole job through spark-submit, on a standalone cluster, from S3 to S3."""

import json
import os
import subprocess
import sys

import pytest

from newsmill.sample.crawl import sample_crawl
from newsmill.spark.submit import submit_command
from servers import spark_cluster
from support import ROOT


def test_the_users_own_jars_and_settings_stay(tmp_path):
    (tmp_path / "spark.conf").write_text("spark.jars  file.jar\n")
    for options, own in (
        (["--jars=flag.jar", "-v"], "flag.jar"),
        (["--conf", "spark.jars=set.jar"], "set.jar"),
        ([], "file.jar"),
    ):
        command = submit_command(["--properties-file", str(tmp_path / "spark.conf"), *options, "status", "--lake", "x"])
        assert command[-5].startswith(f"{own},") and "delta" in command[-5]
        assert command[-3:] == ["status", "--lake", "x"]


@pytest.mark.slow
def test_executors_need_nothing_and_one_may_die(s3, sample_lake, tmp_path):
    fs, keys = s3
    fs.create_dir("news")
    with fs.open_output_stream("news/input/sample.warc.gz", compression=None) as file:
        file.write(sample_crawl())
    environment = os.environ | keys | {"VENV": sys.prefix, "SPARK_LOCAL_IP": "127.0.0.1"}
    environment.pop("PYSPARK_PYTHON", None)
    with spark_cluster(tmp_path / "cluster") as (address, workers):
        settings = [
            "spark.sql.shuffle.partitions=3",
            "spark.executor.extraJavaOptions=-XX:TieredStopAtLevel=1",
            "spark.ui.enabled=false",
        ]
        command = [ROOT / "bin/submit", "--master", address, "--driver-java-options", "-XX:TieredStopAtLevel=1"]
        command += [part for setting in settings for part in ("--conf", setting)]
        command += ["run", "--recipe", "sample", "--lake", "s3a://news/lake", "--input", "s3a://news/input", "--json"]
        with subprocess.Popen(
            command, cwd=tmp_path, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        ) as job:
            lines, killed = [], []
            for line in job.stdout:
                lines.append(line)
                if not killed and line.startswith("curate") and "/" in line.partition("[")[0]:
                    killed = workers[0].children(recursive=True)
                    for process in killed:
                        process.kill()
        assert (job.returncode, bool(killed)) == (0, True), "".join(lines[-40:])
    status = json.loads(lines[-1])
    assert status["dataset"].rpartition("/")[2] == (sample_lake / "dataset").resolve().name
    assert min(row["f1_macro"] for row in status["metrics"]) > 0.8

    def newsmill(*arguments):
        command = [sys.executable, "-m", "newsmill", *arguments, "--lake", "s3a://news/lake", "--json"]
        return json.loads(
            subprocess.run(
                command, env=environment, input="A text.", stdout=subprocess.PIPE, text=True, check=True
            ).stdout
        )

    tuned = newsmill("finetune", "--task", "source", "--max-steps", "3", "--set", f"training.work_folder={tmp_path}")
    assert newsmill("predict", "--run", tuned["run"])["prediction"] in tuned["details"]["labels"]
