"""Reads Common Crawl's files over HTTPS or from S3, asking the budget before every attempt."""

import re
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import TypeVar

import urllib3
from urllib3 import BaseHTTPResponse

from newsmill import __version__
from newsmill.commoncrawl.budget import Budget, Permits, StoppedError
from newsmill.errors import NewsmillError
from newsmill.io.files import filesystem, is_http
from newsmill.recipe.model import Crawl

ATTEMPTS = 8
TIMEOUT = urllib3.Timeout(connect=15, read=60)
ONLY_REDIRECTS = urllib3.Retry(
    total=None, connect=0, read=0, status=0, other=0, redirect=3, respect_retry_after_header=False
)
CONTENT_RANGE = re.compile(r"bytes (\d+)-(\d+)/(\d+)")
NOT_FOUND, PAST_END = "not_found", "past_end_of_file"
T = TypeVar("T")


class RequestError(NewsmillError):
    def __init__(self, cause: str, detail: str = "", retry_after: float = 0) -> None:
        super().__init__(f"{cause}: {detail}" if detail else cause)
        self.cause, self.detail, self.retry_after = cause, detail, retry_after


class Client:
    def __init__(self, settings: Crawl, permits: Permits, attempts: int | None = None) -> None:
        """Without a number of `attempts`, a request has the usual one, and waits out an outage on top."""
        self._settings, self._permits, self._attempts = settings, permits, attempts
        about = "; ".join(filter(None, ("builds news datasets", settings.contact)))
        self._headers = {"User-Agent": f"newsmill/{__version__} ({about})", "Accept-Encoding": "identity"}

    @classmethod
    def alone(cls, settings: Crawl) -> "Client":
        """A client with a budget of its own, for when no job is running."""
        return cls(settings, Budget.of(settings))

    def impatient(self, attempts: int) -> "Client":
        """For a request that the command can do without, or should not wait hours for."""
        return Client(self._settings, self._permits, attempts)

    def has(self, url: str) -> bool:
        """Whether the server offers this file right now."""
        try:
            self.impatient(1).attempt(lambda: self.open(url).close())
        except (RequestError, StoppedError):
            return False
        return True

    def url(self, path: str) -> str:
        return self._settings.url(path)

    def read(self, path: str, parse: Callable[[bytes], T], start: int | None = None, length: int = 0) -> T:
        """A whole file, or `length` bytes from `start`, fewer at its end. What `parse` rejects is read again."""
        return self.attempt(lambda: parse(self._read_once(self.url(path), start, length)))

    def attempt(self, request: Callable[[], T]) -> T:
        attempts_left = self._attempts or ATTEMPTS
        while True:
            round_number = self._permits.acquire()
            try:
                result = request()
            except RequestError as error:
                if error.cause in (NOT_FOUND, PAST_END):
                    raise
                is_outage = self._permits.failed(round_number, error.cause, error.detail, error.retry_after)
                if self._attempts or not is_outage:
                    attempts_left -= 1
                if not attempts_left:
                    raise
            else:
                self._permits.succeeded(round_number)
                return result

    def open(self, url: str, start: int | None = None, length: int = 0) -> BaseHTTPResponse:
        """One request, whose reply is checked but not yet read. Without a length, the rest of the file."""
        wanted = {} if start is None else {"Range": f"bytes={start}-{start + length - 1 if length else ''}"}
        with transfer_errors():
            response = _pool(url.split("/", 3)[2], url.partition(":")[0]).request(
                "GET", url, headers=self._headers | wanted, preload_content=False, decode_content=False
            )
            if response.status not in (200, 206):
                raise _refusal(url, response)
        if start is not None:
            given = CONTENT_RANGE.fullmatch(response.headers.get("Content-Range", ""))
            first, last, size = map(int, given.groups()) if given else (-1, -1, -1)
            if response.status != 206 or (first, last + 1) != (start, min(start + (length or size), size)):
                # The body may be a whole file of a gigabyte.
                response.close()
                raise RequestError("wrong_range", f"{url} did not answer with the bytes asked for")
        return response

    def _read_once(self, url: str, start: int | None, length: int) -> bytes:
        if is_http(url):
            with transfer_errors():
                return self.open(url, start, length).read()
        fs, path = filesystem(url)
        try:
            return bytes(fs.cat_file(path, start=start, end=None if start is None else start + length))
        except FileNotFoundError as error:
            raise RequestError(NOT_FOUND, url) from error
        except PermissionError as error:
            raise RequestError("http_403", f"{error}. S3 needs AWS credentials") from error
        except Exception as error:  # Each storage library has exceptions of its own.
            if re.search("Credential|Token", type(error).__name__):
                raise NewsmillError(f"Reading {url} needs AWS credentials: {error}") from error
            is_past_end = "range is not satisfiable" in str(error).lower() or "InvalidRange" in repr(error.__cause__)
            raise RequestError(PAST_END if is_past_end else "storage_error", str(error)) from error


@contextmanager
def transfer_errors() -> Iterator[None]:
    try:
        yield
    except urllib3.exceptions.HTTPError as error:
        raise RequestError("connection", str(getattr(error, "reason", error))) from error


def _refusal(url: str, response: BaseHTTPResponse) -> RequestError:
    # A 403's body may say whom to write to.
    body = " ".join(re.sub(r"<[^>]*>|[\x00-\x1f]", " ", response.read(2048).decode(errors="replace")).split())
    if not response.closed:
        response.close()
    if response.status in (404, 410, 416):
        return RequestError(PAST_END if response.status == 416 else NOT_FOUND, url)
    try:
        retry_after = ONLY_REDIRECTS.get_retry_after(response) or 0
    except urllib3.exceptions.InvalidHeader:
        retry_after = 0
    return RequestError(f"http_{response.status}", body[:500], retry_after)


@cache
def _pool(host: str, scheme: str) -> urllib3.PoolManager:
    """Connections outlive tasks, since Spark reuses its Python workers."""
    # From the environment alone: see newsmill.proxies.
    proxies = urllib.request.getproxies_environment()
    proxy = None if urllib.request.proxy_bypass_environment(host, proxies) else proxies.get(scheme)  # type: ignore[attr-defined]
    if proxy:
        return urllib3.ProxyManager(proxy, maxsize=256, timeout=TIMEOUT, retries=ONLY_REDIRECTS)
    return urllib3.PoolManager(maxsize=256, timeout=TIMEOUT, retries=ONLY_REDIRECTS)
