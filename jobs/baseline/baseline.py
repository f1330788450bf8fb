"""Trains the linear baselines of several tasks on features that are computed once."""

import operator
import os
import socket
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import reduce
from typing import Any

import numpy as np
import psutil
from pyspark.ml import PipelineModel
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from newsmill.dataset.metrics import require_classes, require_column
from newsmill.errors import UntrainableTaskError
from newsmill.jobs.baseline import features
from newsmill.jobs.baseline.features import SPLIT, TEXT
from newsmill.jobs.curate.labels import label_of
from newsmill.jobs.linear_stage import LinearClassifier
from newsmill.lake.lake import Lake
from newsmill.lake.runs import Outcome, Run
from newsmill.linear.features import WORD_COUNT_NAMES, Floats, Vectorizer
from newsmill.linear.model import LinearModel
from newsmill.linear.training import Search, TaskPlan, finish, paths_of, search
from newsmill.recipe.model import Baseline
from newsmill.spark.session import task_progress
from newsmill.spark.tables import persist, spark_path

HEAVIEST_FEATURES = 15
FEATURES = "_features"


def labelled(spark: SparkSession, folders: dict[str, str], text: str, tasks: Sequence[str]) -> DataFrame:
    """The rows of every split that have the text. A task that is no column has no labels."""

    def read(split: str) -> DataFrame:
        rows = spark.read.parquet(spark_path(folders[split]))
        labels = (label_of(task).alias(task) for task in tasks if task in rows.columns)
        return rows.select("id", F.lit(split).alias(SPLIT), F.col(text).alias(TEXT), *labels).dropna(subset=TEXT)

    return reduce(DataFrame.unionByName, map(read, folders))


def run(
    spark: SparkSession, runs: Sequence[Run], settings: Baseline, language: str
) -> Iterator[tuple[Run, Outcome | UntrainableTaskError]]:
    """The runs differ only in their task. One that cannot be trained does not stop the others."""
    lake, text, dataset = runs[0].lake, runs[0].text, runs[0].dataset
    names = {"train": settings.train_set, "validation": "validation", "test": "test"}
    rows = labelled(
        spark,
        {split: lake.path("datasets", dataset, name) for split, name in names.items()},
        text,
        [run.task for run in runs],
    )
    counts, train_rows, train_characters = _label_counts(rows)
    trainable = []
    for run in runs:
        try:
            require_column(run.task, rows.columns)
            require_classes(run.task, text, counts["train", run.task])
            trainable.append(run)
        except UntrainableTaskError as error:
            yield run, error
    if not trainable:
        return

    with task_progress(spark, "baseline"), scratch_folder(lake) as folder, ExitStack() as cleanup:
        if settings.tokenizer != "fast":
            rows = cleanup.enter_context(persist(features.with_spaced_tokens(rows, TEXT, settings.tokenizer, language)))
        train = rows.where(F.col(SPLIT) == "train")
        vectorizer, sample = features.vectorizer_for(train, train_rows, train_characters, settings, language)
        blocks = features.write_blocks(rows, vectorizer, folder)
        plans = [
            TaskPlan(
                run.task,
                counts["train", run.task],
                bool(counts["validation", run.task]),
                blocks,
                vectorizer.size,
                settings,
                run.path(),
            )
            for run in trainable
        ]
        trained = _trained(spark, plans)
        heaviest = _heaviest_features(sample, vectorizer, [trained[run.task][0] for run in trainable])
        for run, terms in zip(trainable, heaviest, strict=True):
            weights, _, details = trained[run.task]
            details |= {
                "features": vectorizer.size,
                "heaviest_features": dict(zip(details["labels"], terms, strict=True)),
            }
            model = LinearModel(vectorizer, weights, details["labels"], text, settings.tokenizer, language)
            PipelineModel([LinearClassifier(model)]).write().overwrite().save(spark_path(run.path("model")))
    for run in trainable:
        _, scores, details = trained[run.task]
        yield run, Outcome(**scores, details=details)


