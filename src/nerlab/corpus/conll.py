"""Reading CoNLL files."""

from itertools import groupby
from pathlib import Path

from nerlab.corpus.conll_rows import NEW_DOCUMENT, Row, conll_rows
from nerlab.corpus.schemes import tags_to_entities
from nerlab.corpus.types import Document, Sentence


def read_conll(path: str | Path) -> list[Document]:
    """Read one token a line: word, POS and chunk tags if there are any, and the entity tag last.

    An empty line ends a sentence, and a `-DOCSTART-` line begins a document.
    """
    return rows_to_documents(conll_rows(Path(path)))


def rows_to_documents(rows: list[Row]) -> list[Document]:
    """Group checked rows into sentences and documents."""
    documents: list[Document] = [[]]
    for width, group in groupby(rows, key=len):
        if width > len(NEW_DOCUMENT):
            words, *middle, tags = zip(*group, strict=True)
            pos, chunks = [*middle, (), ()][:2]
            documents[-1].append(Sentence(words, pos, chunks, tuple(tags_to_entities(tags))))
        elif width:
            documents.append([])
    return [document for document in documents if document]
