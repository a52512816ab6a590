"""Typing mentions with supervision: logistic regression on all that is known of them."""

from typing import Any, NamedTuple

import numpy as np

from nerlab.corpus.types import Array
from nerlab.features.keys import Table, find_rows
from nerlab.features.strong import listed_templates
from nerlab.features.templates import ABSENT
from nerlab.tweets.mentions import Mentions, row_sums
from nerlab.tweets.topics import softmax, topic_probabilities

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


class Clues(NamedTuple):
    """A row of numbers for each mention; and attributes, as pairs of a mention and a key."""

    numbers: Array
    owner: Array
    keys: Array


def mean_vectors(mentions: Mentions, pairs: tuple[Array, Array], vectors: Table) -> Array:
    """The direction of the sum of some words' vectors."""
    owner, token = pairs
    rows = find_rows(vectors["keys"], mentions.evidence.read("bare", "")[token])
    total = mentions.total(owner, vectors["vectors"][rows].astype(np.float32))
    return np.asarray(total / (np.linalg.norm(total, axis=1, keepdims=True) + 1e-6))


def gather_clues(mentions: Mentions, vectors: Table, topics: dict[str, Any] | None) -> Clues:
    evidence, (owner, token), each = mentions.evidence, mentions.inside, np.arange(len(mentions))
    length = (mentions.end - mentions.start)[:, None]
    numbers = [
        1.5 * mean_vectors(mentions, mentions.inside, vectors),
        3 * mean_vectors(mentions, mentions.window, vectors),
        mentions.listed / np.sqrt(mentions.listed.sum(axis=1, keepdims=True).clip(1)),
        mentions.total(owner, evidence.news_types[token]) / length,
        (length.clip(1, 4) == [1, 2, 3, 4]) / 2,
        *([topic_probabilities(topics, mentions)] if topics else []),
    ]
    places = [(EACH_WORD, owner, token), (FIRST_WORD, each, mentions.start)]
    places += [(LAST_WORD, each, mentions.end - 1)]
    pairs = [(o, evidence.keys(t)[tokens]) for templates, o, tokens in places for t in templates]
    owner, keys = map(np.concatenate, zip(*pairs, strict=True))
    return Clues(np.hstack(numbers), owner[keys != ABSENT], keys[keys != ABSENT])


def fit_classifier(clues: Clues, truth: Array, chosen: Array, labels: list[str]) -> dict[str, Any]:
    """Learn from the `chosen` mentions. A label that none of them has is never given."""
    from scipy import sparse
    from sklearn.linear_model import LogisticRegression

    keys, column = np.unique(clues.keys, return_inverse=True)
    values = np.full(len(column), ATTRIBUTE_VALUE)
    attributes = sparse.csr_array((values, (clues.owner, column)), (len(truth), len(keys)))
    inputs = sparse.hstack([clues.numbers, attributes], format="csr")[chosen]
    weights = np.zeros((inputs.shape[1] + 1, len(labels)))  # with a last row for unknown keys
    bias = np.where(np.isin(labels, truth[chosen]), 0.0, -100.0)
    if len(set(truth[chosen])) > 1:
        model = LogisticRegression(C=1 / PENALTY, max_iter=300).fit(inputs, truth[chosen])
        # With two labels scikit-learn has weights for the second alone.
        columns = np.searchsorted(labels, model.classes_)[-len(model.coef_) :]
        weights[:-1, columns], bias[columns] = model.coef_.T, model.intercept_
    numbers, attributes = np.split(weights.astype(np.float32), [clues.numbers.shape[1]])
    return {
        "labels": labels,
        "bias": bias,
        "numbers": numbers,
        "keys": keys,
        "attributes": attributes * ATTRIBUTE_VALUE,
    }


def type_probabilities(learned: dict[str, Any], clues: Clues) -> Array:
    scores = clues.numbers @ learned["numbers"] + learned["bias"]
    weights = learned["attributes"][find_rows(learned["keys"], clues.keys)]
    return softmax(scores + row_sums(clues.owner, weights, len(scores)))
