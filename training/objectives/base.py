"""What the loop needs to know of an objective."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from torch import Tensor

from newsmill.recipe.model import Training
from newsmill.training.data import Examples, Indices


class Objective(ABC):
    validates_by_f1 = False
    """Otherwise by loss."""

    def __init__(
        self, model: Any, tokenizer: Any, examples: Examples, classes: Mapping[str, Sequence[str]], settings: Training
    ) -> None:
        self.model, self.tokenizer, self.examples, self.classes, self.settings = (
            model,
            tokenizer,
            examples,
            classes,
            settings,
        )
        self.is_compiled = model.device.type == "cuda" if settings.compile == "auto" else bool(settings.compile)

    def rows(self, split: str) -> Indices:
        """Those that can be learnt from, or scored."""
        return self.examples.splits[split]

    @abstractmethod
    def loss(self, rows: Indices, batch: Indices, step: int) -> Tensor:
        """These rows' part of the batch's mean loss, so that the parts add up however the batch is divided."""

    def answers(self, rows: Indices) -> Tensor:
        """For each row and task, the class's number, or -1 for no answer."""
        raise NotImplementedError

    def save(self, folder: Path, task: str) -> None:
        self.model.save_pretrained(folder)
