"""The workbench's controls, and the steps that a change to one of them repeats."""

from typing import Any

import numpy as np

from polylab.data import datasets
from polylab.data.dataset import Dataset
from polylab.data.reading import Selection
from polylab.explore.controls import Button, Checkbox, IntegerSlider, Menu, Variable
from polylab.explore.explorers.workbench import report
from polylab.explore.explorers.workbench.analysis import MAX_DEGREE, Analysis, FitSettings
from polylab.explore.explorers.workbench.file_source import FileSource
from polylab.explore.explorers.workbench.files import FileRegistry, FileState
from polylab.explore.explorers.workbench.messages import remove_python_advice
from polylab.explore.explorers.workbench.panels import AnalysisPanels
from polylab.explore.explorers.workbench.sources import DatasetSource, Source
from polylab.explore.explorers.workbench.upload import Upload
from polylab.explore.picture import Picture
from polylab.explore.widget import Explorer, InvalidSettingsError, Message

# For the values of the source menu that name no bundled data set.
GIVEN, FILE_PREFIX = "given", "file: "
MAX_PREVIEW_ROW_COUNT, MAX_PREVIEW_CELL_COUNT = 100, 10_000
MIN_SLOW_BYTE_COUNT = 4_000_000
BUNDLED_NAMES = tuple(dict.fromkeys(["fuel_economy", "stopping_distance", *datasets.__all__]))


