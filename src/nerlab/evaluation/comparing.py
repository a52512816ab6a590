"""Reading a system's answers beside the truth: from two files, or from conlleval's one."""

from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path

from nerlab.corpus.conll import rows_to_documents
from nerlab.corpus.conll_rows import Row, checked_rows, conll_rows, is_token_row
from nerlab.corpus.types import Document, Entity, Prediction, sentences_of
from nerlab.errors import InputError

Rows = list[Row]


def token_lines(rows: Rows) -> Iterator[tuple[int, str]]:
    """Describe each token and each end of a sentence, with its line."""
    for line, (row, following) in enumerate(zip(rows, [*rows[1:], ()], strict=True), 1):
        if is_token_row(row):
            yield line, repr(row[0])
            if not is_token_row(following):
                yield line + 1, "the end of a sentence"


def aligned_documents(
    gold: Path, gold_rows: Rows, gold_documents: list[Document], other: Path
) -> list[Document]:
    """Read a file that must have the same tokens and sentences as the gold one."""
    documents = rows_to_documents(rows := conll_rows(other))
    words, gold_words = ([s.words for s in sentences_of(d)] for d in (documents, gold_documents))
    if words == gold_words:
        return documents
    pairs = zip_longest(token_lines(gold_rows), token_lines(rows), fillvalue=(0, "no more tokens"))
    first = next(pair for pair in pairs if pair[0][1] != pair[1][1])
    places = (
        f"{path}{f', line {line}' if line else ''} has {what}"
        for path, (line, what) in zip((gold, other), first, strict=True)
    )
    raise InputError(f"the files differ in tokens: {', but '.join(places)}")


def answers(documents: list[Document]) -> Prediction:
    """Return the documents' own entities, as if a model had found them."""
    return [list(sentence.entities) for sentence in sentences_of(documents)]


def respelt(found: Prediction, documents: list[Document]) -> Prediction:
    """Give the types the letter case that they have in the documents."""
    spelling = {e.label.lower(): e.label for s in sentences_of(documents) for e in s.entities}
    return [[Entity(*e[:2], spelling.get(e.label.lower(), e.label)) for e in es] for es in found]


def types_in(tokens: Rows, column: int) -> set[str]:
    """Return the types that a column's tags name, in lower case."""
    cells = {row[column].lower() for row in tokens} - {"o"}
    return {cell[2:] if cell[1:2] == "-" else cell for cell in cells}


def paired_gold(path: Path, rows: Rows, insist: bool) -> Rows | None:
    """Return the rows up to the truth, if they are in conlleval's form: truth, then answer.

    A chunk column looks the same, but shares no type with the entity column after it.
    """
    tokens = list(filter(is_token_row, {*rows}))
    predicted, is_wide = types_in(tokens, -1), len(tokens[0]) > 2
    if insist or is_wide and predicted & types_in(tokens, -2):
        return checked_rows(path, [row[:-1] if is_token_row(row) else row for row in rows])
    if is_wide and not predicted:
        raise InputError(
            f"{path}: the last column has no entities; if those are a system's answers, "
            "and the truth is the column before, pass --paired"
        )
    return None
