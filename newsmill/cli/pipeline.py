"""Runs the stages that are out of date, each after those it needs. Spark starts only if one of them has work."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from newsmill.commoncrawl.catalogue import LISTING_SUFFIX, listed_files
from newsmill.commoncrawl.client import Client
from newsmill.errors import NewsmillError
from newsmill.files import STREAMED, InputFile, describe, find_archives
from newsmill.lake import datasets, decisions
from newsmill.lake.fetches import committed_segments
from newsmill.lake.freshness import audit_inputs, is_current, stage_inputs
from newsmill.lake.lake import Lake
from newsmill.lake.remembered_recipe import choose_recipe
from newsmill.lake.schemas import SPLITS
from newsmill.lake.sources import UNFINISHED, ReadFile, read_files, reading_settings
from newsmill.lake.state import StageRecord
from newsmill.masks import NAME_REASON, Masks, configured_masks
from newsmill.recipe.loading import SAMPLE_INPUT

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
        jars = ["s3"] * s3 + ["spark-nlp"] * (self.recipe.baseline.tokenizer == "spark-nlp")
        return Tables(start_spark(self.recipe.spark, jars=jars, small=not large), self.lake)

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

    def assign(self) -> None:
        def work() -> None:
            from newsmill.jobs import assign

            summary = assign.run(self.tables(), self.recipe)
            if summary["note"]:
                print(summary["note"], file=sys.stderr)
            self._publish("assign", summary, "assignments")

        self.curate()
        if not self.lake.state.stages["curate"].summary["articles"]:
            raise NewsmillError("No page became an article, so there is nothing to split. `newsmill status` says why.")
        self._if_outdated("assign", work)

    def leaks(self, apply: bool | None = None) -> None:
        """Audit afresh if the articles or the user's decisions have changed. `apply` stays as it was last set."""
        self.assign()
        decisions.take_edits(self.lake)
        own, earlier = decisions.user_decisions(self.lake), self.lake.state.stages.get("leaks")
        apply = self._applies_audit() if apply is None else apply
        inputs = audit_inputs(self.lake.state, self.recipe, sorted({(row["phrase"], row["action"]) for row in own}))
        is_audited = earlier and earlier.inputs == inputs
        if is_audited and apply == self._applies_audit() and self.lake.fs.exists(self.lake.path(decisions.FILE)):
            return
        with self.writing():
            if earlier and is_audited:
                proposals, probes = self.lake.read_rows("leaks"), earlier.summary["probes"]
            else:
                from newsmill.jobs import leaks

                # What the user masks is settled, like what the user keeps, and no template is grown around it.
                settled = (
                    row | {"action": "keep"} if row["action"] == "mask" and row["reason"] != NAME_REASON else row
                    for row in own
                )
                proposals, probes = leaks.run(self.tables(), self.recipe, self._names().with_decisions(settled))
            summary = {"applied": apply, "probes": probes, "assignment": self.lake.state.stages["assign"].inputs}
            decisions.publish_audit(self.lake, proposals, StageRecord(inputs=inputs, summary=summary))

    def lacks_audit(self) -> bool:
        """The recipe wants the audit applied, it is not, and there are rows for it to clean."""
        self.assign()
        return self.recipe.leaks.audit and not self._applies_audit() and self._has_maskable_rows()

    def split(self) -> str:
        """Returns the dataset's version."""

        def write() -> None:
            from newsmill.jobs import split

            masks = self._names().with_decisions(decisions.applied_decisions(self.lake))
            version = split.run(self.tables(), self.recipe, masks if self._has_maskable_rows() else Masks())
            self._publish("split", {}, dataset=version)

        self.assign()
        decisions.take_edits(self.lake)
        if self._applies_audit():
            self.leaks()
        if self.lake.state.dataset and not datasets.is_written(self.lake, self.lake.state.dataset):
            with self.writing():
                write()
        self._if_outdated("split", write)
        datasets.link_current(self.lake)
        assert self.lake.state.dataset
        return self.lake.state.dataset

    def _applies_audit(self) -> bool:
        return "leaks" in self.lake.state.stages and bool(self.lake.state.stages["leaks"].summary["applied"])

    def _has_maskable_rows(self) -> bool:
        assignment = self.lake.state.stages["assign"].summary
        return bool(assignment["as_is"] < sum(assignment["rows"][split] for split in SPLITS))

    def _names(self) -> Masks:
        assignment = self.lake.state.stages["assign"].summary
        return configured_masks(self.recipe, assignment["sites"], assignment["languages"])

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
