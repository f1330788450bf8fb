"""Runs Spark tasks under the driver's request budget."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from pyspark.sql import SparkSession

from newsmill.commoncrawl.budget import Budget, StoppedError
from newsmill.commoncrawl.calls import Address, serving
from newsmill.recipe.model import Crawl


@contextmanager
def shared_budget(
    spark: SparkSession, budget: Budget, settings: Crawl, **functions: Callable[..., object]
) -> Iterator[Address]:
    """Listens where the Spark driver does, which on a laptop is loopback."""
    host = (
        "127.0.0.1" if str(spark.sparkContext.master).startswith("local") else spark.conf.get("spark.driver.host") or ""
    )
    bind_host = spark.conf.get("spark.driver.bindAddress", None) or host
    with serving(bind_host, host, budget, settings.driver_port, **functions) as address:
        try:
            yield address
        except Exception as error:
            # Tasks fail when the budget stops them; its reason says more than Spark's account of that.
            if budget.stop_reason:
                raise StoppedError(budget.stop_reason) from error
            raise
