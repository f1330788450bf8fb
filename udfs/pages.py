"""Builds the rows of `pages`, with their measurements."""

from dataclasses import dataclass

from newsmill.hashing import fingerprint
from newsmill.recipe.model import Tokenizer
from newsmill.rows import Row
from newsmill.udfs.extraction.extractor import Extraction, Extractor
from newsmill.udfs.text.language import measure_language
from newsmill.udfs.text.quality import measure_quality
from newsmill.udfs.urls.article_urls import is_other_edition, url_problem
from newsmill.udfs.urls.keys import article_key
from newsmill.udfs.warc.captures import OTHER_HOST, Capture
from newsmill.udfs.warc.formats import sha1_base32


@dataclass(frozen=True)
class Measurer:
    language_model: str
    tokenizer: Tokenizer

    def __call__(self, content: str | None) -> Row:
        return {
            "content_length": len(content) if content else None,
            **measure_language(content, self.language_model)._asdict(),
            **measure_quality(content, self.tokenizer)._asdict(),
        }


def capture_row(capture: Capture, warc_file: str, extractor: Extractor, measure: Measurer) -> Row:
    """A record of an unwanted host gives a stub with the problem OTHER_HOST, which is no row for the table."""
    if capture.problem == OTHER_HOST:
        return {"url": capture.url, "captured_at": capture.captured_at, "problem": OTHER_HOST}
    site = extractor.site_of(capture.url or "")
    if site and not capture.problem and is_other_edition(capture.url or "", site):
        found = Extraction(capture.url, site.source, problem="other_edition")
    else:
        found = extractor.extract(capture)
    # A saved page names its host only once it is parsed.
    if not capture.url and found.url and not extractor.wants_url(found.url):
        return {"url": found.url, "problem": OTHER_HOST}
    digest = None if capture.problem else sha1_base32(capture.payload)
    captured_at = capture.captured_at.isoformat() if capture.captured_at else None
    # Only its place tells damage without a URL from other damage. A saved page is known by its bytes alone.
    origin = capture.url or (capture.problem and (warc_file, capture.offset))
    # Some sites name their home page as every page's address, which would make all saved pages one article.
    own_address = capture.url or (found.url and not url_problem(found.url, None) and found.url)
    return {
        "id": fingerprint(origin, captured_at, digest or capture.problem),
        "article_key": article_key(own_address) if own_address else None,
        "captured_at": capture.captured_at,
        "digest": digest,
        "input_file": warc_file,
        "warc_file": warc_file,
        "warc_offset": capture.offset,
        "warc_length": capture.length,
        "as_is": False,
        "problem_stage": found.problem and ("ingest" if capture.problem else "extract"),
        **vars(found),
        **measure(found.content),
    }
