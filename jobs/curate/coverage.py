"""What the rules and the category map miss, for `status`."""

from itertools import islice
from typing import Any

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from newsmill.recipe.model import CategoryMap
from newsmill.udfs.labels.categories import CategoryMapper

FIELDS = ("headline", "brief", "authors", "category", "published", "keywords")
MAX_COVERAGE_ROWS = 200
MAX_UNMAPPED = 20


def field_coverage(pages: DataFrame) -> list[dict[str, Any]]:
    """For the largest sites and years: the share of pages that gave an article, and of those the share with each field.

    The year is the capture's, because a layout belongs to the time when the page was served.
    """
    gave_article = F.col("problem").isNull()
    shares = {"by_rules": F.coalesce(F.col("rule") != "generic", F.lit(False))} | {
        name: F.col(name).isNotNull() for name in FIELDS
    }
    rows = (
        pages.where(F.col("source").isNotNull() & ~F.col("problem").eqNullSafe("not_article_url"))
        .groupBy("source", F.coalesce(F.year("captured_at"), F.year(F.col("published").cast("date"))).alias("year"))
        .agg(
            F.count("*").alias("pages"),
            F.count_if(F.col("rule") == "generic").alias("unruled"),
            F.avg(gave_article.cast("int")).alias("extracted"),
            *(F.avg(F.when(gave_article, has.cast("int"))).alias(name) for name, has in shares.items()),
        )
        .orderBy(F.desc("pages"), "source", "year")
        .take(MAX_COVERAGE_ROWS)
    )
    return [row.asDict() for row in sorted(rows, key=lambda row: (row.source, row.year or 0))]


def unmapped_categories(articles: DataFrame, category_map: CategoryMap | None) -> list[dict[str, Any]]:
    if not category_map:
        return []
    mapper = CategoryMapper(category_map)
    counts = articles.groupBy("category_raw").count().dropna().orderBy(F.desc("count"), "category_raw").take(10_000)
    return list(islice((row.asDict() for row in counts if not mapper.knows(row.category_raw)), MAX_UNMAPPED))
