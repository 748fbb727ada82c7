"""TeX as MathML, which browsers draw without a script."""

import html
import re
from itertools import pairwise
from xml.etree.ElementTree import Element, tostring

from latex2mathml.converter import convert_to_element

RELATIONS = frozenset("=≈≤≥<>←→⇒")
BRACKETS = frozenset("()[]|‖")
UNSPACED_OPERATORS = frozenset("∂∇/|‖")
MAX_PART_LENGTH = 10  # elements, after which a sum may wrap too
# TeX that latex2mathml does not know, and an equivalent that it does.
SUBSTITUTIONS = {
    r"\\(begin|end)\{(aligned|align|eqnarray\*?)\}": r"\\\1{align*}",
    r"\\(begin|end)\{equation\*?\}": "",
    r"\\arg(?![A-Za-z])": r"\\operatorname{arg}",
    r"\\tag\b": r"\\qquad\\tag",
}


def render_math(tex: str, *, is_display: bool) -> str:
    """Return `tex` as MathML, or as marked source if it cannot be converted.

    >>> render_math("x^2", is_display=False)
    '<math displaystyle="false"><msup><mi>x</mi><mn>2</mn></msup></math>'
    """
    supported_tex = tex
    for pattern, replacement in SUBSTITUTIONS.items():
        supported_tex = re.sub(pattern, replacement, supported_tex)
    try:
        (row,) = convert_to_element(supported_tex, display="block" if is_display else "inline")
    except Exception:  # the converter's errors have no common base class
        return f'<code class="invalid-tex">{html.escape(tex)}</code>'
    for element in row.iter():
        element.text = element.text and html.unescape(element.text)
    for element in list(row.iter()):
        adjust_children(element)
    start_tag = f'<math displaystyle="{str(is_display).lower()}">'
    parts_by_clause = split_formula(row)
    if not is_display and len(row) <= 2 * MAX_PART_LENGTH:
        parts_by_clause = [["".join(map("".join, parts_by_clause))]]
    clauses = ["".join(f"{start_tag}{part}</math>" for part in parts) for parts in parts_by_clause]
    if not is_display:
        return "".join(clauses)
    return f'<span class="formula">{"".join(f"<span>{each}</span>" for each in clauses)}</span>'


def adjust_children(parent: Element) -> None:
    """Apply TeX's rules for stretching and spacing where a browser's differ."""
    for child in parent.findall("mi"):
        if child.text in ("±", "∓", "×"):
            child.tag = "mo"
    has_matrix = parent.find("mtable") is not None
    for child in parent.findall("mo"):
        if child.text in BRACKETS and not (has_matrix or {"fence", "minsize"} & {*child.attrib}):
            child.set("stretchy", "false")
        if child.text in UNSPACED_OPERATORS:
            child.attrib |= {"lspace": "0", "rspace": "0"}
    if parent.tag == "mover" and parent[-1].tag == "mo":
        parent.set("accent", "true")
    if parent.tag == "mrow":
        for child, following in pairwise(parent):
            if following.text == "−" and (child.text in RELATIONS or child.text in ("(", "[")):
                following.set("form", "prefix")  # a sign, not a subtraction
            # A function's name, such as log, is set off from its neighbours.
            if child.tag in ("mi", "mo") and re.fullmatch(r"[A-Za-z]{2,}", child.text or ""):
                child.tag = "mo"
                right_space = "0" if following.text in BRACKETS else "0.17em"
                child.attrib |= {"lspace": "0.17em", "rspace": right_space}


def split_formula(row: Element) -> list[list[str]]:
    """Split `row` into clauses at wide spaces, and those into parts at relations.

    `<math>` does not wrap, so a formula that is too wide has to break between its parts.
    """
    clauses: list[list[str]] = [[""]]
    part_length = 0
    for element in row:
        is_long_sum = element.text in ("+", "−") and part_length > MAX_PART_LENGTH
        if element.tag == "mo" and part_length and (element.text in RELATIONS or is_long_sum):
            clauses[-1].append("")
            part_length = 0
            element.set("form", "infix")
        clauses[-1][-1] += tostring(element, "unicode", short_empty_elements=False)
        part_length += 1
        if element.tag == "mspace" and element.get("width") in ("1em", "2em"):
            clauses.append([""])
            part_length = 0
    return [clause for clause in clauses if any(clause)]
