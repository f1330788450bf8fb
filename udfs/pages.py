"""Builds the rows of `pages`, with their measurements."""

from dataclasses import dataclass

from newsmill.hashing import fingerprint
from newsmill.recipe.model import Tokenizer
from newsmill.rows import Row
from newsmill.udfs.article_urls import is_other_edition
from newsmill.udfs.extraction.extractor import Extraction, Extractor
from newsmill.udfs.language import measure_language
from newsmill.udfs.quality import measure_quality
from newsmill.udfs.urls import article_key
from newsmill.udfs.warc.captures import Capture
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
    site = extractor.site_of(capture.url or "")
    if site and not capture.problem and is_other_edition(capture.url or "", site):
        found = Extraction(site.source, problem="other_edition")
    else:
        found = extractor.extract(capture)
    digest = None if capture.problem else sha1_base32(capture.payload)
    captured_at = capture.captured_at.isoformat() if capture.captured_at else None
    return {
        "id": fingerprint(capture.url or (warc_file, capture.offset), captured_at, digest or capture.problem),
        "article_key": article_key(capture.url) if capture.url else None,
        "url": capture.url,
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
