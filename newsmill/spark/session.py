"""Starts Spark for a laptop, or joins the one that spark-submit or the user's program started."""

import logging
import os
import re
import shutil
import sys
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import platformdirs
import psutil
from pyspark import SparkConf, SparkContext
from pyspark.java_gateway import launch_gateway
from pyspark.sql import SparkSession

from newsmill.errors import NewsmillError
from newsmill.progress import polled_progress
from newsmill.spark.jars import jar_paths

DELTA = {
    "spark.sql.extensions": "io.delta.sql.DeltaSparkSessionExtension",
    "spark.sql.catalog.spark_catalog": "org.apache.spark.sql.delta.catalog.DeltaCatalog",
}
# Results depend on these, so they hold in every session, on either Spark line.
SEMANTICS = {
    "spark.sql.ansi.enabled": "true",
    "spark.sql.session.timeZone": "UTC",
    "spark.sql.parquet.outputTimestampType": "TIMESTAMP_MICROS",
}
# A small job is over before generated code and the optimising compiler pay for themselves.
SMALL_JOB = {
    "spark.driver.extraJavaOptions": "-XX:+UseParallelGC -XX:TieredStopAtLevel=1",
    "spark.sql.codegen.wholeStage": "false",
    "spark.sql.codegen.factoryMode": "NO_CODEGEN",
    "spark.sql.shuffle.partitions": "2",
}
KEPT_LOGS = 20


def log_path() -> Path:
    return platformdirs.user_log_path("newsmill", ensure_exists=True) / f"spark-{os.getpid()}.log"


def start_spark(settings: Mapping[str, object] | None = None, *, s3: bool = False, small: bool = False) -> SparkSession:
    """`settings` are Spark's own, with or without the leading `spark.`."""
    # Errors reach the user once, as exceptions; and pyspark warns of every pandas release newer than itself.
    logging.getLogger("SQLQueryContextLogger").disabled = True
    warnings.filterwarnings("ignore", category=FutureWarning, module="pyspark")
    chosen = {f"spark.{key.removeprefix('spark.')}": _as_text(value) for key, value in (settings or {}).items()}
    is_submitted = "PYSPARK_GATEWAY_PORT" in os.environ
    if not is_submitted and not SparkSession.getActiveSession():
        _launch(chosen, s3, small)
    builder = SparkSession.builder.appName("newsmill").config(map={**DELTA, **chosen} if is_submitted else {})
    spark = builder.getOrCreate()
    for key, value in SEMANTICS.items():
        spark.conf.set(key, value)
    return spark


def explain_failure(error: Exception) -> str:
    """Log Spark's whole account of a failure, and return the line of it that names the root cause."""
    account = str(error)
    with log_path().open("a", encoding="utf-8") as log:
        log.write(account)
    causes = re.findall(r"^(?:Caused by: |: )?[\w.$]+(?:Error|Exception): .*", account, re.MULTILINE)
    cause = causes[-1] if causes else account.strip().partition("\n")[0]
    cause = cause.removeprefix("Caused by").lstrip(": ")
    return f"Spark failed: {cause[:500]}\nThe lake keeps its last good state. Details: {log_path()}"


@contextmanager
def task_progress(spark: SparkSession, description: str) -> Iterator[None]:
    """A bar of Spark's tasks. Its total grows as Spark plans further steps."""
    tracker = spark.sparkContext.statusTracker()
    earlier = set(tracker.getJobIdsForGroup())
    stages: dict[int, tuple[int, int]] = {}

    def poll() -> tuple[int, int]:
        active = set(tracker.getActiveJobsIds())
        for job_id in set(tracker.getJobIdsForGroup()) - earlier:
            job = tracker.getJobInfo(job_id)
            for stage in filter(None, map(tracker.getStageInfo, job.stageIds if job else ())):
                total = stage.numTasks if job_id in active else stage.numCompletedTasks
                stages[stage.stageId] = (stage.numCompletedTasks, total)
            if job_id not in active:
                earlier.add(job_id)
        return sum(done for done, _ in stages.values()), sum(total for _, total in stages.values())

    with polled_progress(description, " tasks", poll):
        yield


def _launch(chosen: dict[str, str], s3: bool, small: bool) -> None:
    if not (os.environ.get("JAVA_HOME") or shutil.which("java")):
        raise NewsmillError("Spark needs Java 17 or 21, and none was found. Install it, or set JAVA_HOME.")
    os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
    # Workers must not import from the current folder, where a checkout named newsmill would shadow the package.
    os.environ.setdefault("PYTHONSAFEPATH", "1")
    jars = [str(jar) for jar in jar_paths("delta", *(["s3"] if s3 else []))]
    if chosen.get("spark.master", "local").startswith("local"):
        defaults = (
            _laptop_settings() | (SMALL_JOB if small else {}) | {"spark.driver.extraClassPath": os.pathsep.join(jars)}
        )
    else:
        defaults = {"spark.jars": ",".join(jars)}
    quiet = {"spark.ui.showConsoleProgress": "false", "spark.app.name": "newsmill"}
    conf = SparkConf().setAll(list((DELTA | quiet | defaults | _s3_settings() | chosen).items()))

    for old in sorted(log_path().parent.glob("spark-*.log"), key=os.path.getmtime)[:-KEPT_LOGS]:
        old.unlink(missing_ok=True)
    # The JVM and its Python workers write to the log, which leaves the terminal to results and progress.
    with log_path().open("ab") as log:
        try:
            gateway = launch_gateway(conf, {"stdout": log, "stderr": log})
        except RuntimeError as error:
            raise NewsmillError(f"Spark did not start; it needs Java 17 or 21. See {log_path()}.") from error
    SparkContext(conf=conf, gateway=gateway)


def _s3_settings() -> dict[str, str]:
    """Hadoop ignores the variables by which every other S3 client finds a server that is not Amazon's."""
    endpoint, region = os.environ.get("AWS_ENDPOINT_URL"), os.environ.get("AWS_REGION")
    settings = {"endpoint": endpoint, "path.style.access": endpoint and "true", "endpoint.region": endpoint and region}
    return {f"spark.hadoop.fs.s3a.{key}": value for key, value in settings.items() if value}


def _laptop_settings() -> dict[str, str]:
    cores = os.cpu_count() or 1
    return {
        "spark.master": "local[*]",
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.memory": f"{min(max(4, cores), max(1, psutil.virtual_memory().total >> 31))}g",
        "spark.driver.extraJavaOptions": "-XX:+UseParallelGC",
        "spark.ui.enabled": "false",
        "spark.sql.shuffle.partitions": str(2 * cores),
        "spark.databricks.delta.snapshotPartitions": "1",
        "spark.sql.execution.topKSortFallbackThreshold": "100000",
        # Rows hold whole articles, so the usual batches of thousands would take hundreds of megabytes each.
        "spark.sql.parquet.columnarReaderBatchSize": "512",
        "spark.sql.execution.arrow.maxRecordsPerBatch": "1000",
        "spark.sql.inMemoryColumnarStorage.batchSize": "1000",
    }


def _as_text(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)
