"""The training loop, the same on one process and on many."""

import math
from collections import Counter
from collections.abc import Iterator
from itertools import count, islice
from typing import Any

import numpy as np
import torch
from transformers import get_linear_schedule_with_warmup

from newsmill.errors import NewsmillError
from newsmill.metrics import Scores, score
from newsmill.progress import progress_bar
from newsmill.recipe.model import Training
from newsmill.training.backends import Backend
from newsmill.training.data import Examples, Indices

MAX_GRADIENT_NORM = 1.0


class Trainer:
    def __init__(self, model: Any, backend: Backend, settings: Training) -> None:
        self.model, self.backend, self.settings = model.to(backend.device), backend, settings
        self.labels: list[str] = [model.config.id2label[index] for index in range(model.config.num_labels)]
        if settings.freeze_embeddings:
            getattr(model.base_model, "embeddings", model.get_input_embeddings()).requires_grad_(False)
        self.parameters = [parameter for parameter in model.parameters() if parameter.requires_grad]

    def fit(self, train: Examples, validation: Examples) -> int:
        """Leaves the model as it was after its best epoch by validation macro F1. Returns the steps taken."""
        settings = self.settings
        steps_per_epoch = math.ceil(len(train) / settings.batch_size)
        steps = min(filter(None, (settings.epochs * steps_per_epoch, settings.max_steps)))
        gradients = self._flat_gradients()
        optimizer = torch.optim.AdamW(
            self.parameters, settings.learning_rate, weight_decay=settings.weight_decay, fused=True
        )
        schedule = get_linear_schedule_with_warmup(optimizer, int(settings.warmup * steps), steps)
        best_f1, best_weights = -1.0, None

        with progress_bar("finetune", steps, " steps", disable=self.backend.rank > 0) as bar:
            for step, batch in enumerate(islice(self._batches(len(train)), steps), 1):
                self.model.train()
                gradients.zero_()
                for rows in self._share(train, batch):
                    targets = torch.from_numpy(train.targets[rows]).to(self.backend.device)
                    loss = torch.nn.functional.cross_entropy(self._logits(train, rows), targets, reduction="sum")
                    # Dividing by the global batch makes the sum over ranks its mean, however unevenly it divides.
                    (loss / len(batch)).backward()
                self.backend.sum_in_place(gradients)
                gradients.mul_((MAX_GRADIENT_NORM / gradients.norm()).clamp(max=1))
                optimizer.step()
                schedule.step()
                bar.update()

                if step % steps_per_epoch == 0 or step == steps:
                    if not gradients.isfinite().all():
                        raise NewsmillError(f"Training diverged by step {step}. Lower training.learning_rate.")
                    scores = self.scores(validation, self.predict(validation))
                    if scores and scores.f1_macro >= best_f1:
                        best_f1 = scores.f1_macro
                        best_weights = [parameter.detach().to("cpu", copy=True) for parameter in self.parameters]
                        bar.set_postfix(validation_f1=f"{best_f1:.3f}", refresh=False)

        for parameter, weights in zip(self.parameters, best_weights or (), strict=bool(best_weights)):
            parameter.data.copy_(weights)
        return steps

    @torch.no_grad()
    def predict(self, examples: Examples) -> list[str]:
        """Each row is predicted by one rank, and every rank gets all predictions."""
        self.model.eval()
        predicted = torch.zeros(len(examples), dtype=torch.int64, device=self.backend.device)
        for rows in self._share(examples, np.arange(len(examples))):
            predicted[torch.from_numpy(rows.copy())] = self._logits(examples, rows).argmax(-1)
        if len(examples):
            self.backend.sum_in_place(predicted)
        return [self.labels[index] for index in predicted.tolist()]

    @staticmethod
    def scores(examples: Examples, predictions: list[str]) -> Scores | None:
        return score(Counter(zip(examples.index["label"].to_pylist(), predictions, strict=True)))

    def _batches(self, rows: int) -> Iterator[Indices]:
        """Global batches, the same on every rank."""
        for epoch in count():
            order = np.random.default_rng([self.settings.seed, epoch]).permutation(rows)
            yield from np.split(order, range(self.settings.batch_size, rows, self.settings.batch_size))

    def _share(self, examples: Examples, rows: Indices) -> list[Indices]:
        return examples.share(rows, self.backend.rank, self.backend.ranks, self.settings.micro_batch_size)

    def _logits(self, examples: Examples, rows: Indices) -> torch.Tensor:
        device = self.backend.device
        with torch.autocast(
            device.type, torch.bfloat16, enabled=device.type == "cuda" and torch.cuda.is_bf16_supported()
        ):
            logits: torch.Tensor = self.model(
                **examples.inputs(rows, self.model.config.pad_token_id or 0, device)
            ).logits
        return logits.float()

    def _flat_gradients(self) -> torch.Tensor:
        """One buffer behind all gradients: one all-reduce a step, which a rank without rows can join too."""
        sizes = [parameter.numel() for parameter in self.parameters]
        gradients = torch.zeros(sum(sizes), device=self.backend.device)
        for parameter, view in zip(self.parameters, gradients.split(sizes), strict=True):
            parameter.grad = view.view_as(parameter)
        return gradients
