"""Unicode, HTML and whitespace normalisation. A line of the result is a paragraph."""

import html.entities
import re
import unicodedata

from newsmill.recipe.model import Text, UnicodeForm
from newsmill.rows import TEXTS, Row
from newsmill.unicode_forms import normalize_unicode

ENTITY = re.compile(r"&(?:amp;)*(#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|[a-zA-Z][a-zA-Z0-9]{1,31});")
BLOCK_TAGS = r"p|br|div|li|ul|ol|h[1-6]|blockquote"
INLINE_TAGS = r"a|b|i|u|em|strong|span|font|img|sub|sup"
ATTRIBUTES = r"(?:\s+[\w-]+=(?:\"[^\"<>]*\"|'[^'<>]*'|[^\s\"'<>]+))*+\s*/?"
MARKUP_EVIDENCE = re.compile(rf"</(?:{BLOCK_TAGS}|{INLINE_TAGS})>|<br\s*/?>", re.IGNORECASE)
TAG = re.compile(rf"</?(?:({BLOCK_TAGS})|{INLINE_TAGS}){ATTRIBUTES}>", re.IGNORECASE)
# The zero-width joiner and non-joiner are not here: Persian and Indic spelling needs them.
INVISIBLE = re.compile("[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u200b\u200e\u200f\u2060\ufeff\ud800-\udfff]")
PRESENTATION_FORMS = re.compile(
    "[\ufb00-\ufdcf\ufdf0-\ufdf9\ufe70-\ufefc\uff10-\uff19\uff21-\uff3a\uff41-\uff5a\uff61-\uffdc\u2f00-\u2fd5"
    "\U0001d400-\U0001d7ff]+"
)
"""The same letters in another shape: ligatures, Arabic joining forms, wide, narrow and mathematical letters.

NFKC would also change what a language writes on purpose: Chinese punctuation, the Thai vowel AM, m² and №.
"""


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
    """For one new text, what reading and `curate` do to a column. A test holds the two equal."""
    text = in_form(text, style.unicode_form)
    if text and field == "content" and not style.keep_paragraphs:
        return text.replace("\n", " ")
    if text and field != "content" and style.tidy_headlines:
        return re.sub(r"(?<=[^.])\.$", "", text[0].upper() + text[1:])
    return text


def _decode_entity(entity: re.Match[str]) -> str:
    # html.unescape would also read "&copyright;" as "©right;".
    name = entity[1]
    return html.unescape(f"&{name};") if name[0] == "#" else html.entities.html5.get(f"{name};", entity[0])


def in_form(text: str | None, form: UnicodeForm) -> str | None:
    """For text that has been normalised."""
    if not text or form == "nfc" or unicodedata.is_normalized("NFKC", text):
        return text
    return "\n".join(" ".join(line.split()) for line in normalize_unicode("NFKC", text).split("\n"))


def row_in_form(row: Row, form: UnicodeForm) -> Row:
    if form == "nfc":
        return row
    texts = {name: in_form(row.get(name), form) for name in (*TEXTS, "category")}
    lists = {name: row.get(name) and [in_form(item, form) for item in row[name]] for name in ("authors", "keywords")}
    return row | texts | lists


def _clean_line(line: str) -> str:
    # Most lines are clean already, and checking costs a fraction of cleaning.
    if line.isprintable() and "  " not in line and unicodedata.is_normalized("NFKC", line):
        return line
    plain = PRESENTATION_FORMS.sub(lambda run: normalize_unicode("NFKC", run[0]), INVISIBLE.sub("", line))
    return " ".join(normalize_unicode("NFC", plain).split())
