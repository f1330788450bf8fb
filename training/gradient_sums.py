"""Sums gradients over the ranks, the upper layers' while the backward pass is still at the lower ones."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from torch import Tensor

from newsmill.training.backends import StartSum, Wait


@dataclass
class Bucket:
    gradients: Tensor
    parameters: int
    is_late: bool
    missing: int = 0


class GradientSums:
    """Every rank sends the buckets in one order, also one that had no rows, or that began a step again."""

    def __init__(self, start_sum: StartSum) -> None:
        self._start_sum, self._buckets = start_sum, list[Bucket]()
        self._sent = list[tuple[Tensor, Wait]]()
        self._is_last_pass = False

    def add(self, parameters: Sequence[Tensor], gradients: Tensor, *, is_late: bool) -> None:
        """From the top down. A bucket that the backward pass may fill late, or never, must not hold up the others."""
        bucket = Bucket(gradients, len(parameters), is_late)
        self._buckets = sorted([*self._buckets, bucket], key=lambda bucket: bucket.is_late)
        for parameter in parameters:
            parameter.register_post_accumulate_grad_hook(partial(self._note, bucket))

    def before_backward(self, *, is_last: bool) -> None:
        self._is_last_pass = is_last
        for bucket in self._buckets:
            bucket.missing = bucket.parameters

    def finish(self) -> None:
        waits = [self._start_sum(bucket.gradients) for bucket in self._buckets[len(self._sent) :]]
        for bucket, (total, wait) in zip(self._buckets, self._sent, strict=False):
            wait()
            bucket.gradients.copy_(total)
        for wait in waits:
            wait()
        self._sent.clear()

    def _note(self, bucket: Bucket, _: Tensor) -> None:
        bucket.missing -= 1
        for waiting in self._buckets[len(self._sent) :] if self._is_last_pass else ():
            if waiting.missing:
                break
            # A copy, because a rank that runs out of memory computes its gradients again.
            total = waiting.gradients.clone()
            self._sent.append((total, self._start_sum(total)))
