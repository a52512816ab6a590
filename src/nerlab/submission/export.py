"""Exporting a notebook, without running it, as a script and as a page that needs no network."""

import copy
import html
import re
from importlib.resources import files
from typing import Any
from uuid import uuid4

from bs4 import BeautifulSoup, Tag
from latex2mathml.converter import convert
from nbconvert import HTMLExporter, PythonExporter
from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath
from nbformat import NotebookNode
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers.python import PythonLexer

from nerlab.submission.notebooks import PLUMBING

PROGRESS = re.compile(r"(?:\[\d+/\d+\] .*\n)+")
CODE_MARK = re.compile(r"code-[0-9a-f]{32}")


def to_script(notebook: NotebookNode) -> str:
    """The notebook as Python, with its prose as comments."""
    exporter = PythonExporter(exclude_input_prompt=True, optimistic_validation=True)
    return str(exporter.from_notebook_node(notebook)[0])


class MathMlRenderer(IPythonRenderer):
    """Writes formulas as MathML, which browsers draw without fetching MathJax."""

    def formula(self, latex: str, display: str) -> str:
        try:
            return convert(latex, display=display)
        except Exception:  # its errors share no base class; a typing slip must not stop a hand-in
            return f"<code>{html.escape(latex)}</code>"

    def inline_math(self, body: str) -> str:
        return self.formula(body, "inline")

    def block_math(self, body: str) -> str:
        return self.formula(body, "block")


class OfflineExporter(HTMLExporter):
    """The cells as bare HTML."""

    def markdown2html(self, context: Any, source: str) -> str:
        renderer = MathMlRenderer(
            escape=False,
            exclude_anchor_links=True,
            attachments=context.get("cell", {}).get("attachments", {}),
        )
        return str(MarkdownWithMath(renderer=renderer).render(source))

    markdown2html.jinja_pass_arg = HTMLExporter.markdown2html.jinja_pass_arg  # type: ignore[attr-defined]


def fold(page: BeautifulSoup, element: Tag, label: str) -> None:
    """Hide an element behind a line that opens it."""
    element.wrap(page.new_tag("details")).insert(0, page.new_tag("summary", string=label))


def contents(page: BeautifulSoup) -> str:
    """A list of links to the chapters and their sections."""
    links = []
    for number, heading in enumerate(page.select(".text_cell_render h2, .text_cell_render h3")):
        heading["id"] = f"section-{number}"
        text = html.escape(heading.get_text())
        links.append(f'<a class="{heading.name}" href="#section-{number}">{text}</a>')
    return f"<nav><b>Contents</b>{''.join(links)}</nav>"


def to_html(notebook: NotebookNode) -> str:
    """One page: headline results and contents first, and plumbing, progress and logs folded."""
    sources: dict[str, str] = {}

    def set_aside(source: str, **_: Any) -> str:
        """Coloured code is nine tenths of the page's tags, so it goes in after all parsing."""
        sources[mark := f"code-{uuid4().hex}"] = source
        return mark

    def coloured(mark: re.Match[str]) -> str:
        source = sources.get(mark[0])
        return mark[0] if source is None else str(highlight(source, PythonLexer(), HtmlFormatter()))

    exporter = OfflineExporter(  # type: ignore[no-untyped-call]
        template_name="basic",
        exclude_input_prompt=True,
        exclude_output_prompt=True,
        optimistic_validation=True,
        filters={"highlight_code": set_aside},
    )
    page = BeautifulSoup(exporter.from_notebook_node(notebook)[0], "html.parser")
    for code in page.select("div.input"):
        first_line = sources.get(code.get_text().strip(), "").strip().partition("\n")[0]
        if first_line.startswith(PLUMBING):
            fold(page, code, first_line.removeprefix("# @title "))
    for stream in page.select(".output_stream"):
        if "output_stderr" in stream.get_attribute_list("class"):
            fold(page, stream, "Log messages")
        elif PROGRESS.fullmatch(stream.get_text().strip() + "\n"):
            fold(page, stream, "Progress, model by model")

    navigation = contents(page)
    if title := page.find("h1"):
        for table in page.select("div.headline")[:1]:
            title.insert_after(copy.copy(table))
    first_chapter = page.select_one(".text_cell_render h2")
    if first_chapter:
        first_chapter.insert_before(BeautifulSoup(navigation, "html.parser"))
    style = files("nerlab.submission").joinpath("page.css").read_text(encoding="utf-8")
    return (
        '<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{html.escape(title.get_text() if title else 'Notebook')}</title>\n"
        f"<style>\n{HtmlFormatter().get_style_defs('.highlight')}\n{style}</style></head>\n"
        f"<body><main>\n{CODE_MARK.sub(coloured, str(page))}\n</main></body></html>\n"
    )
