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


class Address(NamedTuple):
    host: str
    port: int
    secret: str


class _Server(socketserver.ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 1024


@contextmanager
def serving(bind_host: str, host: str, budget: Budget, **others: Callable[..., object]) -> Iterator[Address]:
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

    with _Server((bind_host, 0), Handler) as server:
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
            raise StoppedError(f"Lost the connection to the driver at {self._address.host}: {error}") from error
        if "stopped" in reply:
            raise StoppedError(reply["stopped"])
        return reply["result"]

    def acquire(self) -> int:
        return int(self.call("acquire"))

    def succeeded(self, round_number: int) -> None:
        if round_number:
            self.call("succeeded", round_number)

    def failed(self, round_number: int, cause: str, detail: str, retry_after: float) -> None:
        self.call("failed", round_number, cause, detail, retry_after)

    def _connection(self) -> BinaryIO:
        if not hasattr(self._own, "line"):
            with socket.create_connection(self._address[:2]) as connection:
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
