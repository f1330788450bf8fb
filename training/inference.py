"""A fine-tuned classifier applied to new text, cut as it was in training."""

from collections.abc import Sequence

import numpy as np
import numpy.typing as npt
import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from newsmill.io.files import local_folder
from newsmill.training.devices import choose_device, fast_kernels
from newsmill.training.encoding import Encoder
from newsmill.training.models import quiet_transformers
from newsmill.training.objectives.classify import Classifier

ROWS_PER_BATCH = 16


class TransformerModel:
    def __init__(self, folder: str) -> None:
        quiet_transformers()
        with local_folder(folder) as path:
            model = AutoModelForSequenceClassification.from_pretrained(path)
            self._encoder = Encoder(AutoTokenizer.from_pretrained(path))
        self._device = choose_device()
        self._classifier = Classifier(model.to(self._device).eval())
        self._truncation = getattr(model.config, "truncation", "head")
        self.labels = [model.config.id2label[number] for number in range(model.config.num_labels)]

    @torch.no_grad()
    def probabilities(self, texts: Sequence[str]) -> npt.NDArray[np.float32]:
        rows = [np.array(ids) for ids in self._encoder.articles(texts, self._truncation)]
        order = np.argsort([-len(ids) for ids in rows], kind="stable")
        batches = np.split(order, range(ROWS_PER_BATCH, len(order), ROWS_PER_BATCH))
        with fast_kernels(self._device):
            logits = torch.cat([self._classifier([rows[row] for row in batch]) for batch in batches])
        return np.asarray(logits.softmax(dim=1).cpu().numpy()[np.argsort(order)])