class Workbench(Explorer):
    """The explorer that `workbench` returns. Its panels are replaced whenever its rows change."""

    def __init__(self, data: Dataset | None) -> None:
        self._file_source, upload = FileSource(), Upload()
        self._files = FileRegistry()
        self._sources: dict[str, DatasetSource] = {}
        self._source_choices = {name.replace("_", " "): name for name in BUNDLED_NAMES}
        if data is not None:
            self._sources[GIVEN] = DatasetSource(data)
            self._source_choices = {"your Dataset": GIVEN} | self._source_choices
        self._uploaded_file: Any = None
        self._source_key = ""  # the value of the source menu that was last opened
        # Each result, and the settings for which it was computed.
        self._selection: Selection | None = None
        self._selection_settings: list[Any] = []
        self._analysis: Analysis | None = None
        self._analysis_settings: tuple[Any, ...] = ()
        self._response: tuple[FileState | DatasetSource, str] | None = None  # and its y column
        self._suggested_degree: int | None = None
        self._reports: dict[int, tuple[str, dict[str, Any]]] = {}
        self._preview_version = 0
        self._request_id: str | None = None  # of the browser's message, until it is acknowledged
        restore = Button("Restore rows", self._restore_rows)
        restore.is_visible = False  # static/workbench.js draws it
        super().__init__(
            "workbench",
            Picture(""),
            self._draw_frame,
            hint="Click a point to leave its row out or restore it, or use arrow keys and Enter.",
            module="workbench.js",
            source=Menu("data", self._list_source_choices()),
            upload=upload,
            **self._file_source.controls,
            degree=IntegerSlider("degree d", 0, MAX_DEGREE, 0),
            interactions=Checkbox("interactions", True),
            suggest=Button("Use the suggested degree", self._use_suggested_degree),
            restore=restore,
            excluded=Variable(()),
        )
        self.defaults = {key: self.defaults[key] for key in ("interactions", "excluded")}
        self.commands |= {
            "toggle_row": lambda message, _: self._toggle_row(message["line"]),
            "request_code": lambda *_: self._write_code(),
        }
        self.queries |= {
            "start_upload": upload.start_transfer,
            "upload_chunk": upload.receive_chunk,
            "finish_upload": upload.finish_transfer,
            "preview": self._describe_preview,
        }

    @property
    def code(self) -> str:
        """The Python that repeats the analysis, or an empty string while there is no fit."""
        with self._lock:
            return "" if self.has_error else self._write_code()

    def reset(self) -> None:
        """Restore all rows and the suggested degree. The user's own data stays selected."""
        with self.batch_changes():
            if self.controls["source"].value in BUNDLED_NAMES:  # as any explorer, start again
                self.controls["source"].index = 0
                self._get_dataset_source(BUNDLED_NAMES[0]).fits.clear()
            self._analysis = self._suggested_degree = None
            super().reset()

    def handle_message(self, message: Message, buffers: list[Any]) -> None:
        """Answer a command or a query from the browser."""
        with self._lock:
            self._request_id = message.get("id") if message["type"] in self.commands else None
            super().handle_message(message, buffers)
            self._request_id = None

    def _draw_frame(self, upload: tuple[Any, ...], **_: Any) -> str:
        if upload and upload[0] is not self._uploaded_file:
            self._add_upload(upload[0])
        try:
            return self._draw_fit(self._update_analysis())
        except ValueError as error:
            raise InvalidSettingsError(remove_python_advice(error)) from error
        finally:
            if self._source_key.startswith(FILE_PREFIX):
                self._save_fit_settings()
                self._file_source.save_menus()
                self._file_source.state.save_settings()
            self._update_controls()

    def _list_source_choices(self) -> dict[str, str]:
        keys = [FILE_PREFIX + name for name in self._files.list_names()]
        return self._source_choices | dict(zip(keys, keys))

    def _add_upload(self, file: Any) -> None:
        self._uploaded_file, self._source_key, self._selection_settings = file, "", []
        name = self._files.add_upload(file["name"], bytes(file["content"]))
        menu = self.controls["source"]
        menu.options = list(self._list_source_choices().items())
        menu.value = FILE_PREFIX + name

    def _open_source(self, key: str) -> None:
        self._source_key = ""
        try:
            if key.startswith(FILE_PREFIX):
                self._file_source.open_file(self._files.load_file(key.removeprefix(FILE_PREFIX)))
        except InvalidSettingsError:  # the previous data must not be shown under this name
            self._file_source.open_file(FileState())
            self._clear_analysis()
            raise
        self._source_key = key

    def _get_source(self) -> Source:
        key = self.controls["source"].value
        return self._file_source if key.startswith(FILE_PREFIX) else self._get_dataset_source(key)

    def _get_dataset_source(self, name: str) -> DatasetSource:
        if name not in self._sources:
            code = f"data = lab.datasets.{name}()"
            self._sources[name] = DatasetSource(getattr(datasets, name)(), code)
        return self._sources[name]

    def _get_selection_settings(self) -> list[Any]:
        return [self.controls["source"].value, *self._file_source.get_settings()]

    def _update_selection(self) -> Selection:
        if self._selection is None or self._selection_settings != self._get_selection_settings():
            self._save_fit_settings()
            previous_response, self._response = self._response, None
            self._apply_fit_settings(FitSettings())
            self._selection = None
            self._preview_version += 1
            key, source = self.controls["source"].value, self._get_source()
            if key != self._source_key:
                self._open_source(key)
            self._clear_analysis()
            self._selection = source.select_rows()
            self._selection_settings = self._get_selection_settings()  # reading fills the menus
            # A row was left out for its y, so each y column has its own settings.
            owner, y_key = self._response = (
                (source, "")
                if isinstance(source, DatasetSource)
                else (self._file_source.state, str(self.controls["y"].value))
            )
            settings = owner.fits.get(y_key, FitSettings())
            if self._response == previous_response:  # the degree was chosen for other columns
                settings = settings._replace(suggested_degree=None)
            self._apply_fit_settings(settings)
        return self._selection

    def _save_fit_settings(self) -> None:
        if self._response:
            owner, y_key = self._response
            values = (self.controls[key].value for key in ("excluded", "interactions", "degree"))
            owner.fits[y_key] = FitSettings._make([*values, self._suggested_degree])

    def _apply_fit_settings(self, settings: FitSettings) -> None:
        self.controls["degree"].max, self._suggested_degree = MAX_DEGREE, settings.suggested_degree
        self.controls["excluded"].value = tuple(settings.excluded)  # JSON gives a list
        self.controls["interactions"].value = settings.interactions
        self.controls["degree"].value = settings.degree

    def _update_analysis(self) -> Analysis:
        selection = self._update_selection()
        settings = tuple(self.controls["excluded"].value), self.controls["interactions"].value
        if self._analysis is None or self._analysis_settings != settings:
            self._clear_analysis()
            analysis = Analysis(selection, *settings)
            self._panels = panels = AnalysisPanels(analysis, self._toggle_row)
            self.picture.panels = panels.left, panels.middle, panels.right
            self.picture.description = panels.get_description()
            self.picture.hold()
            self._analysis, self._analysis_settings = analysis, settings
            slider = self.controls["degree"]
            is_overruled = self._suggested_degree not in (None, slider.value)
            slider.max, self._suggested_degree = analysis.max_degree, analysis.comparison.best
            if not is_overruled:
                self._use_suggested_degree()
        return self._analysis

    def _clear_analysis(self) -> None:
        """Remove the picture, which must not be shown beside an error about other data."""
        if self._request_id and self._get_source().byte_count > MIN_SLOW_BYTE_COUNT:
            # Without an early frame, the browser would report that the kernel does not answer.
            self.readout, self.has_error = "Fitting the rows…", False
            self._send_frame(self._request_id)
            self._request_id = None
        self._analysis, self._reports, self.state = None, {}, {}
        self.picture.panels, self.picture.description = (), "No picture."
        self.picture.hold()

    def _draw_fit(self, analysis: Analysis) -> str:
        slider, source = self.controls["degree"], self._get_source()
        model = analysis.fit_degree(slider.value)
        self._panels.add_fit(model, slider)
        if slider.value not in self._reports:
            details = {
                "coefficients": report.list_coefficients(model),
                "equations": report.list_equations(analysis, model, source.has_decimal_commas()),
            }
            readout = report.write_readout(analysis, model, source)
            self._reports[slider.value] = readout, details
        readout, details = self._reports[slider.value]
        self.state = details | {"code": None if source.is_code_deferred else self._write_code()}
        return readout

    def _update_controls(self) -> None:
        analysis, controls = self._analysis, self.controls
        is_file = controls["source"].value.startswith(FILE_PREFIX)
        self._file_source.update_visibility(is_file)
        controls["degree"].is_visible = controls["suggest"].is_visible = analysis is not None
        has_several_predictors = self._selection is not None and self._selection.dataset.x.ndim == 2
        controls["interactions"].is_visible = has_several_predictors
        pending_option = self._file_source.pending_option if is_file else ""
        self.state |= {
            "previewVersion": self._preview_version,
            "excluded": list(map(int, controls["excluded"].value)),
            "pendingLabel": pending_option and controls[pending_option].description,
        }

    def _describe_preview(self, *_: Any) -> Message:
        source = self._get_source()
        names = source.list_names()
        row_count = min(MAX_PREVIEW_ROW_COUNT, MAX_PREVIEW_CELL_COUNT // max(len(names), 1))
        rows = source.list_rows(row_count + 1)
        lines = np.array([line for line, _ in rows])
        if self._selection is not None:
            lines = lines[np.isin(lines, self._selection.line_numbers[:row_count])]
        return {
            "names": names,
            "rows": rows[:row_count],
            "isTruncated": len(rows) > row_count,
            "rowNoun": source.row_noun,
            "roles": self._file_source.list_column_roles() if source is self._file_source else [],
            "selectedLines": None if self._selection is None else lines.tolist(),
        }

    def _write_code(self) -> str:
        if self._analysis is None:
            return ""
        source, degree = self._get_source(), self.controls["degree"].value
        return report.write_code(self._analysis, degree, source.write_code(), source.row_noun)

    def _toggle_row(self, line: int) -> None:
        control = self.controls["excluded"]
        control.value = tuple(sorted(set(control.value) ^ {line}))

    def _restore_rows(self) -> None:
        self.controls["excluded"].value = ()

    def _use_suggested_degree(self) -> None:
        if self._suggested_degree is not None:
            self.controls["degree"].value = self._suggested_degree
