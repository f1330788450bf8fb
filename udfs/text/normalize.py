"""Unicode, HTML and whitespace normalisation. A line of the result is a paragraph."""

import html.entities
import re
import unicodedata

from newsmill.recipe.model import Text
from newsmill.unicode_forms import normalize_unicode

ENTITY = re.compile(r"&(?:amp;)*(#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|[a-zA-Z][a-zA-Z0-9]{1,31});")
BLOCK_TAGS = r"p|br|div|li|ul|ol|h[1-6]|blockquote"
INLINE_TAGS = r"a|b|i|u|em|strong|span|font|img|sub|sup"
ATTRIBUTES = r"(?:\s+[\w-]+=(?:\"[^\"<>]*\"|'[^'<>]*'|[^\s\"'<>]+))*+\s*/?"
MARKUP_EVIDENCE = re.compile(rf"</(?:{BLOCK_TAGS}|{INLINE_TAGS})>|<br\s*/?>", re.IGNORECASE)
TAG = re.compile(rf"</?(?:({BLOCK_TAGS})|{INLINE_TAGS}){ATTRIBUTES}>", re.IGNORECASE)
# The zero-width joiner and non-joiner are not here: Persian and Indic spelling needs them.
INVISIBLE = re.compile("[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u200b\u200e\u200f\u2060\ufeff\ud800-\udfff]")


def normalize_text(text: str | None) -> str | None:
    """Returns None where nothing is left."""
    if not text:
        return None
    if "&" in text:
        text = ENTITY.sub(_decode_entity, text)
    if "<" in text and MARKUP_EVIDENCE.search(text):
        text = TAG.sub(lambda tag: "\n" if tag[1] else "", text)
    lines = map(str.strip, text.replace("\xa0", " ").splitlines())
    return "\n".join(filter(None, map(_clean_line, filter(None, lines)))) or None


def normalize_line(text: str | None) -> str | None:
    normalized = normalize_text(text)
    return normalized and normalized.replace("\n", " ")


def styled(text: str | None, field: str, style: Text) -> str | None:
    """For one new text, what `curate` does to a column. A test holds the two equal."""
    if text and field == "content" and not style.keep_paragraphs:
        return text.replace("\n", " ")
    if text and field != "content" and style.tidy_headlines:
        return re.sub(r"(?<=[^.])\.$", "", text[0].upper() + text[1:])
    return text


def _decode_entity(entity: re.Match[str]) -> str:
    # html.unescape would also read "&copyright;" as "©right;".
    name = entity[1]
    return html.unescape(f"&{name};") if name[0] == "#" else html.entities.html5.get(f"{name};", entity[0])


def _clean_line(line: str) -> str:
    # Most lines are clean already, and checking costs a fraction of cleaning.
    if line.isprintable() and "  " not in line and unicodedata.is_normalized("NFKC", line):
        return line
    return " ".join(normalize_unicode("NFKC", INVISIBLE.sub("", line)).split())
