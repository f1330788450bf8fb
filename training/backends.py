"""The little that the loop needs from a distributed back end: its rank, and a sum over ranks."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import torch

from newsmill.training.plan import BackendName


@dataclass(frozen=True)
class Backend:
    rank: int
    ranks: int
    device: torch.device
    sum_in_place: Callable[[torch.Tensor], object]
    close: Callable[[], object]


def connect(name: BackendName, work: Path) -> Backend:
    if name == "horovod":
        import horovod.torch as hvd

        hvd.init()
        device = _device(hvd.local_rank())
        return Backend(hvd.rank(), hvd.size(), device, lambda tensor: hvd.allreduce_(tensor, op=hvd.Sum), hvd.shutdown)
    if name == "torch":
        rank, ranks = int(os.environ["RANK"]), int(os.environ["WORLD_SIZE"])
        device, group = _device(rank), torch.distributed
        # Meeting through a file opens no port.
        store = (work / "rendezvous").as_uri()
        group.init_process_group("nccl" if device.type == "cuda" else "gloo", store, world_size=ranks, rank=rank)
        return Backend(rank, ranks, device, group.all_reduce, group.destroy_process_group)
    return Backend(0, 1, _device(0), lambda _: None, lambda: None)


def _device(local_rank: int) -> torch.device:
    if not torch.cuda.is_available():
        return torch.device("cpu")
    torch.cuda.set_device(local_rank)
    return torch.device("cuda", local_rank)
