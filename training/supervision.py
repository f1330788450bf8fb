"""How ranks and their launcher tell each other that they are alive, or should stop: by files, so also across hosts."""

import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

SECONDS_BETWEEN_BEATS = 1
STOP_FILE = "stop"


class Supervised:
    """A rank's side."""

    def __init__(self, work: Path, rank: int) -> None:
        self.checkpoint = work / "checkpoint.pt"
        self._stop_file, self._heartbeat = work / STOP_FILE, work / f"rank-{rank}.beat"
        self._is_signalled, self._last_beat = False, 0.0

    @contextmanager
    def catching_signals(self) -> Iterator[None]:
        """The first signal asks for a checkpoint. A second one interrupts."""

        def note(*_: object) -> None:
            if self._is_signalled:
                raise KeyboardInterrupt
            self._is_signalled = True

        earlier = {number: signal.signal(number, note) for number in (signal.SIGTERM, signal.SIGINT)}
        try:
            yield
        finally:
            for number, handler in earlier.items():
                signal.signal(number, handler)

    def should_stop(self) -> bool:
        return self._is_signalled or self._stop_file.exists()

    def beat(self) -> None:
        if (now := time.monotonic()) - self._last_beat >= SECONDS_BETWEEN_BEATS:
            self._heartbeat.write_text(str(now))
            self._last_beat = now


class Watchdog:
    """The launcher's side. One hung rank soon holds up all the others, so the job has hung when no rank beats."""

    def __init__(self, work: Path, stall_seconds: float) -> None:
        for stale in (*work.glob("rank-*.beat"), work / STOP_FILE):
            stale.unlink(missing_ok=True)
        self._work, self._stall_seconds = work, stall_seconds
        self._beats, self._changed_at = list[bytes](), time.monotonic()

    def ask_to_stop(self) -> None:
        (self._work / STOP_FILE).touch()

    def has_stalled(self) -> bool:
        beats = [file.read_bytes() for file in sorted(self._work.glob("rank-*.beat"))]
        if beats != self._beats:
            self._beats, self._changed_at = beats, time.monotonic()
        # Importing torch and loading a model come before the first beat.
        return time.monotonic() - self._changed_at > (self._stall_seconds if beats else max(self._stall_seconds, 900))
