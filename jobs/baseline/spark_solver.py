"""Spark ML's own logistic regression, on the same stored features. It spreads one fit over the whole cluster."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
from pyspark.ml.classification import LogisticRegression
from pyspark.ml.linalg import DenseMatrix, DenseVector, VectorUDT
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.types import DoubleType, StructType

from newsmill.io.files import open_binary
from newsmill.linear.blocks import SPARSE, VECTOR_COLUMNS, read_block, split_of, targets_of
from newsmill.linear.features import Floats
from newsmill.linear.solver import Fit, class_weights
from newsmill.linear.training import TaskPlan
from newsmill.spark.tables import persist

SCHEMA = StructType().add("label", DoubleType()).add("weight", DoubleType()).add("features", VectorUDT())
TOLERANCE = 1e-4
"""Spark stops once its last 20 iterations together have gained less than this share of the objective."""


def fitted_by_spark(plan: TaskPlan, splits: Sequence[str], start: Fit) -> Floats:
    """The weights for the start's C. From zero, Spark would need several times the iterations."""
    with persist(_examples(plan, splits)) as train:
        [[total_weight]] = train.groupBy().sum("weight").collect()
        # scikit-learn's C weighs the summed loss, and Spark's regParam the mean. Standardising would undo IDF.
        regression = LogisticRegression(
            family="multinomial",
            weightCol="weight",
            regParam=1 / (start.c * total_weight),
            standardization=False,
            maxIter=plan.settings.max_iterations,
            tol=TOLERANCE,
        )
        _start_from(regression, start.weights)
        fitted = regression.fit(train)
    return np.vstack([fitted.coefficientMatrix.toArray().T, fitted.interceptVector.toArray()]).astype(np.float32)


def _start_from(regression: Any, weights: Floats) -> None:
    """Only Spark's Java side offers this."""
    features, classes = weights[:-1].shape
    coefficients, intercepts = DenseMatrix(classes, features, weights[:-1].ravel()), DenseVector(weights[-1])
    model = "org.apache.spark.ml.classification.LogisticRegressionModel"
    regression._java_obj.setInitialModel(
        regression._new_java_obj(model, regression.uid, coefficients, intercepts, classes, True)
    )


def _examples(plan: TaskPlan, splits: Sequence[str]) -> DataFrame:
    spark, blocks = SparkSession.active(), [block for block in plan.blocks if split_of(block) in splits]
    row_weights = class_weights(list(plan.counts.values()), plan.settings)

    def read(numbers: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for number in (number for batch in numbers for number in batch["id"].to_pylist()):
            with open_binary(blocks[number]) as file:
                rows = read_block(file)
            targets = targets_of(rows[plan.task], list(plan.counts))
            labelled = {"label": targets.astype(float), "weight": row_weights[targets]}
            yield pa.record_batch(labelled | {"features": _as_spark_vectors(rows, plan.features)}).filter(targets >= 0)

    # Every task sends a whole gradient to the driver in every iteration, so there are few of them.
    tasks = min(len(blocks), spark.sparkContext.defaultParallelism)
    return spark.range(len(blocks), numPartitions=tasks).mapInArrow(read, SCHEMA)


def _as_spark_vectors(rows: pa.RecordBatch, size: int) -> pa.StructArray:
    """In the form in which Spark stores a vector, so that no row becomes a Python object."""
    columns, values = (rows[name] for name in VECTOR_COLUMNS)
    kinds, sizes = np.full(len(rows), SPARSE, np.int8), np.full(len(rows), size, np.int32)
    parts = [kinds, sizes, columns, values.cast(pa.list_(pa.float64()))]
    return pa.StructArray.from_arrays(parts, ["type", "size", "indices", "values"])
