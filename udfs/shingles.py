"""A text as a set of hashed word triples, for measuring how similar two articles are."""

import re
import zlib

import numpy as np
import numpy.typing as npt

# Chinese and Japanese have no spaces, so each of their characters is a word.
WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W\u3040-\u30ff\u3400-\u9fff]+")
WORDS_PER_SHINGLE = 3
MIXER = np.uint64(0x9E3779B97F4A7C15)


def shingle_hashes(text: str) -> npt.NDArray[np.int64]:
    """Sorted and distinct, so the first few are a random sample that similar texts largely share."""
    words = np.array([zlib.crc32(word.encode()) for word in WORD.findall(text.lower()) or [text]], np.uint64)
    width = min(WORDS_PER_SHINGLE, len(words))
    hashes = np.zeros(len(words) - width + 1, np.uint64)
    for position in range(width):
        hashes = (hashes ^ (hashes >> np.uint64(29)) ^ words[position : position + len(hashes)]) * MIXER
    return np.unique(hashes.view(np.int64))
