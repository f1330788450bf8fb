"""Attention over rows laid end to end, in which each row sees itself alone. Tensors are tokens × heads × head size."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from newsmill.training.devices import AMPERE, on_device


class FlashAttention:
    """One kernel for rows of any lengths."""

    def __init__(self, lengths: Sequence[int], device: torch.device) -> None:
        self._bounds, self._longest = on_device(np.cumsum([0, *lengths], dtype=np.int32), device), max(lengths)

    @staticmethod
    def supports(query: Tensor) -> bool:
        return (
            query.is_cuda
            and query.dtype != torch.float32
            and query.shape[-1] in range(8, 129, 8)
            and torch.cuda.get_device_capability(query.device) >= AMPERE
            and torch.backends.cuda.is_flash_attention_available()
        )

    def __call__(
        self, query: Tensor, key: Tensor, value: Tensor, dropout: float, *, first_only: bool = False
    ) -> Tensor:
        bounds, longest = self._bounds, self._longest
        if first_only:
            query = query.index_select(0, bounds[:-1])
            bounds, longest = torch.arange(len(bounds), dtype=bounds.dtype, device=bounds.device), 1
        # torch's public varlen_attn calls this operator too, but offers no dropout.
        context: Tensor = torch.ops.aten._flash_attention_forward(
            query, key, value, bounds, self._bounds, longest, self._longest, dropout, False, False
        )[0]
        return context


class GroupedAttention:
    """torch's usual attention, for the CPU and for older GPUs."""

    def __init__(self, lengths: Sequence[int], device: torch.device, *, few_kernels: bool) -> None:
        """A GPU prefers `few_kernels`: one call for the longest rows, and one for all others. A CPU pads nothing."""
        key = (lambda length: length == lengths[0]) if few_kernels else None
        self._groups = [Group.of(list(alike), device) for _, alike in groupby(lengths, key)]

    def __call__(
        self, query: Tensor, key: Tensor, value: Tensor, dropout: float, *, first_only: bool = False
    ) -> Tensor:
        sizes, contexts = [group.tokens for group in self._groups], []
        for group, *parts in zip(self._groups, query.split(sizes), key.split(sizes), value.split(sizes), strict=True):
            queries, keys, values = map(group.by_row, parts)
            context = functional.scaled_dot_product_attention(
                queries[:, :, :1] if first_only else queries, keys, values, group.is_real, dropout
            )
            context = context.transpose(1, 2).flatten(0, 1)
            contexts.append(context if first_only or group.gather is None else context.index_select(0, group.gather))
        return torch.cat(contexts) if len(contexts) > 1 else contexts[0]


class RowAttention:
    """For the CPU, where torch's fast kernel has no dropout and its other one spends most time on random numbers."""

    def __init__(self, lengths: Sequence[int]) -> None:
        self._lengths = list(lengths)

    def __call__(
        self, query: Tensor, key: Tensor, value: Tensor, dropout: float, *, first_only: bool = False
    ) -> Tensor:
        parts = (query * query.shape[-1] ** -0.5, key, value)
        contexts = []
        for queries, keys, values in zip(
            *(part.transpose(0, 1).split(self._lengths, 1) for part in parts), strict=True
        ):
            weights = torch.bmm(queries[:, :1] if first_only else queries, keys.mT).softmax(dim=-1)
            contexts.append(torch.bmm(weights * _kept(weights, dropout), values).transpose(0, 1))
        return torch.cat(contexts) / (1 - dropout)


def _kept(weights: Tensor, dropout: float) -> Tensor:
    """Four draws from each 64 random bits. The seed is torch's, so a resumed run draws the same."""
    bits = np.random.SFC64(int(torch.randint(2**62, ()))).random_raw(weights.numel() // 4 + 1)
    is_kept = bits.view(np.uint16)[: weights.numel()] >= round(dropout * 2**16)
    return torch.from_numpy(is_kept.view(np.uint8)).view_as(weights)


@dataclass(frozen=True)
class Group:
    """Neighbouring rows that attend in one call. If their lengths differ, they are padded for that call alone."""

    rows: int
    tokens: int
    spread: Tensor | None = None
    is_real: Tensor | None = None
    gather: Tensor | None = None

    @classmethod
    def of(cls, lengths: Sequence[int], device: torch.device) -> "Group":
        if len(set(lengths)) == 1:
            return cls(len(lengths), sum(lengths))
        is_real = np.arange(max(lengths)) < np.array(lengths)[:, None]
        parts = (np.cumsum(is_real) - 1, is_real[:, None, None], np.flatnonzero(is_real))
        return cls(len(lengths), sum(lengths), *(on_device(part, device) for part in parts))

    def by_row(self, tokens: Tensor) -> Tensor:
        """As rows × heads × length × head size."""
        spread = tokens if self.spread is None else tokens.index_select(0, self.spread)
        return spread.view(self.rows, -1, *tokens.shape[1:]).transpose(1, 2)


def attention_for(
    lengths: Sequence[int], query: Tensor, dropout: float
) -> FlashAttention | GroupedAttention | RowAttention:
    if query.is_cpu and 0 < dropout < 1:
        return RowAttention(lengths)
    if FlashAttention.supports(query):
        return FlashAttention(lengths, query.device)
    return GroupedAttention(lengths, query.device, few_kernels=query.is_cuda)
