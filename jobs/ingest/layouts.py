"""Learns layouts from a sample of each site's pages, which are read again from their archives."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from newsmill.io.files import is_http, open_binary
from newsmill.jobs.crawl.choose import LOCATION, segment_of
from newsmill.recipe.model import Recipe
from newsmill.spark.sampling import about_so_many_of_each
from newsmill.spark.session import task_progress
from newsmill.spark.tables import Tables
from newsmill.udfs.extraction.extractor import Extractor
from newsmill.udfs.layouts.learning import MIN_PAGES, Learnt, learn_layouts
from newsmill.udfs.layouts.readings import Reading
from newsmill.udfs.limits import UnusablePageError
from newsmill.udfs.warc.inputs import read_input

PAGES_PER_YEAR, PAGES_PER_SITE = 100, 400
"""Their trees take about 400 MB."""
SITES_PER_TASK = 10
READ_WITHOUT_RULES = ("not_article", "no_content", "paywall", "live_blog")


def learn(tables: Tables, recipe: Recipe) -> dict[str, list[Learnt]]:
    """The layouts of each source that has pages which no rule reads."""
    with task_progress(tables.spark, "learn"):
        sample, groups = about_so_many_of_each(_unruled_pages(tables), ["source", "year"], PAGES_PER_YEAR)
        tasks = max(2 * tables.spark.sparkContext.defaultParallelism, groups // SITES_PER_TASK)
        sites = sample.rdd.groupBy(lambda page: page.source, tasks)
        return dict(sorted(sites.mapValues(partial(_of_one_site, recipe=recipe)).collect()))


def _unruled_pages(tables: Tables) -> DataFrame:
    """With the file and offset at which this lake has each."""
    pages = tables.read("pages").where(F.col("warc_file").isNotNull() & F.col("source").isNotNull())
    pages = pages.where((F.col("rule") == "generic") | F.col("problem").isin(*READ_WITHOUT_RULES))
    offset = F.col("warc_offset")
    if "fetches" in tables.lake.versions():
        downloads = tables.read("fetches").select("segment", *LOCATION, "segment_offset")
        pages = pages.withColumn("segment", segment_of("input_file")).join(downloads, ["segment", *LOCATION], "left")
        offset = F.coalesce("segment_offset", offset)
    name = F.col("input_file")
    path = F.when(name.rlike("^/|://"), name).otherwise(F.concat(F.lit(f"{tables.lake.location}/"), name))
    year = F.coalesce(F.year("captured_at"), F.lit(0))
    return pages.select("id", "source", year.alias("year"), path.alias("path"), offset.alias("offset"))


def _of_one_site(pages: Iterable[Any], recipe: Recipe) -> list[Learnt]:
    # An id is a hash, so this order is as good as random, and the same for the same pages.
    chosen = sorted(pages, key=lambda page: page.id)[:PAGES_PER_SITE]
    return learn_layouts(list(_read_again(chosen, Extractor(recipe)))) if len(chosen) >= MIN_PAGES else []


def _read_again(pages: Iterable[Any], extractor: Extractor) -> Iterator[Reading]:
    """A page is passed over if its archive is gone, or was streamed and never stored."""
    for page in (page for page in pages if not is_http(page.path)):
        with suppress(FileNotFoundError, UnusablePageError), open_binary(page.path) as file:
            captures = read_input(file, page.path, bool, Counter(), page.offset or 0, (page.offset or 0) + 1)
            if (capture := next(captures, None)) and not capture.problem:
                yield Reading.of(capture, extractor)
