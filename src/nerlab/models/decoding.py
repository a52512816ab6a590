"""From a model's scores to entities and their probabilities, for all sentences at once."""

from collections.abc import Iterable
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from nerlab.corpus.flat import FlatText
from nerlab.corpus.schemes import tags_to_entities
from nerlab.corpus.types import Array, Document, Entity, Prediction, sentences_of
from nerlab.errors import InputError
from nerlab.models.marginals import span_probabilities
from nerlab.models.viterbi import viterbi


class Spans(NamedTuple):
    """Entities as parallel arrays; `start` and `end` count a flat text's tokens."""

    start: Array
    end: Array
    label: Array
    confidence: Array

    def only(self, chosen: Array) -> "Spans":
        return Spans(*(column[chosen] for column in self))


def true_spans(documents: list[Document]) -> Spans:
    """The documents' own entities, placed in their flat text."""
    rows, offset = [], 0
    for sentence in sentences_of(documents):
        rows += [(offset + start, offset + end, label) for start, end, label in sentence.entities]
        offset += len(sentence.words)
    start, end, label = np.array(rows, object).reshape(-1, 3).T
    return Spans(start.astype(int), end.astype(int), label, np.ones(len(rows)))


def are_right(start: Array, end: Array, label: Array, truth: Spans) -> Array:
    """Which of these entities are among the true ones."""
    true = set(zip(truth.start.tolist(), truth.end.tolist(), truth.label, strict=True))
    found = zip(start.tolist(), end.tolist(), label, strict=True)
    return np.array([span in true for span in found], bool)


def as_prediction(parts: Iterable[tuple[Spans, FlatText]], sentences: int) -> Prediction:
    """The entities of each sentence, from the spans that were found in each part of a text."""
    found: Prediction = [[] for _ in range(sentences)]
    for spans, text in parts:
        sentence = text.sentence[spans.start]
        origin = np.searchsorted(text.sentence, sentence)
        start, end = (spans.start - origin).tolist(), (spans.end - origin).tolist()
        entities = map(Entity, start, end, spans.label)
        for own, entity in zip(sentence.tolist(), entities, strict=True):
            found[own].append(entity)
    return found


@cache
def joining_pairs(tags: tuple[str, ...]) -> Array:
    """For each tag and next tag: do the two tokens belong to one entity?"""
    return np.array(
        [[tags_to_entities([a, b]) == [Entity(0, 2, a[2:])] for b in tags] for a in tags]
    )


def log_odds(probability: Array) -> Array:
    return np.asarray(np.log(probability + 1e-9) - np.log(np.abs(1 - probability) + 1e-9))


def best_tags(learned: dict[str, Any], scores: Array, bounds: Array) -> Array:
    """Viterbi, once the shapes are known to fit: machine code checks no index."""
    tags, transitions = len(learned["tags"]), learned["transitions"]
    if not transitions.shape == (tags, scores.shape[1]) == (tags, tags):
        raise InputError("this model's weights do not fit its tags")
    return viterbi(scores, transitions, bounds)


class Decoding:
    """A model's best tags for a text, and the entities that they spell."""

    def __init__(self, learned: dict[str, Any], scores: Array, bounds: Array) -> None:
        tags, self.transitions = learned["tags"], learned["transitions"]
        self.scores, self.bounds = scores, bounds
        self.path = path = best_tags(learned, scores, bounds)
        labels = np.array([tag[2:] for tag in tags], object)
        inside = (labels != "")[path]
        joined = np.zeros(len(path) + 1, bool)  # to the token before
        joined[1:-1] = joining_pairs(tuple(tags))[path[:-1], path[1:]]
        joined[self.bounds] = False
        self.start = np.flatnonzero(inside & ~joined[:-1])
        self.end = np.flatnonzero(inside & ~joined[1:]) + 1
        self.label = labels[path[self.start]]

    def spans(self) -> Spans:
        """The entities, with no confidence worked out."""
        return Spans(self.start, self.end, self.label, np.zeros(len(self.start)))

    def log_odds(self, temperature: float) -> Array:
        """Of each entity's tags, with all scores divided by `temperature`."""
        lengths = np.diff(self.bounds)
        needed = np.diff(np.searchsorted(self.start, self.bounds)) > 0  # sentences with an entity
        tokens = np.flatnonzero(np.repeat(needed, lengths))
        start = np.searchsorted(tokens, self.start)
        probability = span_probabilities(
            self.scores.take(tokens, axis=0) / np.float32(temperature),
            self.transitions / temperature,
            np.append(0, lengths[needed].cumsum()),
            self.path[tokens],
            start,
            start + self.end - self.start,
        )
        return log_odds(probability)
