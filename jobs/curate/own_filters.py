"""The user's own filters, `filters.reject`: conditions in Spark SQL, and Python functions."""

import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from pathlib import Path
from types import ModuleType

import pyarrow as pa
from pyspark import cloudpickle
from pyspark.errors import AnalysisException
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from newsmill.errors import NewsmillError
from newsmill.hashing import fingerprint
from newsmill.lake import schemas
from newsmill.recipe.filters import OwnFilter, PythonFilter
from newsmill.rows import Row
from newsmill.spark.tables import broadcast_if_small, checkpoint, spark_schema

Check = Callable[[Row], object]
VERDICTS = pa.schema({"id": pa.string(), "own_reason": pa.string()})


def with_own_verdicts(judged: DataFrame, filters: Mapping[str, OwnFilter], functions: Mapping[str, bytes]) -> DataFrame:
    """Gives a `stage` and a `reason` to pages that have passed so far. The first filter that holds gives the reason.

    `functions` are those handed to `Pipeline`, pickled and by their reasons.
    """
    if not filters:
        return judged
    passed = judged.where(F.col("reason").isNull() & ~F.col("as_is")).select(schemas.PAGES.names)
    conditions = {
        reason: _condition(passed, reason, entry) for reason, entry in filters.items() if isinstance(entry, str)
    }
    if len(conditions) == len(filters):
        first_reason = F.coalesce(*(F.when(holds, F.lit(reason)) for reason, holds in conditions.items()))
        verdicts = passed.select("id", first_reason.alias("own_reason"))
    else:
        verdicts = _verdicts_in_python(passed, filters, conditions, functions)
    # Computed once: a filter may be slow, and one that is random must not put a page in two tables.
    rejected = verdicts.transform(checkpoint).where(F.col("own_reason").isNotNull())
    return (
        judged.join(broadcast_if_small(rejected, rejected.count()), "id", "left")
        .withColumn("stage", F.coalesce("stage", F.when(F.col("own_reason").isNotNull(), "filter")))
        .withColumn("reason", F.coalesce("reason", "own_reason"))
        .drop("own_reason")
    )


def _condition(pages: DataFrame, reason: str, sql: str) -> Column:
    try:
        # Spark checks the names and the type here, without reading anything.
        pages.where(F.expr(sql))
    except AnalysisException as error:
        cause = str(error).strip().splitlines()[0]
        raise NewsmillError(f"The filter {reason} is no condition on the columns of `pages`: {cause}") from error
    return F.expr(sql)


def _verdicts_in_python(
    pages: DataFrame, filters: Mapping[str, OwnFilter], conditions: Mapping[str, Column], functions: Mapping[str, bytes]
) -> DataFrame:
    """The conditions are evaluated by Spark and sent along, so that all filters count in their own order."""
    loaders = {
        reason: _loader(reason, entry, functions)
        for reason, entry in filters.items()
        if isinstance(entry, PythonFilter)
    }
    reasons = list(filters)

    def judge(parts: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        checks = {reason: load() for reason, load in loaders.items()}
        for part in parts:
            found = [_first_reason(page, reasons, checks) for page in part.to_pylist(maps_as_pydicts="strict")]
            yield pa.record_batch([part["id"], found], schema=VERDICTS)

    holding = F.array(*(F.when(holds, F.lit(reason)) for reason, holds in conditions.items())).cast("array<string>")
    return pages.withColumn("holding_conditions", holding).mapInArrow(judge, spark_schema(VERDICTS))


def _first_reason(page: Row, reasons: list[str], checks: Mapping[str, Check]) -> str | None:
    holding = page.pop("holding_conditions")
    for reason in reasons:
        try:
            if checks[reason](dict(page)) if reason in checks else reason in holding:
                return reason
        except Exception as error:
            raise NewsmillError(f"The filter {reason} failed on the page {page['id']}: {error!r}") from error
    return None


def _loader(reason: str, entry: PythonFilter, functions: Mapping[str, bytes]) -> Callable[[], Check]:
    """What an executor calls to get the function. It carries the code, so the executor needs no file."""
    if not entry.file:
        if reason not in functions:
            raise NewsmillError(
                f"The filter {reason} is the Python function {entry.function}, which a lake cannot keep. "
                f"Hand it to `Pipeline` again, name its file, or drop it with --set filters.reject.{reason}=null."
            )
        pickled = functions[reason]
        return lambda: cloudpickle.loads(pickled)
    file, name = entry.file, entry.function
    try:
        source = Path(file).read_bytes()
        # Once here, so that a fault in the file is named before any task starts.
        _function_in(source, file, name)
    except Exception as error:
        raise NewsmillError(f"The filter {reason} cannot load {name} from {file}: {error!r}") from error
    return lambda: _function_in(source, file, name)


@cache
def _function_in(source: bytes, file: str, name: str) -> Check:
    module = ModuleType(f"newsmill_filters_{fingerprint(source)[:8]}")
    module.__file__ = file
    # Dataclasses, among others, look their module up by name.
    sys.modules[module.__name__] = module
    exec(compile(source, file, "exec"), vars(module))
    function: Check = getattr(module, name)
    return function
