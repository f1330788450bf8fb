"""The little that the loop needs from a distributed back end: its rank, and a sum over ranks."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import torch

from newsmill.errors import NewsmillError
from newsmill.training.devices import choose_device
from newsmill.training.plan import BackendName

RENDEZVOUS_FILE = "rendezvous"
PLACE_VARIABLES = (
    ("NEWSMILL_RANK", "NEWSMILL_RANKS", "NEWSMILL_RANK"),
    ("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_RANK"),
    ("PMI_RANK", "PMI_SIZE", "MPI_LOCALRANKID"),
    ("SLURM_PROCID", "SLURM_NTASKS", "SLURM_LOCALID"),
)
"""The rank, the number of ranks and the rank on this host, as each launcher gives them."""
Wait = Callable[[], object]
StartSum = Callable[[torch.Tensor], Wait]
"""Begins to replace a tensor by its sum over the ranks."""


@dataclass(frozen=True)
class Backend:
    rank: int
    ranks: int
    device: torch.device
    start_sum: StartSum | None = None
    close: Callable[[], object] = lambda: None

    def sum_in_place(self, tensor: torch.Tensor) -> None:
        if self.start_sum:
            self.start_sum(tensor)()


def place_from_environment() -> tuple[int, ...]:
    for names in PLACE_VARIABLES:
        if all(name in os.environ for name in names):
            return tuple(int(os.environ[name]) for name in names)
    raise NewsmillError("The launcher gave this process no rank. Use mpirun or srun.")


def connect(name: BackendName, work: Path) -> Backend:
    if name == "horovod":
        import horovod.torch as hvd

        hvd.init()
        device = _device(hvd.local_rank())
        # The launching host chose the back end, and may have no GPU itself.
        if device.type == "cuda" and not hvd.nccl_built():
            raise NewsmillError("This Horovod is built for the CPU. Use --set training.backend=torch.")
        return Backend(hvd.rank(), hvd.size(), device, _start_horovod_sum, hvd.shutdown)
    if name == "torch":
        rank, ranks, local_rank = place_from_environment()
        device, group = _device(local_rank), torch.distributed
        # Meeting through a file opens no port.
        store = f"file://{work / RENDEZVOUS_FILE}"
        group.init_process_group("nccl" if device.type == "cuda" else "gloo", store, world_size=ranks, rank=rank)
        return Backend(rank, ranks, device, _start_torch_sum, group.destroy_process_group)
    return Backend(0, 1, _device(0))


def _start_horovod_sum(tensor: torch.Tensor) -> Wait:
    import horovod.torch as hvd

    return partial(hvd.synchronize, hvd.allreduce_async_(tensor, op=hvd.Sum))


def _start_torch_sum(tensor: torch.Tensor) -> Wait:
    work: Any = torch.distributed.all_reduce(tensor, async_op=True)
    return partial(work.wait)


def _device(local_rank: int) -> torch.device:
    device = choose_device(local_rank)
    if device.type == "cuda":
        torch.cuda.set_device(device)
    return device
