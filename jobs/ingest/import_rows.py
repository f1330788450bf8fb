"""The rows of imported files as rows of `pages`. The driver only reads them, since executors may not see the files."""

import pickle
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from functools import cache

import pyarrow as pa
from pyspark import SparkFiles
from pyspark.sql import DataFrame

from newsmill.io.batching import batches
from newsmill.io.files import InputFile
from newsmill.jobs.functions import ship_language_model
from newsmill.lake import schemas
from newsmill.lake.lake import STAGED_ROWS, STAGING, Lake
from newsmill.recipe.model import Recipe
from newsmill.rows import Row
from newsmill.spark.tables import Tables, read_parquet, spark_path, spark_schema
from newsmill.udfs.imported_articles import Converter, ImportOptions, finish_row, read_values
from newsmill.udfs.pages import Measurer

Imports = Mapping[InputFile, ImportOptions]
# Pickled, because one column of a file may hold values of several types.
AS_READ = pa.schema({"position": pa.int64(), "file_number": pa.int32(), "place": pa.string(), "values": pa.binary()})
CONVERTED = schemas.PAGES.append(pa.field("position", pa.int64()))
ROWS_CHECKED_EARLY = 200
"""A wrong column or form of date shows in a file's first rows, and is then named without waiting for Spark."""


def stage(lake: Lake, imports: Imports, recipe: Recipe) -> Counter[InputFile]:
    """Copies the rows to where Spark's tasks can get them, and returns how many each file has."""
    counts = Counter[InputFile]()

    def rows() -> Iterator[Row]:
        position = 0
        for number, (file, options) in enumerate(imports.items()):
            convert = Converter(file.path, options, recipe)
            for place, values in read_values(file.path, options):
                if counts[file] < ROWS_CHECKED_EARLY:
                    convert(place, values)
                counts[file] += 1
                position += 1
                yield {"position": position, "file_number": number, "place": place, "values": pickle.dumps(values)}

    lake.stage_rows(batches(rows(), AS_READ), AS_READ)
    return counts


def converted(tables: Tables, imports: Imports, recipe: Recipe) -> DataFrame:
    """The staged rows, normalised and measured, each with its `position`. Their `id` is still the file's."""
    spark, lake = tables.spark, tables.lake
    files = [(file.path, lake.stored_name(file.path), options) for file, options in imports.items()]
    model = None if all(options.as_is for options in imports.values()) else ship_language_model(spark)

    def rows(parts: Iterable[pa.RecordBatch]) -> Iterator[Row]:
        measure = Measurer(SparkFiles.get(model), recipe.text.tokenizer) if model else None
        converter_for = cache(lambda number: Converter(files[number][0], files[number][2], recipe))
        for staged in (row for part in parts for row in part.to_pylist()):
            _, input_file, options = files[staged["file_number"]]
            row = converter_for(staged["file_number"])(staged["place"], pickle.loads(staged["values"]))
            row |= {"input_file": input_file, "position": staged["position"]}
            yield finish_row(row, None if options.as_is else measure, recipe.text.unicode_form)

    # As Parquet, from which the ids are worked out without reading the text.
    folder = lake.path(STAGING, "converted")
    as_read = read_parquet(spark, AS_READ, lake.path(STAGED_ROWS))
    as_pages = as_read.mapInArrow(lambda parts: batches(rows(parts), CONVERTED), spark_schema(CONVERTED))
    as_pages.write.parquet(spark_path(folder))
    return read_parquet(spark, CONVERTED, folder)
