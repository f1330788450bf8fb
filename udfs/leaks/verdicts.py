"""Tells a giveaway from an honest topic word. Both go with a class, but only a giveaway has a fixed form or place."""

import unicodedata
from typing import NamedTuple

import numpy as np

from newsmill.dataset.masks import MASK, NAME_REASON
from newsmill.udfs.leaks.names import Word, skeleton
from newsmill.udfs.leaks.phrases import MARK
from newsmill.udfs.leaks.sentences import FULL_STOPS, QUOTES
from newsmill.udfs.leaks.suspects import MIN_LIFT, SIGNIFICANT, Suspect
from newsmill.udfs.text.tokens import BREAK, LOWER, SYMBOL, UPPER
from newsmill.udfs.urls.domains import own_labels

MOSTLY, EDGE = 0.8, 0.1
STRONG_LIFT = 5
"""What has only weak signs of being a template must be this many times as common in its class as elsewhere."""
LONG_TEMPLATE_WORDS = 8
MAX_CREDIT_WORDS = 7
MIN_HABIT_DOCUMENTS, MIN_HABIT_SHARE = 8, 0.025
HONEST_SYMBOLS = "°№+=<>±×−~^`´"


class Verdict(NamedTuple):
    suspect: Suspect
    reason: str


def judge(seed: Suspect, grown: Suspect, field: str, is_source_task: bool) -> list[Verdict]:
    """The template that the seed grew into, and any core of it that gives the class away in other company too."""
    reasons = [
        (grown, _template(grown, field, is_source_task)),
        (seed, _template(seed, field, is_source_task) if seed.length < grown.length and _is_line(seed) else None),
        *((core, _core(core, field)) for core in _cores(seed)),
    ]
    return [Verdict(suspect, reason) for suspect, reason in reasons if reason]


def outlet_name(seed: Suspect, source: str) -> Verdict | None:
    """A capitalised word that spells the source's host, or that half of its articles have and nobody else's."""
    tokens = seed.corpus.tokens
    if seed.length != 1 or not tokens.is_word[seed.firsts[0]] or seed.association[1] < STRONG_LIFT:
        return None
    is_written_as_name = np.array([not tokens.spelling(first).islower() for first in seed.firsts[:50]]).mean() >= MOSTLY
    word = Word.of(seed.phrase)
    stem = word.stems[0] if word.stems else word.spelling
    host = source.partition("/")[0].replace("-", "").replace(" ", "")
    labels = [skeleton(label) for label in own_labels(host) if len(label) > 2]
    spells_host = any(
        word.spelling == label or (len(stem) >= 5 and (label.startswith(stem) or label.endswith(stem)))
        for label in labels
    )
    is_exclusive = (
        seed.documents >= len(seed.corpus.texts) / 2
        and seed.association[1] >= 50
        and seed.corpus.opens_sentence[seed.firsts].mean() < 0.5
        and any(map(str.isupper, seed.phrase[1:]))
    )
    if not (is_written_as_name and (spells_host or is_exclusive)):
        return None
    hyphenated = seed.firsts[tokens.is_one_of("-")[seed.firsts + 1] & tokens.is_attached[seed.firsts + 1]]
    if len(hyphenated) >= MOSTLY * len(seed.firsts):
        seed = Suspect(seed.contrast, hyphenated, 3).part(0, 3)
    return Verdict(seed, NAME_REASON)


def may_be_content(verdict: Verdict) -> bool:
    """Nothing marks it out but that it recurs: it names no outlet, and stands neither first nor last."""
    suspect, places = verdict.suspect, verdict.suspect.corpus.places
    at_edges = (places[suspect.firsts] < EDGE, places[suspect.firsts + suspect.length - 1] > 1 - EDGE)
    return "template" in verdict.reason and MASK not in suspect.phrase and float(np.mean(at_edges, 1).max()) < 0.9


