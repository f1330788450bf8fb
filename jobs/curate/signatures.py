"""MinHash signatures by the hash of a text, computed once and kept in the `signatures` table."""

from collections.abc import Callable, Iterable, Iterator

import pyarrow as pa
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from newsmill.lake import schemas
from newsmill.spark.tables import Tables, broadcast_if_small, checkpoint, spark_schema
from newsmill.udfs.dedup.shingles import sign

Signer = Callable[[DataFrame, DataFrame], DataFrame]
"""Given pages, and the `id`, `input_file` and `content_hash` of each, returns at least their signatures."""


def text_hash(name: str) -> Column:
    """Null for a missing text. How a text is broken into lines does not count."""
    return F.when(F.col(name).isNotNull(), F.xxhash64(F.replace(name, F.lit("\n"), F.lit(" "))))


def computed_signatures(pages: DataFrame, _hashes: DataFrame) -> DataFrame:
    def sign_each(parts: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for part in parts:
            signed = sign(part["content"].to_pylist())
            yield pa.record_batch([part["content_hash"], *signed], schemas.SIGNATURES)

    texts = pages.select(text_hash("content").alias("content_hash"), "content")
    return texts.mapInArrow(sign_each, spark_schema(schemas.SIGNATURES)).dropDuplicates(["content_hash"])


def stored_signatures(tables: Tables, pages: DataFrame, hashes: DataFrame, *, reuse: bool) -> DataFrame:
    """Adds the signatures that the table lacks, and returns all of it. Another release's must not be reused."""
    stored = tables.read("signatures") if reuse and "signatures" in tables.lake.versions() else None
    if stored is None or stored.columns != schemas.SIGNATURES.names:
        tables.overwrite("signatures", computed_signatures(pages, hashes))
        return tables.read("signatures")
    unsigned = hashes.join(stored, "content_hash", "left_anti").select("id", "input_file").transform(checkpoint)
    count, first, last = unsigned.agg(F.count("*"), F.min("input_file"), F.max("input_file")).collect()[0]
    if count:
        # New files tend to sort together, and Parquet's statistics then skip the text of all the others.
        nearby = pages.where(F.col("input_file").between(first, last) | F.col("input_file").isNull())
        new = computed_signatures(nearby.join(broadcast_if_small(unsigned.select("id"), count), "id"), hashes)
        tables.append("signatures", new, schemas.SIGNATURES)
    return tables.read("signatures")
