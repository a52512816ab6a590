"""Reading Wikipedia pages in the forms that people have them in."""

import html
import json
import re
from collections.abc import Iterator
from importlib.resources.abc import Traversable
from itertools import chain
from typing import NamedTuple

from bs4 import BeautifulSoup

from nerlab.errors import InputError
from nerlab.resources.page_files import MAX_PAGE_BYTES, numbered_lines

Lines = Iterator[tuple[int, str]]


class Page(NamedTuple):
    """An article: its title, and its text with the links still in it."""

    title: str
    text: str


def read_pages(file: Traversable) -> Iterator[Page]:
    """Stream the pages of one file; its first line tells which form it has."""
    lines = numbered_lines(file)
    if (first := next(lines, None)) is None:
        return
    number, opening = first
    lines = chain([first], lines)
    if opening.startswith(("{", "[")):
        pages = json_pages(file, lines)
    elif re.match(r"<doc\b", opening, re.IGNORECASE):
        pages = doc_pages(file, lines)
    elif opening.startswith("<"):
        pages = html_pages(file, lines)
    else:
        raise InputError(f"{file}, line {number}: expected a page as JSON, <doc> or HTML")
    for title, text in pages:
        if text.strip() not in ("", title):  # else it is how WikiExtractor writes a redirect
            yield Page(title, text.replace("&lt;", "<").replace("&gt;", ">"))  # it escapes links


def whole_text(file: Traversable, lines: Lines) -> str:
    """Return the rest of a file as one string, with every line still at its own number."""
    parts, size, previous = [], 0, 1
    for number, line in lines:
        parts.append("\n" * (number - previous) + line)
        size, previous = size + len(line), number
        if size > MAX_PAGE_BYTES:
            raise InputError(f"{file}: over {MAX_PAGE_BYTES // 10**6} MB; save one page a line")
    return "".join(parts)


def json_pages(file: Traversable, lines: Lines) -> Iterator[Page]:
    """Read JSON objects with a `title` and a `text`: one a line, or spread over the file."""
    for index, (number, line) in enumerate(lines):
        spread = index == 0 and not line.endswith(("}", "]"))
        source = whole_text(file, chain([(number, line)], lines)) if spread else line
        try:
            parsed = json.loads(source)
        except json.JSONDecodeError as error:
            where = error.lineno if spread else number
            raise InputError(f"{file}, line {where}: not valid JSON: {error.msg}") from None
        except (RecursionError, ValueError):
            raise InputError(f"{file}, line {number}: JSON too deep or long for a page") from None
        for record in parsed if isinstance(parsed, list) else [parsed]:
            fields = {k.lower(): v for k, v in record.items()} if isinstance(record, dict) else {}
            title, text = fields.get("title"), fields.get("text")
            if not (isinstance(title, str) and isinstance(text, str)):
                raise InputError(f'{file}, line {number}: a page needs a "title" and a "text"')
            yield Page(title, text)


def doc_pages(file: Traversable, lines: Lines) -> Iterator[Page]:
    """Read the pages between `<doc title="...">` and `</doc>`, which only looks like XML."""
    for number, opening in lines:
        tag = opening[: opening.rfind(">", 0, 5000) + 1]
        header = re.match(r"""<doc\b[^>]*?\stitle=(["'])(.*?)\1(?:\s+\w+=.*?)?>""", tag, re.I)
        if not header:
            raise InputError(f'{file}, line {number}: expected <doc ... title="...">')
        body = [opening[header.end() :]]
        while body[-1][-6:].lower() != "</doc>":
            _, line = next(lines, (0, ""))
            if not line or line[:5].lower() == "<doc ":
                raise InputError(f"{file}, line {number}: this <doc> is never closed")
            body.append(line)
        yield Page(header[2], "\n".join(body)[:-6].replace("\xa0", " "))


def html_pages(file: Traversable, lines: Lines) -> Iterator[Page]:
    """Read one web page. BeautifulSoup rewrites its links in WikiExtractor's plain form."""
    soup = BeautifulSoup(whole_text(file, lines), "html.parser")
    heading = soup.find(id="firstHeading") or soup.find("title") or soup.find("h1")
    title = re.sub(r" [-–] Wikipedia\b.*", "", heading.get_text()) if heading else ""
    article = soup.select_one("#mw-content-text") or soup  # leaves out the site's menus
    for link in article.select("a[href]"):
        target = re.sub(r"^((https?:)?//en\.wikipedia\.org)?/wiki/|^\./", "", str(link["href"]))
        anchor = html.escape(link.get_text().replace("\n", " "))
        link.replace_with(f'<a href="{html.escape(target)}">{anchor}</a>')
    yield Page(title, article.get_text())
