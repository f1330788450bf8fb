"""Starts the ranks of one host, and ends them all if one fails."""

import importlib.util
import os
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

import torch

from newsmill.errors import NewsmillError
from newsmill.training.plan import BackendName, Plan

LOOPBACK = "lo0" if sys.platform == "darwin" else "lo"
Environment = dict[str, str]


def choose_backend(wanted: str, ranks: int) -> BackendName:
    has_horovod = importlib.util.find_spec("horovod") is not None
    if wanted == "horovod" and not has_horovod:
        raise NewsmillError("Horovod is not installed. Run bin/install-horovod, or use --set training.backend=torch.")
    if 0 < torch.cuda.device_count() < ranks:
        raise NewsmillError(f"Each rank needs a GPU of its own, so --np can be {torch.cuda.device_count()} at most.")
    if wanted == "horovod" or (wanted == "auto" and has_horovod and ranks > 1):
        return "horovod"
    return "torch" if ranks > 1 else "single"


def run_ranks(plan: Plan, ranks: int) -> None:
    plan_file = plan.work / "plan.json"
    plan_file.write_text(plan.model_dump_json(), encoding="utf-8")
    command = [sys.executable, "-P", "-m", "newsmill.training.rank", str(plan_file)]
    threads = {"OMP_NUM_THREADS": str(max(1, torch.get_num_threads() // ranks))}
    with horovod_rendezvous(ranks) if plan.backend == "horovod" else nullcontext(_torch_ranks(ranks)) as environments:
        # Each rank watches its standard input, and leaves when this process dies.
        processes = [
            subprocess.Popen(command, env=os.environ | threads | own, stdin=subprocess.PIPE, stdout=sys.__stderr__)
            for own in environments
        ]
        try:
            _wait(processes)
        finally:
            for process in processes:
                process.kill()
                process.communicate()


@contextmanager
def horovod_rendezvous(ranks: int) -> Iterator[list[Environment]]:
    """`horovodrun` would open this unauthenticated server on every interface, so it is started here, on loopback."""
    from horovod.runner.common.util.hosts import get_host_assignments, parse_hosts
    from horovod.runner.gloo_run import create_run_env_vars, create_slot_env_vars
    from horovod.runner.http.http_server import RendezvousHandler, RendezvousHTTPServer

    slots = get_host_assignments(parse_hosts(f"localhost:{ranks}"), ranks)
    with RendezvousHTTPServer(("127.0.0.1", 0), RendezvousHandler, verbose=0) as server:
        server.init(slots)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        shared = create_run_env_vars("127.0.0.1", [LOOPBACK], str(server.server_port))
        # A busy host may take longer than Gloo's 30 seconds to load a model or to finish a step.
        shared["HOROVOD_GLOO_TIMEOUT_SECONDS"] = "1800"
        try:
            yield [shared | create_slot_env_vars(slot) for slot in slots]
        finally:
            server.shutdown()


def _torch_ranks(ranks: int) -> list[Environment]:
    shared = {"WORLD_SIZE": str(ranks), "GLOO_SOCKET_IFNAME": LOOPBACK, "NCCL_SOCKET_IFNAME": LOOPBACK}
    return [shared | {"RANK": str(rank)} for rank in range(ranks)]


def _wait(processes: list["subprocess.Popen[bytes]"]) -> None:
    while True:
        statuses = [process.poll() for process in processes]
        for rank, status in enumerate(statuses):
            if status:
                raise NewsmillError(
                    f"Training rank {rank} ended with status {status}; its own message, if any, is above. "
                    "If it ran out of memory, lower training.micro_batch_size."
                )
        if None not in statuses:
            return
        time.sleep(0.1)
