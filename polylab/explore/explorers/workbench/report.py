"""A fit as text: the readout, the coefficients, the equations and the code that repeats it."""

from typing import Any

import numpy as np

from polylab._utils.formatting import format_count, format_r_squared, typeset
from polylab.explore.explorers.workbench.analysis import Analysis
from polylab.explore.explorers.workbench.messages import remove_python_advice
from polylab.explore.explorers.workbench.sources import Source
from polylab.explore.formatting import describe_chi2, format_power, format_value
from polylab.fitting.polynomial.formatting import EXCEL_EPOCH, choose_variables
from polylab.plot.inputs import has_dates

MAX_FORMULA_LENGTH = 350  # characters
MAX_LISTED_ROW_COUNT = 8
DAYS_SUFFIX = " (days since 1970)"


def write_readout(analysis: Analysis, model: Any, source: Source) -> str:
    row_noun = source.row_noun
    heading, *notes = repr(analysis.all_data).removeprefix("Dataset: ").split("\n")
    sentences = [heading, *(note for note in notes if not note.startswith("Source: "))]
    sentences += source.list_notes()
    if len(lines := analysis.line_numbers[analysis.is_excluded]):
        listed = ", ".join(map(str, lines[:MAX_LISTED_ROW_COUNT]))
        listed += ", …" * (len(lines) > MAX_LISTED_ROW_COUNT)
        fitted = format_count(len(analysis.data), "row")
        sentences.append(f"Left out: {row_noun}{'s' * (len(lines) > 1)} {listed}; {fitted} fitted")
    if outliers := list(analysis.comparison.set_aside):
        listed = ", ".join(
            map(str, np.sort(analysis.line_numbers[~analysis.is_excluded][outliers]))
        )
        sentences.append(f"Far from every fit: {row_noun}{'s' * (len(outliers) > 1)} {listed}")
    sentences.append(
        f"Cross-validation suggests degree {analysis.comparison.best} "
        f"(of 0 to {analysis.max_degree})."
    )
    if len(formula := typeset(model.formula())) > MAX_FORMULA_LENGTH:
        formula = "The equation is too long for this line: open “Coefficients and equations”."
    scores = f"R² = {format_r_squared(model.r2)}"
    if model.sigma is not None:
        scores += f". {describe_chi2(model.chi2, model.dof)}"
    elif model.dof:
        scores += f", residual SD = {format_value(model.residual_sd)}"
    else:
        scores += ". No bands: the curve passes through every point, so the noise is unknown."
    return f"{'. '.join(sentences)}\n{formula}\n{scores}"


def list_coefficients(model: Any) -> list[list[str]]:
    """A table with a heading row, or no row if a float cannot hold the coefficients."""
    try:
        columns = {"coefficient": [f"{value:z.8g}" for value in model.coef]}
    except ValueError:
        return []
    if model.sigma is not None or model.dof:
        summary = model.summary()
        columns["standard error"] = [f"{value:.3g}" for value in summary.stderr]
        intervals = zip(summary.low, summary.high)
        columns["95% interval"] = [f"{low:z.5g} to {high:z.5g}" for low, high in intervals]
    powers = [format_power("x", power) or "1" for power in range(model.degree + 1)]
    rows = zip(getattr(model, "terms", powers), *columns.values())
    heading = "term (dates in days since 1970)" if np.any(model.dates) else "term"
    return [[heading, *columns], *map(list, rows)]


def list_equations(
    analysis: Analysis, model: Any, has_decimal_commas: bool
) -> list[dict[str, str]]:
    """For Excel and for Python: the equation, and a note that says what its variables hold."""
    data, equations = analysis.data, []
    labels = list(map(str, data.x_label if analysis.is_multivariate else [data.x_label]))
    for language in ("excel", "python"):
        variables = choose_variables(getattr(model, "names", ["x"]), language)
        meanings, arguments = list(labels), list(variables)
        for index, label in enumerate(labels):
            if language == "python":
                meanings[index] += DAYS_SUFFIX * has_dates(data)
            elif analysis.is_multivariate and label.endswith(DAYS_SUFFIX):  # the cell holds a date
                meanings[index] = label.removesuffix(DAYS_SUFFIX)
                arguments[index] = f"({variables[index]}-{EXCEL_EPOCH})"
        note = "; ".join(f"{name} is {meaning}" for name, meaning in zip(variables, meanings))
        try:
            text = model.equation(language, arguments)
        except ValueError as error:
            text, note = "", remove_python_advice(error)
        equations.append({"title": f"{language.title()} equation", "text": text, "note": note})
        if language == "excel" and has_decimal_commas and "." in text:
            title = "Excel equation with decimal commas"
            equations.append({"title": title, "text": text.replace(".", ","), "note": note})
    return equations


def write_code(analysis: Analysis, degree: int, source_code: str, row_noun: str) -> str:
    """A script that uses no variable but its own. `source_code` assigns all the rows to `data`."""
    data, lines = analysis.data, [source_code]
    if indices := np.flatnonzero(analysis.is_excluded).tolist():
        numbers = ", ".join(map(str, analysis.line_numbers[indices]))
        lines += [
            f"left_out = {indices}  # the indices in data of: {row_noun} {numbers}",
            "data = data.take(np.delete(np.arange(data.y.size), left_out))",
        ]
    x = "dict(zip(data.x_label, data.x.T))" if analysis.has_named_predictors else "data.x"
    options = ", sigma=data.sigma" * (data.sigma is not None)
    options += ", interactions=False" * (not analysis.interactions)
    lines.append(f"model = lab.fit({x}, data.y, degree={degree}{options})")
    if analysis.is_multivariate:
        lines += ["lab.plot.predicted(model, data)", "print(model.formula())"]
    else:
        has_bands = data.sigma is not None or len(data) > degree + 1
        lines.append(f"lab.plot.fit(model, data, bands={has_bands}, equation=True)")
        lines.append("print(model.equation())")
    body = "\n".join(lines)
    return "import numpy as np\n" * ("np." in body) + f"import polylab as lab\n\n{body}"
