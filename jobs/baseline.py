"""TF-IDF and multinomial logistic regression in Spark ML, for any task."""

from contextlib import ExitStack

from pyspark.ml import Pipeline, PipelineModel
from pyspark.ml.classification import LogisticRegression, LogisticRegressionModel
from pyspark.ml.feature import IDF, CountVectorizer, IndexToString, NGram, Normalizer, RegexTokenizer, SQLTransformer
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from newsmill.lake import schemas
from newsmill.lake.runs import SCORED_SPLITS, Outcome, Run
from newsmill.metrics import Scores, require_classes, require_column, score
from newsmill.recipe.model import Baseline
from newsmill.spark.session import task_progress
from newsmill.spark.tables import kept, spark_path

TOKEN = r"[\p{IsHan}\p{IsHiragana}\p{IsKatakana}]|[\p{L}\p{M}\p{N}&&[^\p{IsHan}\p{IsHiragana}\p{IsKatakana}]]+|\S"
"""Words and single symbols. Chinese and Japanese have no spaces, so each of their characters is a word."""
MIN_ROWS_FOR_FREQUENCY_LIMIT = 50
MIN_ROWS_PER_TASK = 1000


def labelled(rows: DataFrame, task: str, text: str) -> DataFrame:
    require_column(task, rows.columns)
    return rows.select("id", text, F.when(F.col(task).isNotNull(), F.concat_ws(", ", task)).alias("label")).dropna()


def fit_features(train: DataFrame, text: str, settings: Baseline, rows: int) -> PipelineModel:
    """Vocabulary and IDF come from the training rows alone."""
    min_frequency = settings.min_document_frequency if rows >= MIN_ROWS_FOR_FREQUENCY_LIMIT else 1
    return Pipeline(
        stages=[
            RegexTokenizer(inputCol=text, outputCol="words", pattern=TOKEN, gaps=False),
            NGram(n=2, inputCol="words", outputCol="pairs"),
            SQLTransformer(statement="SELECT *, concat(words, pairs) AS terms FROM __THIS__"),
            # Presence instead of counts: in news, a term's tenth mention says little more than its first.
            CountVectorizer(
                inputCol="terms", outputCol="present", binary=True, vocabSize=settings.max_features, minDF=min_frequency
            ),
            IDF(inputCol="present", outputCol="weighted"),
            Normalizer(inputCol="weighted", outputCol="features"),
        ]
    ).fit(train)


def with_targets(train: DataFrame, counts: dict[str, int]) -> DataFrame:
    """Each class's index, and a weight that gives every class the same say, as macro F1 does."""
    mean_count = sum(counts.values()) / len(counts)
    index = F.element_at(F.map_from_arrays(F.lit(list(counts)), F.lit(list(range(len(counts))))), F.col("label"))
    weight = F.element_at(F.lit([mean_count / count for count in counts.values()]), index + 1)
    return train.select("features", index.alias("target"), weight.alias("weight"))


def fit_classifier(train: DataFrame, c: float, rows: int, settings: Baseline) -> LogisticRegressionModel:
    # scikit-learn's C weighs the summed loss, and Spark's regParam the mean. Standardising would undo IDF.
    classifier: LogisticRegressionModel = LogisticRegression(
        labelCol="target",
        weightCol="weight",
        predictionCol="predicted_target",
        family="multinomial",
        regParam=1 / (c * rows),
        standardization=False,
        maxIter=settings.max_iterations,
        tol=1e-4,
    ).fit(train)
    return classifier


def scores_of(predictions: DataFrame) -> Scores | None:
    confusion = predictions.groupBy("label", "prediction").count().collect()
    return score({(label, prediction): count for label, prediction, count in confusion})


def run(spark: SparkSession, run: Run, settings: Baseline) -> Outcome:
    folder = run.lake.path("datasets", run.dataset)
    rows = {
        split: labelled(spark.read.parquet(spark_path(f"{folder}/{split}")), run.task, run.text)
        for split in schemas.SPLITS
    }
    counts = {row.label: row["count"] for row in sorted(rows["train"].groupBy("label").count().collect())}
    require_classes(run.task, run.text, counts)
    total = sum(counts.values())

    with task_progress(spark, f"baseline {run.task}"), ExitStack() as cache:
        train = rows["train"]
        tasks = min(spark.sparkContext.defaultParallelism, total // MIN_ROWS_PER_TASK)
        if train.rdd.getNumPartitions() < tasks:
            train = train.repartition(tasks, "id")
        features = fit_features(train, run.text, settings, total)
        targets = cache.enter_context(kept(with_targets(features.transform(train), counts)))
        validation = cache.enter_context(kept(features.transform(rows["validation"]).select("label", "features")))
        names = IndexToString(inputCol="predicted_target", outputCol="prediction", labels=list(counts))
        classifiers = {c: fit_classifier(targets, c, total, settings) for c in settings.c_grid}
        validated = {c: scores_of(names.transform(fitted.transform(validation))) for c, fitted in classifiers.items()}
        f1_by_c = {c: scores.f1_macro if scores else 0 for c, scores in validated.items()}
        best_c = max(f1_by_c, key=f1_by_c.__getitem__)

        model = PipelineModel([*features.stages, classifiers[best_c], names])
        model.write().overwrite().save(spark_path(run.path("model")))
        scores = {}
        for split in SCORED_SPLITS:
            predictions = cache.enter_context(kept(model.transform(rows[split]).select("id", "label", "prediction")))
            predictions.write.parquet(spark_path(run.path("predictions", split)), mode="overwrite")
            scores[split] = scores_of(predictions)
    return Outcome(**scores, details={"c": best_c, "labels": list(counts), "training_rows": total})
