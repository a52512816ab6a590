"""Splitting a CoNLL file into rows, and refusing a faulty one."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import islice, repeat
from pathlib import Path
from sys import intern

from nerlab.errors import InputError
from nerlab.files import decode

MAX_CONLL_BYTES = 100_000_000  # thirty times CoNLL-2003's training set
COLUMN = re.compile(r"[^ \t]+")  # not str.split(), which also cuts at a no-break space
TOKEN_LINE = re.compile(r"^[^\S\n]*+(?!-DOCSTART-)\S", re.MULTILINE | re.IGNORECASE)
ENTITY_TAG = re.compile(r"O|[BIESLU]-\w\S*", re.IGNORECASE)
BARE_TYPE = re.compile(r"[^\W\d]\S+")  # two characters or more: not `O`, `B`, `I` or a typed `0`
Row = tuple[str, ...]  # a line's columns
NEW_DOCUMENT = ("-DOCSTART-",)


def is_token_row(row: Row) -> bool:
    """Tell whether a row is a token, and not the gap between sentences or documents."""
    return bool(row) and row[0].upper() != NEW_DOCUMENT[0]


def conll_rows(path: Path, most_tokens: int | None = None) -> list[Row]:
    """Return a checked row for each line. Most lines recur, and each is split only once."""
    with path.open("rb") as file:
        data = file.read(MAX_CONLL_BYTES + 1)  # a pipe has no size to ask for
    if len(data) > MAX_CONLL_BYTES:
        raise InputError(f"{path}: larger than the limit of {MAX_CONLL_BYTES // 10**6} MB")
    text = decode(data).replace("\ufeff", "")
    if most_tokens and next(islice(TOKEN_LINE.finditer(text), most_tokens, None), None):
        raise InputError(f"{path}: over the limit of {most_tokens:,} tokens")
    lines = text.split("\n")
    # One copy of each distinct string makes a corpus quick to send to a worker.
    split = {line: tuple(map(intern, COLUMN.findall(line))) for line in {*lines} if line.strip()}
    return checked_rows(path, list(map(split.get, lines, repeat(()))))


def checked_rows(path: Path, rows: list[Row]) -> list[Row]:
    """Refuse a faulty row, and give the tags in the last column one spelling."""
    counts, widths = Counter(rows), Counter[int]()
    if not (tokens := list(filter(is_token_row, counts))):
        raise InputError(f"{path}: the file is empty: it has no line with a token")
    for row in tokens:
        widths[len(row)] += counts[row]
    width, tags = max(2, widths.most_common(1)[0][0]), tag_spellings(row[-1] for row in tokens)
    mended: dict[Row, Row] = {(): ()}
    for row in tokens:
        if len(row) != width:
            raise InputError(
                f"{path}, line {rows.index(row) + 1}: expected {width} columns between spaces "
                f"or tabs, with the word first and its tag last, but found {len(row)}"
            )
        if row[-1] not in tags:
            raise InputError(
                f"{path}, line {rows.index(row) + 1}: {row[-1][:40]!r} is not an entity tag; "
                "expected O, or B-, I-, E-, S-, L- or U- and a type, such as B-PER"
            )
        mended[row] = (*row[:-1], tags[row[-1]])
    return list(map(mended.get, rows, repeat(NEW_DOCUMENT)))


def tag_spellings(cells: Iterable[str]) -> dict[str, str]:
    """Map each proper cell to its tag. `b-per` is `B-PER`; a new type stays as first spelt."""
    distinct, tags = dict.fromkeys(cells), {}
    upper = {cell.upper() for cell in distinct}
    bare = "O" in upper and not any(cell[1:2] == "-" for cell in upper)  # IO: `PER` for `I-PER`
    spelling = {label.lower(): label for label in ("PER", "ORG", "LOC", "MISC")}
    for cell in distinct:
        tag = f"I-{cell}" if bare and BARE_TYPE.fullmatch(cell) else cell
        if ENTITY_TAG.fullmatch(tag):
            tags[cell] = tag[:2].upper() + spelling.setdefault(tag[2:].lower(), tag[2:])
    return tags
