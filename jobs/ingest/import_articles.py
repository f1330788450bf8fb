"""Files of already extracted articles to `pages`.

The lake keeps every row of every imported file: one copy of each in `pages`, and further ones in `repeats`. Importing a
file again replaces that file's copies alone, so a row stays for as long as any file that brought it holds it.
"""

from collections import Counter
from collections.abc import Callable

from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F

from newsmill.io.files import describe
from newsmill.jobs.ingest.import_ids import with_ids
from newsmill.jobs.ingest.import_rows import Imports, converted, stage
from newsmill.jobs.ingest.pages import published_rows
from newsmill.lake import schemas
from newsmill.lake.lake import STAGING, Lake
from newsmill.lake.sources import ReadFile, publish_pages, read_files, reading_settings
from newsmill.recipe.model import Recipe
from newsmill.spark.session import task_progress
from newsmill.spark.tables import Tables, broadcast_if_small, checkpoint

TABLES = ("pages", "repeats")
COPY = ["id", "input_file"]


def plan_moves(new: DataFrame, stored: DataFrame, gone: list[str]) -> DataFrame:
    """For each copy of an affected row: the table that it is in (`origin`), and the one it belongs in (`target`).

    A new copy has no origin, and one that leaves has no target.
    """
    affected = new.select("id").union(stored.where("is_leaving").select("id"))
    copies = new.withColumn("is_leaving", F.lit(False)).unionByName(
        stored.select(*COPY, "origin", "is_leaving").join(affected, "id", "left_semi"), allowMissingColumns=True
    )
    same_row = Window.partitionBy("id")
    copies = copies.withColumn("holder", F.max(F.when(F.col("origin") == "pages", F.col("input_file"))).over(same_row))
    # A file that is gone cannot follow later changes of the recipe, so another file's copy goes before its own.
    precedence = (
        F.col("is_leaving"),
        F.col("input_file").isin(gone),
        ~F.col("input_file").eqNullSafe(F.col("holder")),
        F.col("position"),
        F.col("input_file"),
    )
    is_first = F.row_number().over(same_row.orderBy(*precedence)) == 1
    target = F.when(~F.col("is_leaving"), F.when(is_first, "pages").otherwise("repeats"))
    return copies.select(*COPY, "position", "origin", target.alias("target"))


def with_same_rows(earlier: DataFrame, new: DataFrame) -> list[str]:
    """The files of `earlier` that have exactly the rows of a file of `new`."""
    digests = F.sum(F.xxhash64("digest").cast("decimal(38, 0)")).alias("digests")
    old_files, new_files = (rows.groupBy("input_file").agg(digests) for rows in (earlier, new))
    return [file.input_file for file in old_files.join(new_files, "digests", "left_semi").collect()]


def run(lake: Lake, open_tables: Callable[[], Tables], imports: Imports, recipe: Recipe) -> None:
    """Spark starts only once every file has proved readable."""
    try:
        counts = stage(lake, imports, recipe)
        tables = open_tables()
        with task_progress(tables.spark, "import"):
            renamed = _store(tables, converted(tables, imports, recipe), imports, set(counts.values()))
    finally:
        lake.remove(STAGING)
    read = []
    for file, options in imports.items():
        described = options.model_dump_json()
        settings = reading_settings(recipe, described)
        read.append(ReadFile(**vars(file), import_options=described, settings=settings, records=counts[file]))
    publish_pages(lake, read, forgotten=renamed, with_repeats=True)


def _store(tables: Tables, staged: DataFrame, imports: Imports, row_counts: set[int]) -> list[str]:
    """Writes the staged rows to the two tables. Returns the earlier files that turned out to be renamed."""
    lake = tables.lake
    earlier_imports = (file for file in read_files(lake).values() if file.import_options)
    gone = {lake.stored_name(file.path): file for file in earlier_imports if not describe(file.path)}
    pages, repeats = (published_rows(tables, name).withColumn("origin", F.lit(name)) for name in TABLES)
    stored = pages.where(F.col("warc_file").isNull()).unionByName(repeats)

    # A renamed file's earlier copies leave, or they would hold back the rows that are later taken out of it.
    maybe_renamed = [name for name, file in gone.items() if file.records in row_counts]
    renamed = with_same_rows(stored.where(F.col("input_file").isin(maybe_renamed)), staged) if maybe_renamed else []
    leaving = [*renamed, *(lake.stored_name(file.path) for file in imports)]
    stored = stored.withColumn("is_leaving", F.col("input_file").isin(leaving))

    moves = plan_moves(with_ids(staged, stored), stored, list(gone)).transform(checkpoint)
    routes = Counter(
        {(origin, target): count for origin, target, count in moves.groupBy("origin", "target").count().collect()}
    )
    for name, other in (TABLES, TABLES[::-1]):
        arriving = moves.where(F.col("target") == name)
        if routes[name, None] or routes[name, other]:
            tables.delete(name, moves.where((F.col("origin") == name) & ~F.col("target").eqNullSafe(name)).select(COPY))
        if routes[other, name]:
            moved = stored.join(arriving.where(F.col("origin") == other).select(COPY), COPY, "left_semi")
            tables.append(name, moved, schemas.PAGES)
        if count := routes[None, name]:
            rows = staged.drop("id").join(broadcast_if_small(arriving.select("position", "id"), count), "position")
            tables.append(name, rows, schemas.PAGES)
    return [gone[name].path for name in renamed]
