"""Masked language modelling, with new masks each time a row is seen."""

from collections.abc import Collection
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from newsmill.training.data import Indices
from newsmill.training.devices import on_device
from newsmill.training.objectives.base import Objective
from newsmill.training.packed import PackedEncoder, padded

CHOSEN_SHARE = 0.15
MASKED_SHARE, RANDOM_SHARE = 0.8, 0.1
"""Of the chosen tokens. The rest stay as they are."""


def chosen_count(lengths: Indices) -> Indices:
    return np.asarray(np.maximum(1, np.rint(CHOSEN_SHARE * (lengths - 2))), np.int64)


def corrupted(
    ids: Indices, rng: np.random.Generator, special: Collection[int], mask_id: int, vocabulary: int
) -> tuple[Indices, Indices]:
    """The model's input, and the positions that it must fill in."""
    candidates = np.flatnonzero(~np.isin(ids, list(special)))
    chosen = rng.permutation(candidates)[: chosen_count(np.array(len(ids)))]
    draws, inputs = rng.random(len(chosen)), ids.copy()
    others = np.where(draws < MASKED_SHARE + RANDOM_SHARE, rng.integers(vocabulary, size=len(chosen)), ids[chosen])
    inputs[chosen] = np.where(draws < MASKED_SHARE, mask_id, others)
    return inputs, chosen


class MaskedLanguage(Objective):
    def loss(self, rows: Indices, batch: Indices, step: int) -> Tensor:
        tokenizer, model = self.tokenizer, self.model
        originals = [self.examples.ids(row) for row in rows]
        # Seeded by the row, so that the masks do not depend on which rank has it.
        generators = (np.random.default_rng([self.settings.seed, step, row]) for row in rows)
        special = set(tokenizer.all_special_ids) - {tokenizer.unk_token_id}
        inputs, chosen = zip(
            *(
                corrupted(ids, rng, special, tokenizer.mask_token_id, len(tokenizer))
                for ids, rng in zip(originals, generators, strict=True)
            ),
            strict=True,
        )
        lengths = self.examples.lengths[rows]
        wanted = np.concatenate([own + start for own, start in zip(chosen, np.cumsum(lengths) - lengths, strict=True)])
        if self._encoder:
            logits = (model.cls if model.config.model_type == "bert" else model.lm_head)(self._encoder(inputs, wanted))
        else:
            usual = padded(inputs, tokenizer.pad_token_id, model.device)
            logits = model(**usual).logits[usual["attention_mask"].bool()][on_device(wanted, model.device)]
        truth = on_device(np.concatenate(originals)[wanted], model.device)
        total = torch.nn.functional.cross_entropy(logits.float(), truth, reduction="sum")
        return total / int(chosen_count(self.examples.lengths[batch]).sum())

    @cached_property
    def _encoder(self) -> PackedEncoder | None:
        is_packed = PackedEncoder.supports(self.model.config) and self.model.config.model_type != "electra"
        return PackedEncoder(self.model, compiled=self.is_compiled) if is_packed else None
