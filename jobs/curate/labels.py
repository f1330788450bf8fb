"""Pages that stay, as rows of `articles`: with category, authors, gender, weekday and the recipe's task columns."""

from collections.abc import Collection, Iterable
from typing import Any

from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F

from newsmill.errors import NewsmillError
from newsmill.lake import schemas
from newsmill.recipe.model import LABELS, Recipe
from newsmill.spark.tables import broadcast_if_small, checkpoint
from newsmill.udfs.labels.labeller import Labeller

INFERRED_TYPE = "category string, authors array<string>, gender string"
INFERRED_BYTES = 200


def with_labels(pages: DataFrame, recipe: Recipe) -> DataFrame:
    """Rows imported as they are keep the file's labels, and a manifest's labels outrank all others."""
    inferred = _inferred(pages, recipe)
    keeps_labels = F.col("as_is") & F.col("labels").isNull()
    from_date, given = F.date_format(F.col("published").cast("date"), "EEEE"), F.col("weekday")
    columns = {
        "category_raw": F.col("category"),
        "authors_raw": F.col("authors"),
        "category": F.when(keeps_labels, F.col("category")).otherwise(F.col("inferred.category")),
        "authors": F.when(keeps_labels, F.col("authors")).otherwise(F.col("inferred.authors")),
        "gender": F.when(keeps_labels, F.col("gender")).otherwise(F.coalesce("gender", "inferred.gender")),
        "weekday": F.when(keeps_labels, F.coalesce(given, from_date)).otherwise(F.coalesce(from_date, given)),
    }
    extra = schemas.extra_columns(recipe.tasks)
    return (
        pages.join(inferred, "id", "left")
        .withColumns(columns | {name: _other_column(pages, name) for name in extra})
        .withColumns({label: _as_listed(label) for label in LABELS})
        .select(*schemas.ARTICLES.names, *extra)
    )


def label_of(task: str) -> Column:
    """A label is one string, also where the column holds a list."""
    return F.when(F.col(task).isNotNull(), F.concat_ws(", ", task))


def labels_by_task(tasks: Iterable[str]) -> Column:
    return F.create_map(*(part for task in tasks for part in (F.lit(task), label_of(task))))


def require_columns(pages: DataFrame, recipe: Recipe, in_label_files: Collection[str]) -> None:
    for name in schemas.extra_columns(recipe.tasks):
        if name not in in_label_files and pages.where(_other_column(pages, name).isNotNull()).isEmpty():
            raise NewsmillError(
                f"The task {name!r} is no column of `articles`, `pages`, an imported file or `labels.files`. "
                "Correct `tasks`."
            )


def _inferred(pages: DataFrame, recipe: Recipe) -> DataFrame:
    """Worked out on the short columns alone, so that the text never passes through Python or the windows."""
    labeller = Labeller(recipe)

    def infer(category: Any, breadcrumbs: Any, url: Any, bylines: Any, language: Any) -> tuple[object, ...]:
        breadcrumbs, bylines = (None if values is None else list(values) for values in (breadcrumbs, bylines))
        return labeller.category(category, breadcrumbs, url), *labeller.authors_and_gender(bylines, language)

    language = F.coalesce(F.lit(recipe.language), F.col("language"))
    labels = F.udf(infer, INFERRED_TYPE, useArrow=True)("category", "breadcrumbs", "url", "authors", language)
    rows = (
        pages.where(~F.col("as_is") | F.col("labels").isNotNull())
        .select("id", labels.alias("inferred"))
        .transform(checkpoint)
    )

    # "SPORT" and "Sport" are one class, under its most frequent spelling.
    spellings = rows.groupBy(F.col("inferred.category").alias("spelling")).count()
    alike = Window.partitionBy(F.lower("spelling"))
    usual = F.min_by("spelling", F.struct(-F.col("count"), "spelling")).over(alike)
    classes = spellings.select(
        "spelling", F.when(F.sum("count").over(alike) >= recipe.labels.min_category_size, usual).alias("class")
    )
    classified = rows.join(classes, F.col("inferred.category") == F.col("spelling"), "left").select(
        "id", F.col("inferred").withField("category", F.col("class")).alias("inferred")
    )
    return broadcast_if_small(classified, rows.count(), INFERRED_BYTES)


def _other_column(pages: DataFrame, name: str) -> Column:
    """An imported file's own column goes before one of `pages` with the same name."""
    ours = [F.col(name).cast("string")] if name in pages.columns else []
    return F.coalesce(F.try_element_at("other_columns", F.lit(name)), *ours)


def _as_listed(label: str) -> Column:
    return F.when(F.map_contains_key("labels", label), F.col("labels")[label]).otherwise(F.col(label))
