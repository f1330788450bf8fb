"""Text to token ids: one article cut to the model's length, or whole sentences packed to fill it."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

from newsmill.dataset.completions import END_OF_PROMPT, PROMPT_CHARACTERS

CHARACTERS_PER_TOKEN_AT_MOST = 32
"""Text further than this many characters for each wanted token from both ends is not worth tokenising."""
HEAD_SHARE = 0.25
COMPLETION_TOKENS = 64
ARTICLES_AT_ONCE = 256
"""The tokeniser spreads one call's texts over all cores."""
SENTENCE_END = re.compile(r"(?<=[.!?…])(?= )|(?<=[。！？])|(?=\n)")


class Encoder:
    def __init__(self, tokenizer: Any) -> None:
        self._tokenizer = tokenizer
        self.tally = Counter[str]()
        wrapped = tokenizer("a", return_special_tokens_mask=True)
        # That call has also turned off any cutting and padding that the tokeniser was saved with.
        self._backend = tokenizer.backend_tokenizer
        first = wrapped["special_tokens_mask"].index(0)
        self._prefix: list[int] = wrapped["input_ids"][:first]
        self._suffix: list[int] = wrapped["input_ids"][first + wrapped["special_tokens_mask"].count(0) :]
        self._room = tokenizer.model_max_length - len(self._prefix) - len(self._suffix)

    def articles(self, texts: Sequence[str], truncation: str) -> list[list[int]]:
        reach = self._room * CHARACTERS_PER_TOKEN_AT_MOST
        head = {"head": self._room, "tail": 0, "head_tail": round(HEAD_SHARE * self._room)}[truncation]
        rows = self._ids([text if len(text) <= 2 * reach else f"{text[:reach]} {text[-reach:]}" for text in texts])
        self.tally.update(rows=len(rows), cut=sum(len(ids) > self._room for ids in rows))
        cut = (ids if len(ids) <= self._room else ids[:head] + ids[len(ids) - self._room + head :] for ids in rows)
        return [self._prefix + ids + self._suffix for ids in cut]

    def prompts(self, texts: Sequence[str]) -> list[list[int]]:
        [end] = self._tokenizer([END_OF_PROMPT], add_special_tokens=False)["input_ids"]
        room, rows = (
            max(1, self._room - len(end) - COMPLETION_TOKENS),
            self._ids([text[:PROMPT_CHARACTERS] for text in texts]),
        )
        self.tally.update(
            rows=len(rows),
            cut=sum(len(text) > PROMPT_CHARACTERS or len(ids) > room for text, ids in zip(texts, rows, strict=True)),
        )
        return [self._prefix + ids[:room] + end for ids in rows]

    def packed(self, texts: Iterable[str]) -> Iterator[list[int]]:
        """RoBERTa's FULL-SENTENCES: a row takes sentences until the next would not fit, across articles too."""
        row: list[int] = []
        for sentences in self._sentences(iter(texts)):
            self.tally.update(rows=1)
            separator = self._suffix[-1:]
            for sentence in sentences:
                for piece in (sentence[start : start + self._room] for start in range(0, len(sentence), self._room)):
                    if row and len(row) + len(separator) + len(piece) > self._room:
                        yield self._prefix + row + self._suffix
                        row = []
                    row += (separator if row else []) + piece
                    separator = []
        if row:
            yield self._prefix + row + self._suffix

    def _sentences(self, texts: Iterator[str]) -> Iterator[list[list[int]]]:
        while articles := [list(filter(None, SENTENCE_END.split(text))) for text in islice(texts, ARTICLES_AT_ONCE)]:
            rows = iter(self._ids([sentence for article in articles for sentence in article]))
            yield from (list(islice(rows, len(article))) for article in articles)

    def _ids(self, texts: Sequence[str]) -> list[list[int]]:
        # transformers' own call would also find each token's place in the text, and convert it all on one core.
        rows = [row.ids for row in self._backend.encode_batch_fast(list(texts), add_special_tokens=False)]
        self.tally.update(characters=sum(map(len, texts)), tokens=sum(map(len, rows)))
        return rows
