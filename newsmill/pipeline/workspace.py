"""What a stage works with during one call of the API: the lake, the recipe, Spark, and the stages already done."""

import pkgutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import TYPE_CHECKING, Any

from newsmill.errors import IncompleteDownloadError, NewsmillError
from newsmill.io.files import InputFile
from newsmill.lake.freshness import is_current, revision_of, stage_inputs
from newsmill.lake.lake import CHECKPOINTS, Lake
from newsmill.lake.migrations import upgrade
from newsmill.lake.remembered_recipe import choose_recipe
from newsmill.lake.state import StageRecord
from newsmill.recipe.overrides import section_of
from newsmill.rows import Result
from newsmill.spark.needs import needed_jars
from newsmill.stages import STAGES

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

    from newsmill.spark.tables import Tables

SMALL_PAGES = 10_000
SMALL_BYTES = 32 << 20
LONG_PAGES, LONG_ARCHIVE_BYTES = 300_000, 10 << 30
"""From about here on, Java's optimising compiler saves more time than the minute or more that it takes."""


class Workspace:
    def __init__(
        self,
        lake: Lake,
        recipe: str | None = None,
        overrides: Sequence[str] = (),
        one_off: Sequence[str] = (),
        *,
        functions: Mapping[str, bytes] | None = None,
        spark: "SparkSession | None" = None,
        quick_start: bool = False,
    ) -> None:
        """`one_off` are overrides that the lake does not remember. `functions` are the user's pickled filters."""
        self.lake, self.functions, self._may_be_brief = lake, functions or {}, quick_start
        self.recipe, self._to_remember = choose_recipe(lake.state.recipe, recipe, overrides, one_off)
        self.done: dict[str, Any] = {}
        """The stages that have been brought up to date, with what their jobs returned."""
        self._state_before, self._named_recipe, self._given_overrides = lake.state.model_copy(), recipe, overrides
        self._spark, self._tuning = spark, ExitStack()

    @property
    def recipe_origin(self) -> str:
        """The recipe's name, or the path of its file."""
        return self._to_remember.origin

    @property
    def overrides(self) -> list[str]:
        """The lasting ones in force: those that the lake remembers, and this call's."""
        return self._to_remember.overrides

    def bring_up_to_date(self, name: str, **options: Any) -> Any:
        """Runs the stage if it has work, after those that it needs. `options` go to its job."""
        if name in self.done:
            return self.done[name]
        stage, result = STAGES[name], None
        for earlier in stage.needs:
            self.bring_up_to_date(earlier)
        if stage.is_incremental:
            result = pkgutil.resolve_name(stage.job)(self, **options)
        elif not is_current(name, self.lake.state, self.recipe):
            self.redo(name)
        if stage.afterwards:
            pkgutil.resolve_name(stage.afterwards)(self)
        self.done[name] = result
        return result

    def redo(self, name: str) -> None:
        """Runs a stage that is not incremental, and publishes its tables with what they were made from."""
        with self.writing():
            summary = pkgutil.resolve_name(STAGES[name].job)(self)
            inputs = stage_inputs(name, self.lake.state.tables, self.recipe)
            record = StageRecord(inputs=inputs, summary=summary, code=revision_of(name))
            self.lake.publish(*STAGES[name].writes, stages={name: record})

    def summary_of(self, stage: str) -> Result:
        return self.lake.state.stages[stage].summary

    def expect_long_work(self) -> None:
        """For work that the lake's present size says nothing of. It counts only until Spark has started."""
        self._may_be_brief = False

    def tables(self, *, is_large: bool = False, others: Sequence[str] = ()) -> "Tables":
        """Starts Spark if it is not running, and sizes it for the lake, or for large work.

        `others` are any places outside the lake that Spark will read or write.
        """
        from newsmill.spark.session import start_spark
        from newsmill.spark.tables import Tables, spark_path
        from newsmill.spark.tuning import tuned

        is_small = not is_large and self._pages < SMALL_PAGES
        jars = needed_jars([self.lake.location, *others], self.recipe)
        spark = self._spark or start_spark(self.recipe.spark, jars=jars, quick_start=self._wants_quick_start)
        checkpoints = spark_path(self.lake.path(CHECKPOINTS)) if self.lake.is_writing else None
        self._tuning.close()
        self._tuning.enter_context(tuned(spark, is_small=is_small, checkpoint_folder=checkpoints))
        return Tables(spark, self.lake)

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Holds the lake's lease."""
        with self.lake.writing():
            upgrade(self.lake)
            # Whatever this stage publishes carries the recipe that made it, so that a killed command can be resumed.
            self.lake.state.recipe = self._to_remember
            yield

    def remember_recipe(self) -> None:
        if self.lake.state.recipe != self._to_remember:
            with self.writing():
                self.lake.publish()

    @contextmanager
    def opened(self) -> Iterator["Workspace"]:
        """For the length of one call. A failure takes the call's settings back, and Spark's is put in plain words."""
        try:
            with self._tuning:
                yield self
        except (IncompleteDownloadError, BrokenPipeError):
            # Like an interrupted call, this one is unfinished and not wrong, so its settings stay for the next.
            raise
        except Exception as error:
            if _follows_interruption(error):
                raise
            # The first failure, such as a full disk, is the one to report.
            with suppress(NewsmillError, OSError):
                self._forget_settings()
            if not type(error).__module__.startswith(("pyspark", "py4j")):
                raise
            from newsmill.spark.logs import explain_failure

            raise NewsmillError(explain_failure(error)) from error

    @property
    def _pages(self) -> int:
        return int(self.summary_of("ingest")["pages"]) if "ingest" in self.lake.state.stages else 0

    @property
    def _wants_quick_start(self) -> bool:
        # Spark ML's arithmetic is made for Java's optimising compiler.
        return self._may_be_brief and self._pages < LONG_PAGES and self.recipe.baseline.solver != "spark"

    def _forget_settings(self) -> None:
        """Has the lake remember the recipe that it had before this call.

        What decided a download stays, or else the next call would fetch other sites, or without the limit.
        """
        before, now = self._state_before, Lake(self.lake.location).state
        if now.number == before.number or now.recipe != self._to_remember:
            return
        downloading = [name for name, stage in STAGES.items() if stage.downloads]
        has_downloaded = any(now.stages.get(name) != before.stages.get(name) for name in downloading)
        deciding = STAGES["discover"].sections if has_downloaded else ()
        staying = [override for override in self._given_overrides if section_of(override) in deciding]
        named = self._named_recipe if has_downloaded or not before.recipe else None
        remembered = choose_recipe(before.recipe, named, staying)[1] if named or staying else before.recipe
        if remembered != now.recipe:
            with self.lake.writing():
                self.lake.publish(recipe=remembered)


def are_large(files: Sequence[InputFile]) -> bool:
    return _reach(files, SMALL_BYTES)


def take_long(archives: Sequence[InputFile]) -> bool:
    return _reach(archives, LONG_ARCHIVE_BYTES)


def _reach(files: Sequence[InputFile], size: int) -> bool:
    return any(file.is_streamed for file in files) or sum(file.size for file in files) >= size


def _follows_interruption(error: BaseException | None) -> bool:
    return error is not None and (isinstance(error, KeyboardInterrupt) or _follows_interruption(error.__context__))
