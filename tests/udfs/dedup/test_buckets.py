import random

import numpy as np
import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from newsmill.recipe.model import Dedup
from newsmill.udfs.dedup.buckets import PLACEMENT, groups, placements
from newsmill.udfs.dedup.shingles import sign


def words(seed, count):
    rng = random.Random(seed)
    return " ".join(f"w{rng.randrange(10**6)}" for _ in range(count))


def placed(texts, settings):
    """All under one headline."""
    columns = dict(zip(("buckets", "sketch", "passages"), sign(texts), strict=True))
    columns |= {"headline_hash": [7] * len(texts), "brief_hash": pa.nulls(len(texts), pa.int64())}
    return placements(pa.record_batch(columns | {"number": range(len(texts))}), settings)


def sets(placements, settings):
    members = {}
    for row in groups(placements, settings).to_pylist():
        members.setdefault(row["group"], set()).add(row["number"])
    return set(map(frozenset, members.values()))


def test_half_similar_texts_meet_and_those_with_a_phrase_in_common_do_not():
    settings, signature = Dedup(near_similarity=None), words("signature", 6)
    texts = [f"{words(n // 2, 204)} {words(str(n), 100)} {signature}" for n in range(1000)]
    found = sets(placed(texts, settings), settings)
    assert sum(frozenset((n, n + 1)) in found for n in range(0, 1000, 2)) >= 490
    assert sum(len({number // 2 for number in group}) > 1 for group in found) <= 1


def test_without_a_least_similarity_a_headline_is_enough():
    settings = Dedup(min_similarity=0, near_similarity=None)
    assert sets(placed([words(n, 50) for n in range(9)], settings), settings) == {frozenset(range(9))}


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 9)), unique=True), st.randoms())
def test_equal_sketches_make_each_shared_bucket_a_group_in_any_order(pairs, rng):
    rows = np.zeros(len(pairs), PLACEMENT)
    rows[["bucket", "number"]] = rng.sample(pairs, len(pairs)) or (0, 0)
    buckets = [frozenset(number for own, number in pairs if own == bucket) for bucket in range(6)]
    assert sets(rows, Dedup()) == {members for members in buckets if len(members) > 1}
    assert sum(groups(rows, Dedup())["buckets"].to_pylist()) == sum(len(own) for own in buckets if len(own) > 1)
