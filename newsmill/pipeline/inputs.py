"""Which files `ingest` and `import` have to read: those named, and those that were read with other settings."""

import sys
from collections.abc import Sequence

from newsmill.commoncrawl.catalogue import LISTING_SUFFIX, listed_files, recipe_listings
from newsmill.commoncrawl.client import Client
from newsmill.io.files import STREAMED, InputFile, describe, find_archives
from newsmill.lake.lake import REPORT, Lake
from newsmill.lake.sources import UNFINISHED, ReadFile, reading_settings
from newsmill.recipe.model import Recipe
from newsmill.recipe.paths import SAMPLE_INPUT

SAMPLE_FILE = "raw/synthetic-sample.warc.gz"


def recipe_inputs(recipe: Recipe) -> list[str]:
    return [*recipe.inputs, *recipe_listings(recipe.crawl)]


def first_inputs(lake: Lake, recipe: Recipe) -> list[str]:
    """For all but `run` and `ingest`, which alone look for new files or go to the network."""
    local = [entry for entry in recipe_inputs(recipe) if not ("://" in entry or entry.endswith(LISTING_SUFFIX))]
    return [] if "pages" in lake.state.tables else local


def named_archives(lake: Lake, recipe: Recipe, inputs: Sequence[str]) -> list[InputFile]:
    named = [_sample(lake) if entry == SAMPLE_INPUT else entry for entry in inputs]
    listings, client = [entry for entry in named if entry.endswith(LISTING_SUFFIX)], Client.alone(recipe.crawl)
    listed = [file for listing in listings for file in listed_files(client, listing)]
    found = find_archives(entry for entry in named if entry not in listings)
    # The lake may lie in the input folder, and its report is no saved page.
    return [*listed, *sorted((file for file in found if file.path != lake.path(REPORT)), key=lambda file: file.path)]


def outdated_files(known: Sequence[ReadFile], recipe: Recipe) -> list[tuple[ReadFile, InputFile]]:
    """Each file that was read with other settings, as it was then and as it is now. Says which of them are gone."""
    settings = {options: reading_settings(recipe, options) for options in {file.import_options for file in known}}
    outdated = [file for file in known if file.settings not in (settings[file.import_options], UNFINISHED)]
    found = [(earlier, _as_it_is_now(earlier)) for earlier in outdated]
    if gone := [earlier.path for earlier, file in found if not file]:
        print(
            f"{len(gone)} files read with other settings are gone ({gone[0]}, ...). Their pages stay as they were.",
            file=sys.stderr,
        )
    return [(earlier, file) for earlier, file in found if file]


def unfinished_files(known: Sequence[ReadFile], recipe: Recipe) -> list[InputFile]:
    """Those whose download broke off, and that can be had now. One that is gone for good must not block the lake."""
    client = Client.alone(recipe.crawl)
    unfinished = {earlier.path: _as_it_is_now(earlier) for earlier in known if earlier.settings == UNFINISHED}
    available = {path: file for path, file in unfinished.items() if file and (not file.is_streamed or client.has(path))}
    if missing := [path for path in unfinished if path not in available]:
        print(
            f"{len(missing)} files still cannot be downloaded ({missing[0]}, ...). Their pages stay as they were.",
            file=sys.stderr,
        )
    return list(available.values())


def _as_it_is_now(earlier: ReadFile) -> InputFile | None:
    return InputFile.streamed(earlier.path) if earlier.stamp == STREAMED else describe(earlier.path)


def _sample(lake: Lake) -> str:
    if not lake.fs.exists(lake.path(SAMPLE_FILE)):
        from newsmill.sample.crawl import sample_crawl

        lake.replace_file(SAMPLE_FILE, sample_crawl())
    return lake.path(SAMPLE_FILE)
