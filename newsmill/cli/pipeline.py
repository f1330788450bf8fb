"""Runs the stages that are out of date, each after those it needs. Spark starts only if one of them has work."""

import importlib.util
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from newsmill.commoncrawl.catalogue import LISTING_SUFFIX, listed_files
from newsmill.commoncrawl.client import Client
from newsmill.errors import NewsmillError
from newsmill.files import STREAMED, InputFile, describe, find_archives
from newsmill.lake import datasets
from newsmill.lake.fetches import committed_segments
from newsmill.lake.freshness import is_current, stage_inputs
from newsmill.lake.lake import Lake
from newsmill.lake.remembered_recipe import choose_recipe
from newsmill.lake.runs import Outcome, Run, RunResult
from newsmill.lake.sources import UNFINISHED, ReadFile, read_files, reading_settings
from newsmill.lake.state import StageRecord
from newsmill.recipe.loading import SAMPLE_INPUT
from newsmill.recipe.model import Training

if TYPE_CHECKING:
    from newsmill.spark.tables import Tables
    from newsmill.udfs.imports.articles import ImportOptions

SMALL_PAGES = 10_000
SMALL_BYTES = 32 << 20


class Pipeline:
    def __init__(
        self, lake: Lake, recipe: str | None = None, overrides: Sequence[str] = (), one_off: Sequence[str] = ()
    ) -> None:
        self.lake = lake
        self.recipe, self._to_remember = choose_recipe(lake.state.recipe, recipe, overrides, one_off)

    def tables(self, incoming: Sequence[InputFile] = (), *, large: bool = False) -> "Tables":
        from newsmill.spark.session import start_spark
        from newsmill.spark.tables import Tables

        ingested = self.lake.state.stages.get("ingest")
        large |= bool(ingested and ingested.summary["pages"] >= SMALL_PAGES)
        large |= any(file.is_streamed for file in incoming) or sum(file.size for file in incoming) >= SMALL_BYTES
        s3 = self.lake.location.startswith("s3") or self.recipe.crawl.base_url.startswith("s3")
        return Tables(start_spark(self.recipe.spark, s3=s3, small=not large), self.lake)

    def ingest(self, inputs: Sequence[str] = ()) -> None:
        """Read the new or changed files among these and the downloads, and those whose settings have changed."""
        known = read_files(self.lake)
        segments = [path for path in committed_segments(self.lake) if path not in known]
        files = {file.path: file for file in [*self._named_archives(inputs), *find_archives(segments)]}
        if not files and not known:
            raise NewsmillError(
                "The lake has no pages. Give archives with --input, or use `newsmill fetch` or `newsmill import`."
            )
        for earlier, file in self._read_with_other_settings(known):
            if earlier.import_options:
                from newsmill.udfs.imports.articles import ImportOptions

                self._import(file, ImportOptions.model_validate_json(earlier.import_options))
            else:
                files[file.path] = file
        settings = reading_settings(self.recipe)
        if unread := [
            file for path, file in files.items() if not (path in known and known[path].is_current(file, settings))
        ]:
            from newsmill.jobs import ingest
            from newsmill.udfs.warc.framing import require_archives

            require_archives(unread)
            with self.writing():
                ingest.run(self.tables(unread), unread, self.recipe)
        self._remember_recipe()

    def import_file(self, location: str, options: "ImportOptions") -> None:
        if not (file := describe(location)):
            raise NewsmillError(f"There is no file {location}.")
        earlier = read_files(self.lake).get(file.path)
        if not (earlier and earlier.is_current(file, reading_settings(self.recipe, options.model_dump_json()))):
            self._import(file, options)
        self._remember_recipe()

    def curate(self) -> None:
        def work() -> None:
            from newsmill.jobs import curate

            self._publish("curate", curate.run(self.tables(), self.recipe), *curate.Curated._fields)

        self._if_outdated("curate", work)

    def split(self) -> str:
        """Returns the dataset's version."""

        def assign() -> None:
            from newsmill.jobs import assign

            summary = assign.run(self.tables(), self.recipe)
            if summary["note"]:
                print(summary["note"], file=sys.stderr)
            self._publish("assign", summary, "assignments")

        def write() -> None:
            from newsmill.jobs import split

            self._publish("split", {}, dataset=split.run(self.tables(), self.recipe))

        self.curate()
        if not self.lake.state.stages["curate"].summary["articles"]:
            raise NewsmillError("No page became an article, so there is nothing to split. `newsmill status` says why.")
        self._if_outdated("assign", assign)
        if self.lake.state.dataset and not datasets.is_written(self.lake, self.lake.state.dataset):
            self.lake.state.stages.pop("split", None)
        self._if_outdated("split", write)
        datasets.link_current(self.lake)
        assert self.lake.state.dataset
        return self.lake.state.dataset

    def baseline(self, task: str, text: str = "content") -> RunResult:
        def train(run: Run) -> Outcome:
            from newsmill.jobs import baseline

            return baseline.run(self.tables().spark, run, self.recipe.baseline)

        return self._trained("baseline", task, text, self.recipe.baseline.model_dump(), train)

    def finetune(self, task: str, settings: Training, text: str = "content", ranks: int = 1) -> RunResult:
        def train(run: Run) -> Outcome:
            from newsmill.training.finetune import finetune

            return finetune(self.lake.path("datasets", run.dataset), task, text, settings, ranks, run.path())

        if not all(map(importlib.util.find_spec, ("torch", "transformers"))):
            raise NewsmillError('Fine-tuning needs torch and transformers. In the checkout: pip install ".[train]"')
        identity = settings.model_dump() | {"ranks": ranks}
        if Path(settings.model).is_dir():
            identity["model_changed"] = max(
                (file.stat().st_mtime for file in Path(settings.model).iterdir()), default=0
            )
        return self._trained("finetune", task, text, identity, train)

    def _trained(
        self,
        kind: Literal["baseline", "finetune"],
        task: str,
        text: str,
        settings: dict[str, Any],
        train: Callable[[Run], Outcome],
    ) -> RunResult:
        run = Run(self.lake, kind, task, text, self.split(), settings)
        return run.stored_result() or run.finish(train(run))

    def _import(self, file: InputFile, options: "ImportOptions") -> None:
        from newsmill.jobs import import_articles

        with self.writing():
            import_articles.run(self.lake, lambda: self.tables([file]), file, options, self.recipe)

    def _read_with_other_settings(self, known: dict[str, ReadFile]) -> Iterator[tuple[ReadFile, InputFile]]:
        settings = {
            options: reading_settings(self.recipe, options)
            for options in {file.import_options for file in known.values()}
        }
        gone = []
        for earlier in known.values():
            if earlier.settings not in (settings[earlier.import_options], UNFINISHED):
                if file := InputFile.streamed(earlier.path) if earlier.stamp == STREAMED else describe(earlier.path):
                    yield earlier, file
                else:
                    gone.append(earlier.path)
        if gone:
            print(
                f"{len(gone)} files read with other settings are gone ({gone[0]}, ...). Their pages stay as they were.",
                file=sys.stderr,
            )

    def _named_archives(self, inputs: Sequence[str]) -> list[InputFile]:
        named = [self._sample() if entry == SAMPLE_INPUT else entry for entry in inputs]
        listings, client = [entry for entry in named if entry.endswith(LISTING_SUFFIX)], Client.alone(self.recipe.crawl)
        listed = [file for listing in listings for file in listed_files(client, listing)]
        return [*listed, *find_archives(entry for entry in named if entry not in listings)]

    def _sample(self) -> str:
        path = self.lake.path("raw", "synthetic-sample.warc.gz")
        if not self.lake.fs.exists(path):
            from newsmill.sample.crawl import sample_crawl

            self.lake.replace_file("raw/synthetic-sample.warc.gz", sample_crawl())
        return path

    def _if_outdated(self, stage: str, work: Callable[[], None]) -> None:
        if not is_current(stage, self.lake.state, self.recipe):
            with self.writing():
                work()

    def _publish(self, stage: str, summary: dict[str, Any], *tables: str, **changes: Any) -> None:
        record = StageRecord(inputs=stage_inputs(stage, self.lake.state, self.recipe), summary=summary)
        self.lake.publish(*tables, stages={stage: record}, **changes)

    @contextmanager
    def writing(self) -> Iterator[None]:
        with self.lake.writing():
            # Whatever this stage publishes carries the recipe that made it.
            self.lake.state.recipe = self._to_remember
            yield

    def _remember_recipe(self) -> None:
        if self.lake.state.recipe != self._to_remember:
            with self.writing():
                self.lake.publish()
