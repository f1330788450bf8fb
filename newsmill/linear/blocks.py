"""Feature vectors on disk, a block of rows to a file. A fit maps one block at a time, so memory ignores the corpus."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse, special

from newsmill.io.files import filesystem
from newsmill.lake.predictions import prediction_rows
from newsmill.linear.features import Floats
from newsmill.linear.solver import Block

VECTOR_COLUMNS = ("_columns", "_values")
SPARSE = 0
"""The `type` of a sparse vector or matrix, as Spark ML stores them."""


def write_block(path: str, rows: pa.RecordBatch, vectors: sparse.csr_array) -> None:
    """`rows` holds the ids and labels."""
    starts = vectors.indptr.astype(np.int32)
    for name, values in zip(VECTOR_COLUMNS, (vectors.indices.astype(np.int32), vectors.data), strict=True):
        rows = rows.append_column(name, pa.ListArray.from_arrays(starts, values))
    fs, name = filesystem(path)
    with fs.open(name, "wb") as file, pa.ipc.new_file(file, rows.schema) as writer:
        writer.write_batch(rows)


def block_name(split: str, first_id: str) -> str:
    return f"{split}-{first_id}.arrow"


def split_of(path: str | Path) -> str:
    return Path(path).name.partition("-")[0]


class TaskBlocks:
    """The blocks of every split, as one task sees them."""

    def __init__(self, paths: Sequence[str], task: str, labels: Sequence[str], features: int, work: Path) -> None:
        self._task, self._labels, self._features, self._work = task, pa.array(labels), features, work
        self._locations = sorted(paths)

    @classmethod
    @contextmanager
    def opened(cls, paths: Sequence[str], task: str, labels: Sequence[str], features: int) -> Iterator["TaskBlocks"]:
        with TemporaryDirectory(prefix="newsmill-") as work:
            yield cls(paths, task, labels, features, Path(work))

    def for_fitting(self, *splits: str) -> list[Callable[[], Block]]:
        """With dual values of zero."""
        for stale in self._work.glob("*.duals"):
            stale.unlink()
        return [partial(self._load, path) for path in self._of(splits)]

    def probabilities(self, split: str, weights: Floats) -> Iterator[tuple[pa.RecordBatch, Floats]]:
        for rows, vectors in map(self._read, self._of([split])):
            yield rows, special.softmax(vectors @ weights[:-1] + weights[-1], axis=1)

    def predictions(self, split: str, weights: Floats, *, with_probabilities: bool = True) -> Iterator[pa.RecordBatch]:
        for rows, shares in self.probabilities(split, weights):
            predicted = self._labels.take(shares.argmax(axis=1))
            yield prediction_rows(
                rows["id"], rows[self._task], predicted, self._labels, shares if with_probabilities else None
            )

    def _load(self, path: Path) -> Block:
        rows, vectors = self._read(path)
        file = self._work / f"{path.name}.duals"
        duals = np.memmap(file, np.float32, "r+" if file.exists() else "w+", shape=(len(rows), len(self._labels)))
        return Block(vectors, targets_of(rows[self._task], self._labels), np.asarray(duals))

    def _of(self, splits: Sequence[str]) -> list[Path]:
        return [self._on_disk(location) for location in self._locations if split_of(location) in splits]

    def _on_disk(self, location: str) -> Path:
        """A remote block is downloaded when it is first needed."""
        fs, path = filesystem(location)
        if "file" in fs.protocol:
            return Path(path)
        if not (copy := self._work / Path(path).name).exists():
            fs.get_file(path, str(copy))
        return copy

    def _read(self, path: Path) -> tuple[pa.RecordBatch, sparse.csr_array]:
        rows = read_block(pa.memory_map(str(path)))
        columns, values = (rows[name] for name in VECTOR_COLUMNS)
        parts = (values.values.to_numpy(), columns.values.to_numpy(), columns.offsets.to_numpy())
        return rows, sparse.csr_array(parts, shape=(len(rows), self._features))


def read_block(source: object) -> pa.RecordBatch:
    return pa.ipc.open_file(source).get_batch(0)


def targets_of(labels: pa.Array, classes: Sequence[str]) -> Any:
    """-1 for a missing label, and for a class that training never saw."""
    return pc.index_in(labels, pa.array(classes)).fill_null(-1).to_numpy()
