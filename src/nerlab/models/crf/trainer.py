"""Training a CRF by stochastic gradient descent.

For a small batch of sentences, forward-backward gives each tag's probability at each token. That
probability less the truth is the gradient for the token's attributes, and AdaGrad steps against it.
Three things are added that CRFsuite lacks. Training can go on from another model's scores. Wrong
tags get a margin (softmax-margin training), which is wider for `O`, so that a missed entity counts
as worse than a false one. And attributes are dropped out, so that none is trusted too far.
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


class Examples(NamedTuple):
    """For each token its attributes, its true tag, and the scores to go on from."""

    attributes: Attributes
    truth: Array
    base_scores: Array
    bounds: Array

    def only(self, sentences: Array) -> "Examples":
        """Keep the examples of these sentences."""
        tokens, bounds = tokens_of(sentences, self.bounds)
        attributes = self.attributes._replace(rows=self.attributes.rows[tokens])
        return Examples(attributes, self.truth[tokens], self.base_scores[tokens], bounds)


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


@one_blas_thread()
def train_crf(
    examples: Examples, start: Chain, templates: list[str], schedule: Schedule, seed: int
) -> CrfWeights:
    """Return the weights to add to the base scores; the transitions go on from `start`'s."""
    tags, transitions = start.tags, start.transitions
    keys, all_rows = examples.attributes
    weights = np.zeros((len(keys), len(tags)), np.float32)
    squares, move_squares = np.ones_like(weights), np.ones_like(transitions)
    right = np.eye(len(tags))
    margins = (1 - right) * (schedule.margin + schedule.miss_margin * np.equal(tags, "O"))
    rng, sentences = np.random.default_rng(seed), len(examples.bounds) - 1
    batches = min(max(len(all_rows) // BATCH_TOKENS, LEAST_UPDATES // schedule.epochs), sentences)
    rates = iter(np.linspace(schedule.rate, 0, schedule.epochs * batches, endpoint=False))
    for _ in range(schedule.epochs if sentences else 0):
        for batch in np.array_split(rng.permutation(sentences), batches):
            ((_, rows), truth, base_scores, bounds), rate = examples.only(batch), next(rates)
            rows[rng.random(rows.shape, np.float32) < schedule.dropout] = -1
            scores = base_scores + margins[truth]
            embedding_sum(rows, weights, scores)
            expected, move_errors = tag_probabilities(scores, transitions, bounds)
            adagrad_step(rows, expected - right[truth], weights, squares, rate)
            pairs = np.delete(truth[:-1] * len(tags) + truth[1:], bounds[1:-1] - 1)
            move_errors -= np.bincount(pairs, minlength=transitions.size).reshape(len(tags), -1)
            move_squares += move_errors**2
            transitions = transitions - 3 * rate * move_errors / np.sqrt(move_squares)
    weights *= 1 - schedule.dropout  # in use, no attribute is hidden
    return CrfWeights(tags, transitions, templates, *pack_weights(keys, weights, LEAST_WEIGHT))
