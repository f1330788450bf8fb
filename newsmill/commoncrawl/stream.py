"""A file on a web server, read front to back in one request and resumed where a connection drops."""

import io
from typing import BinaryIO, cast

from urllib3 import BaseHTTPResponse

from newsmill.commoncrawl.client import NOT_FOUND, Client, RequestError, transfer_errors
from newsmill.files import is_http, open_binary

CHUNK_BYTES = 256 << 10
WINDOW_BYTES = 4 << 20
"""Readers of archives look a little ahead and come back. Only a longer way back takes a new request."""


def open_archive(location: str, client: Client) -> BinaryIO:
    if is_http(location):
        return cast(BinaryIO, StreamedFile(client, location))
    try:
        return open_binary(location)
    except FileNotFoundError as error:
        raise RequestError(NOT_FOUND, location) from error


class StreamedFile(io.RawIOBase):
    def __init__(self, client: Client, url: str) -> None:
        self._client, self._url = client, url
        self._window = bytearray()
        self._window_start = self._position = self._size = 0
        self._response: BaseHTTPResponse | None = None
        client.attempt(self._connect)

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = offset + {io.SEEK_SET: 0, io.SEEK_CUR: self._position, io.SEEK_END: self._size}[whence]
        return self._position

    def read(self, size: int = -1) -> bytes:
        end = self._size if size < 0 else min(self._position + size, self._size)
        if self._position < self._window_start:
            self._window, self._window_start = bytearray(), self._position
            self._client.attempt(self._connect)
        if (spent := min(self._position - self._window_start, len(self._window)) - WINDOW_BYTES) > WINDOW_BYTES:
            del self._window[:spent]
            self._window_start += spent
        while self._window_start + len(self._window) < end:
            try:
                self._receive()
            except RequestError:
                self._client.attempt(self._connect)
        data = bytes(memoryview(self._window)[self._position - self._window_start : end - self._window_start])
        self._position += len(data)
        return data

    def close(self) -> None:
        if self._response:
            self._response.close()

    def _connect(self) -> None:
        self.close()
        start = self._window_start + len(self._window)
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
