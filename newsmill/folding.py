"""Comparing names whatever their case, accents and punctuation."""

import re
import unicodedata

from newsmill.unicode_forms import normalize_unicode

LATIN_ACCENTS = re.compile(r"(?<=[a-z])[\u0300-\u036f]+")
SEPARATORS = re.compile(r"[\s_,.:;/|&+()'’ʼ–—-]+")


def fold(text: str) -> str:
    """A menu's "Životní styl" and a URL's "zivotni-styl" come out the same."""
    plain = LATIN_ACCENTS.sub("", normalize_unicode("NFKD", text.casefold()))
    return SEPARATORS.sub(" ", unicodedata.normalize("NFC", plain)).strip()
