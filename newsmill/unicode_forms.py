"""Unicode's normal forms, in time that is linear in the text."""

import re
import unicodedata
from functools import partial
from itertools import groupby
from typing import Literal

# To `re`, combining marks are not word characters. Only the two half-width Japanese voicing marks are.
LONG_RUN = re.compile(r"(?:[^\w\s]|[\uff9e\uff9f]){32,}")


def normalize_unicode(form: Literal["NFC", "NFKC", "NFKD"], text: str) -> str:
    """As `unicodedata.normalize`, which orders combining marks by insertion sort and so gets long runs presorted."""
    return unicodedata.normalize(
        form, LONG_RUN.sub(partial(_decomposed_in_order, "NFD" if form == "NFC" else "NFKD"), text)
    )


def _decomposed_in_order(form: Literal["NFD", "NFKD"], run: re.Match[str]) -> str:
    characters = "".join(unicodedata.normalize(form, character) for character in run[0])
    stretches = groupby(characters, key=lambda character: unicodedata.combining(character) > 0)
    return "".join("".join(sorted(stretch, key=unicodedata.combining)) for _, stretch in stretches)
