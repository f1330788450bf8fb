"""The little that the loop needs from a distributed back end: its rank, and a sum over ranks."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import torch

from newsmill.errors import NewsmillError
from newsmill.training.plan import BackendName

RENDEZVOUS_FILE = "rendezvous"
PLACE_VARIABLES = (
    ("NEWSMILL_RANK", "NEWSMILL_RANKS", "NEWSMILL_RANK"),
    ("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_RANK"),
    ("PMI_RANK", "PMI_SIZE", "MPI_LOCALRANKID"),
    ("SLURM_PROCID", "SLURM_NTASKS", "SLURM_LOCALID"),
)
"""The rank, the number of ranks and the rank on this host, as each launcher gives them."""


@dataclass(frozen=True)
class Backend:
    rank: int
    ranks: int
    device: torch.device
    sum_in_place: Callable[[torch.Tensor], object]
    close: Callable[[], object]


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
        return Backend(hvd.rank(), hvd.size(), device, lambda tensor: hvd.allreduce_(tensor, op=hvd.Sum), hvd.shutdown)
    if name == "torch":
        rank, ranks, local_rank = place_from_environment()
        device, group = _device(local_rank), torch.distributed
        # Meeting through a file opens no port.
        store = f"file://{work / RENDEZVOUS_FILE}"
        group.init_process_group("nccl" if device.type == "cuda" else "gloo", store, world_size=ranks, rank=rank)
        return Backend(rank, ranks, device, group.all_reduce, group.destroy_process_group)
    return Backend(0, 1, _device(0), lambda _: None, lambda: None)


def _device(local_rank: int) -> torch.device:
    if not torch.cuda.is_available():
        return torch.device("cpu")
    if local_rank >= torch.cuda.device_count():
        raise NewsmillError(
            f"Each rank needs a GPU of its own, and this host shows {torch.cuda.device_count()}. Lower --np."
        )
    torch.cuda.set_device(local_rank)
    return torch.device("cuda", local_rank)
