"""Runs an encoder of the BERT family on rows laid end to end, with the model's own weights and no padding."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from newsmill.training.data import Indices

POSITIONS_FOLLOW_PADDING = {"bert": False, "electra": False, "roberta": True, "xlm-roberta": True, "camembert": True}
"""The families whose layers are all alike. Some number their positions from just past the padding id."""


def on_device(values: Any, device: torch.device) -> Tensor:
    """A copy from pinned memory does not wait for the GPU to finish its work."""
    tensor = torch.from_numpy(np.ascontiguousarray(values))
    return tensor.pin_memory().to(device, non_blocking=True) if device.type == "cuda" else tensor


def padded(
    rows: Sequence[Indices], pad_id: int | None, device: torch.device, *, left: bool = False
) -> dict[str, Tensor]:
    """The usual inputs, for all other models."""
    lengths = np.array([len(ids) for ids in rows])
    mask = (np.arange(lengths.max()) < lengths[:, None])[:, :: -1 if left else 1]
    ids = np.full(mask.shape, pad_id or 0, np.int64)
    ids[mask] = np.concatenate(rows)
    return {"input_ids": on_device(ids, device), "attention_mask": on_device(mask.astype(np.int64), device)}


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


class PackedEncoder:
    def __init__(self, model: Any, *, compiled: bool = False, few_kernels: bool | None = None) -> None:
        """A GPU prefers `few_kernels`: one call for the longest rows, and one for all others. A CPU pads nothing."""
        self._base, self._device = model.base_model, model.device
        self._few_kernels = model.device.type == "cuda" if few_kernels is None else few_kernels
        self._first_position = model.config.pad_token_id + 1 if POSITIONS_FOLLOW_PADDING[model.config.model_type] else 0
        # The layers are alike, so one compiled function serves them all, for any number of tokens.
        self._after_attention: Callable[..., Tensor] = (
            torch.compile(_after_attention, dynamic=True) if compiled else _after_attention
        )

    @staticmethod
    def supports(config: Any) -> bool:
        return (
            config.model_type in POSITIONS_FOLLOW_PADDING
            and getattr(config, "position_embedding_type", "absolute") == "absolute"
        )

    def __call__(self, rows: Sequence[Indices], wanted: Indices | None = None) -> Tensor:
        """The last hidden state of the wanted tokens, by default each row's first. The top layer computes no others."""
        base, device, lengths = self._base, self._device, [len(ids) for ids in rows]
        ids = on_device(np.concatenate(rows)[None], device)
        positions = on_device(
            np.concatenate([np.arange(length) for length in lengths])[None] + self._first_position, device
        )
        hidden = base.embeddings(input_ids=ids, position_ids=positions, token_type_ids=torch.zeros_like(ids))[0]
        if hasattr(base, "embeddings_project"):
            hidden = base.embeddings_project(hidden)
        key = (lambda length: length == lengths[0]) if self._few_kernels else None
        groups = [Group.of(list(alike), device) for _, alike in groupby(lengths, key)]
        *lower, top = base.encoder.layer
        for layer in lower:
            hidden = self._after_attention(layer, _attend(layer.attention.self, hidden, groups), hidden)
        chosen = on_device(np.cumsum(lengths) - lengths if wanted is None else wanted, device)
        context = _attend(top.attention.self, hidden, groups, first_only=wanted is None)
        return _after_attention(top, context if wanted is None else context[chosen], hidden[chosen])


def _attend(attention: Any, hidden: Tensor, groups: Sequence[Group], *, first_only: bool = False) -> Tensor:
    projections = (attention.query, attention.key, attention.value)
    weight, bias = (torch.cat([getattr(part, name) for part in projections]) for name in ("weight", "bias"))
    parts = functional.linear(hidden, weight, bias).split([group.tokens for group in groups])
    contexts = []
    for group, part in zip(groups, parts, strict=True):
        spread = part if group.spread is None else part.index_select(0, group.spread)
        shape = (group.rows, -1, 3, attention.num_attention_heads, attention.attention_head_size)
        query, key, value = (tensor.transpose(1, 2) for tensor in spread.view(shape).unbind(2))
        dropout = attention.dropout.p if attention.training else 0.0
        context = functional.scaled_dot_product_attention(
            query[:, :, :1] if first_only else query, key, value, group.is_real, dropout
        )
        context = context.transpose(1, 2).reshape(-1, attention.all_head_size)
        contexts.append(context if first_only or group.gather is None else context.index_select(0, group.gather))
    return torch.cat(contexts) if len(contexts) > 1 else contexts[0]


def _after_attention(layer: Any, context: Tensor, hidden: Tensor) -> Tensor:
    attended = layer.attention.output(context, hidden)
    result: Tensor = layer.output(layer.intermediate(attended), attended)
    return result
