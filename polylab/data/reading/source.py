"""From a path, bytes or an open file to its content, within the size limit."""

import os
from pathlib import Path
from typing import IO, Any
lazy import difflib

lazy from charset_normalizer import from_bytes

from polylab.data.reading.content import Content
from polylab.data.reading.options import AmbiguityError

type Source = str | os.PathLike[str] | bytes | bytearray | memoryview | IO[Any]

MAX_BYTES = 100_000_000
MAX_LOADED_BYTES = 1_000_000  # a larger file stays on disk
MAX_CELLS = 50_000_000
MAX_COLUMNS = 5000
FORMAT_ADVICE = "Save the table as .csv or .xlsx."
OTHER_FORMATS = {
    b"%PDF-": "a PDF",
    b"\x1f\x8b": "compressed with gzip",
    b"\x89PNG": "an image",
    b"\xff\xd8\xff": "an image",
    b"PAR1": "a Parquet file",
    b"\x89HDF": "an HDF5 file",
    b"\x93NUMPY": "a NumPy array",
    b"MATLAB 5": "a MATLAB file",
    b"SQLite format": "an SQLite database",
    b"{\\rtf": "rich text (RTF)",
}
ENCODINGS = frozendict(
    {
        "Central European": "cp1250",
        "Cyrillic": "cp1251",
        "Greek": "cp1253",
        "Japanese": "cp932",
        "Simplified Chinese": "gb18030",
        "Traditional Chinese": "cp950",
        "Korean": "cp949",
        "DOS": "cp850",
        "Mac": "mac_roman",
    }
)


class MissingFileError(FileNotFoundError, ValueError):
    """Both kinds, so that one `except ValueError` catches every reading error."""


class TooLargeError(ValueError):
    """The file is past a size limit."""


def load_source(source: Source) -> Content | str:
    """Return the content, which is str only if `source` is a file opened as text."""
    if isinstance(source, bytes | bytearray | memoryview):
        check_size(memoryview(source).nbytes)
        return Content(bytes(source))
    if isinstance(source, str | os.PathLike):
        return _load_path(source)
    if not hasattr(source, "read"):
        raise TypeError(
            f"source must be a path, bytes or an open file, not {type(source).__name__}."
        )
    try:
        return _read_to_end(source)
    except UnicodeError:
        raise ValueError('The file was opened in the wrong encoding. Open it with "rb".') from None


def _load_path(source: str | os.PathLike[str]) -> Content:
    path = Path(os.path.expanduser(source))
    if not os.path.isfile(path):
        siblings = [p.name for p in path.parent.glob("*")] if os.path.isdir(path.parent) else []
        similar = difflib.get_close_matches(path.name[:200], siblings, 1, cutoff=0.8)
        raise MissingFileError(
            f"There is no file {os.fspath(source)!r:.200} (the working directory is {Path.cwd()}). "
            + "".join(f"Did you mean {name!r}? " for name in similar if name != path.name)
            + "Give the path of a file on this computer: download a web address first, "
            "and wrap pasted text in io.StringIO."
        )
    size = path.stat().st_size
    check_size(size)
    return Content(path if size > MAX_LOADED_BYTES else path.read_bytes())


def _read_to_end(file: IO[Any]) -> Content | str:
    pieces = [file.read(MAX_BYTES + 1)]
    size = len(pieces[0])
    while pieces[-1] and size <= MAX_BYTES:  # a stream may return less than was requested
        pieces.append(file.read(MAX_BYTES + 1 - size))
        size += len(pieces[-1])
    check_size(size)
    if size == 0:
        raise ValueError("The file is empty, or was already read: rewind it with .seek(0).")
    return "".join(pieces) if isinstance(pieces[0], str) else Content(b"".join(pieces))


def check_size(size: int, what: str = "The file") -> None:
    if size > MAX_BYTES:
        raise TooLargeError(
            f"{what} is larger than the limit of {MAX_BYTES / 1e6:g} MB. Save just the rows and "
            "columns you need, or read it with pandas and pass two columns to Dataset."
        )


def check_cell_count(rows: int, columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise TooLargeError(
            f"A row has more cells than the limit of {MAX_COLUMNS:,} columns. "
            "Put each variable in a column, and save just those you need."
        )
    if rows * columns > MAX_CELLS:
        raise TooLargeError(
            f"The table spans {columns:,} columns and at least {rows:,} rows, more than the "
            f"limit of {MAX_CELLS:,} cells. Save just the rows and columns you need."
        )


def is_workbook(content: bytes) -> bool:
    """Whether it is a zip archive, as .xlsx and .ods are, or a compound file, as .xls is."""
    return content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))


def reject_other_formats(head: bytes) -> None:
    for signature, name in OTHER_FORMATS.items():
        if head.startswith(signature):
            raise ValueError(f"This file is {name}. {FORMAT_ADVICE}")


def convert_to_utf8(content: bytes, encoding: str | None) -> bytes:
    """Convert text to UTF-8, which is what the parser takes."""
    if not encoding and content.isascii():
        return content
    # A table has too few letters to judge by how the text looks (that garbles "°C" and "µm"),
    # so these settings ask only which encoding the bytes are valid in.
    match = from_bytes(
        content,
        cp_isolation=[encoding] if encoding else ["utf_8", "utf_16", "cp1252"],
        preemptive_behaviour=False,
        threshold=100.0,
        steps=1,
        chunk_size=1,
    ).best()
    if match is None:
        tried = f"encoding {encoding!r}" if encoding else "UTF-8, UTF-16 or Windows-1252"
        raise AmbiguityError(
            f"This file is not text in {tried}.",
            "encoding",
            ENCODINGS,
            f'{FORMAT_ADVICE} If it is text, name its encoding, as in encoding="cp1250".',
        )
    return content if match.encoding == "utf_8" else str(match).encode()
