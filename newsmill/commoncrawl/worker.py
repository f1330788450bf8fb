"""One download task: threads take requests from the driver, and what they get is saved every few seconds."""

import threading
import uuid
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any, NamedTuple

from newsmill.commoncrawl.budget import StoppedError
from newsmill.commoncrawl.calls import Address, Driver
from newsmill.commoncrawl.client import Client, RequestError
from newsmill.commoncrawl.verify import CORRUPT, record_fault
from newsmill.io.files import filesystem
from newsmill.lake.fetches import SEGMENTS
from newsmill.recipe.model import Crawl

SEGMENT_BYTES = 64 << 20


class Wanted(NamedTuple):
    warc_file: str
    warc_offset: int
    warc_length: int
    url: str
    digest: str | None


def download(address: Address, settings: Crawl, lake_location: str) -> None:
    driver = Driver(address)
    client, segments = Client(settings, driver), Segments(driver, lake_location)
    ending = threading.Event()

    def take_requests() -> None:
        try:
            while not ending.is_set() and (request := driver.call("next_request")):
                for wanted, outcome in fetch_neighbours(client, [Wanted(*record) for record in request]):
                    segments.add(wanted, outcome)
        except StoppedError:
            pass  # The driver knows why, and says so.

    with ThreadPoolExecutor(settings.connections) as pool:
        threads = [pool.submit(take_requests) for _ in range(settings.connections)]
        try:
            while wait(threads, settings.commit_seconds).not_done:
                segments.save()
        finally:
            ending.set()
    segments.save()
    for thread in threads:
        thread.result()


def fetch_neighbours(client: Client, records: list[Wanted]) -> list[tuple[Wanted, bytes | RequestError]]:
    """One request for records that lie close together in a file. Any that fails its check is asked for alone."""
    start = records[0].warc_offset
    end = max(record.warc_offset + record.warc_length for record in records)
    try:
        data = client.read(records[0].warc_file, bytes, start, end - start)
    except RequestError as error:
        return [(record, error) for record in records]
    parts = (
        (record, data[record.warc_offset - start : record.warc_offset - start + record.warc_length])
        for record in records
    )
    return [(record, _fetch_again(client, record, part) if _fault(record, part) else part) for record, part in parts]


def _fault(record: Wanted, data: bytes) -> str | None:
    return record_fault(data, record.digest) if len(data) == record.warc_length else CORRUPT


def _fetch_again(client: Client, record: Wanted, first: bytes) -> bytes | RequestError:
    """The same bad bytes twice are what the server has, and are not worth pausing the job for."""
    seen = {first}

    def check(data: bytes) -> bytes | RequestError:
        if not (fault := _fault(record, data)):
            return data
        if data in seen:
            return RequestError(fault, record.url)
        seen.add(data)
        raise RequestError("garbled", record.url)

    try:
        return client.read(record.warc_file, check, record.warc_offset, record.warc_length)
    except RequestError as error:
        return error


class Segments:
    """Gathers records, writes them unchanged to new files in the lake, and only then tells the driver."""

    def __init__(self, driver: Driver, lake_location: str) -> None:
        self._driver = driver
        self._fs, self._root = filesystem(lake_location)
        self._lock = threading.Lock()
        self._pending: list[tuple[Wanted, bytes | RequestError]] = []
        self._size = 0

    def add(self, wanted: Wanted, outcome: bytes | RequestError) -> None:
        with self._lock:
            self._pending.append((wanted, outcome))
            self._size += wanted.warc_length
            is_full = self._size >= SEGMENT_BYTES
        if is_full:
            self.save()

    def save(self) -> None:
        with self._lock:
            pending, self._pending, self._size = self._pending, [], 0
        name, files = uuid.uuid4().hex, dict[str, bytearray]()
        rows: list[dict[str, Any]] = []
        for wanted, outcome in pending:
            if isinstance(outcome, RequestError):
                rows.append(wanted._asdict() | {"failure": outcome.cause, "detail": outcome.detail})
                continue
            kind = ".arc" if ".arc" in wanted.warc_file.rpartition("/")[2] else ".warc"
            segment = f"{SEGMENTS}/{name}{kind}{'.gz' if wanted.warc_file.endswith('.gz') else ''}"
            content = files.setdefault(segment, bytearray())
            rows.append(wanted._asdict() | {"segment": segment, "segment_offset": len(content)})
            content += outcome
        for segment, content in files.items():
            self._fs.pipe_file(f"{self._root}/{segment}", bytes(content))
        if rows:
            self._driver.call("record", rows)
