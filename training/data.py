"""A dataset's text as token ids on disk. Ranks map the files, so memory does not grow with the text."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import torch

from newsmill.files import filesystem
from newsmill.metrics import require_column
from newsmill.progress import progress_bar

Indices = npt.NDArray[np.int64]
CHARACTERS_PER_TOKEN_AT_MOST = 32
"""Text beyond this many characters for each wanted token is not worth tokenising."""


def labelled_batches(folder: str, task: str, text: str) -> Iterator[pa.RecordBatch]:
    """The rows that have both the label and the text, in the dataset's order."""
    fs, path = filesystem(folder)
    for name in sorted(name for name in fs.ls(path, detail=False) if name.endswith(".parquet")):
        with fs.open(name, "rb") as file:
            parquet = pq.ParquetFile(file)
            require_column(task, parquet.schema_arrow.names)
            for batch in parquet.iter_batches(1000, columns=["id", task, text]):
                labels = pc.binary_join(batch[task], ", ") if pa.types.is_list(batch[task].type) else batch[task]
                rows = pa.record_batch({"id": batch["id"], "label": labels.cast(pa.string()), "text": batch[text]})
                if len(rows := rows.drop_null()):
                    yield rows


def tokenize(batches: Iterator[pa.RecordBatch], tokenizer: Any, target: Path) -> None:
    """Writes `target`.tokens, and beside it each row's id, label and number of tokens."""
    schema = pa.schema({"id": pa.string(), "label": pa.string(), "length": pa.int64()})
    longest = tokenizer.model_max_length * CHARACTERS_PER_TOKEN_AT_MOST
    with (
        target.with_suffix(".tokens").open("wb") as tokens,
        pq.ParquetWriter(target.with_suffix(".parquet"), schema) as index,
        progress_bar(f"tokenise {target.name}", None, " rows") as bar,
    ):
        for batch in batches:
            ids, labels, texts = batch.columns
            encoded = tokenizer([text[:longest] for text in texts.to_pylist()], truncation=True)["input_ids"]
            np.fromiter(chain.from_iterable(encoded), np.int32).tofile(tokens)
            index.write_batch(pa.record_batch([ids, labels, [len(row) for row in encoded]], schema=schema))
            bar.update(len(batch))


class Examples:
    def __init__(self, stem: Path, labels: list[str]) -> None:
        self.index = pq.read_table(stem.with_suffix(".parquet"))
        self.lengths: Indices = self.index["length"].to_numpy()
        # A class unseen in training has no output; it can only be predicted wrongly.
        self.targets: Indices = (
            pc.index_in(self.index["label"], pa.array(labels)).fill_null(-1).to_numpy().astype(np.int64)
        )
        self._ends = np.cumsum(self.lengths)
        self._tokens = np.memmap(stem.with_suffix(".tokens"), np.int32, "r") if len(self) else np.empty(0, np.int32)

    def __len__(self) -> int:
        return len(self.lengths)

    def share(self, rows: Indices, rank: int, ranks: int, batch_size: int) -> list[Indices]:
        """One rank's part of `rows` in batches. Dealing by length evens out the ranks' work and saves padding."""
        mine = rows[np.argsort(-self.lengths[rows], kind="stable")][rank::ranks]
        return [mine[start : start + batch_size] for start in range(0, len(mine), batch_size)]

    def inputs(self, rows: Indices, pad_id: int, device: torch.device) -> dict[str, torch.Tensor]:
        lengths = self.lengths[rows]
        mask = np.arange(lengths.max()) < lengths[:, None]
        ids = np.full(mask.shape, pad_id, np.int64)
        ids[mask] = np.concatenate(
            [self._tokens[end - n : end] for end, n in zip(self._ends[rows], lengths, strict=True)]
        )
        return {
            "input_ids": torch.from_numpy(ids).to(device),
            "attention_mask": torch.from_numpy(mask).long().to(device),
        }
