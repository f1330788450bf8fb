"""The one parse of a page."""

import re

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser

from newsmill.udfs.extraction.charset import to_utf8
from newsmill.udfs.extraction.guard import check_markup

# Scripts, styles and drawings are over half of a news page, and cutting them out is cheaper than parsing them. A match
# may not span a second opening tag, so one that is only mentioned (in a comment, say) takes no text with it. The
# closing tag stays: alone it is ignored, and it may belong to an outer script.
INERT = re.compile(
    rb"<s(cript|tyle|vg)[\s>](?![^<>]{0,300}(?:ld\+json|__NEXT_DATA__))[^<]*+(?:<(?!/?s\1)[^<]*+)*+(?=</)"
)


def parse_page(payload: bytes, content_type: str = "") -> LexborHTMLParser:
    html = to_utf8(INERT.sub(b"", payload), content_type)
    check_markup(html)
    return LexborHTMLParser(html, scripting=True, options=LexborDocumentOptions.WO_EVENTS)
