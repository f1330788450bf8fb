"""Where sentences begin, as far as punctuation and capitals tell."""

import numpy as np

from newsmill.udfs.text.tokens import BREAK, DIGIT, LOWER, SYMBOL, UPPER, Flags, Tokens

FULL_STOPS = ".!?…。！？।؟"
QUOTES = "\"'„“”«»‚‘’‹›「」"


def sentence_starts(tokens: Tokens) -> Flags:
    """A line break is a sentence of its own, and a bar ends one, as in "Caption | Photo: Name"."""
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


def previous(flags: Flags) -> Flags:
    return np.append(False, flags[:-1])
