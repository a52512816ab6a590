"""Entities as parallel arrays over a flat text."""

from collections.abc import Container, Iterable
from typing import NamedTuple

import numpy as np

from nerlab.corpus.flat import FlatText
from nerlab.corpus.types import Array, Document, Entity, Prediction, sentences_of


class Spans(NamedTuple):
    """Entities as parallel arrays; `start` and `end` count a flat text's tokens."""

    start: Array
    end: Array
    label: Array
    confidence: Array

    def only(self, chosen: Array) -> "Spans":
        """Keep the spans that a mask or a list of indices chooses."""
        return Spans(*(column[chosen] for column in self))

    def overruled_by(self, others: "Spans") -> "Spans":
        """Add other spans in place of those that they overlap. Both are in order."""
        before, after = (
            others.start.searchsorted(self.end),
            others.end.searchsorted(self.start, "right"),
        )
        joined = Spans(*map(np.concatenate, zip(self.only(before <= after), others, strict=True)))
        return joined.only(np.argsort(joined.start))

    def of_types(self, types: Container[str]) -> "Spans":
        """Keep the spans whose type is among these."""
        kept = [label in types for label in self.label.tolist()]
        return self if all(kept) else self.only(np.array(kept))


def true_spans(documents: list[Document]) -> Spans:
    """Return the documents' own entities, placed in their flat text."""
    rows, offset = [], 0
    for sentence in sentences_of(documents):
        rows += [(offset + start, offset + end, label) for start, end, label in sentence.entities]
        offset += len(sentence.words)
    start, end, label = np.array(rows, object).reshape(-1, 3).T
    return Spans(start.astype(int), end.astype(int), label, np.ones(len(rows)))


def are_right(start: Array, end: Array, label: Array, truth: Spans) -> Array:
    """Flag those of these entities that are among the true ones."""
    true = set(zip(truth.start.tolist(), truth.end.tolist(), truth.label, strict=True))
    found = zip(start.tolist(), end.tolist(), label, strict=True)
    return np.array([span in true for span in found], bool)


def as_prediction(parts: Iterable[tuple[Spans, FlatText]], sentences: int) -> Prediction:
    """Return the entities of each sentence, from the spans found in each part of a text."""
    found: Prediction = [[] for _ in range(sentences)]
    for spans, text in parts:
        sentence = text.sentence[spans.start]
        origin = np.searchsorted(text.sentence, sentence)
        start, end = (spans.start - origin).tolist(), (spans.end - origin).tolist()
        entities = map(Entity, start, end, spans.label)
        for own, entity in zip(sentence.tolist(), entities, strict=True):
            found[own].append(entity)
    return found
