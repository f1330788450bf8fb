"""The jars that go with the installed Spark, resolved once and cached per user."""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

import platformdirs
import pyspark
from pyspark.find_spark_home import _find_spark_home

from newsmill.errors import NewsmillError
from newsmill.hashing import fingerprint

COORDINATES = {
    "4.1": {
        "delta": "io.delta:delta-spark_4.1_2.13:4.4.1",
        "s3": "org.apache.hadoop:hadoop-aws:3.4.2",
        "spark-nlp": "com.johnsnowlabs.nlp:spark-nlp_2.13:7.0.0",
    },
    "3.5": {
        "delta": "io.delta:delta-spark_2.12:3.3.3",
        "s3": "org.apache.hadoop:hadoop-aws:3.3.4",
        "spark-nlp": "com.johnsnowlabs.nlp:spark-nlp_2.12:5.5.3",
    },
}
# Spark NLP's model back ends are a gigabyte that its tokeniser never uses.
EXCLUDED = [
    "com.microsoft.onnxruntime:onnxruntime",
    *(
        f"com.johnsnowlabs.nlp:{name}-cpu_{scala}"
        for name in ("tensorflow", "jsl-llamacpp", "jsl-openvino")
        for scala in ("2.12", "2.13")
    ),
]


def spark_submit() -> Path:
    return Path(_find_spark_home(), "bin", "spark-submit")


def jar_paths(*needs: str) -> list[Path]:
    line = ".".join(pyspark.__version__.split(".")[:2])
    if line not in COORDINATES:
        raise NewsmillError(
            f"Spark {pyspark.__version__} is not supported. Install pyspark {' or '.join(COORDINATES)}."
        )
    # Delta also depends on other versions of libraries that Spark brings, and those must not shadow Spark's.
    own = {_artifact(jar.name) for jar in Path(_find_spark_home(), "jars").glob("*.jar")}
    resolved = (jar for need in needs for jar in _resolved(COORDINATES[line][need]))
    return [jar for jar in resolved if _artifact(jar.name.partition("_")[2]) not in own]


def _artifact(file_name: str) -> str:
    return re.sub(r"-\d.*", "", file_name)


def _resolved(coordinate: str) -> list[Path]:
    cache = platformdirs.user_cache_path("newsmill", ensure_exists=True)
    folder = cache / f"jars-{fingerprint(coordinate)[:8]}"
    if not folder.exists():
        print(f"Downloading {coordinate} (once)", file=sys.stderr)
        with tempfile.TemporaryDirectory(dir=cache) as work:
            # Spark's own Ivy honours the user's repository settings. An empty program makes it resolve and stop.
            program = Path(work, "nothing.py")
            program.touch()
            options = ["--master", "local", "--packages", coordinate, "--conf", f"spark.jars.ivy={work}"]
            options += ["--exclude-packages", ",".join(EXCLUDED)]
            ivy = subprocess.run([spark_submit(), *options, program], capture_output=True, text=True, check=False)
            if ivy.returncode:
                cause = next((line for line in ivy.stderr.splitlines() if "Exception" in line), ivy.stderr[-300:])
                raise NewsmillError(f"Could not download {coordinate}. Check Java and the network. {cause[:300]}")
            if not folder.exists():
                Path(work, "jars").rename(folder)
    return sorted(folder.glob("*.jar"))
