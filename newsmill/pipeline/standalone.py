"""The parts of the Python API that need no lake."""

from collections.abc import Iterable, Iterator
from typing import Any

from newsmill.pipeline.arguments import Location, Locations, as_path, as_paths
from newsmill.pipeline.settings import Settings, parse_settings
from newsmill.recipe.loading import DEFAULT_RECIPE, load_recipe
from newsmill.recipe.model import Recipe
from newsmill.rows import Result


def extract(
    files: Locations, recipe: Location | None = None, settings: Settings | None = None, *, use_rules: bool = True
) -> Iterator[Result]:
    """The fields of each page in these archives or saved pages, of any host and in the order given."""
    from newsmill.pipeline.extracting import extracted_pages

    return extracted_pages(as_paths(files), _recipe(recipe, settings), use_rules)


def genders(
    bylines: Iterable[str], language: str, recipe: Location | None = None, settings: Settings | None = None
) -> Iterator[Result]:
    """The `authors` in each byline, and the textual `gender` of their names. The language is cs or uk."""
    from newsmill.udfs.labels.labeller import Labeller

    labeller = Labeller(_recipe(recipe, settings))
    for byline in bylines:
        authors, gender = labeller.authors_and_gender([byline], language)
        yield {"authors": authors, "gender": gender or "unknown"}


def score_predictions(files: Locations, **options: Any) -> list[Result]:
    """Scores files that have a `truth` column. The options and the result are those of `Pipeline.evaluate`."""
    from newsmill.evaluation.selection import Selection, leaderboard

    return leaderboard(Selection(predictions=as_paths(files), **options))


def _recipe(recipe: Location | None, settings: Settings | None) -> Recipe:
    return load_recipe(as_path(recipe) or DEFAULT_RECIPE, parse_settings(settings)[0])
