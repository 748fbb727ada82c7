"""Normalizing UTF-8 text for the parser: padding, line ends, runs of spaces and comments."""

import re

import numpy as np

from polylab.data.reading.content import Content
from polylab.data.reading.options import AmbiguityError
from polylab.data.reading.source import FORMAT_ADVICE

SAMPLE_BYTES = 1_000_000
MARKUP = frozendict(
    HTML=rb"(<\?xml[^>]*>\s*)?<(!doctype html|html|table|head|body|meta)\b",
    XML=rb"<\?xml|<!--|<!doctype|<[a-z_][\w:.-]*(\s[^<>]*)?>[^<,;\t]*<[/a-z_]",
    JSON=rb'\[?\s*\{\s*"|\[\s*\[',
)


def normalize_text(content: Content) -> tuple[Content, str]:
    """Return the normalized text, and the delimiter if a first line for Excel names it."""
    content = content.replace_head(re.sub(rb"\A(\xef\xbb\xbf)+", b"", content.head))  # a BOM
    if not content.head.strip() and not content.read().strip():
        raise ValueError("The file is empty.")
    for name, pattern in MARKUP.items():
        if re.match(pattern, content.head[:2000].lstrip(), re.IGNORECASE):
            raise ValueError(f"This file is {name}, not a table in text. {FORMAT_ADVICE}")
    if re.search(rb"\r[^\n]", content.head):  # the parsers take only LF and CRLF
        content = Content(re.sub(rb"\r\r?\n?", b"\n", content.read()))
    if content.read(content.size - 1) == b"\x1a":  # the end-of-file character of DOS
        content = Content(content.read(0, content.size - 1))
    if hint := re.match(rb'"?sep=([\t -/:-@|])"?[,;\t]*(?=\r?\n)', content.head):
        return content.replace_head(content.head[hint.end() :]), hint[1].decode()
    return content, ""


def remove_padding(content: bytes) -> bytes:
    """Remove the NUL bytes with which instruments pad a line or a cell."""
    if b"\0" not in content:
        return content
    if re.match(rb"(?:[^\0]\0){6}|(?:\0[^\0]){6}", content):
        raise AmbiguityError(
            "This file is binary, or is UTF-16 text without a byte order mark.",
            "encoding",
            {"little-endian UTF-16": "utf-16-le", "big-endian UTF-16": "utf-16-be"},
        )
    if len(re.findall(rb"[\x01-\x08\x0e-\x19]", content[:2000])) > 4 or content.count(b"\n") < 2:
        raise ValueError(f"This is a binary file, not a table in text. {FORMAT_ADVICE}")
    # Inside a number, NULs replace lost data, so the digits around them must not be joined.
    return re.sub(rb"\0(?<=[\d.]\0)\0*+(?=[\d.])", "\ufffd".encode(), content).replace(b"\0", b"")


def normalize_spaces(content: Content) -> Content:
    """Separate the cells by single spaces, with none at either end of a line."""
    text = b"".join(content.map_blocks(_collapse_spaces))
    if b":" in text and not re.search(rb"(?i)\bdate\S* +time\b", text[:SAMPLE_BYTES]):
        # A date and its time of day are one cell, unless the header names them separately.
        # The pattern starts with the space, which makes the search fast.
        ends = [rf"(?<=\d[-/.]\d{{{a}}}[-/.]\d{{{b}}} )" for a in (1, 2) for b in (1, 2, 4)]
        text = re.sub(rf" (?=\d\d?:\d\d)(?:{'|'.join(ends)})".encode(), b"T", text)
    return Content(text)


def blank_comments(lines: bytes, delimiter: str) -> bytes:
    """Empty the comment lines. #N/A or #12 before a delimiter is a cell."""
    if b"#" not in lines:
        return lines
    escaped = re.escape(delimiter)
    return re.sub(rf"\n *#(?![^\s{escaped}]+{escaped}).*".encode(), b"\n", b"\n" + lines)[1:]


def _collapse_spaces(text: bytes) -> bytes:
    text = text.replace(b"\t", b" ")
    if b"#" in text and b" # " in text:  # a remark after the numbers
        text = re.sub(rb'(?m)^( *[-+.\d][^"#\n]*) # .*', rb"\1", text)
    codes = np.frombuffer(text, np.uint8)
    is_redundant = codes == ord(" ")
    is_redundant[1:] &= codes[:-1] <= ord(" ")  # after another space or a line end
    text = (codes * ~is_redundant).tobytes().translate(None, b"\0")
    codes = np.frombuffer(text, np.uint8)
    is_trailing = codes == ord(" ")
    is_trailing[:-1] &= codes[1:] < ord(" ")
    return codes[~is_trailing].tobytes() if is_trailing.any() else text
