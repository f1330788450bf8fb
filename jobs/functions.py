"""newsmill's text functions as Arrow UDFs, for use in any Spark session."""

from pathlib import Path

from pyspark import SparkFiles
from pyspark.sql import SparkSession
from pyspark.sql import functions as F

from newsmill.io.language_model import language_model_path
from newsmill.recipe.model import Tokenizer
from newsmill.udfs.text.language import measure_language
from newsmill.udfs.text.normalize import normalize_text
from newsmill.udfs.text.quality import measure_quality
from newsmill.udfs.urls.keys import article_key

LANGUAGE_TYPE = "language string, language_share double, language_line_share double"
QUALITY_TYPE = "words int, mean_word_length double, words_per_character double, symbol_ratio double"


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
        "language": (lambda text: measure_language(text, SparkFiles.get(model))._asdict(), LANGUAGE_TYPE),
        "quality": (lambda text: measure_quality(text, tokenizer)._asdict(), QUALITY_TYPE),
        "normalize": (normalize_text, "string"),
        "article_key": (lambda url: url and article_key(url), "string"),
    }
    for name, (function, result_type) in functions.items():
        spark.udf.register(f"newsmill_{name}", F.udf(function, result_type, useArrow=True))
