"""Lets Spark tasks call a few functions on the driver, which holds the budget and hands out the work.

The wire carries JSON lines and nothing else, and each connection must first give a secret that only the job knows.
"""

import json
import secrets
import socket
import socketserver
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any, BinaryIO, NamedTuple, cast

from newsmill.commoncrawl.budget import Budget, StoppedError
from newsmill.errors import NewsmillError

CONNECT_SECONDS = 20


class DriverUnreachableError(NewsmillError):
    """Unlike a stop, the driver cannot know of this, so the task must fail."""


class Address(NamedTuple):
    host: str
    port: int
    secret: str


class _Server(socketserver.ThreadingTCPServer):
    daemon_threads = allow_reuse_address = True
    request_queue_size = 1024


@contextmanager
def serving(
    bind_host: str, host: str, budget: Budget, port: int | None = None, **others: Callable[..., object]
) -> Iterator[Address]:
    """Without a `port`, on any free one."""
    functions: Mapping[str, Callable[..., object]] = {
        **{name: getattr(budget, name) for name in ("acquire", "succeeded", "failed")},
        **others,
    }
    secret = secrets.token_hex(16)

    class Handler(socketserver.StreamRequestHandler):
        disable_nagle_algorithm = True

        def handle(self) -> None:
            with suppress(ConnectionError):
                if secrets.compare_digest(self.rfile.readline(len(secret) + 1).strip(), secret.encode()):
                    for line in self.rfile:
                        self.wfile.write(_encode(_answer(functions, *json.loads(line))))

    try:
        server = _Server((bind_host, port or 0), Handler)
    except OSError as error:
        raise NewsmillError(
            f"The driver cannot listen on {bind_host}, port {port or 'any'}: {error.strerror}. "
            "Check crawl.driver_port and spark.driver.bindAddress."
        ) from error
    with server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield Address(host, server.server_address[1], secret)
        finally:
            # Tasks can outlive an interrupted job, and must not go on asking Common Crawl.
            budget.stop_reason = budget.stop_reason or "The job has ended."
            server.shutdown()


class Driver:
    """A task's end. Each thread has its own connection, since a call may wait for the budget."""

    def __init__(self, address: Address) -> None:
        self._address = address
        self._own = threading.local()

    def call(self, name: str, *arguments: object) -> Any:
        try:
            line = self._connection()
            line.write(_encode([name, arguments]))
            line.flush()
            reply = json.loads(line.readline())
        except (OSError, ValueError) as error:
            raise DriverUnreachableError(
                f"An executor on {socket.gethostname()} cannot reach the driver at {self._address.host}, port "
                f"{self._address.port} ({error}). Open a port to the executors and name it with "
                "--set crawl.driver_port=N, or correct spark.driver.host."
            ) from error
        if "stopped" in reply:
            raise StoppedError(reply["stopped"])
        return reply["result"]

    def acquire(self) -> int:
        return int(self.call("acquire"))

    def succeeded(self, round_number: int) -> None:
        if round_number:
            self.call("succeeded", round_number)

    def failed(self, round_number: int, cause: str, detail: str, retry_after: float) -> bool:
        return bool(self.call("failed", round_number, cause, detail, retry_after))

    def _connection(self) -> BinaryIO:
        if not hasattr(self._own, "line"):
            with socket.create_connection(self._address[:2], CONNECT_SECONDS) as connection:
                # A call may wait for hours, during an outage.
                connection.settimeout(None)
                connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                self._own.line = connection.makefile("rwb")
            self._own.line.write(f"{self._address.secret}\n".encode())
        return cast(BinaryIO, self._own.line)


def _answer(functions: Mapping[str, Callable[..., object]], name: str, arguments: list[object]) -> dict[str, object]:
    try:
        return {"result": functions[name](*arguments)}
    except StoppedError as error:
        return {"stopped": str(error)}


def _encode(message: object) -> bytes:
    return json.dumps(message).encode() + b"\n"
