"""The data files beside the notebook: listing them, and storing one without replacing any."""

import ntpath
import os
import re
import tempfile
import unicodedata
from collections.abc import Container, Iterator
from itertools import count
from pathlib import Path

from IPython import get_ipython

from polylab._utils.files import create_file

TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".dat", ".data", ".xlsx", ".xlsm", ".xls", ".ods")
MAX_STEM_LENGTH = 55  # characters of up to 4 bytes; file systems allow 255 bytes


class StoredFile:
    """`content`, in a file that is written on first use, and again if that file has changed."""

    def __init__(self, name: str, content: bytes) -> None:
        self.name, self.content = name, content
        self._path: Path | None = None
        self._signature: tuple[int, int] | None = None

    @property
    def is_stored(self) -> bool:
        return self._path is not None

    def store(self) -> str:
        """Return the path that generated code reads: the bare name, wherever that is enough."""
        directory = get_notebook_directory()
        if self._path is None or _read_signature(self._path) != self._signature:
            try:
                self._path = _store_content(directory / self.name, self.content)
            except OSError:  # a read-only directory must not prevent the analysis
                temporary_directory = Path(tempfile.mkdtemp(prefix="polylab-"))
                self._path = _store_content(temporary_directory / self.name, self.content)
            self._signature = _read_signature(self._path)
        return self._path.name if self._path.parent == directory == Path.cwd() else str(self._path)


def get_notebook_directory() -> Path:
    """The directory in which the kernel started, or the working directory outside a kernel."""
    shell = get_ipython()
    return Path(shell.starting_dir) if hasattr(shell, "kernel") else Path.cwd()


def list_data_files() -> list[str]:
    """The names of the tables in the notebook's directory, without hidden files and lock files."""
    return [
        path.name
        for path in get_notebook_directory().glob("[!.~]*")
        if path.suffix.lower() in TABLE_SUFFIXES and os.path.isfile(path)
    ]


def sanitize_file_name(name: str) -> str:
    r"""A name for a visible data file that is valid on Linux, macOS and Windows.

    >>> list(map(sanitize_file_name, ["..\\run 1?.csv", "numpy.py", "NUL.csv"]))
    ['run 1_.csv', 'numpy.py.txt', '_NUL.csv']
    """
    name = unicodedata.normalize("NFC", re.split(r"[/\\]", name)[-1])
    path = Path(re.sub(r"[^\w .+()-]", "_", name).strip(" .-") or "upload")
    if path.suffix.lower() not in TABLE_SUFFIXES:  # an upload must not be importable or executable
        path = Path(f"{path}.txt")
    name = path.stem[:MAX_STEM_LENGTH] + path.suffix
    return f"_{name}" if ntpath.isreserved(name) else name


def find_available_path(path: Path, content: bytes, reserved_names: Container[str]) -> Path:
    """Return `path`, or the first numbered variant of it, that is new or has `content` already."""
    candidates = (p for p in _generate_variants(path) if p.name not in reserved_names)
    return next(p for p in candidates if not os.path.lexists(p) or _has_content(p, content))


def _store_content(path: Path, content: bytes) -> Path:
    variants = _generate_variants(path)
    return next(p for p in variants if create_file(p, content) or _has_content(p, content))


def _generate_variants(path: Path) -> Iterator[Path]:
    yield path
    yield from (path.with_stem(f"{path.stem}-{number}") for number in count(2))


def _has_content(path: Path, content: bytes) -> bool:
    try:
        return path.stat().st_size == len(content) and path.read_bytes() == content
    except OSError:
        return False


def _read_signature(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns
