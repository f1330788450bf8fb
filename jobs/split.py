"""`articles` and `assignments` to a dataset: one folder of Parquet for each split and subset."""

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from newsmill.hashing import fingerprint
from newsmill.lake import datasets
from newsmill.lake.schemas import SPLITS, SUBSETS
from newsmill.recipe.model import Recipe
from newsmill.spark.session import task_progress
from newsmill.spark.tables import ROWS_PER_FILE, Tables, kept, spark_path


def assigned_articles(articles: DataFrame, assignments: DataFrame) -> DataFrame:
    return articles.join(assignments.where(F.col("split").isNotNull()).drop("reason"), "id")


def content_version(rows: DataFrame) -> str:
    """Equal rows give an equal version, in any lake and any order."""
    # JSON names each field, so a value cannot move to a neighbouring null column unnoticed.
    row_hash = F.xxhash64(F.to_json(F.struct(*rows.columns)))
    return fingerprint(*rows.agg(F.count("*"), F.bit_xor(row_hash)).collect()[0])[:12]


def folder_rows(rows: DataFrame, name: str) -> DataFrame:
    belongs = F.col(name) if name in SUBSETS else F.col("split") == name
    return rows.where(belongs).drop("split", *SUBSETS)


def run(tables: Tables, recipe: Recipe) -> str:
    """Writes the dataset, unless it exists already, and returns its version."""
    lake, assignment = tables.lake, tables.lake.state.stages["assign"].summary
    # Sorted by id, which is a hash: the order is the same in every run, and as good as shuffled.
    articles = assigned_articles(tables.read("articles"), tables.read("assignments")).orderBy("id")
    with task_progress(tables.spark, "split"), kept(articles) as rows:
        version = content_version(rows)
        if datasets.is_written(lake, version):
            return version
        for name in (*SPLITS, *SUBSETS):
            folder = folder_rows(rows, name)
            folder = folder.coalesce(1) if assignment["rows"][name] <= ROWS_PER_FILE else folder
            writer = folder.sortWithinPartitions("id").write.option("maxRecordsPerFile", ROWS_PER_FILE)
            writer.parquet(spark_path(lake.path("datasets", version, name)), mode="overwrite")
    # Hadoop's markers and checksums trip up readers that take every file in a folder.
    lake.fs.invalidate_cache()
    for path in lake.fs.find(lake.path("datasets", version)):
        if not path.endswith(".parquet"):
            lake.fs.rm_file(path)
    datasets.write_card(lake, version, recipe, assignment)
    return version
