"""Finds names exactly as they are spelt, for those that are ordinary words too or have no capitals to tell by."""

from collections.abc import Iterable, Iterator

import numpy as np

from newsmill.udfs.leaks.phrases import leak_tokens
from newsmill.udfs.leaks.sentences import sentence_starts
from newsmill.udfs.text.tokens import IDEOGRAPH, UPPER, Tokens, look_up, tokenize

CONTEXT = 20


class SpellingFinder:
    def __init__(self, spellings: Iterable[str]) -> None:
        self._by_first_token: dict[int, list[tuple[str, int]]] = {}
        for spelling in sorted(spellings, key=len, reverse=True):
            tokens = leak_tokens([spelling])
            self._by_first_token.setdefault(int(tokens.hashes[1]), []).append((spelling, len(tokens) - 2))
        self._first_tokens = np.array(sorted(self._by_first_token), np.uint64)
        self._may_begin = np.zeros(1 << 16, bool)
        self._may_begin[self._first_tokens >> np.uint64(48)] = True

    def find(self, tokens: Tokens) -> Iterator[tuple[int, int]]:
        """The first token of each name, and the one after its last."""
        if not self._by_first_token:
            return
        firsts = np.flatnonzero(self._may_begin[tokens.hashes >> np.uint64(48)])
        firsts, opens = firsts[look_up(self._first_tokens, tokens.hashes[firsts])[1]], None
        for first, start in zip(firsts.tolist(), tokens.starts[firsts].tolist(), strict=True):
            for spelling, length in self._by_first_token[int(tokens.hashes[first])]:
                if not tokens.text.startswith(spelling, start) or tokens.spelling(first, length) != spelling:
                    continue
                if length == 1 and spelling.istitle():
                    # Any word has a capital at the start of a sentence, or among other capitalised words.
                    opens = sentence_starts(tokens) if opens is None else opens
                    if opens[first] or tokens.kinds[first - 1] == tokens.kinds[first + 1] == UPPER:
                        continue
                if IDEOGRAPH not in tokens.kinds[first : first + length] or _is_whole(tokens.text, start, spelling):
                    yield first, first + length
                    break


def _is_whole(text: str, start: int, spelling: str) -> bool:
    """It begins and ends where words do."""
    offset = min(start, CONTEXT)
    words = tokenize([text[start - offset : start + len(spelling) + CONTEXT]], whole_words=True)
    return offset + 1 in words.starts and offset + 1 + len(spelling) in words.ends
