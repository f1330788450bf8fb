"""MinHash signatures by the hash of a text, computed once and kept in the `signatures` table."""

from collections.abc import Iterable, Iterator

import pyarrow as pa
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from newsmill.lake import schemas
from newsmill.spark.tables import Tables, small_side, spark_schema
from newsmill.udfs.shingles import bucket_keys


def text_hash(name: str) -> Column:
    """Null for a missing text. How a text is broken into lines does not count."""
    return F.when(F.col(name).isNotNull(), F.xxhash64(F.replace(name, F.lit("\n"), F.lit(" "))))


def computed_signatures(pages: DataFrame) -> DataFrame:
    def sign(parts: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for part in parts:
            yield pa.record_batch([part["content_hash"], bucket_keys(part["content"].to_pylist())], schemas.SIGNATURES)

    texts = pages.select(text_hash("content").alias("content_hash"), "content")
    return texts.mapInArrow(sign, spark_schema(schemas.SIGNATURES)).dropDuplicates(["content_hash"])


def stored_signatures(tables: Tables, pages: DataFrame) -> DataFrame:
    """Adds the signatures that the table lacks, and returns all of it."""
    if "signatures" in tables.lake.versions():
        known = tables.read("signatures").select("content_hash")
        pages = pages.join(small_side(known, known.count()), text_hash("content") == known.content_hash, "left_anti")
    tables.append("signatures", computed_signatures(pages), schemas.SIGNATURES)
    return tables.read("signatures")
