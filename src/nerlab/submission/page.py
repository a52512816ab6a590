"""Exporting a notebook, without running it, as one page that needs no network."""

import html
import re
from base64 import b64encode
from importlib.resources import files

from bs4 import BeautifulSoup
from nbconvert.filters import strip_ansi
from nbformat import NotebookNode
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers.python import PythonLexer

from nerlab.assignment.run_record import RECORD_START
from nerlab.errors import InputError
from nerlab.submission.markdown import markdown_html
from nerlab.submission.notebooks import PLUMBING, cell_name

PROGRESS = re.compile(r"(?:\[\d+/\d+\] .*\n)+")
ACTIVE_TAGS = "script, iframe, object, embed, link, meta, base, plaintext"
HEADING = re.compile(r"<h([123])>(.*?)</h\1>")


def folded(content: str, label: str) -> str:
    """Hide some HTML behind a line that opens it."""
    return f"<details><summary>{html.escape(label)}</summary>{content}</details>"


def preformatted(text: str) -> str:
    """Return text that a cell printed. A table that is drawn with lines must not be wrapped."""
    style = "drawing" if "─" in text else "output_text"
    return f'<div class="{style}"><pre>{html.escape(strip_ansi(text))}</pre></div>'


def inert(markup: str) -> str:
    """Return an output's HTML with every tag closed, and without anything that runs or loads."""
    fragment = BeautifulSoup(f"<div>{markup}</div>", "html.parser")
    for tag in fragment.select(ACTIVE_TAGS):
        tag.decompose()
    for tag in fragment.find_all(True):
        tag.attrs = {name: value for name, value in tag.attrs.items() if not name.startswith("on")}
    return str(fragment)


def output_html(output: NotebookNode) -> str:
    """Return the best form of one output that needs no script; logs and progress are folded."""
    if output.output_type == "stream":
        text = preformatted(output.text)
        if output.name == "stderr" or output.text.startswith(RECORD_START):
            return folded(text, "Log messages")
        return folded(text, "Progress, model by model") if PROGRESS.fullmatch(output.text) else text
    if output.output_type == "error":
        return preformatted("\n".join(output.traceback))
    data, plain = output.data, output.data.get("text/plain", "")
    if "text/html" in data:
        return inert(data["text/html"])
    for kind in ("image/png", "image/jpeg", "image/gif", "image/svg+xml"):
        if kind in data:
            encoded = b64encode(data[kind].encode()).decode() if "svg" in kind else data[kind]
            alt = html.escape(str(output.metadata.get(kind, {}).get("alt") or plain))
            return f'<img alt="{alt}" src="data:{kind};base64,{html.escape(encoded)}">'
    if markdown := data.get("text/markdown") or data.get("text/latex"):
        return markdown_html(markdown)
    return preformatted(plain) if plain else ""


def cell_html(cell: NotebookNode) -> str:
    """Return one cell with its outputs; the code of a plumbing cell is folded."""
    if cell.cell_type == "markdown":
        body = markdown_html(cell.source, cell.get("attachments"))
    elif cell.cell_type == "code":
        body = highlight(cell.source, PythonLexer(), HtmlFormatter())
        if cell.source.startswith(PLUMBING):
            body = folded(body, cell.source.partition("\n")[0].removeprefix("# @title "))
        body += "".join(f'<div class="output">{output_html(out)}</div>' for out in cell.outputs)
    else:
        body = preformatted(cell.source)
    return f'<section class="{cell.cell_type}">{body}</section>\n'


def with_contents(body: str) -> tuple[str, str]:
    """Give the headings Jupyter's ids and add the contents; return the body and its title."""
    headings: dict[str, tuple[str, str]] = {}

    def anchored(heading: re.Match[str]) -> str:
        text = html.escape(BeautifulSoup(heading[0], "html.parser").get_text())
        anchor = text.replace(" ", "-")
        anchor += f"-{len(headings)}" if anchor in headings else ""
        headings[anchor] = heading[1], text
        return f'<h{heading[1]} id="{anchor}">{heading[2]}</h{heading[1]}>'

    body = HEADING.sub(anchored, body)
    links = [
        f'<a class="h{n}" href="#{a}">{text}</a>' for a, (n, text) in headings.items() if n > "1"
    ]
    front = f"<nav><b>Contents</b>{''.join(links)}</nav>"
    report = body.partition('<h2 id="My-Report">')[2]
    if headline := re.search(r'<div class="results">.*?</table></div>', report, re.DOTALL):
        front += headline[0].replace("results", "headline", 1)
    before, title_end, after = body.partition("</h1>")
    title = next((text for level, text in headings.values() if level == "1"), "Notebook")
    return (before + title_end + front + after if title_end else front + body), title


def check_page(page: str, notebook: NotebookNode) -> None:
    """Read the page back, and refuse it unless every cell is there, with all of its code."""
    sections = BeautifulSoup(page, "html.parser").select("main > section")
    for index, cell in enumerate(notebook.cells):
        text = "".join(sections[index].get_text().split()) if index < len(sections) else None
        if (
            text is None
            or cell.cell_type != "markdown"
            and "".join(cell.source.split()) not in text
        ):
            raise InputError(f"the HTML would lose {cell_name(notebook, cell)}")


def to_html(notebook: NotebookNode) -> str:
    """Return the page, with the contents and the headline results first."""
    body, title = with_contents("".join(map(cell_html, notebook.cells)))
    style = files("nerlab.submission").joinpath("page.css").read_text(encoding="utf-8")
    page = (
        '<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{title}</title>\n"
        f"<style>\n{HtmlFormatter().get_style_defs('.highlight')}\n{style}</style></head>\n"
        f"<body><main>\n{body}</main></body></html>\n"
    )
    check_page(page, notebook)
    return page
