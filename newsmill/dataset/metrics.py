"""Classification scores, computed the same way for every kind of model and for people."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np
import numpy.typing as npt
from pydantic import BaseModel

from newsmill.errors import UntrainableTaskError

Confusion = Mapping[tuple[str, str], int]
"""Number of rows for each (true label, predicted label)."""
Counts = npt.NDArray[Any]
NO_ANSWER = ""
"""The prediction of whoever gave none. It is always wrong, and is no class."""
MAX_CLASSES = 1000


class Scores(BaseModel):
    f1_macro: float
    f1_micro: float
    rows: int


class Cells:
    """The cells of a confusion matrix, for scoring one filling of them or a thousand resampled ones at once.

    Macro F1 averages over the labels that are true or predicted at least once. With `true_labels_only`, both scores
    ignore labels that are never true, as the CZE-NEC thesis does; micro F1 is then no longer accuracy.
    """

    def __init__(self, pairs: Sequence[tuple[str, str]], *, true_labels_only: bool = False) -> None:
        self.labels = sorted({label for pair in pairs for label in pair})
        index = {label: place for place, label in enumerate(self.labels)}
        self._truth, self._predicted = (np.array([index[pair[side]] for pair in pairs]) for side in (0, 1))
        self._true_labels_only = true_labels_only

    def tallies(self, counts: Counts) -> tuple[Counts, Counts, Counts]:
        """For each filling and label: the rows that have it, that were given it, and both."""
        counts, size = np.atleast_2d(counts), len(self.labels)
        right = counts * (self._truth == self._predicted)
        true, predicted, correct = (
            np.array([np.bincount(labels, row, size) for row in rows])
            for labels, rows in ((self._truth, counts), (self._predicted, counts), (self._truth, right))
        )
        return true, predicted, correct

    def f1(self, counts: Counts) -> tuple[Counts, Counts]:
        """Macro and micro F1 of each filling."""
        true, predicted, correct = self.tallies(counts)
        is_counted = true > 0 if self._true_labels_only else true + predicted > 0
        occurrences = (true + predicted) * is_counted
        is_class = is_counted & (np.array(self.labels) != NO_ANSWER)
        macro = (2 * correct / np.maximum(occurrences, 1)).sum(axis=1) / is_class.sum(axis=1)
        return macro, 2 * correct.sum(axis=1) / occurrences.sum(axis=1)


def score(confusion: Confusion, *, true_labels_only: bool = False) -> Scores | None:
    """No rows give no scores."""
    if not (rows := sum(confusion.values())):
        return None
    [macro], [micro] = Cells(list(confusion), true_labels_only=true_labels_only).f1(np.array(list(confusion.values())))
    return Scores(f1_macro=macro, f1_micro=micro, rows=rows)


def confusion_of(truth: Sequence[str], predictions: Sequence[str]) -> Counter[tuple[str, str]]:
    return Counter(zip(truth, predictions, strict=True))


def require_classes(task: str, text: str, labels: Collection[str]) -> None:
    if len(labels) < 2:
        found = f"only the class {next(iter(labels))!r}" if labels else "no labels"
        raise UntrainableTaskError(
            f"Task {task!r} has {found} among the training rows with {text}. "
            "Add articles of at least two classes, or choose another --task or --text."
        )
    if len(labels) > MAX_CLASSES:
        raise UntrainableTaskError(
            f"Task {task!r} has {len(labels):,} classes, and the limit is {MAX_CLASSES:,}. "
            "Merge or filter out the rare ones."
        )


def require_column(task: str, columns: Collection[str]) -> None:
    if task not in columns:
        raise UntrainableTaskError(f"The dataset has no column {task!r}. Declare it as a task: --set 'tasks=[{task}]'.")
