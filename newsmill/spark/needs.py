"""Which optional jars a command needs. This file does not import pyspark."""

from collections.abc import Iterable

from newsmill.io.files import is_s3
from newsmill.recipe.model import Recipe


def needed_jars(locations: Iterable[str], recipe: Recipe | None = None) -> list[str]:
    """`locations` are those that Spark itself may read or write."""
    needs = []
    if any(map(is_s3, locations)) or (recipe and is_s3(recipe.crawl.base_url)):
        needs.append("s3")
    if recipe and recipe.baseline.tokenizer == "spark-nlp":
        needs.append("spark-nlp")
    return needs
