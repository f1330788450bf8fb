"""Where a process computes, and in which number format."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch.nn.attention import SDPBackend, sdpa_kernel

from newsmill.errors import NewsmillError

DEVICE_FILES = Path("/dev")
AMPERE = (8, 0)
"""The compute capability that brought bfloat16, and that FlashAttention needs."""


def gpu_count() -> int:
    """torch alone would also count the GPUs that it cannot use."""
    return torch.cuda.device_count() if torch.cuda.is_available() else 0


def choose_device(local_rank: int = 0) -> torch.device:
    gpus = gpu_count()
    if not gpus:
        if local_rank == 0:
            _warn_of_an_unusable_gpu()
        return torch.device("cpu")
    # Under `srun --gpus-per-task=1` each rank sees its own GPU alone.
    if gpus == 1 and "SLURM_LOCALID" in os.environ:
        return torch.device("cuda", 0)
    if local_rank >= gpus:
        raise NewsmillError(f"Each rank needs a GPU of its own, and this host shows {gpus}. Lower --np.")
    return torch.device("cuda", local_rank)


def number_format(device: torch.device) -> torch.dtype:
    """Of the activations. Weights stay in float32."""
    if device.type != "cuda":
        return torch.float32
    return torch.bfloat16 if torch.cuda.get_device_capability(device) >= AMPERE else torch.float16


@contextmanager
def fast_kernels(device: torch.device) -> Iterator[None]:
    """For a forward pass: half precision on a GPU, and not cuDNN's attention, which plans anew for every shape."""
    dtype = number_format(device)
    with (
        torch.autocast(device.type, dtype, enabled=dtype != torch.float32),
        sdpa_kernel([SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]),
    ):
        yield


def on_device(values: Any, device: torch.device) -> torch.Tensor:
    """A copy from pinned memory does not wait for the GPU to finish its work."""
    tensor = torch.from_numpy(np.ascontiguousarray(values))
    return tensor.pin_memory().to(device, non_blocking=True) if device.type == "cuda" else tensor


def _warn_of_an_unusable_gpu() -> None:
    is_hidden = os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1")
    if not is_hidden and any(DEVICE_FILES.glob("nvidia[0-9]*")):
        build = f"CUDA {torch.version.cuda}" if torch.version.cuda else "the CPU"
        print(
            f"This host has a GPU that torch cannot use, so the model runs on the CPU. torch is built for {build}: "
            "install one for the CUDA version that nvidia-smi shows, or a newer driver.",
            file=sys.stderr,
        )
