"""A file, and the menus that select its columns and resolve its ambiguities."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any

from polylab.data.reading import AmbiguityError, Selection, Table, read_table
from polylab.data.reading.numbers import infer_decimal_marks
from polylab.data.reading.options import Options
from polylab.data.reading.source import ENCODINGS, is_workbook
from polylab.data.reading.table import UNCERTAINTY_NAME
from polylab.explore.controls import Checkbox, Control, Menu
from polylab.explore.explorers.workbench.files import FileState
from polylab.explore.explorers.workbench.sources import Rows
from polylab.explore.widget import InvalidSettingsError

MAX_TEXT_LENGTH = 60
ORDINALS = ("second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")
PREDICTOR_LABELS = frozendict(
    {"x": "x column"} | {f"x{number}": f"{word} x" for number, word in enumerate(ORDINALS, 2)}
)
PREDICTOR_KEYS = tuple(PREDICTOR_LABELS)
OPTION_LABELS = frozendict(
    decimal="decimal mark",
    dayfirst="date order",
    header="first row",
    row_names="extra cell",
    transpose="layout",
    na_values="missing values",
    drop_sentinels="outlying code",
    drop_summaries="possible summary",
    yearfirst="year position",
    numeric_dates="x values",
    time_format="time format",
    rollover="times out of order",
)
# The options that a user may set unasked, such as the encoding of names that look garbled.
STANDARD_CHOICES: Mapping[str, dict[str, Any]] = frozendict(
    decimal={"point (1.5)": ".", "comma (1,5)": ","},
    dayfirst={"day/month/year": True, "month/day/year": False},
    encoding={"UTF-8": "utf-8", "UTF-16": "utf-16-le", "Western": "cp1252", **ENCODINGS}
    | {"Shift JIS": "shift_jis"},
    header={"column names": True, "data": False},
    transpose={"a variable in each column": False, "a variable in each row": True},
)


class FileSource:
    """The open file, read as the menus in `controls` say.

    `pending_option` is the key of the menu that has to resolve an ambiguity, if there is one.
    """

    is_code_deferred = False

    def __init__(self) -> None:
        labels = {**PREDICTOR_LABELS, "y": "y column", "sigma": "σ column"}
        self._sheet = Menu("sheet", {})
        self._columns = {key: Menu(label, {}) for key, label in labels.items()}
        self._options = {
            field.name: Menu(OPTION_LABELS.get(field.name, field.name), {"automatic": None})
            for field in fields(Options)
        }
        self._show_options = Checkbox("reading options")
        self.controls: dict[str, Control] = {
            "sheet": self._sheet,
            **self._columns,
            "show_options": self._show_options,
            **self._options,
        }
        self.open_file(FileState())

    def open_file(self, state: FileState) -> None:
        """Give the menus the values that `state` holds."""
        self.state, self.byte_count = state, len(state.file.content)
        self._table: Table | None = None
        self._sheet_table: Table | None = None  # the part of `_table` on the selected sheet
        self._table_options: dict[str, Any] = {}
        self._positions = range(0)  # of the columns that the menus list
        self.pending_option, self.row_noun = "", "line"
        for key, menu in self._options.items():
            default = {"automatic": None} | STANDARD_CHOICES.get(key, {}), None
            _set_choices(menu, *state.options.get(key, default))

    def save_menus(self) -> None:
        """Copy the menus' values to `state`."""
        if self._positions:
            values = {key: menu.value for key, menu in self._columns.items()}
            self.state.columns[_format_range(self._positions)] = values
        self.state.options = {
            key: (dict(menu.options), menu.value)
            for key, menu in self._options.items()
            if menu.value is not None
        }

    def get_settings(self) -> list[Any]:
        """Everything on which the selected rows depend."""
        menus = self._columns | self._options
        return [self.state, self._sheet.value, *(menu.value for menu in menus.values())]

    def update_visibility(self, is_selected: bool) -> None:
        self._sheet.is_visible = is_selected and self._sheet_table is not self._table
        for menu in self._columns.values():
            menu.is_visible = is_selected and self._table is not None
        unused = [self._columns[k] for k in PREDICTOR_KEYS[1:] if self._columns[k].value is None]
        usable_count = len(self._sheet_table.usable) if self._sheet_table else 0
        has_spare_column = usable_count > len(self._list_predictors()) + 1
        for menu in unused[has_spare_column:]:
            menu.is_visible = False
        self._show_options.is_visible = is_selected
        for key, menu in self._options.items():
            is_offered = self._show_options.value and key in STANDARD_CHOICES
            is_in_use = menu.value is not None or key == self.pending_option
            menu.is_visible = is_selected and (is_offered or is_in_use)

    def select_rows(self) -> Selection:
        self.pending_option = ""
        try:
            table = self._read_table()
            if self._sheet_table is None or self._sheet.value != self.state.sheet:
                self._open_sheet(table)
            y, sigma = self._columns["y"].value, self._columns["sigma"].value
            selection = table.select(self._list_predictors(), y, sigma)
        except AmbiguityError as error:
            raise InvalidSettingsError(self._offer_choices(error)) from error
        self.state.file.store()
        return selection

    def list_names(self) -> list[str]:
        return list(map(_shorten_text, self._sheet_table.names)) if self._sheet_table else []

    def list_rows(self, max_count: int) -> Rows:
        rows = self._sheet_table.preview(max_count) if self._sheet_table else []
        return [(line, list(map(_shorten_text, cells))) for line, cells in rows]

    def list_column_roles(self) -> list[tuple[int, str]]:
        """The index in `list_names` of each selected column, with its role, such as "y"."""
        return [
            (menu.value - self._positions.start, menu.description.removesuffix(" column"))
            for menu in self._columns.values()
            if menu.value is not None
        ]

    def list_notes(self) -> list[str]:
        """Sentences for the readout: the sheet's title, and a column that may hold σ."""
        assert self._sheet_table is not None
        notes = [f"From sheet “{self.state.sheet}”"] if self.state.sheet else []
        table, roles = self._sheet_table, dict(self.list_column_roles())
        # It is not selected unasked, because it may be the uncertainty of another column than y.
        names = [
            name
            for index, (name, kind) in enumerate(zip(self.list_names(), table.kinds))
            if kind == "number" and index not in roles and UNCERTAINTY_NAME.search(name)
        ]
        if names and self._columns["sigma"].value is None:
            notes.append(f"If “{names[0]}” is the uncertainty of y, choose it as the σ column")
        return notes

    def has_decimal_commas(self) -> bool:
        assert self._sheet_table is not None
        if decimal := self._table_options.get("decimal"):
            return bool(decimal == ",")
        columns = self._sheet_table.columns
        cells = (cell for c in columns if c.kind.value == "number" for cell in c.sample)
        return "," in infer_decimal_marks(cells)

    def write_code(self) -> str:
        x = list(map(self._identify_column, self._list_predictors()))
        arguments = {"x": x if len(x) > 1 else x[0]}
        for key in ("y", "sigma"):
            if (position := self._columns[key].value) is not None:
                arguments[key] = self._identify_column(position)
        listed = [f"{key}={value!r}" for key, value in (arguments | self._table_options).items()]
        return f"data = lab.read_xy({self.state.file.store()!r}, {', '.join(listed)})"

    def _list_predictors(self) -> list[int]:
        positions = [self._columns[key].value for key in PREDICTOR_KEYS]
        return [position for position in positions if position is not None]

    def _identify_column(self, position: int) -> str | int:
        """The column's name, or its position if `read_xy` would find no single column by name."""
        assert self._table is not None
        name = self._table.names[position]
        try:
            return name if self._table.find_column(name, "x").position == position else position
        except ValueError:
            return position

    def _read_table(self) -> Table:
        options = {key: menu.value for key, menu in self._options.items() if menu.value is not None}
        if self._table is None or options != self._table_options:
            content = self.state.file.content
            self._table = self._sheet_table = None  # the old table must not outlive an error
            self._table, self._table_options = read_table(content, **options), options
            titles = {column.sheet.title: column.sheet.title for column in self._table.columns}
            default = self._table.columns[self._table.default_columns[0]].sheet.title
            title = self.state.sheet if self.state.sheet in titles else default
            _set_choices(self._sheet, titles, title)
            self.row_noun = "row" if is_workbook(content) else "line"
            if options.get("transpose"):
                self.row_noun = "column"
        return self._table

    def _open_sheet(self, table: Table) -> None:
        """Fill the column menus. Their values stay if an option has only changed the names."""
        self.save_menus()
        self.state.sheet = self._sheet.value
        columns = [column for column in table.columns if column.sheet.title == self.state.sheet]
        if len(columns) < len(table.names):
            table = Table([columns[0].sheet], columns[0].options)
        self._sheet_table = table
        self._positions = positions = range(columns[0].position, columns[-1].position + 1)
        choices = {}
        for index, (name, kind) in enumerate(zip(table.names, table.kinds)):
            text = _shorten_text(name) + f" ({kind})" * (index not in table.usable)
            is_repeated = text in choices or text == "none"
            choices[text + f" (column {positions[index]})" * is_repeated] = positions[index]
        defaults = {key: positions[index] for key, index in zip("xy", table.default_columns)}
        values = self.state.columns.get(_format_range(positions), defaults)
        for key, menu in self._columns.items():
            _set_choices(
                menu, choices if key in ("x", "y") else {"none": None} | choices, values.get(key)
            )

    def _offer_choices(self, error: AmbiguityError) -> str:
        """Add the choices of `error` to its option's menu, and return the message to show."""
        self.pending_option, menu = error.option, self._options[error.option]
        replaced = [None, *error.choices.values()]
        kept = {text: value for text, value in menu.options if value not in replaced}
        choices = {"choose…": None} | kept | error.choices
        if error.option == "na_values" and menu.value is not None:
            # The earlier answer stays in force, but the menu must show that it asks again.
            so_far = _shorten_text(f"choose again… (so far: {', '.join(map(repr, menu.value))})")
            choices = {"none": None, so_far: menu.value} | error.choices
        _set_choices(menu, choices, menu.value)
        alternative = ", or choose other columns" * (error.option == "na_values")
        return f"{error.cause} Say how to read it in the menu “{menu.description}”{alternative}."


def _set_choices(menu: Menu, choices: Mapping[str, Any], value: Any) -> None:
    menu.options = list(choices.items())
    values = list(choices.values())
    menu.index = values.index(value) if value in values else 0  # a saved value may be obsolete


def _format_range(positions: range) -> str:
    return f"{positions.start}:{positions.stop}"


def _shorten_text(text: str) -> str:
    return text if len(text) <= MAX_TEXT_LENGTH else f"{text[: MAX_TEXT_LENGTH - 1]}…"
