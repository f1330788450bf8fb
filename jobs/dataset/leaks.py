"""Audits the training rows for what gives their labels away. Each class of each task is one piece of Spark's work."""

import math
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any

from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F

from newsmill.dataset.masks import Masks
from newsmill.jobs.curate.labels import label_of
from newsmill.recipe.model import Recipe
from newsmill.rows import TEXTS, Row
from newsmill.spark.session import task_progress
from newsmill.spark.tables import Tables, broadcast_if_small, checkpoint, persist
from newsmill.udfs.leaks.audit import MIN_DOCUMENTS, Auditor
from newsmill.udfs.leaks.probe import probe

BACKGROUND_ROWS = 2000
MAX_CLASSES_PER_PARTITION = 20
Class = tuple[str, str]
"""A task and one of its labels."""


def class_samples(articles: DataFrame, assignments: DataFrame, recipe: Recipe) -> DataFrame:
    """Up to `rows_per_class` training rows for each class of each task, with their `place` in a seeded order."""
    labels = F.create_map(*(part for task in recipe.tasks for part in (F.lit(task), label_of(task))))
    shuffled = Window.partitionBy("task", "label").orderBy(F.xxhash64("id"), "id")
    chosen = (
        articles.select("id", F.explode(labels).alias("task", "label"))
        .dropna()
        .join(assignments.where("split = 'train'"), "id", "left_semi")
        .withColumn("place", F.row_number().over(shuffled))
        .where(F.col("place") <= recipe.leaks.rows_per_class)
        .transform(checkpoint)
    )
    return articles.select("id", *TEXTS, "authors").join(broadcast_if_small(chosen, chosen.count()), "id")


def audit(samples: DataFrame, recipe: Recipe, masks: Masks) -> tuple[list[Row], dict[str, Any]]:
    """Rows of the `leaks` table, and each task's probe."""
    context, min_share = samples.sparkSession.sparkContext, recipe.leaks.min_share
    sizes = samples.groupBy("task", "label").count().orderBy("task", F.desc("count"), "label").collect()
    partitions = _partition_of_each(
        [(row.task, row.label) for row in sizes if row["count"] >= MIN_DOCUMENTS], context.defaultParallelism
    )
    # Taking every class's first row, then every class's second, gives small classes their say.
    turn = F.row_number().over(Window.partitionBy("task").orderBy("place", F.xxhash64("label"), "label"))
    backgrounds: dict[str, list[Row]] = {task: [] for task in recipe.tasks}
    for row in samples.withColumn("turn", turn).where(F.col("turn") <= BACKGROUND_ROWS).collect():
        backgrounds[row.task].append(row.asDict())
    shared = context.broadcast(backgrounds)

    def audit_classes(classes: Iterable[tuple[Class, Iterable[Row]]]) -> Iterator[Row]:
        auditor = None
        for (task, label), rows in classes:
            auditor = auditor or Auditor(task, shared.value[task], masks, min_share)
            yield from auditor.audit(label, sorted(rows, key=lambda row: row["place"]))

    classes = (
        samples.rdd.map(lambda row: ((row.task, row.label), row.asDict()))
        .filter(lambda pair: pair[0] in partitions)
        .groupByKey(max(partitions.values(), default=0) + 1, lambda key: partitions[key])
    )
    leaks = classes.mapPartitions(audit_classes).collect()
    cleaning = masks.with_decisions(leaks)
    tasks = context.parallelize(recipe.tasks, len(recipe.tasks))
    probes = {}
    for task, (scores, mask_leaks) in tasks.map(
        lambda task: (task, probe(task, shared.value[task], cleaning))
    ).collect():
        probes[task] = scores
        leaks += mask_leaks
    shared.destroy()
    return sorted(leaks, key=lambda leak: (leak["task"], leak["label"], -leak["score"], leak["phrase"])), probes


def run(tables: Tables, recipe: Recipe, masks: Masks) -> tuple[list[Row], dict[str, Any]]:
    with (
        task_progress(tables.spark, "leaks"),
        persist(class_samples(tables.read("articles"), tables.read("assignments"), recipe)) as samples,
    ):
        return audit(samples, recipe, masks)


def _partition_of_each(classes: list[Class], cores: int) -> dict[Class, int]:
    """A partition keeps to one task, whose background takes hundreds of megabytes."""
    partitions: dict[Class, int] = {}
    for _, alike in groupby(classes, key=lambda pair: pair[0]):
        own, first = list(alike), max(partitions.values(), default=-1) + 1
        count = max(cores, math.ceil(len(own) / MAX_CLASSES_PER_PARTITION))
        partitions |= {pair: first + place % count for place, pair in enumerate(own)}
    return partitions
