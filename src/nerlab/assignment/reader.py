"""Reading CoNLL-2003's four columns."""

import re
from pathlib import Path

from nerlab.corpus.schemes import tags_to_entities
from nerlab.corpus.types import Document, Sentence, sentences_of
from nerlab.errors import InputError
from nerlab.files import decode


def read_split(path: Path) -> list[Document]:
    """Read one token a line. An empty line ends a sentence, and `-DOCSTART-` begins a document."""
    documents: list[Document] = [[]]
    rows: list[list[str]] = []  # of the sentence that is being read
    lines = decode(path.read_bytes()).replace("\ufeff", "").split("\n")
    for number, line in enumerate([*lines, ""], start=1):
        row = re.findall(r"[^ \t]+", line.strip())  # str.split() would cut at a no-break space
        starts_document = line.strip().upper().startswith("-DOCSTART-")
        if row and not starts_document:
            tag = re.sub(r"^(?=PER|ORG|LOC|MISC)", "I-", row[-1].upper())  # `PER` means `I-PER`
            if len(row) != 4 or not re.fullmatch(r"O|[BIESLU]-\w+", tag):
                expected = "a word, a POS tag, a chunk tag and an entity tag such as B-PER or O"
                raise InputError(f"{path}, line {number}: expected {expected}, not {line[:60]!r}")
            rows.append([*row[:3], tag])
        elif rows:
            words, pos, chunks, tags = zip(*rows, strict=True)
            documents[-1].append(Sentence(words, pos, chunks, tuple(tags_to_entities(tags))))
            rows = []
        if starts_document:
            documents.append([])
    if not any(sentence.entities for sentence in sentences_of(documents)):
        raise InputError(f"{path}: the file has no entities")
    return [document for document in documents if document]
