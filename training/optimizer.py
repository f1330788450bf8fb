"""AdamW with a rate for each layer, and one buffer behind all gradients."""

import math
from collections import defaultdict
from typing import Any

import torch

from newsmill.recipe.model import Training
from newsmill.training.backends import Backend
from newsmill.training.devices import number_format
from newsmill.training.gradient_sums import GradientSums
from newsmill.training.schedules import HEAD, learning_rate

MAX_GRADIENT_NORM = 1.0
ALIGNMENT = 32


class LayeredOptimizer:
    """Gradients are summed over ranks here, because Horovod's own hooks would miss layers unfrozen later."""

    def __init__(self, model: Any, backend: Backend, settings: Training) -> None:
        self._settings, self._sums = settings, GradientSums(backend.start_sum) if backend.start_sum else None
        model.requires_grad_(False)
        # The head comes first and the deepest layer last, so the unfrozen part is always the buffer's beginning.
        groups: list[dict[str, Any]] = [
            {"params": parameters, "depth": depth, "weight_decay": settings.weight_decay * is_matrix}
            for (depth, is_matrix), parameters in sorted(_by_depth(model, settings.freeze_embeddings).items())
        ]
        self.adamw = torch.optim.AdamW(groups, fused=True)
        self.parameters = [parameter for group in groups for parameter in group["params"]]
        # Fused AdamW pairs weights and gradients by their place in memory. Weights from TensorFlow lie transposed.
        for parameter in self.parameters:
            parameter.data = parameter.data.contiguous()
        # Small gradients vanish in float16 unless the loss is scaled up. A step at which they overflow is skipped.
        self.scaler = torch.GradScaler(backend.device.type, enabled=number_format(backend.device) == torch.float16)
        # The scale comes into being at first use, and a rank with no rows needs it too.
        self.scaler.scale(torch.zeros((), device=backend.device))
        self._buffer = torch.zeros(sum(map(_room, self.parameters)), device=backend.device)
        self._unfrozen = 0

    def prepare(self, progress: float) -> None:
        """Sets the rates, unfreezes the layers whose time has come, and clears the gradients."""
        for group in self.adamw.param_groups:
            rate = learning_rate(self._settings, group["depth"], progress)
            group["lr"] = rate or 0.0
            if rate is not None and not group["params"][0].requires_grad:
                self._unfreeze(group["params"], group["depth"])
        self._buffer[: self._unfrozen].zero_()

    def backward(self, loss: torch.Tensor, *, is_last: bool) -> None:
        """Adds to the gradients. With a step's last part, the ranks begin to sum them."""
        if self._sums:
            self._sums.before_backward(is_last=is_last)
        self.scaler.scale(loss).backward()

    def step(self) -> None:
        gradients = self._buffer[: self._unfrozen]
        if self._sums:
            self._sums.finish()
        self.scaler.unscale_(self.adamw)
        gradients.mul_((MAX_GRADIENT_NORM / (gradients.norm() + 1e-6)).clamp(max=1))
        self.scaler.step(self.adamw)
        self.scaler.update()

    def _unfreeze(self, parameters: list[torch.nn.Parameter], depth: int) -> None:
        start = self._unfrozen
        for parameter in parameters:
            parameter.requires_grad_(True)
            parameter.grad = self._buffer[self._unfrozen :][: parameter.numel()].view_as(parameter)
            self._unfrozen += _room(parameter)
        if self._sums:
            # All that belongs to no layer counts as the head, such as GPT-2's positions or an unused pooler.
            self._sums.add(parameters, self._buffer[start : self._unfrozen], is_late=depth == HEAD)


def _room(parameter: torch.Tensor) -> int:
    """Its gradient's part of the buffer. A GPU reads more slowly from an address that is not a round number."""
    return math.ceil(parameter.numel() / ALIGNMENT) * ALIGNMENT


def _by_depth(model: Any, freeze_embeddings: bool) -> dict[tuple[int, bool], list[torch.nn.Parameter]]:
    base = model.base_model
    layers: Any = max(
        (module for module in base.modules() if isinstance(module, torch.nn.ModuleList)), key=len, default=[]
    )
    depths = {parameter: depth for depth, layer in enumerate(reversed(layers)) for parameter in layer.parameters()}
    embeddings = set(getattr(base, "embeddings", model.get_input_embeddings()).parameters())
    groups = defaultdict(list)
    for parameter in model.parameters():
        if not (freeze_embeddings and parameter in embeddings):
            depth = len(layers) if parameter in embeddings else depths.get(parameter, HEAD)
            groups[depth, parameter.ndim > 1].append(parameter)
    return groups
