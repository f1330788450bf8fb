"""Runs an encoder of the BERT family on rows laid end to end, with the model's own weights and no padding."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from newsmill.training.attention import attention_for
from newsmill.training.compilation import Compiled
from newsmill.training.data import Indices
from newsmill.training.devices import on_device

POSITIONS_FOLLOW_PADDING = {"bert": False, "electra": False, "roberta": True, "xlm-roberta": True, "camembert": True}
"""The families whose layers are all alike. Some number their positions from just past the padding id."""
Projections = tuple[Tensor, Tensor, Tensor]
"""The queries, keys and values."""


def padded(
    rows: Sequence[Indices], pad_id: int | None, device: torch.device, *, left: bool = False
) -> dict[str, Tensor]:
    """The usual inputs, for all other models."""
    lengths = np.array([len(ids) for ids in rows])
    mask = (np.arange(lengths.max()) < lengths[:, None])[:, :: -1 if left else 1]
    ids = np.full(mask.shape, pad_id or 0, np.int64)
    ids[mask] = np.concatenate(rows)
    return {"input_ids": on_device(ids, device), "attention_mask": on_device(mask.astype(np.int64), device)}


class PackedEncoder:
    def __init__(self, model: Any, *, compiled: bool = False) -> None:
        self._base, self._device = model.base_model, model.device
        self._first_position = model.config.pad_token_id + 1 if POSITIONS_FOLLOW_PADDING[model.config.model_type] else 0
        # The layers are alike, so one compiled function serves them all, for any number of tokens.
        self._in_training: Callable[..., Any] = Compiled(_between_attentions) if compiled else _between_attentions

    @staticmethod
    def supports(config: Any) -> bool:
        return (
            config.model_type in POSITIONS_FOLLOW_PADDING
            and getattr(config, "position_embedding_type", "absolute") == "absolute"
        )

    def __call__(self, rows: Sequence[Indices], wanted: Indices | None = None) -> Tensor:
        """The last hidden state of the wanted tokens, by default each row's first. The top layer computes no others."""
        lengths, layers = [len(ids) for ids in rows], self._base.encoder.layer
        hidden = self._embedded(rows)
        projections = _projections(layers[0], hidden)
        # A view would need a compiled graph of its own.
        hidden = hidden.to(projections[0].dtype, copy=True)
        dropout = layers[0].attention.self.dropout.p if self._base.training else 0.0
        attend = attention_for(lengths, projections[0], dropout)
        # Scoring would double the graphs to compile, of which torch allows eight, and is too short to repay them.
        between_attentions = self._in_training if self._base.training else _between_attentions
        for layer, above in pairwise(layers):
            context = attend(*projections, dropout)
            # Otherwise the lowest layer that learns would need a graph of its own.
            if context.requires_grad and not hidden.requires_grad:
                hidden.requires_grad_()
            hidden, projections = between_attentions(layer, above, context, hidden)
        chosen = on_device(np.cumsum(lengths) - lengths if wanted is None else wanted, self._device)
        context = attend(*projections, dropout, first_only=wanted is None)
        return _after_attention(layers[-1], context if wanted is None else context[chosen], hidden[chosen])

    def _embedded(self, rows: Sequence[Indices]) -> Tensor:
        base, places = self._base, np.concatenate([np.arange(len(ids)) for ids in rows]) + self._first_position
        ids, positions = (on_device(values[None], self._device) for values in (np.concatenate(rows), places))
        hidden: Tensor = base.embeddings(input_ids=ids, position_ids=positions, token_type_ids=torch.zeros_like(ids))[0]
        if hasattr(base, "embeddings_project"):
            hidden = base.embeddings_project(hidden)
        return hidden


def _between_attentions(layer: Any, above: Any, context: Tensor, hidden: Tensor) -> tuple[Tensor, Projections]:
    """The rest of one layer and the start of the next. Nothing here depends on where the rows end."""
    hidden = _after_attention(layer, context, hidden)
    return hidden, _projections(above, hidden)


def _projections(layer: Any, hidden: Tensor) -> Projections:
    attention = layer.attention.self
    parts = (attention.query, attention.key, attention.value)
    weight, bias = torch.cat([part.weight for part in parts]), torch.cat([part.bias for part in parts])
    query, key, value = (
        functional.linear(hidden, weight, bias).view(len(hidden), 3, attention.num_attention_heads, -1).unbind(1)
    )
    return query, key, value


def _after_attention(layer: Any, context: Tensor, hidden: Tensor) -> Tensor:
    """Autocast would leave each layer norm's result in float32, at twice the bytes to move."""
    attended = layer.attention.output(context.flatten(1), hidden).to(hidden.dtype)
    result: Tensor = layer.output(layer.intermediate(attended), attended).to(hidden.dtype)
    return result
