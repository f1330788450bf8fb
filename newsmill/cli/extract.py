"""`newsmill extract`: the extractor's view of each page, without Spark or a lake."""

import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from newsmill.files import find_archives, open_binary
from newsmill.recipe.model import Recipe
from newsmill.udfs.extraction.extractor import Extractor
from newsmill.udfs.limits import MAX_PAYLOAD_BYTES
from newsmill.udfs.warc.captures import Capture, read_captures
from newsmill.udfs.warc.framing import Archive, require_archives

HTML_SUFFIXES = (".html", ".htm", ".xhtml")
NO_RULES: dict[str, Any] = {"article_url": None, "reject_urls": {}, "reject_pages": {}, "layouts": []}


def extracted_pages(locations: Sequence[str], recipe: Recipe, use_rules: bool) -> Iterator[dict[str, Any]]:
    if not use_rules:
        recipe = recipe.model_copy(update={"sites": [site.model_copy(update=NO_RULES) for site in recipe.sites]})
    extractor, files = Extractor(recipe), find_archives(locations)
    require_archives([file for file in files if not file.path.lower().endswith(HTML_SUFFIXES)])
    skipped: Counter[str] = Counter()
    for file in files:
        for capture in _captures(file.path, extractor, skipped):
            found = vars(extractor.extract(capture))
            problem = found.pop("problem")
            yield {
                "url": capture.url,
                "site": found.pop("source"),
                "is_article": not problem,
                "reason": problem,
            } | found
    if skipped["other_host"]:
        print(
            f"Skipped {skipped['other_host']} pages of hosts that recipe {recipe.name} does not name.", file=sys.stderr
        )


def _captures(path: str, extractor: Extractor, skipped: Counter[str]) -> Iterator[Capture]:
    with open_binary(path) as file:
        if path.lower().endswith(HTML_SUFFIXES):
            payload = file.read(MAX_PAYLOAD_BYTES + 1)
            yield Capture(None, payload=payload, problem="too_large" if len(payload) > MAX_PAYLOAD_BYTES else None)
        else:
            yield from read_captures(Archive(file, path), extractor.wants_url, skipped)
