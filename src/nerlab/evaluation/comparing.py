"""Setting a system's answers beside the truth: the same tokens, and the same types."""

from collections.abc import Iterator, Mapping
from itertools import zip_longest
from pathlib import Path

from nerlab.corpus.formats.base import Corpus
from nerlab.corpus.types import Document, Entity, Prediction, sentences_of
from nerlab.errors import InputError


def token_lines(corpus: Corpus) -> Iterator[tuple[int, str]]:
    """Describe each token and each end of a sentence, with its line."""
    for first_line, sentence in zip(corpus.lines, sentences_of(corpus.documents), strict=True):
        for index, what in enumerate([*map(repr, sentence.words), "the end of a sentence"]):
            yield first_line + index * corpus.line_per_token, what


def check_same_tokens(corpora: tuple[Corpus, Corpus], paths: tuple[Path, Path]) -> None:
    """Refuse two files whose tokens or sentences differ, and say where they first do."""
    words, other_words = ([s.words for s in sentences_of(c.documents)] for c in corpora)
    if words != other_words:
        pairs = zip_longest(*map(token_lines, corpora), fillvalue=(0, "no more tokens"))
        first = next(pair for pair in pairs if pair[0][1] != pair[1][1])
        sides = (
            f"{path}{f', line {line}' if line else ''} has {what}"
            for path, (line, what) in zip(paths, first, strict=True)
        )
        raise InputError(f"the files differ in tokens: {', but '.join(sides)}")


def answers(documents: list[Document]) -> Prediction:
    """Return the documents' own entities, as if a model had found them."""
    return [list(sentence.entities) for sentence in sentences_of(documents)]


def with_answers(documents: list[Document], found: Prediction) -> list[Document]:
    """Return the documents with other entities in place of their own."""
    entities = iter(found)
    return [[s._replace(entities=tuple(next(entities))) for s in d] for d in documents]


def retyped(found: Prediction, new_types: Mapping[str, str]) -> Prediction:
    """Rename the types whose lower-case form is a key. Those that become `O` are dropped."""
    renamed = (
        [Entity(*e[:2], new_types.get(e.label.lower(), e.label)) for e in es] for es in found
    )
    return [[entity for entity in entities if entity.label != "O"] for entities in renamed]


def respelt(found: Prediction, documents: list[Document]) -> Prediction:
    """Give the types the letter case that they have in the documents."""
    labels = {entity.label for sentence in sentences_of(documents) for entity in sentence.entities}
    return retyped(found, {label.lower(): label for label in sorted(labels)})
