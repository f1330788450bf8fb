"""`pages` to `articles`, `rejects` and `duplicates`. Every page ends in exactly one of the first two."""

from typing import Any, NamedTuple, get_args

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from newsmill.jobs.duplicates import find_duplicates
from newsmill.jobs.filters import with_verdict
from newsmill.jobs.pages import with_manifest
from newsmill.lake import schemas
from newsmill.recipe.model import Recipe, Task, Text
from newsmill.spark.session import task_progress
from newsmill.spark.tables import Tables

TABLES = {"articles": schemas.ARTICLES, "rejects": schemas.REJECTS, "duplicates": schemas.DUPLICATES}


class Curated(NamedTuple):
    articles: DataFrame
    rejects: DataFrame
    duplicates: DataFrame


def curate(pages: DataFrame, recipe: Recipe) -> Curated:
    judged = with_verdict(pages, recipe)
    passed = with_text_style(judged.where(F.col("reason").isNull()), recipe.text)
    duplicates = find_duplicates(passed.where(~F.col("as_is")), recipe.dedup.min_similarity).localCheckpoint()
    as_duplicate = duplicates.select(
        "id", F.lit("dedup").alias("stage"), F.concat(F.lit("duplicate_"), "kind").alias("reason")
    )
    rejects = (
        judged.where(F.col("reason").isNotNull())
        .select(schemas.REJECTS.names)
        .unionByName(pages.select("id", "url").join(as_duplicate, "id"))
    )
    articles = with_labels(passed.join(duplicates, "id", "left_anti")).select(schemas.ARTICLES.names)
    return Curated(articles, rejects, duplicates)


def with_text_style(pages: DataFrame, style: Text) -> DataFrame:
    if not style.keep_paragraphs:
        pages = pages.withColumn("content", F.translate("content", "\n", " "))
    if style.tidy_headlines:
        pages = pages.withColumns({name: _tidied(name) for name in ("headline", "brief")})
    return pages


def with_labels(pages: DataFrame) -> DataFrame:
    from_date, given = F.date_format(F.col("published").cast("date"), "EEEE"), F.col("weekday")
    weekday = F.when(F.col("as_is"), F.coalesce(given, from_date)).otherwise(F.coalesce(from_date, given))
    labelled = pages.withColumns(
        {"category_raw": F.col("category"), "authors_raw": F.col("authors"), "weekday": weekday}
    )
    return labelled.withColumns({task: _as_listed(task) for task in get_args(Task)})


def run(tables: Tables, recipe: Recipe) -> dict[str, Any]:
    """Writes the three tables and returns their funnel."""
    with task_progress(tables.spark, "curate"):
        curated = curate(with_manifest(tables), recipe)
        rejects = curated.rejects.localCheckpoint()
        for name, rows in curated._replace(rejects=rejects)._asdict().items():
            tables.overwrite(name, rows, TABLES[name])
        reasons = rejects.groupBy("stage", "reason").count().orderBy(F.desc("count"), "reason").collect()
        return {"rejects": [row.asDict() for row in reasons], "articles": tables.read_latest("articles").count()}


def _as_listed(task: str) -> Column:
    """A manifest's label stands, even a null one."""
    return F.when(F.map_contains_key("labels", task), F.col("labels")[task]).otherwise(F.col(task))


def _tidied(name: str) -> Column:
    """A capital first letter and no single final full stop."""
    capitalised = F.concat(F.upper(F.substring(name, 1, 1)), F.expr(f"substring({name}, 2)"))
    return F.regexp_replace(capitalised, r"(?<=[^.])\.$", "")
