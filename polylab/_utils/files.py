"""Writing a file completely or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
lazy import uuid


def create_file(path: Path, content: bytes) -> bool:
    """Write a new file. Return False if `path` exists, even if it appears during the call."""
    if os.path.lexists(path):
        return False
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with _write_temporary_file(path, content) as temporary_path:
            try:
                os.link(temporary_path, path)  # unlike a rename, this never replaces a file
            except OSError:  # FAT and some network file systems have no hard links
                rename_exclusively(temporary_path, path)
    except FileExistsError:
        return False
    return True


def replace_file(path: Path, content: bytes) -> None:
    """Write `path` atomically, replacing it if it exists."""
    with _write_temporary_file(path, content) as temporary_path:
        temporary_path.replace(path)


def rename_exclusively(source: Path, destination: Path) -> None:
    """Rename `source`. Raises FileExistsError if `destination` exists."""
    destination.touch(exist_ok=False)
    try:
        source.replace(destination)
    finally:
        if os.path.lexists(source):
            destination.unlink()


@contextmanager
def _write_temporary_file(path: Path, content: bytes) -> Iterator[Path]:
    """Yield a file beside `path` that holds `content`. An OSError names `path`, not that file."""
    temporary_path = path.parent / f".polylab-{uuid.uuid4().hex}.tmp"
    try:
        with temporary_path.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        yield temporary_path
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        if os.path.lexists(temporary_path):
            temporary_path.unlink()
