"""A file's bytes, read in blocks: loading a large file takes almost as long as parsing it."""

import copy
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

HEAD_BYTES = 100_000
CACHE_BYTES = 2**19  # so much stays in the processor's cache between two passes
MIN_PARALLEL_BYTES = 4_000_000


class RemainderError(Exception):
    """The remainder is not ASCII without NUL, or the file has changed: `load` it instead."""


class Content:
    """The first lines of `source` as `head`, and a remainder that is read on demand."""

    def __init__(self, source: bytes | Path) -> None:
        self._source = source
        self._version = self._get_version()
        self.size = self._version[0]
        self.head = b""
        self._shift = 0  # from an offset after `head` to the same byte of `source`
        self._is_checked = False
        self.head = self.read(0, self._find_line_end(HEAD_BYTES))

    def replace_head(self, head: bytes) -> Content:
        content, growth = copy.copy(self), len(head) - len(self.head)
        content.head, content.size, content._shift = head, self.size + growth, self._shift - growth
        return content

    def check_on_read(self) -> Content:
        """Return a copy that checks the remainder as it is read, and raises RemainderError."""
        content = copy.copy(self)
        content._is_checked = True
        return content

    def load(self) -> bytes:
        """Return the whole source, as it is now."""
        return self._source if isinstance(self._source, bytes) else self._source.read_bytes()

    def read(self, start: int = 0, end: int | None = None) -> bytes:
        end = self.size if end is None else min(end, self.size)
        if end <= len(self.head):
            return self.head[start:end]
        data = self._read_source(max(start, len(self.head)) + self._shift, end + self._shift)
        if self._is_checked and not (_is_ascii(data) and self._get_version() == self._version):
            raise RemainderError
        return self.head[start:] + data

    def map_blocks[T](
        self, function: Callable[[bytes], T], offset: int = 0, block_bytes: int = CACHE_BYTES
    ) -> list[T]:
        """Apply `function` to each block of whole lines after `offset`."""

        def apply(span: tuple[int, int]) -> T:
            return function(self.read(*span))

        spans = self._split_lines(offset, block_bytes)
        if self.size < MIN_PARALLEL_BYTES:  # threads would take longer to start than they save
            return list(map(apply, spans))
        with ThreadPoolExecutor(2) as executor:
            return list(executor.map(apply, spans))

    def _split_lines(self, start: int, block_bytes: int) -> Iterator[tuple[int, int]]:
        while start < self.size:
            end = self._find_line_end(start + block_bytes)
            yield start, end
            start = end

    def _find_line_end(self, offset: int) -> int:
        for start in range(offset, self.size, 4096):
            if length := self.read(start, start + 4096).find(b"\n") + 1:
                return start + length
        return self.size

    def _get_version(self) -> tuple[int, int]:
        """Return the source's size and modification time."""
        if isinstance(self._source, bytes):
            return len(self._source), 0
        status = self._source.stat()
        return status.st_size, status.st_mtime_ns

    def _read_source(self, start: int, end: int) -> bytes | memoryview:
        if isinstance(self._source, bytes):
            return memoryview(self._source)[start:end]
        with self._source.open("rb") as file:
            file.seek(start)
            return file.read(end - start)


def count_byte(block: bytes, byte: bytes) -> int:
    """Count with NumPy, which is several times faster than bytes.count and releases the GIL."""
    codes, starts = np.frombuffer(block, np.uint8), range(0, len(block), CACHE_BYTES)
    return sum(int(np.count_nonzero(codes[i : i + CACHE_BYTES] == ord(byte))) for i in starts)


def _is_ascii(data: bytes | memoryview) -> bool:
    return bool(np.frombuffer(data, np.int8).min(initial=1) > 0)
