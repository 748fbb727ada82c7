"""Writing a polynomial down, in a form that gives the same values when it is read back."""

import keyword
import math
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from polylab.fitting.polynomial.power_form import PowerForm
from polylab.fitting.polynomial.product import convert_to_product
from polylab.fitting.polynomial.series import Series

EXCEL_EPOCH = 25_569  # Excel's serial number for 1970-01-01
EXCEL_MAX_LENGTH, EXCEL_MAX_NESTING = 8192, 64
C_RESERVED = """auto bool break case char const continue default do double else enum extern false
    float for goto if inline int long pow register restrict return short signed sizeof static struct
    switch true typedef union unsigned void volatile while"""
LATEX_ESCAPES = {char: "\\" + char for char in "#$%&_{} "}
LATEX_ESCAPES |= {"\\": r"\backslash{}", "^": r"\wedge{}", "~": r"\sim{}"}


class Syntax(NamedTuple):
    """How a language writes a polynomial. Each template takes two arguments."""

    prefix: str
    times: str
    power: str
    quotient: str = "({}/{})"


SYNTAXES = {
    # A float exponent converts an integer array first, so that its powers cannot overflow.
    "python": Syntax("", "*", "{}**{}.0"),
    "c": Syntax("", "*", "pow({}, {})"),
    "excel": Syntax("=", "*", "{}^{}"),
    "latex": Syntax("y = ", r"\,", "{}^{{{}}}", r"\left(\frac{{{}}}{{{}}}\right)"),
}


def choose_variables(names: Sequence[str], language: str) -> list[str]:
    """What stands for each predictor. A name that the language cannot take is never inserted."""
    if language == "excel":
        return [f"{_format_column_letters(index)}2" for index in range(len(names))]
    if language == "latex":
        return [_format_latex_name(name) for name in names]
    reserved = keyword.kwlist if language == "python" else C_RESERVED.split()
    if all(name.isascii() and name.isidentifier() and name not in reserved for name in names):
        return list(names)
    prefix = "x"
    while any(re.fullmatch(rf"{prefix}\d+", name) for name in names):  # never another column's name
        prefix += "_"
    return [f"{prefix}{index}" for index in range(len(names))]


def bracket_expression(code: str) -> str:
    """Brackets keep an expression such as `A2-273.15` whole under a power."""
    return code if re.fullmatch(r"[\w$.:!@\\{}\[\]]+", code) else f"({code})"


def format_equation(
    form: PowerForm, tolerance: float, language: str, variables: list[str], dates: list[bool]
) -> str:
    """Code whose rounded coefficients move y by less than `tolerance` times its spread."""
    syntax, is_latex = SYNTAXES[language], language == "latex"
    numbers = _round_coefficients(form, tolerance, min_digits=4 if is_latex else 8)
    if language == "python" and _is_safe_for_any_integers(form, numbers):
        syntax = syntax._replace(power="{}**{}")
    elif language in ("python", "c"):
        numbers = {term: repr(float(number)) for term, number in numbers.items()}
    format_number = _format_latex_number if is_latex else str

    bases = []
    for variable, centre, width, is_date in zip(variables, form.centres, form.widths, dates):
        if is_date and language == "excel":
            centre += EXCEL_EPOCH
        shifted = _format_difference(variable, centre, format_number)
        bracketed = f"({shifted})" if centre else shifted
        numerator = shifted if is_latex else bracketed
        scaled = syntax.quotient.format(numerator, format_number(repr(width)))
        bases.append(bracketed if width == 1 else scaled)
    text = _join_terms({t: format_number(n) for t, n in numbers.items()}, bases, syntax)
    if language == "excel" and len(text) > EXCEL_MAX_LENGTH:
        raise ValueError(f"Excel takes {EXCEL_MAX_LENGTH:,} characters at most. Lower the degree.")
    return text


def format_formula(form: PowerForm, tolerance: float, digits: int, names: Sequence[str]) -> str:
    """Text for people, in characters that Windows-1252 has."""
    bases, definitions = [], []
    for index, (name, centre, width) in enumerate(zip(names, form.centres, form.widths)):
        if (centre, width) == (0, 1):
            bases.append(name if name.isidentifier() else f"[{name}]")
            continue
        bases.append("u" if len(names) == 1 else f"u{index}")
        value = _format_difference(name, centre, _drop_point_zero)
        if width != 1:
            value = f"{f'({value})' if centre else value}/{_drop_point_zero(repr(width))}"
        definitions.append(f"{bases[-1]} = {value}")
    numbers = _round_coefficients(form, tolerance, digits)
    has_superscripts = len(form.terms[-1]) <= 3
    syntax = Syntax("y = ", " ", "{}\0{}" if has_superscripts else "{}^{}")
    text = _join_terms(numbers, bases, syntax).replace("\x002", "²").replace("\x003", "³")
    return f"{text}, where {', '.join(definitions)}" if definitions else text


