"""A dataset's text as token ids on disk, written once. Ranks map the file, so memory does not grow with the text."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt
import pyarrow as pa
import pyarrow.compute as pc

from newsmill.dataset.rows import read_batches
from newsmill.io.atomic import atomic_write
from newsmill.io.files import replace_local_file
from newsmill.progress import progress_bar

Indices = npt.NDArray[np.int64]
NO_LABEL, UNSEEN_CLASS = -1, -2
SUMMARY_FILE = "summary.json"


def rows_with_text(folder: str, text: str, tasks: Sequence[str] = ()) -> Iterator[pa.RecordBatch]:
    """In the dataset's order, which is also that of the stored tokens."""
    batches = (batch.filter(batch[text].is_valid()) for batch in read_batches(folder, ["id", "published", text], tasks))
    return filter(len, batches)


def write_tokens(folder: Path, splits: Mapping[str, Iterable[list[int]]], tally: Mapping[str, int]) -> None:
    """`tally` is read once the rows have been. The summary goes last, and shows that the folder is complete."""
    folder.mkdir(parents=True, exist_ok=True)
    lengths, sizes = list[int](), dict[str, int]()
    with (
        atomic_write(folder / "tokens") as draft,
        Path(draft).open("wb") as file,
        progress_bar("tokenise", None, " rows") as bar,
    ):
        for split, rows in splits.items():
            for ids in rows:
                np.array(ids, np.int32).tofile(file)
                lengths.append(len(ids))
                bar.update()
            sizes[split] = len(lengths) - sum(sizes.values())
    replace_local_file(folder / "lengths", np.array(lengths, np.int64).tobytes())
    figures = {
        "characters_per_token": tally["characters"] / max(tally["tokens"], 1),
        "share_cut": tally["cut"] / max(tally["rows"], 1),
    }
    replace_local_file(folder / SUMMARY_FILE, json.dumps({"sizes": sizes, **figures}).encode())


def read_targets(folders: Iterable[str], text: str, classes: Mapping[str, Sequence[str]]) -> dict[str, Any]:
    """For each stored row, its class in each task, and its day of publication."""
    targets, days = [np.empty((0, len(classes)), np.int64)], [np.empty(0)]
    for batch in chain.from_iterable(rows_with_text(folder, text, list(classes)) for folder in folders):
        columns = (
            pc.if_else(
                batch[task].is_null(), NO_LABEL, pc.index_in(batch[task], pa.array(labels)).fill_null(UNSEEN_CLASS)
            )
            for task, labels in classes.items()
        )
        targets.append(np.stack([column.to_numpy() for column in columns], axis=1))
        days.append(batch["published"].cast(pa.date32()).cast(pa.int32()).to_numpy(zero_copy_only=False))
    return {"targets": np.concatenate(targets), "days": np.concatenate(days)}


class Examples:
    """The rows of all splits, numbered one after another."""

    def __init__(self, folder: Path, targets_file: Path | None = None) -> None:
        self.lengths: Indices = np.fromfile(folder / "lengths", np.int64)
        self._ends = np.cumsum(self.lengths)
        self._tokens = np.memmap(folder / "tokens", np.int32, "r")
        sizes = json.loads((folder / SUMMARY_FILE).read_bytes())["sizes"]
        self.splits = dict(
            zip(sizes, np.split(np.arange(len(self.lengths)), np.cumsum(list(sizes.values()))[:-1]), strict=True)
        )
        unlabelled = {"targets": np.empty((len(self.lengths), 0), np.int64), "days": np.zeros(len(self.lengths))}
        stored: Any = np.load(targets_file) if targets_file else unlabelled
        self.targets: Indices = stored["targets"]
        self.days: npt.NDArray[np.float64] = stored["days"]

    def ids(self, row: int) -> Indices:
        return np.array(self._tokens[self._ends[row] - self.lengths[row] : self._ends[row]], np.int64)

    def share(self, rows: Indices, rank: int, ranks: int, batch_size: int) -> list[Indices]:
        """One rank's part of `rows` in batches, longest first. Dealing by length evens out the ranks' work."""
        mine = rows[np.argsort(-self.lengths[rows], kind="stable")][rank::ranks]
        return [mine[start : start + batch_size] for start in range(0, len(mine), batch_size)]
