"""Tells a paywall's notice from a site's other templates."""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from importlib.resources import files

import numpy as np
import yaml

from newsmill.rows import Row
from newsmill.udfs.leaks.phrases import leak_tokens
from newsmill.udfs.leaks.templates import TemplateFinder
from newsmill.udfs.text.tokens import Flags, chunks

TEASER_REASON = "paywall notice"
MAX_LENGTH_RATIO = 0.6
MIN_WHOLE_ARTICLES = 5


def is_paywall_notice(template: str, rows: Sequence[Row], cleaned: Sequence[Row]) -> bool:
    """It speaks of subscribing, and its articles are cut short. An appeal below whole articles is not one."""
    if not _subscription_words().search(template):
        return False
    has_notice = holds(TemplateFinder([template]), [row["content"] or "" for row in rows])
    texts = [row["content"] or "" for row in cleaned]
    lengths = np.array(list(map(len, texts)))
    breaks_off = np.array([text.rstrip(")] ").endswith(("…", "...")) for text in texts])
    if not has_notice.any():
        return False
    if (~has_notice).sum() < MIN_WHOLE_ARTICLES:
        return bool(breaks_off[has_notice].mean() >= 0.5)
    is_short = np.median(lengths[has_notice]) <= MAX_LENGTH_RATIO * np.median(lengths[~has_notice])
    return bool(is_short or breaks_off[has_notice].mean() >= 0.5)


def holds(finder: TemplateFinder, texts: Iterable[str]) -> Flags:
    flags = [np.zeros(0, bool)]
    for chunk in chunks(texts):
        tokens = leak_tokens(chunk)
        flags.append(np.bincount(tokens.rows[finder.find(tokens).firsts], minlength=len(chunk)) > 0)
    return np.concatenate(flags)


@cache
def _subscription_words() -> re.Pattern[str]:
    stems = yaml.load(files("newsmill.conf").joinpath("subscription_words.yaml").read_bytes(), yaml.BaseLoader)
    return re.compile(
        "|".join(re.escape(stem) for of_language in stems.values() for stem in of_language), re.IGNORECASE
    )
