"""The options that resolve an ambiguous file, and the error that asks for one."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from numbers import Real
from typing import Any

from polylab._utils.validation import check_choice, check_flag


class AmbiguityError(ValueError):
    """The file has several possible readings, and an option of `read_table` selects one.

    Each parameter is also an attribute, so that a user interface can offer the choices.

    Parameters
    ----------
    cause : str
        What is ambiguous and where, without Python advice.
    option : str
        The keyword argument of `read_xy` and `read_table` that resolves it.
    choices : mapping
        The value of `option` for each reading, by a label for display.
    advice : str, optional
        The end of the message. By default it lists `choices` as Python arguments.

    Examples
    --------
    >>> from polylab.data.reading import read_table
    >>> try:
    ...     read_table(b"day,mass\\n01/02/2024,5\\n01/03/2024,6").dataset()
    ... except AmbiguityError as error:
    ...     print(error.option, error.choices)
    dayfirst {'day/month/year': True, 'month/day/year': False}
    """

    def __init__(
        self, cause: str, option: str, choices: Mapping[str, Any], advice: str = ""
    ) -> None:
        super().__init__(cause, option, choices, advice)
        self.cause, self.option, self.choices = cause, option, dict(choices)
        arguments = (f"{option}={value!r} for {label}" for label, value in choices.items())
        self.advice = advice or f"Pass {', or '.join(arguments)}."

    def __str__(self) -> str:
        return f"{self.cause} {self.advice}"


@dataclass
class Options:
    """The validated options that `read_xy` documents. None means: infer it, or raise an error."""

    decimal: str | None = None
    dayfirst: bool | None = None
    encoding: str | None = None
    header: bool | None = None
    row_names: bool | None = None
    transpose: bool | None = None
    na_values: Any = None
    drop_sentinels: bool | None = None
    drop_summaries: bool | None = None
    yearfirst: bool | None = None
    century: int | None = None
    numeric_dates: bool | None = None
    time_format: str | None = None
    rollover: bool | None = None

    @classmethod
    def from_keywords(cls, keywords: dict[str, Any]) -> Options:
        names = [field.name for field in fields(cls)]
        if unknown := keywords.keys() - names:
            raise TypeError(
                f"{min(unknown)!r} is not an option. The separator and the header are inferred, "
                f"and the options are {', '.join(names)}. "
                'To choose a sheet, name it with the column, as in x="Sheet 2: time".'
            )
        return cls(**keywords)

    def __post_init__(self) -> None:
        for field in fields(self):
            value = getattr(self, field.name)
            if value is not None and field.type == bool | None:
                setattr(self, field.name, check_flag(value, field.name))
        if self.decimal is not None:
            check_choice(self.decimal, "decimal", (".", ","))
        if self.time_format is not None:
            check_choice(self.time_format, "time_format", ("hh:mm", "mm:ss"))
        if self.century not in (None, 1700, 1800, 1900, 2000):
            raise ValueError(f"century must be 1700, 1800, 1900 or 2000, not {self.century!r}.")
        if not isinstance(self.encoding, str | None):
            raise TypeError(f'encoding must be a name such as "cp1252", not {self.encoding!r}.')
        self.na_values = _check_na_values(self.na_values)


def _check_na_values(na_values: Any) -> list[str]:
    if na_values is None:
        return []
    is_scalar = isinstance(na_values, str | bytes | Mapping) or not isinstance(na_values, Iterable)
    values = [na_values] if is_scalar else list(na_values)
    if not all(isinstance(value, str | Real) for value in values):
        raise TypeError(f"na_values must be a list of strings or numbers, not {na_values!r:.60}.")
    return [str(value).strip() for value in values]
