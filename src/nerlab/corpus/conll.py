"""Reading CoNLL files."""

import re
from collections import Counter
from itertools import groupby, islice
from pathlib import Path
from sys import intern

from nerlab.corpus.schemes import tags_to_entities
from nerlab.corpus.types import Document, Sentence
from nerlab.errors import InputError
from nerlab.files import decode

MAX_CONLL_BYTES = 100_000_000  # thirty times CoNLL-2003's training set
COLUMN = re.compile(r"[^ \t]+")  # not str.split(), which also cuts at a no-break space
TOKEN_LINE = re.compile(r"^[^\S\n]*+(?!-DOCSTART-)\S", re.MULTILINE | re.IGNORECASE)
ENTITY_TAG = re.compile(r"O|[BIESLU]-\w\S*", re.IGNORECASE)
BARE_TYPE = re.compile(r"[^\W\d]\S+")  # two characters or more: not `O`, `B`, `I` or a typed `0`


def read_conll(path: str | Path) -> list[Document]:
    """Read one token a line: word, POS and chunk tags if there are any, and the entity tag last.

    An empty line ends a sentence, and a `-DOCSTART-` line begins a document.
    """
    return rows_to_documents(conll_rows(Path(path)))


def rows_to_documents(all_rows: list[list[str]]) -> list[Document]:
    """Group a file's rows into sentences and documents."""
    documents: list[Document] = [[]]
    for is_sentence, group in groupby(all_rows, key=is_token_row):
        rows = list(group)
        if is_sentence:
            # One copy of each distinct string makes a corpus quick to send to a worker.
            words, *middle, tags = (tuple(map(intern, cells)) for cells in zip(*rows, strict=True))
            pos, chunks = [*middle, (), ()][:2]
            documents[-1].append(Sentence(words, pos, chunks, tuple(tags_to_entities(tags))))
        elif any(rows):
            documents.append([])
    return [document for document in documents if document]


def is_token_row(row: list[str]) -> bool:
    """Is this row a token, and not the gap between sentences or documents?"""
    return bool(row) and row[0].upper() != "-DOCSTART-"


def token_rows(rows: list[list[str]]) -> list[tuple[int, list[str]]]:
    """The tokens' rows, each with its line number."""
    return [(number, row) for number, row in enumerate(rows, 1) if is_token_row(row)]


def conll_rows(path: Path, most_tokens: int | None = None) -> list[list[str]]:
    """Split a file into rows of columns, and check every token's row."""
    with path.open("rb") as file:
        data = file.read(MAX_CONLL_BYTES + 1)  # a pipe has no size to ask for
    if len(data) > MAX_CONLL_BYTES:
        raise InputError(f"{path}: larger than the limit of {MAX_CONLL_BYTES // 10**6} MB")
    text = decode(data).replace("\ufeff", "")
    if most_tokens and next(islice(TOKEN_LINE.finditer(text), most_tokens, None), None):
        raise InputError(f"{path}: over the limit of {most_tokens:,} tokens")
    lines = text.split("\n")
    return checked_rows(path, [COLUMN.findall(line) if line.strip() else [] for line in lines])


def checked_rows(path: Path, rows: list[list[str]]) -> list[list[str]]:
    """Refuse a faulty row, and give the tags in the last column one spelling."""
    if not (tokens := token_rows(rows)):
        raise InputError(f"{path}: the file is empty: it has no line with a token")
    width = max(2, Counter(len(row) for _, row in tokens).most_common(1)[0][0])
    tags = {row[-1].upper() for _, row in tokens}
    bare = "O" in tags and not any(tag[1:2] == "-" for tag in tags)  # IO, with `PER` for `I-PER`
    # `b-per` is `B-PER`; any other type keeps the spelling that it has first.
    spelling = {label.lower(): label for label in ("PER", "ORG", "LOC", "MISC")}
    for number, row in tokens:
        if len(row) != width:
            raise InputError(
                f"{path}, line {number}: expected {width} columns between spaces or tabs, "
                f"with the word first and its tag last, but found {len(row)}"
            )
        tag = f"I-{row[-1]}" if bare and BARE_TYPE.fullmatch(row[-1]) else row[-1]
        if not ENTITY_TAG.fullmatch(tag):
            raise InputError(
                f"{path}, line {number}: {tag[:40]!r} is not an entity tag; "
                "expected O, or B-, I-, E-, S-, L- or U- and a type, such as B-PER"
            )
        row[-1] = tag[:2].upper() + spelling.setdefault(tag[2:].lower(), tag[2:])
    return rows
