"""Common Crawl to clean, labelled news datasets and the classifiers trained on them."""

import pkgutil
from typing import TYPE_CHECKING, Any

from newsmill.errors import IncompleteDownloadError, NewsmillError

if TYPE_CHECKING:
    from newsmill.evaluation.tables import format_scores
    from newsmill.pipeline.drafts import draft_recipe
    from newsmill.pipeline.pipeline import Pipeline
    from newsmill.pipeline.reader import open_lake
    from newsmill.pipeline.standalone import extract, genders, score_predictions

__version__ = "0.4.0"
__all__ = [
    "IncompleteDownloadError",
    "NewsmillError",
    "Pipeline",
    "draft_recipe",
    "extract",
    "format_scores",
    "genders",
    "open_lake",
    "score_predictions",
]

# Each is imported on first use, because every command and every Spark worker imports this file.
_MODULES = {
    "Pipeline": "pipeline.pipeline",
    "draft_recipe": "pipeline.drafts",
    "extract": "pipeline.standalone",
    "format_scores": "evaluation.tables",
    "genders": "pipeline.standalone",
    "open_lake": "pipeline.reader",
    "score_predictions": "pipeline.standalone",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'newsmill' has no attribute {name!r}")
    return pkgutil.resolve_name(f"newsmill.{_MODULES[name]}:{name}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
