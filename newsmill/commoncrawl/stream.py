"""A file on a web server, read front to back in one request and resumed where a connection drops."""

from typing import BinaryIO, cast

from urllib3 import BaseHTTPResponse

from newsmill.commoncrawl.client import NOT_FOUND, Client, RequestError, transfer_errors
from newsmill.io.files import is_http, open_binary
from newsmill.io.remote_files import WindowedFile

CHUNK_BYTES = 256 << 10


def open_archive(location: str, client: Client, read_ahead: range = range(0)) -> BinaryIO:
    if is_http(location):
        return cast(BinaryIO, StreamedFile(client, location))
    try:
        return open_binary(location, read_ahead)
    except FileNotFoundError as error:
        raise RequestError(NOT_FOUND, location) from error


class StreamedFile(WindowedFile):
    def __init__(self, client: Client, url: str) -> None:
        super().__init__()
        self._client, self._url = client, url
        self._response: BaseHTTPResponse | None = None
        client.attempt(self._connect)

    def close(self) -> None:
        if self._response:
            self._response.close()

    def _jumped(self) -> None:
        self._client.attempt(self._connect)

    def _extend(self, end: int) -> None:
        try:
            self._receive()
        except RequestError:
            self._client.attempt(self._connect)

    def _connect(self) -> None:
        self.close()
        start = self._window_end
        self._response = self._client.open(self._url, start or None)
        if not start:
            if self._response.length_remaining is None:
                raise RequestError("unknown_length", f"{self._url} came without a Content-Length")
            self._size = self._response.length_remaining
        elif not self._response.headers["Content-Range"].endswith(f"/{self._size}"):
            raise RequestError("changed", f"{self._url} changed while it was being read")
        # A connection counts as good once it has given something, so that one which always drops is given up.
        if self._size:
            self._receive()

    def _receive(self) -> None:
        assert self._response
        with transfer_errors():
            chunk = self._response.read1(CHUNK_BYTES)
        if not chunk:
            raise RequestError("connection", f"{self._url} ended early")
        self._window += chunk
