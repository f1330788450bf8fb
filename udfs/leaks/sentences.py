"""Where sentences begin, as far as punctuation and capitals tell."""

import unicodedata
from functools import cache, cached_property

import numpy as np

from newsmill.udfs.text.tokens import BREAK, CASELESS, DIGIT, LOWER, SYMBOL, UPPER, Flags, Positions, Tokens

FULL_STOPS = ".!?…。！？।؟"
RARER_FULL_STOPS = "۔։።။។॥｡．"
QUOTES = "\"'„“”«»‚‘’‹›「」"
MAX_ABBREVIATION_LENGTH = 3
LETTERS_PER_WORD = 5


def sentence_starts(tokens: Tokens) -> Flags:
    """Every place where one may begin. Saved models' masks rely on these, so they must not change.

    A line break is a sentence of its own, and a bar ends one, as in "Caption | Photo: Name".
    """
    kinds, is_attached = tokens.kinds, tokens.is_attached
    is_initial = (kinds == UPPER) & (tokens.ends - tokens.starts == 1)
    is_stop = tokens.is_one_of(FULL_STOPS) & ~previous(is_initial)
    is_closing = tokens.is_one_of(QUOTES + ")") & is_attached & ~tokens.is_one_of("„")
    may_end = is_stop | (is_closing & previous(is_stop))
    goes_on = (
        (kinds == LOWER)
        | is_stop
        | is_closing
        | (is_attached & ((kinds == DIGIT) | (kinds == SYMBOL) & ~tokens.is_one_of(QUOTES)))
    )
    is_break = kinds == BREAK
    return np.asarray((previous(may_end) & ~goes_on) | is_break | previous(is_break | tokens.is_one_of("|")))


class Sentences:
    """The sentences that can be removed whole. Where a full stop may be an abbreviation's, the sentence goes on."""

    def __init__(self, tokens: Tokens) -> None:
        self.tokens = tokens
        kinds, is_attached = tokens.kinds, tokens.is_attached
        # "Dr." and the "ST." of "ST. LOUIS" are abbreviations, but "BBC." before an ordinary word ends its sentence.
        is_acronym = tokens.is_in_capitals & ~np.roll(tokens.is_in_capitals, -2)
        is_short_title = (kinds == UPPER) & (tokens.ends - tokens.starts <= MAX_ABBREVIATION_LENGTH) & ~is_acronym
        is_doubtful = previous(tokens.is_one_of(".")) & (
            previous(previous(is_short_title)) | (kinds == DIGIT) | (is_attached & (kinds > SYMBOL) & (kinds != UPPER))
        )
        is_doubtful |= previous(tokens.is_one_of("|"))
        is_new_bracket = (
            previous(tokens.is_one_of("。！？")) & (kinds == SYMBOL) & tokens.is_one_of(symbols("Ps", "So"))
        )
        may_open = sentence_starts(tokens) | is_new_bracket | previous(tokens.is_one_of(RARER_FULL_STOPS))
        self.may_open: Flags = np.append(may_open, True)
        """Enough for the edge of a template, whose own words are further evidence."""
        opens = may_open & (~is_doubtful | (kinds == BREAK))
        self.firsts: Positions = np.flatnonzero(opens)
        self.ends: Positions = np.append(self.firsts[1:], len(tokens))
        self.of_token: Positions = np.cumsum(opens) - 1

    @cached_property
    def reach(self) -> Positions:
        """How many tokens stand before each. One of Thai holds a whole clause, and counts as its words would."""
        lengths = self.tokens.ends - self.tokens.starts
        is_clause = (self.tokens.kinds == CASELESS) & (lengths > 3 * LETTERS_PER_WORD)
        return np.append(0, np.cumsum(np.where(is_clause, lengths // LETTERS_PER_WORD, 1)))

    @cached_property
    def is_finished(self) -> Flags:
        """It ends as prose does: in a full stop, perhaps within brackets, or in a quotation mark, colon or comma."""
        tokens, lasts = self.tokens, self.ends - 1
        is_end = tokens.is_one_of(FULL_STOPS + RARER_FULL_STOPS + QUOTES + "』:;,،、")
        return np.asarray(is_end[lasts] | (tokens.is_one_of(")]")[lasts] & is_end[lasts - 1]))


@cache
def symbols(*categories: str) -> str:
    """The characters of these Unicode categories."""
    return "".join(symbol for symbol in map(chr, range(0x10000)) if unicodedata.category(symbol) in categories)


def previous(flags: Flags) -> Flags:
    return np.append(False, flags[:-1])
