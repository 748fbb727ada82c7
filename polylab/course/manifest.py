"""The manifest, which says what was copied into a course directory.

    {"format": 2, "edition": "exercises", "files": {"00_start_here.ipynb": "<digest>"}}

A digest is `compute_digest` of the file as it was copied. In format 1, and in entries carried over
from it, it is the SHA-256 of the file's bytes. Every later release must read both formats.
"""

import hashlib
import json
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from polylab._utils.files import replace_file
from polylab._utils.paths import MANIFEST_NAME, read_bounded

EDITION_LABELS = frozendict(exercises="unsolved", solutions="solved")
# What reading a missing, damaged or wrongly structured JSON file can raise.
JSON_ERRORS = (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError)


@dataclass
class Manifest:
    """A course directory's edition, and each file's digest at the time it was copied."""

    edition: str | None = None
    files: dict[str, str] = field(default_factory=dict)


def read_manifest(directory: Path) -> Manifest:
    """Read the manifest. A missing or damaged one gives an empty `Manifest`."""
    with suppress(*JSON_ERRORS):
        stored = json.loads(read_bounded(directory / MANIFEST_NAME))
        if stored["format"] in (1, 2) and stored["edition"] in EDITION_LABELS:
            return Manifest(stored["edition"], dict(stored["files"]))
    return Manifest()


def write_manifest(directory: Path, manifest: Manifest) -> None:
    text = json.dumps({"format": 2, "edition": manifest.edition, "files": manifest.files}, indent=1)
    replace_file(directory / MANIFEST_NAME, f"{text}\n".encode())


def compute_digest(content: bytes) -> str:
    """Hash a notebook's non-empty cell sources, or all the bytes of any other file.

    Opening, running and saving a notebook therefore leave its digest unchanged.
    """
    with suppress(*JSON_ERRORS):
        sources = ["".join(cell["source"]).strip() for cell in json.loads(content)["cells"]]
        content = json.dumps([source for source in sources if source]).encode()
    return compute_sha256(content)


def compute_sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
