"""The files of the data menu: the uploads, and the tables in the notebook's directory."""

import hashlib
import json
from contextlib import suppress
from typing import Any

from polylab.explore.explorers.workbench import storage
from polylab.explore.explorers.workbench.analysis import FitSettings
from polylab.explore.explorers.workbench.upload import check_file
from polylab.explore.widget import InvalidSettingsError

SETTINGS_VERSION = 1


class FileState:
    """A file and its settings, which a hidden JSON file beside it keeps for later kernels."""

    def __init__(self, name: str = "", content: bytes = b"") -> None:
        self.file = storage.StoredFile(name, content)
        self.sheet: str | None = None
        self.columns: dict[str, dict[str, Any]] = {}  # the menus' values, by a sheet's positions
        self.options: dict[str, tuple[dict[str, Any], Any]] = {}  # each menu's choices and value
        self.fits: dict[str, FitSettings] = {}  # by the position of the y column
        self._path = storage.get_notebook_directory() / f".{name}.workbench.json"
        # Column positions and line numbers are invalid for any other content.
        self._header = {"version": SETTINGS_VERSION, "sha256": hashlib.sha256(content).hexdigest()}
        self._saved_text = ""

    def load_settings(self) -> None:
        """Keep the defaults if the settings are missing, damaged or for other content."""
        with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
            saved = json.loads(self._path.read_bytes())
            if saved.items() >= self._header.items():
                self.sheet, self.columns, self.options, self.fits = (
                    saved["sheet"],
                    {key: dict(values) for key, values in saved["columns"].items()},
                    {key: (dict(menu[0]), menu[1]) for key, menu in saved["options"].items()},
                    {key: FitSettings(**fit) for key, fit in saved["fits"].items()},
                )

    def save_settings(self) -> None:
        """Write the settings if they have changed since the first call."""
        fits = {key: fit._asdict() for key, fit in self.fits.items()}
        menus = {"sheet": self.sheet, "columns": self.columns, "options": self.options}
        text = json.dumps(self._header | menus | {"fits": fits}, default=int)
        self._saved_text = self._saved_text or text
        if text != self._saved_text and self.file.is_stored:
            self._saved_text = text
            # Not replace_file: its fsync would stall a drag of the degree.
            with suppress(OSError):  # a read-only directory must not prevent the analysis
                self._path.write_text(text, encoding="utf-8")


class FileRegistry:
    """A `FileState` for each file that has been uploaded or chosen, by name."""

    def __init__(self) -> None:
        self._states: dict[str, FileState] = {}

    def list_names(self) -> list[str]:
        return sorted({*storage.list_data_files(), *self._states})

    def add_upload(self, name: str, content: bytes) -> str:
        """Return the upload's name in the menu, which is numbered if another file has `name`."""
        files = [state.file for state in self._states.values()]
        reserved_names = {file.name for file in files if file.is_stored and file.content != content}
        path = storage.get_notebook_directory() / storage.sanitize_file_name(name)
        name = storage.find_available_path(path, content, reserved_names).name
        self._update_content(name, content)
        return name

    def load_file(self, name: str) -> FileState:
        """Read `name` from the directory. An upload that is not stored there comes from memory."""
        path = storage.get_notebook_directory() / name
        try:
            check_file(name, path.stat().st_size, b"")
            self._update_content(name, path.read_bytes())
        except OSError as error:
            if name not in self._states:
                message = (
                    f"{name} cannot be read: {error.strerror}. Upload it, or choose other data."
                )
                raise InvalidSettingsError(message) from error
        return self._states[name]

    def _update_content(self, name: str, content: bytes) -> None:
        if name not in self._states or self._states[name].file.content != content:
            self._states[name] = FileState(name, content)
            self._states[name].load_settings()
