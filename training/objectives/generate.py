"""A causal model that writes all of an article's labels at once."""

from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from newsmill.dataset.completions import CompletionParser, completion_of
from newsmill.training.data import NO_LABEL, Indices
from newsmill.training.devices import on_device
from newsmill.training.encoding import COMPLETION_TOKENS
from newsmill.training.objectives.base import Objective
from newsmill.training.packed import padded

IGNORED = -100


class Generation(Objective):
    def rows(self, split: str) -> Indices:
        rows = self.examples.splits[split]
        return np.asarray(rows[(self.examples.targets[rows] != NO_LABEL).all(axis=1)])

    def loss(self, rows: Indices, batch: Indices, step: int) -> Tensor:
        """On the completion alone. Padding on the left puts every completion at the end."""
        completions = [self._completion(row) for row in rows]
        texts = [
            np.append(self.examples.ids(row), own[:-1]).astype(np.int64)
            for row, own in zip(rows, completions, strict=True)
        ]
        inputs = padded(texts, self.tokenizer.eos_token_id, self.model.device, left=True)
        longest = max(1, *map(len, completions))
        truth = np.array([[IGNORED] * (longest - len(own)) + own for own in completions])
        positions = (inputs["attention_mask"].cumsum(dim=1) - 1).clamp(min=0)
        logits = self.model(**inputs, position_ids=positions, logits_to_keep=longest, use_cache=False).logits[
            :, -longest:
        ]
        total = torch.nn.functional.cross_entropy(
            logits.flatten(0, 1).float(), on_device(truth.ravel(), logits.device), reduction="sum"
        )
        return total / max(1, sum(len(self._completion(row)) for row in batch))

    def answers(self, rows: Indices) -> Tensor:
        end = self.tokenizer.eos_token_id
        inputs = padded([self.examples.ids(row) for row in rows], end, self.model.device, left=True)
        written = self.model.generate(
            **inputs,
            max_new_tokens=COMPLETION_TOKENS,
            do_sample=False,
            repetition_penalty=1.0,
            eos_token_id=end,
            pad_token_id=end,
        )
        parsed = map(
            self._parse,
            self.tokenizer.batch_decode(written[:, inputs["input_ids"].shape[1] :], skip_special_tokens=True),
        )
        numbers = [
            [labels.index(found[task]) if found else -1 for task, labels in enumerate(self.classes.values())]
            for found in parsed
        ]
        return on_device(np.array(numbers), self.model.device)

    def _completion(self, row: int) -> list[int]:
        """Empty for a row of a class that training never saw."""
        targets = self.examples.targets[row]
        if (targets < 0).any():
            return []
        text = completion_of([labels[target] for labels, target in zip(self.classes.values(), targets, strict=True)])
        return [
            *self.tokenizer(text, add_special_tokens=False)["input_ids"][: COMPLETION_TOKENS - 1],
            self.tokenizer.eos_token_id,
        ]

    @cached_property
    def _parse(self) -> CompletionParser:
        return CompletionParser(self.classes)
