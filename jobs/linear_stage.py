"""A trained baseline as a Spark ML stage, so that `PipelineModel.load` opens a run's model."""

from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa
from pyspark.ml import Model
from pyspark.ml.util import DefaultParamsWriter, MLReadable, MLReader, MLWritable, MLWriter
from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import ArrayType, FloatType, StringType, StructType

from newsmill.jobs.baseline.features import TEXT
from newsmill.linear.model import STAGE_UID, LinearModel


class LinearClassifier(Model, MLWritable, MLReadable["LinearClassifier"]):
    """Adds `prediction`, and `probabilities` in the order of `linear.labels`. Saved models name this class."""

    def __init__(self, linear: LinearModel) -> None:
        super().__init__()
        self.linear, self.uid = linear, STAGE_UID

    def write(self) -> MLWriter:
        return _Writer(self)

    @classmethod
    def read(cls) -> MLReader["LinearClassifier"]:
        return _Reader()

    def _transform(self, dataset: DataFrame) -> DataFrame:
        linear = self.linear
        shared = dataset.sparkSession.sparkContext.broadcast(linear)

        def predict(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
            for batch in batches:
                shares = shared.value.probabilities(batch[TEXT].to_pylist())
                starts = np.arange(len(batch) + 1, dtype=np.int32) * shares.shape[1]
                batch = batch.drop_columns(TEXT).append_column(
                    "prediction", pa.array(shared.value.labels).take(shares.argmax(axis=1))
                )
                yield batch.append_column("probabilities", pa.ListArray.from_arrays(starts, shares.ravel()))

        rows = dataset.withColumn(TEXT, F.coalesce(linear.text, F.lit("")))
        schema = (
            StructType(list(dataset.schema))
            .add("prediction", StringType())
            .add("probabilities", ArrayType(FloatType()))
        )
        return rows.mapInArrow(predict, schema)


class _Writer(DefaultParamsWriter):
    def saveImpl(self, path: str) -> None:
        super().saveImpl(path)
        assert isinstance(self.instance, LinearClassifier)
        self.instance.linear.save(path)


class _Reader(MLReader[LinearClassifier]):
    def load(self, path: str) -> LinearClassifier:
        return LinearClassifier(LinearModel.load(path))
