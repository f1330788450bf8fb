"""One request budget for a whole job: a steady rate, a pause for all after any failure, and a stop if that persists."""

import random
import sys
import threading
import time
from typing import Protocol

from tqdm import tqdm

from newsmill.errors import IncompleteDownloadError
from newsmill.recipe.model import Crawl

REFUSALS = ("http_403", "http_429")
OUTAGES = ("http_5", "connection", "storage_error")
"""How the causes begin that say nothing about the request, only that the server or the network is down."""
REFUSED_ROUNDS_TO_STOP = 6
BAD_REPLY_ROUNDS_TO_STOP = 9
QUIET_ROUNDS = 4
"""So many failures in a row are everyday weather, and are not reported."""
MAX_DOUBLINGS = 8
MAX_RETRY_AFTER_SECONDS = 600
HEADROOM = 1.06
"""Requests reach the server a little unevenly, and it must not see more than the budget."""


class StoppedError(IncompleteDownloadError):
    """The server is refusing us or is down, and asking further would be rude."""


class Permits(Protocol):
    def acquire(self) -> int:
        """Wait until a request may be sent. Returns the round, which counts pauses."""

    def succeeded(self, round_number: int) -> None: ...

    def failed(self, round_number: int, cause: str, detail: str, retry_after: float) -> bool:
        """Returns whether all requests are failing, so that this one is not to blame."""


class Budget:
    """Requests that were in flight together fail together, so only the first failure of a round counts."""

    def __init__(
        self, requests_per_second: float, backoff_seconds: float, outage_retries: int = Crawl().outage_retries
    ) -> None:
        self._interval = HEADROOM / requests_per_second
        self._backoff, self._outage_retries = backoff_seconds, outage_retries
        self._queue, self._state = threading.Lock(), threading.Lock()
        self._next_request = self._paused_until = 0.0
        self._round = 0
        self._failed_rounds: list[str] = []
        self.stop_reason: str | None = None

    @classmethod
    def of(cls, settings: Crawl) -> "Budget":
        return cls(settings.requests_per_second, settings.backoff_seconds, settings.outage_retries)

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
                if len(self._failed_rounds) > QUIET_ROUNDS:
                    tqdm.write("Common Crawl is answering again.", file=sys.stderr)
                self._failed_rounds.clear()

    def failed(self, round_number: int, cause: str, detail: str, retry_after: float) -> bool:
        with self._state:
            pause = min(retry_after, MAX_RETRY_AFTER_SECONDS)
            if round_number == self._round:
                self._round += 1
                pause = max(pause, self._pause_after(len(self._failed_rounds)) * random.uniform(1, 1.25))
                self._failed_rounds.append(cause)
                self.stop_reason = self.stop_reason or self._reason_to_stop(cause, detail)
                if len(self._failed_rounds) > QUIET_ROUNDS and cause.startswith(OUTAGES) and not self.stop_reason:
                    self._announce_wait(cause, detail, pause)
            self._paused_until = max(self._paused_until, time.monotonic() + pause)
            return cause.startswith(OUTAGES) and len(self._failed_rounds) > 1

    def _pause_after(self, earlier_failures: int) -> float:
        return self._backoff * (1 << min(earlier_failures, MAX_DOUBLINGS))

    def _announce_wait(self, cause: str, detail: str, pause: float) -> None:
        seconds_left = sum(map(self._pause_after, range(len(self._failed_rounds) - 1, self._outage_retries)))
        tqdm.write(
            f"Common Crawl is not answering ({cause}: {detail[:200]}). Waiting {pause:.0f} s, and trying for another "
            f"{seconds_left / 3600:.1f} hours. Finished work is saved, so Ctrl-C loses nothing.",
            file=sys.stderr,
        )

    def _reason_to_stop(self, cause: str, detail: str) -> str | None:
        refusals = sum(cause in REFUSALS for cause in self._failed_rounds)
        outages = sum(cause.startswith(OUTAGES) for cause in self._failed_rounds)
        if refusals >= REFUSED_ROUNDS_TO_STOP:
            return (
                f"Common Crawl is blocking this client ({cause}: {detail}). Finished work is saved. Wait, as a block "
                "can last a day, then run the command again with a lower crawl.requests_per_second."
            )
        if outages > self._outage_retries or len(self._failed_rounds) - outages >= BAD_REPLY_ROUNDS_TO_STOP:
            return f"Common Crawl is not answering ({cause}: {detail}). Finished work is saved. Try again later."
        return None
