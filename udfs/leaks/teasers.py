"""Tells a paywall's notice from a site's other templates."""

from collections.abc import Iterable, Sequence

import numpy as np

from newsmill.dataset.masks import Masks
from newsmill.udfs.leaks.masker import Masker
from newsmill.udfs.leaks.phrases import leak_tokens
from newsmill.udfs.leaks.templates import TemplateFinder
from newsmill.udfs.text.subscriptions import speaks_of_subscribing
from newsmill.udfs.text.tokens import Flags, chunks

TEASER_REASON = "paywall notice"
MAX_LENGTH_RATIO = 0.6
MIN_WHOLE_ARTICLES = 5


def paywall_notices(templates: Sequence[str], contents: Sequence[str]) -> list[str]:
    """Those that speak of subscribing, in articles that are cut short. An appeal below whole articles is not one."""
    if not (suspects := list(filter(speaks_of_subscribing, templates))):
        return []
    texts = [text or "" for text in Masker(Masks(templates=tuple(templates))).apply(contents)]
    lengths = np.array(list(map(len, texts)))
    breaks_off = np.array([text.rstrip(")] ").endswith(("…", "...")) for text in texts])

    def are_cut_short(has_notice: Flags) -> bool:
        whole = lengths[~has_notice]
        is_short = len(whole) >= MIN_WHOLE_ARTICLES and np.median(lengths[has_notice]) <= MAX_LENGTH_RATIO * np.median(
            whole
        )
        return bool(is_short or breaks_off[has_notice].mean() >= 0.5)

    holders = {template: holds(TemplateFinder([template]), contents) for template in suspects}
    return [template for template, has_notice in holders.items() if has_notice.any() and are_cut_short(has_notice)]


def holds(finder: TemplateFinder, texts: Iterable[str]) -> Flags:
    flags = [np.zeros(0, bool)]
    for chunk in chunks(texts):
        tokens = leak_tokens(chunk)
        flags.append(np.bincount(tokens.rows[finder.find(tokens).firsts], minlength=len(chunk)) > 0)
    return np.concatenate(flags)
