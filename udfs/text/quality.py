"""The word statistics that tell prose from tables, scores and lists.

A "word" is a token, punctuation included, as in the CZE-NEC thesis. The `fast` tokeniser is that of
`tokens.py`, and `toktok` is the thesis's own.
"""

from functools import cache
from typing import Any, NamedTuple

from newsmill.recipe.model import Tokenizer
from newsmill.udfs.text.tokens import count_tokens


class Quality(NamedTuple):
    words: int | None = None
    mean_word_length: float | None = None
    words_per_character: float | None = None
    symbol_ratio: float | None = None
    """Tokens that are not alphanumeric, per character."""


def measure_quality(text: str | None, tokenizer: Tokenizer = "fast") -> Quality:
    if not text or text.isspace():
        return Quality()
    tokens, symbols, token_characters = count_tokens(text) if tokenizer == "fast" else _count_toktok(text)
    return Quality(tokens, token_characters / tokens, tokens / len(text), symbols / len(text))


def _count_toktok(text: str) -> tuple[int, int, int]:
    tokens = _toktok().tokenize(text)
    return len(tokens), sum(not token.isalnum() for token in tokens), sum(map(len, tokens))


@cache
def _toktok() -> Any:
    from nltk.tokenize.toktok import ToktokTokenizer

    return ToktokTokenizer()
