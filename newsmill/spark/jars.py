"""The jars that go with the installed Spark, resolved once and cached per user."""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import platformdirs
import pyspark
from pyspark.find_spark_home import _find_spark_home

from newsmill.errors import NewsmillError
from newsmill.hashing import fingerprint

DELTA = {
    "4.3": "io.delta:delta-spark_4.3_{scala}:4.5.0",
    "4.1": "io.delta:delta-spark_4.1_{scala}:4.4.1",
    "3.5": "io.delta:delta-spark_{scala}:3.3.3",
}
SPARK_NLP = {"2.13": "com.johnsnowlabs.nlp:spark-nlp_2.13:7.0.0", "2.12": "com.johnsnowlabs.nlp:spark-nlp_2.12:5.5.3"}
# Spark NLP's model back ends are a gigabyte that its tokeniser never uses.
EXCLUDED = [
    "com.microsoft.onnxruntime:onnxruntime",
    *(
        f"com.johnsnowlabs.nlp:{name}-cpu_{scala}"
        for name in ("tensorflow", "jsl-llamacpp", "jsl-openvino")
        for scala in ("2.12", "2.13")
    ),
]


class InstalledSpark(NamedTuple):
    """The versions of the Spark that will run, which under SPARK_HOME need not be pyspark's."""

    version: str
    scala: str
    hadoop: str

    @property
    def line(self) -> str:
        return _line_of(self.version)

    def coordinate(self, need: str) -> str:
        if self.line not in DELTA:
            raise NewsmillError(
                f"Spark {self.version} at {_find_spark_home()} is not supported. Use Spark {' or '.join(DELTA)}."
            )
        if need == "s3" and not self.hadoop:
            raise NewsmillError(f"The Spark at {_find_spark_home()} brings no Hadoop, so its S3 jar is unknown.")
        return {
            "delta": DELTA[self.line].format(scala=self.scala),
            "s3": f"org.apache.hadoop:hadoop-aws:{self.hadoop}",
            "spark-nlp": SPARK_NLP[self.scala],
        }[need]


def installed_spark() -> InstalledSpark:
    names = " ".join(jar.name for jar in Path(_find_spark_home(), "jars").glob("*.jar"))
    if not (core := re.search(r"\bspark-core_(2\.\d+)-(\d+\.\d+\.\d+)", names)):
        raise NewsmillError(f"There is no Spark at {_find_spark_home()}. Correct SPARK_HOME, or unset it.")
    hadoop = re.search(r"\bhadoop-(?:client-api|common)-(\d+\.\d+\.\d+)", names)
    return InstalledSpark(core[2], core[1], hadoop[1] if hadoop else "")


def prefer_own_spark() -> None:
    """This process has imported pyspark, which cannot drive another version. spark-submit brings its own."""
    own = Path(pyspark.__file__).parent
    if (own / "jars").is_dir() and (other := installed_spark()).line != _line_of(pyspark.__version__):
        print(
            f"SPARK_HOME is Spark {other.version}, so pyspark's own {pyspark.__version__} is used instead. "
            "`bin/submit` runs on the other.",
            file=sys.stderr,
        )
        os.environ["SPARK_HOME"] = str(own)


def spark_submit() -> Path:
    return Path(_find_spark_home(), "bin", "spark-submit")


def jar_paths(*needs: str) -> list[Path]:
    spark = installed_spark()
    # Delta also depends on other versions of libraries that Spark brings, and those must not shadow Spark's.
    own = {_artifact(jar.name) for jar in Path(_find_spark_home(), "jars").glob("*.jar")}
    resolved = (jar for need in needs for jar in resolved_jars(spark.coordinate(need)))
    return [jar for jar in resolved if _artifact(jar.name.partition("_")[2]) not in own]


def _line_of(version: str) -> str:
    return ".".join(version.split(".")[:2])


def _artifact(file_name: str) -> str:
    return re.sub(r"-\d.*", "", file_name)


def resolved_jars(coordinate: str) -> list[Path]:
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
