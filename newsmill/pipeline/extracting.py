"""The extractor's view of each page, without Spark or a lake."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from newsmill.io.files import find_archives, open_binary
from newsmill.recipe.model import Recipe
from newsmill.udfs.extraction.extractor import Extractor
from newsmill.udfs.warc.inputs import read_input, require_archives

NO_RULES: dict[str, Any] = {"article_url": None, "reject_urls": {}, "reject_pages": {}, "layouts": []}


def extracted_pages(locations: Sequence[str], recipe: Recipe, use_rules: bool) -> Iterator[dict[str, Any]]:
    """Every page is read, also of hosts that `ingest` would skip."""
    if not use_rules:
        recipe = recipe.model_copy(update={"sites": [site.model_copy(update=NO_RULES) for site in recipe.sites]})
    extractor, files = Extractor(recipe), find_archives(locations)
    require_archives(files)
    for file in files:
        with open_binary(file.path, read_ahead=range(file.size)) as stream:
            for capture in read_input(stream, file.path, bool, Counter()):
                found = vars(extractor.extract(capture, read_rejected=True))
                problem = found.pop("problem")
                yield {
                    "file": file.path,
                    "url": found.pop("url"),
                    "site": found.pop("source"),
                    "is_article": not problem,
                    "reason": problem,
                    "reason_detail": found.pop("problem_detail"),
                } | found