def _template(suspect: Suspect, field: str, is_source_task: bool) -> str | None:
    corpus, firsts = suspect.corpus, suspect.firsts
    tokens, after = corpus.tokens, firsts + suspect.length
    words = int(tokens.is_word[suspect.span].sum())
    opens = corpus.opens_sentence[firsts].mean() >= MOSTLY
    closes = corpus.opens_sentence[after].mean() >= MOSTLY
    places = corpus.places[firsts]
    # A few stories on one subject may share a paragraph of background, which is still news.
    is_habit = suspect.documents >= max(MIN_HABIT_DOCUMENTS, MIN_HABIT_SHARE * len(corpus.texts))
    needed_lift, reason = float(STRONG_LIFT), None
    if _is_line(suspect):
        if field == "headline":
            return None
        needed_lift, reason = MIN_LIFT if words >= 3 else STRONG_LIFT, "template line"
    elif opens and closes and words >= 4 and is_habit:
        needed_lift, reason = MIN_LIFT, "template sentence"
    elif MARK in tokens.spelling(firsts[0], suspect.length) and (
        words >= 2 or (field != "content" and suspect.length > 2)
    ):
        reason = "names the outlet"
    elif field == "content" and words >= 3 and (places > 0.85).mean() >= 0.9 and opens:
        reason = "sign-off"
    elif (
        field == "content"
        and tokens.kinds[firsts[0]] == BREAK
        and (places == 0).mean() >= 0.9
        and _ends_with(suspect, "-–—:)/")
    ):
        reason = "dateline"
    elif field == "headline" and words and suspect.documents >= len(corpus.texts) / 10 and _is_affix(suspect):
        reason = "headline affix"
    elif is_source_task and words >= LONG_TEMPLATE_WORDS and is_habit:
        reason = "long template"
    return reason if reason and _is_telling(suspect, needed_lift) else None


def _cores(seed: Suspect) -> list[Suspect]:
    if seed.length == 1:
        is_labelled = seed.corpus.tokens.is_one_of(":")[np.minimum(seed.firsts + 1, len(seed.corpus.tokens) - 1)]
        return [Suspect(seed.contrast, seed.firsts[is_labelled], 2)] if is_labelled.mean() >= MOSTLY else [seed]
    return [seed] if seed.length <= 3 and _ends_with(seed, ":") else []


def _core(suspect: Suspect, field: str) -> str | None:
    corpus, firsts = suspect.corpus, suspect.firsts
    tokens, after = corpus.tokens, np.minimum(firsts + suspect.length, len(corpus.tokens) - 1)
    kinds = tokens.kinds[suspect.span]
    if suspect.length == 1 and kinds[0] == SYMBOL:
        symbol = tokens.spelling(firsts[0])
        is_ornament = unicodedata.category(symbol) in ("So", "Sm", "Co") or symbol in "•‣⁃"
        return "symbol" if is_ornament and symbol not in HONEST_SYMBOLS and _is_telling(suspect, STRONG_LIFT) else None
    is_label = _ends_with(suspect, ":")
    if not tokens.is_word[suspect.span][: suspect.length - is_label].all() or suspect.length == is_label:
        return None
    # "Řekl:" before a quotation is prose. A credit stands first in its sentence, or after a symbol.
    stands_first = (corpus.opens_sentence[firsts] | tokens.is_one_of("(/")[firsts - 1]).mean() >= MOSTLY
    if not stands_first or tokens.is_one_of(QUOTES)[after].mean() > 0.5:
        return None
    sentences = corpus.sentences[firsts]
    lasts = np.searchsorted(corpus.sentences, sentences, "right") - 1
    is_caption = (
        (lasts - firsts <= MAX_CREDIT_WORDS) & ~tokens.is_one_of(FULL_STOPS + QUOTES + ":")[lasts]
    ).mean() >= MOSTLY
    if field != "content":
        is_credit = is_label and (suspect.phrase.isupper() or (tokens.kinds[firsts] == LOWER).mean() >= MOSTLY)
    else:
        is_credit = is_label or (
            is_caption
            and (tokens.kinds[after] == UPPER).mean() >= 0.5
            and (tokens.kinds[firsts - 1] != BREAK).mean() >= 0.5
        )
    return "credit" if is_credit and _is_telling(suspect, STRONG_LIFT) else None


def _is_line(suspect: Suspect) -> bool:
    kinds = suspect.corpus.tokens.kinds[suspect.span]
    return bool(len(kinds) > 2 and kinds[0] == kinds[-1] == BREAK)


def _is_affix(suspect: Suspect) -> bool:
    """Such as "Headline | Sport" or "Headline - Site"."""
    tokens, span = suspect.corpus.tokens, suspect.span
    is_separator = tokens.is_one_of("|-–—")[span] & ~tokens.is_attached[span]
    is_edge = tokens.kinds[span] == BREAK
    return bool(is_edge[-1] and is_separator[0])


def _ends_with(suspect: Suspect, symbols: str) -> bool:
    return suspect.corpus.tokens.spelling(suspect.span.stop - 1) in symbols


def _is_telling(suspect: Suspect, needed_lift: float) -> bool:
    score, lift = suspect.association
    return score >= SIGNIFICANT and lift >= needed_lift
