"""Typing mentions with supervision: logistic regression on all that is known of them."""

from typing import NamedTuple

import numpy as np

from nerlab.corpus.types import Array
from nerlab.features.keys import Table, find_rows
from nerlab.features.template_sets import listed_templates
from nerlab.features.templates import ABSENT
from nerlab.models.tweets.features import Mentions, row_sums
from nerlab.models.tweets.topics import Topics, softmax, topic_probabilities

EACH_WORD = listed_templates("""
    word, short, suffix3, brown, brown8, brown12, glove64, glove256, glove1024, wiki256, wiki1024,
    guess_if_name, in_names, personal, any_type any_place, bare_guess""")
FIRST_WORD = listed_templates(
    "word@-1, word@-2, brown@-1, brown8@-1, personal case, early_in_names"
)
LAST_WORD = listed_templates(
    "word@+1, brown@+1, brown8@+1, word case, glove256 case, late_in_names"
)
ATTRIBUTE_VALUE = 0.4  # the rare attributes are trusted less than the numbers
PENALTY = 2.0


class FeatureMatrix(NamedTuple):
    """A row of numbers for each mention; and attributes, as pairs of a mention and a key."""

    numbers: Array
    owner: Array
    keys: Array


class TypeClassifier(NamedTuple):
    """A logistic regression's weights: (numbers, labels), and (keys + 1, labels) for attributes."""

    labels: list[str]
    bias: Array
    numbers: Array
    keys: Array
    attributes: Array

    def probabilities(self, matrix: FeatureMatrix) -> Array:
        """Return each type's probability, of shape (mentions, labels)."""
        scores = matrix.numbers @ self.numbers + self.bias
        weights = self.attributes[find_rows(self.keys, matrix.keys)]
        return softmax(scores + row_sums(matrix.owner, weights, len(scores)))


def mean_vectors(mentions: Mentions, pairs: tuple[Array, Array], vectors: Table) -> Array:
    """Return the direction of the sum of some words' vectors."""
    owner, token = pairs
    rows = find_rows(vectors["keys"], mentions.features.read("bare", "")[token])
    total = mentions.total(owner, vectors["vectors"][rows].astype(np.float32))
    return np.asarray(total / (np.linalg.norm(total, axis=1, keepdims=True) + 1e-6))


def mention_features(mentions: Mentions, vectors: Table, topics: Topics | None) -> FeatureMatrix:
    """Gather each mention's vectors, Freebase types, topics and sparse attributes."""
    features, (owner, token), each = mentions.features, mentions.inside, np.arange(len(mentions))
    length = (mentions.end - mentions.start)[:, None]
    numbers = [
        1.5 * mean_vectors(mentions, mentions.inside, vectors),
        3 * mean_vectors(mentions, mentions.window, vectors),
        mentions.listed / np.sqrt(mentions.listed.sum(axis=1, keepdims=True).clip(1)),
        mentions.total(owner, features.news_types[token]) / length,
        (length.clip(1, 4) == [1, 2, 3, 4]) / 2,
        *([topic_probabilities(topics, mentions)] if topics else []),
    ]
    positions = [(EACH_WORD, owner, token), (FIRST_WORD, each, mentions.start)]
    positions += [(LAST_WORD, each, mentions.end - 1)]
    pairs = [(o, features.keys(t)[tokens]) for templates, o, tokens in positions for t in templates]
    owner, keys = map(np.concatenate, zip(*pairs, strict=True))
    return FeatureMatrix(np.hstack(numbers), owner[keys != ABSENT], keys[keys != ABSENT])


def fit_classifier(
    matrix: FeatureMatrix, truth: Array, chosen: Array, labels: list[str]
) -> TypeClassifier:
    """Learn from the `chosen` mentions. A label that none of them has is never given."""
    from scipy import sparse
    from sklearn.linear_model import LogisticRegression

    keys, column = np.unique(matrix.keys, return_inverse=True)
    values = np.full(len(column), ATTRIBUTE_VALUE)
    attributes = sparse.csr_array((values, (matrix.owner, column)), (len(truth), len(keys)))
    inputs = sparse.hstack([matrix.numbers, attributes], format="csr")[chosen]
    weights = np.zeros((inputs.shape[1] + 1, len(labels)))  # with a last row for unknown keys
    bias = np.where(np.isin(labels, truth[chosen]), 0.0, -100.0)
    if len(set(truth[chosen])) > 1:
        model = LogisticRegression(C=1 / PENALTY, max_iter=300).fit(inputs, truth[chosen])
        # With two labels scikit-learn has weights for the second alone.
        columns = np.searchsorted(labels, model.classes_)[-len(model.coef_) :]
        weights[:-1, columns], bias[columns] = model.coef_.T, model.intercept_
    numbers, attributes = np.split(weights.astype(np.float32), [matrix.numbers.shape[1]])
    return TypeClassifier(labels, bias, numbers, keys, attributes * ATTRIBUTE_VALUE)
