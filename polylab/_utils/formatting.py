"""Numbers and symbols as text."""

import math
import re
import sys
import unicodedata

SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
SPELLED_OUT = {
    "−": "-",
    "σ": "sigma",
    "χ": "chi",
    "θ": "theta",
    "λ": "lambda",
    "≥": ">=",
    "≤": "<=",
}
SPELLED_OUT |= {"→": "->", "≈": "~", "✓": "+", "✗": "x", "√": "sqrt", "Σ": "sum", "ᵀ": "^T"}
WIDGET_MIME_TYPE = "application/vnd.jupyter.widget-view+json"


def format_count(count: int, noun: str) -> str:
    """The count with its noun, in the plural unless the count is 1."""
    return f"{count:,} {noun}{'s' * (count != 1)}"


def format_r_squared(r2: float, decimals: int = 4) -> str:
    """Round to `decimals`, or to as many more as it takes to distinguish `r2` from 1.

    >>> tuple(map(format_r_squared, [0.87, 0.999987, -1e-9, -39.213, float("nan")]))
    ('0.8700', '0.99999', '0.0000', '-39.21', 'undefined')
    """
    if math.isnan(r2):
        return "undefined"
    decimals = next((count for count in range(decimals, 10) if round(r2, count) != 1), decimals)
    return f"{r2:z.{decimals}f}" if r2 > -10 else f"{r2:.4g}"


def typeset(text: str) -> str:
    """Plain text with true minus signs and superscripts, for HTML and figures."""
    text = re.sub(r"\^(\d+)", lambda match: match[1].translate(SUPERSCRIPTS), text)
    return re.sub(r"(?<= )-", "−", text)


def make_printable(text: str) -> str:
    """The text, with each character that standard output cannot encode spelled another way."""
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    return "".join(
        char
        if char.encode(encoding, "ignore")
        else (SPELLED_OUT.get(char) or unicodedata.normalize("NFKC", char))
        .encode(encoding, "backslashreplace")
        .decode(encoding)
        for char in text
    )
