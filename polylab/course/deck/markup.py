"""Markdown, TeX and source code as HTML that needs no script and no network."""

import html
import mimetypes
import os
import re
from base64 import b64encode
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import pygments
from bs4 import BeautifulSoup, Comment, Tag
from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_lexer_by_name
from pygments.util import ClassNotFound

from polylab.course.deck.mathml import render_math

type Attachments = Mapping[str, Mapping[str, str]]

MAX_COLUMN_COUNT = 105
REMOTE_PREFIXES = ("http://", "https://")
# A browser would wrap between a formula and the punctuation after it.
MATH_WITH_PUNCTUATION = re.compile(r"<math (?:(?!</math>).)*</math>[.,;:?!)]+")


class Renderer(IPythonRenderer):
    """Jupyter's Markdown, with mathematics as MathML."""

    def block_code(self, code: str, info: str | None = None) -> str:
        return render_code(code, language=(info or "text").partition(" ")[0])

    def block_math(self, body: str) -> str:
        return render_math(body, is_display=True)

    def inline_math(self, body: str) -> str:
        return render_math(body, is_display=False)

    def latex_environment(self, name: str, body: str) -> str:
        return render_math(f"\\begin{{{name}}}{body}\\end{{{name}}}", is_display=True)

    def image(self, text: str, url: str, title: str | None = None) -> str:
        return f'<img src="{html.escape(url)}" alt="{html.escape(extract_text(text))}">'


def render_markdown(source: str) -> str:
    r"""Return the HTML for Markdown `source`.

    >>> render_markdown("A *polynomial*")
    '<p>A <em>polynomial</em></p>\n'
    """
    renderer = Renderer(escape=False, exclude_anchor_links=True)
    rendered = MarkdownWithMath(renderer=renderer).render(source)
    return MATH_WITH_PUNCTUATION.sub(r'<span class="nowrap">\g<0></span>', rendered)


def render_code(source: str, language: str = "python") -> str:
    """Return highlighted `source`, with an element for each line so that slides can split it."""
    try:
        lexer = get_lexer_by_name(language)
    except ClassNotFound:
        lexer = get_lexer_by_name("text")
    lines = source.expandtabs().strip("\r\n").splitlines() or [""]
    highlighted = pygments.highlight("\n".join(lines), lexer, HtmlFormatter(nowrap=True))
    content = "".join(
        f'<span class="line" style="--indent: {len(line) - len(line.lstrip())}ch">{marked}\n</span>'
        for line, marked in zip(lines, highlighted.split("\n"))
    )
    # Slides reduce the font to fit the longest line, but not for one that has to wrap anyway.
    column_count = max((len(line) for line in lines if len(line) <= MAX_COLUMN_COUNT), default=1)
    return f'<pre class="listing" style="--columns: {column_count}">{content}</pre>'


def parse_fragment(source: str, directory: Path, attachments: Attachments) -> list[Tag]:
    """Return the top-level elements of HTML `source`, with their pictures embedded."""
    soup = BeautifulSoup(f"<div>{source}</div>", "html.parser")
    for comment in soup.find_all(string=lambda text: isinstance(text, Comment)):
        comment.extract()
    for link in soup.select("a[href]"):
        if str(link["href"]).startswith((*REMOTE_PREFIXES, "mailto:")):
            link["target"] = "_blank"
        else:
            link.unwrap()  # other notebooks are not beside the page
    for element in soup.select("[src]"):
        embed_source(element, directory, attachments)
    if soup.div is not None:
        soup.div.unwrap()
    nodes = [node for node in soup.contents if str(node).strip()]
    return [node if isinstance(node, Tag) else node.wrap(soup.new_tag("p")) for node in nodes]


def embed_source(element: Tag, directory: Path, attachments: Attachments) -> None:
    """Make the `src` of `element` a data URL. Remote or missing content is replaced by a label."""
    url = str(element["src"])
    if url.startswith("data:"):
        return
    path = directory / unquote(url)
    mime_type = mimetypes.guess_file_type(path)[0] or ""
    if attachment := attachments.get(unquote(url).removeprefix("attachment:")):
        element["src"] = format_data_url(*next(iter(attachment.items())))
    elif mime_type.startswith(("image/", "video/", "audio/")) and os.path.isfile(path):
        element["src"] = format_data_url(mime_type, b64encode(path.read_bytes()).decode())
    else:
        is_remote = url.startswith(REMOTE_PREFIXES)
        attributes: dict[str, Any] = {"href": url, "target": "_blank"} if is_remote else {}
        label = Tag(name="a", attrs=attributes)
        label.string = f"[{element.get('alt') or 'Not included'}: {url}]"
        element.replace_with(label)


def format_data_url(mime_type: str, base64_text: str) -> str:
    return f"data:{mime_type};base64,{''.join(base64_text.split())}"


def extract_text(source: str) -> str:
    """Return HTML `source` as plain text."""
    return BeautifulSoup(f"<p>{source}</p>", "html.parser").get_text().strip()
