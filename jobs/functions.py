"""newsmill's text functions as Arrow UDFs, for use in any Spark session."""

from pathlib import Path

import pyarrow as pa
from pyspark import SparkFiles
from pyspark.sql import SparkSession
from pyspark.sql import functions as F
from pyspark.sql.types import DataType, StringType

from newsmill.io.language_model import language_model_path
from newsmill.lake.schemas import MEASUREMENTS
from newsmill.recipe.model import Tokenizer
from newsmill.spark.tables import spark_schema
from newsmill.udfs.text.language import Language, measure_language
from newsmill.udfs.text.normalize import normalize_text
from newsmill.udfs.text.quality import Quality, measure_quality
from newsmill.udfs.urls.keys import article_key


def ship_language_model(spark: SparkSession) -> str:
    """Send the model to the executors. There, `SparkFiles.get` turns the returned name into its path."""
    path = language_model_path()
    if not Path(SparkFiles.get(path.name)).exists():
        spark.sparkContext.addFile(str(path))
    return path.name


def register(spark: SparkSession, tokenizer: Tokenizer = "fast") -> None:
    """Adds `newsmill_language`, `newsmill_quality`, `newsmill_normalize` and `newsmill_article_key` to Spark SQL."""
    model = ship_language_model(spark)
    functions = {
        "language": (lambda text: measure_language(text, SparkFiles.get(model))._asdict(), _type_of(Language._fields)),
        "quality": (lambda text: measure_quality(text, tokenizer)._asdict(), _type_of(Quality._fields)),
        "normalize": (normalize_text, StringType()),
        "article_key": (lambda url: url and article_key(url), StringType()),
    }
    for name, (function, result_type) in functions.items():
        spark.udf.register(f"newsmill_{name}", F.udf(function, result_type, useArrow=True))


def _type_of(measurements: tuple[str, ...]) -> DataType:
    return spark_schema(pa.schema({name: MEASUREMENTS[name] for name in measurements}))
