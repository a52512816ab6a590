"""Guessing the type of every word and name from the few that the training set has labelled."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.base import clone

from nerlab.corpus.flat import owners
from nerlab.corpus.schemes import entities_to_tags
from nerlab.corpus.types import Array, Sentence
from nerlab.features.keys import Columns, text_keys
from nerlab.features.name_spans import LONGEST_NAME, span_keys
from nerlab.features.word_columns import LEVELS

FOLDS = 5


def labelled_pairs(items: list[str], types: list[str], seen: list[tuple[str, str]]) -> Array:
    """Return the distinct (item, type) pairs that training has seen, as numbers."""
    number = {item: index for index, item in enumerate(items)}
    pairs = {(number[i.lower()], types.index(label)) for i, label in seen if i.lower() in number}
    return np.array(sorted(pairs), int)


def word_labels(sentence: Sentence) -> list[tuple[str, str]]:
    """Return each word with its entity's type, which is empty outside an entity."""
    tags = entities_to_tags(sentence.entities, len(sentence.words))
    return [(word, tag[2:]) for word, tag in zip(sentence.words, tags, strict=True)]


def guess_types(
    classifier: Any, matrix: Callable[[Array], Array], labelled: Array, shape: tuple[int, int]
) -> Array:
    """Return probabilities (items, types), learnt from `labelled` pairs of item and type.

    No item is judged by a classifier that saw its label. Otherwise the guesses would be perfect
    on the training set, and the CRF would learn to trust them far too much.
    """
    items, types = labelled.reshape(-1, 2).T
    probabilities = np.full(shape, 1e-6, np.float32)
    for fold in range(FOLDS):
        others, own = items % FOLDS != fold, np.arange(fold, shape[0], FOLDS)
        if len(set(types[others])) > 1 and len(own):
            with warnings.catch_warnings(action="ignore"):  # stopping early is intended
                fitted = clone(classifier).fit(matrix(items[others]), types[others])
            probabilities[np.ix_(own, fitted.classes_)] += fitted.predict_proba(matrix(own))
    return probabilities


def as_category(weights: Array, doubt: float = 0.0) -> Array:
    """Encode each row's leading type and how clearly it leads as one number; 0 if it is empty."""
    total = weights.sum(axis=1)
    sureness = np.digitize(weights.max(axis=1) / np.maximum(total + doubt, 1e-9), [0.5, 0.7, 0.9])
    return np.where(total > 0, 1 + LEVELS * weights.argmax(axis=1) + sureness, 0)


def name_keys(names: list[list[str]]) -> Array:
    """Return the keys under which `name_columns` looks for these names."""
    lengths = np.array(list(map(len, names)), int)
    start = lengths.cumsum() - lengths
    end = start + np.minimum(lengths, LONGEST_NAME + 1)  # so a longer name never matches
    return span_keys(text_keys(word for name in names for word in name), start, end)


def types_in_names(words: list[str], names: list[list[str]], weights: Array) -> Columns:
    """Return the types of the names that a word is part of: `Wang` begins many persons."""
    number = {word: index for index, word in enumerate(words)}
    word = np.array([number.get(part, -1) for name in names for part in name], int)
    name = owners(list(map(len, names)))
    first, last = np.diff(name, prepend=-1) != 0, np.diff(name, append=-1) != 0
    roles = {"in_names": word >= 0, "early_in_names": ~last, "late_in_names": last & ~first}
    columns = {}
    for role, chosen in roles.items():
        votes = np.zeros((len(words) + 1, weights.shape[1]), np.float32)
        np.add.at(votes, word[chosen], weights[name[chosen]])
        columns[role] = as_category(votes[:-1], doubt=1)
    return columns
