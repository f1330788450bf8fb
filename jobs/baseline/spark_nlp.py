"""Spark NLP's tokeniser. It is loaded only when asked for."""

from pyspark.ml import Pipeline
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from newsmill.errors import NewsmillError


def with_spark_nlp_tokens(rows: DataFrame, column: str) -> DataFrame:
    try:
        from sparknlp.annotator import Tokenizer
        from sparknlp.base import DocumentAssembler

        stages = [
            DocumentAssembler().setInputCol(column).setOutputCol("_document"),
            Tokenizer().setInputCols(["_document"]).setOutputCol("_tokens"),
        ]
    except (ImportError, TypeError) as error:
        raise NewsmillError(
            'This tokeniser needs Spark NLP: pip install ".[spark-nlp]", and under spark-submit its jar as well.'
        ) from error
    tokenized = Pipeline(stages=stages).fit(rows).transform(rows)
    return tokenized.withColumn(column, F.concat_ws(" ", "_tokens.result")).select(rows.columns)
