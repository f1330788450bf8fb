"""One writer at a time: a lease file that its holder renews, and that lapses when the holder dies."""

import socket
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import psutil
from fsspec import AbstractFileSystem
from pydantic import BaseModel, ValidationError

from newsmill.errors import NewsmillError

LEASE_SECONDS = 120.0
WRITE_SECONDS = 0.5


class Holder(BaseModel):
    token: str
    host: str
    pid: int
    expires: float

    @property
    def is_alive(self) -> bool:
        if self.expires < time.time():
            return False
        try:
            return self.host != socket.gethostname() or psutil.Process(self.pid).status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False


class Lease:
    def __init__(self, fs: AbstractFileSystem, path: str) -> None:
        self._fs, self._path = fs, path
        self._token = uuid.uuid4().hex
        self._lock = threading.Lock()

    @contextmanager
    def held(self) -> Iterator[None]:
        self._acquire()
        released = threading.Event()
        renewer = threading.Thread(target=self._renew_until, args=(released,), daemon=True)
        renewer.start()
        try:
            yield
        finally:
            released.set()
            renewer.join()
            if self._is_ours():
                self._fs.rm_file(self._path)

    def require(self) -> None:
        """A writer that was suspended for longer than the lease may have been replaced."""
        if not self._is_ours():
            raise NewsmillError("Another writer took over this lake, so nothing was published. Run the command again.")

    def _acquire(self) -> None:
        if self._fs.exists(self._path):
            self._remove_if_lapsed()
        try:
            self._write("xb")
        except FileExistsError as error:
            raise NewsmillError("Another process has just begun writing to this lake. Wait for it.") from error

    def _remove_if_lapsed(self) -> None:
        if not (holder := self._holder()):
            # A lease that is being written or renewed is empty for a moment.
            time.sleep(WRITE_SECONDS)
            holder = self._holder()
        if holder and holder.is_alive:
            raise NewsmillError(
                f"Process {holder.pid} on {holder.host} is writing to this lake. Wait for it to finish; "
                f"if it has died, its lease lapses within {LEASE_SECONDS:.0f} seconds."
            )
        with suppress(FileNotFoundError):
            self._fs.rm_file(self._path)

    def _renew_until(self, released: threading.Event) -> None:
        while not released.wait(LEASE_SECONDS / 4):
            # One failed renewal does no harm: three more come before the lease lapses.
            with suppress(OSError):
                if self._is_ours():
                    self._write("wb")

    def _write(self, mode: str) -> None:
        holder = Holder(
            token=self._token, host=socket.gethostname(), pid=psutil.Process().pid, expires=time.time() + LEASE_SECONDS
        )
        with self._lock, self._fs.open(self._path, mode) as file:
            file.write(holder.model_dump_json().encode())

    def _is_ours(self) -> bool:
        holder = self._holder()
        return holder is not None and holder.token == self._token

    def _holder(self) -> Holder | None:
        try:
            with self._lock:
                return Holder.model_validate_json(self._fs.cat_file(self._path))
        except (FileNotFoundError, ValidationError):
            return None
