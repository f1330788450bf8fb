"""Learns what an outlet calls itself, in its own script, and what else goes by that name."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from newsmill.dataset.masks import NAME_REASON, SPELLING_REASON
from newsmill.udfs.leaks.names import Word, skeleton
from newsmill.udfs.leaks.phrases import MARK
from newsmill.udfs.leaks.sample import Sample
from newsmill.udfs.leaks.suspects import MIN_LIFT, Contrast, Suspect
from newsmill.udfs.text.tokens import UPPER, count_words
from newsmill.udfs.urls.domains import own_labels

MAX_NAME_WORDS = 3
STRONG_LIFT = 5
"""Without a capital to show that a word is a name, it must be this many times as common in its outlet's text."""
RARE_ELSEWHERE = 0.01
MIN_NAMESAKE_SHARE, MIN_NAMESAKE_LIKENESS = 0.2, 0.03
NAME = re.compile(r"[^\W\d_](?:[\w\u0300-\u036f\u0900-\u0dff\u0e31-\u0e4e -]*[\w\u0900-\u0e4e])?")


def declared_names(contrast: Contrast, declared: Iterable[str]) -> Iterator[tuple[Suspect, str]]:
    """Of what its pages call the site, what its text uses too. "News" and "Sport" are everybody's words."""
    for name in declared:
        suspect = contrast.suspect(name)
        if suspect and suspect.association[1] >= (MIN_LIFT if _is_capitalised(suspect) else STRONG_LIFT):
            yield suspect, _reason(suspect)


def names_in_text(
    seeds: Iterable[Suspect], source: str, templates: Sequence[tuple[str, int]], min_articles: int
) -> Iterator[tuple[Suspect, str]]:
    """Phrases that spell the source's host, or that only this outlet uses, in its text and its commonest templates."""
    host = source.partition("/")[0].replace("-", "").replace(" ", "")
    labels = [skeleton(label) for label in own_labels(host) if len(label) > 2]
    for seed in seeds:
        for suspect in (seed.grown(min_articles), seed):
            if not NAME.fullmatch(suspect.phrase) or count_words(suspect.phrase) > MAX_NAME_WORDS:
                continue
            is_caseless = suspect.phrase.lower() == suspect.phrase.upper()
            if not (suspect.association[1] >= STRONG_LIFT if is_caseless else _is_capitalised(suspect)):
                continue
            signed = sum(articles for words, articles in templates if suspect.phrase in words)
            is_signature = (
                signed >= len(suspect.corpus.texts) / 2
                and signed >= suspect.documents
                and suspect.other_share <= RARE_ELSEWHERE
                and suspect.corpus.opens_sentence[suspect.firsts].mean() < 0.8
                and not suspect.phrase.istitle()
            )
            if is_signature or _spells(suspect, labels, is_caseless):
                yield suspect, _reason(suspect)
                break


def namesakes(original: Sample, names: Iterable[tuple[int, int]], min_articles: int) -> Iterator[tuple[str, int, str]]:
    """A name that often goes on with the same capitalised word, in articles on one subject, is that subject's."""
    tokens = original.tokens
    spans = [(first, end) for first, end in names if original.is_content[first]]
    followers = Counter(tokens.spelling(end) for _, end in spans if tokens.kinds[end] == UPPER)
    for follower, count in followers.items():
        firsts, ends = np.array(sorted(span for span in spans if tokens.spelling(span[1]) == follower)).T
        holders = original.holders(firsts)
        is_usual = count >= MIN_NAMESAKE_SHARE * len(spans) and len(holders) >= min_articles
        if is_usual and follower != MARK and original.likeness(holders) >= MIN_NAMESAKE_LIKENESS:
            spellings = Counter(map(original.spelling, firsts, ends + 1))
            yield spellings.most_common(1)[0][0], len(holders), original.example(firsts[0], ends[0] + 1)


def _spells(suspect: Suspect, labels: list[str], is_caseless: bool) -> bool:
    word = Word.of(re.sub("[ -]", "", suspect.phrase))
    if is_caseless:
        # Arabic and Hebrew write few vowels, and no two people transliterate the rest alike.
        consonants = _consonants(word.spelling)
        return len(consonants) >= 3 and consonants in map(_consonants, labels)
    stem = word.stems[0] if word.stems else word.spelling
    # A part of the host is a name if nobody else uses it much: Sputnik for sputniknews, but not National or Daily.
    is_part = len(stem) >= 5 and suspect.association[1] >= STRONG_LIFT
    return any(
        word.spelling == label or (is_part and (label.startswith(stem) or label.endswith(stem))) for label in labels
    )


def _consonants(spelling: str) -> str:
    return re.sub(r"[aeiou\d]", "", spelling)


def _is_capitalised(suspect: Suspect) -> bool:
    """In so many articles that it cannot be the start of a sentence alone."""
    tokens = suspect.corpus.tokens
    return bool(np.mean([not tokens.spelling(first).islower() for first in suspect.firsts[:200]]) >= 0.5)


def _reason(suspect: Suspect) -> str:
    """A name is masked in all its forms, unless it has no capitals or other outlets use it as ordinary words."""
    small = suspect.phrase.lower()
    is_ordinary = re.search(rf"\s{re.escape(small)}[\s,]", suspect.contrast.background.tokens.text)
    return SPELLING_REASON if is_ordinary or small == suspect.phrase.upper() else NAME_REASON
