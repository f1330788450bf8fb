"""AdamW with a rate for each layer, and one buffer behind all gradients."""

from collections import defaultdict
from typing import Any

import torch

from newsmill.recipe.model import Training
from newsmill.training.backends import Backend
from newsmill.training.schedules import HEAD, learning_rate

MAX_GRADIENT_NORM = 1.0


class LayeredOptimizer:
    """Gradients are summed over ranks here, in one call. Horovod's hooks would miss layers unfrozen later."""

    def __init__(self, model: Any, backend: Backend, settings: Training) -> None:
        self._backend, self._settings = backend, settings
        model.requires_grad_(False)
        # The head comes first and the deepest layer last, so the unfrozen part is always the buffer's beginning.
        groups: list[dict[str, Any]] = [
            {"params": parameters, "depth": depth, "weight_decay": settings.weight_decay * is_matrix}
            for (depth, is_matrix), parameters in sorted(_by_depth(model, settings.freeze_embeddings).items())
        ]
        self.adamw = torch.optim.AdamW(groups, fused=True)
        self.parameters = [parameter for group in groups for parameter in group["params"]]
        self._buffer = torch.zeros(sum(parameter.numel() for parameter in self.parameters), device=backend.device)
        self._unfrozen = 0

    def prepare(self, progress: float) -> None:
        """Sets the rates, unfreezes the layers whose time has come, and clears the gradients."""
        for group in self.adamw.param_groups:
            rate = learning_rate(self._settings, group["depth"], progress)
            group["lr"] = rate or 0.0
            for parameter in group["params"] if rate is not None and not group["params"][0].requires_grad else ():
                parameter.requires_grad_(True)
                parameter.grad = self._buffer[self._unfrozen :][: parameter.numel()].view_as(parameter)
                self._unfrozen += parameter.numel()
        self._buffer[: self._unfrozen].zero_()

    def step(self) -> None:
        gradients = self._buffer[: self._unfrozen]
        self._backend.sum_in_place(gradients)
        gradients.mul_((MAX_GRADIENT_NORM / (gradients.norm() + 1e-6)).clamp(max=1))
        self.adamw.step()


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
