"""`torch.compile` for inputs of any size, with a way on where it fails."""

import sys
from collections.abc import Callable
from typing import Any

import torch


class Compiled:
    """Compiling needs a C compiler, Python's headers and a GPU that Triton knows. Training does not."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._plain, self._chosen = function, torch.compile(function, dynamic=True)

    def __call__(self, *arguments: Any) -> Any:
        try:
            return self._chosen(*arguments)
        except torch._dynamo.exc.TorchDynamoException as error:
            cause = " ".join(str(error).splitlines()[:2])[:300]
            print(f"Training goes on more slowly, because torch.compile failed: {cause}", file=sys.stderr)
            self._chosen = self._plain
            return self._plain(*arguments)