def format_nested(series: Series, language: str, variable: str, dates: bool) -> str:
    """The Newton form itself, for a polynomial in one x whose powers would cancel."""
    nodes, scales, x_scale = convert_to_product(series.basis).factors[0]
    if language == "excel" and len(nodes) >= EXCEL_MAX_NESTING:
        raise ValueError(f"Excel nests {EXCEL_MAX_NESTING} brackets at most. Lower the degree.")
    syntax = SYNTAXES[language]
    format_number = _format_latex_number if language == "latex" else str
    theta = ((series.leading + series.trailing) / series.y_scale).tolist()
    theta[0] += series.offset
    x = f"({variable} - {EXCEL_EPOCH})" if dates and language == "excel" else variable
    if x_scale != 1:
        x = f"{format_number(repr(x_scale))}{syntax.times}{x}"
    text = format_number(repr(theta[-1]))
    for node, scale, weight in reversed(list(zip(nodes, scales, theta))):
        factors = [f"({_format_difference(x, node, format_number)})", f"({text})"]
        if scale != 1:
            factors.insert(0, format_number(repr(scale)))
        text = f"{format_number(repr(weight))} + {syntax.times.join(factors)}"
    return syntax.prefix + text


def _round_coefficients(
    form: PowerForm, tolerance: float, min_digits: int
) -> dict[tuple[int, ...], str]:
    numbers = {}
    for term, coefficient, size in zip(form.terms, form.coef, form.sizes):
        if size > 1e-14:  # anything smaller is rounding error
            digits = math.ceil(math.log10(5 * size * len(form.coef) / tolerance))
            numbers[term] = f"{coefficient:.{min(max(digits, min_digits), 17)}g}"
    return numbers


def _join_terms(numbers: dict[tuple[int, ...], str], bases: list[str], syntax: Syntax) -> str:
    text = ""
    for term, number in numbers.items():
        powers = [(bases[axis], term.count(axis)) for axis in dict.fromkeys(term)]
        factors = [
            base if power == 1 else syntax.power.format(base, power) for base, power in powers
        ]
        is_negative, magnitude = number.startswith("-"), number.removeprefix("-")
        if not (magnitude == "1" and factors and syntax.times != "*"):  # people leave out a 1
            factors.insert(0, magnitude)
        text += (" - " if is_negative else " + ") if text else "-" * is_negative
        text += syntax.times.join(factors)
    return syntax.prefix + (text or "0")


def _is_safe_for_any_integers(form: PowerForm, numbers: dict[tuple[int, ...], str]) -> bool:
    """Whether, over the data's range, every intermediate value fits both int8 and uint8."""
    if any(re.fullmatch(r"-\d+", number) for number in numbers.values()):
        return False
    reach = min(max([1.0, *form.reaches]), 128.0)
    return sum(max(abs(float(n)), 1) * reach ** len(term) for term, n in numbers.items()) < 128


def _format_difference(variable: str, centre: float, format_number: Callable[[str], str]) -> str:
    sign = "-" if centre > 0 else "+"
    return f"{variable} {sign} {format_number(repr(abs(centre)))}" if centre else variable


def _drop_point_zero(number: str) -> str:
    return number.removesuffix(".0")


def _format_latex_number(number: str) -> str:
    mantissa, _, exponent = _drop_point_zero(number).partition("e")
    return rf"{mantissa} \times 10^{{{int(exponent)}}}" if exponent else mantissa


def _format_latex_name(name: str) -> str:
    if match := re.fullmatch(r"([A-Za-z])([0-9]*)", name):
        return f"{match[1]}_{{{match[2]}}}" if match[2] else name
    return r"\mathrm{" + "".join(LATEX_ESCAPES.get(char, char) for char in name) + "}"


def _format_column_letters(index: int) -> str:
    return (_format_column_letters(index // 26 - 1) if index >= 26 else "") + chr(65 + index % 26)