@contextmanager
def scratch_folder(lake: Lake) -> Iterator[str]:
    """For this process's blocks of features."""
    folder = (FEATURES, f"{socket.gethostname()}-{os.getpid()}")
    _remove_abandoned_features(lake)
    try:
        lake.fs.makedirs(lake.path(*folder), exist_ok=True)
        yield lake.path(*folder)
    finally:
        lake.remove(*folder)


def _remove_abandoned_features(lake: Lake) -> None:
    """Those of this host's killed processes. Several baselines may be trained on a lake at once."""
    for path in lake.fs.ls(lake.path(FEATURES), detail=False) if lake.fs.exists(lake.path(FEATURES)) else ():
        host, _, pid = path.rpartition("/")[2].rpartition("-")
        if host == socket.gethostname() and not psutil.pid_exists(int(pid)):
            lake.fs.rm(path, recursive=True)


def _label_counts(rows: DataFrame) -> tuple[dict[tuple[str, str], dict[str, int]], int, int]:
    """By split and task; then the training rows and their characters."""
    tasks = [name for name in rows.columns if name not in ("id", SPLIT, TEXT)]
    labels = F.create_map(F.lit(TEXT), F.lit(""), *(part for task in tasks for part in (F.lit(task), F.col(task))))
    groups = (
        rows.where(F.col(SPLIT) != "test")
        .select(SPLIT, F.length(TEXT).alias("length"), F.explode(labels).alias("task", "label"))
        .dropna()
        .groupBy(SPLIT, "task", "label")
        .agg(F.count("*"), F.sum("length"))
        .collect()
    )
    counts, characters = defaultdict[tuple[str, str], dict[str, int]](dict), {}
    for split, task, label, count, length in sorted(groups):
        counts[split, task][label], characters[split, task] = count, length
    return counts, counts["train", TEXT].get("", 0), characters.get(("train", TEXT), 0)


def _trained(spark: SparkSession, plans: list[TaskPlan]) -> dict[str, Any]:
    def search_part(part: tuple[int, list[float]]) -> tuple[int, list[Search]]:
        number, path = part
        return number, [search(plans[number], path)]

    def finish_task(searched: tuple[int, list[Search]]) -> tuple[str, Any]:
        number, searches = searched
        return plans[number].task, finish(plans[number], searches)

    # The longest tasks go first. Cores that no task needs each take a part of a grid.
    context, plans = spark.sparkContext, sorted(plans, key=lambda plan: -len(plan.counts))
    cores_each = max(1, context.defaultParallelism // len(plans))
    parts = [(number, path) for number, plan in enumerate(plans) for path in paths_of(plan, cores_each)]
    searched = context.parallelize(parts, len(parts)).map(search_part)
    by_task = searched.reduceByKey(operator.add, len(plans), int)
    if plans[0].settings.solver == "spark":
        from newsmill.jobs.baseline.spark_solver import fitted_by_spark

        return {plans[number].task: finish(plans[number], own, fitted_by_spark) for number, own in by_task.collect()}
    return dict(by_task.map(finish_task).collect())


def _heaviest_features(
    texts: DataFrame, vectorizer: Vectorizer, models: Sequence[Floats]
) -> list[list[list[tuple[str, float]]]]:
    """For each model and class, as readable words."""
    tops = [np.argsort(-weights[:-1], axis=0, kind="stable")[:HEAVIEST_FEATURES].T for weights in models]
    columns = np.unique(np.concatenate([top.ravel() for top in tops]))
    columns = columns[columns < len(vectorizer.terms)]
    spellings = features.term_spellings(texts, vectorizer.analyzer, vectorizer.terms[columns])
    names = {column: spellings[int(vectorizer.terms[column])] for column in columns}
    names |= {len(vectorizer.terms) + place: f"number of {name}" for place, name in enumerate(WORD_COUNT_NAMES)}
    return [
        [
            [(names[column], round(float(weights[column, target]), 4)) for column in own]
            for target, own in enumerate(top)
        ]
        for weights, top in zip(models, tops, strict=True)
    ]
