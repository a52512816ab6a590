"""Training a CRF by stochastic gradient descent, with three things that CRFsuite lacks.

It can go on from another model's scores, count a missed entity as worse than a false one, and
hide attributes at random so that no one of them is trusted too far.
"""

from typing import Any, NamedTuple

import numpy as np

from nerlab.corpus.types import Array
from nerlab.models.attributes import Attributes
from nerlab.models.compiled_crf import pack_weights
from nerlab.models.compiling import compiled_after
from nerlab.models.marginals import tag_probabilities
from nerlab.models.ranges import ranges
from nerlab.models.rows import add_rows

BATCH_TOKENS = 200
LEAST_UPDATES = 400  # a small corpus gets smaller batches
LEAST_ERROR = 0.003  # nearly all errors are smaller, and skipping them keeps the weights sparse
LEAST_WEIGHT = 0.02  # weaker ones are most of the weights, and change almost no tag


class Schedule(NamedTuple):
    epochs: int = 8
    rate: float = 0.1  # AdaGrad's, at the start; it falls to zero
    dropout: float = 0.2
    margin: float = 2.0  # by which the true tag should beat the others
    miss_margin: float = 0.0  # added to the margin against `O`


class Examples(NamedTuple):
    """For each token its attributes, its true tag, and the scores to go on from."""

    attributes: Attributes
    truth: Array
    head_start: Array
    bounds: Array

    def only(self, sentences: Array) -> "Examples":
        tokens, bounds = tokens_of(sentences, self.bounds)
        attributes = self.attributes._replace(rows=self.attributes.rows[tokens])
        return Examples(attributes, self.truth[tokens], self.head_start[tokens], bounds)


@compiled_after(20_000)
def descend(rows: Array, errors: Array, weights: Array, squares: Array, rate: float) -> None:
    """An AdaGrad step on the weights of each token's attributes."""
    for token in range(len(rows)):
        for tag in range(errors.shape[1]):
            error = errors[token, tag]
            if abs(error) > LEAST_ERROR:
                for row in rows[token]:
                    if row >= 0:
                        squares[row, tag] += error * error
                        weights[row, tag] -= rate * error / np.sqrt(squares[row, tag])


def tokens_of(sentences: Array, bounds: Array) -> tuple[Array, Array]:
    """The tokens of some sentences, and the sentences' bounds among those."""
    start, end = bounds[sentences], bounds[sentences + 1]
    return ranges(start, end)[1], np.append(0, np.cumsum(end - start))


def train_crf(
    examples: Examples, tags: list[str], transitions: Array, schedule: Schedule, seed: int
) -> dict[str, Any]:
    """The weights to add to the head start, for `CompiledCrf`; `transitions` are the first ones."""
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
            ((_, rows), truth, head_start, bounds), rate = examples.only(batch), next(rates)
            rows[rng.random(rows.shape, np.float32) < schedule.dropout] = -1
            scores = head_start + margins[truth]
            add_rows(rows, weights, scores)
            expected, move_errors = tag_probabilities(scores, transitions, bounds)
            descend(rows, expected - right[truth], weights, squares, rate)
            pairs = np.delete(truth[:-1] * len(tags) + truth[1:], bounds[1:-1] - 1)
            move_errors -= np.bincount(pairs, minlength=transitions.size).reshape(len(tags), -1)
            move_squares += move_errors**2
            transitions = transitions - 3 * rate * move_errors / np.sqrt(move_squares)
    weights *= 1 - schedule.dropout  # in use, no attribute is hidden
    return {"tags": tags, "transitions": transitions} | pack_weights(keys, weights, LEAST_WEIGHT)
