"""Classification scores, computed the same way for every kind of model."""

from collections import Counter
from collections.abc import Collection, Mapping
from statistics import fmean

from pydantic import BaseModel

from newsmill.errors import UntrainableTaskError

Confusion = Mapping[tuple[str, str], int]
"""Number of rows for each (true label, predicted label)."""


class Scores(BaseModel):
    f1_macro: float
    f1_micro: float
    rows: int


def score(confusion: Confusion) -> Scores | None:
    """Macro F1 averages over the labels that are true or predicted at least once. No rows give no scores."""
    rows = sum(confusion.values())
    if not rows:
        return None
    occurrences: Counter[str] = Counter()
    for (truth, prediction), count in confusion.items():
        occurrences[truth] += count
        occurrences[prediction] += count
    correct = {label: confusion.get((label, label), 0) for label in occurrences}
    return Scores(
        f1_macro=fmean(2 * correct[label] / count for label, count in occurrences.items()),
        f1_micro=sum(correct.values()) / rows,
        rows=rows,
    )


def require_classes(task: str, text: str, labels: Collection[str]) -> None:
    if len(labels) < 2:
        found = f"only the class {next(iter(labels))!r}" if labels else "no labels"
        raise UntrainableTaskError(
            f"Task {task!r} has {found} among the training rows that have a {text}. "
            "Add articles of at least two classes, or choose another --task or --text."
        )


def require_column(task: str, columns: Collection[str]) -> None:
    if task not in columns:
        raise UntrainableTaskError(f"The dataset has no column {task!r}. Declare it as a task: --set 'tasks=[{task}]'.")
