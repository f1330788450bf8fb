"""Runs the stages that are out of date, each after those it needs. Spark starts only if one of them has work."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from newsmill.cli.inputs import named_archives, outdated_files, unfinished_files
from newsmill.code_version import code_version
from newsmill.errors import NewsmillError
from newsmill.io.files import InputFile, describe, find_archives
from newsmill.lake import datasets, decisions
from newsmill.lake.fetches import committed_segments
from newsmill.lake.freshness import audit_inputs, has_same_code, is_current, stage_inputs
from newsmill.lake.lake import Lake
from newsmill.lake.migrations import upgrade
from newsmill.lake.remembered_recipe import choose_recipe
from newsmill.lake.schemas import SPLITS
from newsmill.lake.sources import ReadFile, read_files, reading_settings
from newsmill.lake.state import StageRecord
from newsmill.dataset.masks import NAME_REASON, Masks, configured_masks
from newsmill.recipe.overrides import section_of
from newsmill.spark.needs import needed_jars

if TYPE_CHECKING:
    from newsmill.spark.tables import Tables
    from newsmill.udfs.imported_articles import ImportOptions

SMALL_PAGES = 10_000
SMALL_BYTES = 32 << 20
DOWNLOAD_SECTIONS = ("crawl", "sites", "other_hosts")


class Pipeline:
    def __init__(
        self, lake: Lake, recipe: str | None = None, overrides: Sequence[str] = (), one_off: Sequence[str] = ()
    ) -> None:
        self.lake = lake
        self.recipe, self._to_remember = choose_recipe(lake.state.recipe, recipe, overrides, one_off)
        self._state_before, self._named_recipe, self._given_overrides = lake.state.model_copy(), recipe, overrides

    @property
    def overrides(self) -> list[str]:
        """The lasting ones in force: those that the lake remembers, and this command's."""
        return self._to_remember.overrides

    def tables(
        self, incoming: Sequence[InputFile] = (), *, large: bool = False, others: Sequence[str] = ()
    ) -> "Tables":
        """`others` are any places outside the lake that Spark will read or write."""
        from newsmill.spark.session import start_spark
        from newsmill.spark.tables import Tables

        ingested = self.lake.state.stages.get("ingest")
        large |= bool(ingested and ingested.summary["pages"] >= SMALL_PAGES)
        large |= any(file.is_streamed for file in incoming) or sum(file.size for file in incoming) >= SMALL_BYTES
        jars = needed_jars([self.lake.location, *others], self.recipe)
        return Tables(start_spark(self.recipe.spark, jars=jars, small=not large), self.lake)

    def ingest(self, inputs: Sequence[str] = (), *, retry: bool = False) -> None:
        """Read the new or changed files among these and the downloads, and those whose settings have changed.

        `retry` adds the files whose download broke off earlier.
        """
        upgrade(self.lake)
        known = read_files(self.lake)
        segments = [path for path in committed_segments(self.lake) if path not in known]
        files = {
            file.path: file for file in [*named_archives(self.lake, self.recipe, inputs), *find_archives(segments)]
        }
        if not files and not known:
            raise NewsmillError(
                "The lake has no pages. Give archives with --input, or use `newsmill fetch` or `newsmill import`."
            )
        unnamed = [file for path, file in known.items() if path not in files]
        outdated = outdated_files(unnamed, self.recipe)
        self._import(_with_earlier_options(outdated))
        files |= {file.path: file for earlier, file in outdated if not earlier.import_options}
        files |= {file.path: file for file in (unfinished_files(unnamed, self.recipe) if retry else ())}
        settings = reading_settings(self.recipe)
        if unread := [
            file for path, file in files.items() if not (path in known and known[path].is_current(file, settings))
        ]:
            from newsmill.jobs.ingest import archives as ingest
            from newsmill.udfs.warc.inputs import require_archives

            require_archives(unread)
            with self.writing():
                ingest.run(self.tables(unread), unread, self.recipe)
        self._remember_recipe()

    def import_files(self, locations: Sequence[str], options: "ImportOptions") -> None:
        """Earlier imports whose settings have changed are read with them, so that repeated rows are recognised."""
        from newsmill.io.tables.tabular import find_tables

        described = {path: describe(path) for path in find_tables(locations)}
        if empty := [path for path, file in described.items() if not file]:
            raise NewsmillError(f"The folder {empty[0]} is empty.")
        upgrade(self.lake)
        known, settings = read_files(self.lake), reading_settings(self.recipe, options.model_dump_json())
        others = [file for path, file in known.items() if file.import_options and path not in described]
        unread = {
            file: options
            for path, file in described.items()
            if file and not (path in known and known[path].is_current(file, settings))
        }
        self._import(_with_earlier_options(outdated_files(others, self.recipe)) | unread)
        self._remember_recipe()

    def forget_settings(self) -> None:
        """After a failure: have the lake remember the recipe that it had before this command.

        What decided a download stays, or else the next command would fetch other sites, or without the limit.
        """
        before, now = self._state_before, Lake(self.lake.location).state
        if now.number == before.number or now.recipe != self._to_remember:
            return
        has_downloaded = any(now.stages.get(stage) != before.stages.get(stage) for stage in ("discover", "fetch"))
        kept = [item for item in self._given_overrides if has_downloaded and section_of(item) in DOWNLOAD_SECTIONS]
        named = self._named_recipe if has_downloaded or not before.recipe else None
        remembered = choose_recipe(before.recipe, named, kept)[1] if named or kept else before.recipe
        if remembered != now.recipe:
            with self.lake.writing():
                self.lake.publish(recipe=remembered)

    def curate(self) -> None:
        def work() -> None:
            from newsmill.jobs.curate import curate

            summary = curate.run(self.tables(), self.recipe, reuse_signatures=has_same_code("curate", self.lake.state))
            self._publish("curate", summary, *curate.Curated._fields)

        self._if_outdated("curate", work)

    def assign(self) -> None:
        def work() -> None:
            from newsmill.jobs.dataset import assign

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
                from newsmill.jobs.dataset import leaks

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
            from newsmill.jobs.dataset import split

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

    def _import(self, imports: dict[InputFile, "ImportOptions"]) -> None:
        if imports:
            from newsmill.jobs.ingest import import_articles

            with self.writing():
                import_articles.run(self.lake, lambda: self.tables(list(imports)), imports, self.recipe)

    def _if_outdated(self, stage: str, work: Callable[[], None]) -> None:
        if not is_current(stage, self.lake.state, self.recipe):
            with self.writing():
                work()

    def _publish(self, stage: str, summary: dict[str, Any], *tables: str, **changes: Any) -> None:
        record = StageRecord(
            inputs=stage_inputs(stage, self.lake.state, self.recipe), summary=summary, code=code_version()
        )
        self.lake.publish(*tables, stages={stage: record}, **changes)

    @contextmanager
    def writing(self) -> Iterator[None]:
        with self.lake.writing():
            upgrade(self.lake)
            # Whatever this stage publishes carries the recipe that made it, so that a killed command can be resumed.
            self.lake.state.recipe = self._to_remember
            yield

    def _remember_recipe(self) -> None:
        if self.lake.state.recipe != self._to_remember:
            with self.writing():
                self.lake.publish()


def _with_earlier_options(outdated: list[tuple[ReadFile, InputFile]]) -> dict[InputFile, "ImportOptions"]:
    """The imported ones among these files, each with the options of its last import."""
    if not (imported := {file: earlier.import_options for earlier, file in outdated if earlier.import_options}):
        return {}
    from newsmill.udfs.imported_articles import ImportOptions

    return {file: ImportOptions.model_validate_json(options) for file, options in imported.items()}
