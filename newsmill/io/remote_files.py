"""Remote files that can be read and sought like local ones, while each byte is downloaded about once."""

import io

from fsspec import AbstractFileSystem

WINDOW_BYTES = 4 << 20
"""Readers of archives look a little ahead and come back. Only a longer way back takes a new request."""
SMALL_BLOCK_BYTES = 64 << 10
LARGE_BLOCK_BYTES = 8 << 20


class SeekableFile(io.RawIOBase):
    """The position in a read-only file of a known size."""

    _position = _size = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        origin = {io.SEEK_SET: 0, io.SEEK_CUR: self._position, io.SEEK_END: self._size}[whence]
        self._position = max(0, origin + offset)
        return self._position


class WindowedFile(SeekableFile):
    """Keeps the bytes around the reading position in memory. A subclass says how more of them arrive."""

    def __init__(self) -> None:
        self._window, self._window_start = bytearray(), 0

    def read(self, size: int = -1) -> bytes:
        end = self._size if size < 0 else min(self._position + size, self._size)
        if end <= self._position:
            return b""
        if not self._window_start <= self._position <= self._window_end + SMALL_BLOCK_BYTES:
            self._window, self._window_start = bytearray(), self._position
            self._jumped()
        if (spent := min(self._position - self._window_start, len(self._window)) - WINDOW_BYTES) > WINDOW_BYTES:
            del self._window[:spent]
            self._window_start += spent
        while self._window_end < end:
            self._extend(end)
        data = bytes(memoryview(self._window)[self._position - self._window_start : end - self._window_start])
        self._position = end
        return data

    @property
    def _window_end(self) -> int:
        return self._window_start + len(self._window)

    def _jumped(self) -> None:
        """The window is now empty, and somewhere else in the file."""

    def _extend(self, end: int) -> None:
        """Add bytes to the window. The reader needs those up to `end`."""
        raise NotImplementedError


class StoredFile(WindowedFile):
    """A file in S3 or the like. It is fetched in large blocks within `read_ahead`, and elsewhere as it is needed."""

    def __init__(self, fs: AbstractFileSystem, path: str, read_ahead: range) -> None:
        super().__init__()
        self._fs, self._path, self._read_ahead = fs, path, read_ahead
        self._size = fs.size(path)

    def _extend(self, end: int) -> None:
        start = self._window_end
        end = max(end, start + SMALL_BLOCK_BYTES)
        if start in self._read_ahead:
            end = max(end, min(start + LARGE_BLOCK_BYTES, self._read_ahead.stop))
        if not (block := self._fs.cat_file(self._path, start=start, end=min(end, self._size))):
            raise OSError(f"{self._path} became shorter while it was being read")
        self._window += block
