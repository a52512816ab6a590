"""Training a CRF by stochastic gradient descent.

For a small batch of sentences, forward-backward gives each tag's probability at each token. That
probability less the truth is the gradient for the token's attributes, and AdaGrad steps against it.
Three things are added that CRFsuite lacks. Training can go on from another model's scores. Wrong
tags get a margin (softmax-margin training), which is wider for `O`, so that a missed entity counts
as worse than a false one. And attributes are dropped out, so that none is trusted too far.

For a small corpus there are two more: real-valued features, and weights that tags share.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

from nerlab.compiling import compiled_after
from nerlab.corpus.flat import ranges
from nerlab.corpus.types import Array
from nerlab.decoding.decoding import Chain
from nerlab.decoding.forward_backward import tag_probabilities
from nerlab.features.templates import ABSENT
from nerlab.models.crf.weights import CrfWeights, pack_weights
from nerlab.models.embedding_sum import embedding_sum
from nerlab.threads import one_blas_thread

BATCH_TOKENS = 200
DENSE_DROPOUT = 0.2
LEAST_UPDATES = 400  # a small corpus gets smaller batches
LEAST_ERROR = 0.003  # nearly all errors are smaller, and skipping them keeps the weights sparse
LEAST_WEIGHT = 0.02  # weaker ones are most of the weights, and change almost no tag


class Attributes(NamedTuple):
    """The distinct keys, and rows among them of shape (tokens, templates); -1 is none."""

    keys: Array
    rows: Array


def number_attributes(
    templates: list[str],
    keys_of: Callable[[str], Array],
    token_weights: Array,
    min_count: float = 0,
    limit: int | None = None,
) -> Attributes:
    """Number up to `limit` attributes: the commonest of those seen over `min_count` times.

    Each token counts as much as its weight. One template is read at a time, since no two share a
    key, small hash tables are quick, and a rare attribute is dropped before it takes up memory.
    """
    rows = np.empty((len(token_weights), len(templates)), np.int32)
    keys, counts, total = [], [], 0
    for column, template in enumerate(templates):
        numbers, distinct = pd.factorize(keys_of(template))
        count = np.bincount(numbers, token_weights)
        kept = (count > min_count) & (distinct != ABSENT)
        rows[:, column] = np.where(kept, total + kept.cumsum() - 1, -1)[numbers]
        keys.append(distinct[kept])
        counts.append(count[kept])
        total += int(kept.sum())
    ranked = np.argsort(-np.concatenate(counts), kind="stable")[
        :limit
    ]  # frequent rows share a cache
    rank = np.full(total + 1, -1, np.int32)
    rank[ranked] = np.arange(len(ranked))
    for block in np.array_split(rows, len(rows) // 10_000 + 1):  # in place, to spare memory
        block[:] = rank[block]
    return Attributes(np.concatenate(keys)[ranked], rows)


class Schedule(NamedTuple):
    """How the CRF is trained."""

    epochs: int = 8
    rate: float = 0.1  # AdaGrad's, at the start; it falls to zero
    dropout: float = 0.2
    margin: float = 2.0  # by which the true tag should beat the others
    miss_margin: float = 0.0  # added to the margin against `O`
    shares_weights: bool = False


class Examples(NamedTuple):
    """For each token its attributes, its true tag, and the scores to go on from."""

    attributes: Attributes
    truth: Array
    base_scores: Array
    bounds: Array
    dense: Array | None = None  # real-valued features, of shape (tokens, features)

    def only(self, sentences: Array) -> "Examples":
        """Keep the examples of these sentences."""
        tokens, bounds = tokens_of(sentences, self.bounds)
        attributes = self.attributes._replace(rows=self.attributes.rows[tokens])
        dense = None if self.dense is None else self.dense[tokens]
        return Examples(attributes, self.truth[tokens], self.base_scores[tokens], bounds, dense)


@compiled_after(20_000)
def adagrad_step(rows: Array, errors: Array, weights: Array, squares: Array, rate: float) -> None:
    """Update the weights of each token's attributes, from errors of shape (tokens, tags)."""
    for token in range(len(rows)):
        for tag in range(errors.shape[1]):
            error = errors[token, tag]
            if abs(error) > LEAST_ERROR:
                for row in rows[token]:
                    if row >= 0:
                        squares[row, tag] += error * error
                        weights[row, tag] -= rate * error / np.sqrt(squares[row, tag])


