"""Guessing the type of every word and name from the few that the training set has labelled."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.base import clone

from nerlab.corpus.schemes import entities_to_tags
from nerlab.corpus.types import Array, Sentence
from nerlab.features.word_columns import LEVELS

FOLDS = 5


def labelled_pairs(items: list[str], types: list[str], seen: list[tuple[str, str]]) -> Array:
    """The distinct (item, type) pairs that training has seen, as numbers."""
    number = {item: index for index, item in enumerate(items)}
    pairs = {(number[i.lower()], types.index(label)) for i, label in seen if i.lower() in number}
    return np.array(sorted(pairs), int)


def word_labels(sentence: Sentence) -> list[tuple[str, str]]:
    """Each word with its entity's type, which is empty outside an entity."""
    tags = entities_to_tags(sentence.entities, len(sentence.words))
    return [(word, tag[2:]) for word, tag in zip(sentence.words, tags, strict=True)]


def guess_types(
    classifier: Any, clues: Callable[[Array], Array], labelled: Array, shape: tuple[int, int]
) -> Array:
    """The probabilities (items, types), learnt from `labelled` pairs of an item and a type.

    No item is judged by a classifier that saw its label. Otherwise the guesses would be perfect
    on the training set, and the CRF would learn to trust them far too much.
    """
    items, types = labelled.reshape(-1, 2).T
    probabilities = np.full(shape, 1e-6, np.float32)
    for fold in range(FOLDS):
        others, own = items % FOLDS != fold, np.arange(fold, shape[0], FOLDS)
        if len(set(types[others])) > 1 and len(own):
            with warnings.catch_warnings(action="ignore"):  # stopping early is intended
                fitted = clone(classifier).fit(clues(items[others]), types[others])
            probabilities[np.ix_(own, fitted.classes_)] += fitted.predict_proba(clues(own))
    return probabilities


def as_category(weights: Array, doubt: float = 0.0) -> Array:
    """Each row's leading type and how clearly it leads, as one number; 0 for an empty row."""
    total = weights.sum(axis=1)
    sureness = np.digitize(weights.max(axis=1) / np.maximum(total + doubt, 1e-9), [0.5, 0.7, 0.9])
    return np.where(total > 0, 1 + LEVELS * weights.argmax(axis=1) + sureness, 0)
