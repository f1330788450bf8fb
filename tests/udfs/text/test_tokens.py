import re

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsmill.udfs.dedup.shingles import shingle_sets, sign, signatures
from newsmill.udfs.text.quality import measure_quality
from newsmill.udfs.text.tokens import tokenize

TEXTS = st.lists(st.text("aAžŽя1 .,\n市", max_size=30), min_size=1, max_size=5)


@given(TEXTS)
def test_tokens_match_a_regular_expression_and_hash_alike_anywhere(texts):
    tokens = tokenize(texts)
    found = [(row, tokens.spelling(place)) for place, row in enumerate(tokens.rows)]
    assert found == [
        (row, word) for row, text in enumerate(texts) for word in re.findall(r"[^\W市]+|\S|\n", f"\n{text}\n")
    ]
    assert tokens.hashes.tolist() == [hashed for text in texts for hashed in tokenize([text.lower()]).hashes.tolist()]
    assert len(set(tokens.hashes.tolist())) == len({word.lower() for _, word in found})


def test_hashes_never_change_because_saved_models_hold_them():
    assert tokenize(["Vláda"]).hashes[1] == 0x5C778D2BCE9E9874


@given(TEXTS)
def test_every_text_has_shingles_and_a_signature_whatever_its_neighbours(texts):
    for function in (
        shingle_sets,
        lambda some: pa.StructArray.from_arrays(sign(some), ["buckets", "sketch", "passages"]),
    ):
        assert function(texts).to_pylist() == [function([text])[0].as_py() for text in texts]
        assert all(function(texts).to_pylist())


def test_numbers_case_and_punctuation_do_not_count():
    first, second = shingle_sets(["Euro stojí 25,31 koruny, dolar 1 020.", "EURO stojí 7 koruny; dolar 3"]).to_pylist()
    assert first == second


def test_signatures_estimate_similarity():
    words = [f"w{number}" for number in range(3000)]
    pairs = [
        (" ".join(words[start : start + 300]), " ".join(words[start + 100 : start + 400]))
        for start in range(0, 2500, 100)
    ]
    agreement = [np.equal(*signatures(pair)).mean() for pair in pairs]
    assert np.mean(agreement) == pytest.approx(0.5, abs=0.03)


@given(st.text("aAžŽя1 .,\n市の", min_size=1).filter(str.strip))
def test_the_filters_count_the_tokens_that_the_models_see(text):
    tokens = tokenize([text])
    assert measure_quality(text).words == sum(tokens.spelling(place) != "\n" for place in range(len(tokens.rows)))
