"""Reading labelled data of any form: the one entry point."""

import json
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from nerlab.corpus.formats.base import Corpus, Request
from nerlab.corpus.formats.columns import check_rows, rows_to_corpus, split_rows, take_header
from nerlab.corpus.formats.layout import NAME_THE_COLUMNS, Layout
from nerlab.corpus.formats.spans import read_spans
from nerlab.corpus.formats.tables import csv_delimiter, csv_rows
from nerlab.corpus.formats.token_lists import Records, list_keys, read_token_lists
from nerlab.corpus.types import Document
from nerlab.errors import InputError
from nerlab.files import decode

MAX_FILE_BYTES = 100_000_000  # thirty times CoNLL-2003's training set
JSON_START = re.compile(r'\s*(\[\s*)?\{\s*"[^\n]*"\s*:|\s*\[\s*\]\s*$')
TOKEN_LINE = re.compile(r"^[^\S\n]*+(?!-DOCSTART-|# )\S", re.MULTILINE | re.IGNORECASE)
OTHER_KINDS = {
    rb"PK\x03\x04|\xd0\xcf\x11\xe0": "a zip or a workbook; unpack it, or save the sheet as CSV",
    rb"PAR1|ARROW1|\xff{4}": "Parquet or Arrow; export it as JSON lines, as `Dataset.to_json` does",
    rb"\x1f\x8b|BZh\d": "a compressed file; unpack it",
    rb"x\x9c": "spaCy's binary form; write its texts and entities as JSON lines",
    rb"\s*<(\?xml|!DOCTYPE|html)": "XML or HTML; export it as CoNLL or as JSON lines",
    rb"T\d+\t\S+ \d+ \d+": "brat's annotations; export them as CoNLL",
}


def read_text(path: Path) -> str:
    """Return a file's text, unless the file is too large or of a kind that we do not read."""
    with path.open("rb") as file:
        data = file.read(MAX_FILE_BYTES + 1)  # a pipe has no size to ask for
    if len(data) > MAX_FILE_BYTES:
        raise InputError(f"{path}: larger than the limit of {MAX_FILE_BYTES // 10**6} MB")
    for start, advice in OTHER_KINDS.items():
        if re.match(start, data):
            raise InputError(f"{path}: this looks like {advice}")
    return decode(data).removeprefix("\ufeff").replace("\n\ufeff", "\n")  # joined files have more


def json_values(text: str, request: Request) -> Iterator[tuple[int, Any]]:
    """Give each value of JSON lines, or each item of one JSON list, with its line."""
    decoder, gap, line, counted = json.JSONDecoder(), re.compile(r"[\s,]*"), 1, 0
    is_list = text.lstrip().startswith("[")
    at, end = (text.index("[") + 1, len(text.rstrip()) - 1) if is_list else (0, len(text))
    if is_list and text[end] != "]":
        raise request.fault(text.count("\n", 0, end) + 1, "not valid JSON: the list is cut off")
    while (at := gap.match(text, at).end()) < end:  # type: ignore[union-attr]
        line, counted = line + text.count("\n", counted, at), at
        try:
            value, at = decoder.raw_decode(text, at)
        except json.JSONDecodeError as error:
            raise request.fault(
                error.lineno if is_list else line, f"not valid JSON: {error.msg}"
            ) from None
        except (RecursionError, ValueError):
            raise request.fault(line, "JSON too deep or long for a record") from None
        yield line, value


def read_json(text: str, request: Request) -> Corpus:
    """Read records of tokens or of spans; the first one tells which."""
    records: Records = []
    for line, value in json_values(text, request):
        if not isinstance(value, dict):
            raise request.fault(line, "expected a JSON object with a text and its labels")
        records.append((line, {key.lower(): member for key, member in value.items()}))
    keys = list_keys(records[0][1], request) if records else None
    corpus = read_token_lists(records, keys, request) if keys else read_spans(records, request)
    if not corpus.documents:
        raise InputError(f"{request.path}: the file is empty: it has no labelled text")
    return corpus


def read_with_answers(
    request: Request, paired: bool = False, max_tokens: int | None = None
) -> tuple[Corpus, Corpus | None]:
    """Read a file, and also its last column if that has the same types as the one before it."""
    if len(request.columns) not in (0, 2, 3):
        raise InputError("name two columns, the words' and the tags', and perhaps the sentences'")
    text = read_text(request.path)
    if JSON_START.match(text):
        return read_json(text, request), None
    if max_tokens and next(islice(TOKEN_LINE.finditer(text), max_tokens + 1, None), None):
        raise InputError(f"{request.path}: over the limit of {max_tokens:,} tokens")
    text = text.replace("\ufeff", "")  # invisible; JSON keeps it, since offsets count it
    delimiter = csv_delimiter(text, request)
    rows = csv_rows(text, delimiter, request) if delimiter else split_rows(text)
    layout, tokens = check_rows(rows, take_header(rows, request), request)
    if paired:
        width = len(next(iter(tokens)))
        layout = Layout(layout.word, width - 2, layout.sentence, answer=width - 1)
    corpus = rows_to_corpus(rows, tokens, layout, request)
    if layout.answer is None:
        return corpus, None
    return corpus, rows_to_corpus(rows, tokens, layout._replace(tag=layout.answer), request)


def read_corpus(request: Request, max_tokens: int | None = None) -> Corpus:
    """Read a file that has one set of labels."""
    corpus, answers = read_with_answers(request, max_tokens=max_tokens)
    if answers:
        raise InputError(
            f"{request.path}: its last two columns both hold tags, as nested entities or a "
            f"system's answers do; for the words and the tags to use, {NAME_THE_COLUMNS}"
        )
    return corpus


def read(
    path: str | Path, columns: Sequence[str | int] = (), tag_names: Sequence[str] = ()
) -> list[Document]:
    """Read labelled data in columns, CSV or JSON; the content tells which form it has.

    `columns` names the words, the tags and perhaps the sentences: by number from 1, by heading or
    by JSON key. `tag_names` are what the numeric tags 0, 1, 2 and so on mean.
    """
    names, tags = (
        part.split(",") if isinstance(part, str) else list(map(str, part))
        for part in (columns, tag_names)
    )
    return read_corpus(Request(Path(path).expanduser(), names, tags)).documents


def read_last_labels(request: Request) -> Corpus:
    """Read a file; of two columns of tags, take the last."""
    corpus, last_column = read_with_answers(request)
    return last_column or corpus


def read_conll(path: str | Path) -> list[Document]:
    """Read a file as `read` does, but take the last of two columns of tags."""
    return read_last_labels(Request(Path(path))).documents
