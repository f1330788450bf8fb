"""Starts the ranks, on this host or through a launcher, and ends them all if one dies or hangs."""

import importlib.util
import os
import shlex
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress

import torch

from newsmill.errors import INTERRUPTED, NewsmillError
from newsmill.recipe.model import Training
from newsmill.training.backends import RENDEZVOUS_FILE
from newsmill.training.devices import gpu_count
from newsmill.training.plan import BackendName, Plan
from newsmill.training.rank import train_rank
from newsmill.training.supervision import Watchdog

LOOPBACK = "lo0" if sys.platform == "darwin" else "lo"
Environment = dict[str, str]


def choose_backend(settings: Training, ranks: int) -> BackendName:
    if not settings.launcher and 0 < gpu_count() < ranks:
        raise NewsmillError(f"Each rank needs a GPU of its own, so --np can be {gpu_count()} at most.")
    if settings.backend == "horovod" or (settings.backend == "auto" and ranks > 1):
        lacking = _lacking_horovod(settings)
        if not lacking:
            return "horovod"
        if settings.backend == "horovod":
            raise NewsmillError(
                f"{lacking} is not installed. Run bin/install-horovod, or use --set training.backend=torch."
            )
        print(f"{lacking} is not installed, so the ranks run on torch.distributed.", file=sys.stderr)
    return "torch" if ranks > 1 or settings.launcher else "single"


def _lacking_horovod(settings: Training) -> str | None:
    """The build that this job needs, unless it is installed."""
    if not importlib.util.find_spec("horovod"):
        return "Horovod"
    if settings.launcher or gpu_count():
        from horovod.torch import mpi_built, nccl_built

        # Across hosts, Gloo would need Horovod's unauthenticated server within reach.
        if settings.launcher and not mpi_built():
            return "Horovod with MPI"
        if gpu_count() and not nccl_built():
            return "Horovod with NCCL (built where nvcc is found)"
    return None


def run_plan(plan: Plan, ranks: int) -> None:
    plan.work.mkdir(parents=True, exist_ok=True)
    watchdog = Watchdog(plan.work, plan.settings.stall_seconds)
    if plan.backend == "single":
        return train_rank(plan)
    (plan.work / RENDEZVOUS_FILE).unlink(missing_ok=True)
    plan_file = plan.work / "plan.json"
    plan_file.write_text(plan.model_dump_json(), encoding="utf-8")
    command = [sys.executable, "-P", "-m", "newsmill.training.rank", str(plan_file)]
    if plan.settings.launcher:
        return _supervise([*shlex.split(plan.settings.launcher), "-n", str(ranks), *command], [{}], watchdog)
    local = {"NEWSMILL_RANKS": str(ranks), "OMP_NUM_THREADS": str(max(1, torch.get_num_threads() // ranks))}
    local |= {"GLOO_SOCKET_IFNAME": LOOPBACK, "NCCL_SOCKET_IFNAME": LOOPBACK}
    with horovod_rendezvous(ranks) if plan.backend == "horovod" else nullcontext([Environment()] * ranks) as slots:
        return _supervise(
            command, [local | slot | {"NEWSMILL_RANK": str(rank)} for rank, slot in enumerate(slots)], watchdog
        )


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


def _supervise(command: list[str], environments: list[Environment], watchdog: Watchdog) -> None:
    # Ranks watch their standard input, and leave when this process dies. Their own session keeps Ctrl-C from them.
    processes = [
        subprocess.Popen(
            command, env=os.environ | own, stdin=subprocess.PIPE, stdout=sys.__stderr__, start_new_session=True
        )
        for own in environments
    ]
    try:
        _wait(processes, watchdog)
    except KeyboardInterrupt:
        watchdog.ask_to_stop()
        while any(process.poll() is None for process in processes) and not watchdog.has_stalled():
            time.sleep(0.1)
        raise
    finally:
        for process in processes:
            process.terminate()
        for process in processes:
            # A launcher needs a moment to end its ranks on other hosts.
            with suppress(subprocess.TimeoutExpired):
                process.communicate(timeout=3)
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()


def _wait(processes: list["subprocess.Popen[bytes]"], watchdog: Watchdog) -> None:
    resume = "Run the command again to go on from the last checkpoint."
    while True:
        statuses = [process.poll() for process in processes]
        if INTERRUPTED in statuses:
            raise KeyboardInterrupt
        for rank, status in enumerate(statuses):
            if status:
                raise NewsmillError(
                    f"Training rank {rank if len(statuses) > 1 else 'or launcher'} ended with status {status}; "
                    "its own message, if any, is above. "
                    f"If it ran out of memory, lower training.micro_batch_size. {resume}"
                )
        if None not in statuses:
            return
        if watchdog.has_stalled():
            raise NewsmillError(f"A training rank hangs: nothing has moved for training.stall_seconds. {resume}")
        time.sleep(0.1)
