"""The stage `ingest`, and imports: reading the files that are new, changed, or read with other settings."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from newsmill.errors import NewsmillError
from newsmill.io.files import InputFile, describe, find_archives
from newsmill.lake.fetches import committed_segments
from newsmill.lake.migrations import upgrade
from newsmill.lake.sources import ReadFile, read_files, reading_settings
from newsmill.pipeline.inputs import first_inputs, named_archives, outdated_files, unfinished_files
from newsmill.pipeline.workspace import Workspace, are_large, take_long

if TYPE_CHECKING:
    from newsmill.udfs.imported_articles import ImportOptions


def ingest(work: Workspace, inputs: Sequence[str] = (), *, retry: bool = False) -> None:
    """Reads the new or changed files among these and the downloads, and those whose settings have changed.

    `retry` adds the files whose download broke off earlier.
    """
    lake, recipe = work.lake, work.recipe
    upgrade(lake)
    known = read_files(lake)
    named = named_archives(lake, recipe, inputs or first_inputs(lake, recipe))
    downloaded = find_archives(path for path in committed_segments(lake) if path not in known)
    files = {file.path: file for file in [*named, *downloaded]}
    if not files and not known:
        raise NewsmillError(
            "The lake has no pages. Give archives with --input, or use `newsmill fetch` or `newsmill import`."
        )
    unnamed = [file for path, file in known.items() if path not in files]
    outdated = outdated_files(unnamed, recipe)
    files |= {file.path: file for earlier, file in outdated if not earlier.import_options}
    files |= {file.path: file for file in (unfinished_files(unnamed, recipe) if retry else ())}
    settings = reading_settings(recipe)
    unread = [file for path, file in files.items() if not (path in known and known[path].is_current(file, settings))]
    if take_long(unread):
        work.expect_long_work()
    _import(work, _with_earlier_options(outdated))
    if unread:
        from newsmill.jobs.ingest import archives
        from newsmill.udfs.warc.inputs import require_archives

        require_archives(unread)
        with work.writing():
            archives.run(work.tables(is_large=are_large(unread)), unread, recipe)
    work.remember_recipe()


def import_files(work: Workspace, locations: Sequence[str], options: "ImportOptions") -> None:
    """Earlier imports whose settings have changed are read with them, so that repeated rows are recognised."""
    from newsmill.io.tables.tabular import find_tables

    described = {path: describe(path) for path in find_tables(locations)}
    if empty := [path for path, file in described.items() if not file]:
        raise NewsmillError(f"The folder {empty[0]} is empty.")
    upgrade(work.lake)
    known, settings = read_files(work.lake), reading_settings(work.recipe, options.model_dump_json())
    others = [file for path, file in known.items() if file.import_options and path not in described]
    unread = {
        file: options
        for path, file in described.items()
        if file and not (path in known and known[path].is_current(file, settings))
    }
    _import(work, _with_earlier_options(outdated_files(others, work.recipe)) | unread)
    work.remember_recipe()


def _import(work: Workspace, imports: dict[InputFile, "ImportOptions"]) -> None:
    if imports:
        from newsmill.jobs.ingest import import_articles

        with work.writing():
            import_articles.run(work.lake, lambda: work.tables(is_large=are_large(list(imports))), imports, work.recipe)


def _with_earlier_options(outdated: list[tuple[ReadFile, InputFile]]) -> dict[InputFile, "ImportOptions"]:
    """The imported ones among these files, each with the options of its last import."""
    if not (imported := {file: earlier.import_options for earlier, file in outdated if earlier.import_options}):
        return {}
    from newsmill.udfs.imported_articles import ImportOptions

    return {file: ImportOptions.model_validate_json(options) for file, options in imported.items()}
