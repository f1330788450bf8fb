"""Learning rates and batches as pure functions of progress, so that a resumed run equals an unbroken one."""

import math
from collections.abc import Iterator
from itertools import count

import numpy as np
import numpy.typing as npt

from newsmill.recipe.model import Training
from newsmill.training.data import Indices

HEAD = -1
"""The depth of the head. The top layer's is 0, and the embeddings lie deepest."""


def learning_rate(settings: Training, depth: int, progress: float) -> float | None:
    """`progress` runs from 0 to 1. None means that the layer is still frozen."""
    if depth == HEAD and settings.head_learning_rate:
        first, last = settings.head_learning_rate
        return first + (last - first) * progress
    depth = max(depth, 0)
    start = depth / settings.unfreezing_stages if settings.unfreezing_stages else 0
    if progress < start:
        return None
    return settings.learning_rate * settings.layer_decay**depth * _shape(settings, (progress - start) / (1 - start))


def recency_weights(days: npt.NDArray[np.float64], strength: float) -> npt.NDArray[np.float64]:
    """Chances proportional to exp(strength × d), where d runs from 0 for the oldest row, or an undated one, to 1."""
    ages = np.nan_to_num(days - np.nanmin(days))
    weights = np.exp(strength * ages / max(ages.max(), 1))
    return np.asarray(weights / weights.sum())


def global_batches(
    rows: Indices, days: npt.NDArray[np.float64], settings: Training, first_step: int = 0
) -> Iterator[Indices]:
    """The same on every rank. Sampling by recency draws an epoch's rows with replacement."""
    chances = recency_weights(days[rows], settings.recency) if settings.recency else None
    first_epoch, skipped = divmod(first_step, steps_per_epoch(len(rows), settings))
    for epoch in count(first_epoch):
        rng = np.random.default_rng([settings.seed, epoch])
        order = rng.permutation(rows) if chances is None else rng.choice(rows, len(rows), p=chances)
        for start in range(skipped * settings.batch_size, len(rows), settings.batch_size):
            yield order[start : start + settings.batch_size]
        skipped = 0


def steps_per_epoch(rows: int, settings: Training) -> int:
    return math.ceil(rows / settings.batch_size)


def _shape(settings: Training, progress: float) -> float:
    if progress < settings.warmup:
        return progress / settings.warmup
    decayed = (progress - settings.warmup) / (1 - settings.warmup)
    return {"linear": 1 - decayed, "cosine": (1 + math.cos(math.pi * decayed)) / 2, "constant": 1}[settings.schedule]
