"""One request budget for a whole job: a steady rate, a pause for all after any failure, and a stop if that persists."""

import random
import threading
import time
from typing import Protocol

from newsmill.errors import NewsmillError

REFUSALS = ("http_403", "http_429")
REFUSED_ROUNDS_TO_STOP = 6
FAILED_ROUNDS_TO_STOP = 9
MAX_DOUBLINGS = 5
MAX_RETRY_AFTER_SECONDS = 600
HEADROOM = 1.06
"""Requests reach the server a little unevenly, and it must not see more than the budget."""


class StoppedError(NewsmillError):
    """The server is refusing us or is down, and asking further would be rude."""


class Permits(Protocol):
    def acquire(self) -> int:
        """Wait until a request may be sent. Returns the round, which counts pauses."""

    def succeeded(self, round_number: int) -> None: ...

    def failed(self, round_number: int, cause: str, detail: str, retry_after: float) -> None: ...


class Budget:
    """Requests that were in flight together fail together, so only the first failure of a round counts."""

    def __init__(self, requests_per_second: float, backoff_seconds: float) -> None:
        self._interval = HEADROOM / requests_per_second
        self._backoff = backoff_seconds
        self._queue, self._state = threading.Lock(), threading.Lock()
        self._next_request = self._paused_until = 0.0
        self._round = 0
        self._failed_rounds: list[str] = []
        self.stop_reason: str | None = None

    def acquire(self) -> int:
        with self._queue:
            while not self.stop_reason and (wait := max(self._next_request, self._paused_until) - time.monotonic()) > 0:
                time.sleep(min(wait, 0.5))
            if self.stop_reason:
                raise StoppedError(self.stop_reason)
            # Waking late is made up for, but idle time is not saved up for a burst.
            self._next_request = max(self._next_request, time.monotonic() - self._interval / 4) + self._interval
            return self._round

    def succeeded(self, round_number: int) -> None:
        with self._state:
            if round_number == self._round:
                self._failed_rounds.clear()

    def failed(self, round_number: int, cause: str, detail: str, retry_after: float) -> None:
        with self._state:
            pause = min(retry_after, MAX_RETRY_AFTER_SECONDS)
            if round_number == self._round:
                self._round += 1
                pause = max(
                    pause, self._backoff * 2 ** min(len(self._failed_rounds), MAX_DOUBLINGS) * random.uniform(1, 1.25)
                )
                self._failed_rounds.append(cause)
                self.stop_reason = self.stop_reason or self._reason_to_stop(cause, detail)
            self._paused_until = max(self._paused_until, time.monotonic() + pause)

    def _reason_to_stop(self, cause: str, detail: str) -> str | None:
        if sum(cause in REFUSALS for cause in self._failed_rounds) >= REFUSED_ROUNDS_TO_STOP:
            return (
                f"Common Crawl is blocking this client ({cause}: {detail}). Finished work is saved. Wait, as a block "
                "can last a day, then run the command again with a lower crawl.requests_per_second."
            )
        if len(self._failed_rounds) >= FAILED_ROUNDS_TO_STOP:
            return f"Common Crawl is not answering ({cause}: {detail}). Finished work is saved. Try again later."
        return None
