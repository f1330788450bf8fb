"""Rebuilds a lake's state from its tables, for when `state.json` and its newest copy are both lost."""

from collections.abc import Sequence

from newsmill.errors import NewsmillError
from newsmill.lake.lake import Lake
from newsmill.lake.migrations import upgrade
from newsmill.lake.remembered_recipe import choose_recipe
from newsmill.lake.sources import publish_pages
from newsmill.lake.state import StageRecord, State
from newsmill.lake.state_files import LostStateError

UNREPEATABLE_TABLES = ("captures", "manifest", "pages", "repeats", "files", "leaks")
"""What was downloaded, read or decided. The next run computes the other tables again."""


class _LakeWithoutState(Lake):
    is_rebuilt = False

    def _read_state(self) -> tuple[State, bool]:
        try:
            return super()._read_state()
        except LostStateError:
            self.is_rebuilt = True
        latest = {table: self.latest_version(table) for table in UNREPEATABLE_TABLES}
        earlier = next(self.state_files.sound_copies(), State())
        # The format is unknown too. Migrating a lake twice does no harm.
        return State(
            format=1,
            number=max(self.state_files.copy_numbers(), default=0),
            recipe=earlier.recipe,
            tables={table: version for table, version in latest.items() if version is not None},
        ), False


def recover(location: str, recipe: str | None, overrides: Sequence[str]) -> None:
    """A sound state stays as it is, and a sound copy is preferred to a rebuilt one."""
    lake = _LakeWithoutState(location)
    if not (lake.is_rebuilt or lake.versions()):
        raise NewsmillError(f"There is no lake at {location}.")
    if lake.is_rebuilt and not (recipe or lake.state.recipe):
        raise NewsmillError("The lake's recipe was lost with its state. Name it with --recipe, and repeat any --set.")
    with lake.writing():
        if not lake.is_rebuilt:
            return
        lake.state.recipe = choose_recipe(lake.state.recipe, recipe, overrides)[1]
        if "captures" in lake.state.tables:
            # The URL rules are not known, so each crawl is looked up again and its captures are replaced.
            batches = lake.arrow_dataset("captures").to_batches(["crawl"])
            crawls = {crawl for batch in batches for crawl in batch["crawl"].unique().to_pylist()}
            lake.state.stages["discover"] = StageRecord(inputs="", summary={crawl: {} for crawl in sorted(crawls)})
        if "pages" in lake.state.tables:
            publish_pages(lake, [])
        upgrade(lake)