def tokens_of(sentences: Array, bounds: Array) -> tuple[Array, Array]:
    """Return the tokens of some sentences, and the sentences' bounds among those."""
    start, end = bounds[sentences], bounds[sentences + 1]
    return ranges(start, end)[1], np.append(0, np.cumsum(end - start))


def tag_factors(tags: list[str]) -> Array:
    """Return how much each of an attribute's weights adds to each tag, as (weights, tags).

    A tag has a weight of its own, one for its position, one for its type and one for being in any
    entity. So what `B-song` teaches serves `B-band` and `S-song` too.
    """
    positions, labels = (np.array([tag[part] for tag in tags]) for part in (0, slice(2, None)))
    own = np.diag(np.where(labels == "", 1, 0.5))
    shared = [np.unique(column[labels != ""])[:, None] == column for column in (positions, labels)]
    return np.vstack([own, *shared, labels != ""], dtype=np.float32)


@one_blas_thread()
def train_crf(
    examples: Examples, start: Chain, templates: list[str], schedule: Schedule, seed: int
) -> CrfWeights:
    """Return the weights to add to the base scores; the transitions go on from `start`'s."""
    tags, transitions = start.tags, start.transitions
    keys, all_rows = examples.attributes
    right = np.eye(len(tags), dtype=np.float32)
    factors = tag_factors(tags) if schedule.shares_weights else right
    features = 0 if examples.dense is None else examples.dense.shape[1]
    weights, dense_weights = (
        np.zeros((n, len(factors)), np.float32) for n in (len(keys), features)
    )
    squares, dense_squares, move_squares = map(np.ones_like, (weights, dense_weights, transitions))
    margins = (1 - right) * (schedule.margin + schedule.miss_margin * np.equal(tags, "O"))
    rng, sentences = np.random.default_rng(seed), len(examples.bounds) - 1
    batches = min(max(len(all_rows) // BATCH_TOKENS, LEAST_UPDATES // schedule.epochs), sentences)
    rates = iter(np.linspace(schedule.rate, 0, schedule.epochs * batches, endpoint=False))
    for _ in range(schedule.epochs if sentences else 0):
        for batch in np.array_split(rng.permutation(sentences), batches):
            ((_, rows), truth, base_scores, bounds, dense), rate = examples.only(batch), next(rates)
            rows[rng.random(rows.shape, np.float32) < schedule.dropout] = -1
            sums = np.zeros((len(rows), len(factors)), np.float32)
            embedding_sum(rows, weights, sums)
            if dense is not None:
                dense *= (rng.random(dense.shape, np.float32) >= DENSE_DROPOUT) / (
                    1 - DENSE_DROPOUT
                )
                sums += dense @ dense_weights
            scores = base_scores + margins[truth] + sums @ factors
            expected, move_errors = tag_probabilities(scores, transitions, bounds)
            errors = (expected - right[truth]).astype(np.float32) @ factors.T
            adagrad_step(rows, errors, weights, squares, rate)
            if dense is not None:
                dense_squares += (gradient := dense.T @ errors) ** 2
                dense_weights -= rate * gradient / np.sqrt(dense_squares)
            pairs = np.delete(truth[:-1] * len(tags) + truth[1:], bounds[1:-1] - 1)
            move_errors -= np.bincount(pairs, minlength=transitions.size).reshape(len(tags), -1)
            move_squares += move_errors**2
            transitions = transitions - 3 * rate * move_errors / np.sqrt(move_squares)
    weights *= 1 - schedule.dropout  # in use, no attribute is hidden
    packed = pack_weights(
        keys, weights @ factors if schedule.shares_weights else weights, LEAST_WEIGHT
    )
    return CrfWeights(
        tags, transitions, templates, *packed, dense_weights @ factors if features else None
    )
