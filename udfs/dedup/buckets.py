"""Which articles are worth comparing: those that share a MinHash bucket, and whose sketches look alike."""

from itertools import accumulate
from math import comb

import numpy as np
import numpy.typing as npt
import pyarrow as pa
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from newsmill.recipe.model import Dedup
from newsmill.udfs.dedup.shingles import BANDS, SKETCH_BYTES
from newsmill.udfs.text.tokens import Positions, extended, mixed, run_starts

PLACEMENT = np.dtype([("bucket", np.uint64), ("number", np.int64), ("sketch", np.uint8, SKETCH_BYTES)])
Placements = npt.NDArray[np.void]
MEMBERS = pa.schema({"number": pa.int64(), "group": pa.int64(), "buckets": pa.int64()})
NEIGHBOURS = 2
MAX_MISSED_SHARE = 1e-4
"""Of the pairs that are just similar enough, so many have sketches that look unlike."""


def placements(signed: pa.RecordBatch, settings: Dedup) -> Placements:
    """Each article once for each of its buckets. `signed` has its number, its signature and its fields' hashes."""
    keys = signed["buckets"].flatten().to_numpy().view(np.uint64).reshape(len(signed), -1)
    sketches = np.frombuffer(b"".join(signed["sketch"].to_pylist()), np.uint8).reshape(len(signed), -1)
    # "Počasí" heads thousands of different articles, so a group of equal headlines is split by single minhashes.
    singles = keys[:, BANDS:] if settings.min_similarity else np.zeros((len(signed), 1), np.uint64)
    found = [(np.arange(len(signed)), keys[:, :BANDS])] if settings.near_similarity else []
    for field in (signed["headline_hash"], signed["brief_hash"]):
        rows = np.flatnonzero(field.is_valid())
        found.append((rows, extended(field.drop_null().to_numpy().view(np.uint64)[:, None], mixed(singles[rows]))))
    rows = np.concatenate([np.repeat(rows, buckets.shape[1]) for rows, buckets in found])
    placed = np.empty(len(rows), PLACEMENT)
    placed["bucket"] = np.concatenate([buckets.ravel() for _, buckets in found])
    placed["number"], placed["sketch"] = signed["number"].to_numpy()[rows], sketches.take(rows, axis=0)
    return placed


def groups(placed: Placements, settings: Dedup) -> pa.RecordBatch:
    """The members of each set of lookalikes in a bucket, and the number of buckets that gave the same set."""
    placed = _not_alone(placed)
    labels = _lookalikes(placed, min_agreement(min(settings.min_similarity, settings.near_similarity or 1)))
    # Named after its members, since close copies meet in twenty buckets and need to be looked at once.
    names = np.zeros(len(placed), np.uint64)
    np.add.at(names, labels, mixed(placed["number"].view(np.uint64) + np.uint64(1)))
    members = pa.table({"number": placed["number"], "group": names[labels].view(np.int64)})
    counted = members.filter(np.bincount(labels)[labels] > 1).group_by(members.column_names, use_threads=False)
    columns = counted.aggregate([([], "count_all")]).columns
    return pa.record_batch([column.combine_chunks() for column in columns], MEMBERS)


def min_agreement(similarity: float) -> int:
    """In how many bytes the sketches of two texts of this similarity all but surely agree."""
    chances = (
        comb(SKETCH_BYTES, equal) * similarity**equal * (1 - similarity) ** (SKETCH_BYTES - equal)
        for equal in range(SKETCH_BYTES)
    )
    return sum(at_most <= MAX_MISSED_SHARE for at_most in accumulate(chances))


def _not_alone(placed: Placements) -> Placements:
    """By bucket, and within it from best to worst. Nearly every bucket has one member, so those go first."""
    order = np.argsort(placed["bucket"])
    is_repeat = np.diff(placed["bucket"][order]) == 0
    shared = placed.take(np.union1d(order[1:][is_repeat], order[:-1][is_repeat]))
    return shared.take(np.lexsort((shared["number"], shared["bucket"])))


def _lookalikes(placed: Placements, agreement: int) -> Positions:
    """A label for each row, which it shares with the best of its bucket and its neighbours there, if they are alike."""
    rows, starts = np.arange(len(placed)), run_starts(placed["bucket"])
    firsts = np.repeat(starts, np.diff(starts, append=len(placed)))
    partners = [firsts, *(np.maximum(firsts, rows - distance) for distance in range(1, NEIGHBOURS + 1))]
    sketches = np.ascontiguousarray(placed["sketch"])
    is_alike = np.concatenate([(sketches == sketches[ahead]).sum(axis=1) >= agreement for ahead in partners])
    ends = np.tile(rows, len(partners))[is_alike], np.concatenate(partners)[is_alike]
    links = sparse.coo_array((np.ones(len(ends[0]), bool), ends), shape=(len(rows), len(rows)))
    labels: Positions = connected_components(links, directed=False)[1]
    return labels
