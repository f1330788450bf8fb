"""Finds many phrases at once, whatever their case, spacing and numbers."""

from collections.abc import Iterable

import numpy as np

from newsmill.dataset.masks import MASK
from newsmill.udfs.text.tokens import Flags, Hashes, Positions, Tokens, extended, look_up, ngrams, tokenize

MARK = "\ufdd0"
"""Stands for the mask while text is being worked on, because it is one token. Unicode never assigns it."""
WINDOW = 8
"""A longer phrase is found by any so many of its tokens in a row, so that it is still found after a small edit."""


def leak_tokens(texts: Iterable[str]) -> Tokens:
    return tokenize([text.replace(MASK, MARK) for text in texts], split_glued=True)


def phrase_hashes(phrase: str) -> Hashes:
    return leak_tokens([phrase]).folded[1:-1]


def covered(tokens: Tokens, firsts: Positions, length: int) -> Flags:
    flags = np.zeros(len(tokens), bool)
    flags[(firsts[:, None] + np.arange(length)).ravel()] = True
    return flags


class PhraseFinder:
    def __init__(self, phrases: Iterable[str]) -> None:
        beginnings: list[set[int]] = [set() for _ in range(WINDOW)]
        wholes: list[set[int]] = [set() for _ in range(WINDOW)]
        for hashes in filter(len, map(phrase_hashes, phrases)):
            width = min(len(hashes), WINDOW)
            for length in range(1, width + 1):
                grams = ngrams(hashes, np.zeros(len(hashes), np.int64), length)[0][: len(hashes) - width + 1]
                beginnings[length - 1].update(grams.tolist())
            wholes[width - 1].update(grams.tolist())
        self._beginnings, self._wholes = (
            [np.array(sorted(hashes), np.uint64) for hashes in by_length] for by_length in (beginnings, wholes)
        )
        self._may_begin = np.zeros(1 << 16, bool)
        self._may_begin[self._beginnings[0] >> np.uint64(48)] = True

    def find(self, tokens: Tokens) -> Flags:
        """Which tokens belong to one of the phrases."""
        found = np.zeros(len(tokens), bool)
        if not len(self._beginnings[0]):
            return found
        firsts = np.flatnonzero(self._may_begin[tokens.folded >> np.uint64(48)])
        grams = tokens.folded[firsts]
        for length, (beginnings, wholes) in enumerate(zip(self._beginnings, self._wholes, strict=True), 1):
            found |= covered(tokens, firsts[look_up(wholes, grams)[1]], length)
            following = np.minimum(firsts + length, len(tokens) - 1)
            goes_on = look_up(beginnings, grams)[1] & (firsts + length < len(tokens))
            goes_on &= tokens.rows[following] == tokens.rows[firsts]
            firsts, grams = firsts[goes_on], extended(grams[goes_on], tokens.folded[following[goes_on]])
        return found
